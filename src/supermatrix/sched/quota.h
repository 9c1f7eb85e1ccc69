/* The CPU time that Linux's control groups allow this process. Needs no lock. */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_QUOTA_H
#define TRIFLAME_SUPERMATRIX_SCHED_QUOTA_H

/* No more cores than the tightest quota on its groups, and those above them, can keep busy. */
unsigned within_cpu_quota(unsigned cores);

#endif
