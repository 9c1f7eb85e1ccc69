/* triflame solve */
#include "base/elements.h"
#include "cli/accuracy.h"
#include "cli/job.h"
#include "cli/matrices.h"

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

/* B as the columns of a solve from the left. A vector may lie either way. */
static FLA_Obj columns_to_solve(Job *job)
{
    const bool right = job->side == FLA_RIGHT;
    const FLA_Obj B = right ? transposed(job->B) : job->B;
    const dim_t n = job->A.m;

    if (rows(B) == 1 && columns(B) == n)
        return transposed(B);
    if (rows(B) != n)
        refuse(&job->check, FLA_NONCONFORMAL_DIMENSIONS,
               "the matrix is %lu by %lu, so %s must have %lu %s, but it is %lu by %lu", n, n,
               job->paths[1], n, right ? "columns" : "rows", job->B.m, job->B.n);
    return B;
}

/* B := inv(M) B, where M is A under some flags. */
static FLA_Error solve_triangular(const Job *job, FLA_Obj M, FLA_Obj B)
{
    const FLA_Uplo uplo = uplo_of(job->structure);
    const FLA_Error pivot = tile_first_zero_pivot(tile_of(job->A)); /* BLAS would not say */

    if (pivot != FLA_SUCCESS)
        return pivot;
    if (columns(B) == 1)
        return FLA_Trsv(uplo, trans_of(M), job->diag, job->A, B);
    return FLA_Trsm(FLA_LEFT, uplo, trans_of(M), job->diag, FLA_ONE, job->A, B);
}

/* The same through the Cholesky factor, which replaces A. For a Hermitian A, M is A or A^T. */
static FLA_Error solve_spd(const Job *job, FLA_Obj M, FLA_Obj B)
{
    const FLA_Error status = FLA_Chol(FLA_LOWER_TRIANGULAR, job->A);
    Base base;

    if (status != FLA_SUCCESS)
        return status;
    if (transposes(trans_of(M)) == conjugates(trans_of(M)))
        return FLA_Chol_solve(FLA_LOWER_TRIANGULAR, job->A, B, B);
    return FLA_Chol_solve(FLA_UPPER_TRIANGULAR, object_over(tile_of(transposed(job->A)), &base), B,
                          B);
}

static void solve(Job *job)
{
    Check *check = &job->check;
    Base base;

    /* X op(A) = B is op(A)^T X^T = B^T. */
    const FLA_Obj M = applied(job->trans, job->side == FLA_RIGHT ? transposed(job->A) : job->A);
    const FLA_Obj B = object_over(tile_of(columns_to_solve(job)), &base);
    const Sketch M_sketch = sketch(check, M);
    const Sketch B_sketch = sketch(check, B);
    const double n = (double)B.m;
    const double start = FLA_Clock();

    if (!failed(check))
        keep_outcome(job,
                     job->structure == SPD ? solve_spd(job, M, B) : solve_triangular(job, M, B));
    job->seconds = FLA_Clock() - start;
    job->flops = n * n * (job->structure == SPD ? n / 3 + 2 * (double)B.n : (double)B.n);
    job->residual = residual(check, M_sketch, B, B_sketch);
    job->condition = estimate_condition(check, job->structure, job->A, job->log_norm);
}

int solve_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"lower", no_argument, NULL, OPTION_LOWER},
        {"upper", no_argument, NULL, OPTION_UPPER},
        {"spd", no_argument, NULL, OPTION_SPD},
        {"unit", no_argument, NULL, OPTION_UNIT},
        {"right", no_argument, NULL, OPTION_RIGHT},
        {"trans", required_argument, NULL, OPTION_TRANS},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };

    return run_job(&(Recipe){help, options, 2, UNDECIDED, solve}, argc, argv);
}
