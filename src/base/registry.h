/*
 * Named things that a program adds, and that last as long as the process. Any thread may read or
 * add.
 */
#ifndef TRIFLAME_BASE_REGISTRY_H
#define TRIFLAME_BASE_REGISTRY_H

#include "base/check.h"

typedef struct Registered *_Atomic Registry; /* NULL is the empty one */

/* Adds a copy of the value under a new name, which must do as a word in the benchmark's options. */
void registry_add(Check *check, Registry *registry, const char *name, const void *value,
                  size_t bytes);

/* The value with this index, from 0 in the order of adding, and its name. NULL past the last. */
void *registry_at(const Registry *registry, unsigned index, const char **name);

#endif
