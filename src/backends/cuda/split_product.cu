/*
 * Single-precision products on the tensor cores. Each number is split into three bfloat16 terms,
 * and the six largest of the nine products of terms are summed. The others are below a rounding
 * error.
 *
 * Tensor cores truncate as they add, so a long sum there would drift toward zero. They therefore
 * sum only 16 products, smallest terms first, and ordinary additions do the rest.
 */
#include "backends/cuda/split_factor.cuh"

/*
 * A block has four warpgroups. Two consumers each sum half of its rows. Two producers take turns to
 * split the slabs, each into a stage of its own.
 */
constexpr unsigned CONSUMERS = 2, PRODUCERS = 2, THREADS = (CONSUMERS + PRODUCERS) * WARPGROUP;
constexpr unsigned CONSUMER_REGISTERS = 160, PRODUCER_REGISTERS = 96;
constexpr unsigned STAGES = PRODUCERS, STAGE_BYTES = 2 * SLAB_BYTES,
                   SHARED_BYTES = STAGES * STAGE_BYTES;
constexpr unsigned GROUP_ROWS = 12; /* of blocks, which run together and share the cache */

template <typename T> struct Output {
    Matrix<T> C;
    T alpha, beta;
    Band band;
    bool has_real_diagonal;
};

/* Where a consumer's element [q][e] lies in the block. */
static __device__ unsigned row_in_block(unsigned e)
{
    return threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + e / 2 * 8;
}

static __device__ unsigned column_in_block(unsigned q, unsigned e)
{
    return 8 * q + threadIdx.x % 4 * 2 + e % 2;
}

/* The stage of the slabs that start at `front`, and its barriers. */
struct Stage {
    unsigned index;

    __device__ explicit Stage(unsigned front) : index(front / SLAB_DEPTH % STAGES)
    {
    }

    __device__ char *slab(unsigned factor) const
    {
        return static_cast<char *>(dynamic_shared_memory()) + index * STAGE_BYTES +
               factor * SLAB_BYTES;
    }

    __device__ unsigned filled_for(unsigned consumer) const
    {
        return index * (CONSUMERS + 1) + consumer;
    }

    __device__ unsigned emptied() const
    {
        return filled_for(CONSUMERS);
    }
};

/* The next slabs are on their way while a producer waits for its stage. */
template <typename Left, typename Right>
static __device__ void produce(const Left &A, const Right &B, uint2 at, unsigned producer)
{
    const bool is_inside = at.x + SLAB_ROWS <= A.rows && at.y + SLAB_ROWS <= B.rows;

#pragma unroll 1
    for (unsigned front = producer * SLAB_DEPTH; front < A.depth; front += PRODUCERS * SLAB_DEPTH) {
        const Stage stage(front);
        Run runs[2][RUNS];

        if (is_inside && front + SLAB_DEPTH <= A.depth) {
            A.template fetch<false>(runs[0], at.x, front);
            B.template fetch<false>(runs[1], at.y, front);
        } else {
            A.template fetch<true>(runs[0], at.x, front);
            B.template fetch<true>(runs[1], at.y, front);
        }
        if (front >= STAGES * SLAB_DEPTH)
            wait_at(stage.emptied(), (CONSUMERS + 1) * WARPGROUP);
#pragma unroll
        for (unsigned r = 0; r < RUNS; r++) {
            A.split(runs[0][r], r, stage.slab(0));
            B.split(runs[1][r], r, stage.slab(1));
        }
        publish_operands();
#pragma unroll
        for (unsigned consumer = 0; consumer < CONSUMERS; consumer++)
            arrive_at(stage.filled_for(consumer), 2 * WARPGROUP);
    }
}

/* partial := the sum of 16 products, from the first terms of the two factors. */
template <typename Left, typename Right>
static __device__ __forceinline__ void multiply_terms(Sums &partial, const char *a, const char *b)
{
    const uint64_t left = describe_operand(a, SQUARE_ROW_BYTES, SQUARE_BYTES);
    const uint64_t right = describe_operand(b, SQUARE_ROW_BYTES, SQUARE_BYTES);

    begin_products();
#pragma unroll
    for (int order = TERMS - 1; order >= 0; order--) {
#pragma unroll
        for (int term = 0; term <= order; term++)
            start_product<Left::HAS_SQUARES_BY_COLUMNS, Right::HAS_SQUARES_BY_COLUMNS>(
                partial, left + term * (TERM_BYTES / 16),
                right + (order - term) * (TERM_BYTES / 16), order < TERMS - 1 || term > 0);
    }
    finish_products(partial);
}

