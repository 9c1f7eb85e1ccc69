/* The course that the subcommands on dense matrices share: read, compute, write, and sum up. */
#ifndef TRIFLAME_CLI_JOB_H
#define TRIFLAME_CLI_JOB_H

#include "cli/cli.h"
#include "cli/structure.h"

typedef struct Job {
    /* Its subject is A's file. A pivot's row or FLA_FAILURE here is a numerical failure. */
    Check check;

    /* From the command line. */
    const char *paths[2], *output;
    int operands;
    Structure structure;
    FLA_Diag diag;
    FLA_Side side;
    FLA_Trans trans;

    /* Finite, and of one datatype. A triangular A has its zeros and its unit diagonal filled in. */
    FLA_Obj A, B;
    double log_norm; /* of the 1-norm of A, to base 2 */

    /* What the subcommand finds. */
    double seconds;
    double flops; /* as if the numbers were real */
    double residual, condition;
} Job;

enum {
    OPTION_LOWER = FIRST_LONG_OPTION,
    OPTION_UPPER,
    OPTION_SPD,
    OPTION_UNIT,
    OPTION_RIGHT,
    OPTION_TRANS
};

typedef struct Recipe {
    const char *help;
    const struct option *options; /* some of those above, 'o' and 'h' */
    int operands;
    Structure structure; /* unless an option says otherwise */

    /* Overwrites the last operand with the result. */
    void (*compute)(Job *job);
} Recipe;

int run_job(const Recipe *recipe, int argc, char **argv);

/* Fills in the job's first part. False if there is nothing more to do but exit with *status. */
bool parse_job(const Recipe *recipe, int argc, char **argv, Job *job, int *status);

/* Takes the status of an operation on A, and explains a failed pivot. */
void keep_outcome(Job *job, FLA_Error status);

/* To stderr: the problem, its time, rate, device, residual and condition, and any warnings. */
void print_summary(const Job *job);

#endif
