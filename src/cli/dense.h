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
    FLA_Diag diag;
    FLA_Side side;
    FLA_Trans trans;

    /* Finite, and of one datatype. A triangular A has its zeros and its unit diagonal filled in. */
    FLA_Obj A, B;
    bool is_1d;      /* B came from a .npy of one dimension */
    double log_norm; /* of the 1-norm of A, to base 2 */

    /* Set by the subcommand. */
    double seconds;
    double flops; /* as if the numbers were real */
    double residual, condition;
} Problem;

typedef struct DenseCommand {
    const char *help;
    int operands;
    Structure structure; /* that A must have, or UNDECIDED if options may give it */

    /* Overwrites the last operand with the result. */
    void (*compute)(Problem *problem);
} DenseCommand;

int run_dense_command(const DenseCommand *command, int argc, char **argv);

/* Sets the fields that come from the command line. Returns a status, as parse_options does. */
int parse_dense_options(const DenseCommand *command, int argc, char **argv, Problem *problem);

/* Takes the status of an operation on A, and explains a failed pivot. */
void keep_pivot_status(Problem *problem, FLA_Error status);

/* Prints the problem, time, rate, devices, residual, condition and any warnings to stderr. */
void print_summary(const Problem *problem, const FLA_Machine *machine);

#endif
