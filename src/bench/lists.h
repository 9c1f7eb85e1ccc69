/* Numbers, ranges and lists of them, as the benchmark's options spell them. */
#ifndef TRIFLAME_BENCH_LISTS_H
#define TRIFLAME_BENCH_LISTS_H

#include "base/scalar.h"

enum {
    MAX_VALUES = 256
};

typedef struct Values {
    unsigned count;
    dim_t at[MAX_VALUES];
} Values;

typedef struct Text {
    char chars[512];
} Text;

/* What does not fit is cut off. The separator goes only between two things that are not empty. */
void append(Text *text, const char *separator, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes the next item off a list. The list is NULL after its last item, and then this is false. */
bool take_item(const char **list, char separator, Text *item);

/* In a list with commas, which may be NULL. */
bool has_item(const char *list, const char *name);

bool has_value(const Values *values, dim_t value);

/* False if the list is full. */
bool add_value(Values *values, dim_t value);

/*
 * Adds N, FIRST:LAST:STEP or FIRST:LAST. The last form doubles, and may put an odd number in each
 * gap. False if the text is not valid or the list is full.
 */
bool add_range(Values *values, const char *text, dim_t largest, bool with_odd_ones);

#endif
