/* Starting the runtime's threads, and waking them. None of this needs the lock. */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_THREADS_H
#define TRIFLAME_SUPERMATRIX_SCHED_THREADS_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

/* The new thread takes no signals, which are the program's, nor the caller's OpenMP place. */
bool start_thread(pthread_t *thread, const char *name, void *(*body)(void *), void *argument);

/* Spins for a moment, since work often follows at once, and then sleeps. */
void spin_and_wait(sem_t *wakeup);

#endif
