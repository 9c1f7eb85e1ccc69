#include "supermatrix/sched/workers.h"

#include "base/settings.h"
#include "supermatrix/sched/scheduler.h"
#include "supermatrix/sched/threads.h"
#include "supermatrix/sched/topology.h"

static pthread_t threads[MAX_THREADS];
static unsigned wanted, running;

static void *work(void *handle)
{
    lock_scheduler();
    work_for_all((unsigned)((pthread_t *)handle - threads) + 1);
    unlock_scheduler();
    return NULL;
}

static void announce(bool workers_are_wanted)
{
    lock_scheduler();
    want_workers(workers_are_wanted);
    unlock_scheduler();
}

void resize_pool(unsigned workers)
{
    if (workers == wanted)
        return;
    announce(false);
    while (running > 0)
        pthread_join(threads[--running], NULL);

    wanted = workers;
    announce(true);
    while (running < wanted &&
           start_thread(&threads[running], "triflame-worker", work, &threads[running]))
        running++;
    if (running > 0)
        place_workers(threads, running);
}

unsigned pool_size(void)
{
    return running;
}

void forget_pool(void)
{
    wanted = running = 0;
}
