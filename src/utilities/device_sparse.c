/* Sparse matrices from arrays in device memory. They are checked and sorted on the host. */
#include "base/memory.h"
#include "base/sparse.h"
#include "supermatrix/exec/memory_space.h"
#include "supermatrix/exec/runtime_info.h"

enum {
    LONGEST_PIECE = 1 << 28 /* a copy counts its elements in an int */
};

/* A host copy of `count` things of that size, which the caller frees. NULL on an error. */
static void *fetch(MemorySpace space, const char *name, const void *array, dim_t count, size_t size)
{
    void *copy = allocate_zeros(space.check, (double)count, size, name);

    if (!copy)
        return NULL;

    const Tile words = tile_packed(FLA_INT, count * size / sizeof(int), 1, (void *)array);
    const Status status =
        space.where.backend->interop->locate(words, space.where.queue, &space.where.device);

    if (!is_ok(status))
        refuse(space.check, status.code, "%s: %s", name, status.cause);
    for (dim_t first = 0; first < words.m; first += LONGEST_PIECE) {
        const dim_t length = min_dim(LONGEST_PIECE, words.m - first);

        space_get(space, tile_part(words, first, 0, length, 1),
                  object_over(tile_packed(FLA_INT, length, 1, (int *)copy + first), &(Base){0}));
    }
    return copy;
}

static FLA_Error create_from_device(const char *function, Compressed given, void *queue,
                                    FLA_Sparse *A)
{
    Check check = check_call(function);
    MemorySpace space = {&check, {.device = ANY_DEVICE, .queue = queue}};

    check_compressed(&check, &given, A);
    if (failed(&check) ||
        check_status(&check, backend_alone(KIND_CUDA, &space.where.backend)) != FLA_SUCCESS)
        return check.error;

    void *starts = fetch(space, "row_starts", given.starts.array, given.m + 1, given.starts.size);

    given.starts.array = starts;

    const dim_t entries = count_entries(&check, &given);
    void *columns = fetch(space, "columns", given.columns.array, entries, given.columns.size);
    void *values = fetch(space, "values", given.values, entries, type_size(given.datatype));

    given.columns.array = columns;
    given.values = values;
    sparse_from_compressed(&check, given.datatype, given, A);
    free(starts);
    free(columns);
    free(values);
    return check.error;
}

FLA_Error FLA_Sparse_create_from_cuda_csr(FLA_Datatype datatype, dim_t m, dim_t n,
                                          const int *row_starts, const int *columns,
                                          const void *values, struct CUstream_st *stream,
                                          FLA_Sparse *A)
{
    return create_from_device(
        __func__,
        (Compressed){datatype, m, n, {row_starts, sizeof(int)}, {columns, sizeof(int)}, values},
        stream, A);
}

FLA_Error FLA_Sparse_create_from_cuda_csr64(FLA_Datatype datatype, dim_t m, dim_t n,
                                            const long *row_starts, const long *columns,
                                            const void *values, struct CUstream_st *stream,
                                            FLA_Sparse *A)
{
    return create_from_device(
        __func__,
        (Compressed){datatype, m, n, {row_starts, sizeof(long)}, {columns, sizeof(long)}, values},
        stream, A);
}
