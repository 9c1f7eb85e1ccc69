/* Which device runs a task. */
#include "supermatrix/cache/workspace.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/sched/schedule.h"

/* A block is usually updated many times, so moving it counts as so many transfers. */
static const double transfers_to_move_output = 64;

enum {
    /*
     * The weight of the fastest device. Cards that differ only a little in their clocks are alike.
     */
    FULL_WEIGHT = 16
};

/*
 * Whether one owner's next turn comes before that of another with a lower number. An owner's
 * turns are evenly spaced, and each is in the middle of its interval. Ties go back and forth, since
 * the work on a triangle's blocks grows steadily along each side.
 */
static bool goes_first(dim_t turns, dim_t weight, dim_t other_turns, dim_t other_weight)
{
    const dim_t time = (2 * turns + 1) * other_weight;
    const dim_t other_time = (2 * other_turns + 1) * weight;

    return time == other_time ? turns % 2 == 1 : time < other_time;
}

/* Who gets that index, when indices are dealt in proportion to the weights. Not all are zero. */
static unsigned dealt_to(dim_t index, const dim_t weights[], unsigned owners)
{
    dim_t turns[MAX_DEVICES] = {0};
    dim_t total_weight = 0;
    dim_t dealt = 0;
    unsigned next = 0;

    for (unsigned k = 0; k < owners; k++)
        total_weight += weights[k];

    /* Each has had at least so many turns by then, so only the last few need to be dealt. */
    for (unsigned k = 0; k < owners && index > owners; k++) {
        turns[k] = (index - owners) * weights[k] / max_dim(total_weight, 1);
        dealt += turns[k];
    }
    for (; dealt <= index; dealt++) {
        next = 0;
        for (unsigned k = 1; k < owners; k++)
            next = goes_first(turns[k], weights[k], turns[next], weights[next]) ? k : next;
        turns[next]++;
    }
    return next;
}

static dim_t blocks_along(const Hierarchy *hierarchy, Axis axis)
{
    return divide_up(hierarchy->root->extent[axis], hierarchy->block_sizes[0][axis]);
}

/* The rows of the grid of devices in which each device fetches the fewest blocks. */
static unsigned grid_rows(const Hierarchy *hierarchy, unsigned devices)
{
    unsigned best = 1;
    dim_t least = SIZE_MAX;

    for (unsigned rows = 1; rows <= devices; rows++) {
        const dim_t sides = blocks_along(hierarchy, ROWS) * (devices / rows) +
                            blocks_along(hierarchy, COLUMNS) * rows;

        if (devices % rows == 0 && sides < least) {
            best = rows;
            least = sides;
        }
    }
    return best;
}

static double relative_rate(const Device *device, FLA_Datatype type)
{
    return device->info.facts.rates[precision_of(type)] / selection_for(type)->highest_rate;
}

static dim_t weight_of(const Device *device, FLA_Datatype type)
{
    return (dim_t)lround(FULL_WEIGHT * relative_rate(device, type));
}

/* Columns of blocks are dealt to the grid's columns by their weights, and then rows within each. */
void choose_home(Block *block, const Hierarchy *hierarchy)
{
    const FLA_Datatype type = block->host.type;
    const Selection *devices = selection_for(type);

    if (!hierarchy || devices->count < 2 || block->home)
        return;

    /* A small matrix gets no homes, because many of them would crowd onto the first devices. */
    if (blocks_along(hierarchy, ROWS) * blocks_along(hierarchy, COLUMNS) <
        2 * (dim_t)devices->count)
        return;

    const unsigned rows = grid_rows(hierarchy, devices->count);
    dim_t weights[MAX_DEVICES] = {0};
    dim_t column_weights[MAX_DEVICES] = {0};

    for (unsigned k = 0; k < devices->count; k++) {
        weights[k] = weight_of(selected_device(devices, k), type);
        column_weights[k / rows] += weights[k];
    }

    const unsigned top = rows * dealt_to(block->name.column, column_weights, devices->count / rows);

    block->home = selected_device(devices, top + dealt_to(block->name.row, weights + top, rows));
}

