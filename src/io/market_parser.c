#include "io/market_parser.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "io/files.h"

static const char byte_order_mark[] = "\xEF\xBB\xBF";

static void refuse_as_cut_off(MarketParser *parser)
{
    refuse(parser->check, FLA_MALFORMED_FILE,
           "line %lu: the file ends after %lu of the %lu entries that its size line promises",
           parser->line_number, parser->entries_read, parser->entries);
}

void market_refuse(MarketParser *parser, const char *format, ...)
{
    char cause[256];
    va_list arguments;

    /* Whatever is wrong with half a line, the cause is that the rest is missing. */
    if (!parser->line_is_whole && parser->entries_read + 1 < parser->entries)
        refuse_as_cut_off(parser);
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    refuse(parser->check, FLA_MALFORMED_FILE, "line %lu: %s", parser->line_number, cause);
}

/* Moves the cursor to the next token, and says whether the line has one. */
static bool has_token(MarketParser *parser)
{
    while (isspace((unsigned char)*parser->cursor))
        parser->cursor++;
    return *parser->cursor != '\0';
}

/* Moves to the next line that is not blank. */
static bool next_line(MarketParser *parser)
{
    while (!failed(parser->check)) {
        const ssize_t length = getline(&parser->line, &parser->capacity, parser->input);

        if (length <= 0) {
            if (!feof(parser->input))
                refuse(parser->check, FLA_OUT_OF_MEMORY, "line %lu: no memory to read it",
                       parser->line_number + 1);
            return false;
        }
        parser->cursor = parser->line;
        parser->line_is_whole = parser->line[length - 1] == '\n';
        if (++parser->line_number == 1 && strncmp(parser->line, byte_order_mark, 3) == 0)
            parser->cursor += 3;
        if (strlen(parser->line) != (size_t)length)
            market_refuse(parser, "there is a zero byte, so this is not plain text%s",
                          parser->line_number > 1
                              ? ""
                              : ": unpack an archive (.tar, .zip, .npz), or save UTF-16 as UTF-8");
        else if (has_token(parser))
            return true;
    }
    return false;
}

static bool next_data_line(MarketParser *parser)
{
    while (next_line(parser)) {
        if (*parser->cursor != '%')
            return true;
    }
    return false;
}

/* The next token, which is empty if it is missing. */
static const char *take_token(MarketParser *parser, const char *name)
{
    if (!has_token(parser))
        market_refuse(parser, "the %s is missing", name);

    const char *token = parser->cursor;

    while (*parser->cursor && !isspace((unsigned char)*parser->cursor))
        parser->cursor++;
    if (*parser->cursor)
        *parser->cursor++ = '\0';
    return token;
}

/* What to add to the complaint about a token, for a slip that is hard to see. */
static const char *advice_on(const char *token)
{
    for (const char *c = token; *c; c++) {
        if (!isascii(*c))
            return ": it has a character that is not ASCII, such as a no-break space or a dash";
    }
    return strchr(token, ',') ? ": write a decimal point, and spaces between numbers" : "";
}

static void end_line(MarketParser *parser, const char *content)
{
    if (has_token(parser))
        market_refuse(parser, "unexpected \"%s\" after the %s",
                      excerpt(take_token(parser, "rest")).text, content);
}

/* Fortran writes 1.5D+03 or 1.5Q+03, and drops the letter to make room in 1.5-103. */
static bool parse_fortran(const char *token, const char *exponent, double *value)
{
    const int mantissa = (int)(exponent - token);
    char text[128];
    char *end = NULL;

    if (strchr("dDqQ", *exponent))
        exponent++;
    else if (!strchr("+-", *exponent) || strlen(exponent) != 4 || !strchr(token, '.'))
        return false;
    if (snprintf(text, sizeof text, "%.*se%s", mantissa, token, exponent) >= (int)sizeof text)
        return false;
    *value = strtod(text, &end);
    return *end == '\0';
}

