/* What solves and products with a triangle share: the front door, and the way down to the leaves.
 */
#ifndef TRIFLAME_BLAS_TRIANGULAR_H
#define TRIFLAME_BLAS_TRIANGULAR_H

#include "base/leaves.h"
#include "dispatch/dispatch.h"

typedef void Sweep(FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B);

/* B := alpha f(A) B: the kernel for a leaf, and a sweep for a lower and for an upper A of blocks.
 */
typedef struct Sweeps {
    const Kernel *kernel;
    Sweep *lower, *upper;
} Sweeps;

void sweep(const Sweeps *sweeps, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B);

/* Takes alpha, uplo and diag, and the operands A and B, of B := alpha f(A) B. */
typedef struct LeftAlgorithm {
    void (*run)(const Problem *problem);
    const Kernel *kernel; /* that does the same to leaves */
    Choices families;
} LeftAlgorithm;

static inline Check check_triangle(const char *function, Entry entry, FLA_Uplo uplo,
                                   FLA_Trans trans, FLA_Diag diag, FLA_Obj A, const char *b_name,
                                   FLA_Obj B)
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
static inline FLA_Error solve_on_left(Check *check, Entry entry, const LeftAlgorithm *algorithm,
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
    const double multiplications =
        product_of(scalar_rows(B), scalar_rows(B), scalar_columns(B)) / 2;

    if (is_short(entry, B, multiplications, algorithm->families) && !is_zero(arguments.alpha))
        return run_at_once(check, algorithm->kernel, &arguments, (Tile[]){tile_of(A), tile_of(B)});
    return solve(check, entry,
                 (Problem){algorithm->run,
                           arguments,
                           2,
                           {A, B},
                           .multiplications = multiplications,
                           .takes_panels = suits_panels(A, B),
                           .families = algorithm->families});
}

static inline FLA_Error update_matrix(const char *function, Entry entry,
                                      const LeftAlgorithm *algorithm, FLA_Side side, FLA_Uplo uplo,
                                      FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha, FLA_Obj A,
                                      FLA_Obj B)
{
    Check check = check_triangle(function, entry, uplo, trans, diag, A, "B", B);

    check_side(&check, side);
    A = applied(trans, A);

    /* B f(A) is the transpose of f(A') B'. */
    return solve_on_left(&check, entry, algorithm, uplo, diag, alpha,
                         side == FLA_LEFT ? A : transposed(A), "B",
                         side == FLA_LEFT ? B : transposed(B));
}

static inline FLA_Error update_vector(const char *function, Entry entry,
                                      const LeftAlgorithm *algorithm, FLA_Uplo uplo,
                                      FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    Check check = check_triangle(function, entry, uplo, trans, diag, A, "x", x);

    check_vector(&check, "x", x);
    if (failed(&check))
        return check.error;
    return solve_on_left(&check, entry, algorithm, uplo, diag, FLA_ONE, applied(trans, A), "x",
                         as_column(x));
}

#endif
