/* The LAPACK routines for general matrices. */
#ifndef TRIFLAME_NETLIB_GENERAL_H
#define TRIFLAME_NETLIB_GENERAL_H

#include "netlib/call.h"

enum {
    ADVISED_COLUMNS = 32 /* of workspace. They are for the next LAPACK, if a call falls to it. */
};

static inline Step step_on_pivots(FortranCall *call, StepKind kind, int position, dim_t count)
{
    require(call, position, count == 0 || address_at(call, position));
    return (Step){kind, .is_ilp64 = call->host.is_ilp64, .ipiv = address_at(call, position)};
}

/* As LAPACK does not look at them, they are blamed only if all else is in order. */
static inline void check_pivots(FortranCall *call, int position, const Step *step, dim_t order)
{
    for (dim_t i = 0; i < order && !call->illegal; i++)
        require(call, position, pivot_row(step, i) < order);
}

/* A length that is too large to be exact in a float is rounded up. */
static inline void write_advice(FLA_Datatype type, dim_t columns, void *work)
{
    const double length = columns < 1 << FLT_MANT_DIG
                              ? (double)(long)max_dim(ADVISED_COLUMNS * columns, 1)
                              : (double)columns * (1 + 2 * FLT_EPSILON);

    for (int part = 0; part <= is_complex(type); part++) {
        if (is_single(type))
            ((float *)work)[part] = part == 0 ? (float)length : 0;
        else
            ((double *)work)[part] = part == 0 ? length : 0;
    }
}

/*
 * The array is at this position, and its length at the next. It needs a number for each column of
 * an output that is not empty. A length of -1 asks only for advice, and the step does not run.
 */
static inline void run_with_work(FortranCall *call, int position, Step *step)
{
    const dim_t columns = tile_is_empty(call->output.tile) ? 0 : call->output.tile.n;
    const int64_t length = integer_at(call, position + 1);

    step->work = address_at(call, position);
    step->lwork = address_at(call, position + 1);
    require(call, position, step->work);
    require(call, position + 1, length == -1 || length >= (int64_t)max_dim(columns, 1));
    if (length != -1 && step->kind == LU_INVERSE)
        check_pivots(call, position - 1, step, columns);
    if (length != -1)
        call_run(call, step);
    if (!call->illegal)
        write_advice(call->type, columns, step->work);
}

/* m, n, a, lda, ipiv, info */
static inline void netlib_getrf(FortranCall *call)
{
    const dim_t height = read_size(call, 1);
    const dim_t width = read_size(call, 2);
    const Step step = step_on_pivots(call, LU, 5, min_dim(height, width));

    read_output(call, 3, everything, height, width);
    call_run(call, &step);
    call_end(call);
}

/* trans, n, nrhs, a, lda, ipiv, b, ldb, info */
static inline void netlib_getrs(FortranCall *call)
{
    const dim_t order = read_size(call, 2);
    const dim_t sides = read_size(call, 3);
    const dim_t pivots = sides > 0 ? order : 0;
    const Tile A = read_matrix(call, 4, order, order);
    Step step = step_on_pivots(call, LU_SOLVE, 6, pivots);

    step.is.trans = read_trans(call, 1);
    step.A = &A;
    read_output(call, 7, everything, order, sides);
    check_pivots(call, 6, &step, pivots);
    call_run(call, &step);
    call_end(call);
}

/* n, nrhs, a, lda, ipiv, b, ldb, info */
static inline void netlib_gesv(FortranCall *call)
{
    const dim_t order = read_size(call, 1);
    const Tile A = read_matrix(call, 3, order, order);
    const Tile B = read_matrix(call, 6, order, read_size(call, 2));
    Step step = step_on_pivots(call, LU, 5, order);

    require(call, 6, B.memory || tile_is_empty(B));
    read_output(call, 3, everything, order, order);
    call_run(call, &step);
    step.kind = LU_SOLVE;
    step.is.trans = FLA_NO_TRANSPOSE;
    step.A = &A;
    read_output(call, 6, everything, B.m, B.n);
    call_run(call, &step);
    call_end(call);
}

/* n, a, lda, ipiv, work, lwork, info */
static inline void netlib_getri(FortranCall *call)
{
    const dim_t order = read_size(call, 1);
    Step step = step_on_pivots(call, LU_INVERSE, 4, integer_at(call, 6) == -1 ? 0 : order);

    read_output(call, 2, everything, order, order);
    run_with_work(call, 5, &step);
    call_end(call);
}

/* m, n, a, lda, tau, work, lwork, info */
static inline void netlib_geqrf(FortranCall *call)
{
    const dim_t height = read_size(call, 1);
    const dim_t width = read_size(call, 2);
    Step step = {QR, .is_ilp64 = call->host.is_ilp64, .tau = address_at(call, 5)};

    read_output(call, 3, everything, height, width);
    require(call, 5, step.tau || height == 0 || width == 0 || integer_at(call, 7) == -1);
    run_with_work(call, 6, &step);
    call_end(call);
}

#endif
