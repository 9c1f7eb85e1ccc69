#include "bench/factors.h"

#include "base/elements.h"
#include "base/sparse.h"
#include "bench/parallel.h"

Factor with_trans(FLA_Trans trans, Factor M)
{
    if (transposes(trans)) {
        M.tile = tile_transposed(M.tile);
        M.band = band_transposed(M.band);
    }
    if (conjugates(trans))
        M.tile = tile_conjugated(M.tile);
    return M;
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

double multiply(Factor M, const Scalar *x, Scalar *y)
{
    const dim_t m = M.tile.m;

    for (dim_t i = 0; i < m; i++)
        y[i] = M.adds_identity && i < M.tile.n ? x[i] : zero;

    double squares = multiply_stored(M, x, y);

    if (M.mirror)
        squares += multiply_stored(other_triangle(M), x, y);
    return sqrt(squares + (M.adds_identity ? (double)min_dim(m, M.tile.n) : 0));
}

bool permute(Tile pivots, bool is_native, dim_t m, Scalar *y)
{
    const int *p = tile_address(pivots);

    for (long i = 0; i < (long)pivots.m; i++) {
        const long other = is_native ? i + p[i] : p[i] - 1L;
        const Scalar moved = y[i];

        if (other < i || other >= (long)m)
            return false;
        y[i] = y[other];
        y[other] = moved;
    }
    return true;
}

static Scalar product(Scalar a, Scalar x)
{
    return multiply_add(a, x, zero);
}

/* w := -inv(T) w, for an upper triangle with a real diagonal. */
static void solve_and_negate(Tile T, Scalar *w)
{
    for (dim_t j = T.n; j-- > 0;) {
        const double diagonal = tile_get(T, j, j).real;

        w[j] = (Scalar){-w[j].real / diagonal, -w[j].imag / diagonal};
        for (dim_t i = 0; i < j; i++)
            w[i] = multiply_add(tile_get(T, i, j), w[j], w[i]);
    }
}

/* y -= V inv(T) V^H y for one panel, or y -= v tau v^H y in LAPACK's form. */
static void reflect_by_panel(Tile panel, Tile T, bool is_native, Scalar *y, Scalar *w)
{
    const Factor V = {panel, triangle(FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG), true, 0};

    multiply(with_trans(FLA_CONJ_TRANSPOSE, V), y, w);
    if (is_native)
        solve_and_negate(T, w);
    else
        *w = product(minus_one, product(tile_get(T, 0, 0), *w));
    for (dim_t j = 0; j < panel.n; j++)
        y[j] = multiply_add(one, w[j], y[j]);
    multiply_stored(V, w, y);
}

void reflect(Tile V, Tile T, bool is_native, Scalar *y, Scalar *spare)
{
    const dim_t count = min_dim(V.m, V.n);

    for (dim_t panel = divide_up(count, T.m); panel-- > 0;) {
        const dim_t j = panel * T.m;
        const dim_t width = min_dim(T.m, count - j);

        reflect_by_panel(tile_part(V, j, j, V.m - j, width), tile_part(T, 0, j, width, width),
                         is_native, y + j, spare);
    }
}
