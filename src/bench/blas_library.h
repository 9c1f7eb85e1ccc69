/* The BLAS libraries that are peers. Each is loaded as a program loads it, and stays loaded. */
#ifndef TRIFLAME_BENCH_BLAS_LIBRARY_H
#define TRIFLAME_BENCH_BLAS_LIBRARY_H

#include <stdint.h>

#include "base/status.h"
#include "bench/lists.h"

enum {
    MAX_NAMED_LIBRARIES = 3,
    MAX_LIBRARIES = 1 + MAX_NAMED_LIBRARIES /* the first is the OpenBLAS that Triflame uses */
};

typedef struct BlasLibrary {
    void *handle;
    const char *prefix, *suffix; /* of its symbols, as in scipy_dgemm_64_ */
    bool has_wide_integers;      /* of 64 bits; known once it has started */
    unsigned most_threads;       /* that there has been room for */
} BlasLibrary;

/* An argument of either width. */
typedef union BlasInteger {
    int32_t narrow;
    int64_t wide;
} BlasInteger;

static inline BlasInteger blas_integer(const BlasLibrary *library, dim_t value)
{
    return library->has_wide_integers ? (BlasInteger){.wide = (int64_t)value}
                                      : (BlasInteger){.narrow = (int32_t)value};
}

static inline int blas_integer_value(const BlasLibrary *library, BlasInteger integer)
{
    return library->has_wide_integers ? (int)integer.wide : integer.narrow;
}

/*
 * `files` is one file, or a BLAS and a LAPACK with a colon between them. The cause of a failure
 * lasts until the next call.
 */
Status blas_library_load(BlasLibrary *library, const char *files);

/*
 * Makes the library's first calls. Load all the libraries before this: MKL then makes its names
 * global, and a library that is loaded later would call them.
 */
void blas_library_start(BlasLibrary *library);

/* Finds a routine such as "dgemm". NULL if the library lacks it. */
void *blas_library_routine(const BlasLibrary *library, const char *name);

/* The file that a routine is in, with its links followed. Empty if the library lacks it. */
Text blas_library_file_of(const BlasLibrary *library, const char *name);

/* False if the library has no known call for it, or if the user has set the library's variable. */
bool blas_library_follows_threads(const BlasLibrary *library);

/* Gives it so many threads if it follows. Returns its count, or 0 if it does not tell. */
int blas_library_set_threads(BlasLibrary *library, unsigned threads);

#endif
