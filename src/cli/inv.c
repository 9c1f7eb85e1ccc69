/* triflame inv */
#include "cli/accuracy.h"
#include "cli/dense.h"
#include "cli/matrices.h"

static const char help[] =
    "Usage: triflame inv A [--lower | --upper | --spd | --general] [--unit]\n"
    "                      [-o FILE]\n"
    "\n"
    "Inverts the square matrix in the file A. Unless an option gives its structure,\n"
    "that is detected: triangular, positive definite, or else general.\n"
    "\n"
    "  --lower, --upper   use this triangle, and ignore the other\n"
    "  --spd              A is symmetric or Hermitian, and positive definite\n"
    "  --general          use LU with partial pivoting, whatever A is\n"
    "  --unit             take the triangle's diagonal to be ones\n"
    "  -o, --output FILE  write to a .mtx, .npy or .csv file\n"
    "\n"
    "Examples:\n"
    "  triflame inv L.mtx\n"
    "  triflame inv --upper --unit LU.npy -o inverse.npy\n";

static void invert_in_place(Problem *problem)
{
    const FLA_Obj A = problem->A;

    if (problem->structure == GENERAL) {
        FLA_Obj p = factor_by_lu(problem);

        if (!failed(&problem->check))
            keep_pivot_status(problem, FLA_LU_piv_inv(A, p));
        free_matrix(&p);
    } else if (problem->structure == SPD) {
        keep_pivot_status(problem, FLA_SPDinv(FLA_LOWER_TRIANGULAR, A));
    } else {
        keep_pivot_status(problem, FLA_Trinv(uplo_of(problem->structure), problem->diag, A));
    }
}

static void invert(Problem *problem)
{
    Check *check = &problem->check;
    const FLA_Obj A = problem->A;
    const FLA_Datatype type = A.base->datatype;

    /* SPDinv keeps A X - I small. The others do so for X A - I, or A^T X^T - I. */
    const FLA_Obj view = problem->structure == SPD ? A : transposed(A);
    const Sketch before = sketch(check, view);
    const double start = FLA_Clock();

    if (!failed(check))
        invert_in_place(problem);
    problem->seconds += FLA_Clock() - start;
    problem->flops = pow((double)A.m, 3) * (problem->structure == GENERAL ? 2
                                            : problem->structure == SPD   ? 1
                                                                          : 1.0 / 3);
    if (!failed(check) && problem->structure == SPD)
        keep(check, FLA_Hermitianize(FLA_LOWER_TRIANGULAR, A));
    problem->residual = residual(check, before, view, sketch_of_identity(check, type, A.m));
    problem->condition = condition_from_log(problem->log_norm + log_of_norm(check, A));
}

int inv_command(int argc, char **argv)
{
    return run_dense_command(&(DenseCommand){help, 1, UNDECIDED, invert}, argc, argv);
}
