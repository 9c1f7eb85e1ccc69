/* The Cholesky factorization, and solves with its factor. */
#include "lapack/lapack.h"
#include "supermatrix/graph/region.h"

/* Each step finishes one more row, from the factor above it. */
static void bordered(FLA_Obj A, dim_t first_row)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trsm_right(upper, nonunit, one, adjoint(a.A00), a.A10); /* A10 := A10 inv(A00') */
        herk(HERMITIAN, minus_one, a.A10, one, a.A11);          /* A11 -= A10 A10'      */
        chol(a.A11, row_of_block(A, k, first_row));             /* A11 := chol(A11)     */
    }
}

/* Each step finishes one more column, from those to its left. */
static void left_looking(FLA_Obj A, dim_t first_row)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        herk(HERMITIAN, minus_one, a.A10, one, a.A11);          /* A11 -= A10 A10'      */
        chol(a.A11, row_of_block(A, k, first_row));             /* A11 := chol(A11)     */
        gemm(minus_one, a.A20, adjoint(a.A10), one, a.A21);     /* A21 -= A20 A10'      */
        trsm_right(upper, nonunit, one, adjoint(a.A11), a.A21); /* A21 := A21 inv(A11') */
    }
}

/* Each step updates all that is left, which gives the most tasks at once. */
static void right_looking(FLA_Obj A, dim_t first_row)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        chol(a.A11, row_of_block(A, k, first_row));             /* A11 := chol(A11)     */
        trsm_right(upper, nonunit, one, adjoint(a.A11), a.A21); /* A21 := A21 inv(A11') */
        herk(HERMITIAN, minus_one, a.A21, one, a.A22);          /* A22 -= A21 A21'      */
    }
}

const Variant chol_variants[] = {
    {"bordered", .chol = bordered},
    {"left-looking", .chol = left_looking, .is_lazy = true},
    {"right-looking", .chol = right_looking, .is_default = true},
    {0},
};

void chol(FLA_Obj A, dim_t first_row)
{
    if (is_leaf(A))
        submit(&chol_kernel, (Arguments){.uplo = lower, .diag = nonunit, .first_row = first_row},
               &A);
    else if (rows(A) == 1)
        chol(block_at(A, 0, 0), first_row);
    else if (rows(A) > 1)
        variant_of_call(CHOL_FAMILY, chol_variants)->chol(A, first_row);
}

static void factor(const Problem *problem)
{
    chol(problem->operands[0], 0);
}

static FLA_Error call_chol(const char *function, Entry entry, FLA_Uplo uplo, FLA_Obj A)
{
    static const TriangleAlgorithm algorithm = {factor, FAMILY_MASK(CHOL_FAMILY), 1,
                                                .kernels = {&chol_kernel}};

    return call_on_triangle(function, entry, &algorithm, uplo, A);
}

static void solve_with_factor(const Problem *problem)
{
    const FLA_Obj L = problem->operands[0];
    const FLA_Obj X = problem->operands[2];

    copy(problem->operands[1], X);            /* X := B */
    trsm(lower, nonunit, one, L, X);          /* X := inv(L) X */
    trsm(upper, nonunit, one, adjoint(L), X); /* X := inv(L') X */
}

/* The same steps, by the short route. */
static FLA_Error solve_with_leaf(Check *check, FLA_Obj L, FLA_Obj B, FLA_Obj X)
{
    const Arguments forward = {one, .uplo = lower, .diag = nonunit};
    const Arguments backward = {one, .uplo = upper, .diag = nonunit};

    if (!is_same_view(B, X))
        run_at_once(check, &copy_kernel, &(Arguments){.beta = zero},
                    (Tile[]){tile_of(B), tile_of(X)});
    if (!failed(check))
        run_at_once(check, &trsm_kernel, &forward, (Tile[]){tile_of(L), tile_of(X)});
    if (!failed(check))
        run_at_once(check, &trsm_kernel, &backward, (Tile[]){tile_of(adjoint(L)), tile_of(X)});
    return check->error;
}

static FLA_Error call_chol_solve(const char *function, Entry entry, FLA_Uplo uplo, FLA_Obj A,
                                 FLA_Obj B, FLA_Obj X)
{
    Check check = check_square_operand(function, entry, uplo, A);

    check_operand(&check, entry, "X", X);
    check_input(&check, entry, "A", A, "X", X);
    check_input_or_output(&check, entry, "B", B, "X", X);
    check_conformal(&check, "A", A, COLUMNS, "B", B, ROWS);
    check_conformal(&check, "B", B, ROWS, "X", X, ROWS);
    check_conformal(&check, "B", B, COLUMNS, "X", X, COLUMNS);
    if (failed(&check))
        return check.error;

    const FLA_Obj L = uplo == lower ? A : adjoint(A);
    const double multiplications = product_of(scalar_rows(X), scalar_rows(X), scalar_columns(X));

    if (is_short(entry, X, multiplications, FAMILY_MASK(TRSM_FAMILY)))
        return solve_with_leaf(&check, L, B, X);
    return solve(&check, entry,
                 (Problem){solve_with_factor,
                           .count = 3,
                           {L, B, X},
                           .multiplications = multiplications,
                           .takes_panels = suits_panels(L, X) && suits_panels(adjoint(L), X),
                           .families = FAMILY_MASK(TRSM_FAMILY)});
}

FLATTENED FLA_Error FLA_Chol(FLA_Uplo uplo, FLA_Obj A)
{
    return call_chol(__func__, FLAT, uplo, A);
}

FLA_Error FLASH_Chol(FLA_Uplo uplo, FLA_Obj A)
{
    return call_chol(__func__, HIERARCHICAL, uplo, A);
}

FLA_Error FLA_Chol_blk_external(FLA_Uplo uplo, FLA_Obj A)
{
    return call_chol(__func__, EXTERNAL, uplo, A);
}

FLATTENED FLA_Error FLA_Chol_solve(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B, FLA_Obj X)
{
    return call_chol_solve(__func__, FLAT, uplo, A, B, X);
}

FLA_Error FLASH_Chol_solve(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B, FLA_Obj X)
{
    return call_chol_solve(__func__, HIERARCHICAL, uplo, A, B, X);
}
