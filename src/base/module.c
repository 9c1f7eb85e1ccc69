#include "base/module.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>

#include "FLAME.h"

/* The folder of the library or program that holds this code. */
static const char *own_folder(char path[PATH_MAX])
{
    static const char anchor = 0;
    struct link_map *map = NULL;
    Dl_info info;

    if (!dladdr1(&anchor, &info, (void **)&map, RTLD_DL_LINKMAP))
        return NULL;
    return realpath(map->l_name[0] ? map->l_name : "/proc/self/exe", path) ? dirname(path) : NULL;
}

static bool exists_in(const char *folder, const char *below, const char *name, char path[PATH_MAX])
{
    return folder && snprintf(path, PATH_MAX, "%s/%s/%s.so", folder, below, name) < PATH_MAX &&
           access(path, F_OK) == 0;
}

/* Looking beside this code first lets a tree run from the build folder, or after it is moved. */
static bool find_module(const char *name, char path[PATH_MAX])
{
    char own[PATH_MAX];
    const char *folder = own_folder(own);

    return exists_in(folder, MODULE_FOLDER, name, path) ||
           exists_in(folder, "../lib/" MODULE_FOLDER, name, path) ||
           exists_in(folder, LIBDIR_FROM_BINDIR "/" MODULE_FOLDER, name, path) ||
           exists_in(INSTALLED_LIBDIR, MODULE_FOLDER, name, path);
}

const void *module_symbol(const char *name, const char *symbol, char *why, size_t why_size)
{
    char path[PATH_MAX];

    if (!find_module(name, path)) {
        snprintf(why, why_size, "the module %s.so was not built, or is not in lib/%s", name,
                 MODULE_FOLDER);
        return NULL;
    }

    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void *address = module ? dlsym(module, symbol) : NULL;

    if (!address)
        snprintf(why, why_size, "%s", dlerror());
    return address;
}
