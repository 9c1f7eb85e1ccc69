/* Pivots as a permutation: applying it, and forming its matrix. */
#include "backends/cpu/lu.h"
#include "lapack/lu.h"

void swap_rows(Call *call, FLA_Trans trans, FLA_Obj p, FLA_Obj A)
{
    const dim_t width = is_leaf(A) ? columns(A) : 1;

    for (dim_t j = 0; j < columns(A) && !is_empty(p); j += width)
        submit_on_views(call, &swap_rows_kernel, (Arguments){.trans = trans},
                        (FLA_Obj[]){p, part(A, 0, j, rows(A), width)});
}

/* Of a column of leaves. */
static Tile row_of(FLA_Obj A, dim_t i)
{
    const dim_t height = block_size_at(A, 1, ROWS);
    const Tile leaf = tile_of(block_at(A, i / height, 0));

    return tile_part(leaf, i % height, 0, 1, leaf.n);
}

static Status run_swap_in_leaves(const KernelContext *context, const void *view, const Tile tiles[])
{
    const FLA_Obj A = *(const FLA_Obj *)view;
    const int *pivots = tile_address(tiles[0]);

    (void)context;
    for (dim_t i = 0; i < tiles[0].m; i++) {
        const int pivot = pivots[i * tiles[0].rs];

        if (pivot > 0 && is_valid_pivot(pivot, i, scalar_rows(A)))
            swap_two_rows(row_of(A, i), row_of(A, i + (dim_t)pivot));
    }
    return status_ok;
}

static const Kernel swap_in_leaves_kernel = {
    .name = "swap",
    OPERANDS(READ, READ_WRITE),
    .needs_host = true,
    .walks_leaves = true,
    .multiplications = swap_multiplications,
    .run = run_swap_in_leaves,
};

/* Packing blocks that lie apart would move all their rows for the sake of a few. */
void swap_rows_of_panel(Call *call, FLA_Obj p, FLA_Obj A)
{
    if (A.base->depth > 1 || A.base->hierarchy->over_array || call->uses_devices)
        swap_rows(call, FLA_NO_TRANSPOSE, p, A);
    else
        submit_with(call, &swap_in_leaves_kernel, &A, sizeof A, (FLA_Obj[]){block_at(p, 0, 0), A});
}

static void apply(Call *call, const Problem *problem)
{
    swap_rows(call, problem->arguments.trans, problem->operands[0], problem->operands[1]);
}

static void apply_to_identity(Call *call, const Problem *problem)
{
    const FLA_Obj A = problem->operands[1];

    scale(call, zero, A);
    on_diagonal(call, &triangularize_kernel, (Arguments){.beta = one, lower, .diag = unit}, A);
    swap_rows(call, FLA_NO_TRANSPOSE, problem->operands[0], A);
}

static double area_of_matrix(const Tile shapes[])
{
    return area_of_first(&shapes[1]);
}

static const Operation apply_operation = {OPERANDS(READ, READ_WRITE), swap_multiplications, apply,
                                          .kernel = &swap_rows_kernel};
static const Operation form_operation = {OPERANDS(READ, READ_WRITE), area_of_matrix,
                                         .algorithm = apply_to_identity};

/* The rest of the checks, where P acts on the rows of the view A. */
static FLA_Error dispatch_swaps(Check *check, Entry entry, const Operation *operation,
                                FLA_Trans trans, FLA_Obj p, FLA_Obj A)
{
    p = check_pivot_vector(check, entry, p, "A", A);
    if (failed(check))
        return check->error;
    if (scalar_rows(p) > scalar_rows(A))
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "p has %lu pivots, but A has only %lu %s",
               scalar_rows(p), scalar_rows(A), is_transposed(A) ? "columns" : "rows");
    check_pivot_values(check, entry, p, scalar_rows(A));
    return dispatch(check, entry, operation, &(Arguments){one, .trans = trans}, (FLA_Obj[]){p, A});
}

/* A op(P) is the transpose of op(P)^T A^T. */
static FLA_Error call_apply(const char *function, Entry entry, FLA_Side side, FLA_Trans trans,
                            FLA_Obj p, FLA_Obj A)
{
    Check check = check_call(function);
    const bool is_backward = transposes(trans) == (side == FLA_LEFT);

    check_side(&check, side);
    check_trans(&check, "trans", trans);
    check_operand(&check, entry, "A", A);
    return dispatch_swaps(&check, entry, &apply_operation,
                          is_backward ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE, p,
                          side == FLA_LEFT ? A : transposed(A));
}

FLA_Error FLA_Apply_pivots(FLA_Side side, FLA_Trans trans, FLA_Obj p, FLA_Obj A)
{
    return call_apply(__func__, FLAT, side, trans, p, A);
}

FLA_Error FLASH_Apply_pivots(FLA_Side side, FLA_Trans trans, FLA_Obj p, FLA_Obj A)
{
    return call_apply(__func__, HIERARCHICAL, side, trans, p, A);
}

FLA_Error FLA_Form_perm_matrix(FLA_Obj p, FLA_Obj A)
{
    Check check = check_square_operand(__func__, FLAT, lower, A);

    return dispatch_swaps(&check, FLAT, &form_operation, FLA_NO_TRANSPOSE, p, A);
}
