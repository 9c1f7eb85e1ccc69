#include "dispatch/recovery.h"

#include "base/elements.h"
#include "base/memory.h"
#include "base/workspace.h"
#include "dispatch/operation.h"

enum {
    PANEL_BYTES = 4 << 20
};

/* Some columns of the output, with only the rows that the band reaches, and their copy. */
typedef struct Panel {
    dim_t top, left;
    Tile copy; /* it follows that of the panel before */
} Panel;

/* Moves on from a panel, or from one of zeros to the first. False when none is left. */
static bool next_panel(const DropInCall *call, void *memory, Panel *panel)
{
    const Tile output = call->output;
    const size_t offset = panel->copy.n > 0 ? panel->copy.offset + tile_bytes(panel->copy) : 0;
    const dim_t left = panel->left + panel->copy.n;
    const dim_t n =
        min_dim(divide_up(PANEL_BYTES, output.m * type_size(output.type)), output.n - left);
    const dim_t end = rows_in_band(call->band, left + n - 1, 0, output.m).end;
    const dim_t top = min_dim(rows_in_band(call->band, left, 0, output.m).first, end);

    *panel = (Panel){top, left, tile_packed(output.type, end - top, n, memory)};
    panel->copy.offset = offset;
    return n > 0;
}

static Tile original_of(const DropInCall *call, Panel panel)
{
    return tile_part(call->output, panel.top, panel.left, panel.copy.m, panel.copy.n);
}

static FLA_Error copy_panels(const char *function, const DropInCall *drop_in, Tile memory)
{
    const FLA_Obj whole[] = {object_over(drop_in->output, &(Base){0}),
                             object_over(memory, &(Base){0})};
    Call call = {function, tile_bytes(memory) > PANEL_BYTES ? &graph_executor : &inline_executor,
                 .status = status_ok};

    begin_call(&call, (Operands){2, whole, copy_kernel.access});
    for (Panel panel = {0}; next_panel(drop_in, memory.memory, &panel);) {
        if (panel.copy.m > 0)
            submit(&call, &copy_kernel, (Arguments){.beta = zero},
                   (FLA_Obj[]){part(whole[0], panel.top, panel.left, panel.copy.m, panel.copy.n),
                               object_over(panel.copy, &(Base){0})});
    }
    return end_call(&call);
}

void *save_output(Check *check, const DropInCall *call)
{
    const FLA_Datatype type = call->output.type;
    dim_t count = 0;

    for (Panel panel = {0}; next_panel(call, NULL, &panel);)
        count += panel.copy.m * panel.copy.n;

    const size_t bytes = count * type_size(type);
    void *saved = failed(check) ? NULL : acquire_host_workspace(bytes);

    if (saved)
        keep(check, copy_panels(check->function, call, tile_packed(type, count, 1, saved)));
    else
        refuse(check, FLA_OUT_OF_MEMORY, "no memory for a copy of the output, of %s",
               amount((double)bytes).text);
    if (!failed(check))
        return saved;
    release_host_workspace(saved);
    return NULL;
}

void restore_on_error(FLA_Error status, void *saved, const DropInCall *call)
{
    for (Panel panel = {0}; saved && status < FLA_SUCCESS && next_panel(call, saved, &panel);)
        tile_copy(band_from(call->band, panel.top, panel.left), panel.copy,
                  original_of(call, panel));
    release_host_workspace(saved);
}
