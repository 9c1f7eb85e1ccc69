#include "mpi/starpu_library.h"

#include <dirent.h>
#include <dlfcn.h>
#include <ftw.h>
#include <pthread.h>

#include "base/affinity.h"
#include "base/private_copy.h"
#include "base/services.h"
#include "mpi/polling.h"
#include "mpi/serialized.h"

typedef void Function(void);

StarPU starpu;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* held while StarPU is in use */
static struct starpu_driver worker = {.type = STARPU_CPU_WORKER};
static char model_folder[PATH_MAX];

/* The variables that the program's own StarPU would read are hidden from ours. */
static char *private_getenv(const char *name)
{
    static char *const values[][2] = {
        {"STARPU_SILENT", "1"},        {"STARPU_WORKERS_NOBIND", "1"},
        {"STARPU_MPI_NOBIND", "1"},    {"STARPU_MPI_CACHE", "0"},
        {"STARPU_HOME", model_folder}, {"STARPU_PERF_MODEL_DIR", model_folder}};

    for (size_t k = 0; k < sizeof values / sizeof *values; k++) {
        if (strcmp(name, values[k][0]) == 0)
            return values[k][1];
    }
    return NULL;
}

/* The devices are our runtime's. StarPU would otherwise open each, and time its link. */
static int find_no_platforms(unsigned room, void *platforms, unsigned *count)
{
    (void)room;
    (void)platforms;
    if (count)
        *count = 0;
    return 0;
}

/* StarPU names its workers, and this one is the program's thread. */
static int keep_thread_name(pthread_t thread, const char *name)
{
    (void)thread;
    (void)name;
    return 0;
}

/* As it stops, StarPU would wait for all of MPI_COMM_WORLD, though a grid may be any part of that.
 */
static int skip_barrier(MPI_Comm comm)
{
    (void)comm;
    return MPI_SUCCESS;
}

/* StarPU 1.4 warns, even when silenced, if it was installed without its folder of sample models. */
static DIR *open_any_folder(const char *path)
{
    DIR *folder = opendir(path);

    return folder ? folder : opendir(model_folder);
}

#define SERIALIZED(name, parameters, arguments) {"MPI_" #name, (Function *)serialized_##name},

static bool load_libraries(void)
{
    static const Replacement replacements[] = {{"getenv", (Function *)private_getenv},
                                               {"clGetPlatformIDs", (Function *)find_no_platforms},
                                               {"pthread_setname_np", (Function *)keep_thread_name},
                                               {"opendir", (Function *)open_any_folder},
                                               {"MPI_Barrier", (Function *)skip_barrier},
                                               {"MPI_Test", (Function *)poll_request},
                                               {STARPU_SONAME, NULL},
                                               FOR_SERIALIZED_FUNCTIONS(SERIALIZED){NULL, NULL}};
    void *tasks = load_private_copy(STARPU_FOLDER "/" STARPU_SONAME, replacements);
    void *messages =
        tasks ? load_private_copy_on(tasks, STARPU_FOLDER "/" STARPU_MPI_SONAME, replacements)
              : NULL;
    bool is_complete = messages != NULL;

#define STARPU_FIND(name)                                                                          \
    is_complete = is_complete && (starpu.name = dlsym(strncmp(#name, "mpi", 3) ? tasks : messages, \
                                                      "starpu_" #name));
    FOR_STARPU_FUNCTIONS(STARPU_FIND)
    return is_complete;
}

/* StarPU writes what it learns of the machine to files, and ends the program if it cannot. */
static bool make_model_folder(void)
{
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};

    for (size_t k = 0; k < sizeof parents / sizeof *parents; k++) {
        if (parents[k] && strlen(parents[k]) < NAME_MAX / 2 &&
            snprintf(model_folder, sizeof model_folder, "%s/triflame-XXXXXX", parents[k]) > 0 &&
            mkdtemp(model_folder))
            return true;
    }
    return false;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

static int initialize(void)
{
    const cpu_set_t affinity = current_affinity();
    struct starpu_conf conf;

    starpu.conf_init(&conf);
    conf.sched_policy_name = "prio";
    conf.ncpus = 1;
    conf.ncuda = conf.nopencl = 0;
    conf.not_launched_drivers = &worker;
    conf.n_not_launched_drivers = 1;
    conf.catch_signals = 0;

    const int result = starpu.init(&conf);

    restore_affinity(&affinity);
    nftw(model_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return result;
}

void load_starpu(Check *check)
{
    static bool is_loaded;
    static bool is_started;
    const char *trouble = NULL;

    pthread_mutex_lock(&lock);
    if (!is_loaded && !(is_loaded = load_libraries()))
        trouble = "cannot load a private copy of " STARPU_FOLDER "/" STARPU_MPI_SONAME;
    else if (!is_started && !make_model_folder())
        trouble = "cannot make a temporary folder for StarPU: set TMPDIR";
    else if (!is_started && !(is_started = initialize() == 0))
        trouble = "StarPU cannot start";
    pthread_mutex_unlock(&lock);
    if (trouble)
        core()->refuse(check, FLA_FAILURE, "%s", trouble);
}

void start_starpu(MPI_Comm comm)
{
    pthread_mutex_lock(&lock);

    const sigset_t signals = block_signals();

    starpu.mpi_init_comm(NULL, NULL, 0, comm);
    restore_signals(&signals);
    starpu.driver_init(&worker);
}

void stop_starpu(void)
{
    starpu.mpi_shutdown();
    starpu.driver_deinit(&worker);
    pthread_mutex_unlock(&lock);
}

void take_workers_turn(void)
{
    starpu.driver_run_once(&worker);
}
