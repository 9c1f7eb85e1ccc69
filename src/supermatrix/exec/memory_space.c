#include "supermatrix/exec/memory_space.h"

#include "base/leaves.h"
#include "base/memory.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/exec/executor.h"
#include "supermatrix/exec/stream_call.h"
#include "supermatrix/sched/cost_model.h"
#include "supermatrix/sched/scheduler.h"

enum {
    SMALL_BYTES = 64 << 10 /* an array of less is not worth aligning */
};

static const double more_than_any_device = 0x1p50; /* bytes */
static const double flops_per_byte = 4;            /* of a typical pass over tall matrices */

static Status enter(MemorySpace space, StreamCall *call)
{
    return stream_call_begin(call, space.where.backend, space.where.device, &space.where.queue, 1,
                             MUST_WAIT);
}

static Status reserve(MemorySpace space, double bytes, void **memory)
{
    StreamCall call;
    void *reserved = NULL;
    Status status = bytes > more_than_any_device ? (Status){FLA_OUT_OF_MEMORY, "out of memory"}
                                                 : enter(space, &call);

    if (!is_ok(status))
        return status;
    status =
        call.backend->routines->reserve(call.handle->stream, max_dim((size_t)bytes, 1), &reserved);
    *memory = is_ok(status) ? reserved : NULL;
    return first_error(status, stream_call_end(&call));
}

static Status release(MemorySpace space, void *memory)
{
    StreamCall call;
    Status status = memory ? enter(space, &call) : status_ok;

    if (!memory || !is_ok(status))
        return status;
    status = call.backend->routines->release(call.handle->stream, memory);
    return first_error(status, stream_call_end(&call));
}

static FLA_Error run_on_objects(MemorySpace space, Waiting waiting, const Kernel *kernel,
                                const void *arguments, const FLA_Obj operands[])
{
    Call call = {space.check->function, is_device(space) ? &stream_executor : &inline_executor,
                 status_ok, .stream = {space.where.backend, .device = space.where.device},
                 .waiting = waiting};

    begin_call(&call, (Operands){kernel->operands, operands, kernel->access});
    submit_kernel(&call, &(KernelCall){kernel, operands, .arguments = arguments});

    const FLA_Error status = end_call(&call);

    if (status < FLA_SUCCESS)
        keep(space.check, status);
    return status;
}

static FLA_Error run_on_tiles(MemorySpace space, Waiting waiting, const Kernel *kernel,
                              const void *arguments, const Tile tiles[])
{
    Base bases[MAX_OPERANDS];
    FLA_Obj operands[MAX_OPERANDS];

    for (unsigned k = 0; k < kernel->operands; k++) {
        operands[k] = object_located(space.where, tiles[k], &bases[k]);
        operands[k] = tiles[k].conj ? conjugated(operands[k]) : operands[k];
    }
    return failed(space.check) ? space.check->error
                               : run_on_objects(space, waiting, kernel, arguments, operands);
}

FLA_Error space_run(MemorySpace space, const Kernel *kernel, const void *arguments,
                    const Tile tiles[])
{
    return run_on_tiles(space, MUST_WAIT, kernel, arguments, tiles);
}

void space_queue(MemorySpace space, const Kernel *kernel, const void *arguments, const Tile tiles[])
{
    run_on_tiles(space, NEED_NOT_WAIT, kernel, arguments, tiles);
}

/* A device's pool keeps what this gives back, so the allocations that follow will find it. */
bool space_has_room(MemorySpace space, double bytes)
{
    void *memory = NULL;
    const Status status = reserve(space, bytes, &memory);

    return is_ok(first_error(status, release(space, memory)));
}

/* The first of equals, or NULL if none has room. */
static const DeviceInfo *fastest_with_room(const RuntimeInfo *info, Precision precision,
                                           double bytes)
{
    const DeviceInfo *best = NULL;
    double most = 0;

    for (unsigned k = 0; k < info->device_count; k++) {
        const DeviceInfo *device = &info->devices[k];
        const double rate = device->facts.rates[precision];

        if (rate > most && bytes <= (double)device->cache_bytes) {
            best = device;
            most = rate;
        }
    }
    return best;
}

static bool beats_cores(const DeviceInfo *device, unsigned threads, Precision precision)
{
    const Selection alone = {.count = 1, .total_rate = device->facts.rates[precision]};

    return devices_beat_cores(&alone, threads, precision, flops_per_byte, 1);
}

static Status find_private_queue(Location *where)
{
    const Interop *interop = where->backend->interop;
    ThreadState saved;

    if (!interop->private_queue)
        return status_ok;

    Status status = interop->enter_device(where->device, &saved);

    if (!is_ok(status))
        return status;
    status = interop->private_queue(where->device, &where->queue);
    return first_error(status, interop->leave_device(saved));
}

