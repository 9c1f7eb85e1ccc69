/* The Cholesky factorization, and solves with its factor. */
#include "blas/triangular.h"
#include "lapack/lapack.h"

/* Each step finishes one more row, from the factor above it. */
static void bordered(Call *call, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trsm_right(call, upper, nonunit, one, adjoint(a.A00), a.A10); /* A10 := A10 inv(A00') */
        herk(call, HERMITIAN, minus_one, a.A10, one, a.A11);          /* A11 -= A10 A10'      */
        chol(call, a.A11);                                            /* A11 := chol(A11)     */
    }
}

/* Each step finishes one more column, from those to its left. */
static void left_looking(Call *call, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        herk(call, HERMITIAN, minus_one, a.A10, one, a.A11);          /* A11 -= A10 A10'      */
        chol(call, a.A11);                                            /* A11 := chol(A11)     */
        gemm(call, minus_one, a.A20, adjoint(a.A10), one, a.A21);     /* A21 -= A20 A10'      */
        trsm_right(call, upper, nonunit, one, adjoint(a.A11), a.A21); /* A21 := A21 inv(A11') */
    }
}

/* Each step updates all that is left, which gives the most tasks at once. */
static void right_looking(Call *call, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        chol(call, a.A11);                                            /* A11 := chol(A11)     */
        trsm_right(call, upper, nonunit, one, adjoint(a.A11), a.A21); /* A21 := A21 inv(A11') */
        herk(call, HERMITIAN, minus_one, a.A21, one, a.A22);          /* A22 -= A21 A21'      */
    }
}

static const Variant variants[] = {
    {"bordered", .run = bordered},
    {"left-looking", .run = left_looking, .is_lazy = true},
    {"right-looking", .run = right_looking, .is_default = true},
    {0},
};

const Family chol_family = {"chol", CHOL_FAMILY, variants};

void chol(Call *call, FLA_Obj A)
{
    const Variant *variant = NULL;

    if (is_leaf(A))
        submit(call, &chol_kernel,
               (Arguments){.uplo = lower, .diag = nonunit, .first_row = first_row_of(call, A)}, &A);
    else if (rows(A) == 1)
        chol(call, block_at(A, 0, 0));
    else if (rows(A) > 1)
        variant = variant_on(call, &chol_family, nonunit, A);
    if (variant)
        variant->run(call, A);
}

static void factor(Call *call, const Problem *problem)
{
    chol(call, problem->operands[0]);
}

static const Operation chol_operation = {OPERANDS(READ_WRITE), sweep_multiplications, factor,
                                         &chol_kernel, .steps = {&chol_family}};

static void solve_with_factor(Call *call, const Problem *problem)
{
    const FLA_Obj L = problem->operands[0];
    const FLA_Obj X = problem->operands[2];

    copy(call, problem->operands[1], X);            /* X := B */
    trsm(call, lower, nonunit, one, L, X);          /* X := inv(L) X */
    trsm(call, upper, nonunit, one, adjoint(L), X); /* X := inv(L') X */
}

static Status solve_small(const Arguments *arguments, const Tile tiles[])
{
    const Tile L = tiles[0];
    const Tile X = tiles[2];
    const Arguments backward = {one, .uplo = upper, .diag = nonunit};
    Status status =
        tiles_are_same(tiles[1], X) ? status_ok : run_small(&copy_kernel, arguments, &tiles[1]);

    if (is_ok(status))
        status = run_small(&trsm_kernel, arguments, (Tile[]){L, X});
    return is_ok(status) ? run_small(&trsm_kernel, &backward, (Tile[]){tile_adjoint(L), X})
                         : status;
}

static bool solves_suit_panels(const FLA_Obj operands[])
{
    return suits_panels((FLA_Obj[]){operands[0], operands[2]}) &&
           suits_panels((FLA_Obj[]){adjoint(operands[0]), operands[2]});
}

static const Operation solve_operation = {OPERANDS(READ, READ, READ_WRITE),
                                          product_multiplications,
                                          solve_with_factor,
                                          .steps = {&trsm_family},
                                          .takes_panels = solves_suit_panels,
                                          .small_steps = solve_small};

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
    return dispatch(
        &check, entry, &solve_operation, &(Arguments){one, .uplo = lower, .diag = nonunit},
        (FLA_Obj[]){applied(uplo == lower ? FLA_NO_TRANSPOSE : FLA_CONJ_TRANSPOSE, A), B, X});
}

FLATTENED FLA_Error FLA_Chol(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, FLAT, &chol_operation, uplo, A);
}

FLA_Error FLASH_Chol(FLA_Uplo uplo, FLA_Obj A)
{
    Distribution *distribution = distribution_or(A, NULL);

    return on_all_ranks(
        __func__, distribution,
        call_on_triangle(__func__, entry_of(distribution), &chol_operation, uplo, A));
}

FLA_Error FLA_Chol_blk_external(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, EXTERNAL, &chol_operation, uplo, A);
}

FLA_Error FLA_Chol_unb_external(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, EXTERNAL, &chol_operation, uplo, A);
}

FLATTENED FLA_Error FLA_Chol_solve(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B, FLA_Obj X)
{
    return call_chol_solve(__func__, FLAT, uplo, A, B, X);
}

FLA_Error FLASH_Chol_solve(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B, FLA_Obj X)
{
    Distribution *distribution = distribution_or(X, distribution_or(B, distribution_or(A, NULL)));

    return on_all_ranks(__func__, distribution,
                        call_chol_solve(__func__, entry_of(distribution), uplo, A, B, X));
}

FLA_Error FLA_Chol_batch(FLA_Uplo uplo, FLA_Batch A, FLA_Error *statuses)
{
    return call_on_triangles(__func__, BATCH_CHOL, &chol_operation, uplo, A, statuses);
}

FLA_Error FLA_Chol_solve_batch(FLA_Uplo uplo, FLA_Batch A, FLA_Batch B)
{
    const bool has_no_members = A.count == 0 && B.count == 0;

    A = emptied_if(has_no_members, A, &(Base){0});
    B = emptied_if(has_no_members, B, &(Base){0});

    Check check =
        check_triangle(__func__, FLAT, uplo, FLA_NO_TRANSPOSE, nonunit, A.first, "B", B.first);

    check_conformal(&check, "A", A.first, COLUMNS, "B", B.first, ROWS);
    A.first = uplo == lower ? A.first : adjoint(A.first);
    return dispatch_batch(&check, &(BatchProblem){BATCH_CHOL_SOLVE,
                                                  &solve_operation,
                                                  {one, .uplo = lower, .diag = nonunit},
                                                  A,
                                                  B,
                                                  .statuses = NULL});
}
