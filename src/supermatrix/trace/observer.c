#include "supermatrix/trace/observer.h"

#include <errno.h>

#include "base/error.h"
#include "supermatrix/device/device.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/sched/scheduler.h"
#include "supermatrix/trace/counters.h"
#include "supermatrix/trace/trace_writer.h"

enum {
    /* Writing spans holds up the submitter, so only a long graph does it before its end. */
    MOST_SPANS_KEPT = 1 << 17
};

static unsigned long graphs_described;
static double first_start; /* of those graphs */

/* An errno for each trace file, and one for the verbose output. */
static _Thread_local int unreported[TRACE_FILES + 1];

static const char *path_of(TraceFile file_kind)
{
    return file_kind == DAG_FILE ? settings()->dag_file : settings()->trace_file;
}

static void note_error(size_t output, int error)
{
    if (error != 0)
        unreported[output] = error;
}

void report_unwritten_records(void)
{
    static const char *const subjects[] = {[DAG_FILE] = "TRIFLAME_DAG",
                                           [TIMELINE_FILE] = "TRIFLAME_TRACE",
                                           [TRACE_FILES] = "FLASH_Queue_set_verbose_output"};

    for (TraceFile k = 0; k <= TRACE_FILES; k++) {
        const int error = unreported[k];

        unreported[k] = 0;
        if (error != 0)
            report(FLA_WARNING, subjects[k], "%s could not be written: %s",
                   k == TRACE_FILES ? "the graph" : path_of(k), strerror(error));
    }
}

void observer_start(Observer *observer)
{
    *observer = (Observer){.counts = FLASH_Queue_get_counting(),
                           .times = path_of(TIMELINE_FILE)[0] != '\0',
                           .verbose = FLASH_Queue_get_verbose_output(),
                           .writes_dag = path_of(DAG_FILE)[0] != '\0'};
    observer->recorded.keeps_tasks = observer->verbose || observer->writes_dag;

    const bool is_described = observer->times || observer->recorded.keeps_tasks;

    observer->is_on = observer->counts || is_described;
    if (!observer->is_on)
        return;
    lock_scheduler();
    if (is_described) {
        if (graphs_described++ == 0)
            first_start = FLA_Clock();
        observer->recorded.graph = graphs_described;
        observer->timeline = (Timeline){graphs_described, .origin = first_start};
        records_wait_causes = true;
    }
    if (observer->counts)
        count_graph_start(pool_size());
    unlock_scheduler();
}

static void print_verbosely(const Observer *observer)
{
    flockfile(stdout);
    if (observer->verbose == FLASH_QUEUE_VERBOSE_READABLE) {
        print_task_list(stdout, &observer->recorded);
    } else {
        fputs(dot_opening, stdout);
        print_dot_cluster(stdout, &observer->recorded);
        fputs(dot_closing, stdout);
    }
    if (fflush(stdout) != 0)
        note_error(TRACE_FILES, errno);
    funlockfile(stdout);
}

static void write_dag(Observer *observer)
{
    const TraceEntry entry = {dot_opening, dot_closing, print_dot_cluster, &observer->recorded};
    const bool is_whole = observer->recorded.keeps_tasks;

    if (is_whole && observer->recorded.nodes.count == 0)
        return;
    mark_critical_path(&observer->recorded);
    if (observer->writes_dag)
        note_error(DAG_FILE, is_whole ? trace_append(DAG_FILE, path_of(DAG_FILE), entry) : ENOMEM);
    if (observer->verbose && is_whole)
        print_verbosely(observer);
    else if (observer->verbose)
        note_error(TRACE_FILES, ENOMEM);
}

/* Without the lock. Frees the spans. */
static void write_timeline(Timeline timeline)
{
    const TraceEntry entry = {timeline_opening, timeline_closing, print_timeline, &timeline};

    if (timeline.spans.count > 0)
        note_error(TIMELINE_FILE, trace_append(TIMELINE_FILE, path_of(TIMELINE_FILE), entry));
    free(timeline.spans.items);
    free(timeline.operands.items);
}

