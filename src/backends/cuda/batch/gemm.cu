/*
 * The strided-batched product of the recursions. Unlike cuBLAS's, it takes any strides, can keep to
 * a triangle, passes over failed members, and adds in the same order whatever the count. A thread
 * block computes a patch of C, and copies the next slices of A and B while it multiplies.
 */
#include "backends/cuda/batch/members.cuh"

constexpr unsigned THREADS = 128;

template <typename T> constexpr unsigned LINE = 64 / sizeof(T); /* what one prefetch brings */
template <typename T> constexpr unsigned DEPTH = sizeof(T) == 16 ? 8 : 16;

/* The padding avoids bank conflicts. */
template <unsigned ROWS> constexpr unsigned PITCH = ROWS + 4;

/* DEPTH columns of some rows of A, or of B^T. */
template <typename T, unsigned ROWS> struct alignas(16) Slice {
    T at[DEPTH<T>][PITCH<ROWS>];
};

/* A thread's share of copying one slice after another. Lanes lie the way that is contiguous. */
template <typename T, unsigned ROWS> struct SliceReader {
    static constexpr unsigned LANES = DEPTH<T> * ROWS < THREADS ? DEPTH<T> * ROWS : THREADS;
    static constexpr unsigned ELEMENTS = DEPTH<T> * ROWS / LANES; /* of a lane */

    const T *next;
    long step, advance;
    unsigned place, place_step; /* in a slice */
    bool by_rows;
    int rows, depth; /* that are left, from this lane's first element */

    __device__ SliceReader(const Matrix<T> &A, unsigned top) : by_rows(runs_by_rows(A))
    {
        const unsigned lane = threadIdx.x;
        const unsigned i = by_rows ? lane / 8 % (LANES / DEPTH<T>) : lane % ROWS;
        const unsigned k = by_rows ? lane % 8 + lane / (8 * LANES / DEPTH<T>)*8 : lane / ROWS;

        next = &A(top + i, k);
        step = by_rows ? LANES / DEPTH<T> * A.rs : LANES / ROWS * A.cs;
        advance = DEPTH<T> * A.cs;
        place = k * PITCH<ROWS> + i;
        place_step = by_rows ? LANES / DEPTH<T> : LANES / ROWS * PITCH<ROWS>;
        rows = static_cast<int>(A.m - top - i);
        depth = static_cast<int>(A.n - k);
    }

    __device__ __forceinline__ void start_reading(Slice<T, ROWS> &slice)
    {
        /* Element e is inside the matrix if e ROWS / ELEMENTS, or e DEPTH / ELEMENTS, is. */
        const int inside = min(rows, depth) <= 0 ? 0
                           : by_rows ? (rows - 1) / static_cast<int>(ROWS / ELEMENTS) + 1
                                     : (depth - 1) / static_cast<int>(DEPTH<T> / ELEMENTS) + 1;

#pragma unroll
        for (int e = 0; e < static_cast<int>(ELEMENTS) && threadIdx.x < LANES; e++)
            start_copy(&slice.at[0][0] + place + e * place_step, next + e * step, e < inside);
        next += advance;
        depth -= static_cast<int>(DEPTH<T>);
    }
};

/*
 * Minus a warp's part of the product, which is 8 M by 8 N. Lane 4 g + t has row g of each 8. It
 * has columns 2 t and 2 t + 1 of each 8 if the tensor cores want that, or else a run of columns.
 */
