/* What the benchmark reports: its tables and counters on standard output, a CSV file and a plot. */
#ifndef TRIFLAME_BENCH_REPORT_H
#define TRIFLAME_BENCH_REPORT_H

#include "base/output.h"
#include "bench/sweep.h"

/* Starts the table of this run's operation and case. */
void print_heading(const Sweep *sweep, const Run *run);
void print_row(const Sweep *sweep, const Run *run);

/* Says so if the machine was too busy during any row. */
void print_load(FILE *out, const Sweep *sweep);

/*
 * Prints the run in which Triflame does worst beside each peer, for each operation and overall.
 * With --devices, it also prints the run in which the library's own choice of devices does worst.
 */
void print_worst(FILE *out, const Sweep *sweep);

void write_csv_heading(FILE *file, const Sweep *sweep);
void write_csv_rows(FILE *file, const Sweep *sweep, const Run *run);

/* Only right results are drawn. If there are none, this fails the output's check. */
void write_chart(Output *output, const Sweep *sweep);

/* Makes Triflame's call. The functions below show the counts of the last such call. */
Status count_call(const Workload *workload);

void print_counts(FILE *out);

/* Each field starts with its comma. */
void write_count_headings(FILE *file);
void write_count_fields(FILE *file, bool are_known);

#endif
