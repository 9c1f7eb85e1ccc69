#include "supermatrix/graph/user_kernel.h"

#include "base/task_guard.h"
#include "supermatrix/device/device.h"
#include "supermatrix/graph/aliasing.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/graph/region.h"
#include "supermatrix/sched/scheduler.h"
#include "supermatrix/trace/label.h"

static bool is_in_graph(void *graph, Tile memory)
{
    return range_tree_overlaps(&((Graph *)graph)->used_memory, memory);
}

/* `bases` and `blocks` are room for the objects that the function gets. */
static Status call_function(const KernelContext *context, const void *arguments, const Tile tiles[],
                            Base bases[], FLA_Obj blocks[])
{
    const UserKernel *kernel = (const UserKernel *)context->kernel;
    const Task *task = context->task;
    const Device *device = task ? task->device : NULL;
    Location where = {0};

    /* The stream is the objects' queue, so that the library's calls on them are ordered too. */
    if (device)
        where = (Location){device->backend, device->info.index, device->info.kind,
                           device->backend->interop->queue_of(context->stream)};
    for (unsigned k = 0; k < kernel->kernel.operands; k++)
        blocks[k] = object_located(where, tiles[k], &bases[k]);

    TaskGuard guard = {bases, kernel->kernel.operands, is_in_graph,
                       task ? task->graph : region_graph(), NULL};

    task_guard_begin(&guard);

    /* A device's thread must not wait for a graph of its own, any more than a worker may. */
    const bool was_inside_task = set_inside_task(true);
    const FLA_Error refusal = swap_last_refusal(FLA_SUCCESS); /* the task's are its own affair */
    const FLA_Error code = device ? kernel->on_cuda(blocks, arguments, where.queue, context->pivot)
                                  : kernel->on_cpu(blocks, arguments);

    swap_last_refusal(refusal);
    set_inside_task(was_inside_task);
    task_guard_end(&guard);
    if (code < FLA_SUCCESS)
        return (Status){code, "the kernel's function returned an error"};
    if (device)
        return with_pivot(status_ok, code, task->first_row); /* its stream may write *pivot */
    *context->pivot = code;
    return status_ok;
}

static Status copy_as_stored(const KernelContext *context, Tile from, Tile to)
{
    from.conj = to.conj = false;
    return context->routines->copy(context->stream, everything, from, to);
}

/* A CUDA function is promised blocks without gaps, but those in a stack of the cache have some. */
static Status call_on_packed(const KernelContext *context, const void *arguments,
                             const Tile tiles[], Tile packed[], Base bases[], FLA_Obj blocks[])
{
    if (!context->task || !context->task->device)
        return call_function(context, arguments, tiles, bases, blocks);

    const Routines *routines = context->routines;
    const unsigned count = context->kernel->operands;
    Status own = status_ok;
    unsigned end = 0; /* of the operands that are ready, or that at least hold workspace */

    for (; end < count && is_ok(own); end++) {
        packed[end] = tiles[end];
        if (!tile_has_gaps(tiles[end]))
            continue;
        packed[end] = tile_packed_like(tiles[end], NULL);
        packed[end].conj = tiles[end].conj;
        own = routines->reserve(context->stream, tile_bytes(tiles[end]), &packed[end].memory);
        if (!is_ok(own))
            break;
        own = copy_as_stored(context, tiles[end], packed[end]);
    }

    const Status status =
        is_ok(own) ? call_function(context, arguments, packed, bases, blocks) : own;

    for (unsigned k = 0; k < end; k++) {
        if (!tile_has_gaps(tiles[k]))
            continue;
        if (is_ok(own) && context->kernel->access[k] != READ)
            own = copy_as_stored(context, packed[k], tiles[k]);
        own = first_error(own, routines->release(context->stream, packed[k].memory));
    }
    return status.code < FLA_SUCCESS ? status : first_error(own, status);
}

static Status run_function(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const unsigned count = context->kernel->operands;

    if (count <= MAX_OPERANDS) {
        Base bases[MAX_OPERANDS];
        FLA_Obj blocks[MAX_OPERANDS];
        Tile packed[MAX_OPERANDS];

        return call_on_packed(context, arguments, tiles, packed, bases, blocks);
    }

    Base *bases = malloc(count * (sizeof(Base) + sizeof(FLA_Obj) + sizeof(Tile)));

    if (!bases)
        return (Status){FLA_OUT_OF_MEMORY, "no memory for the kernel's operands"};

    FLA_Obj *blocks = (FLA_Obj *)(bases + count);
    const Status status =
        call_on_packed(context, arguments, tiles, (Tile *)(blocks + count), bases, blocks);

    free(bases);
    return status;
}

static void check_accesses(Check *check, unsigned count, const FLASH_Access access[])
{
    if (count < 1 || count > FLASH_KERNEL_MAX_BLOCKS)
        refuse(check, FLA_INVALID_VALUE, "count is %u, not from 1 to %d", count,
               FLASH_KERNEL_MAX_BLOCKS);
    check_pointer(check, "access", access);
    for (unsigned k = 0; k < count && !failed(check); k++) {
        if (access[k] < FLASH_ACCESS_READ || access[k] > FLASH_ACCESS_READ_WRITE)
            refuse(check, FLA_INVALID_VALUE,
                   "access[%u] is %d, not FLASH_ACCESS_READ, _WRITE or _READ_WRITE", k, access[k]);
    }
}

static void copy_printably(const char *from, char *to)
{
    for (; *from; from++)
        *to++ = printable(*from);
    *to = '\0';
}

FLA_Error FLASH_Kernel_create(const char *name, unsigned count, const FLASH_Access access[],
                              FLASH_Cpu_function function, FLASH_Kernel *kernel)
{
    Check check = check_call(__func__);

    check_pointer(&check, "name", name);
    if (!failed(&check) && !name[0])
        refuse(&check, FLA_INVALID_VALUE, "name is empty");
    check_accesses(&check, count, access);
    if (!function)
        refuse(&check, FLA_NULL_POINTER, "function is NULL, but any task may have to use the CPU");
    check_pointer(&check, "kernel", kernel);
    if (failed(&check))
        return check.error;

    UserKernel *made = malloc(sizeof *made + count * sizeof access[0] + strlen(name) + 1);

    if (!made)
        return refuse(&check, FLA_OUT_OF_MEMORY, "no memory for the kernel");

    char *own_name = (char *)(made->access + count);

    *made = (UserKernel){{own_name, count, made->access, .needs_cuda = true, .run = run_function},
                         .on_cpu = function};
    memcpy(made->access, access, count * sizeof access[0]);
    copy_printably(name, own_name);
    *kernel = made;
    return FLA_SUCCESS;
}

/* A graph uses a kernel's name until it ends. What a task submits has run already. */
static void await_kernels(const char *function)
{
    if (!inside_task())
        drain_region((WaitCause){function, "tasks may be using the kernel"});
}

FLA_Error FLASH_Kernel_set_cuda_function(FLASH_Kernel kernel, FLASH_Cuda_function function)
{
    Check check = check_call(__func__);

    check_pointer(&check, "kernel", kernel);
    if (failed(&check))
        return check.error;
    await_kernels(__func__);
    kernel->on_cuda = function;
    return FLA_SUCCESS;
}

FLA_Error FLASH_Kernel_free(FLASH_Kernel *kernel)
{
    Check check = check_call(__func__);

    check_pointer(&check, "kernel", kernel);
    if (failed(&check) || !*kernel)
        return check.error;
    await_kernels(__func__);
    free(*kernel);
    *kernel = NULL;
    return FLA_SUCCESS;
}
