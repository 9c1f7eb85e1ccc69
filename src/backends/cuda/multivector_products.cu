/* The dense products of multivectors: inner products, and linear combinations in place. */
#include "backends/cuda/handles.h"
#include "backends/cuda/products.cuh"
#include "backends/cuda/reductions.cuh"

constexpr dim_t MOST_SLABS = 512;

static Tile rows_from(Tile A, dim_t first, dim_t count)
{
    return tile_part(A, first, 0, count, A.n);
}

/* Computes S^H Y for each of a number of row blocks, and stores the results one after another. */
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

constexpr unsigned PANEL = 8;          /* the columns of Y that a warp forms at a time */
constexpr unsigned MOST_FRAGMENTS = 5; /* of S, in a warp's registers */
constexpr unsigned WARPS = 4;
constexpr unsigned TILES_PER_WARP = 4; /* that a warp takes in turn */

/* A warp holds all of its rows of S before it writes any of Y. The block keeps -C in its memory. */
template <typename T>
static __global__ void __launch_bounds__(WARPS *WARP, 3)
    combine_levels(Matrix<T> S, Matrix<T> C, Matrix<T> Y)
{
    const unsigned fragments = (static_cast<unsigned>(C.m) + WARP_ROWS - 1) / WARP_ROWS;
    const unsigned panels = (static_cast<unsigned>(C.n) + PANEL - 1) / PANEL;
    const unsigned warp = threadIdx.x / WARP;
    auto *results = static_cast<SharedTile<T, PANEL> *>(dynamic_shared_memory());
    SharedTile<T, PANEL> *factors = results + WARPS;

    S.cs = Y.cs = 1; /* so that the compiler knows */
    for (unsigned k = 0; k < panels * fragments; k++) {
        const GlobalTile<T> patch(C, k % fragments * WARP_ROWS, k / fragments * PANEL, PANEL);
        const unsigned i = threadIdx.x / PANEL;
        const unsigned j = threadIdx.x % PANEL;

        static_assert(WARPS * WARP == WARP_ROWS * PANEL, "a thread for each element");
        factors[k].at[i][j] = whole_number<T>(0) - patch.read(i, j);
    }
    __syncthreads();
    for (unsigned turn = 0; turn < TILES_PER_WARP; turn++) {
        const unsigned top = ((blockIdx.x * TILES_PER_WARP + turn) * WARPS + warp) * WARP_ROWS;
        Fragment<T> rows[MOST_FRAGMENTS];

        if (top >= S.m)
            return;
#pragma unroll
        for (unsigned s = 0; s < MOST_FRAGMENTS; s++) {
            const GlobalTile<T> patch(S, top, s < fragments ? s * WARP_ROWS : S.n, WARP_ROWS);

            rows[s].each([&](T &x, unsigned i, unsigned j) { x = patch.read(i, j); });
        }
        for (unsigned p = 0; p < panels; p++) {
            Sums<T, PANEL> sums([](unsigned, unsigned) { return whole_number<T>(0); });

#pragma unroll
            for (unsigned s = 0; s < MOST_FRAGMENTS; s++) {
                if (s < fragments)
                    sums.subtract(rows[s], factors[p * fragments + s]);
            }
            __syncwarp();
            sums.store(results[warp]);
            __syncwarp();
            GlobalTile<T>(Y, top, p * PANEL, PANEL).write(results[warp], false);
        }
    }
}

/* With so many columns the product takes far longer than the copy. */
static Status combine_by_gemm(Stream *stream, Tile S, Tile C, Tile Y)
{
    const dim_t height = min_dim(divide_up(CUDA_WORKSPACE_BYTES, Y.n * type_size(Y.type)), Y.m);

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
    constexpr size_t most_shared_bytes = 48 << 10; /* that every card allows by default */
    const dim_t fragments = divide_up(C.m, WARP_ROWS);

    return with_element_type(S.type, [&](auto element) {
        using T = decltype(element);
        const size_t bytes =
            (WARPS + fragments * divide_up(C.n, PANEL)) * sizeof(SharedTile<T, PANEL>);

        if (fragments > MOST_FRAGMENTS || bytes > most_shared_bytes)
            return combine_by_gemm(stream, S, C, Y);
        combine_levels<<<blocks_for(S.m, TILES_PER_WARP * WARPS * WARP_ROWS), WARPS * WARP, bytes,
                         stream->queue>>>(Matrix<T>(S), Matrix<T>(C), Matrix<T>(Y));
        return launch_status();
    });
}
