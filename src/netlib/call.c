/* The ways to run a step that is not small, in the order in which they are tried. */
#include "netlib/call.h"

#include "base/address_space.h"
#include "base/columns.h"
#include "base/elements.h"
#include "base/overlap.h"
#include "netlib/direct.h"
#include "netlib/next.h"

static void copy_output(const Output *output, Tile from, Tile to)
{
    const size_t size = type_size(from.type);

    if (!output->is_reversed) {
        tile_copy(output->band, from, to);
        return;
    }
    for (dim_t i = 0; i < from.m; i++)
        memcpy(tile_address(tile_row(to, i)), tile_address(tile_row(from, from.m - 1 - i)), size);
}

SELDOM static FLA_Error run_on_copy(const Step *step, const Output *output, Resources resources)
{
    const Tile copy = tile_packed(output->tile.type, output->tile.m, output->tile.n,
                                  library_allocate(tile_bytes(output->tile)));

    if (!copy.memory)
        return FLA_OUT_OF_MEMORY;
    copy_output(output, output->tile, copy);

    const FLA_Error status = library_run(step, &(DropInCall){resources, copy, output->band});

    if (status >= FLA_SUCCESS)
        copy_output(output, copy, output->tile);
    free(copy.memory);
    return status;
}

static bool fits_32_bits(const Tile *A)
{
    return !A || (A->m <= INT_MAX && A->n <= INT_MAX && (A->n == 1 || A->cs <= INT_MAX));
}

/* No getrf makes one, and the library refuses it, but LAPACK takes it. */
static bool has_backward_pivot(const Step *step, dim_t order)
{
    for (dim_t i = 0; i < order && (step->kind == LU_SOLVE || step->kind == LU_INVERSE); i++) {
        if (pivot_row(step, i) < i)
            return true;
    }
    return false;
}

/*
 * Fortran may keep the output in a part of the input's rectangle that is not referenced. And a
 * failure would leave two things behind: the first calls of a transposed solve, and the scaling
 * that the library gives the column of a subnormal pivot.
 */
static bool needs_copy(const Step *step, const Output *output)
{
    return output->is_reversed || (step->A && tiles_overlap(*step->A, output->tile) != DISJOINT) ||
           (step->kind == LU_SOLVE && step->is.trans != FLA_NO_TRANSPOSE) ||
           (step->kind == TRINV && step->is.diag == FLA_NONUNIT_DIAG &&
            tile_has_tiny_pivot(output->tile));
}

/* After an error, the output is as it was. */
static FLA_Error run_in_library(const Step *step, const Output *output)
{
    FLA_Error status = FLA_FAILURE;

    if (!fits_32_bits(step->A) || !fits_32_bits(&output->tile))
        return FLA_SIZE_TOO_LARGE;
    if (run_directly(step, output, &status))
        return status;
    if (has_backward_pivot(step, output->tile.m) || !library_open())
        return FLA_FAILURE;

    const bool is_copied = needs_copy(step, output);

    for (Resources allowed = ANY_RESOURCES; status < FLA_SUCCESS && allowed < RESOURCE_LEVELS;
         allowed++)
        status = is_copied ? run_on_copy(step, output, allowed)
                           : library_run(step, &(DropInCall){allowed, output->tile, output->band});
    return status;
}

/* The next BLAS may be OpenBLAS, which hangs where it has no room for a buffer. */
SELDOM static FLA_Error fall_back(Host host, const Step *step, const Output *output,
                                  const char **computed_by)
{
    const size_t copy_bytes = step->transposes_output ? tile_bytes(output->tile) : 0;
    const bool has_room = free_address_space() > 2 * OPENBLAS_BUFFER_BYTES + copy_bytes;
    FLA_Error status = FLA_SUCCESS;
    const bool is_done = has_room && run_in_next(host, step, output, &status);

    *computed_by = is_done ? "the next BLAS" : "plain loops";
    return is_done ? status : loops_for(step, output->tile.type)(step, output);
}

FLA_Error run_large_step(Host host, const Step *step, const Output *output,
                         const char **computed_by)
{
    const FLA_Error status = run_in_library(step, output);

    *computed_by = "Triflame";
    return status < FLA_SUCCESS ? fall_back(host, step, output, computed_by) : status;
}
