#include "dispatch/blocking.h"

#include "backends/cpu/condition.h"
#include "supermatrix/cache/resident_copies.h"
#include "supermatrix/device/devices.h"

/* A smaller panel or tile ends sooner than another thread can take it. */
static const double fewest_flops_in_task = 5e5;

enum {
    LARGEST_HYBRID_BLOCK = 1536, /* where one core must factor each diagonal block */
    BLOCKS_IN_FULL_CACHE = 128,  /* so that those on their way in and out take little of it */
    COLUMNS_IN_FULL_CACHE = 12,  /* of blocks; the same, where tasks take those whole */
    BLOCKS_FOR_BUSY_THREAD = 20, /* with fewer, threads idle between sweeps that cannot overlap */
    SMALLEST_CPU_BLOCK = 64,
    SMALLEST_TILE = 32, /* of a product */
    TILE_MULTIPLE = 8,
    LONGEST_SUM = 1024,  /* in one task of a product, which bounds what that may pack */
    TALL_RATIO = 4,      /* of rows to columns */
    NARROWEST_PANEL = 8, /* in right-hand sides */
    WIDEST_PANEL = 256,
    NARROWEST_LAST_PANEL = 128, /* in bytes of a row */
    FEWEST_UNEVEN_THREADS = 4,
    TALLEST_PANEL = 2048, /* beyond it, square blocks are large enough to be as fast */
    STREAMING_BLOCK = 512 /* for work that is bound by memory, which likes long columns */
};

_Static_assert((int)LARGEST_HYBRID_BLOCK <= (int)LARGEST_BOUNDED_ORDER,
               "or a hybrid inverse would always wait for its diagonal blocks, one by one");

static dim_t side_of_square(dim_t m, dim_t n)
{
    return (dim_t)sqrt((double)m * (double)n);
}

static dim_t leaf_extent(FLA_Obj A, Axis axis)
{
    const dim_t extent = scalar_extent(A, axis);

    return is_leaf(A) ? extent : min_dim(extent, block_size_at(A, 1, axis));
}

/* Integers, such as pivots, go with the numbers. */
static FLA_Datatype type_of(const Problem *problem)
{
    const FLA_Datatype first = problem->operands[0].base->datatype;

    return first == FLA_INT ? output_of_problem(problem).base->datatype : first;
}

Size size_of(const Problem *problem)
{
    const FLA_Datatype type = type_of(problem);
    Size size = {.flops = flop_weight * flops_of(type, problem->multiplications),
                 .type = type,
                 .element_bytes = type_size(type)};

    for (unsigned k = 0; k < problem->operation->operands; k++) {
        const FLA_Obj A = problem->operands[k];
        const double bytes =
            product_of(scalar_rows(A), scalar_columns(A), type_size(A.base->datatype));

        size.bytes += bytes;
        size.used_bytes += k == 0 && problem->operation->steps[0] ? bytes / 2 : bytes;
        size.order = max_dim(size.order, side_of_square(scalar_rows(A), scalar_columns(A)));
        size.leaf =
            max_dim(size.leaf, side_of_square(leaf_extent(A, ROWS), leaf_extent(A, COLUMNS)));
        if (!usable_copies_of(A))
            continue;
        size.resident_order = max_dim(
            size.resident_order, side_of_square(A.base->extent[ROWS], A.base->extent[COLUMNS]));
        if (problem->operation->access[k] == READ)
            size.resident_bytes += bytes;
    }
    if (problem->operation->takes_columns) {
        const FLA_Obj A = output_of_problem(problem);

        size.column_length = scalar_rows(A);
        size.order = min_dim(scalar_rows(A), scalar_columns(A));
    }
    return size;
}

static dim_t clamped(dim_t size, dim_t multiple, dim_t smallest, dim_t largest)
{
    return min_dim(max_dim((size + multiple / 2) / multiple * multiple, smallest), largest);
}

/* Larger blocks run faster, but there must be enough of them to keep every thread busy. */
dim_t cpu_block_size(Size size)
{
    const double threads = FLASH_Queue_get_num_threads();

    /* Panels run one after another, so together they must be no more than one thread's share. */
    const double blocks_a_side = fmax(4 + 2 * sqrt(threads), size.column_length ? 2 * threads : 0);

    if (size.flops < size.bytes)
        return STREAMING_BLOCK;
    return clamped((dim_t)((double)size.order / blocks_a_side), 32, SMALLEST_CPU_BLOCK,
                   LARGEST_CPU_BLOCK);
}

/* A task that factors a tall panel has one thread. Inline, OpenBLAS's threads share the work. */
bool is_mostly_panels(Size size)
{
    return size.column_length > 0 && size.order <= LARGEST_CPU_BLOCK &&
           size.column_length >= TALL_RATIO * size.order;
}

static dim_t worthwhile_tasks(dim_t wanted, Size size)
{
    return (dim_t)fmax(fmin((double)wanted, size.flops / fewest_flops_in_task), 1);
}

static dim_t tile_side(dim_t length, dim_t parts)
{
    return max_dim(divide_up(length, parts * TILE_MULTIPLE) * TILE_MULTIPLE, SMALLEST_TILE);
}

/*
 * Each task packs its rows of A and its columns of B. So C is cut into as few tiles as give every
 * thread an equal share, and those are as square as can be.
 */
