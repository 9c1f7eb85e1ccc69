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
} Cluster;

static inline const Cluster *cluster_of(FLA_Obj A)
{
    return A.base->hierarchy->distribution->cluster;
}

#endif
