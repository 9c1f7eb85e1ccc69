#include "io/cells.h"

#include <ctype.h>
#include <strings.h>

#include "io/numbers.h"

enum {
    LONGEST_NUMBER = 800 /* that is rewritten before it is parsed */
};

static const char digits[] = "0123456789";

typedef struct Span {
    const char *start, *end;
} Span;

static size_t length_of(Span span)
{
    return (size_t)(span.end - span.start);
}

static Span trimmed(Span span)
{
    while (span.start < span.end && isspace((unsigned char)*span.start))
        span.start++;
    while (span.start < span.end && isspace((unsigned char)span.end[-1]))
        span.end--;
    return span;
}

static bool parse_part(Cell *cell, Span span, double *value)
{
    const Span part = trimmed(span);
    const Parsed parsed = parse_real(part.start, length_of(part), value);

    cell->is_too_large |= parsed == TOO_LARGE;
    return parsed == A_NUMBER;
}

/* Takes 2j, 1+2i, Julia's 1 + 2im and old NumPy's 1+-2j. */
static bool parse_sum(Cell *cell, Span span)
{
    if (length_of(span) > 2 && strncmp(span.end - 2, "im", 2) == 0)
        span.end--;
    if (length_of(span) < 2 || !strchr("ijIJ", *--span.end))
        return false;

    const char *sign = span.end - 1;

    while (sign > span.start && (!strchr("+-", *sign) || strchr("eE", sign[-1])))
        sign--;
    cell->value = zero;
    if (sign == span.start)
        return parse_part(cell, span, &cell->value.imag);

    const Span real = {span.start, sign - (sign[-1] == '+' && *sign == '-')};
    const bool is_valid = parse_part(cell, real, &cell->value.real) &&
                          parse_part(cell, (Span){sign + 1, span.end}, &cell->value.imag);

    cell->value.imag = *sign == '-' ? -cell->value.imag : cell->value.imag;
    return is_valid;
}

/* Octave and Fortran write a complex number as (1,2). NumPy puts a sum in parentheses. */
static bool parse_number(Cell *cell, Span span)
{
    if (parse_part(cell, span, &cell->value.real))
        return true;
    cell->is_complex = true;
    if (length_of(span) < 2 || *span.start != '(' || span.end[-1] != ')')
        return parse_sum(cell, span);

    const Span inside = trimmed((Span){span.start + 1, span.end - 1});
    const char *comma = memchr(inside.start, ',', length_of(inside));

    if (!comma)
        return parse_sum(cell, inside);
    return parse_part(cell, (Span){inside.start, comma}, &cell->value.real) &&
           parse_part(cell, (Span){comma + 1, inside.end}, &cell->value.imag);
}

/* The end of a whole number such as 1,234,567 at the start of the span, or NULL. */
static const char *end_of_groups(Span span, char mark)
{
    const char *first = span.start + (*span.start == '-' || *span.start == '+');
    const char *c = first + strspn(first, digits);

    if (c == first || c - first > 3 || *first == '0' || c >= span.end || *c != mark)
        return NULL;
    while (c + 4 <= span.end && *c == mark && strspn(c + 1, digits) == 3)
        c += 4;
    return c < span.end && *c == mark ? NULL : c;
}

/* Parses a copy with a decimal point for `mark`, and without the other mark between thousands. */
static bool parse_rewritten(Cell *cell, Span span, char mark)
{
    const char other = mark == ',' ? '.' : ',';
    const char *groups = end_of_groups(span, other);
    char text[LONGEST_NUMBER + 1];
    size_t length = 0;

    /* A number with an exponent has no thousands. */
    if (length_of(span) > LONGEST_NUMBER || (groups && memchr(span.start, 'e', length_of(span))))
        return false;
    for (const char *c = span.start; c < span.end; c++) {
        if (*c == other && !(groups && c < groups))
            return false;
        if (*c == ',' && (c + 1 == span.end || !isdigit((unsigned char)c[1])))
            return false;
        if (*c != other)
            text[length++] = (char)(*c == mark ? '.' : *c);
    }
    text[length] = '\0';
    return parse_number(cell, (Span){text, text + length});
}

bool cell_is_one_of(const Cell *cell, const char *const *words)
{
    for (; *words; words++) {
        if (cell->length == strlen(*words) && !strncasecmp(cell->text, *words, cell->length))
            return true;
    }
    return false;
}

static bool is_date_or_time(const char *text)
{
    const char *first = text + strspn(text, digits);

    if (first == text || !*first || !strchr("-/.:", *first))
        return false;

    const size_t middle = strspn(first + 1, digits);

    return middle >= 1 && middle <= 2 && (*first == ':' || first[1 + middle] == *first);
}

