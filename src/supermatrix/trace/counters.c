#include "supermatrix/trace/counters.h"

#include <stdatomic.h>

#include "base/array.h"
#include "base/error.h"
#include "supermatrix/device/device.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/trace/label.h"

enum {
    COUNTERS = FLASH_COUNTER_BYTES_FROM_PEERS + 1,
    COUNTERS_BY_KERNEL = FLASH_COUNTER_FLOPS + 1,
    PLACES = 1 + MAX_DEVICES /* the CPU, then the devices */
};

typedef double ByPlace[PLACES];

typedef struct KernelCounts {
    char *name; /* a copy, since a kernel need not outlive its tasks */
    ByPlace values[COUNTERS_BY_KERNEL];
} KernelCounts;

static atomic_bool is_counting;

static struct {
    ByPlace values[COUNTERS];
    Array kernels;
    bool lacks_kernels; /* for want of memory */
} counts;

/* The state from which idle time is accumulated. */
static struct {
    unsigned graphs, workers;
    int in_flight[MAX_DEVICES];
    double since;
} load;

static size_t place_of(const Device *device)
{
    return device ? 1 + device->number : 0;
}

/* All the time of the threads counts as idle here. Their work is taken off as it ends. */
static void add_idle_time(void)
{
    const double now = FLA_Clock();
    const double seconds = load.graphs > 0 ? now - load.since : 0;
    double *idle = counts.values[FLASH_COUNTER_IDLE_SECONDS];

    load.since = now;
    idle[0] += seconds * (load.workers + load.graphs);
    for (unsigned k = 0; started_device(k); k++)
        idle[1 + k] += load.in_flight[k] == 0 ? seconds : 0;
}

void count_graph_start(unsigned workers)
{
    add_idle_time();
    load.workers = workers;
    load.graphs++;
}

void count_graph_end(Path longest)
{
    add_idle_time();
    load.graphs--;
    add_to_counter(FLASH_COUNTER_CRITICAL_TASKS, NULL, (double)longest.tasks);
    add_to_counter(FLASH_COUNTER_CRITICAL_FLOPS, NULL, longest.flops);
}

void count_in_flight(const Device *device, int change)
{
    add_idle_time();
    load.in_flight[device->number] += change;
}

void add_to_counter(FLASH_Counter counter, const Device *device, double amount)
{
    counts.values[counter][place_of(device)] += amount;
}

static KernelCounts *kernel_at(size_t index)
{
    return index < counts.kernels.count ? (KernelCounts *)counts.kernels.items + index : NULL;
}

/* A program asks by the name that it gave, which may have control characters. */
static bool is_called(const KernelCounts *kernel, const char *name)
{
    size_t k = 0;

    while (name[k] && printable(name[k]) == kernel->name[k])
        k++;
    return !name[k] && !kernel->name[k];
}

static KernelCounts *find_kernel(const char *name)
{
    size_t index = 0;

    while (kernel_at(index) && !is_called(kernel_at(index), name))
        index++;
    return kernel_at(index);
}

static KernelCounts *add_kernel(const char *name)
{
    const KernelCounts added = {.name = strdup(name)};

    if (added.name && ARRAY_APPEND(&counts.kernels, added))
        return kernel_at(counts.kernels.count - 1);
    free(added.name);
    counts.lacks_kernels = true;
    return NULL;
}

void count_task(Task *task)
{
    const double amounts[] = {[FLASH_COUNTER_TASKS] = 1, [FLASH_COUNTER_FLOPS] = task->flops};
    KernelCounts *kernel = find_kernel(task->kernel->name);

    if (!kernel)
        kernel = add_kernel(task->kernel->name);
    for (FLASH_Counter counter = 0; counter < COUNTERS_BY_KERNEL; counter++) {
        add_to_counter(counter, task->device, amounts[counter]);
        if (kernel)
            kernel->values[counter][place_of(task->device)] += amounts[counter];
    }
    FOR_EACH_ACCESS (access, task) {
        if (task->device && access->reads)
            add_to_counter(access->has_missed ? FLASH_COUNTER_CACHE_MISSES
                                              : FLASH_COUNTER_CACHE_HITS,
                           task->device, 1);
    }
}

static void clear_counts(void)
{
    lock_scheduler();
    add_idle_time();
    for (size_t k = 0; kernel_at(k); k++)
        free(kernel_at(k)->name);
    free(counts.kernels.items);
    memset(&counts, 0, sizeof counts);
    unlock_scheduler();
}

void forget_counters(void)
{
    is_counting = false;
    clear_counts();
}

void forget_counted_graphs(void)
{
    memset(&load, 0, sizeof load);
}

void FLASH_Queue_set_counting(FLA_Bool on)
{
    if (on)
        clear_counts();
    is_counting = on;
}

FLA_Bool FLASH_Queue_get_counting(void)
{
    return is_counting;
}

static double value_at(const ByPlace values, int device)
{
    double sum = 0;

    for (int place = 0; place < PLACES; place++) {
        const int device_there = place == 0 ? FLASH_COUNT_CPU : place - 1;

        /* Idle time is below zero if the counts were cleared in the middle of a task. */
        if (device == FLASH_COUNT_ALL || device == device_there)
            sum += fmax(values[place], 0);
    }
    return sum;
}

static FLA_Error check_query(const char *function, FLASH_Counter counter, const char *kernel,
                             int device)
{
    const bool is_path =
        counter == FLASH_COUNTER_CRITICAL_TASKS || counter == FLASH_COUNTER_CRITICAL_FLOPS;

    if (counter < 0 || counter >= COUNTERS)
        return report(FLA_INVALID_VALUE, function, "counter is %d, not from 0 to %d", counter,
                      COUNTERS - 1);
    if (device < 0 && device != FLASH_COUNT_ALL && device != FLASH_COUNT_CPU)
        return report(FLA_INVALID_VALUE, function,
                      "device is %d, not FLASH_COUNT_ALL, FLASH_COUNT_CPU or a device's number",
                      device);
    if (kernel && counter >= COUNTERS_BY_KERNEL)
        return report(FLA_INVALID_VALUE, function,
                      "kernel is \"%s\", but only tasks and flops are counted by kernel", kernel);
    if (is_path && device != FLASH_COUNT_ALL)
        return report(FLA_INVALID_VALUE, function,
                      "device is %d, but the critical path needs FLASH_COUNT_ALL", device);
    return FLA_SUCCESS;
}

double FLASH_Queue_get_counter(FLASH_Counter counter, const char *kernel, int device)
{
    if (check_query(__func__, counter, kernel, device) != FLA_SUCCESS)
        return NAN;

    lock_scheduler();
    add_idle_time();

    const KernelCounts *found = kernel ? find_kernel(kernel) : NULL;
    const bool is_unknown = kernel && counts.lacks_kernels;
    double value = 0;

    if (found || !kernel)
        value = value_at(found ? found->values[counter] : counts.values[counter], device);
    unlock_scheduler();
    if (is_unknown)
        report(FLA_OUT_OF_MEMORY, __func__, "there was no memory to count by kernel");
    return is_unknown ? NAN : value;
}

const char *FLASH_Queue_get_counted_kernel(unsigned index)
{
    lock_scheduler();
    const char *name = kernel_at(index) ? kernel_at(index)->name : NULL;
    unlock_scheduler();
    return name;
}

const char *FLASH_Queue_get_counted_device(unsigned index)
{
    lock_scheduler();
    const char *label = started_device(index) ? started_device(index)->info.label : NULL;
    unlock_scheduler();
    return label;
}
