/* Algorithms on one lower triangle, for one another's use. See blas/blas.h. */
#ifndef TRIFLAME_LAPACK_LAPACK_H
#define TRIFLAME_LAPACK_LAPACK_H

#include "blas/blas.h"
#include "blas/problem.h"
#include "blas/variants.h"

static const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
static const FLA_Uplo upper = FLA_UPPER_TRIANGULAR;
static const FLA_Diag nonunit = FLA_NONUNIT_DIAG;

/* A := inv(A). first_row is where A starts in the matrix whose rows a failure is reported in. */
void trinv(FLA_Diag diag, FLA_Obj A, dim_t first_row);

/* A := L, where A = L L^H. */
void chol(FLA_Obj A, dim_t first_row);

/* A := A^H A. */
void ttmm(FLA_Obj A);

/*
 * The row of the first zero on the diagonal, or FLA_SUCCESS. Looking first leaves a singular A
 * whole. It does not look in device memory, nor from a call that joins a region, where the diagonal
 * may not be there yet: the kernels find the zero then.
 */
FLA_Error find_singularity(Entry entry, FLA_Obj A);

/* Where diagonal block k starts, in the same terms. */
static inline dim_t row_of_block(FLA_Obj A, dim_t k, dim_t first_row)
{
    return first_row + k * block_size_at(A, A.base->depth, ROWS);
}

/* The checks on an operation's one square matrix. */
static inline Check check_square_operand(const char *function, Entry entry, FLA_Uplo uplo,
                                         FLA_Obj A)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_operand(&check, entry, "A", A);
    check_square(&check, "A", A);
    return check;
}

/* Each of these operations, on an upper triangle, is the same one on the lower of the transpose. */
static inline FLA_Obj as_lower(FLA_Uplo uplo, FLA_Obj A)
{
    return uplo == FLA_LOWER_TRIANGULAR ? A : transposed(A);
}

/* The multiplications of one sweep over a triangle. */
static inline double sweep_multiplications(FLA_Obj A)
{
    return product_of(scalar_rows(A), scalar_rows(A), scalar_rows(A)) / 6;
}

/* Checks and runs an algorithm of so many sweeps, which gets the triangle as a lower one. */
static inline FLA_Error call_on_triangle(const char *function, Entry entry,
                                         void (*algorithm)(const Problem *), unsigned sweeps,
                                         Choices families, FLA_Uplo uplo, FLA_Obj A)
{
    Check check = check_square_operand(function, entry, uplo, A);

    if (failed(&check))
        return check.error;
    return solve(&check, entry,
                 (Problem){algorithm,
                           .count = 1,
                           {as_lower(uplo, A)},
                           .multiplications = sweeps * sweep_multiplications(A),
                           .families = families});
}

#endif
