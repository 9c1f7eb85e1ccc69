/* triflame inv */
#include "cli/accuracy.h"
#include "cli/dense.h"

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

static FLA_Error invert_in_place(const Problem *problem)
{
    if (problem->structure == SPD)
        return FLA_SPDinv(FLA_LOWER_TRIANGULAR, problem->A);
    return FLA_Trinv(uplo_of(problem->structure), problem->diag, problem->A);
}

static void invert(Problem *problem)
{
    Check *check = &problem->check;
    const FLA_Obj A = problem->A;
    const FLA_Datatype type = A.base->datatype;

    /* SPDinv keeps A X - I small. Trinv does so for X A - I, whose transpose is A^T X^T - I. */
    const FLA_Obj view = problem->structure == SPD ? A : transposed(A);
    const Sketch before = sketch(check, view);
    const double start = FLA_Clock();

    if (!failed(check))
        keep_pivot_status(problem, invert_in_place(problem));
    problem->seconds = FLA_Clock() - start;
    problem->flops = pow((double)A.m, 3) / (problem->structure == SPD ? 1 : 3);
    if (!failed(check) && problem->structure == SPD)
        keep(check, FLA_Hermitianize(FLA_LOWER_TRIANGULAR, A));
    problem->residual = residual(check, before, view, sketch_of_identity(check, type, A.m));
    problem->condition = condition_from_log(problem->log_norm + log_of_norm(check, A));
}

int inv_command(int argc, char **argv)
{
    return run_dense_command(&(DenseCommand){help, 1, UNDECIDED, invert}, argc, argv);
}
