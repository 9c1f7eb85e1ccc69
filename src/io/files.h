/* Reading a file, for the dense and the sparse readers. */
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

#endif
