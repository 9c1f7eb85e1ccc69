/* The cores that this process may use. Calls must not be concurrent, and need no lock. */
#ifndef TRIFLAME_SUPERMATRIX_TOPOLOGY_H
#define TRIFLAME_SUPERMATRIX_TOPOLOGY_H

#include <pthread.h>
#include <stddef.h>

/* Those inside the affinity mask, but no more than the CPU quota pays for. */
unsigned usable_cores(void);

/* Shares the cores out among the workers and the calling thread, which stays unbound. */
void place_workers(const pthread_t workers[], unsigned count);

void describe_processor(char *text, size_t size);

/* The next call looks at the machine again. */
void forget_topology(void);

#endif
