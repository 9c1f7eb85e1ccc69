#include "supermatrix/graph/region.h"

#include <pthread.h>

#include "backends/cpu/cpu.h"
#include "backends/cpu/openblas.h"
#include "base/drop_in.h"
#include "base/error.h"
#include "supermatrix/device/backends.h"
#include "supermatrix/exec/dry_run.h"
#include "supermatrix/graph/aliasing.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/sched/scheduler.h"

static _Thread_local struct {
    unsigned depth;
    FLA_Error failure;    /* the first of the open region */
    FailedRanges failed;  /* of its finished graphs */
    Graph *graph;         /* NULL when no task is pending */
    Claims *claims;       /* of that graph's tasks */
    Operation *operation; /* the innermost */
    bool is_draining;
    double began, graph_began; /* on FLA_Clock */
    double total_time, parallel_time;
} region = {.failure = FLA_SUCCESS};

static const Status no_memory = {FLA_OUT_OF_MEMORY, "no memory for the task graph"};

static pthread_key_t thread_exit;
static bool sees_thread_exit;

static void end_with_thread(void *unused)
{
    (void)unused;
    abandon_region();
}

static void create_exit_key(void)
{
    sees_thread_exit = pthread_key_create(&thread_exit, end_with_thread) == 0;
}

static void await_memory(Tile memory, Intent intent)
{
    if (inside_task())
        return;
    if (region.graph && claims_forbid(region.claims, memory, intent))
        drain_region();
    if (intent == TO_WRITE)
        forget_failed_ranges(&region.failed, memory);
}

static void start_clocks(void)
{
    region.began = FLA_Clock();
    region.total_time = region.parallel_time = 0;
}

static bool open_graph(bool joins_region)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, create_exit_key);
    if (sees_thread_exit && pthread_setspecific(thread_exit, &region) != 0)
        return false;

    Claims *claims = malloc(sizeof *claims);
    Graph *graph = claims ? graph_create(joins_region ? &region.failed : NULL) : NULL;

    if (!graph) {
        free(claims);
        return false;
    }

    /* Starting may warn, and the handler may submit tasks. */
    while (region.graph)
        drain_region();
    region.graph = graph;
    region.claims = claims;
    if (region.depth == 0)
        start_clocks();
    region.graph_began = FLA_Clock();
    region.claims->count = 0;
    set_awaiter(await_memory);
    return true;
}

static FLA_Error close_graph(void)
{
    if (!region.graph)
        return FLA_SUCCESS;

    const bool region_goes_on = region.graph->inherited && region.depth > 0;

    region.is_draining = true;
    const Failure failure = graph_finish(region.graph, region_goes_on ? &region.failed : NULL);
    region.is_draining = false;

    region.parallel_time += FLA_Clock() - region.graph_began;
    region.total_time = FLA_Clock() - region.began;
    set_awaiter(region.failed.tiles.count > 0 ? await_memory : NULL);
    free(region.claims);
    region.graph = NULL;
    report_unwritten_records();
    if (failure.status.code < FLA_SUCCESS)
        report(failure.status.code, failure.function, "%s failed: %s%s", failure.step,
               failure.status.cause,
               drop_in_call
                   ? ""
                   : ". The output of this call, and of those that depend on it, is undefined");
    if (region.failed.has_lost_some) {
        region.failed.has_lost_some = false;
        report(
            FLA_WARNING, "FLASH_Queue_begin",
            "no memory to remember what a failure left undefined, so tasks that read it may run");
    }
    return failure.status.code;
}

static void keep_failure(FLA_Error status)
{
    if (region.failure == FLA_SUCCESS)
        region.failure = status;
}

/* The pending tasks are the program's, even if it is the drop-in that waits for them. */
void drain_region(void)
{
    const DropInCall *call = triflame_swap_drop_in_call(NULL);

    keep_failure(close_graph());
    drop_in_call = call;
}

