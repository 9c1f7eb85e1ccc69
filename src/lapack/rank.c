#include "lapack/rank.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "lapack/lapack.h"
#include "supermatrix/exec/memory_space.h"

enum {
    POWER_STEPS = 6,
    THRESHOLD_STEP = 8
};

typedef FLA_Error VectorUpdate(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);

/* The usual max(m, n) eps. Without a cap, no float matrix of millions of rows would pass. */
static double tolerance_for(FLA_Obj V)
{
    const double eps = epsilon(V.base->datatype);

    return fmin((double)scalar_rows(V) * eps, sqrt(eps));
}

/* In the 1-norm. */
static double rcond_of(Check *check, FLA_Obj R)
{
    double rcond = 0;

    keep(check,
         FLA_Triangular_rcond(is_transposed(R) ? lower : upper, trans_of(R), nonunit, unflagged(R),
                              object_over(tile_packed(FLA_DOUBLE, 1, 1, &rcond), &(Base){0})));
    return rcond;
}

/* The 2-norm of R or of its inverse, by the power method. Infinite or NaN if that overflows. */
static double estimate_norm(Check *check, VectorUpdate *update, Tile R, Tile x)
{
    double norm = 0;

    fill_with_noise(x, 1, 0);
    for (int step = 0; step < POWER_STEPS && isfinite(norm) && !failed(check); step++) {
        normalize_columns(x);
        keep(check, update(upper, step % 2 ? FLA_CONJ_TRANSPOSE : FLA_NO_TRANSPOSE, nonunit,
                           object_over(R, &(Base){0}), object_over(x, &(Base){0})));
        norm = column_norm(x);
    }
    return norm;
}

/* Reflects column j of A onto its first row, and the rest of A with it. Then clears that column. */
static void eliminate_column(Check *check, Tile A, dim_t j)
{
    Number room;
    Base bases[2];
    const FLA_Obj tau = object_over(tile_packed(A.type, 1, 1, &room), &bases[0]);
    const FLA_Obj whole = object_over(A, &bases[1]);
    const FLA_Obj x2 = part(whole, 1, j, A.m - 1, 1);
    const dim_t firsts[] = {0, j + 1};
    const dim_t counts[] = {j, A.n - j - 1};

    keep(check, FLA_Househ2_UT(FLA_LEFT, part(whole, 0, j, 1, 1), x2, tau));
    for (int k = 0; k < 2 && A.m > 1 && !failed(check); k++)
        keep(check, FLA_Apply_H2_UT(FLA_LEFT, tau, x2, part(whole, 0, firsts[k], 1, counts[k]),
                                    part(whole, 1, firsts[k], A.m - 1, counts[k])));
    tile_fill(everything, zero, tile_columns(A, j, 1));
}

/*
 * QR with column pivoting, until no column has more than `least` left. A sweep takes the columns
 * above its threshold in their order, so that the reflectors stay as short as the triangle allows.
 */
static dim_t count_independent_columns(Check *check, Tile R, double least)
{
    dim_t rank = 0;
    dim_t end = 0; /* of the rows that reflectors have mixed */
    double threshold = 1;

    while (threshold > least && !failed(check)) {
        threshold = fmax(threshold / THRESHOLD_STEP, least);
        for (dim_t j = 0; j < R.n && rank < R.n && !failed(check); j++) {
            const Tile rest = tile_part(R, rank, 0, max_dim(end, j + 1) - rank, R.n);

            if (rest.m > 0 && column_norm(tile_columns(rest, j, 1)) > threshold) {
                eliminate_column(check, rest, j);
                end = rank++ + rest.m;
            }
        }
    }
    return rank;
}

/* R is a copy on the host, and x has room for one of its columns. */
static dim_t rank_of(Check *check, Tile R, Tile x, double tolerance)
{
    tile_fill(triangle(lower, FLA_UNIT_DIAG), zero, R);
    normalize_columns(R);
    if (rcond_of(check, object_over(R, &(Base){0})) >= tolerance)
        return R.n;

    const double least = tolerance * fmax(estimate_norm(check, FLA_Trmv, R, x), 1);

    if (least * estimate_norm(check, FLA_Trsv, R, x) <= 1)
        return R.n;
    return min_dim(count_independent_columns(check, R, least), R.n - 1);
}

/* Most matrices pass quickly, unscaled and where they lie: scaling cannot make them much worse. */
void check_full_rank(Check *check, FLA_Obj V, FLA_Obj R)
{
    if (failed(check) || rcond_of(check, R) >= tolerance_for(V) || failed(check))
        return;

    const dim_t n = R.n;
    const Tile room = allocate_tile(check, R.base->datatype, n, n + 1, "a copy of the triangle");
    const Tile copy = tile_columns(room, 0, n);

    if (!failed(check))
        space_get(space_of(check, R), tile_of(R), object_over(copy, &(Base){0}));

    const dim_t rank =
        failed(check) ? n : rank_of(check, copy, tile_columns(room, n, 1), tolerance_for(V));

    if (rank < n)
        refuse(check, FLA_RANK_DEFICIENT, "A is %lu by %lu, but has rank %lu to working precision",
               scalar_rows(unflagged(V)), scalar_columns(unflagged(V)), rank);
    free(room.memory);
}