static Plan tiles_of_product(FLA_Obj C, Size size)
{
    const dim_t m = scalar_rows(C);
    const dim_t n = scalar_columns(C);
    const dim_t threads = FLASH_Queue_get_num_threads();
    const dim_t rounds = divide_up(m * n, threads * LARGEST_CPU_BLOCK * LARGEST_CPU_BLOCK);
    const dim_t tiles = worthwhile_tasks(rounds * threads, size);
    dim_t down = 1;

    for (dim_t k = 2; k <= tiles; k++) {
        if (tiles % k == 0 && m / k + n / (tiles / k) < m / down + n / (tiles / down))
            down = k;
    }

    Plan plan = graph_plan(false, tile_side(m, down));

    plan.panel_width = tile_side(n, tiles / down);
    plan.inner_size = LONGEST_SUM;
    return plan;
}

static dim_t panel_for(dim_t columns, dim_t parts)
{
    return divide_up(columns, parts * NARROWEST_PANEL) * NARROWEST_PANEL;
}

/*
 * Panels of right-hand sides wait for nothing, but each task reads the whole triangle, so they are
 * few. Among many cores, some are slower than the others. So each thread starts with three quarters
 * of its share, and those that finish first take the rest.
 */
static void lay_panels(Plan *plan, FLA_Obj B, dim_t tasks, Size size)
{
    const dim_t share = divide_up(scalar_columns(B), tasks);
    const dim_t rounds = 1 + (share - 1) / WIDEST_PANEL;
    const dim_t whole = panel_for(share, 1);
    const dim_t quarter = panel_for(share, PANELS_IN_WIDE_TASK + 1);
    const dim_t excess = (PANELS_IN_WIDE_TASK + 1) * quarter - whole; /* from rounding */

    plan->block_size = scalar_rows(B);
    plan->panel_width = panel_for(share, rounds);
    if (rounds == 1 && tasks >= FEWEST_UNEVEN_THREADS && excess <= whole / 16 &&
        quarter * size.element_bytes >= NARROWEST_LAST_PANEL) {
        plan->call.wide_tasks = (unsigned)tasks;
        plan->panel_width = quarter;
    }
}

Plan blocks_for_cores(const Problem *problem, Size size)
{
    const Operation *operation = problem->operation;
    const FLA_Obj output = output_of_problem(problem);
    const dim_t threads = FLASH_Queue_get_num_threads();
    const dim_t sides = scalar_columns(output);
    const dim_t tasks = worthwhile_tasks(threads, size);
    Plan plan = graph_plan(false, cpu_block_size(size));

    if (operation->is_product && size.flops >= size.bytes)
        return tiles_of_product(output, size);

    /* An operation that partitions itself can cut a tall matrix by rows instead. */
    if (is_mostly_panels(size) && !operation->partitions_itself)
        return inline_plan();
    if (operation->takes_panels && operation->takes_panels(problem->operands) &&
        scalar_rows(output) <= TALLEST_PANEL && sides >= tasks * NARROWEST_PANEL)
        lay_panels(&plan, output, tasks, size);

    const dim_t side = divide_up(scalar_rows(output), plan.block_size);

    plan.has_workspace =
        operation->may_use_workspace && side * side < BLOCKS_FOR_BUSY_THREAD * threads;
    return plan;
}

static dim_t block_size_within(size_t bytes, Size size)
{
    return side_of_square(bytes / size.element_bytes, 1);
}

/* A resident object's copies serve only calls that cut it the same way, so it decides. */
dim_t device_block_size(Size size)
{
    const dim_t order = size.resident_order ? size.resident_order : size.order;
    const dim_t fitting = block_size_within(copy_selection(size.type).block_bytes, size);
    const dim_t best = clamped(order / 8, 256, SMALLEST_DEVICE_BLOCK,
                               devices_can_run(&trinv_kernel, size.type) ? LARGEST_DEVICE_BLOCK
                                                                         : LARGEST_HYBRID_BLOCK);

    return fitting >= best ? best : max_dim(fitting / 32 * 32, 32);
}

dim_t widest_cached_column(FLA_Datatype type, dim_t length)
{
    return copy_selection(type).smallest_cache / COLUMNS_IN_FULL_CACHE /
           (max_dim(length, 1) * type_size(type));
}

dim_t columns_in_caches(const Call *call, FLA_Obj A)
{
    const FLA_Datatype type = A.base->datatype;
    const size_t caches = call->uses_devices ? copy_selection(type).total_cache : 0;

    return caches ? caches / (max_dim(scalar_rows(A), 1) * type_size(type)) : SIZE_MAX;
}

/*
 * Operands that outgrow the caches are bound by the link. Their blocks are gathered into groups of
 * half the caches' size, so that one group stays while the blocks that update it stream past. An
 * algorithm on whole block columns forms its own groups.
 */
Plan blocks_for_devices(Size size)
{
    const Selection devices = copy_selection(size.type);
    const size_t caches = devices.total_cache;
    const dim_t streamed = block_size_within(devices.smallest_cache / BLOCKS_IN_FULL_CACHE, size);
    Plan plan = graph_plan(true, device_block_size(size));

    if (caches == 0 || size.used_bytes <= (double)caches)
        return plan;
    if (size.column_length) {
        const dim_t fitting = widest_cached_column(size.type, size.column_length);

        plan.block_size = min_dim(plan.block_size, max_dim(fitting / 32 * 32, SMALLEST_CPU_BLOCK));
        return plan;
    }
    if (!size.resident_order)
        plan.block_size =
            min_dim(plan.block_size, max_dim(streamed / 128 * 128, SMALLEST_DEVICE_BLOCK));
    plan.group_side =
        max_dim(side_of_square(caches / size.element_bytes / 2, 1) / plan.block_size, 1);
    plan.variants.is_out_of_core = true;
    return plan;
}
