/*
 * The thread blocks of a cluster can write to one another's shared memory. That needs a card of
 * generation 9.0 and CUDA 12.1. Without them no cluster is found, and the rest is never called.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_CLUSTER_CUH
#define TRIFLAME_BACKENDS_CUDA_CLUSTER_CUH

#include "backends/cuda/instructions.cuh"
#include "backends/cuda/module.h"

constexpr unsigned LARGEST_CLUSTER = 16;

#if CUDART_VERSION >= 12010 && __CUDA_ARCH__ >= 900
#define CLUSTER_ASM(...) asm volatile(__VA_ARGS__ : "memory")
#else
#define CLUSTER_ASM(...) __trap()
#endif

/* In shared memory, it counts the bytes that have reached its block, phase after phase. */
struct ArrivalBarrier {
    unsigned long long state;

    /* By one thread, before cluster_barrier. */
    __device__ void initialize()
    {
        CLUSTER_ASM("mbarrier.init.shared.b64 [%0], 1;" : : "r"(shared_address(this)));
    }

    /* By one thread, once in each phase. */
    __device__ void expect([[maybe_unused]] unsigned bytes)
    {
        CLUSTER_ASM("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                    :
                    : "r"(shared_address(this)), "r"(bytes));
    }

    __device__ void wait(unsigned phase) const
    {
        wait_for_phase(this, phase);
    }

    /* Writes to the same place in another block, and counts that on the same barrier there. */
    __device__ void send([[maybe_unused]] unsigned block, [[maybe_unused]] uint4 *place,
                         [[maybe_unused]] uint4 x)
    {
        CLUSTER_ASM("{ .reg .b32 to, counter; mapa.shared::cluster.u32 to, %0, %2;"
                    "mapa.shared::cluster.u32 counter, %1, %2;"
                    "st.async.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 "
                    "[to], {%3, %4, %5, %6}, [counter]; }"
                    :
                    : "r"(shared_address(place)), "r"(shared_address(this)), "r"(block), "r"(x.x),
                      "r"(x.y), "r"(x.z), "r"(x.w));
    }
};

/* For all threads of the cluster, whose arrival barriers are then ready. It orders nothing else. */
static __device__ __forceinline__ void cluster_barrier()
{
    CLUSTER_ASM("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed;"
                "barrier.cluster.wait;"
                :
                :);
}

#if CUDART_VERSION >= 12010
/* Leaves *size alone if the kernel was compiled for a card with no clusters. */
static inline cudaError_t find_largest_cluster(const void *kernel, unsigned threads, int *size)
{
    const cudaLaunchConfig_t config = {LARGEST_CLUSTER, threads, 0, nullptr, nullptr, 0};
    cudaFuncAttributes attributes{};
    cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);

    if (error || attributes.ptxVersion < 90)
        return error;
    error = cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    return error ? error : cudaOccupancyMaxPotentialClusterSize(size, kernel, &config);
}

static inline cudaError_t launch_cluster(const void *kernel, dim3 blocks, dim3 threads,
                                         void *arguments[], cudaStream_t queue)
{
    cudaLaunchAttribute cluster{};
    const cudaLaunchConfig_t config = {blocks, threads, 0, queue, &cluster, 1};

    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {blocks.x, 1, 1};
    return cudaLaunchKernelExC(&config, kernel, arguments);
}
#else
static inline cudaError_t find_largest_cluster(const void *, unsigned, int *)
{
    return cudaSuccess;
}

static inline cudaError_t launch_cluster(const void *, dim3, dim3, void *[], cudaStream_t)
{
    return cudaErrorNotSupported;
}
#endif

#endif
