#include "mpi/pipeline.h"

#include <pthread.h>
#include <sys/mman.h>

#include "base/overlap.h"
#include "mpi/polling.h"
#include "mpi/starpu_library.h"

enum {
    ALIGNMENT = 64,
    STEPS_IN_FULL_RING = 3, /* of the largest size: enough to prepare a panel beside an update */
    SMALL_RING_BYTES = 1 << 20, /* small steps mostly wait for messages, so more are let in */
    BOOKKEEPING_BYTES = 16 << 20,
    TURNS_FOR_TASK = 3,
    LONGEST_WAIT_NANOSECONDS = 10000000
};

typedef struct Copy {
    starpu_data_handle_t handle;
    struct Copy *next;
} Copy;

typedef struct Job {
    struct starpu_task task;
    JobFunction *function;
    const void *arguments;
    Uses uses;
    Step *step;
    long step_number;
    bool has_run, fills_message;
    struct Job *next;
} Job;

void open_pipeline(Pipeline *pipeline, Grid *grid)
{
    *pipeline = (Pipeline){grid, .outcome.status = FLA_SUCCESS};
    sem_init(&pipeline->has_message, 0, 0);
}

/* StarPU ends the program if it finds no memory for its thread's stack or its bookkeeping. */
static bool has_room_for_starpu(void)
{
    pthread_attr_t defaults;
    size_t bytes = 0;

    if (pthread_attr_init(&defaults) != 0)
        return false;
    pthread_attr_getstacksize(&defaults, &bytes);
    pthread_attr_destroy(&defaults);
    bytes += BOOKKEEPING_BYTES;

    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return room != MAP_FAILED && munmap(room, bytes) == 0;
}

void allocate_ring(Check *check, Pipeline *pipeline, size_t spare_bytes)
{
    const size_t *sizes = pipeline->step_sizes.items;
    size_t largest = ALIGNMENT;

    for (size_t k = 0; k < pipeline->step_sizes.count; k++)
        largest = max_dim(largest, sizes[k]);
    pipeline->capacity = max_dim(largest, min_dim(STEPS_IN_FULL_RING * largest, spare_bytes));
    pipeline->capacity =
        max_dim(pipeline->capacity, min_dim(MOST_STEPS * largest, SMALL_RING_BYTES));
    if (pipeline->step_sizes.count == (size_t)pipeline->begun)
        pipeline->ring = core()->acquire_host_workspace(pipeline->capacity);
    if (!pipeline->ring || !has_room_for_starpu())
        core()->refuse(check, FLA_OUT_OF_MEMORY, "no memory for %zu bytes of messages",
                       pipeline->capacity);
    pipeline->begun = pipeline->retired = pipeline->transfers = 0;
}

static Step *step_numbered(Pipeline *pipeline, long number)
{
    return &pipeline->steps[number % MOST_STEPS];
}

static Step *current_step(Pipeline *pipeline)
{
    return step_numbered(pipeline, pipeline->begun - 1);
}

/* StarPU's worker takes one turn to pick a task, and another to run it. */
static bool run_a_task(Pipeline *pipeline)
{
    pipeline->last_run = NULL;
    for (int turn = 0; turn < TURNS_FOR_TASK && !pipeline->last_run; turn++)
        take_workers_turn();

    const Job *job = pipeline->last_run;

    /* Otherwise a message that is ready, to go or to be taken, waits for the next long task. */
    if (job && (job->fills_message || job->task.priority == BULK))
        let_messages_move();
    return job != NULL;
}

/* The limit is for a StarPU that needs more turns than that. */
static void await_message(Pipeline *pipeline)
{
    const struct timespec until = time_after(LONGEST_WAIT_NANOSECONDS);

    sem_timedwait(&pipeline->has_message, &until);
}

static void retire_oldest_step(Pipeline *pipeline)
{
    Step *step = step_numbered(pipeline, pipeline->retired++);

    while (step->unfinished > 0) {
        if (!run_a_task(pipeline) && step->unfinished > 0)
            await_message(pipeline);
    }
    for (const Copy *copy = step->copies; copy; copy = copy->next)
        starpu.data_unregister_no_coherency(copy->handle);
    for (Job *job = step->jobs; job; job = job->next)
        starpu.task_clean(&job->task);
}

