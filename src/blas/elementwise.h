/* What Copy, Axpy and Scal share. */
#ifndef TRIFLAME_BLAS_ELEMENTWISE_H
#define TRIFLAME_BLAS_ELEMENTWISE_H

#include "blas/blas.h"

/* Each takes a leaf of B, after the matching leaf of A if it has two operands. */
typedef struct TriangleKernels {
    const Kernel *on_diagonal, *below;
} TriangleKernels;

/* Runs them on the lower triangle of B, which may be rectangular but has square blocks. */
void on_lower_triangle(Call *call, TriangleKernels kernels, Scalar beta, FLA_Obj A, FLA_Obj B);

/* The view whose lower triangle is the uplo triangle of A. */
static inline FLA_Obj as_lower(FLA_Uplo uplo, FLA_Obj A)
{
    return uplo == FLA_LOWER_TRIANGULAR ? A : transposed(A);
}

/* Checks an input A and an output B of one shape. Returns A, aligned with B. */
FLA_Obj check_pair(Check *check, Entry entry, FLA_Obj A, FLA_Obj B);

#endif
