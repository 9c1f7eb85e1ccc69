/* Optional parts that are loaded at first use, so that one build runs with or without them. */
#ifndef TRIFLAME_BASE_MODULE_H
#define TRIFLAME_BASE_MODULE_H

#include <stddef.h>

/*
 * The address of `symbol` in the module `name`.so, which stays loaded. On failure it is NULL, and
 * `why` says what went wrong.
 */
const void *module_symbol(const char *name, const char *symbol, char *why, size_t why_size);

#endif
