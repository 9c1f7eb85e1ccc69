/*
 * OpenBLAS tries for ever when it cannot map a buffer. So each buffer is mapped here first, where
 * that can fail, and a thread is let in only when there is one for it.
 */
#include <stdatomic.h>
#include <sys/mman.h>

#include "backends/cpu/openblas_loading.h"
#include "base/address_space.h"
#include "base/drop_in.h"
#include "base/settings.h"

enum {
    MOST_SPARES = 2 * MAX_THREADS
};

/* These buffers are mapped but not yet handed to OpenBLAS. A lock would not be safe in a fork. */
static void *_Atomic spares[MOST_SPARES];
static atomic_uint reserved;

static char *take_spare(void)
{
    void *buffer = NULL;

    for (size_t k = 0; k < MOST_SPARES && !buffer; k++)
        buffer = spares[k] ? atomic_exchange(&spares[k], NULL) : NULL;
    return buffer;
}

static bool reserve(void)
{
    void *buffer = mmap(NULL, OPENBLAS_BUFFER_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (buffer == MAP_FAILED)
        return false;
    for (size_t k = 0; k < MOST_SPARES; k++) {
        if (atomic_compare_exchange_strong(&spares[k], &(void *){NULL}, buffer)) {
            reserved++;
            return true;
        }
    }
    munmap(buffer, OPENBLAS_BUFFER_BYTES);
    return false;
}

bool reserve_first_buffer(size_t besides)
{
    const size_t buffers = drop_in_call ? 2 : 1;

    return spares[0] ||
           (free_address_space() >= buffers * OPENBLAS_BUFFER_BYTES + besides && reserve());
}

bool reserve_another_buffer(void)
{
    return free_address_space() / OPENBLAS_BUFFER_BYTES >= reserved + 2 && reserve();
}

void release_buffers(void)
{
    for (void *buffer = NULL; (buffer = take_spare()); reserved--)
        munmap(buffer, OPENBLAS_BUFFER_BYTES);
}

void *map_buffer(void *address, size_t bytes, int protection, int flags, int file, off_t offset)
{
    const bool is_buffer = flags == (MAP_PRIVATE | MAP_ANONYMOUS) &&
                           protection == (PROT_READ | PROT_WRITE) && bytes <= OPENBLAS_BUFFER_BYTES;
    char *buffer = is_buffer ? take_spare() : NULL;

    if (!buffer)
        return mmap(address, bytes, protection, flags, file, offset);

    /* Shrinking never moves it. OpenBLAS will unmap only as much as it asked for. */
    (void)mremap(buffer, OPENBLAS_BUFFER_BYTES, bytes, 0);
    return buffer;
}
