#include "supermatrix/threads.h"

#include <sched.h>

#include "FLAME.h"
#include "base/affinity.h"
#include "base/services.h"

/* About what it costs to fall asleep and be woken, a few times over. */
static const double spin_seconds = 200e-6;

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

void create_bell(Bell *bell)
{
    sem_init(bell, 0, 0);
}

void destroy_bell(Bell *bell)
{
    sem_destroy(bell);
}

void ring_bell(Bell *bell)
{
    sem_post(bell);
}

bool hear_bell(Bell *bell)
{
    return sem_trywait(bell) == 0;
}

void await_bell(Bell *bell)
{
    const double until = FLA_Clock() + spin_seconds;

    while (FLA_Clock() < until) {
        if (hear_bell(bell))
            return;
        sched_yield();
    }
    while (sem_wait(bell) != 0)
        continue; /* a signal's handler ran */
}
