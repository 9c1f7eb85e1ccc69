#include "base/memory.h"

#include <stdint.h>
#include <sys/mman.h>

#include "base/quota.h"

enum {
    TRIFLE_BYTES = 1 << 24 /* not worth opening files for */
};

Amount amount(double bytes)
{
    Amount shown;
    const char *unit = "kMGTPE";

    for (bytes /= 1000; bytes >= 999.5 && unit[1]; unit++)
        bytes /= 1000;
    snprintf(shown.text, sizeof shown.text, "%.3g %cB", bytes, *unit);
    return shown;
}

void check_memory(Check *check, double bytes, const char *format, ...)
{
    const double left = bytes > TRIFLE_BYTES ? memory_left() : INFINITY;
    char use[256];
    va_list arguments;

    if (bytes <= left)
        return;
    va_start(arguments, format);
    vsnprintf(use, sizeof use, format, arguments);
    va_end(arguments);
    refuse(check, FLA_SIZE_TOO_LARGE, "%s needs %s of memory, but there is only %s", use,
           amount(bytes).text, amount(left).text);
}

bool fits_in_memory(double bytes)
{
    return bytes <= TRIFLE_BYTES || bytes <= memory_left();
}

void *allocate_zeros(Check *check, double count, size_t size, const char *use)
{
    const double bytes = count * (double)size;

    check_memory(check, bytes, "%s", use);
    if (failed(check))
        return NULL;

    void *memory = calloc(max_dim((dim_t)count, 1), size);

    if (!memory)
        refuse(check, FLA_OUT_OF_MEMORY, "cannot allocate %s for %s", amount(bytes).text, use);
    return memory;
}

/* Applies to the whole pages in the memory. Returns whether Linux took the advice. */
static bool advise(void *memory, size_t bytes, int advice)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t skipped = -(uintptr_t)memory % page;

    return bytes >= skipped + page &&
           madvise((char *)memory + skipped, (bytes - skipped) / page * page, advice) == 0;
}

void prefer_huge_pages(void *memory, size_t bytes)
{
    advise(memory, bytes, MADV_HUGEPAGE);
}

bool allow_reclaiming(void *memory, size_t bytes)
{
    return advise(memory, bytes, MADV_FREE);
}

Tile allocate_streamed_tile(Check *check, FLA_Datatype type, dim_t m, dim_t n, const char *use)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const double count = (double)m * (double)n + (double)page; /* with room to align it */
    Tile tile = tile_packed(type, m, n, allocate_zeros(check, count, type_size(type), use));

    if (tile.memory) {
        tile.offset = -(uintptr_t)tile.memory % page;
        prefer_huge_pages(tile_address(tile), tile_bytes(tile));
    }
    return tile;
}
