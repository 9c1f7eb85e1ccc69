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
    char letters[256];
} Text;

/* What does not fit is cut off. The separator goes only between two things that are not empty. */
void append(Text *text, const char *separator, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes the next item off a list, which becomes NULL with the last. False once it is. */
bool take_item(const char **list, char separator, Text *item);

bool has_value(const Values *values, dim_t value);

/* These return false if they do not understand all of the text, or have no room. */
bool add_value(Values *values, dim_t value);
bool parse_number(const char *text, dim_t least, dim_t largest, dim_t *number);

/* N; FIRST:LAST:STEP; or FIRST:LAST, which doubles, and may put an odd number in each gap. */
bool add_range(Values *values, const char *text, dim_t largest, bool with_odd_ones);

#endif
