#include "netlib/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>

#include "base/object.h"

/* An object that lasts until the end of the block, with no allocation. */
#define OBJECT(tile) object_over(tile, &(Base){0})

typedef struct Library {
    __typeof__(triflame_swap_drop_in_call) *swap_call;
    __typeof__(FLA_malloc) *allocate;
    __typeof__(FLA_Trsm) *trsm, *trmm;
    __typeof__(FLA_Trsv) *trsv, *trmv;
    __typeof__(FLA_Tbsv) *tbsv;
    __typeof__(FLA_Trinv) *trinv;
    __typeof__(FLA_Chol) *chol, *ttmm;
    __typeof__(FLA_Chol_solve) *chol_solve;
} Library;

static Library library;
static bool is_unusable;

static void fail_loading(const char *cause)
{
    if (!is_unusable)
        fprintf(stderr,
                "triflame: warning: cannot use " LIBRARY_SONAME
                ": %s; the drop-in computes its calls in another way\n",
                cause);
    is_unusable = true;
}

/* The process's own copy, or else the one beside the drop-in, or else the system's. */
static void *open_library(void)
{
    void *handle = dlopen(LIBRARY_SONAME, RTLD_NOW | RTLD_NOLOAD);
    char path[PATH_MAX + sizeof "/" LIBRARY_SONAME];
    void *self = NULL;
    Dl_info info;

    if (!handle && dladdr1(&library, &info, &self, RTLD_DL_LINKMAP) &&
        dlinfo(self, RTLD_DI_ORIGIN, path) == 0) {
        memcpy(path + strlen(path), "/" LIBRARY_SONAME, sizeof "/" LIBRARY_SONAME);
        handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    return handle ? handle : dlopen(LIBRARY_SONAME, RTLD_NOW | RTLD_LOCAL);
}

static void *required(void *handle, const char *name)
{
    void *address = dlsym(handle, name);

    if (!address)
        fail_loading(dlerror());
    return address;
}

static void forward_forks(void *handle)
{
    __typeof__(triflame_fork_handlers) *get_handlers = required(handle, "triflame_fork_handlers");

    if (is_unusable)
        return;

    const ForkHandlers *handlers = get_handlers();

    /* A test links both into one program, where they share their handlers already. */
    if (handlers != &all_fork_handlers &&
        !at_fork(handlers->prepare, handlers->parent, handlers->child))
        fail_loading("no memory to prepare for fork");
}

static void load(void)
{
    void *handle = open_library();

    if (!handle) {
        fail_loading(dlerror());
        return;
    }

    const char *(*version)(void) = required(handle, "FLA_Version");

    /* The drop-in builds objects on its stack, and their layout may change between versions. */
    if (version && strcmp(version(), TRIFLAME_VERSION) != 0)
        fail_loading("it is not version " TRIFLAME_VERSION);
    library = (Library){
        .swap_call = required(handle, "triflame_swap_drop_in_call"),
        .allocate = required(handle, "FLA_malloc"),
        .trsm = required(handle, "FLA_Trsm"),
        .trmm = required(handle, "FLA_Trmm"),
        .trsv = required(handle, "FLA_Trsv"),
        .trmv = required(handle, "FLA_Trmv"),
        .tbsv = required(handle, "FLA_Tbsv"),
        .trinv = required(handle, "FLA_Trinv"),
        .chol = required(handle, "FLA_Chol"),
        .ttmm = required(handle, "FLA_Ttmm"),
        .chol_solve = required(handle, "FLA_Chol_solve"),
    };
    forward_forks(handle);
}

static void load_between_forks(void)
{
    hold_off_forks();
    load();
    allow_forks();
}

bool library_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_between_forks);
    return !is_unusable;
}

void *library_allocate(size_t bytes)
{
    const DropInCall *outer = library.swap_call(&(DropInCall){0});
    void *memory = library.allocate(bytes);

    library.swap_call(outer);
    return memory;
}

static FLA_Error call_operation(const Step *step, FLA_Obj B)
{
    const Case is = step->is;

    switch (step->kind) {
    case TRSM:
    case TRMM:
        return (step->kind == TRSM ? library.trsm : library.trmm)(
            step->side, is.uplo, is.trans, is.diag, OBJECT(step_alpha(step, B.base->datatype)),
            OBJECT(*step->A), B);
    case TRSV:
    case TRMV:
        return (step->kind == TRSV ? library.trsv : library.trmv)(is.uplo, is.trans, is.diag,
                                                                  OBJECT(*step->A), B);
    case TBSV:
        return library.tbsv(is.uplo, is.trans, is.diag, OBJECT(*step->A), B);
    case CHOL_SOLVE:
        return library.chol_solve(is.uplo, OBJECT(*step->A), B, B);
    case TRINV:
        return library.trinv(is.uplo, is.diag, B);
    default:
        return (step->kind == CHOL ? library.chol : library.ttmm)(is.uplo, B);
    }
}

FLA_Error library_run(const Step *step, const DropInCall *call)
{
    const Tile B = step->transposes_output ? tile_transposed(call->output) : call->output;
    const DropInCall *outer = library.swap_call(call);
    const FLA_Error status = call_operation(step, OBJECT(B));

    library.swap_call(outer);
    return status;
}
