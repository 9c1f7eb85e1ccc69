#include "base/workspace.h"

#include <stdatomic.h>

#include "base/address_space.h"
#include "base/memory.h"
#include "base/services.h"

enum {
    FEWEST_KEPT_BYTES = 1 << 20,
    MOST_KEPT_BYTES = 1 << 30,

    /* Only above this may Linux reclaim the pages, since allowing that slows their reuse. */
    MOST_RESIDENT_BYTES = 64 << 20
};

typedef struct Workspace {
    size_t bytes; /* of `memory` */
    _Alignas(64) char memory[];
} Workspace;

static Workspace *_Atomic kept;

void *acquire_host_workspace(size_t bytes)
{
    Workspace *workspace = bytes >= FEWEST_KEPT_BYTES ? atomic_exchange(&kept, NULL) : NULL;

    if (workspace && workspace->bytes >= bytes)
        return workspace->memory;
    free(workspace);
    workspace = fits_in_memory((double)bytes) ? allocate_aligned(sizeof *workspace + bytes) : NULL;
    if (!workspace)
        return NULL;
    workspace->bytes = bytes;
    prefer_huge_pages(workspace->memory, bytes);
    return workspace->memory;
}

/* Reclaimed memory still counts against `ulimit -v`, so nothing is kept under such a limit. */
static bool prepare_to_keep(Workspace *workspace)
{
    const size_t bytes = workspace->bytes;

    return bytes >= FEWEST_KEPT_BYTES && bytes <= MOST_KEPT_BYTES &&
           free_address_space() == SIZE_MAX &&
           (bytes <= MOST_RESIDENT_BYTES || allow_reclaiming(workspace->memory, bytes));
}

void release_host_workspace(void *memory)
{
    Workspace *workspace = memory ? (Workspace *)memory - 1 : NULL;

    free(workspace && prepare_to_keep(workspace) ? atomic_exchange(&kept, workspace) : workspace);
}

void free_kept_workspace(void)
{
    free(atomic_exchange(&kept, NULL));
}
