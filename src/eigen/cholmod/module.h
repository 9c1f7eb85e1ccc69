/* What the CHOLMOD module offers the library. Only the module sees CHOLMOD's own header. */
#ifndef TRIFLAME_EIGEN_CHOLMOD_MODULE_H
#define TRIFLAME_EIGEN_CHOLMOD_MODULE_H

#include <stdbool.h>
#include <stdint.h>

/* The upper triangle of a Hermitian matrix, by sorted columns, in double precision. */
typedef struct UpperTriangle {
    int64_t n;
    int64_t *starts, *rows;
    double *values;
    bool is_complex;
} UpperTriangle;

typedef enum OrderingMethod {
    MINIMUM_DEGREE,
    NESTED_DISSECTION, /* much slower, but it leaves less fill in a solid mesh */
    ORDERING_METHODS
} OrderingMethod;

/* The size of a factor, and the real or complex multiplications that it takes. */
typedef struct Fill {
    double entries, multiplications;
} Fill;

/*
 * A lower triangular factor, as supernodes: groups of adjacent columns with the same rows. Each is
 * a dense column-major matrix whose first rows are those of its own columns. The three arrays of
 * starts end with one more element.
 */
typedef struct Supernodes {
    int64_t count;
    const int64_t *first_columns, *row_starts, *value_starts;
    const int64_t *rows;
    const double *values;
    const int64_t *order; /* row i of the factor belongs to row order[i] of the matrix */
    void *owner;
} Supernodes;

typedef enum FactorStatus {
    FACTOR_DONE,
    FACTOR_NOT_DEFINITE,
    FACTOR_NO_MEMORY
} FactorStatus;

typedef struct CholmodModule {
    const char *library; /* the name of the CHOLMOD that the module was compiled for */

    /* Call this first, with that library's handle. False if it lacks a function. */
    bool (*bind)(void *handle);

    /* Fills in an order of the rows. False if memory runs out, or CHOLMOD lacks the method. */
    bool (*order)(const UpperTriangle *matrix, OrderingMethod method, int64_t order[], Fill *fill);

    /* L starts as zeros. A later call with the same pattern and order uses its memory again. */
    FactorStatus (*factorize)(const UpperTriangle *matrix, int64_t order[], Supernodes *L);
    void (*free)(Supernodes *L);
} CholmodModule;

#endif
