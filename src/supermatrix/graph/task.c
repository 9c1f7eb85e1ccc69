#include "supermatrix/graph/task.h"

#include "base/object.h"
#include "supermatrix/cache/cache.h"

/* With whatever follows it aligned for any type. */
static size_t task_size(unsigned operands)
{
    const size_t alignment = _Alignof(max_align_t);

    return (sizeof(Task) + operands * sizeof(Access) + alignment - 1) / alignment * alignment;
}

void task_release(List *spares, Task *task)
{
    if (task->is_pooled)
        list_append(spares, &task->link);
    else
        free(task);
}

static void add_operand(Task *task, unsigned k, FLASH_Access wanted, Block *block, unsigned flags)
{
    unsigned char index = 0;

    while (index < task->access_count && task->accesses[index].block != block)
        index++;
    if (index == task->access_count)
        task->accesses[task->access_count++] = (Access){.task = task, .block = block};
    if (wanted & FLASH_ACCESS_READ)
        task->accesses[index].reads = true;
    if (wanted & FLASH_ACCESS_WRITE) {
        task->accesses[index].writes = true;
        task->output = index;
    }
    task->operands[k] = (Operand){index, (unsigned char)flags, wanted != READ};
}

Task *task_create(List *spares, const KernelCall *call, Block *const blocks[],
                  const unsigned flags[])
{
    const Kernel *kernel = call->kernel;
    const size_t bytes = task_size(kernel->operands) + call->argument_bytes;
    const size_t common = task_size(MAX_OPERANDS) + sizeof(Arguments);
    Task *task = bytes <= common && spares->first ? OWNER(list_pop(spares), Task, link)
                                                  : malloc(max_dim(bytes, common));
    Tile tiles[MAX_TASK_OPERANDS];

    if (!task)
        return NULL;
    *task = (Task){.kernel = kernel,
                   .written = call->written,
                   .first_row = call->first_row,
                   .is_pooled = bytes <= common,
                   .flops = call->flops,
                   .status = status_ok};
    if (call->argument_bytes > 0)
        task->arguments = memcpy((char *)task + task_size(kernel->operands), call->arguments,
                                 call->argument_bytes);
    for (unsigned k = 0; k < kernel->operands; k++)
        add_operand(task, k, access_in(call, k), blocks[k], flags[k]);
    if (kernel->multiplications) {
        task_tiles(task, tiles);
        task->flops = flops_of(blocks[0]->host.type, kernel->multiplications(tiles));
    }
    return task;
}

void task_tiles(const Task *task, Tile tiles[MAX_TASK_OPERANDS])
{
    for (unsigned k = 0; k < task->kernel->operands; k++) {
        const Access *access = &task->accesses[task->operands[k].access];

        tiles[k] = tile_with_flags(task->device ? access->copy->tile : access->block->host,
                                   task->operands[k].flags);
    }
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