template <typename Left, typename Right>
static __device__ void consume(Sums &sums, unsigned depth, unsigned consumer)
{
    Sums partial = {};

#pragma unroll 1
    for (unsigned front = 0; front < depth; front += SLAB_DEPTH) {
        const Stage stage(front);

        wait_at(stage.filled_for(consumer), 2 * WARPGROUP);
#pragma unroll
        for (unsigned k = 0; k < SLAB_DEPTH; k += 16) {
            multiply_terms<Left, Right>(
                partial, stage.slab(0) + square_at(consumer * SLAB_ROWS / CONSUMERS, k),
                stage.slab(1) + square_at(0, k));
            if (k + 16 == SLAB_DEPTH && front + STAGES * SLAB_DEPTH < depth)
                arrive_at(stage.emptied(), (CONSUMERS + 1) * WARPGROUP);
#pragma unroll
            for (unsigned e = 0; e < 4 * STRIPS; e++)
                sums[e / 4][e % 4] += partial[e / 4][e % 4];
        }
    }
}

/* Scales the sums back. False if an infinity, a NaN or an overflow has spoiled one of the warp's.
 */
static __device__ bool unscale(Sums &sums)
{
    bool are_finite = true;

#pragma unroll
    for (unsigned e = 0; e < 4 * STRIPS; e++) {
        are_finite &= fabsf(sums[e / 4][e % 4]) < 0x1p127F;
        sums[e / 4][e % 4] *= 1 / (SPLIT_SCALE * SPLIT_SCALE);
    }
    return __all_sync(~0U, are_finite);
}

/* The same sums in IEEE arithmetic, many times slower. */
template <typename Left, typename Right>
static __device__ void multiply_plainly(Sums &sums, const Left &A, const Right &B, uint2 at)
{
#pragma unroll
    for (unsigned e = 0; e < 4 * STRIPS; e++)
        sums[e / 4][e % 4] = 0;
#pragma unroll 1
    for (unsigned k = 0; k < A.depth; k++) {
        const float a[] = {A(min(at.x + row_in_block(0), A.rows - 1), k),
                           A(min(at.x + row_in_block(2), A.rows - 1), k)};

        /* The warp loads the row of B once, and passes it round. */
#pragma unroll
        for (unsigned first = 0; first < STRIPS; first += 4) {
            const float b = B(min(at.y + 8 * first + threadIdx.x % 32, B.rows - 1), k);

#pragma unroll
            for (unsigned e = 0; e < 16; e++)
                sums[first + e / 4][e % 4] +=
                    a[e % 4 / 2] * __shfl_sync(~0U, b, column_in_block(e / 4, e % 4));
        }
    }
}

/* Of a complex number, a lane has one part, and the lane 4 away has the other. */
static __device__ float times_part(float alpha, float x)
{
    return alpha * x;
}

static __device__ float times_part(Complex<float> alpha, float x)
{
    const float other = __shfl_xor_sync(~0U, x, 4);
    const float crossed = alpha.imag == 0 ? 0 : threadIdx.x & 4 ? other : -other;

    return alpha.real * x + alpha.imag * crossed;
}

/* One of a consumer's two rows of the output, counted from its first column. */
template <typename T> struct OutputRow {
    static constexpr unsigned PARTS = sizeof(T) / sizeof(float);

    float *data;
    long step;
    int first, end; /* of the columns in the band */
    int cleared;    /* the column that holds an imaginary part of a real diagonal, or -1 */

    __device__ OutputRow(const Output<T> &out, uint2 at, unsigned half)
    {
        const unsigned row = at.x + row_in_block(2 * half);
        const long i = row / PARTS;
        const long j = at.y + column_in_block(0, 0);
        const long columns = i < static_cast<long>(out.C.m) ? static_cast<long>(out.C.n) - j : 0;

        data = reinterpret_cast<float *>(&out.C(i, j)) + row % PARTS;
        step = PARTS * out.C.cs;
        first = static_cast<int>(max(i - j - out.band.highest, 0L));
        end = static_cast<int>(min(i - j - out.band.lowest + 1, columns));
        cleared = out.has_real_diagonal && row % PARTS == 1 ? static_cast<int>(i - j) : -1;
    }
};

/* Calls visit(e, place, is_in_band, is_cleared) for each of a consumer's elements in the row. */
template <typename T, typename Visit>
static __device__ __forceinline__ void for_each_in(const OutputRow<T> &row, Visit visit)
{
    const unsigned count = static_cast<unsigned>(max(row.end - row.first, 0));
    float *place = row.data;

#pragma unroll
    for (int e = 0; e < int{2 * STRIPS}; e++) {
        const int j = e / 2 * 8 + e % 2;

        visit(e, place, static_cast<unsigned>(j - row.first) < count,
              row.PARTS == 2 && j == row.cleared);
        place = opaque(place + (e % 2 == 0 ? 1 : 7) * row.step);
    }
}

