/*
 * Private copies of StarPU and StarPU-MPI. They have their own state and settings, so the program
 * may start and stop its own StarPU at any time. Their one worker is whichever thread calls us.
 */
#ifndef TRIFLAME_MPI_STARPU_LIBRARY_H
#define TRIFLAME_MPI_STARPU_LIBRARY_H

#include "mpi/core.h"

#include <starpu_mpi.h>

#define FOR_STARPU_FUNCTIONS(apply)                                                                \
    apply(conf_init) apply(init) apply(driver_init) apply(driver_run_once) apply(driver_deinit)    \
        apply(matrix_data_register) apply(data_unregister_no_coherency) apply(task_init)           \
            apply(task_declare_deps_array) apply(task_submit) apply(task_clean)                    \
                apply(mpi_init_comm) apply(mpi_shutdown) apply(mpi_issend_detached)                \
                    apply(mpi_irecv_detached)

#define STARPU_MEMBER(name) __typeof__(starpu_##name) *name;

typedef struct StarPU {
    FOR_STARPU_FUNCTIONS(STARPU_MEMBER)
} StarPU;

extern StarPU starpu;

/* Loads and starts StarPU at the first call. That leaves no thread behind. */
void load_starpu(Check *check);

/*
 * Makes this thread the worker, and starts the thread that communicates. Until that has stopped,
 * this one calls MPI only through StarPU. So MPI never has two callers at once, and any thread
 * level serves.
 */
void start_starpu(MPI_Comm comm);
void stop_starpu(void);

/* One pass of the worker's loop, which runs at most one task. */
void take_workers_turn(void);

#endif
