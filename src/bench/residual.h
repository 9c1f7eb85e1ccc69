/* Checks a result in O(n^2) operations, with code that shares nothing with any implementation. */
#ifndef TRIFLAME_BENCH_RESIDUAL_H
#define TRIFLAME_BENCH_RESIDUAL_H

#include "bench/workload.h"

/*
 * For the operation's equation F G = H, an estimate of |F G - H| / (|F| |G|) in the Frobenius
 * norm: both sides are applied to a vector of random signs. It is NaN if X is not finite.
 * For a batch, X is the first member, and the error is the worst of all the members.
 */
Status backward_error(const Workload *workload, Tile X, double *error);

/* The largest error that rounding explains. */
double tolerated_error(const Workload *workload);

#endif