template <typename T, unsigned M, unsigned N> struct NegatedProduct {
    static constexpr bool USES_TENSOR_CORES =
        HAS_DOUBLE_TENSOR_CORES && std::is_same_v<RealOf<T>, double>;

    T at[M][2 * N] = {};
    unsigned top, left; /* within the patch */
    bool conj_a, conj_b;

    template <typename SliceA, typename SliceB>
    __device__ __forceinline__ void subtract_plainly(const SliceA &A, const SliceB &B)
    {
#pragma unroll 8
        for (unsigned k = 0; k < DEPTH<T>; k++) {
            T a[M], b[2 * N];

#pragma unroll
            for (unsigned i = 0; i < M; i++)
                a[i] = conjugate_if(conj_a, A.at[k][row(i)]);
#pragma unroll
            for (unsigned j = 0; j < 2 * N; j++)
                b[j] = conjugate_if(conj_b, B.at[k][column(j)]);
#pragma unroll
            for (unsigned e = 0; e < 2 * M * N; e++)
                subtract_product(at[e % M][e / M], a[e % M], b[e / M]);
        }
    }

    /* One part of 16 rows and 8 columns of the result gains a0 b and a1 b. */
    template <typename Part>
    __device__ __forceinline__ void add_product(unsigned i, unsigned j, Part part, double a0,
                                                double a1, double b)
    {
        double c[4];

#pragma unroll
        for (unsigned e = 0; e < 4; e++)
            c[e] = part(at[i + e / 2][2 * j + e % 2]);
        multiply_add_16x8x4(c, a0, a1, b);
#pragma unroll
        for (unsigned e = 0; e < 4; e++)
            part(at[i + e / 2][2 * j + e % 2]) = c[e];
    }

    __device__ __forceinline__ void subtract_tile(unsigned i, unsigned j, T a0, T a1, T b)
    {
        if constexpr (std::is_same_v<T, double>) {
            add_product(
                i, j, [](T &x) -> double & { return x; }, a0, a1, -b);
        } else {
            const auto real = [](T &x) -> double & { return x.real; };
            const auto imag = [](T &x) -> double & { return x.imag; };

            add_product(i, j, real, a0.real, a1.real, -b.real);
            add_product(i, j, imag, a0.real, a1.real, -b.imag);
            add_product(i, j, real, a0.imag, a1.imag, b.imag);
            add_product(i, j, imag, a0.imag, a1.imag, -b.real);
        }
    }

    template <typename SliceA, typename SliceB>
    __device__ __forceinline__ void subtract_on_tensor_cores(const SliceA &A, const SliceB &B)
    {
#pragma unroll 2
        for (unsigned first = 0; first < DEPTH<T>; first += 4) {
            const unsigned k = first + this_lane() % 4;
            T a[M];

#pragma unroll
            for (unsigned i = 0; i < M; i++)
                a[i] = conjugate_if(conj_a, A.at[k][row(i)]);
#pragma unroll
            for (unsigned j = 0; j < N; j++) {
                const T b = conjugate_if(conj_b, B.at[k][left + 8 * j + this_lane() / 4]);

#pragma unroll
                for (unsigned i = 0; i < M; i += 2)
                    subtract_tile(i, j, a[i], a[i + 1], b);
            }
        }
    }

    template <typename SliceA, typename SliceB>
    __device__ __forceinline__ void subtract(const SliceA &A, const SliceB &B)
    {
        if constexpr (USES_TENSOR_CORES)
            subtract_on_tensor_cores(A, B);
        else
            subtract_plainly(A, B);
    }

    __device__ unsigned row(unsigned i) const
    {
        return top + 8 * i + this_lane() / 4;
    }

    __device__ unsigned column(unsigned j) const
    {
        return left + (USES_TENSOR_CORES ? j / 2 * 8 + this_lane() % 4 * 2 + j % 2
                                         : this_lane() % 4 * 2 * N + j);
    }
};

template <typename T> struct Products {
    Members<T> A, Bt, C;
    LiveMembers live;
    T minus_alpha, beta;
    bool conj_a, conj_b;
    bool is_hermitian;
    int lowest, highest;   /* the band of C */
    unsigned down, across; /* the patches of a member */

    __device__ bool has(int i, int j) const
    {
        return i < static_cast<int>(C.first.m) && j < static_cast<int>(C.first.n) &&
               lowest <= i - j && i - j <= highest;
    }
};

