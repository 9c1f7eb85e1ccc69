#include "bench/cuda/uploads.h"

/* Frees `array`, which is NULL if there was no memory for it. */
static Status upload(const Gpu *gpu, void *array, size_t bytes, Buffer *buffer)
{
    Status status = array ? buffer_reserve(buffer, gpu->memory, bytes) : out_of_memory;

    if (is_ok(status))
        status = gpu->copy(buffer->address, array, bytes);
    status = first_error(status, gpu->wait());
    free(array);
    return status;
}

Status upload_identity(const Gpu *gpu, Tile shape, Buffer *buffer)
{
    const Number unit = number_as(shape.type, one);
    const size_t size = type_size(shape.type);
    char *identity = calloc(shape.n * shape.n, size);

    for (dim_t i = 0; identity && i < shape.n; i++)
        memcpy(identity + i * (shape.n + 1) * size, &unit, size);
    return upload(gpu, identity, tile_bytes(shape), buffer);
}

Status upload_addresses(const Gpu *gpu, const Workload *workload, char *first, size_t member_bytes,
                        dim_t calls, Buffer *buffer)
{
    const dim_t members = workload->args.batch;
    const size_t bytes = calls * members * sizeof(void *);
    void **addresses = malloc(bytes);

    for (dim_t call = 0; addresses && call < calls; call++) {
        for (dim_t k = 0; k < members; k++)
            addresses[call * members + k] =
                first + call * workload->result_stride + k * member_bytes;
    }
    return upload(gpu, addresses, bytes, buffer);
}