static double parse_real(MarketParser *parser, const char *name, const char *token)
{
    char *end = NULL;

    errno = 0;

    double value = strtod(token, &end);

    if (*end != '\0' && !parse_fortran(token, end, &value))
        market_refuse(parser, "the %s \"%s\" is not a number%s", name, excerpt(token).text,
                      advice_on(token));
    else if (errno == ERANGE && isinf(value))
        market_refuse(parser, "the %s %s is too large for double precision", name,
                      excerpt(token).text);
    return value;
}

static double take_real(MarketParser *parser, const char *name)
{
    return parse_real(parser, name, take_token(parser, name));
}

/* Programs that print a table of doubles write an index as 3.000e+00. */
static dim_t take_whole(MarketParser *parser, const char *name, dim_t least, dim_t most)
{
    const char *token = take_token(parser, name);
    char *end = NULL;
    double value = (double)strtol(token, &end, 10);

    if (*end != '\0')
        value = parse_real(parser, name, token);
    if (value != floor(value))
        market_refuse(parser, "the %s %s is not a whole number", name, excerpt(token).text);
    else if (value < (double)least || value > (double)most)
        market_refuse(parser, "the %s %s is outside %lu to %lu", name, excerpt(token).text, least,
                      most);
    return failed(parser->check) ? least : (dim_t)value;
}

typedef struct Keyword {
    const char *word;
    int meaning;
} Keyword;

static int take_keyword(MarketParser *parser, const char *name, const Keyword *keywords,
                        const char *choices)
{
    const char *token = take_token(parser, name);

    for (; keywords->word; keywords++) {
        const size_t length = strlen(keywords->word);

        if (strcasecmp(token, keywords->word) == 0)
            return keywords->meaning;
        if (strncasecmp(token, keywords->word, length) == 0 && !isascii(token[length]))
            market_refuse(parser, "the %s is \"%s\"%s", name, excerpt(token).text,
                          advice_on(token));
    }
    market_refuse(parser, "the %s is \"%s\", not %s", name, excerpt(token).text, choices);
    return 0;
}

static void read_banner(MarketParser *parser)
{
    /* printf("%%MatrixMarket") leaves one percent sign. */
    static const Keyword tags[] = {{"%%MatrixMarket", 0}, {"%MatrixMarket", 0}, {0}};
    static const Keyword objects[] = {{"matrix", 0}, {0}};
    static const Keyword formats[] = {{"array", true}, {"coordinate", false}, {0}};
    static const Keyword fields[] = {{"real", FIELD_REAL},
                                     {"double", FIELD_REAL},
                                     {"integer", FIELD_REAL},
                                     {"unsigned-integer", FIELD_REAL},
                                     {"complex", FIELD_COMPLEX},
                                     {"pattern", FIELD_PATTERN},
                                     {0}};
    static const Keyword symmetries[] = {{"general", GENERAL},
                                         {"symmetric", SYMMETRIC},
                                         {"hermitian", HERMITIAN},
                                         {"skew-symmetric", SKEW_SYMMETRIC},
                                         {0}};

    if (!next_line(parser)) {
        refuse(parser->check, FLA_MALFORMED_FILE, "the file is empty");
        return;
    }

    const char *rest = strchr(parser->cursor, '\r');

    if (rest && rest[strspn(rest, " \t\r\n")] != '\0')
        market_refuse(parser, "the lines end in CR alone, not in LF or CRLF");
    take_keyword(parser, "first word", tags,
                 "%%MatrixMarket: this is neither a Matrix Market nor a .npy file");
    take_keyword(parser, "object", objects, "matrix");
    parser->is_array = take_keyword(parser, "format", formats, "array or coordinate");
    parser->field =
        (Field)take_keyword(parser, "field", fields, "real, complex, integer or pattern");
    parser->symmetry = (Symmetry)take_keyword(parser, "symmetry", symmetries,
                                              "general, symmetric, hermitian or skew-symmetric");
    end_line(parser, "symmetry");
    if (parser->is_array && parser->field == FIELD_PATTERN)
        market_refuse(parser, "a pattern needs the coordinate format, not array");
}

