/* The benchmark's tables, on standard output, and its CSV file. */
#ifndef TRIFLAME_BENCH_REPORT_H
#define TRIFLAME_BENCH_REPORT_H

#include "bench/sweep.h"

/* Starts the table of this run's operation and case. */
void print_heading(const Sweep *sweep, const Run *run);
void print_row(const Sweep *sweep, const Run *run);

/*
 * Prints the run in which Triflame does worst beside each peer, for each operation and overall.
 * With
 * --devices, it also prints the run in which the library's own choice of devices does worst.
 */
void print_worst(FILE *out, const Sweep *sweep);

void write_csv_heading(FILE *file, const Sweep *sweep);
void write_csv_rows(FILE *file, const Sweep *sweep, const Run *run);

#endif
