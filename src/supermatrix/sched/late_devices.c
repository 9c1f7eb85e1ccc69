#include "supermatrix/sched/late_devices.h"

#include "supermatrix/device/device.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/graph/graph.h"

/* A device's first tasks also load kernels and fill its pool. */
static const double seconds_to_warm_up = 0.15;

bool late_devices_have_come(const Graph *graph)
{
    return graph->expects_devices && started_device(0);
}

/* The share of the cores' time that the devices would save, by their peak rates. */
static double saving_on(Task *task)
{
    const FLA_Datatype type = task_type(task);
    const Selection *devices = selection_for(type);

    if (!task->late_devices_need || devices->count == 0 ||
        !device_can_run(selected_device(devices, 0), task->late_devices_need) ||
        !device_can_run(selected_device(devices, 0), task->kernel) ||
        task_largest_block(task) > devices->block_bytes)
        return 0;
    return fmax(
        1 - rate_of_cores(task->graph->ready.threads, precision_of(type)) / devices->total_rate, 0);
}

bool suits_late_devices(Task *task)
{
    return saving_on(task) > 0;
}

bool late_devices_pay(const Graph *graph)
{
    double seconds = 0;

    FOR_EACH_LINK (link, graph->pending) {
        Task *task = OWNER(link, Task, link);

        seconds +=
            saving_on(task) * seconds_on_cores(graph->ready.threads, precision_of(task_type(task)),
                                               flop_weight * task->flops);
    }
    return seconds > seconds_to_warm_up;
}
