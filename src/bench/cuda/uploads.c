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

/* So many elements, which are zeros except for a one at each step. */
static Status upload_spaced_ones(const Gpu *gpu, FLA_Datatype type, dim_t count, dim_t step,
                                 Buffer *buffer)
{
    const Number unit = number_as(type, one);
    const size_t size = type_size(type);
    char *elements = calloc(count, size);

    for (dim_t i = 0; elements && i < count; i += step)
        memcpy(elements + i * size, &unit, size);
    return upload(gpu, elements, count * size, buffer);
}

Status upload_ones(const Gpu *gpu, FLA_Datatype type, dim_t count, Buffer *buffer)
{
    return upload_spaced_ones(gpu, type, count, 1, buffer);
}

Status upload_identity(const Gpu *gpu, Tile shape, Buffer *buffer)
{
    return upload_spaced_ones(gpu, shape.type, shape.n * shape.n, shape.n + 1, buffer);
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
