/*
 * A private copy of OpenBLAS, so that its thread count is ours and the program's stays the
 * program's. It is reached only through its handle: a global BLAS name might lead back to us.
 */
#ifndef TRIFLAME_BACKENDS_CPU_OPENBLAS_H
#define TRIFLAME_BACKENDS_CPU_OPENBLAS_H

#include "backends/cpu/openblas_table.h"

enum {
    /* tbsv, ger and gemv may gather a vector into a buffer of some megabytes, unchecked. */
    OPENBLAS_LONGEST_GATHER = 1 << 18
};

/*
 * Loads the library at the first call that finds memory for it. Nothing below works until this has
 * succeeded.
 */
Status openblas_load(void);

/* False where the system allows no private copy. One thread at a time then uses the program's. */
bool openblas_is_private(void);

/* The entry point of this name, or NULL. Its own names start with OPENBLAS_PREFIX. */
void *openblas_symbol(const char *name);

/* Its version, options and chosen kernels. */
const char *openblas_config(void);

/* How many threads may be inside it at once: 1 for a build that is not thread-safe. */
unsigned openblas_max_callers(void);

/* Finds buffers for so many callers, as far as memory allows. Returns how many have one. */
unsigned openblas_make_room(unsigned wanted);

/*
 * Call enter and leave around each use of OpenBLAS. They may nest. Entering waits while there is no
 * buffer for another thread, or while a thread forks. In between, the floating-point mode is the
 * default one.
 *
 * Only openblas_enter_for lets OpenBLAS use its own threads. It does so for a call that is large
 * enough and does not come from the drop-in.
 */
void openblas_enter(void);
void openblas_enter_for(double multiplications);
void openblas_leave(void);
bool openblas_is_entered(void); /* by this thread */
bool openblas_has_team(void);   /* whether its threads share this thread's calls */

/* While tasks are pending, no call uses OpenBLAS's threads: their count is one for all callers. */
void openblas_hold_threads(bool hold);

/*
 * OpenBLAS's threads spin for about 0.1 s after their last work. This ends them, unless some thread
 * is inside. The next call that wants them starts them again.
 */
void openblas_end_threads(void);

/* Waits until no other thread is inside, and keeps them out until reopened. These may nest. */
void openblas_empty_for_fork(void);
void openblas_reopen_after_fork(void);

/* Call this in the child of a fork, where the other callers no longer exist. */
void openblas_forget_callers(void);

#endif
