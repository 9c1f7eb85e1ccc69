#include "dispatch/plan.h"

#include "backends/cpu/condition.h"
#include "backends/cpu/openblas.h"
#include "base/drop_in.h"
#include "dispatch/device_demand.h"
#include "dispatch/performance_model.h"
#include "kernels/lu.h"
#include "supermatrix/cache/resident_copies.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/sched/scheduler.h"

/* Until a problem has been timed: below either of these, a GPU is not worth using. */
static const double fewest_flops_for_devices = 1e10;
static const double fewest_flops_per_byte = 40;

/* The cores read less than this in the time that a GPU takes to answer at all. */
static const double fewest_resident_bytes = 16e6;

/* A smaller panel or tile ends sooner than another thread can take it. */
static const double fewest_flops_in_task = 5e5;

enum {
    SMALLEST_DEVICE_BLOCK = 512,   /* a GPU runs smaller ones far below its rate */
    LARGEST_HYBRID_BLOCK = 1536,   /* where one core must factor each diagonal block */
    BLOCKS_IN_FULL_CACHE = 128,    /* so that those on their way in and out take little of it */
    COLUMNS_IN_FULL_CACHE = 12,    /* of blocks; the same, where tasks take those whole */
    FEWEST_BLOCKS_FOR_VARIANT = 4, /* a side; with fewer, some variants are one and the same */
    BLOCKS_FOR_BUSY_THREAD = 20,   /* with fewer, threads idle between sweeps that cannot overlap */
    SMALLEST_CPU_BLOCK = 64,
    LARGEST_CPU_BLOCK = 512,
    SMALLEST_TILE = 32, /* of a product */
    TILE_MULTIPLE = 8,
    LONGEST_SUM = 1024,  /* in one task of a product, which bounds what that may pack */
    TALL_RATIO = 4,      /* of rows to columns */
    NARROWEST_PANEL = 8, /* in right-hand sides */
    WIDEST_PANEL = 256,
    TALLEST_PANEL = 2048, /* beyond it, square blocks are large enough to be as fast */
    STREAMING_BLOCK = 512 /* for work that is bound by memory, which likes long columns */
};

_Static_assert((int)LARGEST_HYBRID_BLOCK <= (int)LARGEST_BOUNDED_ORDER,
               "or a hybrid inverse would always wait for its diagonal blocks, one by one");

/* The measures of a problem that the choices rest on. */
typedef struct Size {
    double flops, bytes;
    double used_bytes; /* without the other half of a triangle */
    FLA_Datatype type;
    dim_t element_bytes;
    dim_t order;           /* of a square with the area of the largest operand */
    dim_t leaf;            /* the same for the largest leaf */
    dim_t resident_order;  /* and for the largest resident object, of which an operand is a view */
    double resident_bytes; /* of the operands that are resident and only read, so need not travel */
    dim_t column_length;   /* if tasks take whole block columns; the order then counts the steps */
} Size;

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

static Size size_of(const Problem *problem)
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

static Plan graph_plan(bool uses_devices, dim_t block_size)
{
    return (Plan){{.executor = &graph_executor, .status = status_ok, .uses_devices = uses_devices},
                  .block_size = block_size};
}

/* Larger blocks run faster, but there must be enough of them to keep every thread busy. */
static dim_t cpu_block_size(Size size)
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
static bool is_mostly_panels(Size size)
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

