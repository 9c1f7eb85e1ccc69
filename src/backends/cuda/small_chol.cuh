/* Cholesky of 16 rows by one warp, as A = U^H U. */
#ifndef TRIFLAME_BACKENDS_CUDA_SMALL_CHOL_CUH
#define TRIFLAME_BACKENDS_CUDA_SMALL_CHOL_CUH

#include "backends/cuda/products.cuh"

/*
 * Each lane turns a column of A into that of U. The first 16 lanes have those of the diagonal
 * square, and the others any columns. Each row of the square is shared through `rows` before it is
 * scaled, so that the pivots end up on its diagonal.
 */
template <typename T>
static __device__ __forceinline__ void factor_columns(T (&u)[WARP_ROWS],
                                                      SharedTile<T, WARP_ROWS> &rows)
{
#pragma unroll
    for (unsigned k = 0; k < WARP_ROWS; k++) {
        if (this_lane() < WARP_ROWS)
            rows.at[k][this_lane()] = u[k];
        __syncwarp();

        const RealOf<T> scale = reciprocal_root(real_part(rows.at[k][k]));

        u[k] = u[k] * scale;
#pragma unroll
        for (unsigned i = k + 1; i < WARP_ROWS; i++)
            subtract_product(u[i], conjugate(rows.at[k][i]), u[k] * scale);
    }
}

/*
 * Reports the first of `count` rows whose pivot is not positive. Lane i has the pivot of row i. The
 * report is in host memory. Later rows fail too, but only after they have seen these.
 */
template <typename Real>
static __device__ __forceinline__ void check_pivots(Real pivot, unsigned count, unsigned first_row,
                                                    volatile int *report)
{
    const unsigned failures = __ballot_sync(WHOLE_WARP, this_lane() < count && !(pivot > 0));

    if (failures == 0)
        return;
    if (this_lane() == 0 && *report == FLA_SUCCESS)
        *report = static_cast<int>(first_row + __ffs(failures) - 1);
    __threadfence_system();
    __syncwarp();
}

#endif
