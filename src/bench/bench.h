/* triflame bench: times the operations beside their peers, and checks the results. */
#ifndef TRIFLAME_BENCH_BENCH_H
#define TRIFLAME_BENCH_BENCH_H

/* argv[0] is "bench". Returns the exit status. */
int bench_command(int argc, char **argv);

#endif
