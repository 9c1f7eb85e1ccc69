#include "mpi/agreement.h"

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
        if (all->proposal.hashes[topic] != ~all->complements[topic])
            core()->refuse(check, differences[topic].code, "the ranks disagree on %s",
                           differences[topic].subject);
    }
}

void agree(Check *check, Grid *grid, Proposal *proposal)
{
    Tally all;

    if (!take_tally(check, grid, proposal, &all))
        return;
    *proposal = all.proposal;
    if (!all.proposal.is_waiting)
        compare(check, grid, &all);
}
