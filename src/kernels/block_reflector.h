/*
 * The steps from which the kernels of reflectors.h are made. A block reflector is I - V inv(T) V'.
 * The steps take any layout, and do nothing once the packing has failed.
 */
#ifndef TRIFLAME_KERNELS_BLOCK_REFLECTOR_H
#define TRIFLAME_KERNELS_BLOCK_REFLECTOR_H

#include "base/columns.h"
#include "base/object.h"
#include "kernels/reflectors.h"

enum {
    MOST_COPIED_BYTES = 32 << 20, /* of any one operand, or of the workspace of an update */
    WIDEST_REFLECTOR = 256        /* wider ones multiply more zeros, and run no faster */
};

static inline Tile rows_from(Tile A, dim_t i)
{
    return tile_part(A, i, 0, A.m - i, A.n);
}

static inline Tile first_rows(Tile A, dim_t count)
{
    return tile_part(A, 0, 0, count, A.n);
}

/* The n vectors from number j on, without the rows above the first. */
static inline Tile vectors_at(Tile V, dim_t j, dim_t n)
{
    return tile_part(V, j, j, V.m - j, n);
}

static inline dim_t shift_of(const void *arguments)
{
    return (dim_t)((const Arguments *)arguments)->shift;
}

/* C := alpha A B + beta C, in pieces if gemm would copy much. With no terms, beta must be 1. */
void multiply_in_pieces(Packing *packing, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C);

/* W := inv(T) W, or inv(T') W. */
void divide_by_triangle(Packing *packing, bool is_adjoint, Tile T, Tile W);

/* V as gemm can take it: a copy of its top square with the ones and zeros, and the rest. */
typedef struct Vectors {
    Tile top, rest;
} Vectors;

/* The copy goes to `room`. */
Vectors explicit_vectors(Packing *packing, Tile V, Tile room);

/* G := V' V, of which only the upper triangle is wanted. */
void form_products(Packing *packing, Vectors V, Tile G);

typedef struct Workspace {
    Tile top, W;
} Workspace;

/* For reflectors of this width, and a C with so many columns. Take it before writing anything. */
Workspace reflector_workspace(Packing *packing, FLA_Datatype type, dim_t width, dim_t columns);

/* C := (I - V inv(T) V') C, or with T'. */
void apply_block_reflector(Packing *packing, Workspace room, bool is_adjoint, Vectors V, Tile T,
                           Tile C);

#endif
