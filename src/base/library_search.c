/* The loader's search for a library. */
#include "base/elf_file.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char cache_magic[] = "glibc-ld.so.cache1.1";

/* The layout of /etc/ld.so.cache. Its strings are given as offsets from the header. */
typedef struct CacheHeader {
    char magic[sizeof cache_magic - 1];
    uint32_t entries, unused[6];
} CacheHeader;

typedef struct CacheEntry {
    uint32_t flags, name, path, unused;
    uint32_t capabilities[2]; /* that the processor must have */
} CacheEntry;

/* Like the loader, this passes over a library for another architecture. */
static int open_if_loadable(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    ElfW(Ehdr) header;
    Dl_info self;

    if (file < 0)
        return -1;
    if (dladdr(cache_magic, &self) && read(file, &header, sizeof header) == sizeof header) {
        const ElfW(Ehdr) *own = self.dli_fbase;

        if (memcmp(header.e_ident, own->e_ident, EI_VERSION) == 0 &&
            header.e_machine == own->e_machine)
            return file;
    }
    close(file);
    return -1;
}

static int open_path(const char *given, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s", given) < PATH_MAX ? open_if_loadable(path) : -1;
}

/* The file of a library that the process has loaded already. */
static int open_loaded(const char *name, char path[PATH_MAX])
{
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *map = NULL;

    if (!handle)
        return -1;

    const int file = dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? open_path(map->l_name, path) : -1;

    dlclose(handle);
    return file;
}

static const char *string_in(const char *cache, size_t size, size_t offset)
{
    return offset < size && memchr(cache + offset, '\0', size - offset) ? cache + offset : "";
}

static int open_entry(const char *cache, size_t size, const char *name, char path[PATH_MAX])
{
    CacheHeader header;
    CacheEntry entry;
    int file = -1;

    if (size < sizeof header)
        return -1;
    memcpy(&header, cache, sizeof header);
    if (header.entries > (size - sizeof header) / sizeof entry)
        return -1;
    for (size_t k = 0; k < header.entries && file < 0; k++) {
        memcpy(&entry, cache + sizeof header + k * sizeof entry, sizeof entry);
        if (!entry.capabilities[0] && !entry.capabilities[1] &&
            strcmp(string_in(cache, size, entry.name), name) == 0)
            file = open_path(string_in(cache, size, entry.path), path);
    }
    return file;
}

static int open_cached(const char *name, char path[PATH_MAX])
{
    const int cache = open("/etc/ld.so.cache", O_RDONLY | O_CLOEXEC);
    struct stat facts;

    if (cache < 0)
        return -1;

    const size_t size = fstat(cache, &facts) == 0 ? (size_t)facts.st_size : 0;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, cache, 0);

    close(cache);
    if (bytes == MAP_FAILED)
        return -1;

    /* A table in an older format may come first. */
    const char *start = memmem(bytes, size, cache_magic, sizeof cache_magic - 1);
    const int file = start ? open_entry(start, size - (size_t)(start - bytes), name, path) : -1;

    munmap(bytes, size);
    return file;
}

/* The run paths, LD_LIBRARY_PATH and the system's folders, in order. NULL on a failure. */
static Dl_serinfo *search_path(void)
{
    void *self = NULL;
    Dl_serinfo sizes;
    Dl_info info;

    if (!dladdr1(cache_magic, &info, &self, RTLD_DL_LINKMAP) ||
        dlinfo(self, RTLD_DI_SERINFOSIZE, &sizes) != 0)
        return NULL;

    Dl_serinfo *folders = calloc(1, sizes.dls_size + sizeof sizes);

    if (folders) {
        *folders = sizes;
        if (dlinfo(self, RTLD_DI_SERINFO, folders) == 0)
            return folders;
    }
    free(folders);
    return NULL;
}

/* The system's folders start with that of the C library. */
static bool is_system_folder(const char *folder)
{
    const size_t length = strlen(folder);
    Dl_info libc;

    return dladdr(gnu_get_libc_version(), &libc) && strncmp(libc.dli_fname, folder, length) == 0 &&
           strrchr(libc.dli_fname, '/') == libc.dli_fname + length;
}

/* The loader reads its cache just before it tries the system's folders. */
static int open_in_search_path(const char *name, char path[PATH_MAX])
{
    Dl_serinfo *folders = search_path();
    int file = -1;

    for (unsigned k = 0; folders && k < folders->dls_cnt && file < 0; k++) {
        const char *folder = folders->dls_serpath[k].dls_name;

        if (is_system_folder(folder))
            file = open_cached(name, path);
        if (file < 0 && snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX)
            file = open_if_loadable(path);
    }
    free(folders);
    return file >= 0 ? file : open_cached(name, path);
}

int open_library_file(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return open_path(name, path);

    const int file = open_loaded(name, path);

    return file >= 0 ? file : open_in_search_path(name, path);
}
