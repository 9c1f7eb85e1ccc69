/* The Cholesky factor of a band that is too narrow for blocks, one column after another. */
#include "backends/cpu/strided.h"
#include "kernels/banded.h"

#define TYPED_LOOPS "backends/cpu/band_chol_typed.h"
#include "base/each_type.h"

/* The matrix that band storage holds, transposed if that makes it lower. */
static Strided as_lower_matrix(FLA_Uplo uplo, Tile AB)
{
    const bool is_upper = uplo == FLA_UPPER_TRIANGULAR;
    Strided A = strided_view(&AB, is_upper, false);

    A.down = labs(A.down);
    A.across -= A.down;
    return is_upper ? strided_transposed(A, false) : A;
}

static Status run(const KernelContext *context, const void *given, const Tile tiles[])
{
    static FLA_Error (*const loops[])(Strided, long, long) = {factor_s, factor_d, factor_c,
                                                              factor_z};
    const Arguments *arguments = given;
    const Tile AB = tiles[0];

    *context->pivot = loops[type_index(AB.type)](as_lower_matrix(arguments->uplo, AB), (long)AB.n,
                                                 (long)AB.m - 1);
    return status_ok;
}

const Kernel narrow_band_chol_kernel = {
    .name = "band chol",
    OPERANDS(READ_WRITE),
    .has_pivots = true,
    .needs_host = true,
    .multiplications = area_of_first,
    .run = run,
};
