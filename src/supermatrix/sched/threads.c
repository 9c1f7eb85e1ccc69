/* Starting the runtime's threads, and waking them. None of this needs the lock. */
#include <sched.h>

#include "FLAME.h"
#include "base/affinity.h"
#include "base/services.h"
#include "supermatrix/sched/scheduler.h"

/* Signals are the program's. */
bool start_thread(pthread_t *thread, const char *name, void *(*body)(void *), void *argument)
{
    const sigset_t mask = block_signals();
    const cpu_set_t affinity = widen_affinity();
    const bool started = pthread_create(thread, NULL, body, argument) == 0;

    restore_affinity(&affinity);
    restore_signals(&mask);
    if (started)
        pthread_setname_np(*thread, name);
    return started;
}

void spin_and_wait(sem_t *wakeup, double seconds)
{
    const double until = FLA_Clock() + seconds;

    while (FLA_Clock() < until) {
        if (sem_trywait(wakeup) == 0)
            return;
        sched_yield();
    }
    while (sem_wait(wakeup) != 0)
        continue; /* a signal's handler ran */
}
