/*
 * BLAS has no conjugate without transpose, no general strides and no 64-bit strides. This is the
 * one place that makes up for them, by packing such tiles into workspace around a routine.
 */
#ifndef TRIFLAME_KERNELS_LAYOUT_H
#define TRIFLAME_KERNELS_LAYOUT_H

#include "base/hints.h"
#include "kernels/kernel.h"

typedef struct Packing {
    const KernelContext *context;
    Status status; /* call the routine only if this is ok */
    void *workspace[MAX_OPERANDS];
    unsigned count;
    bool output_is_packed;
    Band output_band;
    Tile output, packed_output;
} Packing;

/* The rest is set when it is needed: clearing it all would show in a tiny problem. */
static inline Packing packing_begin(const KernelContext *context)
{
    Packing packing;

    packing.context = context;
    packing.status = status_ok;
    packing.count = 0;
    packing.output_is_packed = false;
    return packing;
}

/* A packed tile of workspace, with nothing in it yet. */
Tile scratch_tile(Packing *packing, FLA_Datatype type, dim_t m, dim_t n);

/* to := from, within the band, unless the packing has failed. */
void packing_copy(Packing *packing, Band band, Tile from, Tile to);

/* These two also do nothing after a failure. The kernel runs as a step of the packing's own. */
void packing_fill(Packing *packing, Band band, Scalar value, Tile A);
void packing_run(Packing *packing, const Kernel *kernel, Arguments arguments, const Tile tiles[]);

SELDOM Tile packed_input(Packing *packing, Band band, Tile tile);
SELDOM Tile packed_output(Packing *packing, Band band, Tile C);
SELDOM Status unpack(Packing *packing);

static inline bool is_blas_vector(Tile x)
{
    return !x.conj && (x.m == 1 || (x.rs <= INT_MAX && x.rs * x.m <= INT_MAX));
}

static inline bool is_blas_matrix(Tile A)
{
    return is_column_major(tile_transposed(A)) || (is_column_major(A) && !A.conj);
}

/* Each of these returns its tile in a form that the routines take: the tile itself, if it can. */
static inline Tile matrix_input(Packing *packing, Band band, Tile A)
{
    return is_blas_matrix(A) ? A : packed_input(packing, band, A);
}

/* Column-major and not conjugated. */
static inline Tile plain_input(Packing *packing, Band band, Tile A)
{
    return is_column_major(A) && !A.conj ? A : packed_input(packing, band, A);
}

static inline Tile vector_input(Packing *packing, Tile x)
{
    return is_blas_vector(x) ? x : packed_input(packing, everything, x);
}

static inline Triangle triangle_input(Packing *packing, Triangle A)
{
    A.tile = matrix_input(packing, triangle(A.uplo, A.diag), A.tile);
    return A;
}

static inline Tile matrix_output(Packing *packing, Band band, Tile C)
{
    return is_column_major(C) && !C.conj ? C : packed_output(packing, band, C);
}

static inline Tile vector_output(Packing *packing, Tile y)
{
    return is_blas_vector(y) ? y : packed_output(packing, everything, y);
}

/* Copies a packed output back, frees the workspace, and returns the first error. */
static inline Status packing_end(Packing *packing)
{
    return packing->count > 0 ? unpack(packing) : packing->status;
}

/* Whether an output is better served by the transposed equation. */
static inline bool prefers_transpose(Tile C)
{
    return C.m == 1 || (C.n > 1 && !is_column_major(C) && is_column_major(tile_transposed(C)));
}

#endif
