/* Random numbers that depend only on a seed and their place, so that there is no state. */
#ifndef TRIFLAME_BASE_NOISE_H
#define TRIFLAME_BASE_NOISE_H

#include <stdint.h>

/* One number of Steele, Lea and Flood's SplitMix64 sequence, in [-1, 1). */
static inline double uniform(uint64_t seed, uint64_t place)
{
    uint64_t z = seed + place * 0x9e3779b97f4a7c15U;

    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return (double)(int64_t)((z ^ z >> 31) >> 11) * 0x1p-52 - 1;
}

#endif
