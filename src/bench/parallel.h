/* Spreads the benchmark's own passes over large matrices across threads. */
#ifndef TRIFLAME_BENCH_PARALLEL_H
#define TRIFLAME_BENCH_PARALLEL_H

#include "FLAME.h"

typedef double RangeFunction(const void *context, dim_t first, dim_t end);

/*
 * Calls `work` on ranges that cover [0, count), and returns the sum of its results. Each index
 * stands for about `elements` numbers. All its threads have ended when it returns.
 */
double parallel_sum(RangeFunction *work, const void *context, dim_t count, dim_t elements);

/* The same, but it returns the largest of the results, which are not negative. A NaN stays. */
double parallel_max(RangeFunction *work, const void *context, dim_t count, dim_t elements);

/* Fills `to` with copies of the `period` bytes at `from`, or with NaNs if that is NULL. */
void parallel_repeat(void *to, const void *from, size_t period, size_t bytes);

#endif