static FLA_Error close_region(void)
{
    drain_region();

    const FLA_Error failure = region.failure;

    region.depth = 0;
    region.failure = FLA_SUCCESS;
    free_failed_ranges(&region.failed);
    set_awaiter(NULL);
    return failure;
}

void abandon_region(void)
{
    close_region();
}

void FLASH_Queue_begin(void)
{
    if (region.depth++ == 0)
        start_clocks();
}

FLA_Error FLASH_Queue_end(void)
{
    if (region.depth == 0)
        return report(FLA_NO_OPEN_REGION, __func__,
                      "this thread has no FLASH_Queue_begin to match");
    if (--region.depth > 0 || inside_task())
        return FLA_SUCCESS;

    const FLA_Error failure = close_region();

    region.total_time = FLA_Clock() - region.began;
    return failure;
}

double FLASH_Queue_get_total_time(void)
{
    return region.total_time;
}

double FLASH_Queue_get_parallel_time(void)
{
    return region.parallel_time;
}

bool region_uses_devices(void)
{
    return region.graph && region.graph->used_devices;
}

const Claims *region_claims(void)
{
    return region.graph ? region.claims : NULL;
}

bool inside_region(void)
{
    return region.depth > 0 && !inside_task();
}

FLA_Error region_failure(void)
{
    return inside_region() ? region.failure : FLA_SUCCESS;
}

bool inside_operation(void)
{
    return region.operation || region.is_draining;
}

static bool makes_tasks(const Operation *operation)
{
    return operation->route == ROUTE_CPU || operation->route == ROUTE_DEVICES;
}

static Intent intent_of(const Operation *operation, unsigned k, unsigned count)
{
    if (operation->access)
        return operation->access[k] & FLASH_ACCESS_WRITE ? TO_WRITE : TO_READ;
    return operation->writes_all || k + 1 == count ? TO_WRITE : TO_READ;
}

static Status claim_operands(const Operation *operation, const FLA_Obj operands[], unsigned count)
{
    Claim wanted[MAX_TASK_OPERANDS];

    for (unsigned k = 0; k < count; k++)
        wanted[k] = claim_for(operands[k], intent_of(operation, k, count));

    /* A call that answers for itself needs a graph of its own, so that the failure is its own. */
    while (region.graph && !(operation->joins_region && claims_admit(region.claims, wanted, count)))
        drain_region();
    if (!region.graph && !open_graph(operation->joins_region))
        return no_memory;
    region.graph->calls++;
    for (unsigned k = 0; k < count; k++) {
        claims_add(region.claims, wanted[k]);
        if (!operation->joins_region && wanted[k].intent == TO_WRITE)
            forget_failed_ranges(&region.failed, footprint(operands[k]));
    }
    return status_ok;
}

static Status begin_stream_call(Operation *operation, const FLA_Obj operands[], unsigned count)
{
    void *queues[MAX_OPERANDS] = {NULL};
    unsigned used = 0;

    if (backends_are_abandoned())
        return (Status){FLA_DEVICE_UNAVAILABLE,
                        "the child of a fork cannot use its parent's devices"};
    for (unsigned k = 0; k < count; k++) {
        if (!is_empty(operands[k]) || k + 1 == count)
            queues[used++] = operands[k].base->location.queue;
    }
    return stream_call_begin(&operation->stream_call, operation->backend, operation->device, queues,
                             used);
}

void operation_begin(Operation *operation, const FLA_Obj operands[], unsigned count)
{
    operation->outer = region.operation;
    region.operation = operation;
    operation->joins_region &= inside_region();
    operation->status = first_error(operation->status, openblas_load());
    if (!is_ok(operation->status)) {
        operation->route = ROUTE_INLINE;
    } else if (makes_tasks(operation)) {
        operation->status = claim_operands(operation, operands, count);
    } else {
        for (unsigned k = 0; k < count; k++)
            await_object(operands[k], intent_of(operation, k, count));
    }
    if (operation->route == ROUTE_STREAM) {
        operation->status = begin_stream_call(operation, operands, count);
        operation->route = is_ok(operation->status) ? ROUTE_STREAM : ROUTE_INLINE;
    }
}

