/* Chooses a sweep's implementations from the options, and describes the peers. */
#ifndef TRIFLAME_BENCH_PEERS_H
#define TRIFLAME_BENCH_PEERS_H

#include "bench/sweep.h"

/* The note describes the CUDA peer, or says why it is NULL. Returns an exit status. */
int choose_implementations(Sweep *sweep, const CudaPeer *cuda, const char *note);

/* Gives the BLAS libraries as many threads as Triflame has now. */
void match_peer_threads(const Options *options);

#endif
