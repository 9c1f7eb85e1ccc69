#include "netlib/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>

static Library library;
static bool is_unusable;

static void fail_loading(const char *cause)
{
    if (!is_unusable)
        fprintf(stderr, "triflame: the drop-in cannot use " LIBRARY_SONAME ": %s\n", cause);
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

static void load(void)
{
    void *handle = open_library();

    if (!handle) {
        fail_loading(dlerror());
        return;
    }

    const char *(*version)(void) = required(handle, "FLA_Version");

    /* The drop-in builds objects on its stack, and what lies behind an object is no promise. */
    if (version && strcmp(version(), TRIFLAME_VERSION) != 0)
        fail_loading("it is not version " TRIFLAME_VERSION);
    library = (Library){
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
}

const Library *triflame(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load);
    return is_unusable ? NULL : &library;
}
