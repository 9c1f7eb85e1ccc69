/*
 * Floats as sums of bfloat16 numbers, and Hopper's instructions for their products. Those work on a
 * warpgroup, which is four warps.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_BFLOAT16_CUH
#define TRIFLAME_BACKENDS_CUDA_BFLOAT16_CUH

#include <cstdint>

#include "backends/cuda/hopper.cuh"
#include "backends/cuda/instructions.cuh"

constexpr unsigned WARPGROUP = 128;

/* Each has 8 bits, so three of them hold a float exactly. */
constexpr int TERMS = 3;

/* Rounds two numbers to the nearest bfloat16, which it packs, and leaves the remainders. */
static __device__ __forceinline__ unsigned take_leading_terms(float &first, float &second)
{
    unsigned pair = 0;

    HOPPER_ASM("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    first -= __uint_as_float(pair << 16);
    second -= __uint_as_float(pair & 0xffff0000U);
    return pair;
}

/* These two move registers between the warpgroups of a block. */
template <unsigned COUNT> __device__ __forceinline__ void lower_registers_to()
{
    HOPPER_ASM("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(COUNT));
}

template <unsigned COUNT> __device__ __forceinline__ void raise_registers_to()
{
    HOPPER_ASM("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(COUNT));
}

/* Makes this thread's writes to shared memory visible to the tensor cores. */
static __device__ __forceinline__ void publish_operands()
{
    HOPPER_ASM("fence.proxy.async.shared::cta;" : : : "memory");
}

/* An operand in shared memory is made of squares of 8 by 8, which lie so many bytes apart. */
static __device__ __forceinline__ uint64_t describe_operand(const void *first, unsigned down,
                                                            unsigned along_sum)
{
    const uint64_t address = shared_address(first);

    return address / 16 | uint64_t{along_sum / 16} << 16 | uint64_t{down / 16} << 32;
}

/*
 * A matrix of 64 by 128. In warp w, lane 4 g + t holds in element [q][e] the row
 * 16 w + g + 8 (e / 2) and the column 8 q + 2 t + e % 2.
 */
constexpr unsigned STRIPS = 16;
using Sums = float[STRIPS][4];

static __device__ __forceinline__ void begin_products()
{
    HOPPER_ASM("wgmma.fence.sync.aligned;" : : : "memory");
}

#define STRIP_OF(c, q)  "+f"(c[q][0]), "+f"(c[q][1]), "+f"(c[q][2]), "+f"(c[q][3])
#define STRIPS_OF(c, q) STRIP_OF(c, q), STRIP_OF(c, q + 1), STRIP_OF(c, q + 2), STRIP_OF(c, q + 3)
#define ALL_OF(c)       STRIPS_OF(c, 0), STRIPS_OF(c, 4), STRIPS_OF(c, 8), STRIPS_OF(c, 12)

/*
 * Starts C := A B', or adds that, for operands of depth 16. Their squares are stored by rows, or
 * else by columns. The products are exact, but their sum is truncated.
 */
template <bool A_BY_COLUMNS, bool B_BY_COLUMNS>
__device__ __forceinline__ void start_product([[maybe_unused]] Sums &c, [[maybe_unused]] uint64_t a,
                                              [[maybe_unused]] uint64_t b,
                                              [[maybe_unused]] bool adds)
{
    HOPPER_ASM("{ .reg .pred adds; setp.ne.b32 adds, %66, 0;"
               "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 "
               "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, "
               "%18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, "
               "%34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, "
               "%50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
               "%64, %65, adds, 1, 1, %67, %68; }"
               : ALL_OF(c)
               : "l"(a), "l"(b), "r"(int{adds}), "n"(int{A_BY_COLUMNS}), "n"(int{B_BY_COLUMNS}));
}

static __device__ __forceinline__ void finish_products([[maybe_unused]] Sums &c)
{
    HOPPER_ASM("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
               : ALL_OF(c)
               :
               : "memory");
}

#undef STRIP_OF
#undef STRIPS_OF
#undef ALL_OF
#endif
