/* Spreads the benchmark's own passes over large matrices across threads. */
#ifndef TRIFLAME_BENCH_STRIPES_H
#define TRIFLAME_BENCH_STRIPES_H

#include "FLAME.h"

typedef double StripeWork(const void *job, dim_t first, dim_t end);

/*
 * Does `work` on stripes that cover [0, count), and returns the sum of its answers. Each index
 * stands for about `elements` numbers. No thread is left when it returns.
 */
double sum_over_stripes(StripeWork *work, const void *job, dim_t count, dim_t elements);

#endif
