/* What a task may free or detach. It cannot wait for other tasks, as any other caller would. */
#ifndef TRIFLAME_BASE_TASK_GUARD_H
#define TRIFLAME_BASE_TASK_GUARD_H

#include "base/check.h"

/* One call of a program's kernel. It lives on the stack of the thread that runs the function. */
typedef struct TaskGuard {
    const Base *blocks; /* of the objects that the function was given */
    unsigned count;

    /* The runtime, a layer above, says whether the task or its graph uses some other memory. */
    bool (*is_in_use)(void *context, Tile memory);
    void *context; /* NULL if there is nothing to ask */

    const struct TaskGuard *outer; /* of the task that made this call, if any */
} TaskGuard;

/* Around the function. The first sets `outer`. */
void task_guard_begin(TaskGuard *guard);
void task_guard_end(const TaskGuard *guard);

/* Whether this thread is inside such a function. */
bool is_guarded(void);

/* Refuses to take a whole object from its memory, or to free that too, while tasks rely on it. */
void check_not_in_use(Check *check, const char *name, FLA_Obj whole, bool frees_memory);

#endif
