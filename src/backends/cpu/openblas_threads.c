/* The threads that call OpenBLAS, and its own threads, which only a large direct call uses. */
#include <pthread.h>
#include <stdatomic.h>

#include "backends/cpu/openblas.h"
#include "backends/cpu/openblas_loading.h"
#include "base/affinity.h"
#include "base/drop_in.h"
#include "base/fork.h"
#include "base/services.h"
#include "base/settings.h"

enum {
    FORKING = 1 << 16 /* counts as more callers than are ever allowed */
};

/* In multiplications. OpenBLAS's threads would slow a smaller call down. */
static const double most_for_one_thread = 1e5;

static Threading threading;
static unsigned processors;
static atomic_uint callers, slots; /* the threads inside OpenBLAS, and the buffers for them */
static atomic_bool is_child;

/* OpenBLAS's own threads. Each count includes the thread that calls. */
static struct {
    pthread_mutex_t lock;
    bool is_held, is_in_use;
    unsigned possible; /* for these there are buffers, and the system allows them */
    atomic_uint running;
} team = {PTHREAD_MUTEX_INITIALIZER, .possible = 1, .running = 1};

/* This thread's depth inside OpenBLAS, and the state to restore when it leaves. */
static _Thread_local struct ThreadUse {
    unsigned depth;
    femode_t mode, default_mode;
    bool changed_mode, uses_team;
    int team_size; /* 0 if it was left alone */
} this_use;

/*
 * The affinity of the one thread that uses the team. OpenMP may bind a thread that starts a team.
 */
static cpu_set_t affinity_of_user;

InheritedState prepare_for_threads(void)
{
    InheritedState before = {.signals = block_signals(), .affinity = widen_affinity()};

    fegetmode(&before.mode);
    fesetmode(FE_DFL_MODE);
    return before;
}

void restore_thread_state(const InheritedState *before)
{
    fesetmode(&before->mode);
    restore_affinity(&before->affinity);
    restore_signals(&before->signals);
}

/* A child would inherit the locks of a thread that was inside, and wait for them for ever. */
void openblas_empty_for_fork(void)
{
    callers += FORKING;
    while (callers % FORKING > (this_use.depth > 0))
        sched_yield();
}

/* OpenBLAS has stopped its threads for the fork. */
void openblas_reopen_after_fork(void)
{
    team.running = 1;
    callers -= FORKING;
}

void openblas_forget_callers(void)
{
    team.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    team.running = 1;
    callers = this_use.depth > 0;
    is_child = true;
}

bool openblas_threads_start(Threading build)
{
    const cpu_set_t before = widen_affinity();
    const cpu_set_t all = current_affinity();

    restore_affinity(&before);
    processors = (unsigned)max_dim((dim_t)CPU_COUNT(&all), 1);
    threading = build;
    slots = 1;
    return at_fork(openblas_empty_for_fork, openblas_reopen_after_fork, openblas_forget_callers);
}

unsigned openblas_max_callers(void)
{
    return threading.max_callers;
}

unsigned openblas_make_room(unsigned wanted)
{
    while (slots < min_dim(wanted, threading.max_callers) && reserve_another_buffer())
        slots++;
    return (unsigned)min_dim(slots, threading.max_callers);
}

static void wait_for_a_slot(void)
{
    unsigned inside = callers;
    bool is_full = false;

    for (;;) {
        if (inside < slots && inside < threading.max_callers) {
            if (atomic_compare_exchange_weak(&callers, &inside, inside + 1))
                return;
            continue;
        }
        if (is_full || inside >= FORKING)
            sched_yield();
        else
            is_full = openblas_make_room(inside + 1) <= inside;
        inside = callers;
    }
}

/* Setting the mode is slow enough to show in a tiny problem, and is rarely needed. */
static void use_default_mode(struct ThreadUse *own)
{
    fegetmode(&own->mode);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false difference is harmless
    own->changed_mode = memcmp(&own->mode, &own->default_mode, sizeof own->mode) != 0;
    if (own->changed_mode) {
        fesetmode(FE_DFL_MODE);
        fegetmode(&own->default_mode);
    }
}

