/* Solves with the factors of an LU factorization. */
#include "blas/triangular.h"
#include "lapack/lu.h"

static void substitute(Call *call, FLA_Obj A, FLA_Obj X)
{
    trsm(call, lower, unit, one, A, X);    /* X := inv(L) X */
    trsm(call, upper, nonunit, one, A, X); /* X := inv(U) X */
}

static void solve_with_pivots(Call *call, const Problem *problem)
{
    const FLA_Obj X = problem->operands[3];

    copy(call, problem->operands[2], X);                        /* X := B   */
    swap_rows(call, FLA_NO_TRANSPOSE, problem->operands[1], X); /* X := P X */
    substitute(call, problem->operands[0], X);
}

static void solve_without_pivots(Call *call, const Problem *problem)
{
    copy(call, problem->operands[1], problem->operands[2]);
    substitute(call, problem->operands[0], problem->operands[2]);
}

/* B and X are side by side in `sides`. p may be NULL. */
static Status solve_small(const Tile *A, const Tile *p, const Tile sides[])
{
    static const Arguments with_L = {{1, 0}, .uplo = FLA_LOWER_TRIANGULAR, .diag = FLA_UNIT_DIAG};
    static const Arguments with_U = {
        {1, 0}, .uplo = FLA_UPPER_TRIANGULAR, .diag = FLA_NONUNIT_DIAG};
    const Tile system[] = {*A, sides[1]};
    Status status =
        tiles_are_same(sides[0], sides[1]) ? status_ok : run_small(&copy_kernel, &with_L, sides);

    if (is_ok(status) && p)
        status = run_small(&swap_rows_kernel, &with_L, (Tile[]){*p, sides[1]});
    if (is_ok(status))
        status = run_small(&trsm_kernel, &with_L, system);
    return is_ok(status) ? run_small(&trsm_kernel, &with_U, system) : status;
}

static Status solve_small_with_pivots(const Arguments *arguments, const Tile tiles[])
{
    (void)arguments;
    return solve_small(&tiles[0], &tiles[1], &tiles[2]);
}

static Status solve_small_without_pivots(const Arguments *arguments, const Tile tiles[])
{
    (void)arguments;
    return solve_small(&tiles[0], NULL, &tiles[1]);
}

static double multiplications_with_pivots(const Tile shapes[])
{
    return product_of(shapes[0].m, shapes[0].n, shapes[2].n);
}

static bool suits_panels_with_pivots(const FLA_Obj operands[])
{
    return suits_panels((FLA_Obj[]){operands[0], operands[3]});
}

static bool suits_panels_without_pivots(const FLA_Obj operands[])
{
    return suits_panels((FLA_Obj[]){operands[0], operands[2]});
}

const Operation lu_piv_solve_operation = {OPERANDS(READ, READ, READ, READ_WRITE),
                                          multiplications_with_pivots,
                                          solve_with_pivots,
                                          .steps = {&trsm_family},
                                          .takes_panels = suits_panels_with_pivots,
                                          .small_steps = solve_small_with_pivots};
static const Operation lu_nopiv_solve_operation = {OPERANDS(READ, READ, READ_WRITE),
                                                   product_multiplications,
                                                   solve_without_pivots,
                                                   .steps = {&trsm_family},
                                                   .takes_panels = suits_panels_without_pivots,
                                                   .small_steps = solve_small_without_pivots};

static Check check_system(const char *function, Entry entry, FLA_Obj A, FLA_Obj B, FLA_Obj X)
{
    Check check = check_call(function);

    check_operand(&check, entry, "X", X);
    check_input(&check, entry, "A", A, "X", X);
    check_square(&check, "A", A);
    check_input_or_output(&check, entry, "B", B, "X", X);
    check_conformal(&check, "A", A, COLUMNS, "B", B, ROWS);
    check_conformal(&check, "B", B, ROWS, "X", X, ROWS);
    check_conformal(&check, "B", B, COLUMNS, "X", X, COLUMNS);
    return check;
}

static FLA_Error call_piv_solve(const char *function, Entry entry, FLA_Obj A, FLA_Obj p, FLA_Obj B,
                                FLA_Obj X)
{
    Check check = check_system(function, entry, A, B, X);

    p = check_pivot_count(&check, check_pivot_vector(&check, entry, p, "X", X), A);
    if (!failed(&check))
        check_pivot_values(&check, entry, p, scalar_rows(A));
    return dispatch(&check, entry, &lu_piv_solve_operation, &(Arguments){.alpha = one},
                    (FLA_Obj[]){A, p, B, X});
}

static FLA_Error call_nopiv_solve(const char *function, Entry entry, FLA_Obj A, FLA_Obj B,
                                  FLA_Obj X)
{
    Check check = check_system(function, entry, A, B, X);

    return dispatch(&check, entry, &lu_nopiv_solve_operation, &(Arguments){.alpha = one},
                    (FLA_Obj[]){A, B, X});
}

FLATTENED FLA_Error FLA_LU_piv_solve(FLA_Obj A, FLA_Obj p, FLA_Obj B, FLA_Obj X)
{
    return call_piv_solve(__func__, FLAT, A, p, B, X);
}

FLA_Error FLASH_LU_piv_solve(FLA_Obj A, FLA_Obj p, FLA_Obj B, FLA_Obj X)
{
    return call_piv_solve(__func__, HIERARCHICAL, A, p, B, X);
}

FLA_Error FLA_LU_nopiv_solve(FLA_Obj A, FLA_Obj B, FLA_Obj X)
{
    return call_nopiv_solve(__func__, FLAT, A, B, X);
}

FLA_Error FLASH_LU_nopiv_solve(FLA_Obj A, FLA_Obj B, FLA_Obj X)
{
    return call_nopiv_solve(__func__, HIERARCHICAL, A, B, X);
}
