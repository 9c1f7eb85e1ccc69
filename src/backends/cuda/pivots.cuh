/* Partial pivoting: the search for a pivot, and where a sequence of swaps takes a row. */
#ifndef TRIFLAME_BACKENDS_CUDA_PIVOTS_CUH
#define TRIFLAME_BACKENDS_CUDA_PIVOTS_CUH

#include "backends/cuda/elements.cuh"

/* The largest x in my run of lanes. The whole warp calls it. */
static __device__ __forceinline__ unsigned largest_among(unsigned log2_lanes, unsigned x)
{
    if (1U << log2_lanes == WARP)
        return warp_max(x);
#pragma unroll 1
    for (int distance = 1; distance < 1 << log2_lanes; distance *= 2)
        x = max(x, __shfl_xor_sync(WHOLE_WARP, x, distance));
    return x;
}

/* The best has the largest magnitude, and then the first row. A NaN counts as largest. */
template <typename Real> struct Candidate {
    using Bits = std::conditional_t<std::is_same_v<Real, float>, unsigned, unsigned long long>;
    Bits size;
    unsigned row;

    static __device__ Candidate none()
    {
        return {0, ~0U};
    }

    template <typename T> static __device__ Candidate of(T element, unsigned row)
    {
        const Real size = magnitude(element);
        Candidate candidate = {0, row};

        memcpy(&candidate.size, &size, sizeof size);
        return candidate;
    }

    __device__ bool beats(Candidate other) const
    {
        return (size > other.size) | ((size == other.size) & (row < other.row));
    }

    /*
     * By a whole warp: the lanes that have the best of their run, as bits. The
     * leading bits nearly always decide.
     */
    __device__ __forceinline__ unsigned best_lanes(unsigned log2_lanes) const
    {
        const auto high = static_cast<unsigned>(size >> (8 * sizeof size - 32));
        bool leads = high == largest_among(log2_lanes, high);
        unsigned leaders = __ballot_sync(WHOLE_WARP, leads);

        if (__popc(leaders) > WARP >> log2_lanes) {
            const auto low = static_cast<unsigned>(size);

            leads &= low == largest_among(log2_lanes, leads ? low : 0);
            leads &= ~row == largest_among(log2_lanes, leads ? ~row : 0);
            leaders = __ballot_sync(WHOLE_WARP, leads);
        }
        return leaders;
    }

    /* The same where the warp is one run. */
    __device__ __forceinline__ unsigned best_lane() const
    {
        return WARP - 1 - __clz(best_lanes(5));
    }
};

/* The row that holds, before two rows are swapped, what this row holds afterwards. */
static __device__ __forceinline__ unsigned before_swap(unsigned row, unsigned one, unsigned other)
{
    return row == one ? other : row == other ? one : row;
}

#endif
