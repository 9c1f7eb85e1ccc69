/* Matrix Market text as a header and a stream of entries, for any kind of storage to take. */
#ifndef TRIFLAME_IO_MARKET_PARSER_H
#define TRIFLAME_IO_MARKET_PARSER_H

#include "base/check.h"

typedef enum Field {
    FIELD_REAL, /* integers too */
    FIELD_COMPLEX,
    FIELD_PATTERN
} Field;

typedef enum Symmetry {
    GENERAL,
    SYMMETRIC,
    HERMITIAN,
    SKEW_SYMMETRIC
} Symmetry;

typedef struct Entry {
    dim_t i, j; /* from 0, and within the matrix */
    Scalar value;
} Entry;

typedef struct MarketParser {
    /* The header. */
    bool is_array; /* else the entries have coordinates, and may repeat */
    Field field;
    Symmetry symmetry;
    dim_t m, n, entries;

    Check *check;
    FILE *input;
    char *line, *cursor;
    size_t capacity;
    dim_t line_number, entries_read;
    bool line_is_whole; /* it ends in a newline */
    dim_t i, j;         /* an array's next entry */
} MarketParser;

/* Reads the header, or fails the check. Parse in the C locale, and free the line at the end. */
MarketParser market_begin(Check *check, FILE *input);

/* The next entry as the file has it. False after the last, or once the check has failed. */
bool market_next(MarketParser *parser, Entry *entry);

/* The entry that symmetry implies on the other side of the diagonal, if there is one. */
bool market_mirror(const MarketParser *parser, Entry entry, Entry *mirror);

/* Why a symmetric file that has an entry and its mirror image is refused. */
#define BOTH_SIDES_GIVEN                                                                           \
    "entries (%lu, %lu) and (%lu, %lu) are both given, but the symmetry makes one follow from "    \
    "the other: drop one triangle, or declare the file general"

/* Fails the check, naming the current line. */
void market_refuse(MarketParser *parser, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
