/* A Python array as the extension sees it: a stack of matrices, on the host or on a CUDA device. */
#ifndef TRIFLAME_PYTHON_ARRAY_H
#define TRIFLAME_PYTHON_ARRAY_H

#include "stable_abi.h"

enum {
    MAX_RANK = 64
};

/* Strides count elements, as in the library. */
typedef struct Matrix {
    char *data;
    FLA_Datatype type;
    size_t element_bytes;
    dim_t m, n, rs, cs;
} Matrix;

typedef struct Array {
    Matrix first;
    bool is_on_device;
    int batch_rank;
    dim_t shape[MAX_RANK], strides[MAX_RANK]; /* of the leading dimensions */
    Py_buffer buffer;                         /* whose `obj` is NULL for a DLPack capsule */
} Array;

/*
 * Reads a buffer, or a DLPack capsule that the caller keeps alive. Each member takes the last
 * `core_rank` dimensions, or as many as there are. A vector is a column. On a failure an exception
 * is set, and there is nothing to close.
 */
bool array_open(Array *self, PyObject *object, int core_rank, bool is_written);
void array_close(Array *self);

static inline char *element_at(const Matrix *A, dim_t i, dim_t j)
{
    return A->data + (i * A->rs + j * A->cs) * A->element_bytes;
}

static inline Matrix matrix_transposed(Matrix A)
{
    return (Matrix){A.data, A.type, A.element_bytes, A.n, A.m, A.cs, A.rs};
}

#endif
