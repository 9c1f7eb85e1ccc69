#include "supermatrix/sched/schedule.h"

#include "supermatrix/cache/workspace.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/sched/scheduler.h"

void schedule(Task *task)
{
    if (task->may_use_devices && !task_is_cancelled(task))
        task->device = choose_device(task);
    if (task->device) {
        task->device->backlog += task_cost(task->device, task);
        queue_for_admission(task);
    } else {
        gather(task);
    }
}

void queue_for_admission(Task *task)
{
    Device *device = task->device;

    if (cache_missing_bytes(task) == 0 && has_left_room_for(device, task)) {
        cache_pin_operands(task);
        mark_admitted(task);
    } else {
        heap_push(&device->unadmitted, task);
        device_wake(device);
    }
}

void mark_admitted(Task *task)
{
    task->device->admitted++;
    task->is_admitted = true;
    gather(task);
}

static void leave_device(Task *task)
{
    task->device->admitted -= task->is_admitted;
    cache_unpin_operands(task);
    task->device->backlog -= task_cost(task->device, task);
    device_wake(task->device);
    task->device = NULL;
}

void schedule_on_cpu(Task *task)
{
    leave_device(task);
    gather(task);
}

void gather(Task *task)
{
    /* A cancelled task passes through the CPU's queue, to be retired without recursion. */
    const bool needs_operands = task->device || !task_is_cancelled(task);

    task->is_gathering = needs_operands && task->graph->used_devices && !cache_fetch_operands(task);
    if (task->is_gathering)
        return;
    if (task->device && !is_ok(task->status))
        leave_device(task);
    else if (needs_operands)
        cache_begin_writes(task);

    if (task->device) {
        heap_push(&task->device->launchable, task);
        device_wake(task->device);
    } else {
        offer_task(task);
    }
}

void gather_users(Block *block)
{
    FOR_EACH_LINK (link, block->accesses) {
        const Access *access = OWNER(link, Access, link);

        if (!access->is_granted)
            break;
        if (access->task->is_gathering)
            gather(access->task);
    }
}

/* A device reports late, perhaps after another task has replaced the output. */
static void poison_outputs(Task *task)
{
    FOR_EACH_OUTPUT (output, task) {
        if (output->block->overwritten_by <= task->sequence)
            output->block->is_poisoned = true;
    }
}

void mark_issued(Task *task, bool was_cancelled)
{
    if (was_cancelled || !is_ok(task->status))
        poison_outputs(task);
    list_remove(&task->graph->pending, &task->link);
    release_accesses(task);
}

static void write_back_outputs(Task *task)
{
    FOR_EACH_OUTPUT (output, task) {
        if (!output->block->modified)
            continue;
        if (output->block->pending_writers == 0)
            cache_write_back(output->block);
        gather_users(output->block);
    }
}

void retire(Task *task)
{
    if (!is_ok(task->status)) {
        poison_outputs(task);
        graph_note_failure(task->graph, (Failure){task->status, task->sequence, task->function,
                                                  task->kernel->name, task->call});
    }
    if (task->device) {
        FOR_EACH_OUTPUT (output, task)
            output->copy->writers--;
        task->device->info.tasks++;
        leave_device(task);
    }
    if (task->graph->used_devices)
        write_back_outputs(task);
    task->graph->unfinished--;
    if (task->is_pooled)
        list_append(&task->graph->spare, &task->link);
    else
        free(task);
}