/* Where an array starts column j: at the top, or at its share of the lower triangle. */
static dim_t first_row(const MarketParser *parser, dim_t j)
{
    return parser->symmetry == GENERAL ? 0 : j + (parser->symmetry == SKEW_SYMMETRIC);
}

static dim_t array_entries(const MarketParser *parser)
{
    dim_t all = 0;

    if (__builtin_mul_overflow(parser->m, parser->n, &all))
        return ULONG_MAX;
    if (parser->symmetry == GENERAL)
        return all;
    return (all - parser->n) / 2 + (parser->symmetry == SKEW_SYMMETRIC ? 0 : parser->n);
}

static void read_sizes(MarketParser *parser)
{
    const dim_t most = 1000000000000000; /* which a double holds exactly */

    if (!next_data_line(parser)) {
        market_refuse(parser, "the file ends before its size line");
        return;
    }
    parser->m = take_whole(parser, "number of rows", 0, most);
    parser->n = take_whole(parser, "number of columns", 0, most);

    const dim_t entries =
        parser->is_array ? array_entries(parser) : take_whole(parser, "number of entries", 0, most);

    end_line(parser, parser->is_array ? "size of an array" : "number of entries");
    if (parser->symmetry != GENERAL && parser->m != parser->n)
        market_refuse(parser, "a %lu by %lu matrix is not square, so its symmetry must be general",
                      parser->m, parser->n);
    parser->entries = entries;
    parser->i = first_row(parser, 0);
}

MarketParser market_begin(Check *check, FILE *input)
{
    MarketParser parser = {.check = check, .input = input};

    read_banner(&parser);
    read_sizes(&parser);
    return parser;
}

static Entry take_position(MarketParser *parser)
{
    Entry entry = {parser->i, parser->j, one};

    if (!parser->is_array) {
        entry.i = take_whole(parser, "row", 1, parser->m) - 1;
        entry.j = take_whole(parser, "column", 1, parser->n) - 1;
    } else if (++parser->i == parser->m) {
        parser->i = first_row(parser, ++parser->j);
    }
    return entry;
}

static void refuse_surplus(MarketParser *parser)
{
    const dim_t first = parser->line_number;
    dim_t surplus = 1;

    while (next_data_line(parser))
        surplus++;
    refuse(parser->check, FLA_MALFORMED_FILE,
           "line %lu: the file goes on to %lu entries, but its size line promises %lu", first,
           parser->entries + surplus, parser->entries);
}

bool market_next(MarketParser *parser, Entry *entry)
{
    if (!next_data_line(parser)) {
        if (parser->entries_read < parser->entries)
            refuse_as_cut_off(parser);
        return false;
    }
    if (parser->entries_read == parser->entries) {
        refuse_surplus(parser);
        return false;
    }
    *entry = take_position(parser);
    if (parser->field != FIELD_PATTERN)
        entry->value.real = take_real(parser, "value");
    if (parser->field == FIELD_COMPLEX)
        entry->value.imag = take_real(parser, "imaginary part");
    end_line(parser,
             parser->is_array ? "entry: an array has one a line, column by column" : "entry");
    parser->entries_read++;
    return !failed(parser->check);
}

bool market_mirror(const MarketParser *parser, Entry entry, Entry *mirror)
{
    *mirror = (Entry){entry.j, entry.i, entry.value};
    if (parser->symmetry == SKEW_SYMMETRIC)
        mirror->value.real = -entry.value.real;
    if (parser->symmetry == SKEW_SYMMETRIC || parser->symmetry == HERMITIAN)
        mirror->value.imag = -entry.value.imag;
    return parser->symmetry != GENERAL && entry.i != entry.j;
}
