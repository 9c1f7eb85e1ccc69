#include "supermatrix/graph/graph.h"

#include "base/hints.h"
#include "base/object.h"
#include "supermatrix/cache/resident_copies.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/exec/runtime_info.h"
#include "supermatrix/sched/late_devices.h"
#include "supermatrix/sched/schedule.h"
#include "supermatrix/sched/scheduler.h"

enum {
    FEWEST_TO_RANK = 128
};

double fewest_flops_to_defer = 4096;

Graph *graph_create(const FailedRanges *inherited)
{
    Graph *graph = malloc(sizeof *graph);

    if (!graph)
        return NULL;
    *graph = (Graph){.used_memory.lock = PTHREAD_MUTEX_INITIALIZER,
                     .inherited = inherited,
                     .failure.status = status_ok};
    runtime_enter();
    if (!ready_create(&graph->ready, pool_size() + 1)) {
        runtime_leave();
        free(graph);
        return NULL;
    }
    observer_start(&graph->observer);
    lock_scheduler();
    add_graph(graph);
    unlock_scheduler();
    return graph;
}

/* If the blocks do not fit in the caches, the order of submission reuses more of them. */
static bool is_ranked(const Graph *graph)
{
    return FLASH_Queue_get_sorting() && graph->device_bytes <= graph->cache_bytes;
}

static void reorder(Graph *graph)
{
    ready_reorder(&graph->ready);
    if (graph->used_devices)
        reorder_device_queues();
}

static void rank(Graph *graph)
{
    graph->unranked = 0;
    if (!is_ranked(graph))
        return;
    rank_tasks(&graph->pending);
    reorder(graph);
}

static void mark_for_devices(Graph *graph, Block *block)
{
    const bool was_ranked = is_ranked(graph);

    block->is_for_devices = true;
    link_neighbours(&graph->blocks, block);
    graph->device_bytes += tile_bytes(block->host);
    if (was_ranked && !is_ranked(graph)) {
        FOR_EACH_LINK (link, graph->pending)
            OWNER(link, Task, link)->rank = 0;
        reorder(graph);
    }
}

/* The devices take the tasks that have not started. The blocks of the others are on the host. */
static SELDOM void let_devices_join(Graph *graph)
{
    graph->expects_devices = false;
    if (!late_devices_pay(graph))
        return;
    FOR_EACH_LINK (link, graph->pending) {
        Task *task = OWNER(link, Task, link);

        if (!suits_late_devices(task))
            continue;
        if (!graph->used_devices)
            graph->cache_bytes = selection_for(task_type(task))->total_cache;
        graph->used_devices = task->may_use_devices = true;
        FOR_EACH_ACCESS (access, task) {
            if (!access->block->is_for_devices)
                mark_for_devices(graph, access->block);
        }
        if (task->views)
            choose_homes_of_views(task);
    }
    rank(graph);
    reschedule_ready_tasks(graph);
}

static void help_until(Graph *graph, size_t unfinished)
{
    if (graph->unranked > 0)
        rank(graph);
    while (!work_for_graph(graph, unfinished))
        let_devices_join(graph);
}

static void prepare_for_devices(Graph *graph, Task *task, const KernelCall *call)
{
    const BlockUse *uses = graph->uses.items;

    for (const BlockUse *use = uses; use < uses + graph->uses.count; use++) {
        const FLA_Obj leaf = call->operands[use->operand];
        ResidentCopies *resident = usable_copies_of(leaf);

        if (resident)
            take_resident_copies(resident, use->block);
        choose_home(use->block, leaf.base->hierarchy);
        if (!use->block->is_for_devices)
            mark_for_devices(graph, use->block);
    }
    if (task->views)
        choose_homes_of_views(task);
}

/* A task that writes nothing is placed by a block that it reads, which then needs an owner too. */
static void deal_turns(Graph *graph, Task *task)
{
    FOR_EACH_ACCESS (access, task) {
        if ((access->writes || access == output_of(task)) && access->block->turn == 0)
            access->block->turn = ++graph->turns;
    }
}

static void enqueue(Graph *graph, Task *task, const KernelCall *call)
{
    task->graph = graph;
    task->sequence = ++graph->submitted;
    task->call = graph->calls;
    if (graph->ready.own)
        deal_turns(graph, task);
    if (task->late_devices_need && graph->used_devices)
        task->may_use_devices = suits_late_devices(task);
    else if (task->late_devices_need)
        graph->expects_devices = true;
    if (task->may_use_devices)
        prepare_for_devices(graph, task, call);
    task->rank = is_ranked(graph) ? (float)task->flops : 0;

    graph->used_devices |= task->may_use_devices;
    graph->unfinished++;
    list_append(&graph->pending, &task->link);
    if (graph->observer.is_on)
        record_edges(&graph->observer.recorded, task);
    enqueue_accesses(task);

    /* Ranking visits every pending task, so it waits for a share of them to be new. */
    if (++graph->unranked >= max_dim(FEWEST_TO_RANK, graph->unfinished / 2))
        rank(graph);
}

/* The leaf's numbers as a block holds them, and in `flags` how the leaf sees those. */
static inline Tile block_tile(const FLA_Obj *leaf, unsigned *flags)
{
    const Tile stored = stored_tile(*leaf);
    const bool flip = tile_runs_by_rows(stored);

    *flags = leaf->flags ^ (flip ? VIEW_TRANSPOSED : 0);
    return flip ? tile_transposed(stored) : stored;
}

