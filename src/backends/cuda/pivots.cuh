/* Partial pivoting: the search for a pivot, and where a sequence of swaps takes a row. */
#ifndef TRIFLAME_BACKENDS_CUDA_PIVOTS_CUH
#define TRIFLAME_BACKENDS_CUDA_PIVOTS_CUH

#include "backends/cuda/elements.cuh"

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

    /* By a whole warp: the lane that has the best. The leading bits nearly always decide. */
    __device__ __forceinline__ unsigned best_lane() const
    {
        const auto high = static_cast<unsigned>(size >> (8 * sizeof size - 32));
        bool leads = high == warp_max(high);
        unsigned leaders = __ballot_sync(WHOLE_WARP, leads);

        if (leaders & (leaders - 1)) {
            const auto low = static_cast<unsigned>(size);

            leads &= low == warp_max(leads ? low : 0);
            leads &= ~row == warp_max(leads ? ~row : 0);
            leaders = __ballot_sync(WHOLE_WARP, leads);
        }
        return WARP - 1 - __clz(leaders);
    }
};

/* The row that holds, before two rows are swapped, what this row holds afterwards. */
static __device__ __forceinline__ unsigned before_swap(unsigned row, unsigned one, unsigned other)
{
    return row == one ? other : row == other ? one : row;
}

#endif
