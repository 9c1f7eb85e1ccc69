/* Random numbers that depend only on their position, so that any thread can make any of them. */
#ifndef TRIFLAME_CLI_BENCH_NOISE_H
#define TRIFLAME_CLI_BENCH_NOISE_H

#include <stdint.h>

/* Uniform in [-1, 1), by the SplitMix64 mixer. */
static inline double noise_at(uint64_t position)
{
    uint64_t bits = (position + 1) * 0x9e3779b97f4a7c15U;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)(int64_t)(bits >> 11) * 0x1p-52 - 1;
}

#endif
