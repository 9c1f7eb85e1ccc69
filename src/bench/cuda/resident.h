/* The current card, and cuBLAS and cuSOLVER as a contender on data that stays there. */
#ifndef TRIFLAME_BENCH_CUDA_RESIDENT_H
#define TRIFLAME_BENCH_CUDA_RESIDENT_H

#include "bench/contender.h"

extern const Card cuda_card;
extern const Contender resident_contender; /* while the card is started */

#endif
