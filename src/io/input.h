/* A file being read, inflated if it is gzipped. */
#ifndef TRIFLAME_IO_INPUT_H
#define TRIFLAME_IO_INPUT_H

#include "base/check.h"

/*
 * A stream that fails the check if a read goes wrong, or NULL. The check must outlive it, since
 * fclose fails it too if the compressed data stopped short of its checksum.
 */
FILE *input_open(Check *check, const char *path);

enum {
    EXCERPT_LENGTH = 40
};

/* The start of some text, fit for a one-line message: what is not printable ASCII is in hex. */
typedef struct Excerpt {
    char text[EXCERPT_LENGTH + sizeof "\\xFF..."];
} Excerpt;

Excerpt excerpt(const char *text);

#endif
