/* Idle threads spin for a while, OpenBLAS's for about 0.1 s, and would slow the next contender. */
#ifndef TRIFLAME_BENCH_QUIET_H
#define TRIFLAME_BENCH_QUIET_H

/* Returns once every other thread of the process is asleep, or after half a second. */
void wait_for_quiet(void);

#endif
