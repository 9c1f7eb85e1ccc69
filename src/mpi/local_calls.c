#include "mpi/local_calls.h"

#include "base/elements.h"

/* These objects last until the end of the enclosing block. */
#define OBJECT(tile)        object_of(tile, &(Base){0})
#define SCALAR(value, like) scalar_object(value, (like).type, &(Number){0}, &(Base){0})

static FLA_Obj object_of(Tile tile, Base *base)
{
    return object_over(tile_is_empty(tile) ? tile_packed(tile.type, tile.m, tile.n, NULL) : tile,
                       base);
}

static FLA_Obj scalar_object(Scalar value, FLA_Datatype type, Number *number, Base *base)
{
    *number = number_as(type, value);
    return object_over(tile_packed(type, 1, 1, number), base);
}

static FLA_Trans conjugation_of(Tile tile)
{
    return tile.conj ? FLA_CONJ_NO_TRANSPOSE : FLA_NO_TRANSPOSE;
}

FLA_Error local_gemm(const void *arguments)
{
    const LocalCall *call = arguments;
    const Tile A = call->A.local;
    const Tile B = call->B.local;
    const Tile C = call->C.local;

    if (tile_is_empty(C))
        return FLA_SUCCESS;
    return FLA_Gemm(conjugation_of(A), conjugation_of(B), SCALAR(call->arguments.alpha, C),
                    OBJECT(A), OBJECT(B), SCALAR(call->arguments.beta, C), OBJECT(C));
}

/* The call for the m by n part of C that starts at (i, j). */
static LocalCall part_of_call(const LocalCall *call, dim_t i, dim_t j, dim_t m, dim_t n)
{
    const dim_t k = length_of(call->A, COLUMNS);

    return (LocalCall){call->arguments, view_part(call->A, i, 0, m, k),
                       view_part(call->B, 0, j, k, n), view_part(call->C, i, j, m, n)};
}

static Intersection diagonal_of(DistributedView C)
{
    return intersect(C.axes[ROWS], C.place, C.axes[COLUMNS], C.place);
}

/* The edge of a block near the middle, or else the middle. */
static dim_t middle_of(Cyclic axis)
{
    const dim_t middle = axis.length / 2;
    const dim_t past_edge = (axis.skipped + middle) % axis.block;
    const dim_t next_edge = middle + axis.block - past_edge;

    if (past_edge < middle)
        return middle - past_edge;
    return next_edge < axis.length ? next_edge : middle;
}

/* A rank's share of a triangle is a staircase. It is halved until its rows are its columns. */
FLA_Error local_herk(const void *arguments)
{
    const LocalCall *call = arguments;
    const Arguments *given = &call->arguments;
    const Tile C = call->C.local;
    const dim_t m = length_of(call->C, ROWS);
    const dim_t n = length_of(call->C, COLUMNS);

    if (tile_is_empty(C))
        return FLA_SUCCESS;
    if (m == n && C.m == C.n && count_common(diagonal_of(call->C)) == C.m)
        return (given->symmetry == HERMITIAN ? FLA_Herk : FLA_Syrk)(
            FLA_LOWER_TRIANGULAR, conjugation_of(call->A.local), SCALAR(given->alpha, C),
            OBJECT(call->A.local), SCALAR(given->beta, C), OBJECT(C));

    const dim_t h = m > n ? n : middle_of(call->C.axes[COLUMNS]);
    const LocalCall top = part_of_call(call, 0, 0, h, h);
    const LocalCall below = part_of_call(call, h, 0, m - h, h);
    const LocalCall rest = part_of_call(call, h, h, m - h, n - h);
    FLA_Error status = local_herk(&top);

    if (status == FLA_SUCCESS)
        status = local_gemm(&below);
    return status == FLA_SUCCESS ? local_herk(&rest) : status;
}

static FLA_Error update(__typeof__(FLA_Trsm) *function, const LocalCall *call)
{
    const Arguments *given = &call->arguments;
    const Tile C = call->C.local;

    return function(FLA_LEFT, given->uplo, conjugation_of(call->A.local), given->diag,
                    SCALAR(given->alpha, C), OBJECT(call->A.local), OBJECT(C));
}

FLA_Error local_trsm(const void *arguments)
{
    return update(FLA_Trsm, arguments);
}

FLA_Error local_trmm(const void *arguments)
{
    return update(FLA_Trmm, arguments);
}

static FLA_Error in_whole_matrix(const LocalCall *call, FLA_Error status)
{
    return status < 0 ? status : status + (FLA_Error)call->arguments.first_row;
}

FLA_Error local_chol(const void *arguments)
{
    const LocalCall *call = arguments;

    return in_whole_matrix(call, FLA_Chol(call->arguments.uplo, OBJECT(call->C.local)));
}

FLA_Error local_trinv(const void *arguments)
{
    const LocalCall *call = arguments;

    return in_whole_matrix(
        call, FLA_Trinv(call->arguments.uplo, call->arguments.diag, OBJECT(call->C.local)));
}

FLA_Error local_ttmm(const void *arguments)
{
    const LocalCall *call = arguments;

    return FLA_Ttmm(call->arguments.uplo, OBJECT(call->C.local));
}

FLA_Error local_search(const void *arguments)
{
    const LocalCall *call = arguments;
    Intersection diagonal = diagonal_of(call->C);

    for (Run run; next_run(&diagonal, &run);) {
        const FLA_Error row = tile_first_zero_pivot(
            tile_part(call->C.local, run.at[IN_SOURCE], run.at[IN_TARGET], run.count, run.count));

        if (row != FLA_SUCCESS)
            return in_whole_matrix(call, row + (FLA_Error)run.first);
    }
    return FLA_SUCCESS;
}

FLA_Error try_local_call(void)
{
    const Tile like = {.type = FLA_FLOAT};

    return FLA_Ttmm(FLA_LOWER_TRIANGULAR, SCALAR(one, like));
}
