/* A real triangular solve on one core, with a right-hand side in each lane of a vector. */
#ifndef TRIFLAME_BACKENDS_CPU_SIMD_PANEL_SOLVE_H
#define TRIFLAME_BACKENDS_CPU_SIMD_PANEL_SOLVE_H

#include "kernels/routines.h"

enum {
    TALLEST_PANEL_SOLVE = 2048 /* beyond it, a panel outgrows a core's cache */
};

/* Whether this processor has the kernel, and the right-hand sides fill its vectors. */
bool suits_panel_solve(FLA_Side side, Tile B);

/*
 * trsm for such a B, with a diagonal whose reciprocals are in range. It returns false, with nothing
 * written, if there is no memory.
 */
bool solve_in_panels(FLA_Side side, Scalar alpha, Triangle A, Tile B);

#endif