/* Two columns of C are read before they are written, so that the reads are in flight together. */
template <bool IS_INTERIOR, typename T, unsigned M, unsigned N>
static __device__ __forceinline__ void finish_patch(const Products<T> &work, const Matrix<T> &C,
                                                    unsigned top, unsigned left,
                                                    const NegatedProduct<T, M, N> &sums)
{
    const int first_row = static_cast<int>(top + sums.row(0));

#pragma unroll
    for (unsigned pair = 0; pair < 2 * N; pair += 2) {
        const int first_column = static_cast<int>(left + sums.column(pair));
        T *const corner = &C(first_row, first_column);
        T c[2 * M];
        const auto each = [&](auto visit) {
#pragma unroll
            for (int e = 0; e < static_cast<int>(2 * M); e++) {
                const int i = first_row + e % M * 8;
                const int j = first_column + e / M;

                if (IS_INTERIOR || work.has(i, j))
                    visit(e, corner[e % M * 8 * C.rs + e / M * C.cs], i == j);
            }
        };

        each([&](int e, T stored, bool) { c[e] = stored; });
        each([&](int e, T &stored, bool is_diagonal) {
            T sum = times(work.minus_alpha, sums.at[e % M][pair + e / M]) + times(work.beta, c[e]);

            if (!IS_INTERIOR && work.is_hermitian && is_diagonal)
                set_to_real(sum, real_part(sum));
            stored = sum;
        });
    }
}

/* Resident on a multiprocessor: as many as leave the sums in registers. */
template <typename T, unsigned COLUMNS>
constexpr unsigned FEWEST_PATCHES = (std::is_floating_point_v<T> ? 4
                                     : sizeof(T) == 8            ? 3
                                                                 : 2) *
                                    (COLUMNS < 64 ? 2 : 1);

template <typename T, unsigned ROWS, unsigned COLUMNS>
static __global__ void __launch_bounds__(THREADS, FEWEST_PATCHES<T, COLUMNS>)
    multiply_members(const Products<T> work)
{
    constexpr unsigned WARPS_DOWN = COLUMNS == ROWS ? 2 : 4;
    constexpr unsigned WARP_ROWS = ROWS / WARPS_DOWN;
    constexpr unsigned WARP_COLUMNS = COLUMNS * WARPS_DOWN * WARP / THREADS;
    __shared__ Slice<T, ROWS> A[2];
    __shared__ Slice<T, COLUMNS> B[2];
    const unsigned member = blockIdx.x / (work.down * work.across);
    const unsigned top = blockIdx.x % work.down * ROWS;
    const unsigned left = blockIdx.x / work.down % work.across * COLUMNS;
    const Matrix<T> C = work.C[member];

    if (!work.has(top, left) || !work.live.has(member))
        return;

    const unsigned warp = threadIdx.x / WARP;
    SliceReader<T, ROWS> a_reader(work.A[member], top);
    SliceReader<T, COLUMNS> b_reader(work.Bt[member], left);
    NegatedProduct<T, WARP_ROWS / 8, WARP_COLUMNS / 8> sums = {{},
                                                               warp % WARPS_DOWN * WARP_ROWS,
                                                               warp / WARPS_DOWN * WARP_COLUMNS,
                                                               work.conj_a,
                                                               work.conj_b};
    const bool has_work = work.has(top + sums.top, left + sums.left);
    const auto slices = static_cast<unsigned>((work.A.first.n + DEPTH<T> - 1) / DEPTH<T>);

    for (unsigned e = threadIdx.x * LINE<T>; e < ROWS * COLUMNS; e += THREADS * LINE<T>) {
        if (work.has(top + e % ROWS, left + e / ROWS))
            prefetch(&C(top + e % ROWS, left + e / ROWS));
    }
#pragma unroll 1
    for (unsigned s = 0; s <= slices; s++) {
        if (s < slices) {
            a_reader.start_reading(A[s % 2]);
            b_reader.start_reading(B[s % 2]);
        }
        if (s > 0 && has_work)
            sums.subtract(A[(s - 1) % 2], B[(s - 1) % 2]);
        finish_copies();
        __syncthreads();
    }

    const unsigned i = top + sums.top;
    const unsigned j = left + sums.left;

    if (work.has(i + WARP_ROWS - 1, j) && work.has(i, j + WARP_COLUMNS - 1))
        finish_patch<true>(work, C, top, left, sums);
    else if (has_work)
        finish_patch<false>(work, C, top, left, sums);
}

