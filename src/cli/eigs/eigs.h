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

/* The eigensolver's monitor. It keeps one line of stderr up to date. */
FLA_Bool show_progress(const FLA_Lobpcg_result *so_far, void *last_shown);

/* Prints the pairs to stdout. The time and any failure go to stderr. */
void print_pairs(const Request *request, FLA_Sparse A, const FLA_Lobpcg_result *result,
                 FLA_Error status);

void write_history(Output *output, const FLA_Lobpcg_result *result);
void plot_history(Output *output, const Request *request, const FLA_Lobpcg_result *result);

#endif
