#include "base/loaded.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

#include "base/fork.h"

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
    search->found.is_private_copy = fnmatch("/proc/[0-9]*/fd/*", info->dlpi_name, 0) == 0;
    snprintf(search->name, sizeof search->name, "%s", info->dlpi_name);
    return 1;
}

bool open_loaded_object(unsigned number, LoadedObject *object)
{
    Search search = {.to_skip = number};

    hold_off_forks();

    const bool exists = dl_iterate_phdr(describe, &search);

    *object = search.found;
    if (exists)
        object->handle = dlopen(search.name[0] ? search.name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (exists && !object->handle)
        (void)dlerror();
    allow_forks();
    return exists;
}

void close_loaded_object(LoadedObject object)
{
    hold_off_forks();
    if (object.handle)
        dlclose(object.handle);
    allow_forks();
}

static int read_load_count(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = info->dlpi_adds;
    return 1;
}

uint64_t objects_ever_loaded(void)
{
    uint64_t count = 0;

    hold_off_forks();
    dl_iterate_phdr(read_load_count, &count);
    allow_forks();
    return count;
}

void *find_symbol(void *handle, const char *name)
{
    void *address = handle ? dlsym(handle, name) : NULL;

    if (!address)
        (void)dlerror();
    return address;
}
