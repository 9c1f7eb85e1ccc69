/* What a rank says of the collective call that it makes. */
#ifndef TRIFLAME_MPI_PROPOSAL_H
#define TRIFLAME_MPI_PROPOSAL_H

#include <stdint.h>

#include "mpi/core.h"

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

#endif
