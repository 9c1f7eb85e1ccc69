/* The command line of triflame eigs. */
#ifndef TRIFLAME_CLI_EIGS_REQUEST_H
#define TRIFLAME_CLI_EIGS_REQUEST_H

#include "cli/cli.h"

typedef struct Request {
    const char *matrix, *mass, *start;    /* files to read */
    const char *vectors, *history, *plot; /* files to write */
    dim_t pairs;                          /* 0 unless given */
    FLA_Lobpcg_options options;           /* B and the start are set when their files are read */
} Request;

enum {
    DEFAULT_PAIRS = 8
};

/* Fills in a request of zeros. Returns a status, as parse_options does. */
int parse_request(int argc, char **argv, Request *request);

const char *preconditioner_name(FLA_Preconditioner preconditioner);

#endif
