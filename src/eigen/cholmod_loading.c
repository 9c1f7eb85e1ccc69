/*
 * CHOLMOD is loaded as a private copy, with some of its imports replaced. It then calls our own
 * OpenBLAS, since a global BLAS name might lead back to the drop-in. It starts no threads, and
 * leaves the program's random numbers and signal handlers alone.
 */
#include "eigen/cholmod_loading.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "backends/cpu/openblas.h"
#include "backends/cpu/openblas_loading.h"
#include "base/fork.h"
#include "base/module.h"
#include "base/private_copy.h"

typedef void Function(void);
typedef void Handler(int number);

static const char *const blas_names[] = {SDCZ(gemm, gemm), SDCZ(gemv, gemv), SDCZ(syrk, herk),
                                         SDCZ(trsm, trsm), SDCZ(trsv, trsv), SDCZ(potrf, potrf)};

static void run_alone(void (*body)(void *data), void *data, unsigned threads, unsigned flags)
{
    (void)threads;
    (void)flags;
    body(data);
}

static int return_zero(void)
{
    return 0;
}

static int return_one(void)
{
    return 1;
}

/* METIS seeds rand, and handles its own errors by raising signals. Each thread gets its own. */
static _Thread_local unsigned random_state;
static _Thread_local Handler *handlers[NSIG];

static void seed_random(unsigned seed)
{
    random_state = seed;
}

static int next_random(void)
{
    return rand_r(&random_state);
}

static Handler *set_handler(int number, Handler *handler)
{
    Handler *old = handlers[number];

    handlers[number] = handler;
    return old;
}

static int call_handler(int number)
{
    if (handlers[number])
        handlers[number](number);
    return 0;
}

static const Replacement isolation[] = {
    {"GOMP_parallel", (Function *)run_alone},
    {"omp_get_thread_num", (Function *)return_zero},
    {"omp_get_num_threads", (Function *)return_one},
    {"omp_get_max_threads", (Function *)return_one},
    {"srand", (Function *)seed_random},
    {"rand", (Function *)next_random},
    {"signal", (Function *)set_handler},
    {"__sysv_signal", (Function *)set_handler},
    {"raise", (Function *)call_handler},
    {"libblas.so.3", NULL},
    {"liblapack.so.3", NULL},
    {"libopenblas.so.0", NULL},
    {"libflexiblas.so.3", NULL},
    {0},
};

enum {
    BLAS_NAMES = sizeof blas_names / sizeof *blas_names
};

/* Before SuiteSparse 6, METIS is a library of its own. */
static Replacement private_metis(void)
{
    void *metis = load_private_copy("libmetis.so.5", isolation);

    return (Replacement){"METIS_NodeND", metis ? (Function *)dlsym(metis, "METIS_NodeND") : NULL};
}

static const CholmodModule *load(void)
{
    Replacement replacements[BLAS_NAMES + 1 + sizeof isolation / sizeof *isolation];
    char why[256];
    const CholmodModule *module =
        module_symbol("cholmod", "triflame_cholmod_module", why, sizeof why);

    if (!module)
        return NULL;
    for (size_t k = 0; k < BLAS_NAMES; k++)
        replacements[k] = (Replacement){blas_names[k], (Function *)openblas_symbol(blas_names[k])};
    replacements[BLAS_NAMES] = private_metis();
    memcpy(replacements + BLAS_NAMES + 1, isolation, sizeof isolation);

    /* OpenMP's library may bind the thread that loads it. */
    const InheritedState before = prepare_for_threads();
    void *handle = load_private_copy(module->library, replacements);

    restore_thread_state(&before);
    return handle && module->bind(handle) ? module : NULL;
}

const CholmodModule *cholmod_module(void)
{
    static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
    static const CholmodModule *module;
    static bool was_tried;

    hold_off_forks();
    pthread_mutex_lock(&loading);
    if (!was_tried)
        module = load();
    was_tried = true;
    pthread_mutex_unlock(&loading);
    allow_forks();
    return module;
}
