#include "base/address_space.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* Among the numbers of /proc/self/statm. */
    ALL_PAGES = 0,
    DATA_PAGES = 5
};

/* 0 where the system does not say. */
static size_t mapped_bytes(int position)
{
    const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    char text[256] = "";
    char *next = text;
    size_t pages = 0;

    if (file < 0)
        return 0;
    if (read(file, text, sizeof text - 1) > 0) {
        for (int k = 0; k <= position; k++)
            pages = strtoul(next, &next, 10);
    }
    close(file);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

static size_t left_under(__rlimit_resource_t resource, int position)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return SIZE_MAX;

    const size_t used = mapped_bytes(position);

    return used < limit.rlim_cur ? limit.rlim_cur - used : 0;
}

size_t free_address_space(void)
{
    const size_t in_all = left_under(RLIMIT_AS, ALL_PAGES);
    const size_t for_data = left_under(RLIMIT_DATA, DATA_PAGES);

    return in_all < for_data ? in_all : for_data;
}
