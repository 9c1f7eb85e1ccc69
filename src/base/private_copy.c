/*
 * The loader takes a copy of a file for another library. This copy is made in memory, with a few
 * edits, and with a hole in place of the code. The code is mapped from the original before the
 * constructors run, so it takes no time to copy and is shared with other processes.
 */
#include "base/private_copy.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/elf_file.h"

typedef void Constructor(int argc, char **argv, char **environment);

/* As addresses within the library. */
typedef struct Constructors {
    size_t first, array, array_bytes;
} Constructors;

/* DT_SYMBOLIC makes the copy's own symbols come before the program's. It may be repeated. */
static void make_symbolic(const ElfFile *file, long unwanted_tag)
{
    ElfEntry *entry = elf_entry(file, unwanted_tag);

    if (entry)
        *entry = (ElfEntry){.d_tag = DT_SYMBOLIC};
}

/* Hides them from the loader. */
static Constructors take_constructors(const ElfFile *file)
{
    const Constructors taken = {elf_value(file, DT_INIT), elf_value(file, DT_INIT_ARRAY),
                                elf_value(file, DT_INIT_ARRAYSZ)};

    make_symbolic(file, DT_INIT);
    make_symbolic(file, DT_INIT_ARRAY);
    return taken;
}

static void run_constructors(Constructors constructors, const char *base)
{
    Constructor *const *array = (const void *)(base + constructors.array);
    char *no_arguments[] = {NULL};

    if (constructors.first)
        ((Constructor *)(const void *)(base + constructors.first))(0, no_arguments, environ);
    for (size_t k = 0; k < constructors.array_bytes / sizeof *array; k++)
        array[k](0, no_arguments, environ);
}

/* A local symbol is not looked up, and an absolute one is not moved with the library. */
static void bind_import(ElfSymbol *symbol, size_t address)
{
    if (symbol)
        *symbol = (ElfSymbol){.st_name = symbol->st_name,
                              .st_info = ELF32_ST_INFO(STB_LOCAL, STT_FUNC),
                              .st_shndx = SHN_ABS,
                              .st_value = address};
}

static void drop_dependency(const ElfFile *file, const char *name)
{
    for (ElfEntry *entry = file->entries; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED && strcmp(file->strings + entry->d_un.d_val, name) == 0)
            *entry = (ElfEntry){.d_tag = DT_SYMBOLIC};
    }
}

/* Loads what the library needs from one folder, unless the process has it already. */
static void load_dependencies_in(const ElfFile *file, const char *folder)
{
    for (const ElfEntry *entry = file->entries; entry->d_tag != DT_NULL; entry++) {
        const char *name = entry->d_tag == DT_NEEDED ? file->strings + entry->d_un.d_val : NULL;
        char path[PATH_MAX];

        if (name && !dlopen(name, RTLD_NOW | RTLD_NOLOAD) &&
            snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX)
            (void)dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
}

/* In a run path, $ORIGIN stands for the library's folder, which is not that of the copy. */
static void load_dependencies(const ElfFile *file, const char *original)
{
    const long tag = elf_entry(file, DT_RUNPATH) ? DT_RUNPATH : DT_RPATH;
    const int origin_length = (int)(strrchr(original, '/') - original);

    for (const char *item = file->strings + elf_value(file, tag); (item = strchr(item, '$'));) {
        const size_t token = strspn(++item, "{ORIGIN}");
        char folder[PATH_MAX];

        if (token >= strlen("ORIGIN") &&
            snprintf(folder, sizeof folder, "%.*s%.*s", origin_length, original,
                     (int)strcspn(item + token, ":"), item + token) < PATH_MAX)
            load_dependencies_in(file, folder);
    }
}

static bool write_part(const ElfFile *file, size_t start, size_t end, int copy)
{
    while (start < end) {
        const ssize_t written = pwrite(copy, file->bytes + start, end - start, (off_t)start);

        if (written <= 0)
            return false;
        start += (size_t)written;
    }
    return true;
}

/* -1 on a failure. A write beyond the limit on the size of files would raise SIGXFSZ. */
static int write_copy(const ElfFile *file, ElfPages hole)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < file->size)
        return -1;

    const int created = memfd_create("triflame-private-copy", MFD_CLOEXEC);

    if (created < 0)
        return -1;

    /* It must not take the number of a standard stream that the program has closed. */
    const int copy = fcntl(created, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

    close(created);
    if (copy < 0 || (write_part(file, 0, hole.offset, copy) &&
                     write_part(file, hole.offset + hole.length, file->size, copy)))
        return copy;
    close(copy);
    return -1;
}

/* The name has the process's number, since a debugger would take /proc/self for itself. */
static void *load_descriptor(int copy)
{
    char process[32] = "";
    char path[64];

    if (readlink("/proc/self", process, sizeof process - 1) <= 0)
        return NULL;
    snprintf(path, sizeof path, "/proc/%s/fd/%d", process, copy);

    /* Another library may have been loaded under this name, from a file that is closed by now. */
    return dlopen(path, RTLD_NOW | RTLD_NOLOAD) ? NULL : dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static char *base_of(void *handle)
{
    struct link_map *map = NULL;

    dlinfo(handle, RTLD_DI_LINKMAP, &map);
    return (char *)map->l_addr; // NOLINT(performance-no-int-to-ptr): the loader has only a number
}

static bool map_code(char *base, ElfPages code, int original)
{
    return mmap(base + code.address, code.length, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
                original, (off_t)code.offset) != MAP_FAILED;
}

/* A loaded copy stays open, so that its name never comes to mean another file. */
static void *load_edited(const ElfFile *file, int original)
{
    const ElfPages code = elf_untouched_code(file);
    const Constructors constructors = take_constructors(file);
    const int copy = write_copy(file, code);
    void *handle = copy >= 0 ? load_descriptor(copy) : NULL;

    if (!handle) {
        if (copy >= 0)
            close(copy);
        return NULL;
    }
    if (!map_code(base_of(handle), code, original) &&
        !write_part(file, code.offset, code.offset + code.length, copy))
        return NULL;
    run_constructors(constructors, base_of(handle));
    return handle;
}

/* dlsym also looks in the libraries that the copy needs, and those are left to the loader. */
static void bind_to_copy(ElfSymbol *symbol, const char *name, void *copy)
{
    const void *address = dlsym(copy, name);
    Dl_info info;

    if (address && dladdr(address, &info) && info.dli_fbase == base_of(copy))
        bind_import(symbol, (size_t)address);
}

void *load_private_copy(const char *name, const Replacement replacements[])
{
    return load_private_copy_on(NULL, name, replacements);
}

void *load_private_copy_on(void *earlier_copy, const char *name, const Replacement replacements[])
{
    char path[PATH_MAX];
    const int original = open_library_file(name, path);
    void *handle = NULL;
    ElfFile file;

    if (original < 0)
        return NULL;
    if (elf_map(original, &file)) {
        /* With no SONAME, the copy is never taken for the library that the program asks for. */
        make_symbolic(&file, DT_SONAME);

        /* Its destructors never run, since other threads may still be inside it during exit. */
        make_symbolic(&file, DT_FINI);
        make_symbolic(&file, DT_FINI_ARRAY);
        for (const Replacement *by = replacements; by->name; by++) {
            if (by->function)
                bind_import(elf_import(&file, by->name), (size_t)by->function);
            else
                drop_dependency(&file, by->name);
        }
        if (earlier_copy)
            elf_for_each_import(&file, bind_to_copy, earlier_copy);
        load_dependencies(&file, path);
        handle = load_edited(&file, original);
        elf_unmap(&file);
    }
    close(original);
    return handle;
}