static bool fits_blas(FLA_Obj A)
{
    return A.m <= INT_MAX && A.n <= INT_MAX;
}

/* The multiples of these two numbers spread evenly over any rectangle or triangle of blocks. */
static bool is_for_devices(const Operation *operation, FLA_Obj output)
{
    if (operation->route != ROUTE_DEVICES || operation->cpu_share == 0)
        return operation->route == ROUTE_DEVICES;

    const double lot =
        0.5 + 0.7548777 * block_index(output, ROWS) + 0.5698403 * block_index(output, COLUMNS);

    return lot - floor(lot) >= operation->cpu_share;
}

Status run_directly(const Routines *routines, const Kernel *kernel, const Arguments *arguments,
                    const Tile tiles[])
{
    openblas_enter_for(kernel->multiplications ? kernel->multiplications(tiles) : 0);

    const Status status = run_on_cpu(routines, kernel, arguments, tiles);

    openblas_leave();
    return status;
}

/*
 * With no memory for a task, an operation fails. One for the drop-in has a graph to itself, so it
 * finishes that, and goes on without tasks. Tells whether it does.
 */
static bool goes_on_inline(Operation *operation)
{
    if (!drop_in_call) {
        operation->status = no_memory;
        return false;
    }
    operation->route = ROUTE_INLINE;
    operation->status = (Status){close_graph(), "a task failed"};
    report(no_memory.code, operation->function, "%s", no_memory.cause);
    return is_ok(operation->status);
}

void submit(const Kernel *kernel, Arguments arguments, const FLA_Obj operands[])
{
    Operation *operation = region.operation;
    Tile tiles[MAX_TASK_OPERANDS];

    for (unsigned k = 0; k < kernel->operands; k++) {
        if (!fits_blas(operands[k]))
            operation->status = first_error(
                operation->status,
                (Status){FLA_SIZE_TOO_LARGE, "a block has more than 2^31 - 1 rows or columns"});
    }
    if (!is_ok(operation->status))
        return;
    if (makes_tasks(operation)) {
        const KernelCall call = {operation->function, kernel, &arguments, operands,
                                 is_for_devices(operation, operands[kernel->operands - 1])};

        if (graph_submit(region.graph, call) || !goes_on_inline(operation))
            return;
    }
    for (unsigned k = 0; k < kernel->operands; k++)
        tiles[k] = tile_of(operands[k]);
    if (operation->route == ROUTE_STREAM)
        operation->status = stream_call_run(&operation->stream_call, kernel, &arguments, tiles);
    else if (operation->route == ROUTE_REHEARSAL)
        operation->most_packed =
            max_dim(operation->most_packed, packed_bytes(kernel, &arguments, tiles));
    else
        operation->status =
            run_directly(operation->route == ROUTE_PLAIN ? &plain_routines : tuned_routines(),
                         kernel, &arguments, tiles);
}

void await_pivots(void)
{
    Operation *operation = region.operation;

    if (operation->route == ROUTE_STREAM && is_ok(operation->status))
        operation->status = stream_call_read_pivots(&operation->stream_call);
}

FLA_Error operation_end(Operation *operation)
{
    if (operation->route == ROUTE_STREAM)
        operation->status =
            first_error(operation->status, stream_call_end(&operation->stream_call));

    const Status own = operation->status;
    FLA_Error status = FLA_SUCCESS;

    /* Any failure among the tasks already submitted comes before the operation's own. */
    if (operation->joins_region ? !is_ok(own) : makes_tasks(operation))
        status = close_graph();
    region.operation = operation->outer;
    if (own.code < FLA_SUCCESS)
        report(own.code, operation->function, "%s", own.cause);
    if (status == FLA_SUCCESS)
        status = own.code;
    if (!operation->joins_region)
        return status;
    keep_failure(status);
    return FLA_SUCCESS;
}
