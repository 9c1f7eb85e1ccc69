#include "supermatrix/graph/region.h"

#include <pthread.h>

#include "base/check.h"
#include "base/drop_in.h"
#include "base/error.h"
#include "base/settings.h"
#include "supermatrix/graph/aliasing.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/sched/scheduler.h"

static _Thread_local struct {
    unsigned depth;
    unsigned least_depth;       /* a variant cannot end the regions around it */
    FLA_Error failure;          /* the first of the open region */
    FailedRanges failed_ranges; /* of its finished graphs */
    Graph *graph;               /* NULL when no task is pending */
    const Deferred *deferred;   /* or NULL */
    unsigned calls;             /* that this thread is inside, or waits for */
    int priority;               /* of the tasks that it submits */
    double began, graph_began;  /* on FLA_Clock */
    double total_time, parallel_time;
} region = {.failure = FLA_SUCCESS};

static const Status no_memory = {FLA_OUT_OF_MEMORY, "no memory for the task graph"};

static pthread_key_t thread_exit;
static bool sees_thread_exit;

static void end_with_thread(void *unused)
{
    (void)unused;
    abandon_region((WaitCause){"pthread_exit", "the thread ends"});
}

static void create_exit_key(void)
{
    sees_thread_exit = pthread_key_create(&thread_exit, end_with_thread) == 0;
}

/* The call in progress, with this reason unless it has given its own. */
static WaitCause because(const char *reason)
{
    const WaitCause cause = wait_cause();

    return (WaitCause){cause.function, cause.reason ? cause.reason : reason};
}

static void await_deferred(Tile memory, Intent intent)
{
    if (region.deferred && region.deferred->conflicts(memory, intent))
        region_finish_deferred();
}

static void await_memory(Tile memory, Intent intent)
{
    if (inside_task())
        return;
    await_deferred(memory, intent);
    if (region.graph && range_tree_conflicts(&region.graph->used_memory,
                                             (MemoryRange){memory, NULL, intent}, false))
        drain_region(because(intent == TO_WRITE
                                 ? "it writes, outside any task, memory that tasks use"
                                 : "it reads, outside any task, memory that tasks write"));
    if (intent == TO_WRITE)
        forget_failed_ranges(&region.failed_ranges, memory);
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

    Graph *graph = graph_create(joins_region ? &region.failed_ranges : NULL);

    if (!graph)
        return false;

    /* Starting may warn, and the handler may submit tasks. */
    while (region.graph)
        drain_region(because("the error handler submitted tasks while it started"));
    region.graph = graph;
    if (region.depth == 0)
        start_clocks();
    region.graph_began = FLA_Clock();
    set_thread_awaiter(await_memory);
    return true;
}

FLA_Error region_finish_graph(WaitCause cause)
{
    if (!region.graph)
        return FLA_SUCCESS;

    const bool region_goes_on = region.graph->inherited && region.depth > 0;

    if (cause.function && region.graph->observer.is_on)
        observe_barrier(&region.graph->observer, cause);
    region.calls++;
    const Failure failure =
        graph_finish(region.graph, region_goes_on ? &region.failed_ranges : NULL);
    region.calls--;

    region.parallel_time += FLA_Clock() - region.graph_began;
    region.total_time = FLA_Clock() - region.began;
    set_thread_awaiter(region.failed_ranges.tiles.count > 0 || region.deferred ? await_memory
                                                                               : NULL);
    region.graph = NULL;
    report_unwritten_records();
    if (failure.status.code < FLA_SUCCESS)
        report(failure.status.code, failure.function, "%s failed: %s%s", failure.step,
               failure.status.cause,
               drop_in_call
                   ? ""
                   : ". The output of this call, and of those that depend on it, is undefined");
    if (region.failed_ranges.has_lost_some) {
        region.failed_ranges.has_lost_some = false;
        report(
            FLA_WARNING, "FLASH_Queue_begin",
            "no memory to remember what a failure left undefined, so tasks that read it may run");
    }
    return failure.status.code;
}

void keep_region_failure(FLA_Error status)
{
    if (region.failure == FLA_SUCCESS)
        region.failure = status;
}

/* The pending tasks are the program's, even if it is the drop-in that waits for them. */
void drain_region(WaitCause cause)
{
    const DropInCall *call = triflame_swap_drop_in_call(NULL);

    keep_region_failure(region_finish_graph(cause));
    drop_in_call = call;
}

void region_defer(const Deferred *work)
{
    region.deferred = work;
    set_thread_awaiter(await_memory);
}

void region_finish_deferred(void)
{
    const Deferred *work = region.deferred;

    if (!work || inside_task())
        return;
    region.deferred = NULL;
    drain_region(because("the distributed calls of its region must run"));
    keep_region_failure(work->finish());
}

