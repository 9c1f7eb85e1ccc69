/*
 * The reductions through which the ranks of a grid meet. A rank that makes a call waits for its
 * tally. One that has passed over a call, or has left the grid, starts its tally and goes on.
 */
#ifndef TRIFLAME_MPI_TALLY_H
#define TRIFLAME_MPI_TALLY_H

#include "mpi/grid.h"
#include "mpi/proposal.h"

/* A stray call as the other ranks hear of it. All zeros stand for none. */
typedef struct Stray {
    uint64_t function; /* a positive hash */
    uint64_t rank, negated_status;
} Stray;

/* What one reduction finds the largest values of. A complement gives the smallest value. */
typedef struct Tally {
    Proposal proposal;
    uint64_t complements[TOPICS];
    uint64_t has_failed;
    Stray stray;
    uint64_t departed; /* as in Grid */
    uint64_t remains;  /* 1 from a rank that has not left */
} Tally;

typedef struct StartedTally {
    Link link;
    Tally tally;
    MPI_Request request;
} StartedTally;

/*
 * Waits until all the ranks have made a proposal, and returns true. The check fails instead if a
 * rank has left the grid, or if one has made this call as a stray one. `missed` then describes
 * that. A stray call of another function was a local one, and changes nothing.
 */
bool take_tally(Check *check, Grid *grid, const Proposal *own, Tally *all, Stray *missed);

Stray stray_of(const char *function, FLA_Error status);

/* Tells the others that this rank has made a call without them. It does not wait. */
void announce_stray(Grid *grid, Stray stray);

/* Takes part in the other ranks' next tally, without waiting. */
void announce_departure(Grid *grid, StartedTally *departure);

/* Keeps the departure announced until every rank has left too, and then returns true. */
bool has_everyone_left(Grid *grid, StartedTally *departure);

#endif
