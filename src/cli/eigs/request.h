/* The command line of triflame eigs. */
#ifndef TRIFLAME_CLI_EIGS_REQUEST_H
#define TRIFLAME_CLI_EIGS_REQUEST_H

#include "cli/cli.h"

typedef struct Request {
    const char *matrix, *mass, *start;    /* files to read */
    const char *vectors, *history, *plot; /* and to write */
    dim_t pairs;                          /* 0 unless given */
    FLA_Lobpcg_options options;           /* all that needs no file */
} Request;

enum {
    DEFAULT_PAIRS = 8
};

/* False if there is nothing more to do but exit with *status. */
bool parse_request(int argc, char **argv, Request *request, int *status);

const char *preconditioner_name(FLA_Preconditioner preconditioner);

#endif
