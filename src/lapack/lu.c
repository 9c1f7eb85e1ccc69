/* The LU factorization. Without pivoting, p is an object with no base. */
#include "lapack/lu.h"

#include "base/scalar_part.h"
#include "dispatch/plan.h"
#include "lapack/singularity.h"

static const Arguments no_arguments;

/* Block column j, from block row k down. */
static FLA_Obj column_from(FLA_Obj A, dim_t k, dim_t j)
{
    return part(A, k, j, rows(A) - k, 1);
}

static FLA_Obj pivots_from(FLA_Obj p, dim_t k, dim_t count)
{
    return p.base ? part(p, k, 0, count, 1) : p;
}

static void factor_panel(Call *call, FLA_Obj p, FLA_Obj A)
{
    if (p.base)
        submit_on_views(call, &lu_piv_panel_kernel, no_arguments, (FLA_Obj[]){p, A});
    else
        submit_on_views(call, &lu_nopiv_panel_kernel, no_arguments, &A);
}

/* Takes the steps of a factored panel L in a block column B to its right. */
static void update_column(Call *call, FLA_Obj p, FLA_Obj L, FLA_Obj B)
{
    const RowPartition l = row_partition_at(L, 0);
    const RowPartition b = row_partition_at(B, 0);

    if (p.base)
        swap_rows_of_panel(call, p, B); /* B := P B */
    if (scalar_rows(l.B1) == scalar_columns(l.B1))
        trsm(call, lower, unit, one, l.B1, b.B1); /* B1 := inv(L1) B1 */
    else
        submit_on_views(call, &wide_trsm_kernel, no_arguments, (FLA_Obj[]){l.B1, b.B1});
    gemm(call, minus_one, l.B2, b.B1, one, b.B2); /* B2 -= L2 B1 */
}

/* All the block columns, or as many as fill half of the devices' caches if all would not fit. */
static dim_t columns_in_group(const Call *call, FLA_Obj A)
{
    const dim_t cached = columns_in_caches(call, A) / scalar_columns(column_from(A, 0, 0));

    return columns(A) <= cached ? columns(A) : max_dim(cached / 2, 1);
}

/*
 * Right-looking within a group of columns, which stays in the caches while the panels of earlier
 * groups stream past. The next panel goes before the rest of each update: that is the look-ahead.
 */
static void factor_columns(Call *call, FLA_Obj p, FLA_Obj A, dim_t first, dim_t end)
{
    for (dim_t k = 0; k < min_dim(rows(A), end); k++) {
        const FLA_Obj panel = column_from(A, k, k);
        const FLA_Obj p1 = pivots_from(p, k, 1);

        call->is_urgent = true;
        if (k >= first)
            factor_panel(call, p1, panel);
        for (dim_t j = max_dim(k + 1, first); j < end; j++) {
            call->is_urgent = j == k + 1;
            update_column(call, p1, panel, column_from(A, k, j));
        }
    }
    call->is_urgent = false;
}

/* No step needs the later swaps in L. So each block column takes them in one task, at the end. */
static void factor_by_blocks(Call *call, FLA_Obj p, FLA_Obj A)
{
    const dim_t steps = min_dim(rows(A), columns(A));
    const dim_t group = columns_in_group(call, A);

    for (dim_t j = 0; j < columns(A); j += group)
        factor_columns(call, p, A, j, min_dim(j + group, columns(A)));
    for (dim_t k = 1; k < steps && p.base; k++)
        swap_rows(call, FLA_NO_TRANSPOSE, pivots_from(p, k, steps - k), column_from(A, k, k - 1));
}

/* Blocks over device memory lie in one array, which a kernel takes whole. */
static void lu(Call *call, const Problem *problem, FLA_Obj p, FLA_Obj A)
{
    const bool is_whole = is_leaf(A) || is_on_device(A);

    if (is_whole && call->executor != &graph_executor && is_column_major(footprint(A))) {
        submit_on_views(call, problem->operation->kernel, no_arguments, problem->operands);
        return;
    }
    if (is_whole)
        factor_panel(call, p, A);
    else
        factor_by_blocks(call, p, A);
    report_zero_pivot(call, A);
}

static void factor_with_pivots(Call *call, const Problem *problem)
{
    lu(call, problem, problem->operands[0], problem->operands[1]);
}

static void factor_without_pivots(Call *call, const Problem *problem)
{
    lu(call, problem, (FLA_Obj){0}, problem->operands[0]);
}

const Operation lu_piv_operation = {OPERANDS(WRITE, READ_WRITE), lu_piv_multiplications,
                                    factor_with_pivots, &lu_piv_kernel, .takes_columns = true};
static const Operation lu_nopiv_operation = {OPERANDS(READ_WRITE), lu_nopiv_multiplications,
                                             factor_without_pivots, &lu_nopiv_kernel,
                                             .takes_columns = true};

static Check check_matrix_to_factor(const char *function, Entry entry, FLA_Obj A)
{
    Check check = check_call(function);

    check_operand(&check, entry, "A", A);
    if (!failed(&check) && !is_leaf(A))
        check_square_blocks(&check, "A", A);
    return check;
}

static FLA_Error dispatch_lu_piv(Check *check, Entry entry, FLA_Obj A, FLA_Obj p)
{
    p = check_pivot_count(check, p, A);
    return dispatch(check, entry, &lu_piv_operation, &(Arguments){.alpha = one}, (FLA_Obj[]){p, A});
}

/* Programs often give a tall A a pivot for each row. Those in use may end inside a block. */
static bool has_spare_pivots(FLA_Obj A, FLA_Obj p)
{
    return !is_leaf(p) && !is_transposed(p) && scalar_rows(A) > scalar_columns(A) &&
           scalar_rows(p) > scalar_columns(A);
}

static FLA_Error call_lu_piv(const char *function, Entry entry, FLA_Obj A, FLA_Obj p)
{
    Check check = check_matrix_to_factor(function, entry, A);

    p = check_pivot_vector(&check, entry, p, "A", A);
    if (failed(&check) || !has_spare_pivots(A, p))
        return dispatch_lu_piv(&check, entry, A, p);

    const FLA_Obj used =
        create_scalar_part(&check, p, (IndexRange){0, scalar_columns(A)}, (IndexRange){0, 1});
    const FLA_Error status = dispatch_lu_piv(&check, entry, A, used);

    free_scalar_part(used);
    return status;
}

static FLA_Error call_lu_nopiv(const char *function, Entry entry, FLA_Obj A)
{
    Check check = check_matrix_to_factor(function, entry, A);

    return dispatch(&check, entry, &lu_nopiv_operation, &(Arguments){.alpha = one}, &A);
}

FLATTENED FLA_Error FLA_LU_piv(FLA_Obj A, FLA_Obj p)
{
    return call_lu_piv(__func__, FLAT, A, p);
}

FLA_Error FLASH_LU_piv(FLA_Obj A, FLA_Obj p)
{
    return call_lu_piv(__func__, HIERARCHICAL, A, p);
}

FLA_Error FLA_LU_piv_blk_external(FLA_Obj A, FLA_Obj p)
{
    return call_lu_piv(__func__, EXTERNAL, A, p);
}

FLA_Error FLA_LU_nopiv(FLA_Obj A)
{
    return call_lu_nopiv(__func__, FLAT, A);
}

FLA_Error FLASH_LU_nopiv(FLA_Obj A)
{
    return call_lu_nopiv(__func__, HIERARCHICAL, A);
}
