/* Finding tail calls in the machine code of a shared library. */
#include "netlib/host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/elf_file.h"

#ifdef __x86_64__

/* An instruction that ends in a 32-bit displacement, by the bits of the two bytes before that. */
typedef struct Opcode {
    uint16_t mask, bits;
} Opcode;

static const Opcode call = {0x00ff, 0x00e8};
static const Opcode jump = {0x00ff, 0x00e9};
static const Opcode conditional_jump = {0xfff0, 0x0f80};
static const Opcode jump_through_slot = {0xffff, 0xff25};

enum {
    OPCODE_BYTES = 2,
    LONGEST_PREFIX = 5 /* A stub may begin with endbr64 and bnd. */
};

/* The address of the first such instruction that refers to one from `first` to `last`, or 0. */
static size_t find_reference(const ElfFile *file, Opcode opcode, size_t first, size_t last)
{
    for (size_t s = 0; s < file->segment_count; s++) {
        const ElfSegment *segment = &file->segments[s];
        const unsigned char *code = (const unsigned char *)file->bytes + segment->p_offset;
        const size_t size = segment->p_flags & PF_X ? segment->p_filesz : 0;
        int32_t displacement = 0;

        for (size_t k = 0, end = OPCODE_BYTES + sizeof displacement; end <= size; k++, end++) {
            if (((code[k] << 8 | code[k + 1]) & opcode.mask) != opcode.bits)
                continue;
            memcpy(&displacement, code + k + OPCODE_BYTES, sizeof displacement);
            if (segment->p_vaddr + end + (size_t)displacement - first <= last - first)
                return segment->p_vaddr + k;
        }
    }
    return 0;
}

/* A jump through the slot is a stub of the procedure linkage table, or else a tail call itself. */
static bool may_jump_through(const ElfFile *file, size_t slot)
{
    const size_t stub = find_reference(file, jump_through_slot, slot, slot);

    return stub && (find_reference(file, jump, stub - LONGEST_PREFIX, stub) ||
                    find_reference(file, conditional_jump, stub - LONGEST_PREFIX, stub) ||
                    !find_reference(file, call, stub - LONGEST_PREFIX, stub));
}

#else

static bool may_jump_through(const ElfFile *file, size_t slot)
{
    (void)file;
    (void)slot;
    return true;
}

#endif

bool may_tail_call(void *handle, const char *name)
{
    struct link_map *map = NULL;
    bool may_jump = true;
    ElfFile file;

    dlinfo(handle, RTLD_DI_LINKMAP, &map);

    const int descriptor = open(map->l_name, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return true;
    if (elf_map(descriptor, &file)) {
        const size_t slot = elf_call_slot(&file, name);

        may_jump = slot && may_jump_through(&file, slot);
        elf_unmap(&file);
    }
    close(descriptor);
    return may_jump;
}
