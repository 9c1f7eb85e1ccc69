/* triflame solve */
#include "base/elements.h"
#include "cli/accuracy.h"
#include "cli/dense.h"

static const char help[] =
    "Usage: triflame solve A B [--lower | --upper | --spd] [--unit] [--right]\n"
    "                          [--trans n|t|c] [-o FILE]\n"
    "\n"
    "Solves op(A) X = B for a triangular or positive definite A. The files are\n"
    "Matrix Market or .npy. The structure is detected unless an option gives it.\n"
    "\n"
    "  --lower, --upper   use this triangle of A, and ignore the other\n"
    "  --spd              A is symmetric or Hermitian, and positive definite\n"
    "  --unit             take the triangle's diagonal to be ones\n"
    "  --right            solve X op(A) = B\n"
    "  --trans n|t|c      op(A) is A, its transpose, or its conjugate transpose\n"
    "  -o, --output FILE  write to a .mtx or .npy file, not to standard output\n"
    "\n"
    "Examples:\n"
    "  triflame solve L.mtx b.mtx\n"
    "  triflame solve --lower --trans t A.mtx.gz B.npy -o X.npy\n";

/* B as the columns of a solve from the left. A vector may be a row or a column. */
static FLA_Obj columns_to_solve(Problem *problem)
{
    const bool right = problem->side == FLA_RIGHT;
    const FLA_Obj B = right ? transposed(problem->B) : problem->B;
    const dim_t n = problem->A.m;

    if (rows(B) == 1 && columns(B) == n)
        return transposed(B);
    if (rows(B) != n)
        refuse(&problem->check, FLA_NONCONFORMAL_DIMENSIONS,
               "the matrix is %lu by %lu, so %s must have %lu %s, but it is %lu by %lu", n, n,
               problem->paths[1], n, right ? "columns" : "rows", problem->B.m, problem->B.n);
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

static void solve(Problem *problem)
{
    Check *check = &problem->check;
    Base base;

    /* X op(A) = B is op(A)^T X^T = B^T. */
    const FLA_Obj M =
        applied(problem->trans, problem->side == FLA_RIGHT ? transposed(problem->A) : problem->A);
    const FLA_Obj B = object_over(tile_of(columns_to_solve(problem)), &base);
    const Sketch M_sketch = sketch(check, M);
    const Sketch B_sketch = sketch(check, B);
    const double n = (double)B.m;
    const double start = FLA_Clock();

    if (!failed(check))
        keep_pivot_status(problem, problem->structure == SPD ? solve_spd(problem, M, B)
                                                             : solve_triangular(problem, M, B));
    problem->seconds = FLA_Clock() - start;
    problem->flops = n * n * (problem->structure == SPD ? n / 3 + 2 * (double)B.n : (double)B.n);
    problem->residual = residual(check, M_sketch, B, B_sketch);
    problem->condition =
        estimate_condition(check, problem->structure, problem->A, problem->log_norm);
}

int solve_command(int argc, char **argv)
{
    return run_dense_command(&(DenseCommand){help, 2, UNDECIDED, solve}, argc, argv);
}
