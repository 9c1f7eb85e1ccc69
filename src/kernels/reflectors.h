/*
 * Kernels on a panel of Householder vectors V, and on the same columns of T.
 *
 * Their argument `shift` is the number of the panel's first vector. That starts in row `shift` of
 * the tiles, and so does the work on them. T has a triangle for each run of T.m vectors, counted
 * from vector 0. A panel may span many triangles, or a part of one.
 */
#ifndef TRIFLAME_KERNELS_REFLECTORS_H
#define TRIFLAME_KERNELS_REFLECTORS_H

#include "kernels/layout.h"

/* LAPACK's reflectors are not Hermitian. Their taus are complex, and R's diagonal is real. */
typedef enum ReflectorForm {
    HERMITIAN_FORM,
    LAPACK_FORM
} ReflectorForm;

extern const Kernel qr_kernel;         /* (T, A): A := V \ R, for an A of any shape */
extern const Kernel reflect_kernel;    /* (V, T, C): C := Q C, or Q' C if `trans` transposes */
extern const Kernel expand_kernel;     /* (T, V): V := the same columns of Q */
extern const Kernel identity_kernel;   /* (A): A := the identity's columns from `shift` on */
extern const Kernel conjugate_kernel;  /* (V): conjugates the vectors, and not R */
extern const Kernel accumulate_kernel; /* (V, tau, T): T := what qr_kernel gives with V */
extern const Kernel tau_kernel;        /* (T, tau): tau := the diagonals of the triangles */

/*
 * (U, V, T): the part of T that joins an earlier panel U to V, where they share a triangle. None of
 * the kernels above reads or writes it. `bandwidth` is the distance between their first columns.
 */
extern const Kernel join_kernel;

/* One reflector, with its first row apart. If `trans` conjugates, H is found for the right side. */
extern const Kernel householder_kernel; /* (x2, tau, chi1): (chi1; x2) := (r; u2) */
extern const Kernel reflect_one_kernel; /* (tau, u2, a1, A2): (a1; A2) := H (a1; A2) */

/* These count with a shift of 0. */
static inline double qr_multiplications(const Tile tiles[])
{
    const dim_t k = min_dim(tiles[1].m, tiles[1].n);

    return product_of(max_dim(tiles[1].m, tiles[1].n), k, k) - product_of(k, k, k) / 3;
}

static inline double reflect_multiplications(const Tile tiles[])
{
    const dim_t k = min_dim(tiles[0].m, tiles[0].n);

    return product_of(2 * tiles[0].m - k, k, tiles[2].n);
}

static inline double reflect_one_multiplications(const Tile tiles[])
{
    return product_of(tiles[3].m, tiles[3].n, 2);
}

#endif
