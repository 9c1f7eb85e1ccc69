/* The library's errors and warnings become Python's, and nothing reaches stderr. */
#ifndef TRIFLAME_PYTHON_ERRORS_H
#define TRIFLAME_PYTHON_ERRORS_H

#include "stable_abi.h"

/* What the library has said during one call from Python. */
typedef struct Messages {
    struct Messages *outer; /* of the call whose callback made this one */
    char warning[512];
} Messages;

/* Installs the error handler, and adds PivotFailure and last_message to the module. 0 or -1. */
int add_errors(PyObject *module);

/* Until the end, the handler keeps this thread's messages. It prints those of other callers. */
void begin_messages(Messages *self);

/*
 * Issues the warning if there was one, and raises the exception for a status below FLA_SUCCESS.
 * Returns false if an exception is set.
 */
bool end_messages(Messages *self, FLA_Error status);

/* Raises PivotFailure(member, row), and returns NULL. */
PyObject *raise_pivot_failure(dim_t member, FLA_Error row);

#endif
