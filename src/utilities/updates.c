/* Updates of rank one and two. */
#include "base/leaves.h"
#include "utilities/arguments.h"

/* Checks what every update has. Returns alpha, or 0 if there is nothing to do. */
static Scalar check_update(Check *check, FLA_Obj alpha, FLA_Obj x, FLA_Obj A)
{
    check_scalar(check, "alpha", alpha, A);
    check_apart(check, "x", x, "A", A);
    return failed(check) || is_empty(A) ? zero : scalar_value(alpha);
}

FLATTENED static FLA_Error ger(const char *function, FLA_Conj conjx, FLA_Conj conjy, FLA_Obj alpha,
                               FLA_Obj x, FLA_Obj y, FLA_Obj A)
{
    Check check = check_call(function);

    check_conj(&check, conjx);
    check_conj(&check, conjy);
    check_blas_matrix(&check, "A", A);
    x = check_vector_along(&check, "x", conjugated_by(conjx, x), "A", A, ROWS);
    y = check_vector_along(&check, "y", conjugated_by(conjy, y), "A", A, COLUMNS);
    check_apart(&check, "y", y, "A", A);

    const Scalar a = check_update(&check, alpha, x, A);

    if (is_zero(a))
        return check.error;
    return run_vector_kernel(&check, &ger_kernel, (Arguments){.alpha = a}, (FLA_Obj[]){x, y, A});
}

FLA_Error FLA_Ger(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A)
{
    return ger(__func__, FLA_NO_CONJUGATE, FLA_NO_CONJUGATE, alpha, x, y, A);
}

FLA_Error FLA_Ger_external(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A)
{
    return ger(__func__, FLA_NO_CONJUGATE, FLA_NO_CONJUGATE, alpha, x, y, A);
}

FLA_Error FLA_Gerc(FLA_Conj conjx, FLA_Conj conjy, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A)
{
    return ger(__func__, conjx, conjy, alpha, x, y, A);
}

FLA_Error FLA_Gerc_external(FLA_Conj conjx, FLA_Conj conjy, FLA_Obj alpha, FLA_Obj x, FLA_Obj y,
                            FLA_Obj A)
{
    return ger(__func__, conjx, conjy, alpha, x, y, A);
}

FLATTENED static FLA_Error syr(const char *function, Symmetry symmetry, FLA_Uplo uplo,
                               FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj A)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_conj(&check, conj);
    check_blas_matrix(&check, "A", A);
    check_square(&check, "A", A);
    x = check_vector_along(&check, "x", conjugated_by(conj, x), "A", A, ROWS);

    const Scalar a = check_update(&check, alpha, x, A);

    if (symmetry == HERMITIAN && a.imag != 0)
        refuse(&check, FLA_INVALID_VALUE, "alpha is %g%+gi, but must be real", a.real, a.imag);
    if (failed(&check) || is_zero(a))
        return check.error;
    return run_vector_kernel(
        &check, &syr_kernel,
        (Arguments){a, .uplo = uplo, .diag = FLA_NONUNIT_DIAG, .symmetry = symmetry},
        (FLA_Obj[]){x, A});
}

FLA_Error FLA_Syr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A)
{
    return syr(__func__, SYMMETRIC, uplo, FLA_NO_CONJUGATE, alpha, x, A);
}

FLA_Error FLA_Syr_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A)
{
    return syr(__func__, SYMMETRIC, uplo, FLA_NO_CONJUGATE, alpha, x, A);
}

FLA_Error FLA_Her(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A)
{
    return syr(__func__, HERMITIAN, uplo, FLA_NO_CONJUGATE, alpha, x, A);
}

FLA_Error FLA_Her_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A)
{
    return syr(__func__, HERMITIAN, uplo, FLA_NO_CONJUGATE, alpha, x, A);
}

FLA_Error FLA_Herc(FLA_Uplo uplo, FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj A)
{
    return syr(__func__, HERMITIAN, uplo, conj, alpha, x, A);
}

FLA_Error FLA_Herc_external(FLA_Uplo uplo, FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj A)
{
    return syr(__func__, HERMITIAN, uplo, conj, alpha, x, A);
}

static FLA_Error syr2(const char *function, Symmetry symmetry, FLA_Uplo uplo, FLA_Obj alpha,
                      FLA_Obj x, FLA_Obj y, FLA_Obj A)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_blas_matrix(&check, "A", A);
    check_square(&check, "A", A);
    x = check_vector_along(&check, "x", x, "A", A, ROWS);
    y = check_vector_along(&check, "y", y, "A", A, ROWS);
    check_apart(&check, "y", y, "A", A);

    const Scalar a = check_update(&check, alpha, x, A);

    if (is_zero(a))
        return check.error;
    return run_vector_kernel(&check, &her2k_kernel,
                             (Arguments){a, one, uplo, FLA_NONUNIT_DIAG, .symmetry = symmetry},
                             (FLA_Obj[]){x, y, A});
}

FLA_Error FLA_Syr2(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A)
{
    return syr2(__func__, SYMMETRIC, uplo, alpha, x, y, A);
}

FLA_Error FLA_Syr2_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A)
{
    return syr2(__func__, SYMMETRIC, uplo, alpha, x, y, A);
}

FLA_Error FLA_Her2(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A)
{
    return syr2(__func__, HERMITIAN, uplo, alpha, x, y, A);
}

FLA_Error FLA_Her2_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A)
{
    return syr2(__func__, HERMITIAN, uplo, alpha, x, y, A);
}
