/* The command line of triflame eigs, and its output. */
#ifndef TRIFLAME_CLI_EIGS_EIGS_H
#define TRIFLAME_CLI_EIGS_EIGS_H

#include "base/output.h"
#include "cli/cli.h"

typedef struct Request {
    const char *matrix, *mass, *start;    /* files to read */
    const char *vectors, *history, *plot; /* files to write */
    dim_t pairs;                          /* 0 unless given */
    FLA_Lobpcg_options options;           /* B and the start are set when their files are read */
} Request;

enum {
    DEFAULT_PAIRS = 8,
    DEFAULT_ITERATIONS = 10000
};

/* Fills in a request of zeros. Returns a status, as parse_options does. */
int parse_request(int argc, char **argv, Request *request);

const char *preconditioner_name(FLA_Preconditioner preconditioner);

/* What the monitor last showed. It starts as zeros, but for the first field. */
typedef struct Watch {
    bool is_on_terminal;
    FLA_Preconditioner preconditioner;
    double seconds;
} Watch;

/*
 * The eigensolver's monitor, whose context is a Watch. It keeps one line of a terminal up to date,
 * or adds a line to a log now and then.
 */
FLA_Bool watch_run(const FLA_Lobpcg_result *so_far, void *context);

/* From now on Ctrl-C makes the monitor stop the run. A second one does what it did before. */
void stop_at_interrupt(void);

/* Prints the pairs to stdout. The time and any failure go to stderr. */
void print_pairs(const Request *request, FLA_Sparse A, const FLA_Lobpcg_result *result,
                 FLA_Error status);

void write_history(Output *output, const FLA_Lobpcg_result *result);
void plot_history(Output *output, const Request *request, const FLA_Lobpcg_result *result);

#endif