static FLA_Error close_region(WaitCause cause)
{
    region_finish_deferred();
    drain_region(cause);

    const FLA_Error failure = region.failure;

    region.depth = region.least_depth = 0;
    region.failure = FLA_SUCCESS;
    free_failed_ranges(&region.failed_ranges);
    set_thread_awaiter(NULL);
    return failure;
}

void abandon_region(WaitCause cause)
{
    close_region(cause);
    region.priority = 0;
}

void FLASH_Queue_begin(void)
{
    if (region.depth++ == 0)
        start_clocks();
}

FLA_Error FLASH_Queue_end(void)
{
    Check check = {__func__, .error = FLA_SUCCESS};

    if (region.depth <= region.least_depth)
        return refuse(&check, FLA_NO_OPEN_REGION, "this thread has no FLASH_Queue_begin to match");
    if (--region.depth > 0 || inside_task())
        return FLA_SUCCESS;

    const FLA_Error failure = close_region(no_barrier);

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

void FLASH_Queue_set_priority(int priority)
{
    if (!inside_task())
        region.priority = priority;
}

int FLASH_Queue_get_priority(void)
{
    return region.priority;
}

Graph *region_graph(void)
{
    return region.graph;
}

bool inside_region(void)
{
    return region.depth > 0 && !inside_task();
}

FLA_Error region_failure(void)
{
    return inside_region() ? region.failure : FLA_SUCCESS;
}

FLA_Error FLASH_Queue_enable(void)
{
    if (!inside_region())
        set_queue_enabled(true);
    return inside_region() ? FLA_FAILURE : FLA_SUCCESS;
}

FLA_Error FLASH_Queue_disable(void)
{
    if (!inside_region())
        set_queue_enabled(false);
    return inside_region() ? FLA_FAILURE : FLA_SUCCESS;
}

InnerRegion enter_inner_region(bool is_separate)
{
    const InnerRegion entered = {is_separate, region.failure, region.least_depth};

    region.least_depth = ++region.depth;
    if (is_separate)
        region.failure = FLA_SUCCESS;
    return entered;
}

Status leave_inner_region(InnerRegion entered)
{
    const Status inner = {entered.is_separate ? region.failure : FLA_SUCCESS, NULL};
    const Status unmatched = {FLA_INVALID_VALUE, "the variant left a FLASH_Queue_begin unmatched"};
    const bool is_balanced = region.depth <= region.least_depth;

    if (entered.is_separate)
        region.failure = entered.outer_failure;
    if (region.depth > 0)
        region.depth = region.least_depth - 1;
    if (region.depth == 0)
        free_failed_ranges(&region.failed_ranges);
    region.least_depth = region.depth > 0 ? entered.outer_least_depth : 0;
    return is_balanced ? inner : first_error(inner, unmatched);
}

void note_call(bool is_starting)
{
    region.calls = is_starting ? region.calls + 1 : region.calls - 1;
}

bool inside_call(void)
{
    return region.calls > 0;
}

static MemoryRange range_of_operand(Operands operands, unsigned k)
{
    return range_of(operands.objects[k], operands.access[k] == READ ? TO_READ : TO_WRITE);
}

/* Whether the operands use memory of pending tasks in a way that dependencies cannot order. */
static bool aliases_pending_tasks(Operands operands)
{
    for (unsigned k = 0; k < operands.count; k++) {
        if (range_tree_conflicts(&region.graph->used_memory, range_of_operand(operands, k), true))
            return true;
    }
    return false;
}

Status region_admit(Operands operands, bool joins_region)
{
    for (unsigned k = 0; k < operands.count && region.deferred; k++)
        await_deferred(footprint(operands.objects[k]),
                       operands.access[k] == READ ? TO_READ : TO_WRITE);
    while (region.graph && (!joins_region || aliases_pending_tasks(operands)))
        drain_region(because(joins_region
                                 ? "its blocks overlap blocks of another shape that tasks use"
                                 : "it needs a graph of its own"));
    if (!region.graph && !open_graph(joins_region))
        return no_memory;
    region.graph->calls++;
    for (unsigned k = 0; k < operands.count; k++) {
        if (!range_tree_add(&region.graph->used_memory, range_of_operand(operands, k))) {
            drain_region(because(no_memory.cause));
            return no_memory;
        }
        if (!joins_region && operands.access[k] != READ)
            forget_failed_ranges(&region.failed_ranges, footprint(operands.objects[k]));
    }
    return status_ok;
}

Status region_submit(const char *function, const KernelCall *call, Placement placement)
{
    const int priority = region.priority + (call->is_urgent && region.priority < INT_MAX);

    return graph_submit(region.graph, function, call, placement, priority) ? status_ok : no_memory;
}