/* A shape of patch, and its cost for each element beside that of the largest. */
struct Shape {
    dim_t rows, columns;
    double real_cost, complex_cost;

    /* With the elements that lie outside C. */
    double cost_of(Tile C, bool is_hermitian) const
    {
        const dim_t down = divide_up(C.m, rows);
        const dim_t patches = is_hermitian ? down * (down + 1) / 2 : down * divide_up(C.n, columns);

        return static_cast<double>(patches * rows * columns) *
               (is_complex(C.type) ? complex_cost : real_cost);
    }
};

constexpr Shape SHAPES[] = {{64, 64, 1, 1}, {32, 32, 1.4, 1.2}, {64, 8, 3, 2}};

/* A triangle needs one of the square shapes. */
static unsigned best_shape(Tile C, bool is_hermitian)
{
    unsigned best = 0;

    for (unsigned k = 1; k < (is_hermitian ? 2 : 3); k++) {
        if (SHAPES[k].cost_of(C, is_hermitian) < SHAPES[best].cost_of(C, is_hermitian))
            best = k;
    }
    return best;
}

template <typename T, unsigned K>
constexpr auto KERNEL = multiply_members<T, SHAPES[K].rows, SHAPES[K].columns>;

static Status multiply(Stream *stream, Band band, bool is_hermitian, Scalar alpha, Tile A, Tile B,
                       Scalar beta, Tile C)
{
    const unsigned shape = best_shape(C, is_hermitian);
    const auto down = static_cast<unsigned>(divide_up(C.m, SHAPES[shape].rows));
    const auto across = static_cast<unsigned>(divide_up(C.n, SHAPES[shape].columns));
    const auto blocks = static_cast<unsigned>(batch_of(stream)->count) * down * across;

    return with_element_type(C.type, [&](auto element) {
        using T = decltype(element);
        void (*const kernels[])(Products<T>) = {KERNEL<T, 0>, KERNEL<T, 1>, KERNEL<T, 2>};
        const Products<T> work = {{stream, A},
                                  {stream, tile_transposed(B)},
                                  {stream, C},
                                  LiveMembers(stream),
                                  stored_value<T>(C, {-alpha.real, -alpha.imag}),
                                  stored_value<T>(C, beta),
                                  A.conj,
                                  B.conj,
                                  is_hermitian,
                                  band.lowest == 0 ? 0 : INT_MIN,
                                  band.highest == 0 ? 0 : INT_MAX,
                                  down,
                                  across};

        kernels[shape]<<<blocks, THREADS, 0, stream->queue>>>(work);
        return launch_status();
    });
}

/* The kernel is at its best if C is tall, or else stored by columns. */
Status batch_gemm(Stream *stream, bool is_hermitian, Scalar alpha, Tile A, Tile B, Scalar beta,
                  Tile C)
{
    const Band band = is_hermitian ? triangle(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG) : everything;
    const bool is_thin = min_dim(C.m, C.n) <= 3 * SHAPES[2].columns;

    if (is_thin ? C.m < C.n : tile_runs_by_rows(C))
        return multiply(stream, band_transposed(band), is_hermitian, alpha, tile_transposed(B),
                        tile_transposed(A), beta, tile_transposed(C));
    return multiply(stream, band, is_hermitian, alpha, A, B, beta, C);
}
