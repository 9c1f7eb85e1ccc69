/*
 * BLAS has no conjugate without transpose, no general strides and no 64-bit strides. This is the
 * one place that makes up for them, by packing such tiles into workspace around a routine.
 */
#ifndef TRIFLAME_KERNELS_LAYOUT_H
#define TRIFLAME_KERNELS_LAYOUT_H

#include "kernels/kernel.h"

typedef struct Packing {
    const Executor *executor;
    Status status; /* call the routine only if this is ok */
    void *workspace[MAX_OPERANDS];
    unsigned count;
    bool output_is_packed;
    Band output_band;
    Tile output, packed_output;
} Packing;

Packing packing_begin(const Executor *executor);

/* Each returns its tile in a form that the routines take: the tile itself, if it can. */
Tile matrix_input(Packing *packing, Band band, Tile A);
Tile plain_input(Packing *packing, Band band, Tile A); /* column-major and not conjugated */
Tile vector_input(Packing *packing, Tile x);
Triangle triangle_input(Packing *packing, Triangle A);
Tile matrix_output(Packing *packing, Band band, Tile C);
Tile vector_output(Packing *packing, Tile y);

/* A packed tile of workspace, with nothing in it yet. */
Tile scratch_tile(Packing *packing, FLA_Datatype type, dim_t m, dim_t n);

/* Copies a packed output back, frees the workspace, and returns the first error. */
Status packing_end(Packing *packing);

/* Whether an output is better served by the transposed equation. */
static inline bool prefers_transpose(Tile C)
{
    return C.m == 1 || (C.n > 1 && !is_column_major(C) && is_column_major(tile_transposed(C)));
}

#endif
