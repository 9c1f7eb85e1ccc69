/* The pool of worker threads. Calls must not be concurrent, and take the lock themselves. */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_WORKERS_H
#define TRIFLAME_SUPERMATRIX_SCHED_WORKERS_H

/*
 * Makes the pool this large, while no task is pending. It stays smaller if threads cannot be
 * started, which costs only speed, since callers run tasks too.
 */
void resize_pool(unsigned workers);

/* The workers that run. It needs no lock between runtime_enter and runtime_leave. */
unsigned pool_size(void);

/* In the child of a fork, where the workers are gone. */
void forget_pool(void);

#endif
