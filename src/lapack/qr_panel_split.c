/* The diagonal block of a QR panel, taken apart for the block update that follows it. */
#include "lapack/lapack.h"
#include "lapack/singularity.h"

/* Keeps the upper triangle. */
static void triangularize(Call *call, FLA_Diag diag, FLA_Obj A)
{
    on_diagonal(call, &triangularize_kernel, (Arguments){.beta = zero, upper, .diag = diag}, A);
}

static void split(Call *call, const Problem *problem)
{
    const FLA_Obj A = problem->operands[0];
    const FLA_Obj Rinv = problem->operands[1];

    copy(call, A, Rinv);
    triangularize(call, FLA_UNIT_DIAG, transposed(A)); /* A := V */
    triangularize(call, nonunit, Rinv);                /* Rinv := R */
    left_inverse(call, upper, nonunit, Rinv);          /* Rinv := inv(R) */
}

static const Operation split_operation = {OPERANDS(READ_WRITE, READ_WRITE), sweep_multiplications,
                                          split, .steps = {&trinv_family}};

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

    return row != FLA_SUCCESS
               ? row
               : dispatch(&check, entry, &split_operation, &(Arguments){0}, (FLA_Obj[]){A, Rinv});
}

FLA_Error FLA_QR_panel_split(FLA_Obj A, FLA_Obj Rinv)
{
    return call_split(__func__, FLAT, A, Rinv);
}

FLA_Error FLASH_QR_panel_split(FLA_Obj A, FLA_Obj Rinv)
{
    return call_split(__func__, HIERARCHICAL, A, Rinv);
}
