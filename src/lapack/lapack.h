/* Algorithms on one lower triangle, for one another's use. See blas/blas.h. */
#ifndef TRIFLAME_LAPACK_LAPACK_H
#define TRIFLAME_LAPACK_LAPACK_H

#include "blas/blas.h"
#include "blas/variants.h"
#include "dispatch/dispatch.h"

static const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
static const FLA_Uplo upper = FLA_UPPER_TRIANGULAR;
static const FLA_Diag nonunit = FLA_NONUNIT_DIAG;

/*
 * A := inv(A), by solving A X = I. first_row is where A's first block starts, in the matrix whose
 * rows a failure is reported in.
 */
void trinv(FLA_Diag diag, FLA_Obj A, dim_t first_row);

/* A := inv(A) for either triangle, by solving X A = I as LAPACK does. */
void left_inverse(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);

/* A := L, where A = L L^H. */
void chol(FLA_Obj A, dim_t first_row);

/* A := A^H A. */
void ttmm(FLA_Obj A);

/* Where diagonal block k starts, in the same terms. */
static inline dim_t row_of_block(FLA_Obj A, dim_t k, dim_t first_row)
{
    const dim_t distance = k * block_size_at(A, A.base->depth, ROWS);

    return is_reversed(A) ? first_row - distance : first_row + distance;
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

/* The multiplications of one sweep over a triangle. */
static inline double sweep_multiplications(FLA_Obj A)
{
    return product_of(scalar_rows(A), scalar_rows(A), scalar_rows(A)) / 6;
}

/* An algorithm that overwrites one triangle. */
typedef struct TriangleAlgorithm {
    void (*run)(const Problem *problem);
    Choices families;
    unsigned sweeps;
    const Kernel *kernels[3]; /* that each sweep comes to on a leaf */
    bool takes_workspace;
} TriangleAlgorithm;

static inline FLA_Error run_on_triangle(Check *check, Entry entry,
                                        const TriangleAlgorithm *algorithm, FLA_Uplo uplo,
                                        FLA_Diag diag, FLA_Obj A)
{
    const Arguments arguments = {.uplo = uplo, .diag = diag};
    const double multiplications = algorithm->sweeps * sweep_multiplications(A);
    FLA_Error status = FLA_SUCCESS;

    if (!is_short(entry, A, multiplications, algorithm->families))
        return solve(check, entry,
                     (Problem){algorithm->run,
                               arguments,
                               1,
                               {A},
                               .multiplications = multiplications,
                               .families = algorithm->families,
                               .takes_workspace = algorithm->takes_workspace});
    for (unsigned k = 0; k < algorithm->sweeps && status == FLA_SUCCESS; k++)
        status = run_at_once(check, algorithm->kernels[k], &arguments, (Tile[]){tile_of(A)});
    return status;
}

/* Checks and runs one that has no other arguments. It gets an upper triangle transposed. */
static inline FLA_Error call_on_triangle(const char *function, Entry entry,
                                         const TriangleAlgorithm *algorithm, FLA_Uplo uplo,
                                         FLA_Obj A)
{
    Check check = check_square_operand(function, entry, uplo, A);

    return failed(&check) ? check.error
                          : run_on_triangle(&check, entry, algorithm, lower, nonunit,
                                            uplo == lower ? A : transposed(A));
}

#endif
