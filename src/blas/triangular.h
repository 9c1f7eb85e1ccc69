/* What solves and products with a triangle share: the checks, and the recursion to the leaves. */
#ifndef TRIFLAME_BLAS_TRIANGULAR_H
#define TRIFLAME_BLAS_TRIANGULAR_H

#include "batch/batch.h"
#include "blas/blas.h"

/* B := alpha f(A) B, by the kernel on a leaf, and by `on_blocks` on one column of blocks of B. */
void sweep(Call *call, const Kernel *kernel, Sweep *on_blocks, FLA_Uplo uplo, FLA_Diag diag,
           Scalar alpha, FLA_Obj A, FLA_Obj B);

/* Substitution goes down a lower triangle, and up an upper one. */
static inline dim_t row_of_step(FLA_Uplo uplo, FLA_Obj A, dim_t k)
{
    return uplo == FLA_LOWER_TRIANGULAR ? k : rows(A) - 1 - k;
}

/* A and B cut around the row of step k. A21 and B2 are in the rows of the later steps. */
typedef struct Step {
    FLA_Obj A11, A21, B1, B2;
} Step;

static inline Step step_at(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B, dim_t k)
{
    const Partition a = partition_at(A, row_of_step(uplo, A, k));
    const RowPartition b = row_partition_at(B, row_of_step(uplo, A, k));

    return uplo == FLA_LOWER_TRIANGULAR ? (Step){a.A11, a.A21, b.B1, b.B2}
                                        : (Step){a.A11, a.A01, b.B1, b.B0};
}

/* Panels of B each use the whole triangle A, so each would also copy the whole of it. */
static inline bool suits_panels(const FLA_Obj operands[])
{
    return is_leaf(operands[0]) &&
           !update_packs_triangle(tile_of(operands[0]), tile_of(operands[1]));
}

static inline Check check_triangle(const char *function, Entry entry, FLA_Uplo uplo,
                                   FLA_Trans trans, FLA_Diag diag, FLA_Obj A, const char *b_name,
                                   FLA_Obj B)
{
    Check check = check_entry(function, entry);

    check_uplo(&check, uplo);
    check_trans(&check, "trans", trans);
    check_diag(&check, diag);
    check_operand(&check, entry, b_name, B);
    check_input(&check, entry, "A", A, b_name, B);
    check_square(&check, "A", A);
    return check;
}

/* B f(A) is the transpose of f(A') B'. */
static inline FLA_Obj as_on_left(FLA_Side side, FLA_Obj X)
{
    return side == FLA_LEFT ? X : transposed(X);
}

/* In these two, uplo is still that of A as it is stored. */
static inline Arguments update_arguments(FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A)
{
    return (Arguments){
        .alpha = alpha, .uplo = is_transposed(A) ? other_uplo(uplo) : uplo, .diag = diag};
}

static inline FLA_Error dispatch_on_left(Check *check, Entry entry, const Operation *operation,
                                         FLA_Uplo uplo, FLA_Diag diag, FLA_Obj alpha, FLA_Obj A,
                                         const char *b_name, FLA_Obj B)
{
    check_scalar(check, "alpha", alpha, B);
    check_conformal(check, "A", A, COLUMNS, b_name, B, ROWS);
    if (failed(check))
        return check->error;

    const Arguments arguments = update_arguments(uplo, diag, scalar_argument(entry, alpha), A);

    return dispatch(check, entry, operation, &arguments, (FLA_Obj[]){A, B});
}

static inline FLA_Error update_matrix(const char *function, Entry entry, const Operation *operation,
                                      FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                                      FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    Check check = check_triangle(function, entry, uplo, trans, diag, A, "B", B);

    check_side(&check, side);
    return dispatch_on_left(&check, entry, operation, uplo, diag, alpha,
                            as_on_left(side, applied(trans, A)), "B", as_on_left(side, B));
}

FLA_Error update_batch(const char *function, BatchOperation operation, const Operation *single,
                       FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                       FLA_Batch A, FLA_Batch B);

static inline FLA_Error update_vector(const char *function, Entry entry, const Operation *operation,
                                      FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                      FLA_Obj x)
{
    Check check = check_triangle(function, entry, uplo, trans, diag, A, "x", x);

    check_vector(&check, "x", x);
    if (failed(&check))
        return check.error;
    return dispatch_on_left(&check, entry, operation, uplo, diag, FLA_ONE, applied(trans, A), "x",
                            as_column(x));
}

#endif
