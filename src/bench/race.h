/* Times the contenders on one workload, in turns, and checks what they return. */
#ifndef TRIFLAME_BENCH_RACE_H
#define TRIFLAME_BENCH_RACE_H

#include "bench/contender.h"

enum {
    MAX_REPEATS = 1000
};

typedef struct Score {
    Status status;  /* of its calls; the numbers mean nothing unless this is ok */
    double seconds; /* for one call: the median of the repeats */
    double error;   /* the worst of those that were checked */
    bool is_right;
} Score;

typedef struct Outcome {
    Score scores[MAX_CONTENDERS]; /* in the lineup's order */
    char where[64];               /* Triflame's tasks ran, such as "cuda:0+cpu" */
} Outcome;

Outcome race(const Lineup *lineup, const Workload *workload, unsigned repeats);

/* Starts the devices, and makes untimed calls until `auto` has had time to compare the places. */
void let_library_settle(const Contender *triflame, const Workload *workload);

/* Ends a contender's race, and completes its score from the times of its turns, which it sorts. */
void close_score(const Contender *contender, const Workload *workload, double seconds[],
                 unsigned repeats, Score *score);

#endif
