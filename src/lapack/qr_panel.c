/* The diagonal block of a QR panel, taken apart for the block update that follows it. */
#include "lapack/lapack.h"
#include "lapack/pivots.h"
#include "supermatrix/graph/region.h"

/* Keeps the lower triangle. */
static void triangularize(FLA_Diag diag, FLA_Obj A)
{
    if (is_leaf(A)) {
        submit(&triangularize_kernel, (Arguments){.uplo = lower, .diag = diag}, &A);
        return;
    }
    for (dim_t k = 0; k < rows(A); k++) {
        triangularize(diag, block_at(A, k, k));
        scale(zero, partition_at(A, k).A12);
    }
}

static void split(const Problem *problem)
{
    const FLA_Obj A = problem->operands[0];
    const FLA_Obj Rinv = problem->operands[1];

    copy(A, Rinv);
    triangularize(FLA_UNIT_DIAG, A);          /* A := V */
    triangularize(nonunit, transposed(Rinv)); /* Rinv := R */
    left_inverse(upper, nonunit, Rinv);       /* Rinv := inv(R) */
}

static FLA_Error call_split(const char *function, Entry entry, FLA_Obj A, FLA_Obj Rinv)
{
    Check check = check_square_operand(function, entry, lower, A);

    check_on_host(&check, "A", A);
    check_input(&check, entry, "Rinv", Rinv, "A", A);
    check_conformal(&check, "A", A, ROWS, "Rinv", Rinv, ROWS);
    check_conformal(&check, "A", A, COLUMNS, "Rinv", Rinv, COLUMNS);
    if (failed(&check))
        return check.error;

    const FLA_Error row = find_singularity(entry, A);

    if (row != FLA_SUCCESS)
        return row;
    return solve(&check, entry,
                 (Problem){split,
                           .count = 2,
                           {A, Rinv},
                           sweep_multiplications(A),
                           .writes_all = true,
                           .families = FAMILY_MASK(TRINV_FAMILY)});
}

FLA_Error FLA_QR_panel_split(FLA_Obj A, FLA_Obj Rinv)
{
    return call_split(__func__, FLAT, A, Rinv);
}

FLA_Error FLASH_QR_panel_split(FLA_Obj A, FLA_Obj Rinv)
{
    return call_split(__func__, HIERARCHICAL, A, Rinv);
}