MemorySpace space_by_settings(Check *check, FLA_Datatype type, double bytes, bool pays)
{
    const DeviceChoice choice = backends_are_abandoned() ? DEVICES_NONE : preferred_devices();
    MemorySpace space = host_space(check);
    RuntimeInfo info;

    if (failed(check) || choice == DEVICES_NONE || (choice == DEVICES_AUTO && !pays) ||
        inside_task() || !FLASH_Queue_get_enabled())
        return space;

    const Status status = start_devices();

    if (!is_ok(status)) {
        check_status(check, choice == DEVICES_NAMED ? status : status_ok);
        return host_space(check);
    }
    get_runtime_info(&info);

    const DeviceInfo *device = fastest_with_room(&info, precision_of(type), bytes);

    if (!device ||
        (choice == DEVICES_AUTO && !beats_cores(device, info.threads, precision_of(type))) ||
        !is_ok(backend_alone(device->kind, &space.where.backend)) ||
        !space.where.backend->interop || !space.where.backend->routines->multivector)
        return host_space(check);
    space.where.device = device->index;
    space.where.kind = device->kind;
    return is_ok(find_private_queue(&space.where)) && space_has_room(space, bytes)
               ? space
               : host_space(check);
}

void name_space(MemorySpace space, char *name, size_t size)
{
    if (is_device(space))
        snprintf(name, size, "%s:%d", kind_name(space.where.kind), space.where.device);
    else
        snprintf(name, size, "cpu");
}

Tile space_allocate(MemorySpace space, FLA_Datatype type, dim_t m, dim_t n, const char *use)
{
    const double bytes = (double)m * (double)n * (double)type_size(type);

    if (!is_device(space))
        return (bytes < SMALL_BYTES ? allocate_tile : allocate_streamed_tile)(space.check, type, m,
                                                                              n, use);

    Tile A = tile_packed(type, m, n, NULL);
    const Status status = failed(space.check) ? status_ok : reserve(space, bytes, &A.memory);

    if (!is_ok(status))
        refuse(space.check, status.code, "cannot allocate %s on the device for %s: %s",
               amount(bytes).text, use, status.cause);
    return A;
}

void space_free(MemorySpace space, Tile A)
{
    if (is_device(space))
        check_status(space.check, release(space, A.memory));
    else
        free(A.memory);
}

Tile space_mirror(MemorySpace space, Tile A, const char *use)
{
    if (!is_device(space))
        return A;

    const Tile mirror = tile_runs_by_rows(A)
                            ? tile_transposed(space_allocate(space, A.type, A.n, A.m, use))
                            : space_allocate(space, A.type, A.m, A.n, use);

    space_put(space, object_over(A, &(Base){0}), mirror);
    return mirror;
}

void space_drop(MemorySpace space, Tile mirror)
{
    if (is_device(space))
        space_free(space, mirror);
}

void space_wait(MemorySpace space)
{
    StreamCall call;

    if (failed(space.check) || check_status(space.check, enter(space, &call)) != FLA_SUCCESS)
        return;
    check_status(space.check, call.backend->finish(call.handle->stream));
    check_status(space.check, stream_call_end(&call));
}

static void transfer(MemorySpace space, Intent on_host, Tile host, Tile device)
{
    StreamCall call;

    if (failed(space.check) || check_status(space.check, enter(space, &call)) != FLA_SUCCESS)
        return;
    check_status(space.check, copy_and_wait(&call, on_host == TO_READ, host, device));
    check_status(space.check, stream_call_end(&call));
}

static bool travels_as_it_is(FLA_Obj A, FLA_Datatype type)
{
    return is_leaf(A) && A.base->datatype == type && !tile_of(A).conj &&
           tile_span(tile_of(A)) == tile_bytes(tile_of(A));
}

static void cross_link(MemorySpace space, Intent on_host, FLA_Obj A, Tile device)
{
    if (travels_as_it_is(A, device.type)) {
        await_object(A, on_host);
        transfer(space, on_host, tile_of(A), device);
        return;
    }

    const bool by_rows = tile_runs_by_rows(device);
    const Tile shape = by_rows ? tile_transposed(device) : device;
    const Tile copy = allocate_tile(space.check, shape.type, shape.m, shape.n, "a copy in transit");
    const Tile host = by_rows ? tile_transposed(copy) : copy;

    if (!failed(space.check) && on_host == TO_READ)
        copy_object_to_tile(0, 0, A, host);
    transfer(space, on_host, host, device);
    if (!failed(space.check) && on_host == TO_WRITE)
        copy_tile_to_object(host, 0, 0, A);
    free(copy.memory);
}

void space_put(MemorySpace space, FLA_Obj from, Tile to)
{
    if (failed(space.check) || tile_is_empty(to))
        return;
    if (!is_device(space))
        copy_object_to_tile(0, 0, from, to);
    else if (is_on_device(from))
        run_on_objects(space, MUST_WAIT, &copy_kernel, NULL,
                       (FLA_Obj[]){from, object_located(space.where, to, &(Base){0})});
    else
        cross_link(space, TO_READ, from, to);
}

void space_get(MemorySpace space, Tile from, FLA_Obj to)
{
    if (failed(space.check) || tile_is_empty(from))
        return;
    if (!is_device(space))
        copy_tile_to_object(from, 0, 0, to);
    else if (is_on_device(to))
        run_on_objects(space, MUST_WAIT, &copy_kernel, NULL,
                       (FLA_Obj[]){object_located(space.where, from, &(Base){0}), to});
    else
        cross_link(space, TO_WRITE, to, from);
}
