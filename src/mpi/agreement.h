/* How the ranks of a grid make sure that they do the same thing, and end with the same status. */
#ifndef TRIFLAME_MPI_AGREEMENT_H
#define TRIFLAME_MPI_AGREEMENT_H

#include "mpi/tally.h"

/*
 * Fails the check on every rank if it has failed on any, or if their proposals differ. But if some
 * rank is only waiting, nothing is compared, and the others must propose again.
 * The check also fails if the grid is closed.
 */
void agree(Check *check, Grid *grid, Proposal *proposal);

enum {
    MESSAGE_BYTES = 512
};

/* A failure on one rank, and its place in the order that all ranks share. */
typedef struct Outcome {
    FLA_Error status; /* FLA_SUCCESS, an error, or a pivot's row */
    long step;
    char message[MESSAGE_BYTES]; /* of an error */
} Outcome;

/* The status with this thread's last message. */
Outcome outcome_of(FLA_Error status, long step);

/*
 * Gives every rank the outcome of the earliest step that failed, and within that the lowest row.
 * Returns the rank that it came from.
 */
int share_outcome(const Grid *grid, Outcome *outcome);

/* Fails the check on every rank, with one code, if it has failed on any. */
void share_failure(Check *check, const Grid *grid);

#endif
