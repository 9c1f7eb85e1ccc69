/* The benchmark's tables, on standard output, and its CSV file. */
#ifndef TRIFLAME_CLI_BENCH_REPORT_H
#define TRIFLAME_CLI_BENCH_REPORT_H

#include "cli/bench/race.h"

/* Starts the table of this workload's operation and case. */
void print_heading(const Lineup *lineup, const Workload *workload);
void print_row(const Lineup *lineup, const Workload *workload, const Outcome *outcome);

void write_csv_heading(FILE *file);
void write_csv_rows(FILE *file, const Lineup *lineup, const Workload *workload,
                    const Outcome *outcome);

#endif
