#include "backends/cpu/safe_diagonal.h"

#include "backends/cpu/cpu.h"
#include "base/elements.h"
#include "kernels/recursive.h"

static double part_at(const void *parts, bool single, dim_t k)
{
    return fabs(single ? (double)((const float *)parts)[k] : ((const double *)parts)[k]);
}

static inline bool leaves_range(FLA_Datatype type, const void *entries, dim_t count, dim_t step)
{
    const bool single = is_single(type);
    const double smallest = smallest_ordinary(single);
    const double largest = largest_ordinary(single);

    for (dim_t k = 0; k < count * step; k += step) {
        const double size =
            is_complex(type) ? part_at(entries, single, 2 * k) + part_at(entries, single, 2 * k + 1)
                             : part_at(entries, single, k);

        if (size < smallest || size > largest)
            return true;
    }
    return false;
}

/* Every solve runs this test, so each datatype gets a loop of its own. */
bool has_extreme_entry(FLA_Datatype type, const void *entries, dim_t count, dim_t step)
{
    switch (type) {
    case FLA_FLOAT:
        return leaves_range(FLA_FLOAT, entries, count, step);
    case FLA_DOUBLE:
        return leaves_range(FLA_DOUBLE, entries, count, step);
    case FLA_COMPLEX:
        return leaves_range(FLA_COMPLEX, entries, count, step);
    default:
        return leaves_range(FLA_DOUBLE_COMPLEX, entries, count, step);
    }
}

static dim_t half_of(Triangle A)
{
    return divide_up(A.tile.m, 2);
}

/* The diagonal of each half is tested again, so only the extreme entries need a division. */
Status safe_trsm(FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (A.tile.m > 1)
        return trsm_recursive(plain_routines.gemm, (TrsmLeaf){half_of(A), plain_routines.trsm},
                              NULL, side, alpha, A, B);
    tile_scale(everything, alpha, B);
    tile_divide(B, tile_get(A.tile, 0, 0));
    return status_ok;
}

static Status trsv_leaf(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile x)
{
    (void)side;
    (void)alpha;
    return plain_routines.trsv(stream, A, x);
}

void trsv_in_two(Triangle A, dim_t n1, Tile x)
{
    trsm_recursive(plain_routines.gemv, (TrsmLeaf){n1, trsv_leaf}, NULL, FLA_LEFT, one, A, x);
}

void safe_trsv(Triangle A, Tile x)
{
    if (A.tile.m > 1)
        trsv_in_two(A, half_of(A), x);
    else
        tile_divide(x, tile_get(A.tile, 0, 0));
}

/* One column of the band at a time. It is a row of op(A) if that is a transpose. */
void safe_tbsv(char trans, Triangle AB, Tile x)
{
    const bool lower = AB.uplo == FLA_LOWER_TRIANGULAR;
    const bool by_rows = trans != 'N';
    const Tile band = trans == 'C' ? tile_conjugated(AB.tile) : AB.tile;
    const dim_t k = band.m - 1;

    for (dim_t step = 0; step < x.m; step++) {
        const dim_t j = lower != by_rows ? step : x.m - 1 - step;
        const dim_t count = min_dim(k, lower ? x.m - 1 - j : j);
        const Tile beside = tile_part(band, lower ? 1 : k - count, j, count, 1);
        const Tile others = tile_part(x, lower ? j + 1 : j - count, 0, count, 1);
        const Tile own = tile_part(x, j, 0, 1, 1);

        if (by_rows && count > 0)
            plain_routines.gemv(NULL, minus_one, tile_transposed(beside), others, one, own);
        tile_divide(own, tile_get(band, lower ? 0 : k, j));
        if (!by_rows && count > 0)
            plain_routines.gemv(NULL, minus_one, beside, own, one, others);
    }
}

Status chol_leaf(Stream *stream, Triangle A, dim_t first_row, int *pivot)
{
    if (*pivot != FLA_SUCCESS)
        return status_ok;
    plain_routines.chol(stream, A, pivot);
    if (*pivot != FLA_SUCCESS)
        *pivot += (int)first_row;
    return status_ok;
}

Status safe_chol(Triangle A, int *pivot)
{
    return chol_recursive(&plain_routines, (CholLeaf){half_of(A), chol_leaf}, NULL, A, 0, pivot);
}
