/* The memory and the CPU time that the machine, and Linux's control groups, allow this process. */
#ifndef TRIFLAME_BASE_QUOTA_H
#define TRIFLAME_BASE_QUOTA_H

/* In bytes, beside what the process holds. */
double memory_left(void);

/*
 * The tightest limit on memory, in bytes, of the control groups that a file like /proc/self/cgroup
 * lists and of those above them, which are mounted under `root`. Infinite if there is none.
 */
double group_memory_limit(const char *list, const char *root);

/* No more cores than the tightest quota on its groups, and those above them, can keep busy. */
unsigned within_cpu_quota(unsigned cores);

#endif
