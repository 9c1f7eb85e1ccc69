/* The kernel that runs a range of a batch's members, in the memory that holds them. */
#ifndef TRIFLAME_BATCH_MEMBERS_H
#define TRIFLAME_BATCH_MEMBERS_H

#include <pthread.h>

#include "batch/roles.h"
#include "supermatrix/exec/executor.h"

/* Any thread may add to it. */
typedef struct FirstFailure {
    pthread_mutex_t lock;
    dim_t member;
    FLA_Error row; /* FLA_SUCCESS while no member has failed */
} FirstFailure;

/* Looks through the statuses of the members from `first` on. They are in host memory. */
void note_failures(FirstFailure *failure, dim_t first, const FLA_Error statuses[], dim_t count);

/* The kernel's arguments. Its operands say where each role starts, whatever the batch says. */
typedef struct Members {
    Batch batch;
    dim_t first;           /* within the whole batch */
    FirstFailure *failure; /* if a factorization runs on the host; its statuses may then be NULL */

    /* It chooses the method, so all ranges of a batch have the same. 0 chooses the loop. */
    dim_t deciding_count;
} Members;

/* Its operands are the operation's roles. On a device it needs batch routines. */
const Kernel *members_kernel(BatchOperation operation);

/* For a factorization whose statuses travel too. They are its first operand, before the roles. */
const Kernel *members_and_statuses_kernel(BatchOperation operation);

/* Otherwise the kernel loops over the single routines, and a device's statuses must be preset. */
bool uses_batch_routines(const Routines *routines, Batch batch, dim_t deciding_count);

static inline void submit_members(Call *call, const Kernel *kernel, const Members *members,
                                  double flops, const FLA_Obj operands[])
{
    submit_kernel(call, &(KernelCall){kernel, operands, members, sizeof *members, everything,
                                      .flops = flops});
}

#endif
