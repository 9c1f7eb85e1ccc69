/* Matrix Market text as a header and a stream of entries, for any kind of storage to take. */
#ifndef TRIFLAME_IO_MARKET_PARSER_H
#define TRIFLAME_IO_MARKET_PARSER_H

#include "io/listing.h"
#include "io/numbers.h"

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

typedef struct MarketParser {
    /* The header. */
    bool is_array; /* else the entries have coordinates, and may repeat */
    Field field;
    Symmetry symmetry;
    dim_t m, n, entries;

    Check *check;
    Text *text;
    char *cursor;
    NumberFormat format;
    dim_t entries_read;
} MarketParser;

/* Whether a line is meant for the banner that starts such a file, even if it has a mistake. */
bool is_market_banner(const char *line);

/* Reads the header from the text's current line on, or fails the check. */
MarketParser market_begin(Text *text);

/*
 * The next entry. False after the last, or once the check has failed. An array's entries are placed
 * as if it listed whole columns, since only their number shows whether it lists one triangle.
 */
bool market_next(MarketParser *parser, Entry *entry);

/* Whether the array that has been read listed only its lower triangle. */
bool market_is_packed(const MarketParser *parser);

static inline FLA_Datatype market_datatype(const MarketParser *parser)
{
    return parser->field == FIELD_COMPLEX ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE;
}

/* Where a packed array starts column j. */
static inline dim_t market_first_row(const MarketParser *parser, dim_t j)
{
    return j + (parser->symmetry == SKEW_SYMMETRIC);
}

/* The entry that the file's symmetry implies on the other side of the diagonal. */
Entry market_mirror(const MarketParser *parser, Entry entry);

/* For an entry whose mirror image is given too: fails the check unless the two agree. */
void market_check_mirror(const MarketParser *parser, Entry entry, Scalar across);

#endif
