/* Quoting part of a file in a one-line message. */
#ifndef TRIFLAME_IO_EXCERPT_H
#define TRIFLAME_IO_EXCERPT_H

#include <stddef.h>

enum {
    EXCERPT_LENGTH = 40,
    NAME_LENGTH = 120
};

typedef struct Excerpt {
    char text[NAME_LENGTH + sizeof "\\xFF..."];
} Excerpt;

/* The start of some text. What is not printable ASCII is in hex, since it may be invisible. */
Excerpt excerpt(const char *text);
Excerpt excerpt_of(const char *text, size_t length);

/* A name that the user may have to type, so only its control characters are in hex. */
Excerpt printable_name(const char *name);

#endif
