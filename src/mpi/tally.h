/*
 * The reductions through which the ranks of a grid meet. A rank that makes a call waits for its
 * tally. One that has left the grid, or has made a stray call, starts its tally and goes on. A
 * stray call is one that was refused for a null handle, and so named no grid.
 */
#ifndef TRIFLAME_MPI_TALLY_H
#define TRIFLAME_MPI_TALLY_H

#include "mpi/grid.h"
#include "mpi/proposal.h"

/* The largest of the ranks' numbers, and the complement of the smallest. Zeros stand for none. */
typedef struct Extremes {
    uint64_t largest, complement;
} Extremes;

/* What one reduction finds the largest values of. */
typedef struct Tally {
    Proposal proposal;
    uint64_t complements[TOPICS]; /* which give the smallest hashes */
    uint64_t has_failed;
    uint64_t remains; /* 1 from a rank that has not left */

    Extremes called, strayed; /* the functions of collective calls, and of stray ones */
    uint64_t stray_rank, negated_stray_status;
    uint64_t departed; /* 1 + a rank */
} Tally;

typedef struct StartedTally {
    Link link;
    Tally tally;
    MPI_Request request;
} StartedTally;

/* Waits for all the ranks' proposals. Fails the check, and returns false, if the grid is closed. */
bool take_tally(Check *check, Grid *grid, const Proposal *own, Tally *all);

void announce_stray_call(Grid *grid, const char *function, FLA_Error status);
void announce_departure(Grid *grid, StartedTally *departure);

/* Keeps the departure announced until every rank has left too, and then returns true. */
bool has_everyone_left(Grid *grid, StartedTally *departure);

#endif
