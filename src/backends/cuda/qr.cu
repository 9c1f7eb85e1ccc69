/*
 * Householder QR in the UT form. Recursion by halves leaves blocks of columns, and each of those is
 * factored from left to right, in narrow panels. Meanwhile the panels' triangles of R are kept
 * aside, so that V has its ones and zeros and goes to gemm as it is.
 */
#include "backends/cuda/panel_solve.cuh"
#include "backends/cuda/reflector.cuh"
#include "backends/cuda/update.cuh"
#include "kernels/recursive_qr.h"

constexpr dim_t BLOCK_COLUMNS = 256;

template <typename Real> static __device__ Real from_opposite_lane(Real x, unsigned distance)
{
    return __shfl_xor_sync(WHOLE_WARP, x, distance);
}

template <typename Real>
static __device__ Complex<Real> from_opposite_lane(Complex<Real> x, unsigned distance)
{
    return {from_opposite_lane(x.real, distance), from_opposite_lane(x.imag, distance)};
}

/*
 * Lane k gets the sum of term(k) over the lanes that differ from it only in their last bits, those
 * below COUNT. At each level a lane passes on half of its terms, and keeps the others.
 */
template <unsigned COUNT, typename Term>
static __device__ __forceinline__ auto sum_by_lane(Term term)
{
    if constexpr (COUNT == 1) {
        return term(0);
    } else {
        const auto low = sum_by_lane<COUNT / 2>(term);
        const auto high = sum_by_lane<COUNT / 2>([&](unsigned k) { return term(k + COUNT / 2); });
        const bool is_high = this_lane() & COUNT / 2;

        return (is_high ? high : low) + from_opposite_lane(is_high ? low : high, COUNT / 2);
    }
}

/* Lane k gets the warp's sum of conj(x) times element k of the row, for k below COUNT. */
template <unsigned COUNT, typename T>
static __device__ __forceinline__ T inner_products(T x, const Row<T> &row)
{
    T sum = sum_by_lane<COUNT>([&](unsigned k) { return conjugate(x) * (k == 0 ? x : row.at[k]); });

#pragma unroll
    for (unsigned distance = COUNT; distance < WARP; distance *= 2)
        sum = sum + from_opposite_lane(sum, distance);
    return sum;
}

/* The sum of this lane's element of the rows, always in the same order. */
template <typename T> static __device__ __forceinline__ T sum_of(const Row<T> *rows, unsigned count)
{
    constexpr unsigned AT_ONCE = 8;
    const T *mine = &rows->at[this_lane() % PANEL_WIDTH<T>];
    T sum = whole_number<T>(0);

#pragma unroll 1
    for (unsigned first = 0; first < count; first += AT_ONCE) {
        T x[AT_ONCE];

#pragma unroll
        for (unsigned k = 0; k < AT_ONCE; k++)
            x[k] = first + k < count ? mine[(first + k) * PANEL_WIDTH<T>] : whole_number<T>(0);
        sum = sum + (((x[0] + x[1]) + (x[2] + x[3])) + ((x[4] + x[5]) + (x[6] + x[7])));
    }
    return sum;
}

/* What one step does to every row. */
template <typename T> struct Reflection {
    Row<T> subtracted; /* u^H A / tau, and then zeros */
    Row<T> finished;   /* the row of R */
    Reflector<T> reflector;

    /* By one warp, in the step that has so many columns left. */
    __device__ void prepare(T product, const Row<T> &top, Scaling<T> scaling, unsigned columns_left)
    {
        const unsigned k = this_lane();
        const Reflector<T> found(scaling, top.at[0], real_part(from_lane(product, 0)),
                                 __all_sync(WHOLE_WARP, isfinite(magnitude(product))));

        if (k < PANEL_WIDTH<T>) {
            const T share =
                (top.at[k] + product * conjugate(found.to_unit_top)) * found.inverse_tau;

            subtracted.at[k] = k < columns_left ? share : whole_number<T>(0);
            finished.at[k] = k == 0 ? found.diagonal : top.at[k] - share;
        }
        if (k == 0)
            reflector = found;
    }
};

