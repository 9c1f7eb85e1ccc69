/* What fits in memory. Linux may grant more, and then kill the process that uses it. */
#ifndef TRIFLAME_BASE_MEMORY_H
#define TRIFLAME_BASE_MEMORY_H

#include "base/check.h"

/* Fails the check unless `bytes` fit beside what the process holds. The format names their use. */
void check_memory(Check *check, double bytes, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/*
 * Zeros for `count` things, which take up memory only as they are written. NULL if, and only if,
 * the check has failed, before or now. `use` is for the message.
 */
void *allocate_zeros(Check *check, double count, size_t size, const char *use);

/* The same for a column-major matrix. */
static inline Tile allocate_tile(Check *check, FLA_Datatype type, dim_t m, dim_t n, const char *use)
{
    return tile_packed(type, m, n,
                       allocate_zeros(check, (double)m * (double)n, type_size(type), use));
}

/* One that is passed over many times: it is aligned, and on huge pages where Linux gives them. */
Tile allocate_streamed_tile(Check *check, FLA_Datatype type, dim_t m, dim_t n, const char *use);
void prefer_huge_pages(void *memory, size_t bytes);

/* Lets Linux take these pages back if it needs them before they are next written. May refuse. */
bool allow_reclaiming(void *memory, size_t bytes);

/* Whether so many bytes would fit. */
bool fits_in_memory(double bytes);

/* Bytes for a message, such as "1.5 GB". */
typedef struct Amount {
    char text[32];
} Amount;

Amount amount(double bytes);

#endif
