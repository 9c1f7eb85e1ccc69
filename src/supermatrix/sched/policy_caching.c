/* Cache affinity: a task goes to the thread that last wrote its output, and may still hold it. */
#include "supermatrix/sched/policy.h"

static unsigned last_writer(Task *task, int setting, unsigned count)
{
    const Block *block = output_of(task)->block;

    (void)setting, (void)count;
    return block->was_written_on_cpu ? block->writing_thread : ANYWHERE;
}

const Policy caching_policy = {FLASH_Queue_get_caching, last_writer, .binds = false};
