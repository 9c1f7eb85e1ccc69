/*
 * The part of the graph that this rank has given to StarPU, and that has not finished.
 *
 * The graph is a sequence of steps, the same on all ranks. A step has tasks, messages and temporary
 * copies. They all lie in one ring of memory, and a step is submitted only when the ring has room.
 * A dry run finds the size of the ring, so that no rank can run out of memory midway.
 */
#ifndef TRIFLAME_MPI_PIPELINE_H
#define TRIFLAME_MPI_PIPELINE_H

#include <semaphore.h>

#include "base/array.h"
#include "mpi/agreement.h"
#include "mpi/view.h"

enum {
    MOST_STEPS = 12,   /* in the pipeline */
    MOST_TASK_USES = 3 /* tiles that a task reads or writes */
};

typedef struct Step {
    size_t start, end; /* in the ring */
    struct Copy *copies;
    struct Job *jobs;
    atomic_uint unfinished; /* tasks and messages */
    struct Pipeline *pipeline;
} Step;

typedef struct Pipeline {
    Grid *grid;
    char *ring; /* NULL in a dry run */
    size_t capacity;
    Array step_sizes; /* in bytes, from the dry run */
    Step steps[MOST_STEPS];
    long begun, retired; /* counts of steps */
    long transfers;      /* so far; this names their messages */
    bool is_started;     /* StarPU is */
    const struct Job *last_run;
    sem_t has_message; /* posted when one has gone or come */
    Outcome outcome;   /* this rank's first failure */
} Pipeline;

/* Starts a dry run. */
void open_pipeline(Pipeline *pipeline, Grid *grid);

/* Ends the dry run. The ring holds the largest step, and more as far as `spare_bytes` allow. */
void allocate_ring(Check *check, Pipeline *pipeline, size_t spare_bytes);

/* Finishes every step. This thread may then call MPI, or begin more. */
void drain_pipeline(Pipeline *pipeline);

void close_pipeline(Pipeline *pipeline);

/* What follows belongs to a new step. This runs tasks until there is room for it. */
void begin_step(Pipeline *pipeline);

/* Memory that lasts until the step has finished. */
typedef struct Buffer {
    Tile tile;
    void *handle; /* StarPU's; NULL for an empty tile */
} Buffer;

Buffer new_buffer(Pipeline *pipeline, FLA_Datatype type, dim_t m, dim_t n, bool by_rows);

/*
 * Messages of the current transfer: at most one for each sender and receiver. A buffer is sent
 * straight after the task that fills it has been submitted.
 */
void send_buffer(Pipeline *pipeline, Buffer buffer, int receiver);
void receive_buffer(Pipeline *pipeline, Buffer buffer, int sender);

/* A task's status is an error, which it has reported, or a pivot's row. */
typedef FLA_Error JobFunction(const void *arguments);

/* A task reads all but the last of these, and writes that. */
typedef struct Uses {
    unsigned count;
    Buffer buffers[MOST_TASK_USES];
} Uses;

static inline Buffer buffer_of(DistributedView A)
{
    return (Buffer){A.local, A.handle};
}

typedef enum Priority {
    BULK,
    URGENT /* other ranks may be waiting for it */
} Priority;

/* Submits a task, with a copy of its arguments. */
void submit_job(Pipeline *pipeline, JobFunction *function, const void *arguments, size_t bytes,
                Uses uses, Priority priority);

#endif