void drain_pipeline(Pipeline *pipeline)
{
    if (!pipeline->is_started)
        return;
    while (pipeline->retired < pipeline->begun)
        retire_oldest_step(pipeline);
    stop_starpu();
    pipeline->is_started = false;
}

void close_pipeline(Pipeline *pipeline)
{
    sem_destroy(&pipeline->has_message);
    core()->release_host_workspace(pipeline->ring);
    free(pipeline->step_sizes.items);
}

static bool has_room_at(Pipeline *pipeline, size_t start, size_t bytes)
{
    for (long number = pipeline->retired; number < pipeline->begun; number++) {
        const Step *step = step_numbered(pipeline, number);

        if (step->start < start + bytes && start < step->end)
            return false;
    }
    return pipeline->begun - pipeline->retired < MOST_STEPS;
}

/* Returns where the next step starts in the ring. */
static size_t make_room(Pipeline *pipeline)
{
    const size_t bytes = ((const size_t *)pipeline->step_sizes.items)[pipeline->begun];
    const size_t next = pipeline->begun > 0 ? current_step(pipeline)->end : 0;
    const size_t start = next + bytes <= pipeline->capacity ? next : 0;

    if (!pipeline->is_started)
        start_starpu(pipeline->grid->comm);
    pipeline->is_started = true;
    while (!has_room_at(pipeline, start, bytes))
        retire_oldest_step(pipeline);
    return start;
}

/* If the sizes cannot be listed, allocate_ring finds that they are too few. */
void begin_step(Pipeline *pipeline)
{
    const size_t start = pipeline->ring ? make_room(pipeline) : 0;

    if (!pipeline->ring)
        ARRAY_APPEND(&pipeline->step_sizes, start);
    pipeline->begun++;
    *current_step(pipeline) = (Step){start, start, .pipeline = pipeline};
}

/* NULL in a dry run. */
static void *reserve(Pipeline *pipeline, size_t bytes)
{
    Step *step = current_step(pipeline);
    const size_t start = step->end;

    step->end += divide_up(bytes, ALIGNMENT) * ALIGNMENT;
    if (pipeline->ring)
        return pipeline->ring + start;
    if (pipeline->step_sizes.count == (size_t)pipeline->begun)
        ((size_t *)pipeline->step_sizes.items)[pipeline->begun - 1] = step->end;
    return NULL;
}

Buffer new_buffer(Pipeline *pipeline, FLA_Datatype type, dim_t m, dim_t n, bool by_rows)
{
    Tile stored = tile_packed(type, by_rows ? n : m, by_rows ? m : n, NULL);
    Copy *copy = tile_is_empty(stored) ? NULL : reserve(pipeline, sizeof *copy);

    stored.memory = reserve(pipeline, tile_bytes(stored));
    if (copy) {
        copy->next = current_step(pipeline)->copies;
        current_step(pipeline)->copies = copy;
        starpu.matrix_data_register(&copy->handle, STARPU_MAIN_RAM, (uintptr_t)stored.memory,
                                    (uint32_t)stored.m, (uint32_t)stored.m, (uint32_t)stored.n,
                                    type_size(type));
    }
    return (Buffer){by_rows ? tile_transposed(stored) : stored, copy ? copy->handle : NULL};
}

/* On StarPU's communication thread, which has ended before the pipeline is closed. */
static void note_message(void *argument)
{
    Step *step = argument;
    Pipeline *pipeline = step->pipeline;

    step->unfinished--;
    sem_post(&pipeline->has_message);
}

/* StarPU would confuse a message to a rank with one from it, if they had the same tag. */
static starpu_mpi_tag_t tag_of(const Pipeline *pipeline, int sender, int receiver)
{
    return 2 * pipeline->transfers + (sender < receiver);
}

