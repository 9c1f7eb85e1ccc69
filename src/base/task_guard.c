#include "base/task_guard.h"

#include "base/leaves.h"
#include "base/overlap.h"

static _Thread_local const TaskGuard *innermost;

void task_guard_begin(TaskGuard *guard)
{
    guard->outer = innermost;
    innermost = guard;
}

void task_guard_end(const TaskGuard *guard)
{
    innermost = guard->outer;
}

bool is_guarded(void)
{
    return innermost != NULL;
}

/* Whether A is one of the task's own blocks, or the memory, if there is any, is in use. */
static bool relies_on(const TaskGuard *guard, FLA_Obj A, Tile memory)
{
    for (unsigned k = 0; k < guard->count; k++) {
        const FLA_Obj block = view_of((Base *)&guard->blocks[k]);

        if (A.base == block.base || (memory.memory && !is_on_device(block) &&
                                     tiles_overlap(tile_of(block), memory) != DISJOINT))
            return true;
    }
    return memory.memory && guard->context && guard->is_in_use(guard->context, memory);
}

/* An object that a task has laid over its own block is the task's to take away again. */
void check_not_in_use(Check *check, const char *name, FLA_Obj whole, bool frees_memory)
{
    if (!innermost || failed(check))
        return;

    const bool may_be_shared =
        !is_on_device(whole) && (frees_memory || !whole.base->was_attached_in_task);
    const Tile memory = may_be_shared ? footprint(whole) : (Tile){0};

    for (const TaskGuard *guard = innermost; guard; guard = guard->outer) {
        if (relies_on(guard, whole, memory))
            refuse(check, FLA_INVALID_VALUE,
                   "%s is in use by this task or its region, so a task cannot free it or change "
                   "its buffer",
                   name);
    }
}
