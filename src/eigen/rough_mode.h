/*
 * A light mode of an ill-conditioned B is a vector x for which x^H B x is tiny beside the terms
 * that it is summed from. Rounding errors then grow in its Ritz value. They can make that value
 * wrong, put it in the wrong place among the others, or push the mode out of the block.
 */
#ifndef TRIFLAME_EIGEN_ROUGH_MODE_H
#define TRIFLAME_EIGEN_ROUGH_MODE_H

#include "eigen/basis.h"

/* The lowest light mode with a large rounding error that a run has met. All zeros means none. */
typedef struct RoughMode {
    double value, error;
} RoughMode;

/* Call it after each basis_evaluate. */
void track_rough_mode(const Basis *basis, RoughMode *rough);

/* Whether the rough mode may be pair j or lie below it, with an error that matters to that pair. */
bool is_in_doubt(const Basis *basis, dim_t j, RoughMode rough);

#endif
