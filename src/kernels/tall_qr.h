/* The small steps of a tall matrix's QR. A is the tall matrix, and A1 its top square. */
#ifndef TRIFLAME_KERNELS_TALL_QR_H
#define TRIFLAME_KERNELS_TALL_QR_H

#include "kernels/kernel.h"

/* What the products of A's columns say of them, were each of unit length. */
typedef enum Conditioning {
    ILL_CONDITIONED, /* or out of range: the products have lost too much */
    WELL_CONDITIONED,
    NEARLY_ORTHOGONAL /* so that A inv(L') is orthonormal to rounding */
} Conditioning;

typedef struct GramArguments {
    dim_t rows; /* of A */
    Conditioning *found;
} GramArguments;

/* (G): G := L, with zeros above, where A' A = G = L L'. G is lost if A is ill conditioned. */
extern const Kernel factor_gram_kernel;

/*
 * (L, T, A1), for nearly orthogonal columns: A1 and T := what qr_kernel would give for A, and L :=
 * an upper triangle M. The rest of the vectors is the rest of A times inv(M). Its argument is a
 * ReflectorForm.
 */
extern const Kernel reconstruct_kernel;

/* (L, A1): R := R L', where R is the upper triangle of A1. */
extern const Kernel combine_factors_kernel;

#endif
