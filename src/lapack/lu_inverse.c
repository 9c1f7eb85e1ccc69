/* The inverse of a general matrix, from its LU factors. */
#include "base/elements.h"
#include "lapack/lu.h"
#include "lapack/singularity.h"

enum {
    /* The panels of a flat matrix have this size, or there are so many if that is fewer. */
    PANEL_BYTES = 32 << 20,
    MOST_PANELS = 8,
    LARGEST_ON_STACK = 16 /* the order of an L that needs no allocation */
};

/* In the units of A: one block, or so many columns of a flat matrix. */
static dim_t panel_width(FLA_Obj A)
{
    const dim_t n = rows(A);

    if (!is_leaf(A))
        return 1;
    return min_dim(n, divide_up(max_dim(PANEL_BYTES / (n * type_size(A.base->datatype)),
                                        divide_up(n, MOST_PANELS)),
                                128) *
                          128);
}

/* Blocks cannot be cut, so a ragged last block column has a column of workspace to itself. */
static dim_t workspace_width(FLA_Obj A)
{
    const dim_t n = scalar_columns(A);
    const dim_t block = block_size_at(A, A.base->depth, COLUMNS);

    return is_leaf(A) ? panel_width(A) : min_dim(n, block + n % block);
}

/*
 * A := X, where X L = Y, and the upper triangle Y lies beside L in A. From the last panel to the
 * first, each moves its part of L to W, and is then solved for. A product starts with the panels
 * that were finished first, so that the steps overlap.
 */
static void solve_beside_L(Call *call, FLA_Obj A, FLA_Obj W)
{
    const dim_t n = rows(A);
    const dim_t width = panel_width(A);

    for (dim_t end = n, k = 0; end > 0; end = k) {
        k = (end - 1) / width * width;

        const dim_t b = end - k;
        const dim_t used = end == n ? columns(W) - b : 0;
        const FLA_Obj A1 = part(A, 0, k, n, b);
        const FLA_Obj A2 = part(A, 0, end, n, n - end);
        const FLA_Obj L11 = part(W, k, used, b, b);
        const FLA_Obj L21 = part(W, end, used, n - end, b);

        copy(call, part(A, k, k, n - k, b), part(W, k, used, n - k, b));
        on_diagonal(call, &triangularize_kernel, (Arguments){.uplo = upper, .diag = nonunit},
                    part(A, k, k, b, b));
        scale(call, zero, part(A, end, k, n - end, b));
        gemm(call, minus_one, reversed(A2), reversed(L21), one, reversed(A1)); /* A1 -= A2 L21 */
        trsm_right(call, lower, unit, one, L11, A1); /* A1 := A1 inv(L11) */
    }
}

/* inv(A) = inv(U) inv(L) P. */
static void invert(Call *call, const Problem *problem)
{
    const FLA_Obj A = problem->operands[1];

    left_inverse(call, upper, nonunit, A);
    solve_beside_L(call, A, problem->workspace);
    swap_rows(call, FLA_TRANSPOSE, problem->operands[0], transposed(A));
}

static Status invert_small(const Arguments *arguments, const Tile tiles[])
{
    static const Arguments with_U = {
        {1, 0}, .uplo = FLA_UPPER_TRIANGULAR, .diag = FLA_NONUNIT_DIAG};
    static const Arguments transposing = {
        {1, 0}, .uplo = FLA_UPPER_TRIANGULAR, .diag = FLA_UNIT_DIAG, .trans = FLA_TRANSPOSE};
    const Band strictly_lower = triangle(lower, FLA_ZERO_DIAG);
    const Tile A = tiles[1];
    dcomplex room[LARGEST_ON_STACK * LARGEST_ON_STACK];
    const Tile L = tile_packed(A.type, A.n, A.n, room);

    (void)arguments;
    tile_copy(everything, A, L);
    tile_fill(strictly_lower, zero, A);

    Status status = run_small(&trinv_kernel, &with_U, &A);

    if (is_ok(status)) /* A := A inv(L) */
        status =
            run_small(&trsm_kernel, &transposing, (Tile[]){tile_transposed(L), tile_transposed(A)});
    if (is_ok(status)) /* A := A P */
        status = run_small(&swap_rows_kernel, &transposing, (Tile[]){tiles[0], tile_transposed(A)});
    return status;
}

static double multiplications(const Tile shapes[])
{
    return 4 * sweep_multiplications(&shapes[1]);
}

static const Operation inverse_operation = {
    OPERANDS(READ, READ_WRITE),         multiplications,       invert,
    .workspace_width = workspace_width, .takes_columns = true, .has_pivots = true};

static const Operation small_inverse_operation = {OPERANDS(READ, READ_WRITE),
                                                  multiplications,
                                                  invert,
                                                  .workspace_width = workspace_width,
                                                  .takes_columns = true,
                                                  .small_steps = invert_small,
                                                  .has_pivots = true};

/* It waits for p and A, so that it can look at both before it writes. */
static FLA_Error call_inverse(const char *function, Entry entry, FLA_Obj A, FLA_Obj p)
{
    Check check = check_square_operand(function, entry, upper, A);

    p = check_pivot_count(&check, check_pivot_vector(&check, entry, p, "A", A), A);
    if (!failed(&check))
        check_pivot_values(&check, FLAT, p, scalar_rows(A));
    if (failed(&check) || is_empty(A))
        return check.error;

    FLA_Error status = find_zero_pivot(&check, A);

    if (status == FLA_SUCCESS) /* as one task, a flat A could not be cut into panels */
        status = dispatch(&check, is_leaf(A) ? FLAT : entry,
                          scalar_rows(A) <= LARGEST_ON_STACK ? &small_inverse_operation
                                                             : &inverse_operation,
                          &(Arguments){.alpha = one}, (FLA_Obj[]){p, A});
    if (entry == HIERARCHICAL && inside_region())
        keep_region_failure(status);
    return status;
}

FLA_Error FLA_LU_piv_inv(FLA_Obj A, FLA_Obj p)
{
    return call_inverse(__func__, FLAT, A, p);
}

FLA_Error FLASH_LU_piv_inv(FLA_Obj A, FLA_Obj p)
{
    return call_inverse(__func__, HIERARCHICAL, A, p);
}
