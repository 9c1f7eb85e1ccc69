/* How fast each kind of problem has run in each place, and so where to run the next one. */
#ifndef TRIFLAME_DISPATCH_PERFORMANCE_MODEL_H
#define TRIFLAME_DISPATCH_PERFORMANCE_MODEL_H

#include "base/scalar.h"

/* Below this the cores read the operands faster than a link carries them, so none is timed. */
static const double fewest_flops_per_byte_to_time = 4;

typedef enum Place {
    ON_CORES,
    ON_DEVICES,
    ON_BOTH,
    PLACES
} Place;

/* Problems are of one kind if their flops and bytes round to the same powers of two. */
typedef struct Work {
    const void *operation; /* only compared */
    FLA_Datatype type;
    unsigned threads;
    double flops, bytes;
    bool is_indivisible; /* so that it never runs ON_BOTH */
} Work;

typedef struct Prediction {
    Place place;
    double cpu_share; /* of the blocks to write, ON_BOTH */
} Prediction;

/* These take the lock themselves. `guess` is for a kind that has not been timed there. */
Prediction predict(Work work, Place guess);
void record_time(Work work, Place place, double seconds);
void forget_times(void);

#endif
