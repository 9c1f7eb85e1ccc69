/* The start of a .npy file: a magic string, a version, and a Python dictionary. */
#ifndef TRIFLAME_IO_NPY_HEADER_H
#define TRIFLAME_IO_NPY_HEADER_H

#include "base/output.h"

typedef struct NpyHeader {
    char kind;    /* b, i, u, f or c: Boolean, signed, unsigned, real or complex */
    size_t size;  /* of an element, in bytes */
    bool swapped; /* its byte order is not this machine's */
    bool fortran_order;
    int rank;       /* 0, 1 or 2 */
    dim_t shape[2]; /* 1 beyond the rank */
} NpyHeader;

NpyHeader read_npy_header(Check *check, FILE *input);

/* For elements in this machine's byte order, and a rank of 1 or 2. */
void write_npy_header(Output *output, NpyHeader header);

#endif
