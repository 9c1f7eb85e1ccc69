/* Idle threads spin for a while, OpenBLAS's for about 0.1 s, and would slow the next call. */
#ifndef TRIFLAME_BENCH_IDLE_H
#define TRIFLAME_BENCH_IDLE_H

/* Returns once every other thread of the process is asleep, or after half a second. */
void wait_for_idle_threads(void);

#endif
