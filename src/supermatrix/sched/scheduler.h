/* The lock, and the threads that wait for work on the CPU: the workers, and callers that help. */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_SCHEDULER_H
#define TRIFLAME_SUPERMATRIX_SCHED_SCHEDULER_H

#include <pthread.h>
#include <semaphore.h>

#include "supermatrix/graph/task.h"

/* Work for a core that is no task, such as packing a block for a device. It goes first. */
typedef struct Job {
    Link link;
    void (*work)(struct Job *job); /* without the lock */
    void (*done)(struct Job *job);
} Job;

void lock_scheduler(void);

/* Also wakes as many threads as there is now work for. */
void unlock_scheduler(void);

void add_graph(Graph *graph);
void remove_graph(Graph *graph);

void offer_task(Task *task);
void offer_job(Job *job);

/* Chooses again where the tasks that wait for a core should run. */
void reschedule_ready_tasks(Graph *graph);

/* Runs one task, as the thread of this number. Returns false if none is ready for it. */
bool run_ready_task(Graph *graph, unsigned thread);

/*
 * Runs jobs and the graph's own tasks, or sleeps, until at most so many are unfinished. It returns
 * false sooner if late devices have come.
 */
bool work_for_graph(Graph *graph, size_t unfinished);

/*
 * Makes the pool this large, under the start-up lock alone, while no task is pending. It stays
 * smaller if threads cannot be started, which costs only speed, since callers run tasks too.
 * The workers keep off the calling thread's core.
 */
void resize_pool(unsigned workers);
unsigned pool_size(void); /* needs no lock between runtime_enter and runtime_leave */

/* A worker's number, from 1, or 0 on any other thread. Needs no lock. */
unsigned this_thread(void);

/* Whether this thread is running a task's kernel. Needs no lock. */
bool inside_task(void);
bool set_inside_task(bool is_inside); /* returns what it was */

extern unsigned long cpu_tasks_run;

/* In the child of a fork, where the other threads are gone: starts afresh, unlocked. */
void reset_scheduler(void);

/* These two need no lock. A new thread takes no signals, nor the caller's OpenMP place. */
bool start_thread(pthread_t *thread, const char *name, void *(*body)(void *), void *argument);

/* In seconds: about what it costs to fall asleep and be woken, a few times over. */
static const double short_spin = 200e-6;

/* Spins for so long, since work often follows at once, and then sleeps. */
void spin_and_wait(sem_t *wakeup, double seconds);

#endif
