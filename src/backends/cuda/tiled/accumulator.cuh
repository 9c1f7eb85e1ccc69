/* A tile in the registers of a thread block, and its products on Hopper's tensor cores. */
#ifndef TRIFLAME_BACKENDS_CUDA_TILED_ACCUMULATOR_CUH
#define TRIFLAME_BACKENDS_CUDA_TILED_ACCUMULATOR_CUH

#include "backends/cuda/hopper.cuh"
#include "backends/cuda/tiled/stage.cuh"

constexpr unsigned QUARTERS = TILE / WARP; /* of a tile's columns */

/* C -= P Q, with IEEE rounding, for a 16 by 8 P and an 8 by 8 Q. */
static __device__ __forceinline__ void subtract_16x8x8([[maybe_unused]] double (&c)[4],
                                                       [[maybe_unused]] const double2 (&p)[2],
                                                       [[maybe_unused]] double2 q)
{
    HOPPER_ASM("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
               "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
               : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
               : "d"(-p[0].x), "d"(-p[0].y), "d"(-p[1].x), "d"(-p[1].y), "d"(q.x), "d"(q.y));
}

static __device__ __forceinline__ double2 pair_from(const double &first)
{
    return reinterpret_cast<const double2 &>(first);
}

/*
 * The tile's rows come in strips of 16. Two warps share a quarter of its columns, and have every
 * other strip, so that both stay busy as the strips are finished from the top.
 *
 * The instruction forms the transposed product. Its rows, columns and terms are numbered so that a
 * lane reads its factors in pairs. A lane thus has every fourth row of a strip, in four columns.
 */
class Accumulator
{
  public:
    const unsigned quarter, parity;

    /* From a shuffle, so that the compiler knows that a warp's lanes branch together. */
    __device__ __forceinline__ Accumulator()
        : quarter(from_lane(threadIdx.x / WARP, 0) % QUARTERS),
          parity(from_lane(threadIdx.x / WARP, 0) / QUARTERS)
    {
    }

    __device__ __forceinline__ unsigned left() const
    {
        return quarter * WARP;
    }

    __device__ __forceinline__ bool has_strip(unsigned strip) const
    {
        return strip % 2 == parity;
    }

    /* Zeros stand for what is beyond the edges, or left out. */
    __device__ __forceinline__ void read(TileView from, bool only_upper = false)
    {
        const int top = parity * STEP + lane_column();

#pragma unroll
        for (unsigned c = 0; c < 4; c++) {
            const int j = my_column(c);
            const int to_edge = (j >= from.n ? 0 : only_upper ? j + 1 : from.m) - top;
            const double *element = from.corner + top * from.rs + j * from.cs;

#pragma unroll
            for (int k = 0; k < 4 * static_cast<int>(MY_STRIPS); k++) {
                double &sum = at(k / 4, k % 4, c);

                sum = 0;
                if (k / 4 * 2 * static_cast<int>(STEP) + k % 4 * 4 < to_edge)
                    sum = *element;
                element = opaque(element + (k % 4 == 3 ? STEP + 4 : 4) * from.rs);
            }
        }
    }

    __device__ __forceinline__ void scale(double alpha)
    {
#pragma unroll
        for (unsigned k = 0; k < 16 * MY_STRIPS; k++)
            at(k / 16, k / 4 % 4, k % 4) *= alpha;
    }

    /* Subtracts the stage's product from the strips in a range. */
    __device__ __forceinline__ void subtract(const Stage &stage, unsigned first = 0,
                                             unsigned end = STEPS)
    {
        const unsigned row = parity * STEP + lane_row() % 2 * 4 + lane_row() / 2;
        const unsigned term = 2 * lane_column();
        double2 x[2][2][2]; /* for each half of the terms, and of the columns */

#pragma unroll
        for (unsigned k = 0; k < 8; k++)
            x[k / 4][k / 2 % 2][k % 2] =
                pair_from(stage.X[k / 4 * 8 + term + k % 2][my_column(k / 2 % 2 * 2)]);
#pragma unroll
        for (unsigned s = 0; s < MY_STRIPS; s++) {
            if (2 * s + parity < first || (end < STEPS && 2 * s + parity >= end))
                continue;
#pragma unroll
            for (unsigned k = 0; k < 4; k++) {
                const double2 a =
                    pair_from(stage.A[2 * s * STEP + k % 2 * 8 + row][k / 2 * 8 + term]);

                subtract_16x8x8(sums[s][k % 2][0], x[k / 2][0], a);
                subtract_16x8x8(sums[s][k % 2][1], x[k / 2][1], a);
            }
        }
    }

    /* The warps that have the strip put it in the panel. */
    __device__ __forceinline__ void store(unsigned strip, RowPanel &X)
    {
#pragma unroll
        for (unsigned s = 0; s < MY_STRIPS; s++) {
            if (2 * s + parity != strip)
                continue;
#pragma unroll
            for (unsigned k = 0; k < 16; k++)
                X[k / 4 * 4 + lane_column()][my_column(k % 4)] = at(s, k / 4, k % 4);
        }
    }

  private:
    static constexpr unsigned MY_STRIPS = STEPS / 2;
    double sums[MY_STRIPS][2][2][4]; /* for each half of a strip's rows, and of the columns */

    /* A lane's row r and column c in the warp's strip s. */
    __device__ __forceinline__ double &at(unsigned s, unsigned r, unsigned c)
    {
        return sums[s][r / 2][c / 2][c % 2 * 2 + r % 2];
    }

    __device__ __forceinline__ unsigned my_column(unsigned c) const
    {
        return left() + c / 2 * STEP + 2 * lane_row() + c % 2;
    }
};

#endif
