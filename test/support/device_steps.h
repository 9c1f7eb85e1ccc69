/* What the two halves of the test device share: its streams, and its routines. */
#ifndef TRIFLAME_TEST_DEVICE_STEPS_H
#define TRIFLAME_TEST_DEVICE_STEPS_H

#include "kernels/batch.h"
#include "kernels/multivector_routines.h"
#include "support/device.h"

/* One entry of a stream. `perform` gets it back with its device tiles turned into host tiles. */
typedef struct Step {
    void (*perform)(const struct Step *step);
    Tile tiles[USUAL_OPERANDS];
    Arguments arguments;
    FLA_Side side;
    char trans;
    Band band;
    int *pivot;
    size_t routine; /* its offset in Routines, where several share a signature */
    KernelBody *body;
    unsigned long seed;
    Batch batch;
} Step;

Status queue_kernel(Stream *stream, Step step);
Status reserve_workspace(Stream *stream, size_t bytes, void **workspace);
Status release_workspace(Stream *stream, void *workspace);

Status clear_test_statuses(Stream *stream, FLA_Error *statuses, dim_t count);

/* Where the card's thread finds an int that is pinned, or is in one of its buffers. */
int *reachable(int *pivot);

extern const Routines test_routines;
extern const BatchRoutines test_batch_routines;
extern const MultivectorRoutines test_multivector_routines;

#endif
