/* Loading OpenBLAS. */
#include "backends/cpu/openblas.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "backends/cpu/openblas_loading.h"
#include "base/address_space.h"
#include "base/fork.h"
#include "base/hints.h"
#include "base/private_copy.h"
#include "base/settings.h"

enum {
    FEWEST_BUFFERS = 50,
    USES_OPENMP = 2,       /* from openblas_get_parallel */
    CODE_BYTES = 96 << 20, /* to load it and the libraries that it needs */
    STACK_BYTES = 8 << 20
};

static const Status no_room = {FLA_OUT_OF_MEMORY,
                               "out of memory: there is no room for OpenBLAS and its buffers"};

static struct {
    void *handle;
    bool is_private;
    Status status;
    char failure[512];
    char config[256];
} library;

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_final; /* Only a lack of memory is tried again. */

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

/* OpenBLAS has two buffers for each thread it was built for. Each thread and caller takes one. */
static unsigned callers_allowed(bool thread_safe)
{
    static const char key[] = "MAX_THREADS=";
    const char *entry = strstr(library.config, key);
    const unsigned long built_for = entry ? strtoul(entry + strlen(key), NULL, 10) : 0;

    return thread_safe ? (unsigned)(max_dim(2 * built_for, FEWEST_BUFFERS) - built_for) : 1;
}

static void configure_threads(void)
{
    const char *(*get_config)(void) = required(OPENBLAS_PREFIX "openblas_get_config");
    int (*get_parallel)(void) = required(OPENBLAS_PREFIX "openblas_get_parallel");
    void (*set_threads)(int threads) = required(OPENBLAS_PREFIX "openblas_set_num_threads");
    Threading threading = {0};

    if (!get_config || !get_parallel)
        return;
    snprintf(library.config, sizeof library.config, "%s", get_config());
    if (strstr(library.config, "USE64BITINT"))
        fail_loading(OPENBLAS_LIBRARY " takes 64-bit integers; the ordinary build is needed");

    /* The thread count of the program's copy must not change, so only one task may use it. */
    threading.max_callers = callers_allowed(library.is_private && get_parallel() != 0);
    if (get_parallel() == USES_OPENMP) {
        threading.get_team_size = required("omp_get_max_threads");
        threading.set_team_size = required("omp_set_num_threads");
    } else if (get_parallel() != 0 && library.is_private) {
        threading.set_threads = set_threads;
        threading.end_threads = openblas_symbol("blas_thread_shutdown_");
    }
    if (is_ok(library.status) && !openblas_threads_start(threading))
        fail_loading("no memory to prepare for fork");
}

/* This replaces OpenBLAS's getenv, so that it starts no threads as it loads, and binds none. */
static char *variable_for_openblas(const char *name)
{
    return strstr(name, "_NUM_THREADS") || strcmp(name, "OPENBLAS_MAIN_FREE") == 0 ? "1"
                                                                                   : getenv(name);
}

/* This replaces OpenBLAS's pthread_atfork, so that its handler runs after all callers have left. */
static int add_fork_handlers(ForkHandler *prepare, ForkHandler *parent, ForkHandler *child)
{
    return at_fork(prepare, parent, child) ? 0 : ENOMEM;
}

static const Replacement replacements[] = {
    {"getenv", (void (*)(void))variable_for_openblas},
    {"mmap", (void (*)(void))map_buffer},
    {"mmap64", (void (*)(void))map_buffer},
    {"pthread_atfork", (void (*)(void))add_fork_handlers},
    {"__register_atfork", (void (*)(void))add_fork_handlers},
    {0},
};

/* The program's copy starts its threads as it is loaded, each with a stack of `ulimit -s`. */
static size_t bytes_for_stacks(unsigned processors)
{
    const Settings *given = settings();
    const unsigned limit = given->openblas_limit ? given->openblas_limit : given->openmp_limit;
    void *loaded = dlopen(OPENBLAS_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    pthread_attr_t defaults;
    size_t bytes = 0;

    if (loaded) {
        dlclose(loaded);
    } else if (pthread_getattr_default_np(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &bytes);
        pthread_attr_destroy(&defaults);
    }
    return max_dim((processors + 1) * (size_t)STACK_BYTES,
                   (within_limit(limit, processors) - 1) * bytes);
}

/* Loads the program's copy, which is the fallback where no private one can be made. */
static void open_shared(void)
{
    const unsigned most = (unsigned)max_dim(1, (dim_t)sysconf(_SC_NPROCESSORS_CONF));

    if (free_address_space() <
        CODE_BYTES + (most + 1) * OPENBLAS_BUFFER_BYTES + bytes_for_stacks(most)) {
        library.status = no_room;
        return;
    }
    library.handle = dlopen(OPENBLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library.handle)
        fail_loading(dlerror());
}

static void open_library(void)
{
    library.status = no_room;
    if (!reserve_first_buffer(CODE_BYTES))
        return;
    library.status = status_ok;

    const InheritedState before = prepare_for_threads();

    library.handle = load_private_copy(OPENBLAS_LIBRARY, replacements);
    library.is_private = library.handle != NULL;
    if (!library.is_private) {
        release_buffers();
        open_shared();
    }
    restore_thread_state(&before);
}

static void load(void)
{
    if (!library.handle)
        open_library();
    if (!library.handle)
        return;

    /* Some builds take a buffer for themselves as they are loaded. */
    library.status = !library.is_private || reserve_first_buffer(STACK_BYTES) ? status_ok : no_room;
    if (!is_ok(library.status))
        return;

    const char *missing = openblas_bind(library.handle);

    if (missing)
        required(missing); /* This records the loader's own message. */
    configure_threads();
}

SELDOM static Status load_under_lock(void)
{
    settings(); /* It may warn, which must not happen under a lock. */
    hold_off_forks();
    pthread_mutex_lock(&loading);
    if (!is_final)
        load();

    const Status status = library.status;

    is_final = status.code != FLA_OUT_OF_MEMORY;
    pthread_mutex_unlock(&loading);
    allow_forks();
    return status;
}

Status openblas_load(void)
{
    return is_final ? library.status : load_under_lock();
}

const char *openblas_config(void)
{
    return library.config;
}

bool openblas_is_private(void)
{
    return library.is_private;
}
