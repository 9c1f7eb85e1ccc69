/* The kernels of the band Cholesky factorization. banded.c explains a block's strip. */
#ifndef TRIFLAME_KERNELS_BANDED_H
#define TRIFLAME_KERNELS_BANDED_H

#include "kernels/kernel.h"

enum {
    WIDEST_NARROW_BAND = 127 /* in diagonals beside the main one */
};

/* The rows of a strip that lie in a dense block. They may start above it, but must meet it. */
typedef struct StripRows {
    long first, end;
} StripRows;

/* (from, to): these copy what a block of band storage and a dense one with its columns share. */
extern const Kernel band_to_dense_kernel, dense_to_band_kernel;

/* (AB): a whole narrow band := its Cholesky factor. Its arguments give uplo. It needs the host. */
extern const Kernel narrow_band_chol_kernel;

#endif
