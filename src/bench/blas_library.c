#include "bench/blas_library.h"

#include <dlfcn.h>
#include <limits.h>

#include "base/address_space.h"
#include "base/affinity.h"
#include "base/services.h"

enum {
    CODE_BYTES = 96 << 20, /* for OpenBLAS and the libraries that it needs */
    STACK_BYTES = 8 << 20
};

typedef struct ThreadControl {
    const char *set, *get, *variable;
} ThreadControl;

static const ThreadControl thread_controls[] = {
    {"openblas_set_num_threads", "openblas_get_num_threads", "OPENBLAS_NUM_THREADS"},
    {"MKL_Set_Num_Threads", "MKL_Get_Max_Threads", "MKL_NUM_THREADS"},
    {"bli_thread_set_num_threads", "bli_thread_get_num_threads", "BLIS_NUM_THREADS"},
    {0},
};

static void *find_symbol(const BlasLibrary *library, const char *name, const char *underscore)
{
    char symbol[96];

    snprintf(symbol, sizeof symbol, "%s%s%s%s", library->prefix, name, underscore, library->suffix);
    return dlsym(library->handle, symbol);
}

void *blas_library_routine(const BlasLibrary *library, const char *name)
{
    return find_symbol(library, name, "_");
}

static Text file_of(const void *address)
{
    char path[PATH_MAX];
    Text file = {""};
    Dl_info info;

    if (address && dladdr(address, &info))
        append(&file, "", "%s", realpath(info.dli_fname, path) ? path : info.dli_fname);
    return file;
}

Text blas_library_file_of(const BlasLibrary *library, const char *name)
{
    return file_of(blas_library_routine(library, name));
}

/* OpenBLAS hangs if there is no room for its buffers, and any file may be an OpenBLAS. */
static bool has_room_for(unsigned threads)
{
    return free_address_space() >=
           CODE_BYTES + (threads + 1) * (OPENBLAS_BUFFER_BYTES + STACK_BYTES);
}

/* The threads that it starts inherit both masks. */
static void *open_file(const char *file)
{
    const cpu_set_t affinity = widen_affinity();
    const sigset_t signals = block_signals();
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);

    restore_signals(&signals);
    restore_affinity(&affinity);
    return handle;
}

/* Returns its dgemm, or NULL if no spelling has one. */
static void *find_spelling(BlasLibrary *library)
{
    static const char *const spellings[][2] = {
        {OPENBLAS_PREFIX, ""}, {"", ""}, {"", "64_"}, {"scipy_", ""}, {"scipy_", "64_"}};
    void *gemm = NULL;

    for (size_t k = 0; k < sizeof spellings / sizeof spellings[0] && !gemm; k++) {
        library->prefix = spellings[k][0];
        library->suffix = spellings[k][1];
        gemm = blas_library_routine(library, "dgemm");
    }
    return gemm;
}

/* A library's calls of its own routines go to a global one first, such as a preloaded drop-in. */
static void *interposed_trsm(const BlasLibrary *library)
{
    BlasLibrary process = *library;

    process.handle = RTLD_DEFAULT;

    void *global = blas_library_routine(&process, "dtrsm");

    return global == blas_library_routine(library, "dtrsm") ? NULL : global;
}

Status blas_library_load(BlasLibrary *library, const char *files)
{
    static Text cause;
    BlasLibrary loaded = {.most_threads = (unsigned)sysconf(_SC_NPROCESSORS_CONF)};
    const void *first_gemm = NULL;

    if (!has_room_for(loaded.most_threads))
        return (Status){FLA_OUT_OF_MEMORY,
                        "out of memory: there is no room for the library and its buffers"};

    /* A LAPACK's handle also finds the routines of the BLAS that it calls. */
    cause = (Text){""};
    for (Text file; !cause.chars[0] && take_item(&files, ':', &file);) {
        loaded.handle = file.chars[0] ? open_file(file.chars) : NULL;

        const void *gemm = loaded.handle ? find_spelling(&loaded) : NULL;

        if (!loaded.handle)
            append(&cause, "", "%s", file.chars[0] ? dlerror() : "a file's name is empty");
        else if (!gemm)
            append(&cause, "", "%s is not a whole BLAS: it has no dgemm", file.chars);
        else if (first_gemm && gemm != first_gemm)
            append(&cause, "", "%s calls the BLAS in %s instead", file.chars, file_of(gemm).chars);
        else if (interposed_trsm(&loaded))
            append(&cause, "", "%s would take over its calls; run without LD_PRELOAD",
                   file_of(interposed_trsm(&loaded)).chars);
        first_gemm = gemm;
    }
    if (cause.chars[0])
        return (Status){FLA_BLAS_UNAVAILABLE, cause.chars};
    *library = loaded;
    return status_ok;
}

/* The length is 1 if it is read as 32 bits. As 64 it is negative, and the sum is then 0. */
static bool has_wide_integers(const BlasLibrary *library)
{
    double (*asum)(const void *n, const double *x, const void *stride) =
        blas_library_routine(library, "dasum");
    _Alignas(int64_t) const int32_t length[] = {1, -1};
    _Alignas(int64_t) const int32_t stride[] = {1, 0};

    return asum && asum(length, &(double){1}, stride) == 0;
}

/* The factorization makes OpenBLAS map its buffer before the matrices are allocated. */
void blas_library_start(BlasLibrary *library)
{
    void (*potrf)(const char *, BlasInteger *, double *, BlasInteger *, BlasInteger *, size_t) =
        blas_library_routine(library, "dpotrf");

    library->has_wide_integers = has_wide_integers(library);

    BlasInteger order = blas_integer(library, 1);

    if (potrf)
        potrf("L", &order, &(double){1}, &order, &(BlasInteger){0}, 1);
}

static const ThreadControl *thread_control_of(const BlasLibrary *library)
{
    for (const ThreadControl *control = thread_controls; control->set; control++) {
        if (find_symbol(library, control->set, "") && find_symbol(library, control->get, ""))
            return control;
    }
    return NULL;
}

bool blas_library_follows_threads(const BlasLibrary *library)
{
    const ThreadControl *control = thread_control_of(library);

    return control && !getenv(control->variable);
}

int blas_library_set_threads(BlasLibrary *library, unsigned threads)
{
    const ThreadControl *control = thread_control_of(library);

    if (!control)
        return 0;

    /* BLIS counts in 64 bits. The others read, and return, the lower half of the register. */
    void (*set)(long threads) = find_symbol(library, control->set, "");
    int (*get)(void) = find_symbol(library, control->get, "");

    if (threads > library->most_threads && has_room_for(threads))
        library->most_threads = threads;
    if (threads <= library->most_threads && blas_library_follows_threads(library))
        set(threads);
    return get();
}
