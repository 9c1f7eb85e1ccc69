/* The settings of the library that a sweep can turn. A row here is an option and a column. */
#ifndef TRIFLAME_BENCH_KNOBS_H
#define TRIFLAME_BENCH_KNOBS_H

#include "bench/lists.h"
#include "bench/operations.h"
#include "cli/ruler.h"

/* From the one that changes slowest in a table. */
typedef enum KnobIndex {
    THREADS,
    BLOCK_SIZE,
    POLICY,
    VARIANT,
    DEVICES, /* turning it restarts the library, and so resets the others */
    KNOBS
} KnobIndex;

/* Its positions are numbers, whose meaning may depend on the operation. */
typedef struct Knob {
    const char *option, *column, *noun;
    Scale scale;

    /* Adds the positions that an item of the option stands for. False if it stands for none. */
    bool (*add)(const char *item, OperationIndex operation, Values *positions);
    Text (*choices)(OperationIndex operation); /* for a message; empty if there are none */

    dim_t (*usual)(void); /* where it stands before any sweep */
    void (*turn)(OperationIndex operation, dim_t position);
    Text (*name)(OperationIndex operation, dim_t position); /* empty if it does not apply */
} Knob;

extern const Knob knobs[KNOBS];

#endif
