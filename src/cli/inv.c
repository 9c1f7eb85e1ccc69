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

    /* SPDinv keeps A X - I small. Trinv does so for X A - I, whose transpose is A^T X^T - I. */
    const FLA_Obj view = job->structure == SPD ? A : transposed(A);
    const Sketch before = sketch(check, view);
    const double start = FLA_Clock();

    if (!failed(check))
        keep_outcome(job, invert_in_place(job));
    job->seconds = FLA_Clock() - start;
    job->flops = pow((double)A.m, 3) / (job->structure == SPD ? 1 : 3);
    if (!failed(check) && job->structure == SPD)
        keep(check, FLA_Hermitianize(FLA_LOWER_TRIANGULAR, A));
    job->residual = residual(check, before, view, sketch_of_identity(check, type, A.m));
    job->condition = condition_from_log(job->log_norm + log_of_norm(check, A));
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
