#include "base/elf_file.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#if __ELF_NATIVE_CLASS == 64
#define SYMBOL_OF ELF64_R_SYM
#else
#define SYMBOL_OF ELF32_R_SYM
#endif

typedef ElfW(Rela) Relocation;

#define FOR_EACH_SEGMENT(segment, file)                                                            \
    for (const ElfSegment *segment = (file)->segments;                                             \
         (segment) < (file)->segments + (file)->segment_count; (segment)++)

ElfEntry *elf_entry(const ElfFile *file, long tag)
{
    for (ElfEntry *entry = file->entries; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag)
            return entry;
    }
    return NULL;
}

size_t elf_value(const ElfFile *file, long tag)
{
    const ElfEntry *entry = elf_entry(file, tag);

    return entry ? entry->d_un.d_val : 0;
}

/* What the entry with this tag points to, or NULL. */
static void *table(const ElfFile *file, long tag)
{
    const size_t address = elf_value(file, tag);

    FOR_EACH_SEGMENT (segment, file) {
        if (address && segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return file->bytes + segment->p_offset + (address - segment->p_vaddr);
    }
    return NULL;
}

static bool read_headers(ElfFile *file)
{
    const ElfW(Ehdr) *header = (void *)file->bytes;

    if (header->e_phoff + header->e_phnum * sizeof(ElfSegment) > file->size)
        return false;
    file->segments = (void *)(file->bytes + header->e_phoff);
    file->segment_count = header->e_phnum;
    FOR_EACH_SEGMENT (segment, file) {
        if (segment->p_offset + segment->p_filesz > file->size)
            return false;
        if (segment->p_type == PT_DYNAMIC)
            file->entries = (void *)(file->bytes + segment->p_offset);
    }
    file->strings = file->entries ? table(file, DT_STRTAB) : NULL;
    return file->strings && table(file, DT_SYMTAB);
}

bool elf_map(int descriptor, ElfFile *file)
{
    struct stat facts;

    *file = (ElfFile){.size = fstat(descriptor, &facts) == 0 ? (size_t)facts.st_size : 0};
    file->bytes = mmap(NULL, file->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0);
    if (file->bytes == MAP_FAILED)
        return false;
    if (read_headers(file))
        return true;
    elf_unmap(file);
    return false;
}

void elf_unmap(const ElfFile *file)
{
    munmap(file->bytes, file->size);
}

typedef bool Test(const Relocation *relocation, const ElfSymbol *symbol, const void *argument);

/* The first relocation that passes. Those that only add the base are left out. */
static const Relocation *find_relocation(const ElfFile *file, Test *passes, const void *argument)
{
    const struct {
        const Relocation *relocations;
        size_t first, bytes;
    } tables[] = {
        {table(file, DT_JMPREL), 0, elf_value(file, DT_PLTRELSZ)},
        {table(file, DT_RELA), elf_value(file, DT_RELACOUNT), elf_value(file, DT_RELASZ)}};
    const ElfSymbol *symbols = table(file, DT_SYMTAB);

    for (int t = 0; t < 2 && elf_entry(file, DT_RELA); t++) {
        const size_t count = tables[t].relocations ? tables[t].bytes / sizeof(Relocation) : 0;

        for (size_t k = tables[t].first; k < count; k++) {
            const Relocation *relocation = &tables[t].relocations[k];

            if (passes(relocation, &symbols[SYMBOL_OF(relocation->r_info)], argument))
                return relocation;
        }
    }
    return NULL;
}

typedef struct Import {
    const char *strings, *name;
} Import;

static bool has_name(const Relocation *relocation, const ElfSymbol *symbol, const void *argument)
{
    const Import *import = argument;

    (void)relocation;
    return strcmp(import->strings + symbol->st_name, import->name) == 0;
}

ElfSymbol *elf_import(const ElfFile *file, const char *name)
{
    const Relocation *found = find_relocation(file, has_name, &(Import){file->strings, name});
    ElfSymbol *symbols = table(file, DT_SYMTAB);
    ElfSymbol *symbol = found ? &symbols[SYMBOL_OF(found->r_info)] : NULL;

    return symbol && symbol->st_shndx == SHN_UNDEF ? symbol : NULL;
}

typedef struct Visit {
    const ElfFile *file;
    VisitImport *visit;
    void *context;
} Visit;

static bool visit_import(const Relocation *relocation, const ElfSymbol *symbol,
                         const void *argument)
{
    const Visit *visit = argument;
    ElfSymbol *symbols = table(visit->file, DT_SYMTAB);

    if (symbol->st_name && symbol->st_shndx == SHN_UNDEF)
        visit->visit(&symbols[SYMBOL_OF(relocation->r_info)],
                     visit->file->strings + symbol->st_name, visit->context);
    return false;
}

void elf_for_each_import(const ElfFile *file, VisitImport *visit, void *context)
{
    find_relocation(file, visit_import, &(Visit){file, visit, context});
}

size_t elf_call_slot(const ElfFile *file, const char *name)
{
    const Relocation *found = find_relocation(file, has_name, &(Import){file->strings, name});

    return found ? found->r_offset : 0;
}

/* The loader changes the code, or runs some of it to resolve an indirect function. */
static bool uses_code(const Relocation *relocation, const ElfSymbol *symbol, const void *argument)
{
    const ElfPages *code = argument;

    return relocation->r_offset - code->address < code->length ||
           ELF32_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ||
           (SYMBOL_OF(relocation->r_info) == 0 && relocation->r_addend != 0);
}

/* Some linkers put the headers and the loader's tables in the same segment, ahead of the code. */
static ElfPages code_in(const ElfFile *file, const ElfSegment *segment)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t start = segment->p_offset > 0 ? segment->p_vaddr : elf_value(file, DT_INIT);
    const size_t first = (start + page - 1) / page * page;
    const size_t end = (segment->p_vaddr + segment->p_filesz) / page * page;

    if (segment->p_type != PT_LOAD || segment->p_flags != (PF_R | PF_X) || !start || first >= end)
        return (ElfPages){0};
    return (ElfPages){segment->p_offset + first - segment->p_vaddr, first, end - first};
}

ElfPages elf_untouched_code(const ElfFile *file)
{
    ElfPages largest = {0};

    FOR_EACH_SEGMENT (segment, file) {
        const ElfPages code = code_in(file, segment);

        largest = code.length > largest.length ? code : largest;
    }
    return !elf_entry(file, DT_RELA) || find_relocation(file, uses_code, &largest) ? (ElfPages){0}
                                                                                   : largest;
}
