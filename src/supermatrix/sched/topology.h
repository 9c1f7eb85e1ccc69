/* The cores that this process may use. Calls must not be concurrent, and need no lock. */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_TOPOLOGY_H
#define TRIFLAME_SUPERMATRIX_SCHED_TOPOLOGY_H

#include <pthread.h>
#include <stddef.h>

/* Those inside the job's affinity mask, but no more than the CPU quota pays for. */
unsigned usable_cores(void);

/* Shares the cores out among the workers and the calling thread, which stays unbound. */
void place_workers(const pthread_t workers[], unsigned count);

/*
 * If the calling thread has since moved to the cores of one of those workers, that worker moves to
 * the idle ones. Linux would take milliseconds to move the caller back.
 */
void make_way_for_caller(const pthread_t workers[], unsigned count);

/*
 * Keeps the calling thread to the cores beside a PCI device, or to those that a file lists as Linux
 * does, as far as they are in the affinity mask. If none is, nothing changes.
 */
void place_near_card(const char *bus_id);
void place_on_listed_cores(const char *path);

void describe_processor(char *text, size_t size);

/* The next call looks at the machine again. */
void forget_topology(void);

#endif