/* Returns NULL if there is no memory. */
static SELDOM Block *create_block(Graph *graph, const FLA_Obj *leaf)
{
    const Tile host = block_tile(leaf, &(unsigned){0});
    BlockName name;
    Block *block =
        name_block(&graph->matrices, *leaf, &name) ? add_block(&graph->blocks, graph, host) : NULL;

    if (block) {
        block->name = name;
        block->is_poisoned = graph->inherited && overlaps_failed_range(graph->inherited, host);
    }
    return block;
}

/* These two return false if there is no memory. */
static bool use_leaf(Graph *graph, unsigned operand, const FLA_Obj *leaf)
{
    BlockUse *use = array_add(&graph->uses, sizeof *use);

    if (!use)
        return false;
    use->operand = operand;
    use->block = look_up_block(&graph->blocks, block_tile(leaf, &use->flags));
    if (!use->block)
        use->block = create_block(graph, leaf);
    return use->block != NULL;
}

/* The top left leaf comes first, and the bottom right one last. */
static bool use_view(Graph *graph, unsigned operand, FLA_Obj A)
{
    if (is_leaf(A))
        return use_leaf(graph, operand, &A);
    for (dim_t k = 0; k < A.m * A.n; k++) {
        if (!use_view(graph, operand, block_at(A, k % rows(A), k / rows(A))))
            return false;
    }
    return true;
}

/* The last block decides. Multiples of these two numbers spread evenly over any shape of blocks. */
static bool is_left_to_cpu(const Graph *graph, double cpu_share)
{
    if (cpu_share == 0 || cpu_share == 1)
        return cpu_share == 1;

    const BlockUse *uses = graph->uses.items;
    const BlockName name = uses[graph->uses.count - 1].block->name;
    const double position = 0.5 + 0.7548777 * name.row + 0.5698403 * name.column;

    return position - floor(position) < cpu_share;
}

/*
 * A tiny task ends sooner than another thread could take it. If nothing else is pending, the
 * submitter runs it at once. A graph that is being studied, or has a policy, defers every task.
 */
static bool is_undeferred(const Graph *graph, const Task *task)
{
    return graph->unfinished == 1 && task->flops < fewest_flops_to_defer &&
           task->kernel->multiplications && !graph->used_devices && !graph->expects_devices &&
           !graph->observer.is_on && !has_policy(&graph->ready);
}

FLATTENED bool graph_submit(Graph *graph, const char *function, const KernelCall *call,
                            Placement placement, int priority)
{
    graph->uses.count = 0;
    for (unsigned k = 0; k < call->kernel->operands; k++) {
        const FLA_Obj *A = &call->operands[k];

        if (!(is_leaf(*A) ? use_leaf(graph, k, A) : use_view(graph, k, *A)))
            return false;
    }

    const bool may_use_devices = !is_left_to_cpu(graph, placement.cpu_share);

    if (may_use_devices && !graph->used_devices)
        graph->cache_bytes = copy_selection(call->operands[0].base->datatype).total_cache;

    lock_scheduler();
    if (graph->observer.is_on)
        observe_pause(&graph->observer);
    if (graph->unfinished >= WINDOW) {
        const WaitCause cause = wait_cause(); /* the functions of tasks make calls of their own */

        help_until(graph, WINDOW * 3 / 4);
        set_wait_cause(cause);
    }

    Task *task = task_create(&graph->spare, call, graph->uses.items, graph->uses.count);

    if (task) {
        task->function = function;
        task->priority = priority;
        task->may_use_devices = may_use_devices;
        task->late_devices_need = placement.late_devices_need;
        enqueue(graph, task, call);
        if (is_undeferred(graph, task))
            run_ready_task(graph, 0);
    }
    unlock_scheduler();
    return task != NULL;
}

Failure graph_finish(Graph *graph, FailedRanges *ranges)
{
    lock_scheduler();
    help_until(graph, 0);
    keep_resident_copies(graph);
    if (graph->used_devices)
        restore_device_capacities();
    remove_graph(graph);
    unlock_scheduler();
    observer_finish(&graph->observer);
    runtime_leave();

    const Failure failure = graph->failure;

    if (ranges && (ranges->tiles.count > 0 || !is_ok(failure.status)))
        update_failed_ranges(ranges, &graph->blocks);
    while (graph->spare.first)
        free(OWNER(list_pop(&graph->spare), Task, link));
    free(graph->ready.own);
    range_tree_free(&graph->used_memory);
    free_block_table(&graph->blocks);
    free_matrices(&graph->matrices);
    free(graph->uses.items);
    free(graph);
    return failure;
}

/* A call may sweep from its last block to its first, but it reports its first failed pivot. */
static bool comes_before(Failure a, Failure b)
{
    if (a.call == b.call && a.status.code >= 0 && b.status.code >= 0)
        return a.status.code < b.status.code;
    return a.sequence < b.sequence;
}

void graph_note_failure(Graph *graph, Failure failure)
{
    if (is_ok(graph->failure.status) || comes_before(failure, graph->failure))
        graph->failure = failure;
}
