/* Work stealing: a task stays with the thread that made it ready, until another runs dry. */
#include "supermatrix/sched/policy.h"
#include "supermatrix/sched/scheduler.h"

static unsigned releaser(Task *task, int setting, unsigned count)
{
    (void)task, (void)setting, (void)count;
    return this_thread();
}

const Policy stealing_policy = {FLASH_Queue_get_work_stealing, releaser, .binds = false};
