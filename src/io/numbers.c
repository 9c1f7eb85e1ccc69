#include "io/numbers.h"

#include <ctype.h>
#include <errno.h>

#include "io/excerpt.h"

/* Fortran writes 1.5D+03 or 1.5Q+03, and drops the letter to make room in 1.5-103. */
static bool parse_fortran(const char *token, const char *exponent, const char *end, double *value)
{
    const size_t mantissa = (size_t)(exponent - token);
    char text[128];
    char *stop = NULL;

    if (mantissa == 0 || end - token >= (long)sizeof text - 1)
        return false;
    if (strchr("dDqQ", *exponent))
        exponent++;
    else if (!strchr("+-", *exponent) || end - exponent != 4 || !memchr(token, '.', mantissa))
        return false;
    snprintf(text, sizeof text, "%.*se%.*s", (int)mantissa, token, (int)(end - exponent), exponent);
    *value = strtod(text, &stop);
    return *stop == '\0';
}

Parsed parse_real(const char *token, size_t length, double *value)
{
    const char *end = token + length;
    char *stop = NULL;

    if (length == 0)
        return NOT_A_NUMBER;
    errno = 0;
    *value = strtod(token, &stop);
    if (stop > end || (stop < end && !parse_fortran(token, stop, end, value)))
        return NOT_A_NUMBER;
    return errno == ERANGE && isinf(*value) ? TOO_LARGE : A_NUMBER;
}

const char *advice_on_characters(const char *token, size_t length)
{
    for (size_t k = 0; k < length; k++) {
        if (!isascii(token[k]))
            return ": it has a character that is not ASCII, such as a no-break space or a dash";
    }
    return "";
}

/* A few short decimals may agree by chance, as 1.5 and 2.5 do. */
static bool is_fixed(const NumberFormat *format)
{
    const bool has_exponents = format->tail > format->decimals + 1;

    return !format->varies && format->decimals > 0 &&
           (format->count * format->decimals >= 8 || (has_exponents && format->count >= 2));
}

void check_not_cut(NumberFormat *format, const Text *text, const char *token, size_t length,
                   bool ends_line)
{
    size_t tail = 0;
    size_t decimals = 0;

    if (format->varies)
        return;
    while (tail < length && token[length - 1 - tail] != '.' && token[length - 1 - tail] != ',')
        tail++;
    tail = tail == length ? 0 : tail;
    while (decimals < tail && isdigit((unsigned char)token[length - tail + decimals]))
        decimals++;

    /* An infinity or a NaN says nothing of the format. */
    const bool is_word = tail == 0 && isalpha((unsigned char)token[strspn(token, "+-")]);

    if (is_word)
        return;
    if (ends_line && !text->is_whole && is_fixed(format) && tail < format->tail)
        refuse_line(text->check, text->number,
                    "the file looks cut off, since its last number, %s, is shorter than all the "
                    "others: copy or save it again, or end it with a newline if it is whole",
                    excerpt_of(token, length).text);
    format->varies = format->count > 0 && decimals != format->decimals;
    format->tail = format->count++ == 0 ? tail : min_dim(tail, format->tail);
    format->decimals = decimals;
}
