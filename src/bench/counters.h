/* The library's counters for one untimed call, as text and as CSV fields. */
#ifndef TRIFLAME_BENCH_COUNTERS_H
#define TRIFLAME_BENCH_COUNTERS_H

#include "bench/implementation.h"

/* Makes Triflame's call. The functions below show the counts of the last such call. */
Status count_call(const Workload *workload);

void print_counts(FILE *out);

/* Each field starts with its comma. */
void write_count_headings(FILE *file);
void write_count_fields(FILE *file, bool are_known);

#endif
