/* triflame chol */
#include "cli/accuracy.h"
#include "cli/job.h"
#include "cli/matrices.h"

static const char help[] =
    "Usage: triflame chol A [-o FILE]\n"
    "\n"
    "Factors the symmetric or Hermitian positive definite matrix in the file A,\n"
    "which is Matrix Market or .npy, as L L^H. Writes L, with zeros above.\n"
    "\n"
    "  -o, --output FILE  write to a .mtx or .npy file, not to standard output\n"
    "\n"
    "Example:\n"
    "  triflame chol stiffness.mtx -o L.npy\n";

static void factor(Job *job)
{
    Check *check = &job->check;
    const FLA_Obj L = job->A;
    const Sketch A_sketch = sketch(check, job->A);
    const double start = FLA_Clock();

    if (!failed(check))
        keep_outcome(job, FLA_Chol(FLA_LOWER_TRIANGULAR, L));
    job->seconds = FLA_Clock() - start;
    job->flops = pow((double)L.m, 3) / 3;
    if (!failed(check))
        keep(check, FLA_Triangularize(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, L));
    job->residual = residual(check, sketch(check, L), adjoint(L), A_sketch);
    job->condition = estimate_condition(check, SPD, L, job->log_norm);
}

int chol_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };

    return run_job(&(Recipe){help, options, 1, SPD, factor}, argc, argv);
}
