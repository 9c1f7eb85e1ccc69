/*
 * Estimates from peak rates, which need no timing: whether the cores or the devices are faster, and
 * which devices should share the work. None of this needs the lock.
 */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_COST_MODEL_H
#define TRIFLAME_SUPERMATRIX_SCHED_COST_MODEL_H

#include "supermatrix/exec/runtime_info.h"

enum {
    LARGEST_DEVICE_BLOCK = 2048
};

/* The devices that get the tasks of one precision. */
typedef struct Selection {
    unsigned count;
    unsigned numbers[MAX_DEVICES]; /* in the list that they were selected from, ascending */
    double total_rate, highest_rate, lowest_rate; /* flops a second */
    size_t total_cache;
    size_t smallest_cache, block_bytes; /* the least, of the devices that are worth their place */
} Selection;

/* The devices that together finish a large call soonest, or else all that have the precision. */
Selection select_devices(const DeviceInfo *const devices[], unsigned count, Precision precision,
                         bool takes_all);

/* The peak of so many threads, in flops a second. */
double rate_of_cores(unsigned threads, Precision precision);

/* What a large call should take on them. */
double seconds_on_cores(unsigned threads, Precision precision, double flops);

/* For tests, while stopped: each flop counts as so many in the choice of a place. It is 1. */
extern double flop_weight;

/* Whether they should beat the threads on so many flops, with operands of so many bytes. */
bool devices_beat_cores(const Selection *devices, unsigned threads, Precision precision,
                        double flops, double bytes);

#endif
