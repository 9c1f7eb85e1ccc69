#include "kernels/cpu/openblas.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/services.h"

enum {
    /* It keeps at least this many buffers whatever it was built for, and each caller takes one. */
    FEWEST_BUFFERS = 48
};

static struct {
    void *handle;
    Status status;
    char failure[512];
    char config[256];
    TypedBlas typed[FLOATING_TYPES];
    int (*get_threads)(void);
    void (*set_threads)(int threads);
    unsigned max_callers;
} library;

static atomic_uint callers;
static int threads_before_hold;

void *openblas_symbol(const char *name)
{
    return dlsym(library.handle, name);
}

static void fail_loading(const char *cause)
{
    if (!is_ok(library.status))
        return;
    snprintf(library.failure, sizeof library.failure, "cannot use OpenBLAS: %s", cause);
    library.status = (Status){FLA_BLAS_UNAVAILABLE, library.failure};
}

static void *required(const char *name)
{
    void *address = openblas_symbol(name);

    if (!address)
        fail_loading(dlerror());
    return address;
}

static void *typed(int index, const char *routine)
{
    char name[16];

    snprintf(name, sizeof name, "%c%s_", "sdcz"[index], routine);
    return required(name);
}

static unsigned callers_allowed(bool thread_safe)
{
    static const char key[] = "MAX_THREADS=";
    const char *entry = strstr(library.config, key);
    const unsigned long built_for = entry ? strtoul(entry + strlen(key), NULL, 10) : 0;

    return thread_safe ? (unsigned)max_dim(built_for, FEWEST_BUFFERS) : 1;
}

static void load(void)
{
    const sigset_t mask = block_signals();

    library.status = all_well;
    library.handle = dlopen(OPENBLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    restore_signals(&mask);
    if (!library.handle) {
        fail_loading(dlerror());
        return;
    }
    for (int t = 0; t < FLOATING_TYPES; t++) {
        library.typed[t] = (TypedBlas){
            .gemm = typed(t, "gemm"),
            .gemv = typed(t, "gemv"),
            .trsm = typed(t, "trsm"),
            .trmm = typed(t, "trmm"),
            .trsv = typed(t, "trsv"),
            .trmv = typed(t, "trmv"),
            .trtri = typed(t, "trtri"),
            .potrf = typed(t, "potrf"),
            .lauum = typed(t, "lauum"),
            .axpy = typed(t, "axpy"),
            .herk = typed(t, is_complex(FLA_FLOAT + t) ? "herk" : "syrk"),
            .syrk = typed(t, "syrk"),
            .hemm = typed(t, is_complex(FLA_FLOAT + t) ? "hemm" : "symm"),
            .tbsv = typed(t, "tbsv"),
        };
    }

    const char *(*get_config)(void) = required("openblas_get_config");
    int (*get_parallel)(void) = required("openblas_get_parallel");

    library.get_threads = required("openblas_get_num_threads");
    library.set_threads = required("openblas_set_num_threads");
    if (!get_config || !get_parallel)
        return;
    snprintf(library.config, sizeof library.config, "%s", get_config());
    library.max_callers = callers_allowed(get_parallel() != 0);
    if (strstr(library.config, "USE64BITINT"))
        fail_loading(OPENBLAS_LIBRARY " takes 64-bit integers; the ordinary build is needed");
}

Status openblas_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load);
    return library.status;
}

const TypedBlas *openblas(FLA_Datatype type)
{
    return &library.typed[type_index(type)];
}

const char *openblas_config(void)
{
    return library.config;
}

unsigned openblas_max_callers(void)
{
    return library.max_callers;
}

void openblas_enter(void)
{
    unsigned inside = callers;

    for (;;) {
        if (inside >= library.max_callers) {
            sched_yield();
            inside = callers;
        } else if (atomic_compare_exchange_weak(&callers, &inside, inside + 1)) {
            return;
        }
    }
}

void openblas_leave(void)
{
    callers--;
}

void openblas_hold_threads(bool hold)
{
    if (hold)
        threads_before_hold = library.get_threads();

    /* A count that the program set in the meantime is the one it expects to find. */
    if (threads_before_hold > 1 && (hold || library.get_threads() == 1)) {
        const sigset_t mask = block_signals();

        library.set_threads(hold ? 1 : threads_before_hold);
        restore_signals(&mask);
    }
}

void openblas_forget_callers(void)
{
    callers = 0;
}
