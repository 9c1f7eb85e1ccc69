/* Work that a stream call has to do on the host. */
#include "backends/cpu/cpu.h"
#include "base/columns.h"
#include "base/services.h"
#include "kernels/layout.h"
#include "supermatrix/exec/stream_call.h"

enum {
    PANEL_BYTES = 32 << 20 /* of a copy at a time, which may have to be packed on the device */
};

static Status copy_panel(const StreamCall *stream_call, bool is_upward, Tile host, Tile device)
{
    const Backend *backend = stream_call->backend;
    const KernelContext context = {backend->routines, .stream = stream_call->handle->stream};
    Packing packing = packing_begin(&context);

    device = (is_upward ? matrix_output : plain_input)(&packing, everything, device);
    if (is_ok(packing.status))
        packing.status = is_upward ? backend->upload(context.stream, host, device)
                                   : backend->download(context.stream, device, host);
    return packing_end(&packing);
}

Status copy_and_wait(const StreamCall *stream_call, bool is_upward, Tile host, Tile device)
{
    if (!is_column_major(host))
        return copy_and_wait(stream_call, is_upward, tile_transposed(host),
                             tile_transposed(device));

    const dim_t width = divide_up(PANEL_BYTES, host.m * type_size(host.type));
    Status status = status_ok;

    for (dim_t j = 0; j < host.n && is_ok(status); j += width) {
        const dim_t count = min_dim(width, host.n - j);

        status = copy_panel(stream_call, is_upward, tile_columns(host, j, count),
                            tile_columns(device, j, count));
    }
    return first_error(status, stream_call->backend->finish(stream_call->handle->stream));
}

Status run_on_copies(const StreamCall *stream_call, const KernelCall *call, const Tile tiles[])
{
    const unsigned count = call->kernel->operands;
    Tile copies[MAX_OPERANDS] = {{0}};
    Status status = status_ok;

    for (unsigned k = 0; k < count && is_ok(status); k++) {
        copies[k] = tile_packed_like(tiles[k], allocate_aligned(tile_bytes(tiles[k])));
        status = copies[k].memory ? copy_and_wait(stream_call, false, copies[k], tiles[k])
                                  : (Status){FLA_OUT_OF_MEMORY, "no memory for a copy on the host"};
    }
    if (is_ok(status))
        status = run_on_cpu((KernelContext){tuned_routines(), .kernel = call->kernel},
                            call->arguments, copies, call->first_row);
    for (unsigned k = 0; k < count; k++) {
        if (call->kernel->access[k] != READ && status.code >= FLA_SUCCESS)
            status = first_error(copy_and_wait(stream_call, true, copies[k], tiles[k]), status);
        free(copies[k].memory);
    }
    return status;
}
