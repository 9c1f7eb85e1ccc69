/* Forward and back substitution with a sparse or banded factor, for a multivector on the host. */
#ifndef TRIFLAME_EIGEN_SUBSTITUTION_H
#define TRIFLAME_EIGEN_SUBSTITUTION_H

#include "base/check.h"
#include "eigen/cholmod/module.h"

enum {
    PANEL_WIDTH = 4 /* the columns of the factor that are applied in one pass over their rows */
};

/* A lower triangular factor. */
typedef struct Triangular {
    /* For a band, only `order` is set, and `rows`, which counts from 0 to n - 1. */
    Supernodes supernodes;

    /* Band storage with no gaps, if it has memory. Its last PANEL_WIDTH - 1 rows are zeros. */
    Tile band;
} Triangular;

/*
 * W := the solution for the row-major W, with its columns scaled to about 1. `work` starts as
 * zeros and is kept for the next call. Free its memory.
 */
void substitute(Check *check, Triangular L, Tile *work, Tile W);

#endif
