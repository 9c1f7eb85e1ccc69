#include "base/loaded.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

typedef struct Search {
    unsigned to_skip;
    LoadedObject found;
    char name[PATH_MAX];
} Search;

/* The loader's list is locked here, so the object is opened afterwards. */
static int describe(struct dl_phdr_info *info, size_t size, void *argument)
{
    Search *search = argument;

    (void)size;
    if (search->to_skip-- > 0)
        return 0;
    for (unsigned k = 0; k < info->dlpi_phnum; k++) {
        const uintptr_t start = info->dlpi_addr + info->dlpi_phdr[k].p_vaddr;

        if (info->dlpi_phdr[k].p_type != PT_LOAD)
            continue;
        if (search->found.end == 0)
            search->found.start = start;
        search->found.end = start + info->dlpi_phdr[k].p_memsz;
    }
    snprintf(search->name, sizeof search->name, "%s", info->dlpi_name);
    return 1;
}

bool open_loaded_object(unsigned number, LoadedObject *object)
{
    Search search = {.to_skip = number};

    if (!dl_iterate_phdr(describe, &search))
        return false;
    *object = search.found;
    object->handle = dlopen(search.name[0] ? search.name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (!object->handle)
        (void)dlerror();
    return true;
}

void close_loaded_object(LoadedObject object)
{
    if (object.handle)
        dlclose(object.handle);
}

void *find_symbol(void *handle, const char *name)
{
    void *address = handle ? dlsym(handle, name) : NULL;

    if (!address)
        (void)dlerror();
    return address;
}
