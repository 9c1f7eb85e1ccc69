/*
 * What the library knows of an object that lies on many ranks. libtriflame_mpi knows the rest.
 *
 * Such an object is the root of a hierarchy of depth 1, and has no nodes below it. Its storage is
 * this rank's local array.
 */
#ifndef TRIFLAME_BASE_DISTRIBUTION_H
#define TRIFLAME_BASE_DISTRIBUTION_H

#include "base/object.h"

typedef struct Distribution {
    const struct Cluster *cluster;
    dim_t grid_number; /* among all that this process has had */
} Distribution;

struct Problem;

typedef struct Cluster {
    /*
     * Every rank of the object's grid calls this, with the status of its own checks. The problem is
     * NULL if those have failed. It returns the status of the public call, the same on all ranks.
     */
    FLA_Error (*run)(const char *function, Distribution *distribution, FLA_Error status,
                     const struct Problem *problem);

    /* Finishes the distributed calls that this thread's region has put off. */
    void (*await)(void);

    void (*release)(Distribution *distribution);

    /* One that stands for the grid alone, even if this rank no longer has that grid. */
    Distribution *(*find)(dim_t grid_number);
} Cluster;

static inline const Cluster *cluster_of(FLA_Obj A)
{
    return A.base->hierarchy->distribution->cluster;
}

/*
 * A tombstone is what a handle holds after its distributed matrix was freed, or could not be made.
 * It is no object, but it names the grid, so that a call on it can tell the other ranks.
 */
#define TOMBSTONE_SEAL 0x5d0c91e7U

_Static_assert(sizeof(Distribution) <= sizeof(FLA_Obj){0}.spare, "a handle has room for it");

static inline FLA_Obj tombstone_for(const Distribution *distribution)
{
    FLA_Obj tombstone = {.seal = TOMBSTONE_SEAL};

    memcpy(tombstone.spare, distribution, sizeof *distribution);
    return tombstone;
}

static inline bool is_tombstone(FLA_Obj A)
{
    return A.seal == TOMBSTONE_SEAL;
}

/* That of any handle, checked or not. It is NULL unless the handle leads to a grid. */
static inline Distribution *distribution_of(FLA_Obj A)
{
    Distribution named;

    if (!is_tombstone(A))
        return is_object(A) && is_distributed(A) ? A.base->hierarchy->distribution : NULL;
    memcpy(&named, A.spare, sizeof named);
    return named.cluster->find(named.grid_number);
}

#endif