void openblas_enter(void)
{
    if (this_use.depth++ > 0)
        return;
    wait_for_a_slot();
    use_default_mode(&this_use);

    /* An OpenMP build takes its thread count from each calling thread. */
    this_use.team_size = threading.get_team_size ? threading.get_team_size() : 0;
    if (this_use.team_size > 1)
        threading.set_team_size(1);
}

/* GNU's OpenMP hangs in a child. */
static unsigned threads_wanted(void)
{
    const Settings *given = settings();
    const unsigned chosen = preferred_threads();

    if (drop_in_call || !openblas_is_private() || (threading.set_team_size && is_child))
        return 1;
    return within_limit(given->openblas_limit,
                        within_limit(chosen ? chosen : given->openmp_limit, processors));
}

static void *wait_at_gate(void *gate)
{
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* OpenBLAS hangs, and OpenMP ends the program, when one of their threads cannot start. */
static bool can_start_threads(unsigned count)
{
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_t threads[MAX_THREADS];
    const sigset_t signals = block_signals();
    unsigned started = 0;

    pthread_mutex_lock(&gate);
    while (started < min_dim(count, MAX_THREADS) &&
           pthread_create(&threads[started], NULL, wait_at_gate, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (unsigned k = 0; k < started; k++)
        pthread_join(threads[k], NULL);
    restore_signals(&signals);
    return started == count;
}

/* Twice as many are tried, since a thread that has ended counts against the limit for a moment. */
static unsigned enlarge_team(unsigned wanted)
{
    /* Where memory is short, the workers have the first claim on it. */
    while (team.possible < wanted && openblas_make_room(wanted) >= wanted &&
           reserve_another_buffer())
        team.possible++;
    wanted = (unsigned)min_dim(wanted, team.possible);
    if (wanted <= team.running)
        return wanted;
    if (!can_start_threads(2 * (wanted - team.running)))
        return team.running;
    if (threading.set_threads) {
        const InheritedState before = prepare_for_threads();

        threading.set_threads((int)wanted);
        restore_thread_state(&before);
    }
    team.running = wanted;
    return wanted;
}

static void use_team(unsigned wanted)
{
    pthread_mutex_lock(&team.lock);

    const unsigned threads = team.is_held || team.is_in_use ? 1 : enlarge_team(wanted);

    if (threads > 1) {
        team.is_in_use = this_use.uses_team = true;
        if (threading.set_threads) {
            threading.set_threads((int)threads);
        } else if (threading.set_team_size) {
            affinity_of_user = current_affinity();
            threading.set_team_size((int)threads);
        }
    }
    pthread_mutex_unlock(&team.lock);
}

static void leave_team(void)
{
    pthread_mutex_lock(&team.lock);
    if (threading.set_threads)
        threading.set_threads(1);
    else
        restore_affinity(&affinity_of_user);
    team.is_in_use = this_use.uses_team = false;
    pthread_mutex_unlock(&team.lock);
}

void openblas_enter_for(double multiplications)
{
    const bool may_share = multiplications > most_for_one_thread && this_use.depth == 0 &&
                           (threading.set_threads || threading.set_team_size);
    const unsigned threads = may_share ? threads_wanted() : 1;

    openblas_enter();
    if (threads > 1)
        use_team(threads);
}

void openblas_leave(void)
{
    if (--this_use.depth > 0)
        return;
    if (this_use.team_size > 1 || (this_use.team_size && this_use.uses_team))
        threading.set_team_size(this_use.team_size);
    if (this_use.uses_team)
        leave_team();
    if (this_use.changed_mode)
        fesetmode(&this_use.mode);
    callers--;
}

bool openblas_is_entered(void)
{
    return this_use.depth > 0;
}

bool openblas_has_team(void)
{
    return this_use.uses_team;
}

void openblas_hold_threads(bool hold)
{
    pthread_mutex_lock(&team.lock);
    team.is_held = hold;
    if (hold && team.is_in_use && threading.set_threads)
        threading.set_threads(1);
    pthread_mutex_unlock(&team.lock);
}

/* OpenBLAS does the same for a fork, so callers are kept out in the same way. */
void openblas_end_threads(void)
{
    if (team.running == 1 || !threading.end_threads)
        return;
    hold_off_forks();
    if (atomic_compare_exchange_strong(&callers, &(unsigned){0}, FORKING)) {
        threading.end_threads();
        openblas_reopen_after_fork();
    }
    allow_forks();
}
