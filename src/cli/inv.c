/* triflame inv */
#include "cli/accuracy.h"
#include "cli/job.h"
#include "cli/matrices.h"

static const char help[] =
    "Usage: triflame inv A [--lower | --upper | --spd] [--unit] [-o FILE]\n"
    "\n"
    "Inverts the triangular or positive definite matrix in the file A, which is\n"
    "Matrix Market or .npy. The structure is detected unless an option gives it.\n"
    "\n"
    "  --lower, --upper   use this triangle, and ignore the other\n"
    "  --spd              A is symmetric or Hermitian, and positive definite\n"
    "  --unit             take the triangle's diagonal to be ones\n"
    "  -o, --output FILE  write to a .mtx or .npy file, not to standard output\n"
    "\n"
    "Examples:\n"
    "  triflame inv L.mtx\n"
    "  triflame inv --upper --unit LU.npy -o inverse.npy\n";

static FLA_Error invert_in_place(const Job *job)
{
    if (job->structure == SPD)
        return FLA_SPDinv(FLA_LOWER_TRIANGULAR, job->A);
    return FLA_Trinv(uplo_of(job->structure), job->diag, job->A);
}

static void invert(Job *job)
{
    Check *check = &job->check;
    const FLA_Obj A = job->A;
    const FLA_Datatype type = A.base->datatype;
    const FLA_Obj by_rows = sketch(check, A);
    FLA_Obj by_columns = sketch(check, transposed(A));
    const double start = FLA_Clock();

    if (!failed(check))
        keep_outcome(job, invert_in_place(job));
    job->seconds = FLA_Clock() - start;
    job->flops = pow((double)A.m, 3) / (job->structure == SPD ? 1 : 3);
    if (!failed(check) && job->structure == SPD)
        keep(check, FLA_Hermitianize(FLA_LOWER_TRIANGULAR, A));

    /* A stable inversion makes one of A X - I and X A - I small, and either bounds the error. */
    job->residual = residual(check, by_rows, A, sketch_of_identity(check, type, A.m));
    if (job->residual > epsilon(type))
        job->residual = fmin(job->residual, residual(check, by_columns, transposed(A),
                                                     sketch_of_identity(check, type, A.m)));
    else
        discard(&by_columns);
    job->condition = job->norm * within_range(type, measure(check, FLA_Norm1, A));
}

int inv_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"lower", no_argument, NULL, OPTION_LOWER},
        {"upper", no_argument, NULL, OPTION_UPPER},
        {"spd", no_argument, NULL, OPTION_SPD},
        {"unit", no_argument, NULL, OPTION_UNIT},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };

    return run_job(&(Recipe){help, options, 1, UNDECIDED, invert}, argc, argv);
}
