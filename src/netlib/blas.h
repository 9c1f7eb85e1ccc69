/* The BLAS routines. */
#ifndef TRIFLAME_NETLIB_BLAS_H
#define TRIFLAME_NETLIB_BLAS_H

#include "base/elements.h"
#include "netlib/call.h"

/* side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb */
static inline void netlib_trxm(FortranCall *call)
{
    const FLA_Side side = read_choice(call, 1, 'L', 'R') ? FLA_LEFT : FLA_RIGHT;
    const dim_t height = read_size(call, 5);
    const dim_t width = read_size(call, 6);
    const dim_t order = side == FLA_LEFT ? height : width;
    const Tile A = read_matrix(call, 8, order, order);
    const Step step = {call->kind, read_case(call, 2), &A, side, .alpha = address_at(call, 7)};

    read_output(call, 10, everything, height, width);

    /* With alpha = 0 there need be no A at all, which the library would refuse. */
    if (!A.memory && !call->illegal && !tile_is_empty(call->output.tile) &&
        is_zero(tile_get(step_alpha(&step, call->type), 0, 0)))
        tile_fill(everything, zero, call->output.tile);
    else
        call_run(call, &step);
    call_end(call);
}

/* Such a call has nothing to report. */
static inline bool is_short_trmv(const FortranCall *call, const Tile *A)
{
    const Output *x = &call->output;

    return call->kind == TRMV && !call->illegal && A->m > 0 && A->m <= LONGEST_SHORT_TRMV &&
           A->memory && x->tile.memory && !x->is_reversed && is_log_off && loops_are_unhindered();
}

/* uplo, trans, diag, n, a, lda, x, incx */
static inline void netlib_trxv(FortranCall *call)
{
    const dim_t order = read_size(call, 4);
    const Tile A = read_matrix(call, 5, order, order);
    const Case is = read_case(call, 1);

    read_output_vector(call, 7, order);
    if (USUALLY(is_short_trmv(call, &A))) {
        short_trmv(is, &A, &call->output.tile);
        return;
    }
    call_run(call, &(Step){call->kind, is, .A = (Tile[]){A}});
    call_end(call);
}

/* Leaves out the diagonals that lie wholly outside the matrix. */
static inline Tile band_within_matrix(FLA_Uplo uplo, Tile AB)
{
    const dim_t diagonals = min_dim(AB.m, AB.n);

    return tile_part(AB, uplo == FLA_LOWER_TRIANGULAR ? 0 : AB.m - diagonals, 0, diagonals, AB.n);
}

/* uplo, trans, diag, n, k, a, lda, x, incx */
static inline void netlib_tbsv(FortranCall *call)
{
    const Case is = read_case(call, 1);
    const dim_t order = read_size(call, 4);
    const dim_t diagonals = read_size(call, 5) + 1;
    const Tile AB = band_within_matrix(is.uplo, read_matrix(call, 6, diagonals, order));

    read_output_vector(call, 8, order);
    call_run(call, &(Step){TBSV, is, .A = &AB});
    call_end(call);
}

#endif
