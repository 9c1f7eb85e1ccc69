/*
 * Algorithms by blocks, for one another's use. They take conformal views of any depth, go down
 * level by level, and submit a kernel at each leaf. An empty output is no work.
 */
#ifndef TRIFLAME_BLAS_BLAS_H
#define TRIFLAME_BLAS_BLAS_H

#include "dispatch/collective.h"
#include "dispatch/dispatch.h"

extern const Family trsm_family, trsv_family;

/* C := beta C, B := A, and B += alpha A. */
void scale(Call *call, Scalar beta, FLA_Obj C);
void copy(Call *call, FLA_Obj A, FLA_Obj B);
void axpy(Call *call, Scalar alpha, FLA_Obj A, FLA_Obj B);

/* Runs the kernel on each diagonal leaf of A, and scales the leaves below those by beta. */
void on_diagonal(Call *call, const Kernel *kernel, Arguments arguments, FLA_Obj A);

/* The lower triangle of C := alpha A A' + beta C, where ' is ^H or ^T. */
void herk(Call *call, Symmetry symmetry, Scalar alpha, FLA_Obj A, Scalar beta, FLA_Obj C);

/* The same with alpha A B' + (alpha A B')' for the product. */
void her2k(Call *call, Symmetry symmetry, Scalar alpha, FLA_Obj A, FLA_Obj B, Scalar beta,
           FLA_Obj C);

/* C := alpha A B + beta C, from the lower triangle of a symmetric or Hermitian A. */
void hemm(Call *call, Symmetry symmetry, Scalar alpha, FLA_Obj A, FLA_Obj B, Scalar beta,
          FLA_Obj C);

/* C := alpha B A + beta C, for a Hermitian A, whose transpose is its conjugate. */
static inline void hemm_right(Call *call, Scalar alpha, FLA_Obj A, FLA_Obj B, Scalar beta,
                              FLA_Obj C)
{
    hemm(call, HERMITIAN, alpha, conjugated(A), transposed(B), beta, transposed(C));
}

/* A', where ' is ^H or ^T. */
static inline FLA_Obj mirrored(Symmetry symmetry, FLA_Obj A)
{
    return symmetry == HERMITIAN ? adjoint(A) : transposed(A);
}

/* The arguments of a kernel that has such a matrix, in its lower triangle. */
static inline Arguments on_lower(Symmetry symmetry, Scalar alpha, Scalar beta)
{
    return (Arguments){alpha, beta, FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, .symmetry = symmetry};
}

/* The value of a scalar that multiplies such a matrix C, and so must be real if C is Hermitian. */
Scalar check_coefficient(Check *check, Symmetry symmetry, const char *name, FLA_Obj alpha,
                         FLA_Obj C);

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

/* A11 has b rows, from row k on. */
static inline Partition partition_from(FLA_Obj A, dim_t k, dim_t b)
{
    const dim_t next = k + b;
    const dim_t rest = rows(A) - next;

    return (Partition){
        part(A, 0, 0, k, k),       part(A, 0, k, k, b),       part(A, 0, next, k, rest),
        part(A, k, 0, b, k),       part(A, k, k, b, b),       part(A, k, next, b, rest),
        part(A, next, 0, rest, k), part(A, next, k, rest, b), part(A, next, next, rest, rest),
    };
}

static inline Partition partition_at(FLA_Obj A, dim_t k)
{
    return partition_from(A, k, 1);
}

#endif
