/* Checks a result in O(n^2) operations, with code that shares nothing with any implementation. */
#include "bench/timing.h"

#include <stdatomic.h>

#include "base/noise.h"
#include "base/rounding.h"
#include "base/sparse.h"
#include "bench/parallel.h"

enum {
    TOLERATED_ROUNDINGS = 30 /* as in LAPACK's tests */
};

/* A matrix of an equation: a band of a tile, with the entries that are not stored. */
typedef struct Factor {
    Tile tile;
    Band band;
    bool adds_identity;
    FLA_Trans mirror; /* gives the other triangle; 0 if that is zero */
} Factor;

static Factor with_trans(FLA_Trans trans, Factor M)
{
    if (transposes(trans)) {
        M.tile = tile_transposed(M.tile);
        M.band = band_transposed(M.band);
    }
    if (conjugates(trans))
        M.tile = tile_conjugated(M.tile);
    return M;
}

static Factor factor_of(Structure structure, Tile tile, Case args)
{
    if (structure == GENERAL || structure == PANEL)
        return (Factor){tile, everything, false, 0};

    Factor M = {tile, band_of(args), args.diag == FLA_UNIT_DIAG, 0};

    if (structure == HERMITIAN_HALF)
        M.mirror = FLA_CONJ_TRANSPOSE;
    else if (structure == SYMMETRIC_HALF)
        M.mirror = FLA_TRANSPOSE;
    else if (structure == CHOLESKY_FACTOR && args.uplo == FLA_UPPER_TRIANGULAR)
        M = with_trans(FLA_CONJ_TRANSPOSE, M);
    return M;
}

/* One member of a result, and the index of its inputs. */
typedef struct Member {
    Tile X;
    dim_t input;
} Member;

static Factor factor_named(char name, const Workload *workload, Member member)
{
    const Operation *operation = workload->operation;
    const Case args = workload->args;

    if (name == 'A')
        return with_trans(args.trans,
                          factor_of(operation->a, a_as_square(workload, member.input), args));
    if (name == 'B')
        return with_trans(operation->a == ABSENT ? args.trans : FLA_NO_TRANSPOSE,
                          factor_of(operation->b, member_of(workload->B, member.input), args));
    return factor_of(operation->x, member.X, args);
}

/* Reads one factor. An equation on the right is that on the left, with every matrix transposed. */
static Factor read_factor(const char *text, const Workload *workload, Member member)
{
    const FLA_Trans side_trans =
        workload->args.side == FLA_RIGHT ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE;
    const Factor M = with_trans(side_trans, factor_named(*text, workload, member));

    return text[1] == '^' ? with_trans(text[2] == 'H' ? FLA_CONJ_TRANSPOSE : FLA_TRANSPOSE, M) : M;
}

static inline Scalar multiply_add(Scalar a, Scalar x, Scalar y)
{
    return (Scalar){y.real + (a.real * x.real - a.imag * x.imag),
                    y.imag + (a.real * x.imag + a.imag * x.real)};
}

typedef struct MatrixVector {
    Factor M;
    const Scalar *x;
    Scalar *y;
} MatrixVector;

/* y += M x in these rows, in the order of M's storage. Returns the sum of their squares. */
static double multiply_rows(const void *context, dim_t first, dim_t end)
{
    const MatrixVector in = *(const MatrixVector *)context;
    const Tile chunk = tile_part(in.M.tile, first, 0, end - first, in.M.tile.n);
    const Band chunk_band = band_from(in.M.band, first, 0);
    const bool by_rows = tile_runs_by_rows(chunk);
    const Tile M = by_rows ? tile_transposed(chunk) : chunk;
    const Band band = by_rows ? band_transposed(chunk_band) : chunk_band;
    const void *array = tile_address(M);
    Scalar *y = in.y + first;
    double squares = 0;

    for (long j = 0; j < (long)M.n; j++) {
        const long bottom = min(j + band.highest + 1, (long)M.m);
        Scalar dot = zero;

        for (long i = max(j + band.lowest, 0); i < bottom; i++) {
            Scalar a = value_in(M.type, array, (dim_t)i * M.rs + (dim_t)j * M.cs);

            a.imag = M.conj ? -a.imag : a.imag;
            squares += a.real * a.real + a.imag * a.imag;
            if (by_rows)
                dot = multiply_add(a, in.x[i], dot);
            else
                y[i] = multiply_add(a, in.x[j], y[i]);
        }
        if (by_rows)
            y[j] = multiply_add(one, dot, y[j]);
    }
    return squares;
}