template <typename T> static __device__ void store(const Sums &sums, const Output<T> &out, uint2 at)
{
    const OutputRow<T> rows[] = {{out, at, 0}, {out, at, 1}};
    float old[2][2 * STRIPS] = {};

#pragma unroll
    for (unsigned half = 0; half < 2 && !equals_zero(out.beta); half++) {
        for_each_in(rows[half], [&](int e, const float *place, bool is_in_band, bool is_cleared) {
            old[half][e] = is_in_band && !is_cleared ? __ldcg(place) : 0;
        });
    }
#pragma unroll
    for (unsigned half = 0; half < 2; half++) {
        for_each_in(rows[half], [&](int e, float *place, bool is_in_band, bool is_cleared) {
            const float x = times_part(out.alpha, sums[e / 2][2 * half + e % 2]) +
                            times_part(out.beta, old[half][e]);

            if (is_in_band)
                __stcg(place, is_cleared ? 0 : x);
        });
    }
}

/* Brings the block's part of C into the cache, while the tensor cores still work. */
template <typename T> static __device__ void prefetch_output(const Output<T> &out, uint2 at)
{
    constexpr unsigned PARTS = sizeof(T) / sizeof(float);
    const dim_t j = at.y + threadIdx.x % WARPGROUP;

    for (unsigned row = at.x; row < at.x + SLAB_ROWS && !equals_zero(out.beta); row += 16) {
        if (row / PARTS < out.C.m && j < out.C.n)
            prefetch(&out.C(row / PARTS, j));
    }
}

template <typename T, typename Left, typename Right>
static __global__ void __launch_bounds__(THREADS, 1) multiply(Left A, Right B, Output<T> out)
{
    const unsigned down = (A.rows + SLAB_ROWS - 1) / SLAB_ROWS;
    const unsigned group_blocks = GROUP_ROWS * ((B.rows + SLAB_ROWS - 1) / SLAB_ROWS);
    const unsigned first = blockIdx.x / group_blocks * GROUP_ROWS;
    const unsigned height = min(GROUP_ROWS, down - first);
    const unsigned index = blockIdx.x % group_blocks;
    const uint2 at = {(first + index % height) * SLAB_ROWS, index / height * SLAB_ROWS};
    const long below = long{at.x / Left::ROW_PARTS} - long{at.y};
    const unsigned group = __shfl_sync(~0U, threadIdx.x / WARPGROUP, 0);

    if (below + SLAB_ROWS / Left::ROW_PARTS <= out.band.lowest ||
        below - SLAB_ROWS >= out.band.highest)
        return;
    if (group >= CONSUMERS) {
        lower_registers_to<PRODUCER_REGISTERS>();
        produce(A, B, at, group - CONSUMERS);
        if (group == CONSUMERS)
            prefetch_output(out, at);
        return;
    }
    raise_registers_to<CONSUMER_REGISTERS>();

    Sums sums = {};

    consume<Left, Right>(sums, A.depth, group);
    if (!unscale(sums))
        multiply_plainly(sums, A, B, at);
    store(sums, out, at);
}

template <typename T, bool A_BY_ROWS, bool B_BY_ROWS>
static Status launch(Stream *stream, Tile A, Tile Bt, Tile C, const Output<T> &out)
{
    using Left = SplitFactor<sizeof(T) / sizeof(float), true, A_BY_ROWS>;
    using Right = SplitFactor<sizeof(T) / sizeof(float), false, B_BY_ROWS>;
    const auto kernel = multiply<T, Left, Right>;
    const Status status = from_cuda(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, SHARED_BYTES));

    if (!is_ok(status))
        return status;
    kernel<<<static_cast<unsigned>(cuda_split_blocks(C)), THREADS, SHARED_BYTES, stream->queue>>>(
        Left(A), Right(Bt), out);
    return launch_status();
}

template <typename T> static Status launch_for_layouts(Stream *stream, const SplitProduct &product)
{
    const Tile A = product.A;
    const Tile Bt = tile_transposed(product.B);
    const Tile C = product.C;
    const Output<T> out = {Matrix<T>(C), stored_value<T>(C, product.alpha),
                           stored_value<T>(C, product.beta), product.band,
                           product.has_real_diagonal};

    if (A.rs == 1)
        return (Bt.rs == 1 ? launch<T, false, false> : launch<T, false, true>)(stream, A, Bt, C,
                                                                               out);
    return (Bt.rs == 1 ? launch<T, true, false> : launch<T, true, true>)(stream, A, Bt, C, out);
}

Status cuda_split_product(Stream *stream, const SplitProduct *product)
{
    return is_complex(product->C.type) ? launch_for_layouts<Complex<float>>(stream, *product)
                                       : launch_for_layouts<float>(stream, *product);
}

/* The Makefile compiles this file for sm_90a, if the toolkit is new enough. */
const bool cuda_has_hopper_code = __CUDACC_VER_MAJOR__ >= 12;