void observer_finish(Observer *observer)
{
    if (!observer->is_on)
        return;
    if (observer->counts) {
        lock_scheduler();
        count_graph_end(observer->recorded.longest);
        unlock_scheduler();
    }
    write_dag(observer);
    write_timeline(observer->timeline);
    note_error(TIMELINE_FILE, observer->has_lost_spans ? ENOMEM : 0);
    free_recorded_edges(&observer->recorded);
}

void observe_pause(Observer *observer)
{
    if (observer->timeline.spans.count < MOST_SPANS_KEPT)
        return;

    const Timeline so_far = observer->timeline;

    observer->timeline.spans = observer->timeline.operands = (Array){0};
    unlock_scheduler();
    write_timeline(so_far);
    lock_scheduler();
}

static void add_task_span(const Task *task, Interval time, unsigned track)
{
    Observer *observer = &task->graph->observer;
    Span span = {.time = time, track, task->device, task->sequence, task->flops};

    if (!label_task(&span.label, &observer->timeline.operands, task) ||
        !ARRAY_APPEND(&observer->timeline.spans, span))
        observer->has_lost_spans = true;
}

/* The span comes without its label. */
static void add_copy_span(const char *name, const Block *block, Span span)
{
    Observer *observer = &block->graph->observer;

    if (!label_copy(&span.label, &observer->timeline.operands, name, block) ||
        !ARRAY_APPEND(&observer->timeline.spans, span))
        observer->has_lost_spans = true;
}

void observe_barrier(Observer *observer, WaitCause cause)
{
    const Span span = {
        .time.start = FLA_Clock(), .track = track_of_this_thread(), .barrier = cause};

    observer->recorded.barrier = cause;
    if (!observer->times)
        return;
    lock_scheduler();
    observer->has_lost_spans |= !ARRAY_APPEND(&observer->timeline.spans, span);
    unlock_scheduler();
}

void observe_cpu_task(Task *task, Interval time)
{
    if (task->graph->observer.counts) {
        count_task(task);
        add_to_counter(FLASH_COUNTER_IDLE_SECONDS, NULL, time.start - time.end);
    }
    if (task->graph->observer.times)
        add_task_span(task, time, track_of_this_thread());
}

void observe_staging(const Block *block, bool is_upward, size_t bytes, Interval time)
{
    if (block->graph->observer.counts)
        add_to_counter(FLASH_COUNTER_IDLE_SECONDS, NULL, time.start - time.end);
    if (block->graph->observer.times)
        add_copy_span(is_upward ? "pack" : "unpack", block,
                      (Span){.time = time, track_of_this_thread(), .amount = (double)bytes});
}

void observe_launch(Task *task, bool is_cancelled)
{
    if (!task->graph->observer.counts)
        return;
    count_in_flight(task->device, 1);
    if (!is_cancelled)
        count_task(task);
}

void observe_device_task(Task *task, const TrackedStream *stream, const Slot *slot)
{
    if (task->graph->observer.counts)
        count_in_flight(task->device, -1);
    if (slot->lap.state == LAP_READ)
        add_task_span(task, slot->lap.time, track_of_stream(task->device, stream));
}

void observe_transfer(const Copy *copy, size_t bytes, const TrackedStream *stream, const Slot *slot)
{
    Observer *observer = &copy->block->graph->observer;
    const bool is_upward = stream == &copy->device->uploads.stream;
    const char *name = is_upward ? "upload" : "download";
    FLASH_Counter counter =
        is_upward ? FLASH_COUNTER_BYTES_UPLOADED : FLASH_COUNTER_BYTES_DOWNLOADED;

    if (copy->transfer.source) {
        name = "peer";
        counter = FLASH_COUNTER_BYTES_FROM_PEERS;
    }
    if (observer->counts)
        add_to_counter(counter, copy->device, (double)bytes);
    if (slot->lap.state == LAP_READ)
        add_copy_span(name, copy->block,
                      (Span){.time = slot->lap.time,
                             track_of_stream(copy->device, stream),
                             copy->device,
                             .amount = (double)bytes});
}

void observe_eviction(const Task *task)
{
    if (task->graph->observer.counts)
        add_to_counter(FLASH_COUNTER_EVICTIONS, task->device, 1);
}
