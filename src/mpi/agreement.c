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

void agree(Check *check, const Grid *grid, Proposal *proposal)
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

    /* One maximum gives both extremes of each hash. */
    struct {
        Proposal largest;
        uint64_t complements[TOPICS];
        uint64_t has_failed;
    } all = {*proposal, .has_failed = failed(check)};

    for (Topic topic = 0; topic < TOPICS; topic++)
        all.complements[topic] = ~proposal->hashes[topic];

    const int result = MPI_Allreduce(MPI_IN_PLACE, &all, sizeof all / sizeof(uint64_t), MPI_INT64_T,
                                     MPI_MAX, grid->comm);

    check_mpi(check, "MPI_Allreduce", result);
    *proposal = all.largest;
    if (result != MPI_SUCCESS || proposal->is_waiting)
        return;
    if (all.has_failed)
        share_failure(check, grid);
    for (Topic topic = 0; topic < TOPICS; topic++) {
        if (proposal->hashes[topic] != ~all.complements[topic])
            core()->refuse(check, differences[topic].code, "the ranks disagree on %s",
                           differences[topic].subject);
    }
}
