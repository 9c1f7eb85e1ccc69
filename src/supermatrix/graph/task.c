#include "supermatrix/graph/task.h"

#include "base/object.h"
#include "supermatrix/cache/cache.h"
#include "supermatrix/graph/user_kernel.h"

typedef struct KeptCall {
    UserCall call;
    max_align_t bytes[];
} KeptCall;

/* With whatever follows it aligned for any type. */
static size_t task_size(unsigned operands)
{
    const size_t alignment = _Alignof(max_align_t);

    return (sizeof(Task) + operands * sizeof(Access) + alignment - 1) / alignment * alignment;
}

/* Only built-in tasks are of one size, so only they are reused. */
Task *task_allocate(List *spares, const Kernel *kernel, const Arguments *arguments)
{
    if (arguments->user)
        return malloc(task_size(kernel->operands) + sizeof(KeptCall) + arguments->user->size);
    return spares->first ? OWNER(list_pop(spares), Task, link) : malloc(task_size(MAX_OPERANDS));
}

void task_release(List *spares, Task *task)
{
    if (task->arguments.user)
        free(task);
    else
        list_append(spares, &task->link);
}

static void keep_user_call(Task *task)
{
    KeptCall *kept = (KeptCall *)((char *)task + task_size(task->kernel->operands));

    kept->call = *task->arguments.user;
    kept->call.task = task;
    if (kept->call.size > 0)
        kept->call.bytes = memcpy(kept->bytes, kept->call.bytes, kept->call.size);
    task->arguments.user = &kept->call;
}

static void add_operand(Task *task, unsigned k, Block *block, unsigned flags)
{
    const FLASH_Access wanted = operand_access(task->kernel, &task->arguments, k);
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
    task->operands[k] = (Operand){index, (unsigned char)flags};
}

void task_set_operands(Task *task, Block *const blocks[], const unsigned flags[])
{
    for (unsigned k = 0; k < task->kernel->operands; k++)
        add_operand(task, k, blocks[k], flags[k]);
    if (task->arguments.user)
        keep_user_call(task);
}

void task_tiles(const Task *task, Tile tiles[MAX_TASK_OPERANDS])
{
    for (unsigned k = 0; k < task->kernel->operands; k++) {
        const Access *access = &task->accesses[task->operands[k].access];

        tiles[k] = tile_with_flags(task->device ? access->copy->tile : access->block->host,
                                   task->operands[k].flags);
    }
}

double task_flops(const Task *task)
{
    Tile tiles[MAX_TASK_OPERANDS];

    if (task->arguments.user)
        return task->arguments.user->flops;
    task_tiles(task, tiles);
    return flops_of(task->accesses[0].block->host.type, task->kernel->multiplications(tiles));
}

Band task_written_band(const Task *task)
{
    if (!task->kernel->writes_triangle)
        return everything;

    const Band band = triangle(task->arguments.uplo, task->arguments.diag);
    const unsigned flags = task->operands[task->kernel->operands - 1].flags;

    return flags & VIEW_TRANSPOSED ? band_transposed(band) : band;
}

size_t task_bytes(Task *task)
{
    size_t bytes = 0;

    FOR_EACH_ACCESS (access, task)
        bytes += tile_bytes(access->block->host);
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
