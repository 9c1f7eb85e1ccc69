/* What the two halves of the test device share: its streams, and its routines. */
#ifndef TRIFLAME_TEST_DEVICE_STEPS_H
#define TRIFLAME_TEST_DEVICE_STEPS_H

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
} Step;

Status queue_kernel(Stream *stream, Step step);
Status reserve_workspace(Stream *stream, size_t bytes, void **workspace);
Status release_workspace(Stream *stream, void *workspace);

extern const Routines test_routines;
extern const MultivectorRoutines test_multivector_routines;

#endif
