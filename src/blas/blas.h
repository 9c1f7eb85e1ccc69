/*
 * Algorithms by blocks, for one another's use. They take conformal views of any depth, go down
 * level by level, and submit a kernel at each leaf. An empty output is no work.
 */
#ifndef TRIFLAME_BLAS_BLAS_H
#define TRIFLAME_BLAS_BLAS_H

#include "dispatch/dispatch.h"

extern const Family trsm_family, trsv_family;

/* C := beta C, and B := A. */
void scale(Call *call, Scalar beta, FLA_Obj C);
void copy(Call *call, FLA_Obj A, FLA_Obj B);

/* Runs the kernel on each diagonal leaf of A, and scales the leaves below those by beta. */
void on_diagonal(Call *call, const Kernel *kernel, Arguments arguments, FLA_Obj A);

/* The lower triangle of C := alpha A A' + beta C, where ' is ^H or ^T. */
void herk(Call *call, Symmetry symmetry, Scalar alpha, FLA_Obj A, Scalar beta, FLA_Obj C);

/* C := alpha A B + beta C. */
void gemm(Call *call, Scalar alpha, FLA_Obj A, FLA_Obj B, Scalar beta, FLA_Obj C);

/* B := alpha inv(A) B and B := alpha A B, with uplo as the view A shows it. */
void trsm(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B);
void trmm(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B);

/* B := alpha B inv(A). */
static inline void trsm_right(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A,
                              FLA_Obj B)
{
    trsm(call, other_uplo(uplo), diag, alpha, transposed(A), transposed(B));
}

/* B := alpha B A. */
static inline void trmm_right(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A,
                              FLA_Obj B)
{
    trmm(call, other_uplo(uplo), diag, alpha, transposed(A), transposed(B));
}

/* A square matrix cut around its diagonal block k. */
typedef struct Partition {
    FLA_Obj A00, A01, A02, A10, A11, A12, A20, A21, A22;
} Partition;

/* A matrix cut around its block row k. */
typedef struct RowPartition {
    FLA_Obj B0, B1, B2;
} RowPartition;

static inline RowPartition row_partition_at(FLA_Obj B, dim_t k)
{
    return (RowPartition){part(B, 0, 0, k, columns(B)), part(B, k, 0, 1, columns(B)),
                          part(B, k + 1, 0, rows(B) - k - 1, columns(B))};
}

static inline Partition partition_at(FLA_Obj A, dim_t k)
{
    const dim_t rest = rows(A) - k - 1;

    return (Partition){
        part(A, 0, 0, k, k),        part(A, 0, k, k, 1),        part(A, 0, k + 1, k, rest),
        part(A, k, 0, 1, k),        part(A, k, k, 1, 1),        part(A, k, k + 1, 1, rest),
        part(A, k + 1, 0, rest, k), part(A, k + 1, k, rest, 1), part(A, k + 1, k + 1, rest, rest),
    };
}

#endif