/* The send is synchronous, so that StarPU never has to find memory for an early message. */
void send_buffer(Pipeline *pipeline, Buffer buffer, int receiver)
{
    const Grid *grid = pipeline->grid;

    if (!pipeline->ring)
        return;
    current_step(pipeline)->jobs->fills_message = true;
    current_step(pipeline)->unfinished++;
    starpu.mpi_issend_detached(buffer.handle, receiver, tag_of(pipeline, grid->rank, receiver),
                               grid->comm, note_message, current_step(pipeline));
}

void receive_buffer(Pipeline *pipeline, Buffer buffer, int sender)
{
    Grid *grid = pipeline->grid;

    if (!pipeline->ring)
        return;
    grid->bytes_received += tile_bytes(buffer.tile);
    current_step(pipeline)->unfinished++;
    starpu.mpi_irecv_detached(buffer.handle, sender, tag_of(pipeline, sender, grid->rank),
                              grid->comm, note_message, current_step(pipeline));
}

/* After a failure the graph goes on, since the other ranks wait for its messages. */
static void run_job(void *buffers[], void *argument)
{
    Job *job = argument;
    Pipeline *pipeline = job->step->pipeline;

    (void)buffers;
    set_computing(true);

    const FLA_Error status = job->function(job->arguments);

    set_computing(false);
    if (status != FLA_SUCCESS &&
        (pipeline->outcome.status == FLA_SUCCESS || job->step_number < pipeline->outcome.step))
        pipeline->outcome = outcome_of(status, job->step_number);
    job->has_run = true;
    pipeline->last_run = job;
    job->step->unfinished--;
}

static bool writes(const Uses *uses, unsigned k)
{
    return k == uses->count - 1;
}

static bool share_the_programs_memory(const Uses *a, const Uses *b)
{
    for (unsigned i = 0; i < a->count; i++) {
        for (unsigned j = 0; j < b->count && !a->buffers[i].handle; j++) {
            if (!b->buffers[j].handle && (writes(a, i) || writes(b, j)) &&
                tiles_overlap(a->buffers[i].tile, b->buffers[j].tile) != DISJOINT)
                return true;
        }
    }
    return false;
}

/* A task takes any rectangle of the program's arrays, so no handles could stand for their parts. */
static void declare_dependencies(Pipeline *pipeline, Job *job)
{
    for (long number = pipeline->retired; number < pipeline->begun; number++) {
        for (Job *other = step_numbered(pipeline, number)->jobs; other; other = other->next) {
            struct starpu_task *earlier = &other->task;

            if (!other->has_run && share_the_programs_memory(&job->uses, &other->uses))
                starpu.task_declare_deps_array(&job->task, 1, &earlier);
        }
    }
}

void submit_job(Pipeline *pipeline, JobFunction *function, const void *arguments, size_t bytes,
                Uses uses, Priority priority)
{
    static struct starpu_codelet codelet = {.cpu_funcs = {run_job},
                                            .nbuffers = STARPU_VARIABLE_NBUFFERS};
    Step *step = current_step(pipeline);
    Job *job = reserve(pipeline, sizeof *job);
    void *kept = reserve(pipeline, bytes);

    if (!job)
        return;
    *job = (Job){.function = function,
                 .arguments = memcpy(kept, arguments, bytes),
                 .uses = uses,
                 .step = step,
                 .step_number = pipeline->begun,
                 .next = step->jobs};

    struct starpu_task *task = &job->task;

    starpu.task_init(task);
    task->cl = &codelet;
    task->cl_arg = job;
    task->priority = (int)priority;
    for (unsigned k = 0; k < uses.count; k++) {
        if (uses.buffers[k].handle) {
            task->handles[task->nbuffers] = uses.buffers[k].handle;
            task->modes[task->nbuffers++] = writes(&uses, k) ? STARPU_RW : STARPU_R;
        }
    }
    declare_dependencies(pipeline, job);
    step->jobs = job;
    step->unfinished++;
    if (starpu.task_submit(task) != 0) {
        pipeline->outcome = (Outcome){FLA_FAILURE, pipeline->begun, "StarPU has no worker"};
        job->has_run = true;
        step->unfinished--;
    }
}
