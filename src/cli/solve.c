/* triflame solve */
#include "base/elements.h"
#include "cli/accuracy.h"
#include "cli/dense.h"
#include "cli/least_squares.h"
#include "cli/matrices.h"

static const char help[] =
    "Usage: triflame solve A B [--lower | --upper | --spd | --general] [--unit]\n"
    "                          [--right] [--trans n|t|c] [-o FILE]\n"
    "\n"
    "Solves op(A) X = B. A and B are the matrices' files. Unless an option gives\n"
    "the structure of A, that is detected: triangular, positive definite, or else\n"
    "general. With more equations than unknowns, X is the least squares solution.\n"
    "With fewer, it is the solution of least norm.\n"
    "\n"
    "  --lower, --upper   use this triangle of A, and ignore the other\n"
    "  --spd              A is symmetric or Hermitian, and positive definite\n"
    "  --general          use LU with partial pivoting, or QR if A is not square\n"
    "  --unit             take the triangle's diagonal to be ones\n"
    "  --right            solve X op(A) = B\n"
    "  --trans n|t|c      op(A) is A, its transpose, or its conjugate transpose\n"
    "  -o, --output FILE  write to a .mtx, .npy or .csv file\n"
    "\n"
    "Examples:\n"
    "  triflame solve L.mtx b.mtx\n"
    "  triflame solve --lower --trans t A.mtx.gz B.npy -o X.npy\n";

/* B as the columns of a solve from the left. A vector may be a row or a column. */
static FLA_Obj columns_to_solve(Problem *problem, dim_t n)
{
    const bool right = problem->side == FLA_RIGHT;
    const FLA_Obj B = right ? transposed(problem->B) : problem->B;

    if (rows(B) == 1 && columns(B) == n && n != 1)
        return transposed(B);
    if (rows(B) != n)
        refuse(&problem->check, FLA_NONCONFORMAL_DIMENSIONS,
               "the matrix is %lu by %lu, so %s must have %lu %s, but it is %lu by %lu",
               problem->A.m, problem->A.n, problem->paths[1], n, right ? "columns" : "rows",
               problem->B.m, problem->B.n);
    return B;
}

/* B := inv(M) B, where M is A, possibly transposed or conjugated. */
static FLA_Error solve_triangular(const Problem *problem, FLA_Obj M, FLA_Obj B)
{
    const FLA_Uplo uplo = uplo_of(problem->structure);
    const FLA_Error pivot = tile_first_zero_pivot(tile_of(problem->A)); /* Trsm does not check */

    if (pivot != FLA_SUCCESS)
        return pivot;
    if (columns(B) == 1)
        return FLA_Trsv(uplo, trans_of(M), problem->diag, problem->A, B);
    return FLA_Trsm(FLA_LEFT, uplo, trans_of(M), problem->diag, FLA_ONE, problem->A, B);
}

/* The same through the Cholesky factor, which replaces A. For a Hermitian A, M is A or A^T. */
static FLA_Error solve_spd(const Problem *problem, FLA_Obj M, FLA_Obj B)
{
    const FLA_Error status = FLA_Chol(FLA_LOWER_TRIANGULAR, problem->A);
    Base base;

    if (status != FLA_SUCCESS)
        return status;
    if (transposes(trans_of(M)) == conjugates(trans_of(M)))
        return FLA_Chol_solve(FLA_LOWER_TRIANGULAR, problem->A, B, B);
    return FLA_Chol_solve(FLA_UPPER_TRIANGULAR, object_over(tile_of(transposed(problem->A)), &base),
                          B, B);
}

/* The same through P A = L U, whose factors replace A. M's transpose takes the steps backwards. */
static void solve_general(Problem *problem, FLA_Obj M, FLA_Obj B)
{
    Check *check = &problem->check;
    FLA_Obj p = factor_by_lu(problem);

    if (!failed(check) && !is_transposed(M))
        keep(check, FLA_Apply_pivots(FLA_LEFT, FLA_NO_TRANSPOSE, p, B));
    for (int step = 0; step < 2 && !failed(check); step++) {
        const bool is_lower = (step == 0) != is_transposed(M);

        keep(check, FLA_Trsm(FLA_LEFT, uplo_of(is_lower ? LOWER : UPPER), trans_of(M),
                             is_lower ? FLA_UNIT_DIAG : FLA_NONUNIT_DIAG, FLA_ONE, problem->A, B));
    }
    if (!failed(check) && is_transposed(M))
        keep(check, FLA_Apply_pivots(FLA_LEFT, FLA_TRANSPOSE, p, B));
    free_matrix(&p);
}

static void solve_square(Problem *problem, FLA_Obj M, FLA_Obj B)
{
    Check *check = &problem->check;
    const Structure structure = problem->structure;
    const Sketch M_sketch = sketch(check, M);
    const Sketch B_sketch = sketch(check, B);
    const double n = (double)B.m;
    const double start = FLA_Clock();

    if (structure == GENERAL)
        solve_general(problem, M, B);
    else if (!failed(check))
        keep_pivot_status(problem,
                          (structure == SPD ? solve_spd : solve_triangular)(problem, M, B));
    problem->seconds += FLA_Clock() - start;
    problem->flops = n * n * (double)B.n;
    if (structure == SPD || structure == GENERAL)
        problem->flops = 2 * problem->flops + n * n * n * (structure == SPD ? 1 : 2) / 3;
    problem->residual = residual(check, M_sketch, B, B_sketch);
    problem->condition = estimate_condition(check, structure, problem->A, problem->log_norm);
}

static void solve(Problem *problem)
{
    /* X op(A) = B is op(A)^T X^T = B^T. */
    const FLA_Obj M =
        applied(problem->trans, problem->side == FLA_RIGHT ? transposed(problem->A) : problem->A);
    const FLA_Obj B = columns_to_solve(problem, rows(M));

    if (rows(M) == columns(M))
        solve_square(problem, M, object_over(tile_of(B), &(Base){0}));
    else if (!failed(&problem->check))
        solve_oblong(problem, M, B);
}

int solve_command(int argc, char **argv)
{
    return run_dense_command(&(DenseCommand){help, 2, UNDECIDED, solve}, argc, argv);
}
