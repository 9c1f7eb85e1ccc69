/* The dense products of tall matrices: their inner products, and their columns combined in place.
 */
#include "backends/cuda/handles.h"
#include "backends/cuda/products.cuh"
#include "backends/cuda/reductions.cuh"

constexpr dim_t MOST_SLABS = 512;

static Tile rows_from(Tile A, dim_t first, dim_t count)
{
    return tile_part(A, first, 0, count, A.n);
}

/* S^H Y for each of so many slabs of rows, from the given ones down, one after another in memory.
 */
template <typename T>
static Status multiply_slabs(Stream *stream, Tile S, Tile Y, dim_t slabs, T *products)
{
    static const cudaDataType types[FLOATING_TYPES] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F,
                                                       CUDA_C_64F};
    const cudaDataType type = types[type_index(S.type)];
    const T alpha = stored_value<T>(S, one);
    const T beta = stored_value<T>(S, zero);
    const Status status = set_math_mode(stream->blas, S.type);

    if (!is_ok(status))
        return status;
    return from_cublas(cublasGemmStridedBatchedEx(
        stream->blas, CUBLAS_OP_N, CUBLAS_OP_C, static_cast<int>(Y.n), static_cast<int>(S.n),
        static_cast<int>(S.m), &alpha, tile_address(Y), type, static_cast<int>(Y.rs),
        static_cast<long long>(Y.m * Y.rs), tile_address(S), type, static_cast<int>(S.rs),
        static_cast<long long>(S.m * S.rs), &beta, products, type, static_cast<int>(Y.n),
        static_cast<long long>(S.n * Y.n), static_cast<int>(slabs), compute_type_for(S.type),
        CUBLAS_GEMM_DEFAULT));
}

/* One product would keep few of the card's processors busy, and add up long sums in one chain. */
Status cuda_inner_products(Stream *stream, Tile S, Tile Y, Tile G)
{
    const dim_t height = max_dim(divide_up(S.m, MOST_SLABS * WARP) * WARP, 16 * S.n);
    const dim_t whole = S.m / height;
    const dim_t rest = S.m % height;
    const dim_t slabs = whole + (rest > 0);
    const FLA_Datatype real = is_single(G.type) ? FLA_FLOAT : FLA_DOUBLE;
    const dim_t reals = tile_bytes(G) / type_size(real);

    return with_element_type(S.type, [&](auto element) {
        using T = decltype(element);
        using Reals = Matrix<RealOf<T>>;
        return with_workspace<T>(stream, slabs * G.m * G.n, [&](T *products) {
            Status status = whole == 0 ? status_ok
                                       : multiply_slabs(stream, rows_from(S, 0, height),
                                                        rows_from(Y, 0, height), whole, products);

            if (is_ok(status) && rest > 0)
                status =
                    multiply_slabs(stream, rows_from(S, S.m - rest, rest),
                                   rows_from(Y, S.m - rest, rest), 1, products + whole * G.m * G.n);
            if (!is_ok(status))
                return status;
            return reduce_parts<Sum>(
                stream, Reals(tile_transposed(tile_packed(real, reals, slabs, products))),
                Reals(tile_packed(real, 1, reals, tile_address(G))));
        });
    });
}

constexpr unsigned PANEL = 8;        /* the columns of Y that a warp forms at a time */
constexpr unsigned MOST_SQUARES = 5; /* of S, in a warp's registers */
constexpr unsigned WARPS = 4;
constexpr unsigned LEVELS_EACH = 4; /* that a warp takes in turn */

/* A warp holds all of its rows of S before it writes any of Y. The block keeps -C in its memory. */
template <typename T>
static __global__ void __launch_bounds__(WARPS *WARP, 3)
    combine_levels(Matrix<T> S, Matrix<T> C, Matrix<T> Y)
{
    const unsigned squares = (static_cast<unsigned>(C.m) + LEVEL - 1) / LEVEL;
    const unsigned panels = (static_cast<unsigned>(C.n) + PANEL - 1) / PANEL;
    const unsigned warp = threadIdx.x / WARP;
    auto *results = static_cast<Level<T, PANEL> *>(dynamic_shared_memory());
    Level<T, PANEL> *factors = results + WARPS;

    S.cs = Y.cs = 1; /* so that the compiler knows */
    for (unsigned k = 0; k < panels * squares; k++) {
        const Patch<T> patch(C, k % squares * LEVEL, k / squares * PANEL, PANEL);
        const unsigned i = threadIdx.x / PANEL;
        const unsigned j = threadIdx.x % PANEL;

        static_assert(WARPS * WARP == LEVEL * PANEL, "a thread for each element");
        factors[k].at[i][j] = whole_number<T>(0) - patch.read(i, j);
    }
    __syncthreads();
    for (unsigned turn = 0; turn < LEVELS_EACH; turn++) {
        const unsigned top = ((blockIdx.x * LEVELS_EACH + turn) * WARPS + warp) * LEVEL;
        Square<T> rows[MOST_SQUARES];

        if (top >= S.m)
            return;
#pragma unroll
        for (unsigned s = 0; s < MOST_SQUARES; s++) {
            const Patch<T> patch(S, top, s < squares ? s * LEVEL : S.n, LEVEL);

            rows[s].each([&](T &x, unsigned i, unsigned j) { x = patch.read(i, j); });
        }
        for (unsigned p = 0; p < panels; p++) {
            Sums<T, PANEL> sums([](unsigned, unsigned) { return whole_number<T>(0); });

#pragma unroll
            for (unsigned s = 0; s < MOST_SQUARES; s++) {
                if (s < squares)
                    sums.subtract(rows[s], factors[p * squares + s]);
            }
            __syncwarp();
            sums.store(results[warp]);
            __syncwarp();
            Patch<T>(Y, top, p * PANEL, PANEL).write(results[warp], false);
        }
    }
}

/* With so many columns the product takes far longer than the copy. */
static Status combine_by_gemm(Stream *stream, Tile S, Tile C, Tile Y)
{
    const dim_t height = min_dim(divide_up(CUDA_SPARE_BYTES, Y.n * type_size(Y.type)), Y.m);

    return with_workspace<char>(stream, tile_bytes(rows_from(Y, 0, height)), [&](char *memory) {
        Status status = status_ok;

        for (dim_t top = 0; top < Y.m && is_ok(status); top += height) {
            const dim_t count = min_dim(height, Y.m - top);
            const Tile product = tile_packed(Y.type, Y.n, count, memory);

            status = cuda_routines.gemm(stream, one, tile_transposed(C),
                                        tile_transposed(rows_from(S, top, count)), zero, product);
            if (is_ok(status))
                status = cuda_copy(stream, everything, product,
                                   tile_transposed(rows_from(Y, top, count)));
        }
        return status;
    });
}

Status cuda_combine(Stream *stream, Tile S, Tile C, Tile Y)
{
    constexpr size_t most_shared_bytes = 48 << 10; /* that any card gives unasked */
    const dim_t squares = divide_up(C.m, LEVEL);

    return with_element_type(S.type, [&](auto element) {
        using T = decltype(element);
        const size_t bytes = (WARPS + squares * divide_up(C.n, PANEL)) * sizeof(Level<T, PANEL>);

        if (squares > MOST_SQUARES || bytes > most_shared_bytes)
            return combine_by_gemm(stream, S, C, Y);
        combine_levels<<<blocks_for(S.m, LEVELS_EACH * WARPS * LEVEL), WARPS * WARP, bytes,
                         stream->queue>>>(Matrix<T>(S), Matrix<T>(C), Matrix<T>(Y));
        return launch_status();
    });
}