/* Whole columns, or whole rows, are dealt to all the devices. NULL for a view that is neither. */
static const Device *home_of_view(BlockName first, BlockName last, FLA_Datatype type)
{
    const Selection *devices = selection_for(type);
    const bool is_column = first.column == last.column;
    dim_t weights[MAX_DEVICES] = {0};

    if (devices->count < 2 || is_column == (first.row == last.row))
        return NULL;
    for (unsigned k = 0; k < devices->count; k++)
        weights[k] = weight_of(selected_device(devices, k), type);
    return selected_device(devices,
                           dealt_to(is_column ? first.column : first.row, weights, devices->count));
}

/* A written operand shares no block with another, so its accesses are consecutive. */
void choose_homes_of_views(Task *task)
{
    for (const Operand *A = task->operands; A < task->operands + task->kernel->operands; A++) {
        const Block *first = task->accesses[A->first].block;
        const Device *home =
            A->writes && first->host.type != FLA_INT
                ? home_of_view(first->name, task->accesses[A->last].block->name, first->host.type)
                : NULL;

        for (unsigned k = A->first; home && k <= A->last; k++) {
            Block *block = task->accesses[k].block;

            block->home = block->has_home_of_view ? block->home : home;
            block->has_home_of_view = true;
        }
    }
}

/* Rounded to a float, so that a backlog returns to exactly zero. */
double task_cost(const Device *device, Task *task)
{
    return (float)(task->flops / relative_rate(device, task_type(task)));
}

static double transfers_for(const Access *access, const Device *device)
{
    const Copy *newest = access->block->modified;
    const Device *owner = newest ? newest->device : access->block->home;
    double transfers = access->writes && owner && owner != device ? transfers_to_move_output : 0;

    if (access->reads && !cache_find(access->block, device))
        transfers += newest && !are_peers(newest->device, device) ? 2 : 1;
    return transfers;
}

/*
 * The work that is there already, what a slower device adds, and the time to move what is missing.
 */
static double delay_on(const Device *device, Task *task)
{
    double bytes = 0;

    FOR_EACH_ACCESS (access, task)
        bytes += (double)tile_bytes(access->block->host) * transfers_for(access, device);
    return device->backlog + (task_cost(device, task) - task->flops) +
           bytes * DEVICE_FLOPS_PER_BYTE;
}

/* This goes by the memory that was free at start-up. A task that does not fit runs on the cores. */
static bool has_room_for(const Device *device, Task *task)
{
    const size_t bytes = task_bytes(task);
    const size_t workspace =
        workspace_blocks(device) * task_largest_block(task) + extra_workspace(task);

    return bytes <= device->info.cache_bytes && bytes + workspace <= device->info.facts.memory;
}

Device *choose_device(Task *task)
{
    const Selection *devices = selection_for(task_type(task));
    const Policy *policy = &task->graph->ready.policy;
    const unsigned bound =
        policy->binds && devices->count > 0 ? policy->home(policy, task, devices->count) : ANYWHERE;
    Device *best = NULL;
    double least = INFINITY;
    bool best_has_room = false;

    if (devices->count == 0 || !device_can_run(selected_device(devices, 0), task->kernel))
        return NULL;
    if (bound != ANYWHERE || devices->count == 1)
        return selected_device(devices, bound == ANYWHERE ? 0 : bound);
    for (unsigned k = 0; k < devices->count; k++) {
        Device *device = selected_device(devices, k);
        const double delay = delay_on(device, task);
        const bool has_room = has_room_for(device, task);

        if (!best || (has_room == best_has_room ? delay < least : has_room)) {
            best_has_room = has_room;
            best = device;
            least = delay;
        }
    }
    return best;
}
