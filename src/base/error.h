/* The library reports every error and warning through the program's handler. */
#ifndef TRIFLAME_BASE_ERROR_H
#define TRIFLAME_BASE_ERROR_H

#include "FLAME.h"

/*
 * Passes "subject: message" to the handler, and returns the code. Call it with no lock held. The
 * drop-in recovers from errors, so in its calls the first of each code is passed as a warning.
 */
FLA_Error report(FLA_Error code, const char *subject, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

FLA_Error report_with(FLA_Error code, const char *subject, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

void forget_drop_in_warnings(void);

/*
 * Has the child of every later fork call `repair` first, or warns that it cannot. It is for a
 * constructor, since a first use may come inside a handler of fork.
 */
void call_in_children(void (*repair)(void));

#endif
