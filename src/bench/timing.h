/* Times the implementations on one workload, in turns, and checks their results. */
#ifndef TRIFLAME_BENCH_TIMING_H
#define TRIFLAME_BENCH_TIMING_H

#include "bench/implementation.h"

enum {
    MAX_REPEATS = 1000
};

typedef struct Timing {
    Status status;  /* of the calls; the numbers mean nothing unless this is ok */
    double seconds; /* for one call: the median of the repeats */
    double error;   /* the worst of the results that were checked */
    bool is_right;
    const char *method; /* that was timed; NULL for an implementation that has none */

    /* A method that could not compete, if any. Its status is ok if its result was wrong. */
    const char *rejected_method;
    Status rejection;
} Timing;

typedef struct Comparison {
    Timing timings[MAX_IMPLEMENTATIONS]; /* in the order of the implementations */
    char where[64];                      /* where the tasks ran, such as "cuda:0+cpu" */
} Comparison;

/* A peer with several methods tries them first, and is timed with the fastest that is right. */
Comparison time_implementations(const Implementations *implementations, const Workload *workload,
                                unsigned repeats);

/* Starts the devices, and makes untimed calls until `auto` has compared the CPU with them. */
void train_device_choice(const Workload *workload);

/* Returns once every other thread of the process is asleep, or after half a second. */
void wait_for_idle_threads(void);

/*
 * For the operation's equation F G = H, an estimate of |F G - H| / (|F| |G|) in the Frobenius
 * norm: both sides are applied to a vector of random signs. It is NaN if X is not finite.
 * For a batch, X is the first member, and the error is the worst of all the members.
 */
Status backward_error(const Workload *workload, Tile X, double *error);

/* The largest error that rounding explains. */
double tolerated_error(const Workload *workload);

#endif
