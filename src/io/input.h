/*
 * The bytes of a file, inflated if it is gzipped. That step is zlib's, because libarchive does not
 * verify gzip's checksum, and may not be installed.
 */
#ifndef TRIFLAME_IO_INPUT_H
#define TRIFLAME_IO_INPUT_H

#include <zlib.h>

#include "base/array.h"
#include "base/check.h"

typedef struct Input {
    Check *check;
    gzFile file;
    bool is_pipe;
    bool may_rewind; /* While this is set, what comes from a pipe is kept. */
    Array kept;
    size_t position; /* in what is kept */
} Input;

/* These fail the check if anything goes wrong. Closing follows every open. */
Input input_open(Check *check, const char *path);
void input_close(Input *input);

/* Returns how many bytes it read: 0 at the end, and -1 once the check has failed. */
ssize_t input_read(Input *input, char *bytes, size_t count);

/* Verifies the checksum at the end of gzipped data, and goes back to the start. */
void input_rewind(Input *input);

#endif
