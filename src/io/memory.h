/* Whether something would fit in memory. Linux may grant more, and kill the process that uses it.
 */
#ifndef TRIFLAME_IO_MEMORY_H
#define TRIFLAME_IO_MEMORY_H

#include "base/check.h"

/* Fails the check unless `bytes` fit beside what the process holds. The format names their use. */
void check_memory(Check *check, double bytes, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/*
 * The tightest limit on memory, in bytes, of the control groups that a file like /proc/self/cgroup
 * lists and of those above them, which are mounted under `root`. Infinite if there is none.
 */
double group_memory_limit(const char *list, const char *root);

/* Bytes for a message, such as "1.5 GB". */
typedef struct Amount {
    char text[32];
} Amount;

Amount amount(double bytes);

#endif
