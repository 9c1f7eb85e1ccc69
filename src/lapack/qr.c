/* The QR and LQ factorizations. */
#include "backends/cpu/householder.h"
#include "lapack/householder.h"

/* A1 := V1 \ R11, for block column k. */
static void factor_panel(Call *call, ReflectorForm form, BlockColumns A, FLA_Obj T, dim_t k)
{
    call->is_urgent = true;
    submit_on_columns(call, form == LAPACK_FORM ? &lapack_qr_kernel : &qr_kernel,
                      (Arguments){.shift = (long)shift_at(A, k)},
                      (FLA_Obj[]){triangles_of(A, T, k), block_column(A, k, k)});
    call->is_urgent = false;
}

/*
 * Each panel updates the columns to its right, and the next panel's first. If A outgrows the
 * devices' caches, one group of columns is finished before the next is begun.
 */
void qr_by_panels(Call *call, ReflectorForm form, FLA_Obj whole, FLA_Obj T)
{
    const BlockColumns A = cut_into_panels(call, whole, T);

    for (dim_t first = 0; first < A.count; first += A.group) {
        const dim_t end = min_dim(first + A.group, A.count);

        for (dim_t k = 0; k < min_dim(end, panel_count(A)); k++) {
            if (k >= first)
                factor_panel(call, form, A, T, k);
            apply_panel(call, FLA_CONJ_TRANSPOSE, A, T, k, A, max_dim(first, k + 1), end);
            if (k >= first)
                join_triangles(call, A, T, k);
        }
    }
}

static void factor(Call *call, const Problem *problem)
{
    const FLA_Obj A = problem->operands[1];
    const ReflectorForm form =
        problem->operation == &lapack_qr_operation ? LAPACK_FORM : HERMITIAN_FORM;

    (is_tall(A) ? qr_of_tall : qr_by_panels)(call, form, A, problem->operands[0]);
}

/* The QR of A^T is the conjugate of the one that LQ wants. Of that, R is kept, and T is a view. */
static void factor_transpose(Call *call, const Problem *problem)
{
    factor(call, problem);
    conjugate_vectors(call, cut_into_panels(call, problem->operands[1], problem->operands[0]));
}

static bool is_one_panel(const FLA_Obj operands[])
{
    return columns(operands[1]) <= NARROWEST_BLOCK_COLUMN && !is_tall(operands[1]);
}

const Operation qr_operation = {OPERANDS(READ_WRITE, READ_WRITE),
                                qr_multiplications,
                                factor,
                                &qr_kernel,
                                .is_one_chain = is_one_panel,
                                .takes_columns = true,
                                .partitions_itself = true};
const Operation lapack_qr_operation = {OPERANDS(READ_WRITE, READ_WRITE),
                                       qr_multiplications,
                                       factor,
                                       &lapack_qr_kernel,
                                       .is_one_chain = is_one_panel,
                                       .takes_columns = true,
                                       .partitions_itself = true};
static const Operation complex_lq_operation = {
    OPERANDS(READ_WRITE, READ_WRITE), qr_multiplications,    factor_transpose,
    .is_one_chain = is_one_panel,     .takes_columns = true, .partitions_itself = true};

static dim_t top_block(FLA_Obj A, Axis axis, dim_t most)
{
    return min_dim(block_size_at(A, A.base->depth, axis), most);
}

void examine_triangles(Check *check, FLA_Obj V, FLA_Obj T)
{
    const dim_t k = reflector_count(V);
    const dim_t height = is_leaf(T) ? min_dim(k, 1) : k;

    if (is_leaf(V) != is_leaf(T))
        refuse(check, FLA_NONCONFORMAL_BLOCKS, "A has depth %lu, but T has depth %lu",
               V.base->depth, T.base->depth);
    if (scalar_rows(T) < height || scalar_columns(T) < k)
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS,
               "A is %lu by %lu, so T must be at least %lu by %lu, but it is %lu by %lu",
               scalar_rows(unflagged(V)), scalar_columns(unflagged(V)), height, k, scalar_rows(T),
               scalar_columns(T));
    if (failed(check) || is_leaf(T))
        return;

    const FLA_Obj A = unflagged(V);
    const dim_t b = top_block(A, ROWS, k);

    if (top_block(A, COLUMNS, k) != b || top_block(T, ROWS, k) != b ||
        top_block(T, COLUMNS, k) != b)
        refuse(check, FLA_NONCONFORMAL_BLOCKS,
               "blocks of A are %lu by %lu and those of T are %lu by %lu, but they must be equal "
               "squares",
               b, top_block(A, COLUMNS, k), top_block(T, ROWS, k), top_block(T, COLUMNS, k));
}

static FLA_Error call_factor(const char *function, Entry entry, FLA_Store storev, FLA_Obj A,
                             FLA_Obj T)
{
    Check check = check_call(function);
    const FLA_Obj V = vectors_in(storev, A);

    check_operand(&check, entry, "A", A);
    check_input(&check, entry, "T", T, "A", A);
    T = check_triangles(&check, V, T);
    if (failed(&check))
        return check.error;
    if (storev == FLA_ROWWISE && is_complex(A.base->datatype))
        return dispatch(&check, entry_for(A), &complex_lq_operation, &(Arguments){0},
                        (FLA_Obj[]){conjugated(T), V});
    return dispatch(&check, entry_for(A), &qr_operation, &(Arguments){.alpha = one},
                    (FLA_Obj[]){T, V});
}

FLATTENED FLA_Error FLA_QR_UT(FLA_Obj A, FLA_Obj T)
{
    return call_factor(__func__, FLAT, FLA_COLUMNWISE, A, T);
}

FLA_Error FLASH_QR_UT(FLA_Obj A, FLA_Obj T)
{
    return call_factor(__func__, HIERARCHICAL, FLA_COLUMNWISE, A, T);
}

FLA_Error FLA_LQ_UT(FLA_Obj A, FLA_Obj T)
{
    return call_factor(__func__, FLAT, FLA_ROWWISE, A, T);
}

FLA_Error FLASH_LQ_UT(FLA_Obj A, FLA_Obj T)
{
    return call_factor(__func__, HIERARCHICAL, FLA_ROWWISE, A, T);
}
