#include "mpi/tally.h"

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

/* Returns whether it has ended, as it has after an error of MPI. */
static bool finish(Check *check, Grid *grid, StartedTally *started, bool waits)
{
    int has_ended = true;
    const int result = // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it was started
        waits ? MPI_Wait(&started->request, MPI_STATUS_IGNORE)
              : MPI_Test(&started->request, &has_ended, MPI_STATUS_IGNORE);

    if (check)
        check_mpi(check, "MPI_Iallreduce", result);
    if (result == MPI_SUCCESS && has_ended && !grid->departed)
        grid->departed = (int)started->tally.departed;
    return has_ended || result != MPI_SUCCESS;
}

static StartedTally *first_in(const List *list)
{
    return list->first ? OWNER(list->first, StartedTally, link) : NULL;
}

static void drop_first(List *list)
{
    free(OWNER(list_pop(list), StartedTally, link));
}

/* After a departure, the later ones may never end while this rank waits. */
static void finish_announcements(Grid *grid, bool waits)
{
    while (grid->announced.first &&
           finish(NULL, grid, first_in(&grid->announced), waits && !grid->departed))
        drop_first(&grid->announced);
}

static uint64_t positive(uint64_t hash)
{
    return hash >> 1 | 1;
}

Stray stray_of(const char *function, FLA_Error status)
{
    return (Stray){positive(proposal_of(function).hashes[FUNCTION]), 0, (uint64_t)-status};
}

/* Forgets the stray calls that were heard of, up to the first of this function. Gives that one. */
static Stray take_heard(Grid *grid, uint64_t function)
{
    Stray found = {0};

    while (grid->heard.first && !found.function) {
        if (first_in(&grid->heard)->tally.stray.function == function)
            found = first_in(&grid->heard)->tally.stray;
        drop_first(&grid->heard);
    }
    return found;
}

static StartedTally *append_stray(List *list, Stray stray)
{
    StartedTally *added = malloc(sizeof *added);

    if (added) {
        *added = (StartedTally){.tally = {.stray = stray, .remains = true}};
        list_append(list, &added->link);
    }
    return added;
}

void announce_stray(Grid *grid, Stray stray)
{
    finish_announcements(grid, false);
    if (grid->departed || take_heard(grid, stray.function).function)
        return;
    stray.rank = (uint64_t)grid->rank;

    StartedTally *added = append_stray(&grid->announced, stray);

    if (added)
        start(grid, added);
}

static bool meet(Check *check, Grid *grid, Tally own, Tally *all)
{
    Check reach = check_of(check->function);
    StartedTally started = {.tally = own};

    finish_announcements(grid, true);
    if (!grid->departed)
        check_mpi(&reach, "MPI_Iallreduce", start(grid, &started));
    if (!grid->departed && !failed(&reach))
        finish(&reach, grid, &started, true);
    if (grid->departed)
        core()->refuse(check, FLA_INVALID_VALUE,
                       "rank %d has freed the grid, or called MPI_Finalize, without making this "
                       "call on a distributed matrix",
                       grid->departed - 1);
    keep(check, reach.error);
    *all = started.tally;
    return !failed(&reach) && !grid->departed;
}

/* A rank that is only waiting has yet to make the calls that it hears of, so it keeps them. */
bool take_tally(Check *check, Grid *grid, const Proposal *own, Tally *all, Stray *missed)
{
    const uint64_t function = positive(own->hashes[FUNCTION]);
    Tally given = {*own, .has_failed = failed(check), .remains = true};

    for (Topic topic = 0; topic < TOPICS; topic++)
        given.complements[topic] = ~own->hashes[topic];
    *missed = own->is_waiting ? (Stray){0} : take_heard(grid, function);
    while (!missed->function) {
        if (!meet(check, grid, given, all))
            return false;
        if (!all->stray.function)
            return true;
        if (own->is_waiting)
            append_stray(&grid->heard, all->stray);
        else if (all->stray.function == function)
            *missed = all->stray;
    }
    core()->refuse(check, -(FLA_Error)missed->negated_status,
                   "on rank %d, an argument was NULL or uninitialised, and none led to the grid",
                   (int)missed->rank);
    return false;
}

void announce_departure(Grid *grid, StartedTally *departure)
{
    while (grid->heard.first)
        drop_first(&grid->heard);
    departure->tally = (Tally){.departed = (uint64_t)grid->rank + 1};
    start(grid, departure);
}

/* A rank that remains may have started more tallies already, and each needs an answer. */
bool has_everyone_left(Grid *grid, StartedTally *departure)
{
    finish_announcements(grid, false);
    if (grid->announced.first || !finish(NULL, grid, departure, false))
        return false;
    if (!departure->tally.remains)
        return true;
    announce_departure(grid, departure);
    return false;
}