/* A := V, with its ones and zeros. The triangle goes to R. */
template <typename T, bool IN_MEMORY>
static __global__ void __launch_bounds__(PANEL_THREADS, 1)
    factor_qr_panel(Channel channel, const Matrix<T> A, const Matrix<T> R)
{
    constexpr unsigned WIDTH = PANEL_WIDTH<T>;
    __shared__ typename Exchange<Row<T>>::Inbox inbox;
    __shared__ Row<T> warps_products[PANEL_WARPS], outbox[POSTING_WARPS], top;
    __shared__ Reflection<T> step;
    const unsigned warp = from_lane(threadIdx.x / WARP, 0);
    const unsigned k = this_lane();
    PanelRows<T, IN_MEMORY> rows(A);
    Exchange<Row<T>> exchange(channel, inbox);
    auto scaling = Scaling<T>::first_guess();

#pragma unroll 1
    for (unsigned j = 0; rows.columns_left() > 0;) {
        const unsigned left = rows.columns_left();
        T product = whole_number<T>(0);

        if (rows.first() == j)
            rows.copy(j, top);
        __syncwarp();
        rows.read([&](const Row<T> &row, unsigned i) {
            const T x = i > j ? scaling.apply(row.at[0]) : whole_number<T>(0);

            product = product + (left > WIDTH / 2 ? inner_products<WIDTH>(x, row)
                                                  : inner_products<WIDTH / 2>(x, row));
        });
        if (k < WIDTH)
            warps_products[warp].at[k] = product;
        __syncthreads();
        if (warp < POSTING_WARPS) {
            product = sum_of(warps_products, blockDim.x / WARP);
            if (k < WIDTH)
                outbox[warp].at[k] = product;
            __syncwarp();
        }

        const Row<T> *top_row = &top;

        if (gridDim.x > 1) {
            if (warp < POSTING_WARPS)
                exchange.post(blockIdx.x, outbox[warp]);
            if (warp < POSTING_WARPS && blockIdx.x == 0)
                exchange.post(gridDim.x, top);

            const Row<T> *posted = exchange.receive();

            top_row = &posted[gridDim.x];
            if (warp == 0)
                product = sum_of(posted, gridDim.x);
        }
        if (warp == 0)
            step.prepare(product, *top_row, scaling, left);
        __syncthreads();
        if (!(step.reflector.better_scaling == scaling)) {
            scaling = step.reflector.better_scaling;
            continue;
        }
        if (blockIdx.x == 0 && warp == 1 && k < left) {
            R(j, j + k) = step.finished.at[k];
            rows.element(j, k) = whole_number<T>(k == 0);
        }
        rows.update(j + 1, [&](Row<T> &row, unsigned i) {
            const T u =
                i > j ? scaling.apply(row.at[0]) * step.reflector.to_unit_top : whole_number<T>(0);

            row.eliminate(u, step.subtracted);
            return u;
        });
        j++;
    }
}

/*
 * G is V^H times a block of columns, of which V is those from `left` on. This gives T its columns
 * for V, and solves with their triangle's adjoint to the right of V.
 */
template <typename T>
static __global__ void accumulate_and_solve(const Matrix<T> G, unsigned left,
                                            const Matrix<T> factor)
{
    const unsigned i = this_lane();
    const unsigned j = this_column();

    if (j >= G.n)
        return;

    const RealOf<T> tau = i < G.m ? real_part(G(i, left + i)) / 2 : 1;

    if (j >= left + G.m)
        solve_column(G, left, 1 / tau, j);
    else if (i < G.m && j < left + i)
        factor(j, left + i) = conjugate(G(i, j));
    else if (j == left + i)
        set_to_real(factor(j, j), tau);
}

/* A has the rows of a factored panel, which starts at column `left` and is as wide as G is tall. */
template <typename T>
static Status update_beside(Stream *stream, Tile A, dim_t left, Tile G, Tile factor)
{
    const dim_t right = left + G.m;
    const Tile V = tile_part(A, 0, left, A.m, G.m);
    const Tile rest = tile_part(A, 0, right, A.m, A.n - right);
    Status status = cuda_gemm(stream, one, tile_adjoint(V), A, zero, G);

    if (is_ok(status))
        status = launch_on_columns(stream, G.n, accumulate_and_solve<T>, Matrix<T>(G),
                                   static_cast<unsigned>(left), Matrix<T>(factor));
    if (!is_ok(status) || tile_is_empty(rest))
        return status;
    return cuda_plain_gemm(stream, minus_one, V, tile_part(G, 0, right, G.m, rest.n), one, rest);
}

/* The panels' triangles lie side by side in R. */
template <typename T> struct RestoreTriangles {
    Matrix<T> R;

    __device__ void operator()(T &element, dim_t i, dim_t j) const
    {
        if (i / PANEL_WIDTH<T> == j / PANEL_WIDTH<T>)
            element = R(i % PANEL_WIDTH<T>, j);
    }
};

template <typename T> static Status factor_from_left(Stream *stream, Tile A, Tile factor, T *work)
{
    constexpr dim_t WIDTH = PANEL_WIDTH<T>;
    const Tile R = tile_packed(A.type, WIDTH, A.n, work);
    const Tile G = tile_packed(A.type, WIDTH, A.n, work + WIDTH * A.n);
    const PanelKernels kernels{factor_qr_panel<T, false>, factor_qr_panel<T, true>};

    return with_panel_launcher<Row<T>>(stream, kernels, A.m, [&](auto &launcher) {
        Status status = status_ok;

        for (dim_t j = 0; j < A.n && is_ok(status); j += WIDTH) {
            const dim_t width = min_dim(WIDTH, A.n - j);
            const Tile rows = tile_part(A, j, 0, A.m - j, A.n);

            status = launcher.launch(rows.m, Matrix<T>(tile_part(rows, 0, j, rows.m, width)),
                                     Matrix<T>(tile_part(R, 0, j, width, width)));
            if (is_ok(status))
                status = update_beside<T>(stream, rows, j, tile_part(G, 0, 0, width, A.n), factor);
        }
        if (!is_ok(status))
            return status;
        return update_band(stream, triangle(FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG),
                           Matrix<T>(tile_part(A, 0, 0, A.n, A.n)),
                           RestoreTriangles<T>{Matrix<T>(R)});
    });
}

static Status factor_block(Stream *stream, Tile A, Tile factor)
{
    return with_element_type(A.type, [&](auto element) {
        using T = decltype(element);
        return with_workspace<T>(stream, 2 * PANEL_WIDTH<T> * A.n, [&](T *work) {
            return factor_from_left(stream, A, factor, work);
        });
    });
}

Status cuda_qr(Stream *stream, Tile A, Tile T)
{
    return qr_recursive(&cuda_routines, {BLOCK_COLUMNS, factor_block}, stream, A, T);
}