/* Signs of currency, a minus sign and a no-break space may come before the first digit. */
static bool resembles_number(const Cell *cell, Span span)
{
    static const char *const gaps[] = {"-", "?", ".", "n/a", "null", "none", "missing", NULL};
    static const char *const prefixes[] = {"\u20AC", "\u00A3", "\u2212", "\u2013", "\u00A0", NULL};
    const char *c = span.start;

    for (const char *before = NULL; c != before && c < span.end;) {
        before = c;
        c += strchr("+-$(.' ", *c) != NULL;
        for (const char *const *prefix = prefixes; *prefix; prefix++)
            c += strncmp(c, *prefix, strlen(*prefix)) == 0 ? strlen(*prefix) : 0;
    }
    return (c < span.end && isdigit((unsigned char)*c) && !is_date_or_time(span.start)) ||
           is_spreadsheet_error(span.start) || cell_is_one_of(cell, gaps);
}

/* The decimal mark that a number shows, or 0. In 1,234,567 the commas cannot be one. */
static char decimal_mark(Span span)
{
    const bool is_pair = *span.start == '(' && length_of(span) > 2 && !strchr("ij", span.end[-2]);
    const char *comma = is_pair ? NULL : memrchr(span.start, ',', length_of(span));
    const char *point = memrchr(span.start, '.', length_of(span));
    const char *last = comma && (!point || comma > point) ? comma : point;

    if (!last)
        return 0;
    if (last - span.start > 4 && last[-4] == *last && end_of_groups(span, *last) == span.end)
        return *last == ',' ? '.' : ',';
    return *last;
}

static CellKind classify(Cell *cell, Span span, Answer decimal_comma)
{
    const char shown = decimal_mark(span);
    const char mark = (char)(decimal_comma == UNSTATED ? shown : decimal_comma == YES ? ',' : '.');
    const bool is_plain =
        !shown || (mark == '.' && (*span.start == '(' || !memchr(span.start, ',', cell->length)));
    const size_t sign = *span.start == '-';

    /* This is R's missing value. */
    if (cell->length == 2 && strncmp(span.start, "NA", 2) == 0) {
        cell->value.real = NAN;
        return NUMBER;
    }
    if (is_plain ? !parse_number(cell, span) : !parse_rewritten(cell, span, mark))
        return resembles_number(cell, span) ? BROKEN : WORD;
    cell->is_digits = sign + strspn(span.start + sign, digits) == cell->length;
    cell->mark = shown;
    cell->may_be_grouped = shown && end_of_groups(span, shown) == span.end;
    return NUMBER;
}

/* The character after a cell's closing quote or parenthesis. They hide any separators. */
static const char *past_enclosure(const char *start)
{
    if (*start == '(') {
        const char *close = memchr(start, ')', strnlen(start, 128));

        return close ? close + 1 : start;
    }
    if (*start != '"')
        return start;

    const char *close = strchrnul(start + 1, '"');

    while (*close && close[1] == '"')
        close = strchrnul(close + 2, '"');
    return close + (*close != '\0');
}

bool next_cell(Splitter *splitter, Cell *cell)
{
    const char separator = splitter->separator;
    const char *start = splitter->cursor;

    while (start && isspace((unsigned char)*start) && (*start != separator || separator == ' '))
        start++;
    if (!start || (separator == ' ' && !*start))
        return false;

    const char *closed = past_enclosure(start);
    const char *end =
        separator == ' ' ? closed + strcspn(closed, " \t") : strchrnul(closed, separator);
    Span span = trimmed((Span){start, end});
    const bool is_quoted =
        *start == '"' && span.end == closed && closed > start + 1 && closed[-1] == '"';

    splitter->cursor = *end ? end + 1 : NULL;
    if (is_quoted)
        span = trimmed((Span){span.start + 1, span.end - 1});
    *cell = (Cell){EMPTY, span.start, length_of(span), .is_quoted = is_quoted};
    if (cell->length > 0)
        cell->kind = classify(cell, span, splitter->decimal_comma);
    return true;
}

static const char *advice_on(const Cell *cell)
{
    const char *advice = advice_on_characters(cell->text, cell->length);
    const char *space = memchr(cell->text, ' ', cell->length);

    if (cell->kind != BROKEN)
        return "";
    if (*advice)
        return advice;
    if (strchr("];", cell->text[cell->length - 1]))
        return ": write the rows without brackets or closing semicolons";
    if (space && isdigit((unsigned char)space[strspn(space, " ")]))
        return ": use one kind of separator, and no spaces inside a number";
    if (strcspn(cell->text, "%$'(") < cell->length)
        return ": save the cells as plain numbers, with no format";
    return "";
}

Complaint complaint_about(const Cell *cell)
{
    const Excerpt shown = excerpt_of(cell->text, cell->length);
    Complaint complaint = {"the cell is empty: write 0 or nan in it"};

    if (cell->length == 0)
        return complaint;
    if (cell->is_too_large)
        snprintf(complaint.text, sizeof complaint.text, "%s is too large for double precision",
                 shown.text);
    else
        snprintf(complaint.text, sizeof complaint.text, "\"%s\" is not a number%s", shown.text,
                 advice_on(cell));
    return complaint;
}
