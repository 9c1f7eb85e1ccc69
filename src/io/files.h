/* The steps of the public calls on files, for a caller that needs them apart. */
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

/* Leaves *array alone on an error. */
FLA_Error read_array(const char *path, Array *array);

/* A file that is open for one matrix, so that a bad name shows before the matrix is computed. */
typedef struct Destination {
    Check check;
    Output output;
    void (*write)(Output *output, Array array);
} Destination;

/* The output must be closed or discarded, even after an error, and must not move meanwhile. */
FLA_Error destination_open(Destination *destination, const char *path);

/* Writes the matrix, and finishes the output. */
FLA_Error destination_write(Destination *destination, Array array);

/* Whether a file of that name is written compressed. */
bool names_gzip(const char *path);

#endif
