/* Finding the file of a shared library, and mapping it so that changes to it stay in memory. */
#ifndef TRIFLAME_BASE_ELF_FILE_H
#define TRIFLAME_BASE_ELF_FILE_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>

typedef ElfW(Phdr) ElfSegment;
typedef ElfW(Dyn) ElfEntry;
typedef ElfW(Sym) ElfSymbol;

typedef struct ElfFile {
    char *bytes;
    size_t size;
    const ElfSegment *segments;
    size_t segment_count;
    ElfEntry *entries; /* of the dynamic section */
    const char *strings;
} ElfFile;

/* False if there is no memory, or the file was cut short or is no shared library. */
bool elf_map(int descriptor, ElfFile *file);
void elf_unmap(const ElfFile *file);

/* An entry of the dynamic section, or NULL; and its value, or 0. */
ElfEntry *elf_entry(const ElfFile *file, long tag);
size_t elf_value(const ElfFile *file, long tag);

/* The symbol that is imported under this name, or NULL. */
ElfSymbol *elf_import(const ElfFile *file, const char *name);

/* Visits each imported symbol, perhaps more than once. */
typedef void VisitImport(ElfSymbol *symbol, const char *name, void *context);
void elf_for_each_import(const ElfFile *file, VisitImport *visit, void *context);

/* The address of the slot through which calls of this function go, or 0 if there is none. */
size_t elf_call_slot(const ElfFile *file, const char *name);

typedef struct ElfPages {
    size_t offset, address, length;
} ElfPages;

/*
 * The largest run of pages that the loader neither reads, changes nor runs, but for calling the
 * constructors. That is nearly all the code, or else nothing.
 */
ElfPages elf_untouched_code(const ElfFile *file);

/*
 * Opens the file that dlopen would load under this name, and gives its path, without running the
 * library's constructors. Returns -1 if there is none.
 */
int open_library_file(const char *name, char path[PATH_MAX]);

#endif