/* y += the stored part of M times x. Returns the sum of its squares. */
static double multiply_stored(Factor M, const Scalar *x, Scalar *y)
{
    const dim_t per_row = min_dim(M.tile.n, (dim_t)(M.band.highest - M.band.lowest + 1));

    return parallel_sum(multiply_rows, &(MatrixVector){M, x, y}, M.tile.m, per_row);
}

static Factor other_triangle(Factor M)
{
    M = with_trans(M.mirror, M);
    if (M.band.lowest == 0)
        M.band.lowest = 1;
    else
        M.band.highest = -1;
    return M;
}

/* y := M x. Returns the Frobenius norm of M. */
static double multiply(Factor M, const Scalar *x, Scalar *y)
{
    const dim_t m = M.tile.m;

    for (dim_t i = 0; i < m; i++)
        y[i] = M.adds_identity ? x[i] : zero;

    double squares = multiply_stored(M, x, y);

    if (M.mirror)
        squares += multiply_stored(other_triangle(M), x, y);
    return sqrt(squares + (M.adds_identity ? (double)m : 0));
}

/*
 * y := one side of the equation times the signs, with `spare` as long as y. A side with no factors
 * is the identity. Returns the product of the norms.
 */
static double probe(const char *side, const Workload *workload, Member member, dim_t length,
                    Scalar *y, Scalar *spare)
{
    double norms = 1;

    for (dim_t i = 0; i < length; i++)
        y[i] = uniform(0, UINT64_MAX / 2 + i) < 0 ? minus_one : one;
    for (size_t k = strcspn(side, "="); k-- > 0;) {
        if (!strchr("ABX", side[k]))
            continue;
        memcpy(spare, y, length * sizeof *y);
        norms *= multiply(read_factor(side + k, workload, member), spare, y);
    }
    return norms;
}

/* `vectors` has room for three of that length. */
static double member_error(const Workload *workload, Member member, Scalar *vectors, dim_t length)
{
    const char *equation = workload->operation->equation;
    Scalar *y = vectors;
    Scalar *z = vectors + length;
    const double norms = probe(equation, workload, member, length, y, z + length);
    double residual = 0;

    probe(strchr(equation, '=') + 1, workload, member, length, z, z + length);
    for (dim_t i = 0; i < workload->args.n; i++)
        residual = hypot(residual, hypot(y[i].real - z[i].real, y[i].imag - z[i].imag));
    if (!isfinite(residual) || !isfinite(norms))
        return NAN;
    return residual == 0 ? 0 : residual / norms;
}

typedef struct Result {
    const Workload *workload;
    Tile X;
    atomic_bool *lacks_memory;
} Result;

/* A member with the inputs and the bits of an earlier one has its error too, and is passed over. */
static double worst_error(const void *context, dim_t first, dim_t end)
{
    const Result result = *(const Result *)context;
    const Case args = result.workload->args;
    const dim_t period = distinct_members(args);
    const dim_t length = max_dim(args.n, args.rhs);
    Scalar *vectors = calloc(3 * length, sizeof *vectors);
    double worst = 0;

    if (!vectors) {
        *result.lacks_memory = true;
        return NAN;
    }
    for (dim_t k = first; k < end; k++) {
        const Member member = {member_of(result.X, k), k % period};
        const Tile earlier = member_of(result.X, member.input);

        if (k < period ||
            memcmp(tile_address(member.X), tile_address(earlier), tile_bytes(earlier)) != 0)
            worst = larger_or_nan(worst, member_error(result.workload, member, vectors, length));
    }
    free(vectors);
    return worst;
}

Status backward_error(const Workload *workload, Tile X, double *error)
{
    atomic_bool lacks_memory = false;

    *error = parallel_max(worst_error, &(Result){workload, X, &lacks_memory},
                          members_of(workload->args), X.m * X.n);
    return lacks_memory ? (Status){FLA_OUT_OF_MEMORY, "there is no memory to check the result"}
                        : status_ok;
}

double tolerated_error(const Workload *workload)
{
    const Case args = workload->args;
    const double roundoff = epsilon(args.type) / 2;

    /* The bound is for sums of n terms. A panel wider than n has longer sums. */
    return TOLERATED_ROUNDINGS * roundoff * sqrt(fmax((double)args.rhs / (double)args.n, 1));
}
