#include "bench/stock.h"

#include <sys/mman.h>

#include "base/object.h"
#include "bench/given.h"
#include "bench/stripes.h"

enum {
    HUGE_PAGE = 2 << 20,
    LARGEST_BATCH = 128,
    BATCH_BYTES = 256 << 20
};

/* All that the numbers of an input depend on. */
typedef struct Recipe {
    FLA_Datatype type;
    dim_t m, n;
    Structure structure;
    FLA_Uplo uplo;
    FLA_Diag diag;
    size_t origin;
} Recipe;

struct Input {
    Recipe recipe;
    size_t bytes;
    void *host, *device;
    Input *next;
};

static Recipe recipe_for_a(const Stock *stock, const Workload *workload)
{
    const Structure structure = workload->operation->a;
    const bool is_given = is_object(stock->given);
    Recipe recipe = {workload->A.type, workload->A.m, workload->A.n,
                     .structure = is_given || structure == BANDED ? structure : GENERAL};

    if (structure == BANDED) {
        recipe.uplo = workload->is.uplo;
        recipe.diag = is_given ? workload->is.diag : FLA_NONUNIT_DIAG;
    }
    return recipe;
}

static Recipe recipe_for_b(const Workload *workload)
{
    return (Recipe){workload->B.type, workload->B.m, workload->B.n, PANEL,
                    .origin = tile_bytes(workload->A)};
}

static bool are_same(Recipe a, Recipe b)
{
    return a.type == b.type && a.m == b.m && a.n == b.n && a.structure == b.structure &&
           a.uplo == b.uplo && a.diag == b.diag && a.origin == b.origin;
}

/* In huge pages if there are any, since faults would take longer than filling the memory. */
static Status allocate_on_host(size_t bytes, void **memory)
{
    const size_t alignment = bytes < HUGE_PAGE ? (size_t)sysconf(_SC_PAGESIZE) : HUGE_PAGE;
    const size_t rounded = divide_up(bytes, alignment) * alignment;

    *memory = aligned_alloc(alignment, rounded);
    if (*memory && alignment == HUGE_PAGE)
        (void)madvise(*memory, rounded, MADV_HUGEPAGE);
    return *memory ? status_ok : out_of_memory;
}

static Status release_on_device(const Stock *stock, void *memory)
{
    return memory ? stock->card->memory.release(memory) : status_ok;
}

static Status discard(const Stock *stock, Input **link)
{
    Input *input = *link;
    const Status status = release_on_device(stock, input->device);

    *link = input->next;
    free(input->host);
    free(input);
    return status;
}

/* Moves the input to the front of the list. A new one has no memory yet. NULL if that fails. */
static Input *bring_forward(Stock *stock, Recipe recipe)
{
    Input **link = &stock->inputs;

    while (*link && !are_same((*link)->recipe, recipe))
        link = &(*link)->next;

    Input *input = *link ? *link : calloc(1, sizeof *input);

    if (!input)
        return NULL;
    *link = input->next;
    input->recipe = recipe;
    input->bytes = recipe.m * recipe.n * type_size(recipe.type);
    input->next = stock->inputs;
    stock->inputs = input;
    return input;
}

/* Spares the first two, which are the current workload's. */
static Status keep_to_budget(Stock *stock)
{
    Status status = status_ok;
    size_t kept = 0;
    unsigned count = 0;

    for (Input **link = &stock->inputs; *link; count++) {
        if (count < 2 || kept + (*link)->bytes <= stock->budget) {
            kept += (*link)->bytes;
            link = &(*link)->next;
        } else {
            status = first_error(status, discard(stock, link));
        }
    }
    return status;
}

static Status make_a(const Stock *stock)
{
    if (is_object(stock->given))
        return make_a_from_file(&stock->on_host, stock->given);
    workload_make_a(&stock->on_host, NULL);
    return status_ok;
}

static Status make_b(const Stock *stock)
{
    workload_make_b(&stock->on_host);
    return status_ok;
}

