/* What the compiler is told, mostly so that a tiny problem pays little for checks and planning. */
#ifndef TRIFLAME_BASE_HINTS_H
#define TRIFLAME_BASE_HINTS_H

/* Everything that it calls becomes part of it, so that views and tiles are not copied about. */
#define FLATTENED __attribute__((flatten))

/* The way to it, and its own work, are kept out of the usual path. */
#define SELDOM __attribute__((cold, noinline))

/* Its callers do not pay for its registers and its stack unless they call it. */
#define OUT_OF_LINE __attribute__((noinline))

/* It writes no memory, so what its caller has read before is still valid. */
#define PURE __attribute__((pure))

/* A condition whose path is to be laid out straight. */
#define USUALLY(condition) __builtin_expect(!!(condition), 1)

/* A function that device code calls too. */
#ifdef __CUDACC__
#define HOST_OR_DEVICE __host__ __device__
#else
#define HOST_OR_DEVICE
#endif

#endif
