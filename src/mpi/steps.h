/*
 * One kernel call on distributed operands, as steps of the graph. A step brings its inputs to the
 * ranks that will use them, runs a few tasks on each, and sends back what was computed elsewhere.
 */
#ifndef TRIFLAME_MPI_STEPS_H
#define TRIFLAME_MPI_STEPS_H

#include "mpi/pipeline.h"

/* What bounds the copies of a step. Both are the same on all ranks. */
typedef struct Limits {
    dim_t width;  /* of a panel; the algorithm's block size */
    dim_t length; /* of one rank's part of a panel */
} Limits;

/* False if the kernel is not one that the distributed operations use. */
bool submit_steps(Pipeline *pipeline, Limits limits, const Kernel *kernel, Arguments arguments,
                  const DistributedView operands[]);

#endif
