#include "kernels/layout.h"

Tile scratch_tile(Packing *packing, FLA_Datatype type, dim_t m, dim_t n)
{
    const KernelContext *context = packing->context;
    Tile tile = tile_packed(type, m, n, NULL);

    if (is_ok(packing->status))
        packing->status =
            context->routines->reserve(context->stream, tile_bytes(tile), &tile.memory);
    if (is_ok(packing->status))
        packing->workspace[packing->count++] = tile.memory;
    return tile;
}

void packing_copy(Packing *packing, Band band, Tile from, Tile to)
{
    if (is_ok(packing->status))
        packing->status =
            packing->context->routines->copy(packing->context->stream, band, from, to);
}

void packing_fill(Packing *packing, Band band, Scalar value, Tile A)
{
    if (is_ok(packing->status))
        packing->status =
            packing->context->routines->fill(packing->context->stream, band, value, A);
}

void packing_run(Packing *packing, const Kernel *kernel, Arguments arguments, const Tile tiles[])
{
    if (is_ok(packing->status))
        packing->status = kernel->run(packing->context, &arguments, tiles);
}

Tile packed_input(Packing *packing, Band band, Tile tile)
{
    const Tile copy = scratch_tile(packing, tile.type, tile.m, tile.n);

    packing_copy(packing, band, tile, copy);
    return copy;
}

Tile packed_output(Packing *packing, Band band, Tile C)
{
    packing->output_is_packed = true;
    packing->output_band = band;
    packing->output = C;
    packing->packed_output = packed_input(packing, band, C);
    return packing->packed_output;
}

Status unpack(Packing *packing)
{
    const KernelContext *context = packing->context;

    if (packing->output_is_packed)
        packing_copy(packing, packing->output_band, packing->packed_output, packing->output);
    for (unsigned k = 0; k < packing->count; k++)
        packing->status = first_error(
            packing->status, context->routines->release(context->stream, packing->workspace[k]));
    return packing->status;
}
