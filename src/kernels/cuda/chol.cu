/* Cholesky of a block small enough for one thread per element. */
#include "kernels/cuda/elements.cuh"

constexpr unsigned ORDER = CUDA_CHOL_ORDER;

/* Each thread keeps its element in a register; column k reaches the others through shared memory.
 */
template <typename T>
static __global__ void __launch_bounds__(ORDER *ORDER)
    factor_lower(Matrix<T> A, int first_row, int *pivot)
{
    __shared__ T columns[ORDER][ORDER];
    const unsigned i = threadIdx.x;
    const unsigned j = threadIdx.y;
    const bool is_mine = j <= i && i < A.m;
    T a = A(is_mine ? i : 0, is_mine ? j : 0);

    for (unsigned k = 0; k < A.m; k++) {
        if (j == k)
            columns[k][i] = a;
        __syncthreads();

        const auto square = real_part(columns[k][k]);

        /* Every thread sees the same pivot, so all leave together. A NaN fails too. */
        if (!(square > 0)) {
            if (i == 0 && j == 0 && *pivot == FLA_SUCCESS)
                *pivot = first_row + static_cast<int>(k);
            break;
        }

        const auto root = sqrt(square);

        if (j == k && i == k)
            set_to_real(a, root);
        else if (j == k)
            a = a / root;
        else if (j > k && is_mine)
            a = a - times(columns[k][i] / root, conjugate(columns[k][j] / root));
    }
    if (is_mine)
        A(i, j) = a;
}

Status cuda_small_chol(Stream *stream, Triangle A, dim_t first_row, int *pivot)
{
    const Tile lower = A.uplo == FLA_LOWER_TRIANGULAR ? A.tile : tile_transposed(A.tile);

    return launch_typed(lower.type, [&](auto element) {
        factor_lower<<<1, dim3(ORDER, ORDER), 0, stream->queue>>>(
            Matrix<decltype(element)>(lower), static_cast<int>(first_row), pivot);
    });
}
