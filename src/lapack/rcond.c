/* The public condition estimates: their checks, and the factors that make up each matrix. */
#include "base/rounding.h"
#include "lapack/condition_estimator.h"
#include "lapack/lapack.h"

static void check_number(Check *check, const char *name, FLA_Obj x)
{
    check_matrix(check, name, x);
    check_scalar(check, name, x, x);
}

static double checked_norm(Check *check, FLA_Obj norm)
{
    if (!is_object(norm) || !is_constant(norm))
        check_number(check, "norm", norm);
    check_scalar(check, "norm", norm, norm);

    const double value = failed(check) ? 0 : scalar_value(norm).real;

    if (!(value >= 0))
        refuse(check, FLA_INVALID_VALUE, "norm is %g, but must be 0 or more", value);
    return value;
}

static FLA_Error estimate(Check *check, Entry entry, Product M, FLA_Obj A, FLA_Obj norm,
                          FLA_Obj rcond)
{
    const double given = checked_norm(check, norm);

    check_number(check, "rcond", rcond);
    if (failed(check))
        return check->error;

    const double result = estimate_rcond(check, entry, M, A, given);

    if (!failed(check))
        fill_object(everything, real_scalar(result), rcond);
    return check->error;
}

/* Conjugating a matrix does not change its condition. */
static Product op_of(FLA_Trans trans, Product M)
{
    return transposes(trans) ? adjoint_product(M) : M;
}

static FLA_Error call_triangular(const char *function, Entry entry, FLA_Uplo uplo, FLA_Trans trans,
                                 FLA_Diag diag, FLA_Obj A, FLA_Obj rcond)
{
    const Product M = {1, .factors = {{uplo, FLA_NO_TRANSPOSE, diag}}};
    Check check = check_square_operand(function, entry, uplo, A);

    check_trans(&check, "trans", trans);
    check_diag(&check, diag);
    return estimate(&check, entry, op_of(trans, M), A, FLA_ZERO, rcond);
}

static FLA_Error call_chol(const char *function, Entry entry, FLA_Uplo uplo, FLA_Obj A,
                           FLA_Obj norm, FLA_Obj rcond)
{
    const TriangularFactor plain = {uplo, FLA_NO_TRANSPOSE, nonunit};
    const TriangularFactor turned = {uplo, FLA_CONJ_TRANSPOSE, nonunit};
    const Product M = {2,
                       .factors = {uplo == lower ? plain : turned, uplo == lower ? turned : plain}};
    Check check = check_square_operand(function, entry, uplo, A);

    return estimate(&check, entry, M, A, norm, rcond);
}

static FLA_Error call_lu(const char *function, Entry entry, FLA_Trans trans, FLA_Obj A,
                         FLA_Obj norm, FLA_Obj rcond)
{
    const Product M = {2, .factors = {{lower, FLA_NO_TRANSPOSE, FLA_UNIT_DIAG},
                                      {upper, FLA_NO_TRANSPOSE, nonunit}}};
    Check check = check_square_operand(function, entry, lower, A);

    check_trans(&check, "trans", trans);
    return estimate(&check, entry, op_of(trans, M), A, norm, rcond);
}

FLA_Error FLA_Triangular_rcond(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                               FLA_Obj rcond)
{
    return call_triangular(__func__, FLAT, uplo, trans, diag, A, rcond);
}

FLA_Error FLASH_Triangular_rcond(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                 FLA_Obj rcond)
{
    return call_triangular(__func__, HIERARCHICAL, uplo, trans, diag, A, rcond);
}

FLA_Error FLA_Chol_rcond(FLA_Uplo uplo, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond)
{
    return call_chol(__func__, FLAT, uplo, A, norm, rcond);
}

FLA_Error FLASH_Chol_rcond(FLA_Uplo uplo, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond)
{
    return call_chol(__func__, HIERARCHICAL, uplo, A, norm, rcond);
}

FLA_Error FLA_LU_rcond(FLA_Trans trans, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond)
{
    return call_lu(__func__, FLAT, trans, A, norm, rcond);
}

FLA_Error FLASH_LU_rcond(FLA_Trans trans, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond)
{
    return call_lu(__func__, HIERARCHICAL, trans, A, norm, rcond);
}
