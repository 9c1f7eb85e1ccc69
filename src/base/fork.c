/*
 * A fork ignores what pthread_atfork is given after that fork has begun. So one set of handlers is
 * installed when this code is loaded, and it runs those that are added later.
 */
#include "base/fork.h"

#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum {
    MOST_HANDLERS = 32,
    FORKING = 1 << 24, /* more than there can be threads */
    PAUSE_NANOSECONDS = 100000,
    MOST_PAUSES_ON_OLD_GLIBC = 20000
};

static struct {
    ForkHandlers run;
    atomic_bool is_ready;
} added[MOST_HANDLERS];
static atomic_uint added_count;

/* The number of threads that hold off forks, plus FORKING during a fork. */
static atomic_uint holders;

static _Thread_local struct {
    unsigned hold_depth, fork_depth;
    bool has_added;
    bool is_prepared[MOST_HANDLERS];
} this_thread;

static void pause_briefly(void)
{
    int cancel_state = 0;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    pthread_setcancelstate(cancel_state, NULL);
}

/*
 * Before glibc 2.36, pthread_atfork waits for a fork to end. A constructor may call it while its
 * thread holds off that fork, so there the fork waits only for a few seconds.
 */
static void wait_for_holders(void)
{
    const bool may_deadlock = strverscmp(gnu_get_libc_version(), "2.36") < 0;
    const unsigned own = this_thread.hold_depth > 0;

    for (unsigned pauses = 0; !may_deadlock || pauses < MOST_PAUSES_ON_OLD_GLIBC; pauses++) {
        if (atomic_compare_exchange_strong(&holders, &(unsigned){own}, own + FORKING))
            return;
        pause_briefly();
    }
    holders += FORKING;
}

/* Returns the last of the handlers that this thread has yet to prepare, or -1. */
static int last_unprepared(void)
{
    int k = MOST_HANDLERS - 1;

    while (k >= 0 && (!added[k].is_ready || this_thread.is_prepared[k]))
        k--;
    return k;
}

/* A handler may wait for a thread that is about to load something, so the holders come last. */
static void prepare_all(void)
{
    if (this_thread.fork_depth++ > 0)
        return;
    for (;;) {
        for (int k = last_unprepared(); k >= 0; k = last_unprepared()) {
            this_thread.is_prepared[k] = true;
            if (added[k].run.prepare)
                added[k].run.prepare();
        }
        wait_for_holders();
        if (last_unprepared() < 0)
            return;
        holders -= FORKING;
    }
}

static void finish_all(bool is_child)
{
    if (--this_thread.fork_depth > 0)
        return;
    if (is_child)
        holders = this_thread.hold_depth > 0;
    else
        holders -= FORKING;
    for (int k = 0; k < MOST_HANDLERS; k++) {
        if (!added[k].is_ready || (added[k].run.prepare && !this_thread.is_prepared[k]))
            continue;

        ForkHandler *finish = is_child ? added[k].run.child : added[k].run.parent;

        if (finish)
            finish();
    }
    memset(this_thread.is_prepared, 0, sizeof this_thread.is_prepared);
}

static void finish_in_parent(void)
{
    finish_all(false);
}

static void finish_in_child(void)
{
    finish_all(true);
}

const ForkHandlers all_fork_handlers = {prepare_all, finish_in_parent, finish_in_child};

static atomic_bool is_installed;

/* Installing them again puts them ahead of the handlers of the libraries that were loaded since. */
__attribute__((constructor(101))) static void install(void)
{
    if (pthread_atfork(prepare_all, finish_in_parent, finish_in_child) == 0)
        is_installed = true;
}

void hold_off_forks(void)
{
    if (this_thread.hold_depth++ > 0)
        return;
    for (unsigned seen = holders;; seen = holders) {
        if (seen >= FORKING && this_thread.fork_depth == 0)
            pause_briefly();
        else if (atomic_compare_exchange_weak(&holders, &seen, seen + 1))
            return;
    }
}

void allow_forks(void)
{
    if (--this_thread.hold_depth > 0)
        return;
    holders--;
    if (this_thread.has_added && this_thread.fork_depth == 0) {
        this_thread.has_added = false;
        install();
    }
}

bool at_fork(ForkHandler *prepare, ForkHandler *parent, ForkHandler *child)
{
    const ForkHandlers handlers = {prepare, parent, child};

    for (int k = 0; k < MOST_HANDLERS; k++) {
        if (added[k].is_ready && memcmp(&added[k].run, &handlers, sizeof handlers) == 0)
            return is_installed;
    }

    const unsigned k = added_count++;

    if (k >= MOST_HANDLERS)
        return false;
    added[k].run = handlers;
    added[k].is_ready = true;

    /* A fork that is past its prepare handlers must end before the caller relies on this one. */
    if (prepare) {
        hold_off_forks();
        this_thread.has_added = true;
        allow_forks();
    }
    return is_installed;
}
