/* How the ranks of a grid make sure that they do the same thing, and end with the same status. */
#ifndef TRIFLAME_MPI_AGREEMENT_H
#define TRIFLAME_MPI_AGREEMENT_H

#include <stdint.h>

#include "mpi/grid.h"

/* What must be the same on all ranks. An error names the first that is not. */
typedef enum Topic {
    FUNCTION,
    DATATYPES,
    SHAPES,
    LAYOUTS,
    MATRICES,
    CASES,
    REGIONS,
    TOPICS
} Topic;

/* One rank's side of a collective call. */
typedef struct Proposal {
    uint64_t hashes[TOPICS];

    /* The agreement replaces these with their largest values on any rank. */
    uint64_t threads, block_size;
    uint64_t is_waiting; /* It makes no call, but needs those that were put off to be finished. */
} Proposal;

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);

Proposal proposal_of(const char *function);

static inline void propose(Proposal *proposal, Topic topic, dim_t value)
{
    proposal->hashes[topic] = hash_bytes(proposal->hashes[topic], &value, sizeof value);
}

/*
 * Fails the check on every rank if it has failed on any, or if their proposals differ. But if some
 * rank is only waiting, nothing is compared, and the others must propose again.
 *
 * The check also fails if a rank has left the grid, or has passed over this call as a stray one. In
 * the second case, that rank's own call goes on to meet the next one of the others.
 */
void agree(Check *check, Grid *grid, Proposal *proposal);

/* What one reduction finds the largest values of. A complement gives the smallest value. */
typedef struct Tally {
    Proposal proposal;
    uint64_t complements[TOPICS];
    uint64_t has_failed;
    uint64_t strays, complement_of_strays;
    uint64_t departed; /* as in Grid */
} Tally;

/* Takes part in the other ranks' next agreement, without waiting. It is the last on this grid. */
void announce_departure(const Grid *grid, Tally *tally, MPI_Request *request);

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

/* Takes the result of an MPI call. */
void check_mpi(Check *check, const char *function, int result);

#endif
