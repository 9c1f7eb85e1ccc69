/* The way of a split product's factor from global memory, to its terms in shared memory. */
#ifndef TRIFLAME_BACKENDS_CUDA_SPLIT_FACTOR_CUH
#define TRIFLAME_BACKENDS_CUDA_SPLIT_FACTOR_CUH

#include "backends/cuda/bfloat16.cuh"
#include "backends/cuda/elements.cuh"

/* A block takes a slab of so many rows and so much depth at a time. */
constexpr unsigned SLAB_ROWS = CUDA_SPLIT_BLOCK, SLAB_DEPTH = 32;

/* A warpgroup brings it. Each thread has some runs of numbers, which lie end to end. */
constexpr unsigned RUN = 8, RUNS = SLAB_ROWS * SLAB_DEPTH / WARPGROUP / RUN;
using Run = float[RUN];

/* A slab is its terms one after another, and a term is squares of 8 by 8, row by row. */
constexpr unsigned SQUARE_BYTES = 128, SQUARE_ROW_BYTES = SLAB_DEPTH / 8 * SQUARE_BYTES;
constexpr unsigned TERM_BYTES = SLAB_ROWS / 8 * SQUARE_ROW_BYTES, SLAB_BYTES = TERMS * TERM_BYTES;

static __device__ unsigned square_at(unsigned i, unsigned k)
{
    return i / 8 * SQUARE_ROW_BYTES + k / 8 * SQUARE_BYTES;
}

/* With this factor, even the last bit of a subnormal float is within the range of bfloat16. */
constexpr float SPLIT_SCALE = 0x1p16F;

/*
 * The left factor or the transpose of the right one, as a real matrix. A complex number is the
 * block [re -im; im re] on the left, and [re im] in the right one's transpose.
 */
template <unsigned PARTS, bool IS_LEFT, bool RUNS_BY_ROWS> struct SplitFactor {
    static constexpr unsigned ROW_PARTS = IS_LEFT ? PARTS : 1;

    /* A run lies across the storage order, so that a warp's loads are adjacent. */
    static constexpr bool HAS_SQUARES_BY_COLUMNS = RUNS_BY_ROWS;

    const float *data;
    unsigned rows, depth, ld;
    bool conj;

    explicit SplitFactor(Tile A)
        : data(static_cast<const float *>(tile_address(A))),
          rows(static_cast<unsigned>(A.m) * ROW_PARTS), depth(static_cast<unsigned>(A.n) * PARTS),
          ld(static_cast<unsigned>(RUNS_BY_ROWS ? A.rs : A.cs)), conj(A.conj)
    {
    }

    __device__ static bool is_imaginary(unsigned i, unsigned k)
    {
        return i % ROW_PARTS != k % PARTS;
    }

    __device__ float sign(unsigned i, unsigned k) const
    {
        return is_imaginary(i, k) && conj != (IS_LEFT && k % PARTS == 1) ? -1.0F : 1.0F;
    }

    /* Of the number that holds element (i, k). */
    __device__ size_t offset(unsigned i, unsigned k) const
    {
        const unsigned row = i / ROW_PARTS;
        const unsigned column = k / PARTS;

        return RUNS_BY_ROWS ? size_t{row} * ld + column : size_t{column} * ld + row;
    }

    __device__ float operator()(unsigned i, unsigned k) const
    {
        return sign(i, k) * __ldg(data + PARTS * offset(i, k) + is_imaginary(i, k));
    }

    /* Where in a slab this thread's runs have their element `step`. */
    __device__ static unsigned row_at(unsigned step)
    {
        const unsigned thread = threadIdx.x % WARPGROUP;

        return RUNS_BY_ROWS ? thread / SLAB_DEPTH * RUNS * RUN + step : thread % SLAB_ROWS;
    }

    __device__ static unsigned depth_at(unsigned step)
    {
        const unsigned thread = threadIdx.x % WARPGROUP;

        return RUNS_BY_ROWS ? thread % SLAB_DEPTH : thread / SLAB_ROWS * RUNS * RUN + step;
    }

    /* Starts to load its runs of the slab at (top, front), as they are stored. Past an edge is 0.
     */
    template <bool HAS_EDGE>
    __device__ void fetch(Run (&runs)[RUNS], unsigned top, unsigned front) const
    {
        constexpr unsigned STEPS_IN_NUMBER = RUNS_BY_ROWS ? ROW_PARTS : PARTS;
        const unsigned i = top + row_at(0);
        const unsigned k = front + depth_at(0);
        const int count =
            i >= rows || k >= depth ? 0 : static_cast<int>(RUNS_BY_ROWS ? rows - i : depth - k);
        const float *part = data + PARTS * offset(i, k) + is_imaginary(i, k);
        const int to_other_part = is_imaginary(i, k) ? -1 : 1;

#pragma unroll
        for (int s = 0; s < int{RUNS * RUN}; s++) {
            const float *at = s % STEPS_IN_NUMBER == 0 ? part : part + to_other_part;

            runs[s / RUN][s % RUN] = !HAS_EDGE || s < count ? __ldg(at) : 0;
            if ((s + 1) % STEPS_IN_NUMBER == 0)
                part = opaque(part + size_t{PARTS} * ld);
        }
    }

    /* Writes the terms of a run to the slab. */
    __device__ void split(const Run &run, unsigned which, char *slab) const
    {
        char *line = slab + square_at(row_at(which * RUN), depth_at(which * RUN)) +
                     threadIdx.x % 8 * sizeof(uint4);
        Run x;

#pragma unroll
        for (unsigned s = 0; s < RUN; s++)
            x[s] = run[s] * (SPLIT_SCALE * sign(row_at(s), depth_at(s)));
#pragma unroll
        for (int term = 0; term < TERMS; term++) {
            *reinterpret_cast<uint4 *>(line + term * TERM_BYTES) = {
                take_leading_terms(x[0], x[1]), take_leading_terms(x[2], x[3]),
                take_leading_terms(x[4], x[5]), take_leading_terms(x[6], x[7])};
        }
    }
};

#endif
