/* Products that give a number or a vector. */
#include "base/leaves.h"
#include "utilities/arguments.h"

FLATTENED static FLA_Error dot(const char *function, FLA_Conj conj, FLA_Obj alpha, FLA_Obj x,
                               FLA_Obj y, FLA_Obj beta, FLA_Obj rho)
{
    Check check = check_call(function);

    check_conj(&check, conj);
    x = check_blas_vector(&check, "x", x);
    y = check_vector_along(&check, "y", y, "x", x, ROWS);
    check_scalar(&check, "alpha", alpha, x);
    check_scalar(&check, "beta", beta, x);
    check_result(&check, "rho", rho, x);
    check_flat(&check, "rho", rho);
    check_same_datatype(&check, "rho", rho, "x", x);
    if (failed(&check))
        return check.error;
    return run_vector_kernel(&check, &dot_kernel,
                             (Arguments){.alpha = scalar_value(alpha), .beta = scalar_value(beta)},
                             (FLA_Obj[]){conjugated_by(conj, x), y, rho});
}

FLA_Error FLA_Dot(FLA_Obj x, FLA_Obj y, FLA_Obj rho)
{
    return dot(__func__, FLA_NO_CONJUGATE, FLA_ONE, x, y, FLA_ZERO, rho);
}

FLA_Error FLA_Dot_external(FLA_Obj x, FLA_Obj y, FLA_Obj rho)
{
    return dot(__func__, FLA_NO_CONJUGATE, FLA_ONE, x, y, FLA_ZERO, rho);
}

FLA_Error FLA_Dotc(FLA_Conj conj, FLA_Obj x, FLA_Obj y, FLA_Obj rho)
{
    return dot(__func__, conj, FLA_ONE, x, y, FLA_ZERO, rho);
}

FLA_Error FLA_Dotc_external(FLA_Conj conj, FLA_Obj x, FLA_Obj y, FLA_Obj rho)
{
    return dot(__func__, conj, FLA_ONE, x, y, FLA_ZERO, rho);
}

FLA_Error FLA_Dots(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta, FLA_Obj rho)
{
    return dot(__func__, FLA_NO_CONJUGATE, alpha, x, y, beta, rho);
}

FLA_Error FLA_Dots_external(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta, FLA_Obj rho)
{
    return dot(__func__, FLA_NO_CONJUGATE, alpha, x, y, beta, rho);
}

FLA_Error FLA_Dotcs(FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta, FLA_Obj rho)
{
    return dot(__func__, conj, alpha, x, y, beta, rho);
}

FLA_Error FLA_Dotcs_external(FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta,
                             FLA_Obj rho)
{
    return dot(__func__, conj, alpha, x, y, beta, rho);
}

/*
 * Checks the rest of y := alpha A x + beta y, where A has passed check_blas_matrix, and runs it.
 * Only a triangular product allows y to overlap x.
 */
static inline FLA_Error multiply(Check *check, const Kernel *kernel, Arguments arguments,
                                 FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    x = check_vector_along(check, "x", x, "A", A, COLUMNS);
    y = check_vector_along(check, "y", y, "A", A, ROWS);
    check_scalar(check, "alpha", alpha, A);
    check_scalar(check, "beta", beta, A);
    check_apart(check, "A", A, "y", y);
    if (kernel != &trmv_kernel)
        check_apart(check, "x", x, "y", y);
    if (failed(check))
        return check->error;
    arguments.alpha = scalar_value(alpha);
    arguments.beta = scalar_value(beta);
    if (is_zero(arguments.alpha) || is_empty(A))
        return run_vector_kernel(check, &scale_kernel, arguments, &y);

    /* BLAS cannot conjugate such a matrix. Conjugating the whole equation copies only vectors. */
    if (tile_of(A).conj && is_column_major(tile_of(A))) {
        arguments.alpha = conjugate_if(true, arguments.alpha);
        arguments.beta = conjugate_if(true, arguments.beta);
        A = conjugated(A);
        x = conjugated(x);
        y = conjugated(y);
    }
    return run_vector_kernel(check, kernel, arguments, (FLA_Obj[]){A, x, y});
}

FLATTENED static FLA_Error gemvc(const char *function, FLA_Trans trans, FLA_Conj conj,
                                 FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    Check check = check_call(function);

    check_trans(&check, "trans", trans);
    check_conj(&check, conj);
    check_blas_matrix(&check, "A", A);
    return multiply(&check, &gemv_kernel, (Arguments){0}, alpha, applied(trans, A),
                    conjugated_by(conj, x), beta, y);
}

FLA_Error FLA_Gemvc(FLA_Trans trans, FLA_Conj conj, FLA_Obj alpha, FLA_Obj A, FLA_Obj x,
                    FLA_Obj beta, FLA_Obj y)
{
    return gemvc(__func__, trans, conj, alpha, A, x, beta, y);
}

FLA_Error FLA_Gemvc_external(FLA_Trans trans, FLA_Conj conj, FLA_Obj alpha, FLA_Obj A, FLA_Obj x,
                             FLA_Obj beta, FLA_Obj y)
{
    return gemvc(__func__, trans, conj, alpha, A, x, beta, y);
}

FLATTENED static FLA_Error symv(const char *function, Symmetry symmetry, FLA_Uplo uplo,
                                FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_blas_matrix(&check, "A", A);
    check_square(&check, "A", A);
    return multiply(&check, &symv_kernel, (Arguments){.uplo = uplo, .symmetry = symmetry}, alpha, A,
                    x, beta, y);
}

FLA_Error FLA_Hemv(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    return symv(__func__, HERMITIAN, uplo, alpha, A, x, beta, y);
}

FLA_Error FLA_Hemv_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                            FLA_Obj y)
{
    return symv(__func__, HERMITIAN, uplo, alpha, A, x, beta, y);
}

FLA_Error FLA_Symv(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    return symv(__func__, SYMMETRIC, uplo, alpha, A, x, beta, y);
}

FLA_Error FLA_Symv_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                            FLA_Obj y)
{
    return symv(__func__, SYMMETRIC, uplo, alpha, A, x, beta, y);
}

FLATTENED static FLA_Error trmvsx(const char *function, FLA_Uplo uplo, FLA_Trans trans,
                                  FLA_Diag diag, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                                  FLA_Obj y)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_trans(&check, "trans", trans);
    check_diag(&check, diag);
    check_blas_matrix(&check, "A", A);
    check_square(&check, "A", A);
    return multiply(&check, &trmv_kernel,
                    (Arguments){.uplo = transposes(trans) ? other_uplo(uplo) : uplo, .diag = diag},
                    alpha, applied(trans, A), x, beta, y);
}

FLA_Error FLA_Trmvsx(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha, FLA_Obj A,
                     FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    return trmvsx(__func__, uplo, trans, diag, alpha, A, x, beta, y);
}

FLA_Error FLA_Trmvsx_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                              FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    return trmvsx(__func__, uplo, trans, diag, alpha, A, x, beta, y);
}
