/* Numbers as text. These calls need the C locale. */
#ifndef TRIFLAME_IO_NUMBERS_H
#define TRIFLAME_IO_NUMBERS_H

#include "io/text.h"

typedef enum Parsed {
    NOT_A_NUMBER,
    TOO_LARGE,
    A_NUMBER
} Parsed;

/* In C's notation or Fortran's. The character after the token must not continue a number. */
Parsed parse_real(const char *token, size_t length, double *value);

/* What to add to the complaint about a token with a character that is hard to see, or "". */
const char *advice_on_characters(const char *token, size_t length);

/* Whether a file's numbers so far are in one fixed format, such as %.16e. It starts as zeros. */
typedef struct NumberFormat {
    dim_t count;
    size_t decimals;
    size_t tail; /* the fewest characters that follow the decimal mark */
    bool varies;
} NumberFormat;

/*
 * Takes note of a token. If the file ends with it, and it is plainly shorter than all the others,
 * this fails the check.
 */
void check_not_cut(NumberFormat *format, const Text *text, const char *token, size_t length,
                   bool ends_line);

#endif
