#include "io/market_parser.h"

#include <ctype.h>
#include <strings.h>

#include "io/excerpt.h"

static void refuse_as_cut_off(const MarketParser *parser)
{
    refuse_line(parser->check, parser->text->number,
                "the file ends after %lu of the %lu entries that its size line promises",
                parser->entries_read, parser->entries);
}

/* Fails the check, naming the current line. */
__attribute__((format(printf, 2, 3))) static void market_refuse(MarketParser *parser,
                                                                const char *format, ...)
{
    char cause[256];
    va_list arguments;

    /* Whatever is wrong with half a line, the cause is that the rest is missing. */
    if (!parser->text->is_whole && parser->entries_read + 1 < parser->entries)
        refuse_as_cut_off(parser);
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    refuse_line(parser->check, parser->text->number, "%s", cause);
}

/* Moves the cursor to the next token, and says whether the line has one. */
static bool has_token(MarketParser *parser)
{
    while (isspace((unsigned char)*parser->cursor))
        parser->cursor++;
    return *parser->cursor != '\0';
}

static bool next_data_line(MarketParser *parser)
{
    while (next_line(parser->text)) {
        parser->cursor = parser->text->line;
        if (!parser->text->is_comment)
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
    const char *advice = advice_on_characters(token, strlen(token));

    if (*advice)
        return advice;
    return strchr(token, ',') ? ": write a decimal point, and spaces between numbers" : "";
}

static void end_line(MarketParser *parser, const char *content)
{
    if (has_token(parser))
        market_refuse(parser, "unexpected \"%s\" after the %s",
                      excerpt(take_token(parser, "rest")).text, content);
}

static double to_real(MarketParser *parser, const char *name, const char *token)
{
    double value = 0;
    const Parsed parsed = parse_real(token, strlen(token), &value);

    if (parsed == NOT_A_NUMBER)
        market_refuse(parser, "the %s \"%s\" is not a number%s", name, excerpt(token).text,
                      advice_on(token));
    else if (parsed == TOO_LARGE)
        market_refuse(parser, "the %s %s is too large for double precision", name,
                      excerpt(token).text);
    return value;
}

static double take_real(MarketParser *parser, const char *name)
{
    const char *token = take_token(parser, name);
    const size_t length = strlen(token);
    const double value = to_real(parser, name, token);

    check_not_cut(&parser->format, parser->text, token, length,
                  parser->cursor == token + length && parser->entries_read + 1 >= parser->entries);
    return value;
}

/* Programs that print a table of doubles write an index as 3.000e+00. */
static dim_t take_whole(MarketParser *parser, const char *name, dim_t least, dim_t most)
{
    const char *token = take_token(parser, name);
    char *end = NULL;
    double value = (double)strtol(token, &end, 10);

    if (*end != '\0')
        value = to_real(parser, name, token);
    if (value != floor(value))
        market_refuse(parser, "the %s %s is not a whole number", name, excerpt(token).text);
    else if (value == 0 && least == 1)
        market_refuse(parser,
                      "the %s is 0, but Matrix Market counts from 1: add 1 to every row and column",
                      name);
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

bool is_market_banner(const char *line)
{
    const char *word = line + strspn(line, "%# \t\"");

    return strncasecmp(word, "MatrixMarket", strlen("MatrixMarket")) == 0 ||
           strcasestr(line, "%MatrixMarket") ||
           (line[0] == '%' && strcasestr(word, " matrix coordinate ")) ||
           (line[0] == '%' && strcasestr(word, " matrix array ") && strcasestr(word, "market"));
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

    take_keyword(parser, "first word", tags, "%%MatrixMarket");
    take_keyword(parser, "object", objects, "matrix");
    parser->is_array = take_keyword(parser, "format", formats, "array or coordinate");
    parser->field =
        (Field)take_keyword(parser, "field", fields, "real, complex, integer or pattern");
    if (has_token(parser))
        parser->symmetry = (Symmetry)take_keyword(
            parser, "symmetry", symmetries, "general, symmetric, hermitian or skew-symmetric");
    end_line(parser, "symmetry");
    if (parser->is_array && parser->field == FIELD_PATTERN)
        market_refuse(parser, "a pattern needs the coordinate format, not array");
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
}

MarketParser market_begin(Text *text)
{
    MarketParser parser = {.check = text->check, .text = text, .cursor = text->line};

    read_banner(&parser);
    if (!failed(parser.check))
        read_sizes(&parser);
    return parser;
}

static Entry take_position(MarketParser *parser)
{
    if (parser->is_array)
        return (Entry){parser->entries_read % parser->m, parser->entries_read / parser->m, one};

    const dim_t row = take_whole(parser, "row", 1, parser->m);

    return (Entry){row - 1, take_whole(parser, "column", 1, parser->n) - 1, one};
}

/* An array with a symmetry may list both of its triangles. */
static dim_t most_entries(const MarketParser *parser)
{
    return parser->is_array && parser->entries != ULONG_MAX ? parser->m * parser->n
                                                            : parser->entries;
}

bool market_is_packed(const MarketParser *parser)
{
    return parser->is_array && parser->entries_read < most_entries(parser);
}

static void check_count(MarketParser *parser)
{
    if (parser->entries_read < parser->entries)
        refuse_as_cut_off(parser);
    else if (parser->entries_read != parser->entries &&
             parser->entries_read != most_entries(parser))
        refuse_line(parser->check, parser->text->number,
                    "the file goes on to %lu entries, but its size line promises %lu",
                    parser->entries_read, parser->entries);
}

bool market_next(MarketParser *parser, Entry *entry)
{
    bool has_line = next_data_line(parser);

    /* Surplus lines are only counted. */
    for (; has_line && parser->entries_read >= most_entries(parser); parser->entries_read++)
        has_line = next_data_line(parser);
    if (!has_line) {
        check_count(parser);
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

Entry market_mirror(const MarketParser *parser, Entry entry)
{
    Entry mirror = {entry.j, entry.i, entry.value};

    if (parser->symmetry == SKEW_SYMMETRIC)
        mirror.value.real = -entry.value.real;
    if (parser->symmetry == SKEW_SYMMETRIC || parser->symmetry == HERMITIAN)
        mirror.value.imag = -entry.value.imag;
    return mirror;
}

static bool are_equal(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

void market_check_mirror(const MarketParser *parser, Entry entry, Scalar across)
{
    const Scalar expected = market_mirror(parser, entry).value;

    if (!are_equal(expected.real, across.real) || !are_equal(expected.imag, across.imag))
        refuse(parser->check, FLA_MALFORMED_FILE,
               "entries (%lu, %lu) and (%lu, %lu) are both given, and their values contradict the "
               "symmetry: drop one triangle, or declare the file general",
               entry.i + 1, entry.j + 1, entry.j + 1, entry.i + 1);
}
