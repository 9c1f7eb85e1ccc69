#include "mpi/proposal.h"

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
