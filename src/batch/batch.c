/* Chooses where a batch runs. All of its members go the same way, so that equal ones stay equal. */
#include "backends/cpu/cpu.h"
#include "backends/cpu/openblas.h"
#include "base/error.h"
#include "base/settings.h"
#include "batch/call.h"
#include "dispatch/device_demand.h"
#include "dispatch/performance_model.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/sched/scheduler.h"

/* Small members are bound by memory: a core does about so many flops while it moves a byte. */
static const double flops_per_byte_moved = 4;

/* A larger member is a large problem in its own right, and gets the single call's plan. */
static const double most_member_bytes = 16 << 20;

/* From here on, the blocks of one member keep the threads about as busy as whole members do. */
static const double flops_for_good_blocks = 1e9;

enum {
    CHUNKS_FOR_THREAD = 8 /* so that a thread that is held up delays the call little */
};

/* Whether whole members would leave the threads idle for longer than the blocks of each would. */
static bool has_few_large_members(const BatchCall *self, dim_t threads)
{
    const dim_t count = self->batch.count;
    const double busy = (double)count / (double)(divide_up(count, threads) * threads);

    return has_large_members(self) && busy < (self->flops < flops_for_good_blocks ? 0.6 : 0.9);
}

static dim_t chunks_for(const BatchCall *self, dim_t threads)
{
    const double cost =
        (double)self->batch.count * (self->flops + flops_per_byte_moved * self->bytes);

    if (threads == 1 || cost < fewest_flops_for_tasks)
        return 1;

    const dim_t most = (dim_t)fmin(4 * cost / fewest_flops_for_tasks, (double)INT_MAX);

    return most < threads ? most : min_dim(most / threads, CHUNKS_FOR_THREAD) * threads;
}

/* These two are for devices that have started. */
static bool devices_take_batches(const BatchCall *self)
{
    return devices_can_run(members_kernel(self->batch.operation), self->batch.A.tile.type);
}

static size_t largest_device_block(const BatchCall *self)
{
    return copy_selection(self->batch.A.tile.type).block_bytes;
}

static bool devices_take_chunks(const BatchCall *self)
{
    return devices_take_batches(self) &&
           slot_bytes_for_one(&self->batch) <= largest_device_block(self);
}

static void run_on_named_devices(BatchCall *self, dim_t threads)
{
    if (check_status(self->check, start_devices()) != FLA_SUCCESS)
        return;
    if (devices_take_chunks(self))
        run_staged(self, largest_device_block(self));
    else if (devices_take_batches(self) || has_large_members(self))
        run_singly(self);
    else
        run_on_cores(self, chunks_for(self, threads));
}

/* A batch starts on the cores. The devices get their turn once the model thinks they might win. */
static void run_by_model(BatchCall *self, Work work)
{
    const bool uses_devices = predict(work, ON_CORES).place == ON_DEVICES &&
                              ask_for_devices((Demand){.pays = false}) == DEVICES_STARTED &&
                              devices_take_chunks(self) &&
                              predict(work, ON_CORES).place == ON_DEVICES;
    const double start = FLA_Clock();

    if (uses_devices)
        run_staged(self, largest_device_block(self));
    else
        run_on_cores(self, chunks_for(self, work.threads));
    if (!failed(self->check))
        record_time(work, uses_devices ? ON_DEVICES : ON_CORES, FLA_Clock() - start);
}

static void run_with_workers(BatchCall *self)
{
    const DeviceChoice devices = backends_are_abandoned() ? DEVICES_NONE : preferred_devices();
    const double count = (double)self->batch.count;
    const Work work = {members_kernel(self->batch.operation),
                       self->batch.A.tile.type,
                       FLASH_Queue_get_num_threads(),
                       count * self->flops,
                       count * self->bytes,
                       .is_indivisible = true};

    if (devices == DEVICES_NAMED)
        run_on_named_devices(self, work.threads);
    else if (has_few_large_members(self, work.threads) ||
             (self->batch.count < FEWEST_FOR_VECTORS && chunks_for(self, work.threads) == 1))
        run_singly(self);
    else if (devices == DEVICES_AUTO && work.flops >= fewest_flops_for_tasks &&
             work.flops >= fewest_flops_per_byte_to_time * work.bytes)
        run_by_model(self, work);
    else
        run_on_cores(self, chunks_for(self, work.threads));
}

bool can_use_workers(void)
{
    return !inside_task() && !openblas_is_entered() && FLASH_Queue_get_enabled();
}

static void run_from_host(BatchCall *self)
{
    const bool has_workers = can_use_workers();

    if (self->bytes > most_member_bytes || (!has_workers && has_large_members(self)))
        run_singly(self);
    else if (has_workers)
        run_with_workers(self);
    else
        run_on_cores(self, 1);
}

static void run(BatchCall *self)
{
    const FLA_Obj output = output_of_batch(self->problem);
    FLA_Error *statuses = self->batch.statuses;

    if (statuses)
        await_tile(tile_of_statuses(statuses, self->batch.count), TO_WRITE);
    if (has_batch_routines(output.base->location) && (statuses || !is_empty(output))) {
        run_in_stream(self);
    } else if (is_empty(output)) {
        for (dim_t k = 0; statuses && k < self->batch.count; k++)
            statuses[k] = FLA_SUCCESS;
    } else if (!is_on_device(output)) {
        run_from_host(self);
    } else if (has_large_members(self)) {
        run_singly(self);
    } else {
        run_staged(self, SIZE_MAX);
    }
}

/* A stride that is never taken may be anything, so the kernels get one that is plausible. */
static dim_t stride_of(FLA_Batch A)
{
    return A.count > 1 || is_empty(A.first) ? A.stride : hull_of(tiles_in(A)).m;
}

static Batch batch_of(const BatchProblem *problem)
{
    const Arguments *given = &problem->arguments;
    Batch batch = {problem->operation, problem->A.count,
                   triangle_of(given, tile_of(problem->A.first)), .alpha = given->alpha,
                   .statuses = problem->statuses};

    FOR_EACH_ROLE (role, problem->operation) {
        const FLA_Batch operand = batch_in_role(problem, role);

        set_role(&batch, role, tile_of(operand.first), stride_of(operand));
    }
    return batch;
}

FLA_Error dispatch_batch(Check *check, const BatchProblem *problem)
{
    check_batch(check, problem);
    if (failed(check) || problem->A.count == 0)
        return check->error;

    BatchCall self = {check, problem, batch_of(problem), problem->A.count,
                      .failure = {PTHREAD_MUTEX_INITIALIZER, .row = FLA_SUCCESS}};

    self.flops = flops_of_member(&self);
    self.bytes = (double)bytes_of_member(&self.batch);
    run(&self);
    if (failed(check) || self.failure.row == FLA_SUCCESS)
        return check->error;
    if (!problem->statuses)
        report(FLA_BATCH_FAILED, check->function,
               "member %lu is the first that is %s: its pivot in row %d failed",
               self.failure.member,
               problem->operation == BATCH_TRINV || problem->operation == BATCH_LU
                   ? "singular"
                   : "not positive definite",
               self.failure.row);
    return FLA_BATCH_FAILED;
}
