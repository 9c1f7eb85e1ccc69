#include "supermatrix/graph/task.h"

#include "base/object.h"
#include "supermatrix/cache/cache.h"

/* The offsets of what follows a task's accesses, and its whole size. */
typedef struct Layout {
    size_t operands, tiles, views, arguments, bytes;
} Layout;

static inline Layout layout_of(size_t blocks, size_t operands, bool has_views,
                               size_t argument_bytes)
{
    const size_t alignment = _Alignof(max_align_t);
    Layout layout = {.tiles = sizeof(Task) + blocks * sizeof(Access)};

    layout.views = layout.tiles + (operands > MAX_OPERANDS ? operands * sizeof(Tile) : 0);
    layout.operands = layout.views + (has_views ? operands * sizeof(FLA_Obj) : 0);
    layout.arguments =
        divide_up(layout.operands + operands * sizeof(Operand), alignment) * alignment;
    layout.bytes = layout.arguments + argument_bytes;
    return layout;
}

static void *part_at(Task *task, size_t offset)
{
    return (char *)task + offset;
}

/* Returns the index of the task's one access to the block. */
static inline unsigned add_access(Task *task, Block *block, FLASH_Access mode)
{
    unsigned index = block->access_index; /* it may be left from another task */

    if (index >= task->access_count || task->accesses[index].block != block) {
        index = block->access_index = task->access_count++;
        task->accesses[index] = (Access){.task = task, .block = block};
    }
    if (mode & READ)
        task->accesses[index].reads = true;
    if (mode & WRITE)
        task->accesses[index].writes = true;
    return index;
}

static void add_operands(Task *task, const KernelCall *call, const BlockUse *use,
                         const BlockUse *end)
{
    for (unsigned k = 0; k < call->kernel->operands; k++) {
        const FLASH_Access mode = access_in(call, k);
        const unsigned first = add_access(task, use->block, mode);

        task->operands[k] = (Operand){first, first, (unsigned char)use->flags, mode != READ};
        while (++use < end && use->operand == k)
            task->operands[k].last = add_access(task, use->block, mode);
        if (mode != READ)
            task->output = first;
    }
}

static double multiplications_in(const Task *task)
{
    Tile room[MAX_OPERANDS];
    Tile *shapes = task_tiles(task, room);

    for (unsigned k = 0; task->views && k < task->kernel->operands; k++) {
        if (task->views[k].base) {
            shapes[k].m = scalar_rows(task->views[k]);
            shapes[k].n = scalar_columns(task->views[k]);
        }
    }
    return task->kernel->multiplications(shapes);
}

Task *task_create(List *spares, const KernelCall *call, const BlockUse uses[], size_t count)
{
    const Kernel *kernel = call->kernel;
    const Layout layout = layout_of(count, kernel->operands, call->has_views, call->argument_bytes);
    const size_t common = layout_of(USUAL_OPERANDS, USUAL_OPERANDS, false, sizeof(Arguments)).bytes;
    const bool is_pooled = layout.bytes <= common;
    Task *task = is_pooled && spares->first ? OWNER(list_pop(spares), Task, link)
                                            : malloc(max_dim(layout.bytes, common));

    if (!task)
        return NULL;
    *task = (Task){.kernel = kernel,
                   .written = call->has_views ? everything : call->written,
                   .first_row = call->first_row,
                   .operands = part_at(task, layout.operands),
                   .is_pooled = is_pooled,
                   .flops = call->flops,
                   .status = status_ok};
    if (kernel->operands > MAX_OPERANDS)
        task->tiles = part_at(task, layout.tiles);
    if (call->argument_bytes > 0)
        task->arguments =
            memcpy(part_at(task, layout.arguments), call->arguments, call->argument_bytes);
    if (call->has_views) {
        task->views = part_at(task, layout.views);
        for (unsigned k = 0; k < kernel->operands; k++)
            task->views[k] = is_leaf(call->operands[k]) ? (FLA_Obj){0} : call->operands[k];
    }
    add_operands(task, call, uses, uses + count);
    if (kernel->multiplications && call->flops == 0)
        task->flops = flops_of(uses->block->host.type, multiplications_in(task));
    return task;
}

Tile *task_tiles(const Task *task, Tile room[MAX_OPERANDS])
{
    Tile *const tiles = task->tiles ? task->tiles : room;
    const Operand *operand = task->operands;

    for (Tile *tile = tiles, *end = tiles + task->kernel->operands; tile < end; tile++, operand++) {
        const Access *access = &task->accesses[operand->first];
        const Tile *stored = access->copy ? &access->copy->tile : &access->block->host;

        /* The analyzer takes a new task's accesses for zeros, even after they are filled in. */
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference) */
        *tile = operand->flags ? tile_with_flags(*stored, operand->flags) : *stored;
    }
    return tiles;
}

FLA_Datatype task_type(Task *task)
{
    FLA_Datatype type = output_of(task)->block->host.type;

    for (unsigned k = 0; type == FLA_INT && k < task->access_count; k++)
        type = task->accesses[k].block->host.type;
    return type;
}

Band task_written_band(const Task *task)
{
    const unsigned flags = task->operands[task->kernel->operands - 1].flags;

    return flags & VIEW_TRANSPOSED ? band_transposed(task->written) : task->written;
}

size_t task_bytes(Task *task)
{
    size_t bytes = 0;

    FOR_EACH_ACCESS (access, task)
        bytes += tile_bytes(access->block->host);
    return bytes;
}

size_t task_largest_block(Task *task)
{
    size_t bytes = 0;

    FOR_EACH_ACCESS (access, task)
        bytes = max_dim(bytes, tile_bytes(access->block->host));
    return bytes;
}

bool task_is_cancelled(Task *task)
{
    FOR_EACH_ACCESS (access, task) {
        if (access->reads && access->block->is_poisoned)
            return true;
    }
    return !is_ok(task->status);
}
