/*
 * The routines of multivector_routines.h as kernels: tasks on blocks of rows for the cores, or one
 * call on whole matrices in a device's memory. They never go through a cache, which does not keep
 * layouts.
 */
#ifndef TRIFLAME_KERNELS_MULTIVECTOR_H
#define TRIFLAME_KERNELS_MULTIVECTOR_H

#include "kernels/kernel.h"

extern const Kernel sparse_product_kernel;   /* (A, X, Y), with a real alpha and first_row */
extern const Kernel inner_products_kernel;   /* (S, Y, G) */
extern const Kernel residual_squares_kernel; /* (S, weights, sums) */

/*
 * (C, S): C.n columns of S := C.m columns of S, times C. The former start `shift` columns after the
 * latter, and S is just wide enough for both.
 */
extern const Kernel combine_kernel;

/* (d, weights, pair), to the columns from `shift` on. With FLA_UNIT_DIAG, d is not used. */
extern const Kernel directions_kernel;

extern const Kernel largest_parts_kernel; /* (X, sizes) */
extern const Kernel
    permute_kernel; /* (places, from, to). Its argument is a bool: true to gather. */

typedef struct Noise {
    unsigned long seed;
    dim_t first_column;
} Noise;

extern const Kernel noise_kernel; /* (X), with a Noise as its argument */

#endif
