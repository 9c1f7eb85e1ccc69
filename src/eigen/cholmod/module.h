/* What the CHOLMOD module offers the library. Only the module sees CHOLMOD's own header. */
#ifndef TRIFLAME_EIGEN_CHOLMOD_MODULE_H
#define TRIFLAME_EIGEN_CHOLMOD_MODULE_H

#include <stdbool.h>
#include <stdint.h>

/* The upper triangle of a Hermitian matrix, by columns, in double precision. */
typedef struct UpperTriangle {
    int64_t n;
    int64_t *starts, *rows;
    double *values;
    bool is_complex;
} UpperTriangle;

typedef struct Supernodal Supernodal;

typedef struct CholmodModule {
    const char *library; /* the name of the CHOLMOD that the module was compiled for */

    /* Call this first, with that library's handle. False if it lacks a function. */
    bool (*bind)(void *handle);

    /* Orders the matrix and predicts its factor. NULL if memory runs out. */
    Supernodal *(*analyze)(const UpperTriangle *matrix, double *entries, double *flops);

    /* Whether the matrix is positive definite and its factor fitted in memory. */
    bool (*factorize)(Supernodal *factor, const UpperTriangle *matrix);

    void (*free)(Supernodal *factor);
} CholmodModule;

#endif
