#include "mpi/agreement.h"

/* FNV-1a. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count)
{
    hash ^= 0xcbf29ce484222325;
    for (size_t k = 0; k < count; k++)
        hash = (hash ^ ((const unsigned char *)bytes)[k]) * 0x100000001b3;
    return hash;
}

Proposal proposal_of(const char *function)
{
    return (Proposal){.hashes[FUNCTION] = hash_bytes(0, function, strlen(function))};
}

void check_mpi(Check *check, const char *function, int result)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;

    if (result == MPI_SUCCESS)
        return;
    MPI_Error_string(result, text, &length);
    core()->refuse(check, FLA_FAILURE, "%s failed: %s", function, text);
}

Outcome outcome_of(FLA_Error status, long step)
{
    Outcome outcome = {status, step, ""};

    if (status < FLA_SUCCESS)
        snprintf(outcome.message, sizeof outcome.message, "%s", FLA_Error_last_message());
    return outcome;
}

int share_outcome(const Grid *grid, Outcome *outcome)
{
    const long row = outcome->status < 0 ? 0 : 1L + outcome->status;
    struct {
        long order;
        int rank;
    } first = {outcome->status == FLA_SUCCESS ? LONG_MAX : (outcome->step << 32) + row, grid->rank};
    int result = MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_LONG_INT, MPI_MINLOC, grid->comm);

    if (result == MPI_SUCCESS && first.order < LONG_MAX)
        result = MPI_Bcast(outcome, sizeof *outcome, MPI_BYTE, first.rank, grid->comm);
    if (result != MPI_SUCCESS)
        *outcome = (Outcome){FLA_FAILURE, 0, "MPI cannot reach the other ranks"};
    return first.rank;
}

/* A rank that has reported an error of its own reports no other. */
void share_failure(Check *check, const Grid *grid)
{
    Outcome outcome = outcome_of(check->error, 0);
    const int rank = share_outcome(grid, &outcome);

    if (outcome.status != FLA_SUCCESS)
        core()->refuse(check, outcome.status, "on rank %d, %s", rank, outcome.message);
    check->error = outcome.status;
}

/* MPI matches a non-blocking collective only with another, so every tally is one. */
static int start_tally(const Grid *grid, Tally *tally, MPI_Request *request)
{
    return MPI_Iallreduce(MPI_IN_PLACE, tally, sizeof *tally / sizeof(uint64_t), MPI_INT64_T,
                          MPI_MAX, grid->comm, request);
}

void announce_departure(const Grid *grid, Tally *tally, MPI_Request *request)
{
    *tally = (Tally){.departed = (uint64_t)grid->rank + 1};
    if (grid->departed || start_tally(grid, tally, request) != MPI_SUCCESS)
        *request = MPI_REQUEST_NULL;
}

/* Returns false, with the check failed, if not all the ranks can be reached. */
static bool take_tally(Check *check, Grid *grid, const Proposal *own, Tally *all)
{
    const uint64_t strays = core()->stray_calls()->count;
    MPI_Request request = MPI_REQUEST_NULL;
    int result = MPI_SUCCESS;

    *all = (Tally){*own, .has_failed = failed(check), strays, ~strays};
    for (Topic topic = 0; topic < TOPICS; topic++)
        all->complements[topic] = ~own->hashes[topic];
    if (!grid->departed) {
        result = start_tally(grid, all, &request);
        if (result == MPI_SUCCESS)
            result = MPI_Wait(&request, MPI_STATUS_IGNORE);
        grid->departed = (int)all->departed;
    }
    check_mpi(check, "MPI_Iallreduce", result);
    if (grid->departed)
        core()->refuse(check, FLA_INVALID_VALUE,
                       "rank %d has freed the grid, or called MPI_Finalize, without making this "
                       "call on a distributed matrix",
                       grid->departed - 1);
    return result == MPI_SUCCESS && !grid->departed;
}

static bool differ_on(const Tally *all, Topic topic)
{
    return all->proposal.hashes[topic] != ~all->complements[topic];
}

/* A rank whose checks have failed proposes only its function. */
static bool may_be_different_calls(const Tally *all)
{
    return differ_on(all, FUNCTION) ||
           (!all->has_failed && (differ_on(all, MATRICES) || differ_on(all, SHAPES)));
}

static bool is_same_on_all(const Grid *grid, uint64_t hash)
{
    uint64_t extremes[] = {hash, ~hash};

    return MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT64_T, MPI_MAX, grid->comm) ==
               MPI_SUCCESS &&
           extremes[0] == ~extremes[1];
}

typedef enum Position {
    LEVEL,
    BEHIND,
    AHEAD
} Position;

/*
 * A rank with more stray calls than the fewest is ahead, if the first of those is the call that the
 * others are in. They then fail as it did, and count that call as a stray one too. Ranks that agree
 * are always level, so a local call cannot make a right collective call fail.
 */
static Position find_position(Check *check, const Grid *grid, const Proposal *own, const Tally *all)
{
    const StrayCalls *strays = core()->stray_calls();
    const uint64_t fewest = ~all->complement_of_strays;
    const uint64_t lead = strays->count - fewest;
    const StrayCall missed = strays->latest[fewest % MOST_STRAY_CALLS];

    if (!may_be_different_calls(all) || all->strays == fewest ||
        all->strays - fewest > MOST_STRAY_CALLS ||
        !is_same_on_all(grid, (lead ? proposal_of(missed.function) : *own).hashes[FUNCTION]))
        return LEVEL;

    Outcome outcome = {lead ? missed.status : FLA_SUCCESS, 0, ""};
    const int rank = share_outcome(grid, &outcome);

    if (lead)
        return AHEAD;
    core()->refuse(check, outcome.status,
                   "on rank %d, an argument was NULL or uninitialised, and none led to the grid",
                   rank);
    check->error = core()->note_stray_call(check->function, outcome.status);
    return BEHIND;
}

static void compare(Check *check, const Grid *grid, const Tally *all)
{
    static const struct {
        FLA_Error code;
        const char *subject;
    } differences[TOPICS] = {
        [FUNCTION] = {FLA_INVALID_VALUE, "which function to call"},
        [DATATYPES] = {FLA_INCONSISTENT_DATATYPES, "the datatype"},
        [SHAPES] = {FLA_NONCONFORMAL_DIMENSIONS, "the dimensions"},
        [LAYOUTS] = {FLA_NONCONFORMAL_BLOCKS, "the block sizes, or the rank of the first block"},
        [MATRICES] = {FLA_INVALID_VALUE, "which matrices, or which views of them, to use"},
        [CASES] = {FLA_INVALID_VALUE, "a scalar, or an option such as uplo or trans"},
        [REGIONS] = {FLA_INVALID_VALUE, "whether a region is open"},
    };

    if (all->has_failed)
        share_failure(check, grid);
    for (Topic topic = 0; topic < TOPICS; topic++) {
        if (differ_on(all, topic))
            core()->refuse(check, differences[topic].code, "the ranks disagree on %s",
                           differences[topic].subject);
    }
}

void agree(Check *check, Grid *grid, Proposal *proposal)
{
    Position position = AHEAD;
    Tally all;

    while (position == AHEAD) {
        if (!take_tally(check, grid, proposal, &all))
            return;
        if (all.proposal.is_waiting)
            break;
        position = find_position(check, grid, proposal, &all);
    }
    *proposal = all.proposal;
    if (position == LEVEL) {
        core()->stray_calls()->count = 0;
        compare(check, grid, &all);
    }
}
