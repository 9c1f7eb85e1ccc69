/* What solves and products with a triangle share: the front door, and the way down to the leaves.
 */
#ifndef TRIFLAME_BLAS_TRIANGULAR_H
#define TRIFLAME_BLAS_TRIANGULAR_H

#include "blas/problem.h"

typedef void Sweep(FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B);

/* B := alpha f(A) B: the kernel for a leaf, and a sweep for a lower and for an upper A of blocks.
 */
typedef struct Sweeps {
    const Kernel *kernel;
    Sweep *lower, *upper;
} Sweeps;

void sweep(const Sweeps *sweeps, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B);

/* Takes alpha, uplo and diag, and the operands A and B, of B := alpha f(A) B. */
typedef struct LeftAlgorithm {
    void (*run)(const Problem *problem);
    Choices families;
} LeftAlgorithm;

FLA_Error update_matrix(const char *function, Entry entry, const LeftAlgorithm *algorithm,
                        FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                        FLA_Obj A, FLA_Obj B);

FLA_Error update_vector(const char *function, Entry entry, const LeftAlgorithm *algorithm,
                        FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);

#endif
