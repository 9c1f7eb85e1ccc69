#include "utilities/arguments.h"

void check_any_diag(Check *check, FLA_Diag diag)
{
    if (diag < FLA_UNIT_DIAG || diag > FLA_ZERO_DIAG)
        refuse(check, FLA_INVALID_DIAG,
               "diag is %d, not FLA_UNIT_DIAG, FLA_NONUNIT_DIAG or FLA_ZERO_DIAG", diag);
}

void check_result(Check *check, const char *name, FLA_Obj result, FLA_Obj A)
{
    if (!is_ordinary(result))
        check_matrix(check, name, result);
    check_scalar(check, name, result, A);
}

void check_blas_matrix(Check *check, const char *name, FLA_Obj A)
{
    check_operand(check, EXTERNAL, name, A);
    if (max_dim(A.m, A.n) > INT_MAX)
        refuse(check, FLA_SIZE_TOO_LARGE, "%s is %lu by %lu, but BLAS counts only to %d", name, A.m,
               A.n, INT_MAX);
}

FLA_Obj check_blas_vector(Check *check, const char *name, FLA_Obj x)
{
    check_blas_matrix(check, name, x);
    check_vector(check, name, x);
    return failed(check) ? x : as_column(x);
}

FLA_Obj check_vector_along(Check *check, const char *name, FLA_Obj x, const char *a_name, FLA_Obj A,
                           Axis axis)
{
    x = check_blas_vector(check, name, x);
    check_same_datatype(check, a_name, A, name, x);
    check_conformal(check, a_name, A, axis, name, x, ROWS);
    return x;
}
