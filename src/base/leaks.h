/* The count of objects that a program has not freed. */
#ifndef TRIFLAME_BASE_LEAKS_H
#define TRIFLAME_BASE_LEAKS_H

#include "base/object.h"

/* For the root of an object, just after it is made and just before it is freed. */
void count_creation(Base *root);
void count_destruction(const Base *root);

/* Stops counting, and warns of what is left if the program was counting. */
void end_leak_count(const char *function);

#endif
