/* Dense matrices in each format. These calls need the C locale. */
#ifndef TRIFLAME_IO_FORMATS_H
#define TRIFLAME_IO_FORMATS_H

#include "base/output.h"

#define NPY_MAGIC "\x93NUMPY"

/* A matrix as files know it. */
typedef struct Array {
    FLA_Obj matrix;
    FLA_File_format format;
} Array;

/* Tells the formats apart by the first byte, which it leaves to be read. */
bool starts_as_npy(FILE *input);

/* Even when a reader fails the check, it may return a matrix to free. */
Array read_market(Check *check, FILE *input);
Array read_npy(Check *check, FILE *input);

void write_market(Output *output, Array array);
void write_npy(Output *output, Array array);

#endif
