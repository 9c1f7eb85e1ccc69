#include "kernels/layout.h"

Packing packing_begin(const Executor *executor)
{
    return (Packing){.executor = executor, .status = all_well};
}

Tile scratch_tile(Packing *packing, FLA_Datatype type, dim_t m, dim_t n)
{
    const Executor *executor = packing->executor;
    Tile tile = tile_packed(type, m, n, NULL);

    if (is_ok(packing->status))
        packing->status =
            executor->routines->reserve(executor->stream, tile_bytes(tile), &tile.memory);
    if (is_ok(packing->status))
        packing->workspace[packing->count++] = tile.memory;
    return tile;
}

static Tile packed(Packing *packing, Band band, Tile tile)
{
    const Executor *executor = packing->executor;
    const Tile copy = scratch_tile(packing, tile.type, tile.m, tile.n);

    if (is_ok(packing->status))
        packing->status = executor->routines->copy(executor->stream, band, tile, copy);
    return copy;
}

static Tile packed_output(Packing *packing, Band band, Tile C)
{
    packing->output_is_packed = true;
    packing->output_band = band;
    packing->output = C;
    packing->packed_output = packed(packing, band, C);
    return packing->packed_output;
}

static bool is_blas_vector(Tile x)
{
    return !x.conj && (x.m == 1 || x.rs <= INT_MAX / x.m);
}

Tile matrix_input(Packing *packing, Band band, Tile A)
{
    const bool usable = is_column_major(tile_transposed(A)) || (is_column_major(A) && !A.conj);

    return usable ? A : packed(packing, band, A);
}

Tile plain_input(Packing *packing, Band band, Tile A)
{
    return is_column_major(A) && !A.conj ? A : packed(packing, band, A);
}

Tile vector_input(Packing *packing, Tile x)
{
    return is_blas_vector(x) ? x : packed(packing, everything, x);
}

Triangle triangle_input(Packing *packing, Triangle A)
{
    A.tile = matrix_input(packing, triangle(A.uplo, A.diag), A.tile);
    return A;
}

Tile matrix_output(Packing *packing, Band band, Tile C)
{
    return is_column_major(C) && !C.conj ? C : packed_output(packing, band, C);
}

Tile vector_output(Packing *packing, Tile y)
{
    return is_blas_vector(y) ? y : packed_output(packing, everything, y);
}

Status packing_end(Packing *packing)
{
    const Routines *routines = packing->executor->routines;
    Stream *stream = packing->executor->stream;
    Status status = packing->status;

    if (is_ok(status) && packing->output_is_packed)
        status =
            routines->copy(stream, packing->output_band, packing->packed_output, packing->output);
    for (unsigned k = 0; k < packing->count; k++)
        status = first_error(status, routines->release(stream, packing->workspace[k]));
    return status;
}
