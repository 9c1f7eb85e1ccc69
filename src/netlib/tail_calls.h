/* Finding tail calls in the machine code of a shared library. */
#ifndef TRIFLAME_NETLIB_TAIL_CALLS_H
#define TRIFLAME_NETLIB_TAIL_CALLS_H

#include <stdbool.h>

/*
 * Returns false if the library with this handle never jumps to the named function. Where its code
 * cannot be read or decoded, the answer is true.
 */
bool may_tail_call(void *handle, const char *name);

#endif
