/* The BLAS routines. */
#include "base/elements.h"
#include "netlib/routines.h"

void netlib_trxm(FortranCall *call, StepKind kind, char side, char uplo, char trans, char diag,
                 int64_t m, int64_t n, const void *alpha, const void *a, int64_t lda, void *b,
                 int64_t ldb)
{
    const FLA_Side from = read_side(call, 1, side);
    const Case is = read_case(call, 2, uplo, trans, diag);
    const dim_t height = read_size(call, 5, m);
    const dim_t width = read_size(call, 6, n);
    const dim_t order = from == FLA_LEFT ? height : width;
    const Tile A = read_matrix(call, 8, order, order, a, lda);
    const Step step = {kind, is, &A, from, .alpha = alpha};

    read_output(call, 10, everything, height, width, b, ldb);

    /* With alpha = 0 there need be no A at all, which the library would refuse. */
    if (!a && !call->illegal && !tile_is_empty(call->given) &&
        is_zero(tile_get(step_alpha(&step, call->type), 0, 0)))
        tile_fill(everything, zero, call->given);
    else
        call_run(call, &step);
}

void netlib_trxv(FortranCall *call, StepKind kind, char uplo, char trans, char diag, int64_t n,
                 const void *a, int64_t lda, void *x, int64_t incx)
{
    const Case is = read_case(call, 1, uplo, trans, diag);
    const dim_t order = read_size(call, 4, n);
    const Tile A = read_matrix(call, 5, order, order, a, lda);

    read_output_vector(call, 7, order, x, incx);
    call_run(call, &(Step){kind, is, .A = &A});
}

/* Without the diagonals that lie wholly outside the matrix. */
static Tile band_within_matrix(FLA_Uplo uplo, Tile AB)
{
    const dim_t diagonals = min_dim(AB.m, AB.n);

    return tile_part(AB, uplo == FLA_LOWER_TRIANGULAR ? 0 : AB.m - diagonals, 0, diagonals, AB.n);
}

void netlib_tbsv(FortranCall *call, char uplo, char trans, char diag, int64_t n, int64_t k,
                 const void *a, int64_t lda, void *x, int64_t incx)
{
    const Case is = read_case(call, 1, uplo, trans, diag);
    const dim_t order = read_size(call, 4, n);
    const dim_t diagonals = read_size(call, 5, k) + 1;
    const Tile AB = band_within_matrix(is.uplo, read_matrix(call, 6, diagonals, order, a, lda));

    read_output_vector(call, 8, order, x, incx);
    call_run(call, &(Step){TBSV, is, .A = &AB});
}