/* Points the two tiles at the input, which is made and uploaded if it is new. */
static Status fetch(const Stock *stock, Input *input, Status (*make)(const Stock *), Tile *on_host,
                    Tile *on_device)
{
    const Card *card = stock->card;
    const bool is_new = !input->host && input->bytes > 0;
    Status status = is_new ? card->memory.allocate(input->bytes, &input->device) : status_ok;

    if (is_new && is_ok(status))
        status = allocate_on_host(input->bytes, &input->host);
    on_host->memory = input->host;
    on_device->memory = input->device;
    if (is_new && is_ok(status))
        status = make(stock);
    if (is_new && is_ok(status))
        status = card->copy(input->device, input->host, input->bytes);
    if (is_ok(status))
        return status;
    status = first_error(status, release_on_device(stock, input->device));
    free(input->host);
    input->host = input->device = NULL;
    return status;
}

static Status free_results(Stock *stock)
{
    const Status status = release_on_device(stock, stock->results);

    stock->results = NULL;
    stock->results_bytes = 0;
    return status;
}

static Status grow_results(Stock *stock, size_t bytes)
{
    Status status = free_results(stock);

    if (is_ok(status))
        status = stock->card->memory.allocate(bytes, &stock->results);
    stock->results_bytes = is_ok(status) ? bytes : 0;
    return status;
}

static Status free_download(Stock *stock)
{
    const Status status =
        stock->download_is_pinned ? stock->card->unpin(stock->download) : status_ok;

    free(stock->download);
    stock->download = NULL;
    stock->download_bytes = 0;
    stock->download_is_pinned = false;
    return status;
}

static double touch_bytes(const void *job, dim_t first, dim_t end)
{
    memset((char *)((const Stock *)job)->download + first, 0, end - first);
    return 0;
}

/* Pinning pages that many threads have touched is several times as fast as allocating pinned. */
static Status grow_download(Stock *stock, size_t bytes)
{
    Status status = free_download(stock);

    if (is_ok(status))
        status = allocate_on_host(bytes, &stock->download);
    if (!is_ok(status))
        return status;
    sum_over_stripes(touch_bytes, stock, bytes, 1);
    stock->download_bytes = bytes;
    stock->download_is_pinned = is_ok(stock->card->pin(stock->download, bytes)); /* or slower */
    return status_ok;
}

Status stock_supply(Stock *stock, const Workload *outline)
{
    Workload *device = &stock->on_device;
    Workload *host = &stock->on_host;

    if (!workload_fits_in_memory(outline))
        return out_of_memory;
    *device = *host = *outline;
    host->memory = &pageable_memory;
    device->is_on_device = true;
    device->stream = stock->stream;
    device->batch = min_dim(divide_up(BATCH_BYTES, outline->result_stride), LARGEST_BATCH);

    Input *a = bring_forward(stock, recipe_for_a(stock, outline));
    Input *b = a ? bring_forward(stock, recipe_for_b(outline)) : NULL;
    Status status = b ? keep_to_budget(stock) : out_of_memory;

    if (is_ok(status) && stock->results_bytes < device->batch * device->result_stride)
        status = grow_results(stock, device->batch * device->result_stride);
    if (is_ok(status) && stock->download_bytes < host->result_stride)
        status = grow_download(stock, host->result_stride);
    if (b && is_ok(status))
        status = fetch(stock, a, make_a, &host->A, &device->A);
    if (b && is_ok(status))
        status = fetch(stock, b, make_b, &host->B, &device->B);
    device->X.memory = stock->results;
    host->X.memory = stock->download;
    return status;
}

Status stock_open(Stock *stock, const Card *card, FLA_Obj given)
{
    const size_t host_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t device_bytes = 0;

    *stock = (Stock){.card = card, .given = given};

    const Status status = card->start(&stock->stream, &device_bytes);

    /* The rest is for the results, and for the contenders' workspace. */
    stock->budget = min_dim(host_bytes, device_bytes) / 3;
    return status;
}

Status stock_close(Stock *stock)
{
    Status status = free_results(stock);

    status = first_error(status, free_download(stock));
    while (stock->inputs)
        status = first_error(status, discard(stock, &stock->inputs));
    return first_error(status, stock->card->stop());
}
