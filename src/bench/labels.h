/* A run in words, for titles, messages and legends. */
#ifndef TRIFLAME_BENCH_LABELS_H
#define TRIFLAME_BENCH_LABELS_H

#include "bench/sweep.h"

/* A set of fields has a bit for each. This is those from `first` to `last`. */
static inline unsigned fields_from(Field first, Field last)
{
    return (2U << last) - (1U << first);
}

/* All the fields, except for parameters whose option was not given. */
unsigned fields_in_use(const Options *options);

bool field_applies(const Run *run, Field field);

/* Describes those of the fields that apply, as in "trinv, double, lower, n = 512, variant 2". */
Text describe_run(const Run *run, unsigned fields);

#endif
