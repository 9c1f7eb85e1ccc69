/* The steps of the public calls on files, for a caller that needs them apart. */
#ifndef TRIFLAME_IO_FILES_H
#define TRIFLAME_IO_FILES_H

#include "io/formats.h"

/* Leaves *array alone on an error. */
FLA_Error read_array(const char *path, Array *array);

/* A file that is open for one matrix, so that a bad name shows before the matrix is computed. */
typedef struct Destination {
    Check check;
    Output output;
    void (*write)(Output *output, Array array);
} Destination;

/* If this succeeds, one of the two below must follow. The destination must not move meanwhile. */
FLA_Error destination_open(Destination *destination, const char *path);
FLA_Error destination_finish(Destination *destination, Array array);
void destination_discard(Destination *destination);

#endif
