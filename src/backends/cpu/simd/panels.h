/*
 * A real solve or product on one core, for processors with AVX-512. Each packs one operand, a panel
 * at a time. Each returns false, with nothing written, if there is no memory for that.
 */
#ifndef TRIFLAME_BACKENDS_CPU_SIMD_PANELS_H
#define TRIFLAME_BACKENDS_CPU_SIMD_PANELS_H

#include "kernels/routines.h"

enum {
    TALLEST_PANEL_SOLVE = 2048 /* beyond it, a panel outgrows a core's cache */
};

/* Whether this processor has the kernel, and it is faster than OpenBLAS for such operands. */
bool suits_panel_solve(FLA_Side side, Tile B);
bool suits_panel_product(Tile A, Tile C);

/* trsm, for a diagonal whose reciprocals are in range. */
bool solve_in_panels(FLA_Side side, Scalar alpha, Triangle A, Tile B);

/* gemm. */
bool multiply_in_panels(Scalar alpha, Tile A, Tile B, Scalar beta, Tile C);

#endif
