#include "dispatch/recovery.h"

#include "base/elements.h"
#include "base/memory.h"
#include "supermatrix/graph/region.h"

enum {
    PANEL_BYTES = 4 << 20
};

/* Each panel has only the rows that the band reaches, so the rest of the copy takes no memory. */
static FLA_Error copy_by_panels(const char *function, Band band, Tile from, Tile to)
{
    const FLA_Obj whole[] = {object_over(from, &(Base){0}), object_over(to, &(Base){0})};
    const dim_t width = divide_up(PANEL_BYTES, from.m * type_size(from.type));
    Operation operation = {.function = function,
                           .route = width < from.n ? ROUTE_CPU : ROUTE_INLINE,
                           .status = status_ok};

    operation_begin(&operation, whole, 2);
    for (dim_t j = 0; j < from.n; j += width) {
        const dim_t n = min_dim(width, from.n - j);
        const dim_t first = rows_in_band(band, j, 0, from.m).first;
        const dim_t end = rows_in_band(band, j + n - 1, 0, from.m).end;

        if (first < end)
            submit(&copy_kernel, (Arguments){.beta = zero},
                   (FLA_Obj[]){part(whole[0], first, j, end - first, n),
                               part(whole[1], first, j, end - first, n)});
    }
    return operation_end(&operation);
}

Tile save_output(Check *check, const DropInCall *call)
{
    const Tile output = call->output;
    const Tile saved =
        allocate_streamed_tile(check, output.type, output.m, output.n, "a copy of the output");

    if (!failed(check))
        keep(check, copy_by_panels(check->function, call->band, output, saved));
    if (!failed(check))
        return saved;
    free(saved.memory);
    return (Tile){0};
}

void restore_on_error(FLA_Error status, Tile saved, const DropInCall *call)
{
    if (saved.memory && status < FLA_SUCCESS)
        tile_copy(call->band, saved, call->output);
    free(saved.memory);
}
