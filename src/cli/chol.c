/* triflame chol */
#include "cli/accuracy.h"
#include "cli/dense.h"

static const char help[] =
    "Usage: triflame chol A [--lower | --upper] [-o FILE]\n"
    "\n"
    "Factors the symmetric or Hermitian positive definite matrix in the file A as\n"
    "L L^H. Writes L, with zeros above. A computed matrix may be slightly asymmetric.\n"
    "\n"
    "  --lower, --upper   read A from this triangle of the file, and ignore the other\n"
    "  -o, --output FILE  write to a .mtx, .npy or .csv file\n"
    "\n"
    "Examples:\n"
    "  triflame chol stiffness.mtx -o L.npy\n"
    "  triflame chol --upper half.npy\n";

static void factor(Problem *problem)
{
    Check *check = &problem->check;
    const FLA_Obj L = problem->A;
    const Sketch A_sketch = sketch(check, problem->A);
    const double start = FLA_Clock();

    if (!failed(check))
        keep_pivot_status(problem, FLA_Chol(FLA_LOWER_TRIANGULAR, L));
    problem->seconds = FLA_Clock() - start;
    problem->flops = pow((double)L.m, 3) / 3;
    if (!failed(check))
        keep(check, FLA_Triangularize(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, L));
    problem->residual = residual(check, sketch(check, L), adjoint(L), A_sketch);
    problem->condition = estimate_condition(check, SPD, L, problem->log_norm);
}

int chol_command(int argc, char **argv)
{
    return run_dense_command(&(DenseCommand){help, 1, SPD, factor}, argc, argv);
}
