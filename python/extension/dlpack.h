/* The layout of what a DLPack capsule named "dltensor" points to. */
#ifndef TRIFLAME_PYTHON_DLPACK_H
#define TRIFLAME_PYTHON_DLPACK_H

#include <stdint.h>

enum {
    DLPACK_CPU = 1,
    DLPACK_CUDA = 2,
    DLPACK_CUDA_HOST = 3,
    DLPACK_CUDA_MANAGED = 13
};

enum {
    DLPACK_INT = 0,
    DLPACK_FLOAT = 2,
    DLPACK_COMPLEX = 5
};

typedef struct DLTensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL means row-major with no gaps */
    uint64_t byte_offset;
} DLTensor;

#endif
