/* Algorithms on one lower triangle, for one another's use. See blas/blas.h. */
#ifndef TRIFLAME_LAPACK_LAPACK_H
#define TRIFLAME_LAPACK_LAPACK_H

#include "blas/blas.h"
#include "blas/problem.h"

/* A := inv(A). first_row is where A starts in the matrix whose rows a failure is reported in. */
void trinv(FLA_Diag diag, FLA_Obj A, dim_t first_row);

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

#endif
