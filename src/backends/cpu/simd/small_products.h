/* Vector kernels for one small product, which end sooner than OpenBLAS does. */
#ifndef TRIFLAME_BACKENDS_CPU_SIMD_SMALL_PRODUCTS_H
#define TRIFLAME_BACKENDS_CPU_SIMD_SMALL_PRODUCTS_H

#include "backends/cpu/strided.h"
#include "base/hints.h"
#include "kernels/kernel.h"

enum {
    SMALL_BUFFER = 128,        /* the vectors of a copy on the stack */
    LONGEST_SMALL_SIDE = 64,   /* a power of 2 */
    MOST_SMALL_VECTORS = 1024, /* of the operand that lies in the lanes */
    MOST_IDLE_VECTORS = 1024,  /* of arithmetic; beyond that, OpenBLAS does leftover rows sooner */
    FEWEST_REALS_TO_COPY = 18  /* in the output of trmm or herk; plain loops are faster on fewer */
};

/* Does a kernel's work, or returns false with nothing written. The output is not conjugated. */
typedef bool SmallKernel(const Arguments *given, const Tile tiles[]);

/* Some rows of C := alpha A B + beta C, where the sums have so many terms. */
typedef struct SmallProduct {
    Strided A, B, C;
    long terms;
    const Scalar *alpha, *beta;
} SmallProduct;

/* One load of two neighbours that were just stored apart would stall the processor. */
static INLINED dim_t read_alone(const dim_t *field)
{
    dim_t value = *field;

    __asm__("" : "+r"(value));
    return value;
}

static INLINED long min_long(long a, long b)
{
    return a < b ? a : b;
}

/* The nearest number from 0 to `most`. */
static INLINED long clamped(long a, long most)
{
    return a < 0 ? 0 : min_long(a, most);
}

#endif
