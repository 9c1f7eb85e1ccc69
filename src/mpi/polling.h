/*
 * StarPU's communication thread polls MPI without a pause while any message is outstanding. On a
 * rank that has one core, it would take half of that from the kernels.
 */
#ifndef TRIFLAME_MPI_POLLING_H
#define TRIFLAME_MPI_POLLING_H

#include "mpi/core.h"

/* That thread's MPI_Test. While the worker computes and nothing arrives, it sleeps now and then. */
int poll_request(MPI_Request *request, int *is_complete, MPI_Status *status);

/* The worker calls this around each kernel. The thread sleeps with a lock that the worker needs. */
void set_computing(bool is_computing);

/* Gives that thread the worker's core between two tasks, until it has nothing more to do. */
void let_messages_move(void);

/* A deadline for a timed wait. */
struct timespec time_after(long nanoseconds);

#endif
