/* Products that give a number or a vector. */
#include "base/elements.h"
#include "base/leaves.h"
#include "utilities/arguments.h"

/* alpha x, where neither a zero alpha nor a real one spreads a NaN or an infinity. */
static Scalar scaled(Scalar alpha, Scalar x)
{
    tile_scale(everything, alpha, tile_packed(FLA_DOUBLE_COMPLEX, 1, 1, &x));
    return x;
}

static FLA_Error dot(const char *function, FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj y,
                     FLA_Obj beta, FLA_Obj rho)
{
    Check check = check_call(function);
    Scalar product = zero;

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

    const Scalar a = scalar_value(alpha);

    await_object(x, TO_READ);
    await_object(y, TO_READ);
    if (!is_empty(x) && !is_zero(a))
        check_status(&check, host_dot(tile_of(conjugated_by(conj, x)), tile_of(y), &product));
    if (failed(&check))
        return check.error;
    await_object(rho, TO_WRITE);
    tile_put(tile_of(rho), 0, 0,
             scalar_sum(scaled(a, product), scaled(scalar_value(beta), scalar_value(rho))));
    return FLA_SUCCESS;
}

FLA_Error FLA_Dot(FLA_Obj x, FLA_Obj y, FLA_Obj rho)
{
    return dot(__func__, FLA_NO_CONJUGATE, FLA_ONE, x, y, FLA_ZERO, rho);
}

FLA_Error FLA_Dots(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta, FLA_Obj rho)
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

/* The operands of y := alpha A x + beta y, ready to use. */
typedef struct Product {
    Scalar alpha, beta;
    Tile A, x, y;
} Product;

/* A has passed check_blas_matrix. */
static Product check_product(Check *check, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                             FLA_Obj y)
{
    x = check_vector_along(check, "x", x, "A", A, COLUMNS);
    y = check_vector_along(check, "y", y, "A", A, ROWS);
    check_scalar(check, "alpha", alpha, A);
    check_scalar(check, "beta", beta, A);
    check_apart(check, "A", A, "y", y);
    if (failed(check))
        return (Product){0};
    await_object(A, TO_READ);
    await_object(x, TO_READ);
    await_object(y, TO_WRITE);
    return (Product){scalar_value(alpha), scalar_value(beta), tile_of(A), tile_of(x), tile_of(y)};
}

/* Finishes a product whose first term is nothing, and says whether this was one. */
static bool only_scales(Product p)
{
    if (!is_zero(p.alpha) && !tile_is_empty(p.A))
        return false;
    tile_scale(everything, p.beta, p.y);
    return true;
}

static FLA_Error gemvc(const char *function, FLA_Trans trans, FLA_Conj conj, FLA_Obj alpha,
                       FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    Check check = check_call(function);

    check_trans(&check, "trans", trans);
    check_conj(&check, conj);
    check_blas_matrix(&check, "A", A);

    const Product p =
        check_product(&check, alpha, applied(trans, A), conjugated_by(conj, x), beta, y);

    check_apart(&check, "x", x, "y", y);
    if (failed(&check) || only_scales(p))
        return check.error;
    return check_status(&check, host_gemv(p.alpha, p.A, p.x, p.beta, p.y));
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

static FLA_Error symv(const char *function, Symmetry symmetry, FLA_Uplo uplo, FLA_Obj alpha,
                      FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_blas_matrix(&check, "A", A);
    check_square(&check, "A", A);

    const Product p = check_product(&check, alpha, A, x, beta, y);

    check_apart(&check, "x", x, "y", y);
    if (failed(&check) || only_scales(p))
        return check.error;
    return check_status(&check, host_symv(symmetry, uplo, p.alpha, p.A, p.x, p.beta, p.y));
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

static FLA_Error trmvsx(const char *function, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                        FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_trans(&check, "trans", trans);
    check_diag(&check, diag);
    check_blas_matrix(&check, "A", A);
    check_square(&check, "A", A);

    const Product p = check_product(&check, alpha, applied(trans, A), x, beta, y);
    const Triangle T = {p.A, transposes(trans) ? other_uplo(uplo) : uplo, diag};

    if (failed(&check) || only_scales(p))
        return check.error;
    return check_status(&check, host_trmv(p.alpha, T, p.x, p.beta, p.y));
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
