/* The built-in policies, and those that a program registers. */
#include "base/registry.h"
#include "supermatrix/sched/ready.h"
#include "supermatrix/sched/scheduler.h"

static Registry policies;
static const FLASH_Policy *_Atomic chosen;

/* The rows of the squarest grid of so many owners. */
static unsigned grid_rows(unsigned count)
{
    unsigned rows = (unsigned)sqrt(count);

    while (count % rows != 0)
        rows--;
    return rows;
}

/* Data affinity: each block has an owner, which runs every task that writes it. */
static unsigned owner(const Policy *policy, Task *task, unsigned count)
{
    const Block *block = output_of(task)->block;

    switch (policy->map) {
    case FLASH_QUEUE_AFFINITY_2D_BLOCK_CYCLIC: {
        const unsigned rows = grid_rows(count);

        return block->name.row % rows + block->name.column % (count / rows) * rows;
    }
    case FLASH_QUEUE_AFFINITY_1D_ROW_BLOCK_CYCLIC:
        return block->name.row % count;
    case FLASH_QUEUE_AFFINITY_1D_COLUMN_BLOCK_CYCLIC:
        return block->name.column % count;
    default:
        return (block->turn - 1) % count;
    }
}

/* Caching: a task goes to the thread that last wrote its output, and may still hold it. */
static unsigned last_writer(const Policy *policy, Task *task, unsigned count)
{
    const Block *block = output_of(task)->block;

    (void)policy, (void)count;
    return block->was_written_on_cpu ? block->writing_thread : ANYWHERE;
}

/*
 * Work stealing: a task stays with the thread that made it ready, until another runs out of work.
 */
static unsigned releaser(const Policy *policy, Task *task, unsigned count)
{
    (void)policy, (void)task, (void)count;
    return this_thread();
}

static FLASH_Task_info info_of(Task *task)
{
    const BlockName output = output_of(task)->block->name;

    return (FLASH_Task_info){task->kernel->name, task->sequence, output.row,
                             output.column,      task->flops,    task->rank};
}

static unsigned programs_choice(const Policy *policy, Task *task, unsigned count)
{
    const FLASH_Task_info info = info_of(task);
    const int place = policy->registered.place(&info, count);

    return place >= 0 ? (unsigned)place % count : ANYWHERE;
}

Policy current_policy(void)
{
    const FLASH_Policy *registered = chosen;
    Policy policy = {.map = FLASH_Queue_get_data_affinity(),
                     .registered = registered ? *registered : (FLASH_Policy){0}};

    if (policy.registered.place)
        policy.home = programs_choice;
    else if (policy.map != FLASH_QUEUE_AFFINITY_NONE)
        policy.home = owner;
    policy.binds = policy.home != NULL;
    if (!policy.home && FLASH_Queue_get_caching())
        policy.home = last_writer;
    else if (!policy.home && FLASH_Queue_get_work_stealing())
        policy.home = releaser;
    return policy;
}

double urgency_of(const Policy *policy, Task *task)
{
    if (!policy->registered.urgency)
        return task->rank;

    const FLASH_Task_info info = info_of(task);
    const double urgency = policy->registered.urgency(&info);

    return isnan(urgency) ? -INFINITY : urgency;
}

FLA_Error FLASH_Queue_register_policy(const char *name, FLASH_Policy policy)
{
    Check check = check_call(__func__);

    if (!policy.urgency && !policy.place)
        refuse(&check, FLA_NULL_POINTER, "both of the policy's functions are NULL");
    registry_add(&check, &policies, name, &policy, sizeof policy);
    return check.error;
}

FLA_Error FLASH_Queue_set_policy(const char *name)
{
    Check check = check_call(__func__);
    const FLASH_Policy *policy = NULL;
    const char *known = NULL;

    for (unsigned k = 0;
         name && (policy = registry_at(&policies, k, &known)) && strcmp(name, known) != 0;)
        k++;
    if (name && !policy)
        refuse(&check, FLA_INVALID_VALUE, "no policy is registered as \"%.40s\"", name);
    else
        chosen = policy;
    return check.error;
}

const char *FLASH_Queue_get_policy_name(unsigned index)
{
    const char *name = NULL;

    registry_at(&policies, index, &name);
    return name;
}

void forget_chosen_policy(void)
{
    chosen = NULL;
}
