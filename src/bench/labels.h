/* A run in words, for titles, messages and legends. */
#ifndef TRIFLAME_BENCH_LABELS_H
#define TRIFLAME_BENCH_LABELS_H

#include "bench/sweep.h"

typedef enum Field {
    FIELD_OPERATION,
    FIELD_TYPE,
    FIELD_SIDE,
    FIELD_UPLO,
    FIELD_TRANS,
    FIELD_DIAG,
    FIELD_BANDWIDTH,
    FIELD_ORDER,
    FIELD_RHS,
    FIELD_KNOB, /* the first of them */
    FIELDS = FIELD_KNOB + KNOBS
} Field;

/* A set of fields has a bit for each. This is those from `first` to `last`. */
static inline unsigned fields_from(Field first, Field last)
{
    return (2U << last) - (1U << first);
}

/* All but the knobs that the options leave alone. */
unsigned fields_in_use(const Options *options);

bool field_applies(const Run *run, Field field);

/* Those of the fields that apply, such as "trinv, double, lower, n = 512, variant 2". */
Text describe_run(const Run *run, unsigned fields);

#endif
