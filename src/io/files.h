/* Reading a file, and quoting it in a message. */
#ifndef TRIFLAME_IO_FILES_H
#define TRIFLAME_IO_FILES_H

#include "io/formats.h"

/* Takes what it wants from a file into its context, or fails the check. */
typedef void Reader(Check *check, FILE *input, void *context);

/*
 * Runs a reader in the C locale on a file, which is inflated if it is gzipped. Messages start with
 * the path. Closing can fail too, so after any error the caller frees what the context holds.
 */
FLA_Error read_file(const char *path, Reader *reader, void *context);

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
