#include "blas/triangular.h"

#include "base/leaves.h"
#include "blas/blas.h"
#include "supermatrix/region.h"

void sweep(const Sweeps *sweeps, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    if (is_empty(B) || is_zero(alpha)) {
        scale(zero, B);
    } else if (is_leaf(B)) {
        submit(sweeps->kernel, (Arguments){.alpha = alpha, .uplo = uplo, .diag = diag},
               (FLA_Obj[]){A, B});
    } else if (columns(B) > 1) {
        /* One column after another, so that the first results are finished early. */
        for (dim_t j = 0; j < columns(B); j++)
            sweep(sweeps, uplo, diag, alpha, A, part(B, 0, j, rows(B), 1));
    } else if (rows(A) == 1) {
        sweep(sweeps, uplo, diag, alpha, block_at(A, 0, 0), block_at(B, 0, 0));
    } else {
        (uplo == FLA_LOWER_TRIANGULAR ? sweeps->lower : sweeps->upper)(diag, alpha, A, B);
    }
}

static Check check_triangle(const char *function, Entry entry, FLA_Uplo uplo, FLA_Trans trans,
                            FLA_Diag diag, FLA_Obj A, const char *b_name, FLA_Obj B)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_trans(&check, "trans", trans);
    check_diag(&check, diag);
    check_operand(&check, entry, b_name, B);
    check_input(&check, entry, "A", A, b_name, B);
    check_square(&check, "A", A);
    return check;
}

/* uplo is still that of A as it is stored. */
static FLA_Error solve_on_left(Check *check, Entry entry, const LeftAlgorithm *algorithm,
                               FLA_Uplo uplo, FLA_Diag diag, FLA_Obj alpha, FLA_Obj A,
                               const char *b_name, FLA_Obj B)
{
    check_scalar(check, "alpha", alpha, B);
    check_conformal(check, "A", A, COLUMNS, b_name, B, ROWS);
    if (failed(check))
        return check->error;

    const Arguments arguments = {.alpha = scalar_value(alpha),
                                 .uplo = is_transposed(A) ? other_uplo(uplo) : uplo,
                                 .diag = diag};

    return solve(check, entry,
                 (Problem){algorithm->run,
                           arguments,
                           2,
                           {A, B},
                           .multiplications =
                               product_of(scalar_rows(B), scalar_rows(B), scalar_columns(B)) / 2,
                           .families = algorithm->families});
}

FLA_Error update_matrix(const char *function, Entry entry, const LeftAlgorithm *algorithm,
                        FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                        FLA_Obj A, FLA_Obj B)
{
    Check check = check_triangle(function, entry, uplo, trans, diag, A, "B", B);

    check_side(&check, side);
    A = applied(trans, A);

    /* B f(A) is the transpose of f(A') B'. */
    return solve_on_left(&check, entry, algorithm, uplo, diag, alpha,
                         side == FLA_LEFT ? A : transposed(A), "B",
                         side == FLA_LEFT ? B : transposed(B));
}

FLA_Error update_vector(const char *function, Entry entry, const LeftAlgorithm *algorithm,
                        FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    Check check = check_triangle(function, entry, uplo, trans, diag, A, "x", x);

    check_vector(&check, "x", x);
    if (failed(&check))
        return check.error;
    return solve_on_left(&check, entry, algorithm, uplo, diag, FLA_ONE, applied(trans, A), "x",
                         as_column(x));
}
