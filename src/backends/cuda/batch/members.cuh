/* A batch as device code sees it, and the group of threads that works on each member. */
#ifndef TRIFLAME_BACKENDS_CUDA_BATCH_MEMBERS_CUH
#define TRIFLAME_BACKENDS_CUDA_BATCH_MEMBERS_CUH

#include "backends/cuda/batch/batch.h"
#include "backends/cuda/elements.cuh"
#include "backends/cuda/instructions.cuh"

/* The same part of every member. */
template <typename T> struct Members {
    Matrix<T> first;
    long stride;

    /* `shown` is the tile itself, or a reversed view of it. */
    Members(const Stream *stream, Tile tile, Matrix<T> shown) : first(shown)
    {
        const Batch *batch = batch_of(stream);

        stride = static_cast<long>(tile.type == FLA_INT                  ? batch->p_stride
                                   : tile.memory == batch->A.tile.memory ? batch->a_stride
                                                                         : batch->b_stride);
    }

    Members(const Stream *stream, Tile tile) : Members(stream, tile, Matrix<T>(tile))
    {
    }

    __device__ Matrix<T> operator[](unsigned member) const
    {
        Matrix<T> matrix = first;

        matrix.data += member * stride;
        return matrix;
    }
};

template <typename T> static __device__ bool runs_by_rows(const Matrix<T> &A)
{
    return A.n > 1 && labs(A.cs) < labs(A.rs);
}

/* The members that a launch works on. */
struct LiveMembers {
    unsigned count;
    const FLA_Error *statuses; /* or NULL if none has failed */

    explicit LiveMembers(const Stream *stream)
        : count(static_cast<unsigned>(batch_of(stream)->count)),
          statuses(batch_of(stream)->statuses)
    {
    }

    __device__ bool has(unsigned member) const
    {
        return member < count && (!statuses || statuses[member] == FLA_SUCCESS);
    }
};

static inline unsigned log2_up(dim_t x)
{
    unsigned exponent = 0;

    while (dim_t{1} << exponent < x)
        exponent++;
    return exponent;
}

/* Divides a thread block into groups. Each has one member, and its own shared memory. */
struct Groups {
    unsigned log2_size;
    unsigned bytes; /* of each */

    __host__ __device__ unsigned size() const
    {
        return 1U << log2_size;
    }

    __device__ unsigned rank() const
    {
        return threadIdx.x & (size() - 1);
    }

    __device__ unsigned member(unsigned thread_block) const
    {
        return thread_block * (blockDim.x >> log2_size) + (threadIdx.x >> log2_size);
    }

    __device__ void *memory() const
    {
        return static_cast<int4 *>(dynamic_shared_memory()) +
               (threadIdx.x >> log2_size) * (bytes / sizeof(int4));
    }
};

/* The lanes in my run of `width` whose flag is set, as bits. The whole warp calls it. */
static __device__ __forceinline__ unsigned ballot_among(unsigned width, bool flag)
{
    return __ballot_sync(WHOLE_WARP, flag) >> (this_lane() & ~(width - 1)) &
           WHOLE_WARP >> (WARP - width);
}

/* The padding puts the groups of a warp in different banks. */
template <typename T> Groups groups_of(unsigned size, dim_t elements)
{
    const dim_t padded = divide_up(elements - size % WARP, WARP) * WARP + size % WARP;

    return {log2_up(size), static_cast<unsigned>(padded * sizeof(T))};
}

/* The launch bounds of a kernel on groups. They leave enough registers to load ahead. */
constexpr unsigned MOST_THREADS = 128;
template <typename T>
constexpr unsigned FEWEST_RESIDENT = sizeof(T) == 4   ? 8
                                     : sizeof(T) == 8 ? 5
                                                      : 4;

/*
 * Copies in flight hold lines of the L1 cache, which has what shared memory leaves. So a kernel
 * asks for no more shared memory than keeps enough warps busy.
 */
template <typename Kernel> Status set_shared_memory(Kernel kernel, Groups groups)
{
    constexpr int most_bytes = 64 << 10; /* for a thread block, on every card */
    constexpr int enough_warps = 16;
    const int wanted = enough_warps * static_cast<int>(groups.bytes * WARP / groups.size());
    int device = 0;
    int capacity = 0;
    cudaError_t error = cudaGetDevice(&device);

    if (!error)
        error =
            cudaDeviceGetAttribute(&capacity, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device);
    if (!error)
        error = cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                     min(max(100 * wanted / capacity, 50), 100));
    if (!error && groups.bytes > 48 << 10)
        error =
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_bytes);
    return from_cuda(error);
}

/* Launches `per_member` groups for each member. */
template <typename Arguments>
Status launch_groups(const Stream *stream, void (*kernel)(Arguments), const Arguments &arguments,
                     Groups groups, dim_t per_member)
{
    constexpr unsigned usual_bytes = 16 << 10; /* larger thread blocks would leave more unused */
    unsigned members = MOST_THREADS / groups.size();

    while (members > 1 && members * groups.size() > WARP && members * groups.bytes > usual_bytes)
        members /= 2;

    const dim_t blocks = divide_up(batch_of(stream)->count, members) * per_member;
    const Status status = set_shared_memory(kernel, groups);

    if (!is_ok(status))
        return status;
    kernel<<<static_cast<unsigned>(blocks), members * groups.size(), members * groups.bytes,
             stream->queue>>>(arguments);
    return launch_status();
}

#endif
