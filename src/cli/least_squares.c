#include "cli/least_squares.h"

#include "base/elements.h"
#include "cli/accuracy.h"
#include "cli/matrices.h"

/* Overwrites M with its QR or LQ factors, and returns their T. */
static FLA_Obj factor_and_solve(Check *check, FLA_Obj M, FLA_Obj B, FLA_Obj X)
{
    const bool is_tall = M.m > M.n;
    FLA_Obj T = {0};

    if (!failed(check))
        keep(check, (is_tall ? FLA_QR_UT_create_T : FLA_LQ_UT_create_T)(M, &T));
    if (!failed(check))
        keep(check, (is_tall ? FLA_QR_UT : FLA_LQ_UT)(M, T));
    if (failed(check))
        return T;
    hold_messages(true);

    const FLA_Error status = (is_tall ? FLA_QR_UT_solve : FLA_LQ_UT_solve)(M, T, B, X);

    hold_messages(false);
    if (status != FLA_SUCCESS)
        refuse(check,
               status == FLA_RANK_DEFICIENT || status == FLA_NOT_FINITE ? FLA_FAILURE : status,
               "%s%s", status == FLA_NOT_FINITE ? "the factors overflow: " : "", held_cause());
    return T;
}

/* B := its part that the columns of a tall M do not reach, which is B - M X. */
static void project_out(Check *check, FLA_Obj M, FLA_Obj T, FLA_Obj B)
{
    if (!failed(check))
        keep(check,
             FLA_Apply_Q_UT(FLA_LEFT, FLA_CONJ_TRANSPOSE, FLA_FORWARD, FLA_COLUMNWISE, M, T, T, B));
    tile_fill(everything, zero, tile_of(part(B, 0, 0, M.n, B.n)));
    if (!failed(check))
        keep(check,
             FLA_Apply_Q_UT(FLA_LEFT, FLA_NO_TRANSPOSE, FLA_FORWARD, FLA_COLUMNWISE, M, T, T, B));
}

/* These views have no flags. */
static void solve_into(Problem *problem, FLA_Obj M, FLA_Obj B, FLA_Obj X)
{
    Check *check = &problem->check;
    const bool is_tall = M.m > M.n;
    const dim_t order = min_dim(M.m, M.n);
    const double shorter = (double)order;
    const double longer = (double)max_dim(M.m, M.n);
    const Sketch M_sketch = sketch(check, M);
    const Sketch B_sketch = sketch(check, B);
    const double start = FLA_Clock();
    FLA_Obj T = factor_and_solve(check, M, B, X);

    problem->seconds = FLA_Clock() - start;
    problem->flops = 2 * shorter * shorter * (longer - shorter / 3) +
                     shorter * (4 * longer - shorter) * (double)B.n;
    problem->solution = is_tall ? "least squares" : "least norm";
    if (is_tall) {
        project_out(check, M, T, B);
        problem->misfit = norm_of(check, FLA_Norm_frob, B);
        problem->residual = residual_beside(check, M_sketch, X, B, B_sketch);
    } else {
        problem->residual = residual(check, M_sketch, X, B_sketch);
    }
    problem->condition =
        estimate_condition(check, is_tall ? UPPER : LOWER, part(M, 0, 0, order, order), 0);
    free_matrix(&T);
}

void solve_oblong(Problem *problem, FLA_Obj M, FLA_Obj B)
{
    const bool is_turned = is_transposed(B) && !problem->is_1d;
    const FLA_Obj X =
        create_matrix(&problem->check, B.base->datatype, is_turned ? columns(B) : columns(M),
                      is_turned ? columns(M) : columns(B));
    Tile stored = tile_of(M);

    if (failed(&problem->check))
        return;
    stored.conj = false;
    if (tile_of(M).conj)
        tile_copy(everything, tile_of(M), stored);
    solve_into(problem, object_over(stored, &(Base){0}), object_over(tile_of(B), &(Base){0}),
               object_over(tile_of(is_turned ? transposed(X) : X), &(Base){0}));
    free_matrix(&problem->B);
    problem->B = X;
}