/* Panels of right-hand sides wait for nothing, but each thread reads the whole triangle. */
static Plan blocks_for_cores(const Problem *problem, Size size)
{
    const Operation *operation = problem->operation;
    const FLA_Obj output = output_of_problem(problem);
    const dim_t threads = FLASH_Queue_get_num_threads();
    const dim_t sides = scalar_columns(output);
    const dim_t share = divide_up(sides, worthwhile_tasks(threads, size));
    Plan plan = graph_plan(false, cpu_block_size(size));

    if (operation->is_product && size.flops >= size.bytes)
        return tiles_of_product(output, size);

    /* An operation that partitions itself can cut a tall matrix by rows instead. */
    if (is_mostly_panels(size) && !operation->partitions_itself)
        return inline_plan();
    if (operation->takes_panels && operation->takes_panels(problem->operands) &&
        scalar_rows(output) <= TALLEST_PANEL &&
        sides >= worthwhile_tasks(threads, size) * NARROWEST_PANEL) {
        const dim_t rounds = 1 + (share - 1) / WIDEST_PANEL;

        plan.block_size = scalar_rows(output);
        plan.panel_width = divide_up(divide_up(share, rounds), NARROWEST_PANEL) * NARROWEST_PANEL;
    }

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
static dim_t device_block_size(Size size)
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
static Plan blocks_for_devices(Size size)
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

static bool devices_pay(Size size, dim_t block_size)
{
    return (size.flops >= fewest_flops_for_devices ||
            size.resident_bytes >= fewest_resident_bytes) &&
           size.flops >= fewest_flops_per_byte * (size.bytes - size.resident_bytes) &&
           block_size >= SMALLEST_DEVICE_BLOCK;
}

/* Without it, columns would travel to the cores at each step. */
static const Kernel *needed_of_devices(Size size)
{
    return size.column_length ? &swap_rows_kernel : &gemm_kernel;
}

/* These three are for devices that have started. */
static bool devices_can_work(Size size)
{
    return devices_can_run(needed_of_devices(size), size.type);
}

static bool devices_are_faster(Size size)
{
    const Selection devices = copy_selection(size.type);

    return devices_beat_cores(&devices, FLASH_Queue_get_num_threads(), precision_of(size.type),
                              size.flops, size.used_bytes);
}

/* What does not fit in a cache travels, resident or not. */
static bool devices_suffice(Size size)
{
    if (!devices_can_work(size) || !devices_are_faster(size))
        return false;
    if (size.resident_bytes > (double)copy_selection(size.type).smallest_cache)
        size.resident_bytes = 0;
    return devices_pay(size, device_block_size(size));
}

static Work work_of(const Problem *problem, Size size)
{
    return (Work){problem->operation, size.type,  FLASH_Queue_get_num_threads(),
                  size.flops,         size.bytes, .is_indivisible = size.column_length > 0};
}

/*
 * Late devices cannot join inline work, nor the members of a batch, which must round alike. The
 * drop-in would have to copy its output for them, which only a call that outlasts a start repays.
 */
static Demand demand_of(const Problem *problem, Size size, bool pays)
{
    const double seconds = seconds_on_cores(FLASH_Queue_get_num_threads(), precision_of(size.type),
                                            (double)(1 + problem->repeats) * size.flops);

    return (Demand){seconds, pays,
                    .can_join = problem->repeats == 0 && !is_mostly_panels(size) &&
                                (!drop_in_call || seconds >= seconds_to_start)};
}

/* The devices' rates are known only once they have started, so the model is then asked again. */
static Prediction predict_with_devices(Work work, Size size, bool pays)
{
    if (!devices_can_work(size) || device_block_size(size) < SMALLEST_DEVICE_BLOCK)
        return (Prediction){ON_CORES, 0};
    return predict(work, pays && devices_are_faster(size) ? ON_DEVICES : ON_CORES);
}

static Plan plan_by_model(const Problem *problem, Size size)
{
    const Work work = work_of(problem, size);
    const bool pays = devices_pay(size, size.leaf);
    const Supply supply = predict(work, pays ? ON_DEVICES : ON_CORES).place == ON_CORES
                              ? NO_DEVICES
                              : ask_for_devices(demand_of(problem, size, pays));
    const Prediction prediction = supply == DEVICES_STARTED ? predict_with_devices(work, size, pays)
                                                            : (Prediction){ON_CORES, 0};
    Plan plan = blocks_for_cores(problem, size);

    if (prediction.place != ON_CORES)
        plan = prediction.place == ON_DEVICES ? blocks_for_devices(size)
                                              : graph_plan(true, LARGEST_CPU_BLOCK);
    plan.call.cpu_share = prediction.place == ON_BOTH ? prediction.cpu_share : 0;
    plan.call.late_devices_need = supply == DEVICES_LATER ? needed_of_devices(size) : NULL;
    plan.is_timed = supply != DEVICES_LATER; /* or its time would be that of neither place */
    return plan;
}

/* For a call that is not timed. A program that makes an object resident has asked for devices. */
static Supply supply_by_size(const Problem *problem, Size size, dim_t block_size)
{
    if (!devices_pay(size, block_size))
        return NO_DEVICES;
    if (size.resident_order)
        return is_ok(start_devices()) ? DEVICES_STARTED : NO_DEVICES;

    const Demand demand = demand_of(problem, size, true);
    const Supply supply = ask_for_devices(demand);

    add_time_without_devices(demand.seconds);
    return supply;
}

void note_time(const Problem *problem, const Plan *plan, double seconds)
{
    const Place off_cores = plan->call.cpu_share > 0 ? ON_BOTH : ON_DEVICES;

    record_time(work_of(problem, size_of(problem)), plan->call.uses_devices ? off_cores : ON_CORES,
                seconds);
}

static Plan stream_plan(const Backend *backend, int device, dim_t block_size)
{
    return (Plan){
        {.executor = &stream_executor, .status = status_ok, .stream = {backend, .device = device}},
        .block_size = block_size};
}

/* A device that cannot factor a triangle leaves only the diagonal blocks to the host. */
static Plan plan_in_place(const Operation *operation, Location where, dim_t chosen,
                          bool needs_blocks)
{
    const bool is_factorization = operation->operands == 1 && operation->steps[0];

    if (!chosen && is_factorization && !kernel_runs_on(&trinv_kernel, where.backend->routines))
        return stream_plan(where.backend, where.device, SMALLEST_DEVICE_BLOCK);
    return stream_plan(where.backend, where.device,
                       !chosen && needs_blocks ? LARGEST_DEVICE_BLOCK : chosen);
}

/* `chosen` is the block size that the program wants for flat operands, or 0. */
static Plan plan_on_host(Entry entry, const Problem *problem, dim_t chosen, bool needs_blocks)
{
    const Operation *operation = problem->operation;
    Plan plan = inline_plan();

    /* LAPACK calls back through the drop-in, and workers may be kept out until it has left. */
    if (inside_task() || openblas_is_entered())
        return plan;
    if (!FLASH_Queue_get_enabled()) {
        if (needs_blocks)
            plan.block_size = chosen ? chosen : LARGEST_CPU_BLOCK;
        return plan;
    }

    const DeviceChoice devices = backends_are_abandoned() ? DEVICES_NONE : preferred_devices();
    const bool is_ours_to_block = entry == FLAT && !chosen;
    const Size size = size_of(problem);

    if (is_ours_to_block && !needs_blocks && devices != DEVICES_NAMED &&
        (size.flops < fewest_flops_for_tasks ||
         (operation->is_one_chain && operation->is_one_chain(problem->operands))))
        return plan;

    /* What the program has arranged itself, a variant or residency, is left as it is. */
    if (devices == DEVICES_AUTO && is_ours_to_block && !needs_blocks && !size.resident_order &&
        size.flops >= fewest_flops_per_byte_to_time * size.bytes)
        return plan_by_model(problem, size);
    if (devices == DEVICES_NAMED) {
        plan.call.status = start_devices();
        if (!is_ok(plan.call.status))
            return plan;
    }

    const Supply supply = devices == DEVICES_AUTO
                              ? supply_by_size(problem, size, chosen ? chosen : size.leaf)
                              : NO_DEVICES;

    if (devices == DEVICES_NAMED || (supply == DEVICES_STARTED && devices_suffice(size)))
        return is_ours_to_block ? blocks_for_devices(size) : graph_plan(true, chosen);
    plan = is_ours_to_block && !needs_blocks
               ? blocks_for_cores(problem, size)
               : graph_plan(false, is_ours_to_block ? cpu_block_size(size) : chosen);
    plan.call.late_devices_need = supply == DEVICES_LATER ? needed_of_devices(size) : NULL;
    return plan;
}

Plan plan_for(Entry entry, const Problem *problem)
{
    const FLA_Obj output = output_of_problem(problem);
    const dim_t chosen = entry == FLAT ? FLASH_Queue_get_block_size() : 0;
    const bool has_variant = entry == FLAT && has_chosen_variant(problem->operation);
    Plan plan = inline_plan();

    if (entry == EXTERNAL) {
        plan.call.is_external = true;
    } else if (entry == EXTERNAL_GPU) {
        plan = stream_plan(NULL, CURRENT_DEVICE, 0);
        plan.call.status = backend_alone(KIND_CUDA, &plan.call.stream.backend);
    } else if (is_on_device(output)) {
        plan = plan_in_place(problem->operation, output.base->location, chosen, has_variant);
    } else {
        plan = plan_on_host(entry, problem, chosen, has_variant);
    }
    if (has_variant && !chosen) {
        const dim_t order = scalar_rows(problem->operands[0]);

        plan.block_size = min_dim(plan.block_size, max_dim(order / FEWEST_BLOCKS_FOR_VARIANT, 1));
    }
    for (FamilyNumber k = 0; k < FAMILIES; k++)
        plan.variants.chosen[k] = chosen_variants[k];
    plan.variants.is_for_devices =
        plan.call.uses_devices && devices_can_run(&trinv_kernel, output.base->datatype);
    return plan;
}
