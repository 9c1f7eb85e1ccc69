/* The library's counters for one untimed call, as text and as CSV fields. */
#ifndef TRIFLAME_BENCH_COUNTS_H
#define TRIFLAME_BENCH_COUNTS_H

#include "bench/contender.h"

/* Makes the call. The functions below show its counts, until the next. */
Status count_call(const Contender *contender, const Workload *workload);

void print_counts(FILE *out);

/* Each field starts with its comma. */
void write_count_headings(FILE *file);
void write_count_fields(FILE *file, bool are_known);

#endif
