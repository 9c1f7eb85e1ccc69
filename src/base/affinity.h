/*
 * Under OMP_PROC_BIND or OMP_PLACES, an OpenMP runtime binds each of the program's threads to one
 * place, and binds the thread that loads it. Such a thread's mask is narrower than the job's.
 */
#ifndef TRIFLAME_BASE_AFFINITY_H
#define TRIFLAME_BASE_AFFINITY_H

#include <sched.h>

/* The calling thread's mask. It is empty if the system does not say. */
cpu_set_t current_affinity(void);

/*
 * If OpenMP has bound the calling thread to a place, this lets it run on all the places, so that a
 * thread that it starts can too. Returns the mask from before.
 */
cpu_set_t widen_affinity(void);

void restore_affinity(const cpu_set_t *before);

#endif
