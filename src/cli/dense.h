/* The steps that inv, solve and chol share: read, compute, write, and print a summary. */
#ifndef TRIFLAME_CLI_DENSE_H
#define TRIFLAME_CLI_DENSE_H

#include "cli/cli.h"
#include "cli/structure.h"

typedef struct Problem {
    /* Its subject is A's file. A pivot's row or FLA_FAILURE here is a numerical failure. */
    Check check;

    /* From the command line. */
    const char *paths[2], *output;
    Structure structure;
    Structure half; /* the triangle of the file that stands for a Hermitian A, or UNDECIDED */
    FLA_Diag diag;
    FLA_Side side;
    FLA_Trans trans;

    /* Finite, and of one datatype. A triangular A has its zeros and its unit diagonal filled in. */
    FLA_Obj A, B;
    bool may_be_indefinite; /* SPD is only a guess, so a failed pivot is no error yet */
    bool is_1d;             /* B came from a .npy of one dimension */
    double asymmetry; /* of an A that was said to be SPD, before its lower half was mirrored */
    double log_norm;  /* of the 1-norm of A, to base 2 */

    /* Set by the subcommand. */
    double seconds;
    double flops; /* as if the numbers were real */
    double residual, condition;
    const char *solution; /* the kind that a system that is not square has got, or NULL */
    double misfit;        /* the norm of op(A) X - B, for least squares; otherwise negative */
} Problem;

typedef struct DenseCommand {
    const char *help;
    int operands;
    Structure structure; /* that A must have, or UNDECIDED if options may give it */

    /* Replaces the last operand by the result. A failed Cholesky changes only A's lower half. */
    void (*compute)(Problem *problem);
} DenseCommand;

int run_dense_command(const DenseCommand *command, int argc, char **argv);

/* Sets the fields that come from the command line. Returns a status, as parse_options does. */
int parse_dense_options(const DenseCommand *command, int argc, char **argv, Problem *problem);

/* Takes the status of an operation on A, and explains a failed pivot. */
void keep_pivot_status(Problem *problem, FLA_Error status);

/* A := its LU factors. Returns the pivots, for the caller to free. */
FLA_Obj factor_by_lu(Problem *problem);

/* Prints the problem, time, rate, devices, residual, condition and any warnings to stderr. */
void print_summary(const Problem *problem, const FLA_Machine *machine);

#endif
