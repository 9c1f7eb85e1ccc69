#include "mpi/tally.h"

static Extremes extremes_of(const Proposal *proposal)
{
    const uint64_t positive = proposal->hashes[FUNCTION] >> 2 | 1;

    return (Extremes){positive, INT64_MAX - positive};
}

static bool are_all_equal(Extremes extremes)
{
    return extremes.largest == INT64_MAX - extremes.complement;
}

/*
 * A stray call is harmless if all the ranks have made it, or if the others make a different call.
 * Otherwise it may have been meant for this grid, and a wrong guess would pair the wrong calls from
 * then on. A rank that is only waiting for a region has not yet said which call it will make.
 */
static bool may_be_out_of_step(const Tally *all)
{
    if (!all->strayed.largest)
        return false;
    if (all->proposal.is_waiting || !are_all_equal(all->strayed))
        return true;
    return all->called.largest &&
           (!are_all_equal(all->called) || all->called.largest == all->strayed.largest);
}

/* Every rank sees the same tallies in the same order, so the grid closes alike on all. */
static void close_if_broken(Grid *grid, const Tally *all)
{
    if (grid->failure.cause)
        return;
    if (all->departed)
        grid->failure =
            (GridFailure){FLA_UNINITIALIZED_OBJECT, (int)all->departed - 1,
                          "has freed the grid, or called MPI_Finalize, without making this "
                          "call on a distributed matrix"};
    else if (may_be_out_of_step(all))
        grid->failure =
            (GridFailure){-(FLA_Error)all->negated_stray_status, (int)all->stray_rank,
                          "has made a call with a NULL or uninitialised argument that led "
                          "to no grid, so the ranks may be out of step: make a new grid"};
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): requests outlive the calls that start them

/* MPI matches a non-blocking collective only with another, so every tally is one. */
static int start(const Grid *grid, StartedTally *started)
{
    const int result =
        MPI_Iallreduce(MPI_IN_PLACE, &started->tally, sizeof started->tally / sizeof(uint64_t),
                       MPI_INT64_T, MPI_MAX, grid->comm, &started->request);

    if (result != MPI_SUCCESS)
        started->request = MPI_REQUEST_NULL;
    return result;
}

/* It has also ended after an error of MPI, which the next call will meet too. */
static bool has_ended(StartedTally *started)
{
    int has = true;

    return MPI_Test(&started->request, &has, MPI_STATUS_IGNORE) != MPI_SUCCESS || has;
}

/* Once the grid is closed, the later ones may not end until all the ranks have left. */
static void finish_stray_calls(Grid *grid, bool waits)
{
    while (grid->stray_calls.first) {
        StartedTally *first = OWNER(grid->stray_calls.first, StartedTally, link);

        if (waits && !grid->failure.cause)
            MPI_Wait(&first->request, MPI_STATUS_IGNORE);
        else if (!has_ended(first))
            return;
        close_if_broken(grid, &first->tally);
        list_pop(&grid->stray_calls);
        free(first);
    }
}

void announce_stray_call(Grid *grid, const char *function, FLA_Error status)
{
    const Proposal proposal = proposal_of(function);

    finish_stray_calls(grid, false);

    StartedTally *started = grid->failure.cause ? NULL : malloc(sizeof *started);

    if (!started)
        return;
    started->tally = (Tally){.remains = true,
                             .strayed = extremes_of(&proposal),
                             .stray_rank = (uint64_t)grid->rank,
                             .negated_stray_status = (uint64_t)-status};
    list_append(&grid->stray_calls, &started->link);
    start(grid, started);
}

bool take_tally(Check *check, Grid *grid, const Proposal *own, Tally *all)
{
    Tally given = {*own, .has_failed = failed(check), .remains = true, .called = extremes_of(own)};

    for (Topic topic = 0; topic < TOPICS; topic++)
        given.complements[topic] = ~own->hashes[topic];
    finish_stray_calls(grid, true);
    while (!grid->failure.cause) {
        StartedTally started = {.tally = given};
        int result = start(grid, &started);

        if (result == MPI_SUCCESS)
            result = MPI_Wait(&started.request, MPI_STATUS_IGNORE);
        check_mpi(check, "MPI_Iallreduce", result);
        if (result != MPI_SUCCESS)
            return false;
        *all = started.tally;
        close_if_broken(grid, all);
        if (!all->strayed.largest && !grid->failure.cause)
            return true;
    }
    core()->refuse(check, grid->failure.status, "rank %d %s", grid->failure.rank,
                   grid->failure.cause);
    return false;
}

void announce_departure(Grid *grid, StartedTally *departure)
{
    departure->tally = (Tally){.departed = (uint64_t)grid->rank + 1};
    start(grid, departure);
}

/* A rank that remains may have started more tallies already, and each needs an answer. */
bool has_everyone_left(Grid *grid, StartedTally *departure)
{
    finish_stray_calls(grid, false);
    if (grid->stray_calls.first || !has_ended(departure))
        return false;
    if (!departure->tally.remains)
        return true;
    announce_departure(grid, departure);
    return false;
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
