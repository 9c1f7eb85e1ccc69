/*
 * The grids that this rank belongs to. It leaves one when the last reference goes, or at
 * MPI_Finalize, and tells the other ranks, so that none of them waits for it in a call. It tells
 * them of a stray call too, on every grid, since it cannot know which one was meant.
 */
#ifndef TRIFLAME_MPI_MEMBERSHIP_H
#define TRIFLAME_MPI_MEMBERSHIP_H

#include "base/list.h"
#include "mpi/agreement.h"

/* It outlives the grid's references until every rank has left. */
typedef struct Member {
    Grid grid;
    Link link;
    bool has_left;
    StartedTally departure;
} Member;

/* Call this before joining any grid. */
void watch_for_finalize(Check *check);

/* Whether MPI_Finalize has gone so far that this rank has left all its grids. */
bool is_finalized(void);

/* Numbers the grid, and keeps it in the member, which came from malloc. */
Grid *join_grid(Member *member, Grid grid);

/* NULL if it has no references left. */
Grid *grid_numbered(dim_t number);

void release_grid(Grid *grid);

/* Only the thread that last made a collective call may use MPI to announce a stray one. */
void note_calling_thread(void);

#endif
