#include "dispatch/plan.h"

#include "backends/cpu/openblas.h"
#include "base/drop_in.h"
#include "dispatch/blocking.h"
#include "dispatch/device_demand.h"
#include "dispatch/performance_model.h"
#include "kernels/lu.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/sched/scheduler.h"

/* Until a problem has been timed: below either of these, a GPU is not worth using. */
static const double fewest_flops_for_devices = 1e10;
static const double fewest_flops_per_byte = 40;

/* The cores read less than this in the time that a GPU takes to answer at all. */
static const double fewest_resident_bytes = 16e6;

enum {
    FEWEST_BLOCKS_FOR_VARIANT = 4 /* a side; with fewer, some variants are one and the same */
};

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
