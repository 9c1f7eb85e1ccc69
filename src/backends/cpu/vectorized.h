/* For our own loops: gcc compiles each for several processors, and the loader picks one. */
#ifndef TRIFLAME_BACKENDS_CPU_VECTORIZED_H
#define TRIFLAME_BACKENDS_CPU_VECTORIZED_H

/* ThreadSanitizer crashes in the code that picks, and clang lacks half of these attributes. */
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__clang__) &&                         \
    !defined(__SANITIZE_THREAD__)
#define PROCESSORS target_clones("avx512f", "fma", "default")
#define VECTORIZED __attribute__((PROCESSORS, optimize("O3", "fp-contract=fast")))
/* For loops too short to gain from more than fused multiply-adds. */
#define FUSED __attribute__((target_clones("fma", "default"), optimize("fp-contract=fast")))
#else
#define VECTORIZED
#define FUSED
#endif

/* Such a loop must inline all that it calls. Sanitized builds opt out, to compile sooner. */
#ifdef INLINED
#define UNROLLED
#else
#define INLINED inline __attribute__((always_inline))
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#endif

/* Before a loop whose turns share no memory, which the compiler could not prove. */
#if defined(__clang__) || !defined(__OPTIMIZE__)
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

/* A loop whose bounds are constants once it is inlined, so that its arrays stay in registers. */
#define FOR_UNROLLED(i, first, end) UNROLLED for (long i = first; i < (end); i++)

#endif
