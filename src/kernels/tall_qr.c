#include "kernels/tall_qr.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/rounding.h"
#include "kernels/reflectors.h"
#include "kernels/triangular_factor.h"

enum {
    STRIP = 64 /* of a triangle, so that work on two triangles skips most of the zeros */
};

/* Within this of the identity, a Gram matrix has a condition number of at most 3. */
static const double most_skew = 0.5;

static Triangle upper_of(Tile A)
{
    return (Triangle){A, FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG};
}

static Triangle lower_of(FLA_Diag diag, Tile A)
{
    return (Triangle){A, FLA_LOWER_TRIANGULAR, diag};
}

static Band band_of(Triangle A)
{
    return triangle(A.uplo, A.diag);
}

static Tile column_from_diagonal(Tile A, dim_t j)
{
    return tile_part(A, j, j, A.m - j, 1);
}

/* False if a column's squares have overflowed, or have lost digits to underflow. */
static bool find_lengths(Tile G, dim_t rows, double lengths[])
{
    const double least = (double)rows * (is_single(G.type) ? FLT_MIN : DBL_MIN) / epsilon(G.type);

    for (dim_t j = 0; j < G.n; j++) {
        const double squares = tile_get(G, j, j).real;

        if (!(squares >= least && squares <= largest_number(G.type) / 4))
            return false;
        lengths[j] = sqrt(squares);
    }
    return true;
}

/* G's squared distance from the identity, in the Frobenius norm, for columns of unit length. */
static double squared_skew(Tile G, const double lengths[])
{
    Scalar run[RUN_LENGTH];
    double sum = 0;

    for (dim_t j = 0; j < G.n; j++) {
        for (dim_t i = j + 1; i < G.m; i += RUN_LENGTH) {
            tile_get_run(G, i, j, run);
            for (dim_t k = 0; k < run_length(G, i); k++) {
                const Scalar cosine = scalar_times(1 / (lengths[i + k] * lengths[j]), run[k]);

                sum += 2 * (cosine.real * cosine.real + cosine.imag * cosine.imag);
            }
        }
    }
    return sum;
}

/* Whether G's smallest eigenvalue, for such columns, is clear of its rounding errors. */
static bool is_well_conditioned(const Routines *routines, Tile L, const double lengths[], Tile X)
{
    double squares = 0;

    tile_copy(everything, L, X);
    routines->trinv(NULL, lower_of(FLA_NONUNIT_DIAG, X), &(int){FLA_SUCCESS});
    for (dim_t j = 0; j < X.n; j++)
        squares += pow(column_norm(column_from_diagonal(X, j)) * lengths[j], 2);
    return squares * epsilon(X.type) <= 1;
}

static Conditioning factor_gram(const Routines *routines, Tile G, dim_t rows, double lengths[],
                                Tile room)
{
    int pivot = FLA_SUCCESS;

    if (!find_lengths(G, rows, lengths))
        return ILL_CONDITIONED;

    const bool is_near = squared_skew(G, lengths) <= most_skew * most_skew;

    routines->chol(NULL, lower_of(FLA_NONUNIT_DIAG, G), &pivot);
    tile_fill(triangle(FLA_UPPER_TRIANGULAR, FLA_UNIT_DIAG), zero, G);
    if (pivot != FLA_SUCCESS)
        return ILL_CONDITIONED;
    if (is_near)
        return NEARLY_ORTHOGONAL;
    return is_well_conditioned(routines, G, lengths, room) ? WELL_CONDITIONED : ILL_CONDITIONED;
}

static Status run_factor_gram(const KernelContext *context, const void *given, const Tile tiles[])
{
    const GramArguments *arguments = given;
    const Tile G = tiles[0];
    Packing packing = packing_begin(context);
    const Tile lengths = scratch_tile(&packing, FLA_DOUBLE, G.n, 1);
    const Tile room = scratch_tile(&packing, G.type, G.n, G.n);

    if (is_ok(packing.status))
        *arguments->found =
            factor_gram(context->routines, G, arguments->rows, lengths.memory, room);
    return packing_end(&packing);
}

const Kernel factor_gram_kernel = {
    .name = "factor_gram",
    OPERANDS(READ_WRITE),
    .needs_host = true,
    .multiplications = sweep_multiplications,
    .run = run_factor_gram,
};

/* LAPACK's form takes only the sign of the real part. */
static Scalar direction_of(ReflectorForm form, Scalar x)
{
    return phase_of(form == LAPACK_FORM ? real_scalar(x.real) : x);
}

/*
 * Q := V \ U, where Q - S = V U. Each element of the diagonal S has modulus 1, and points away from
 * its pivot. So no pivot is below 1, and S has the signs of Householder's R.
 */
static void eliminate(const Routines *routines, ReflectorForm form, Tile Q)
{
    if (Q.n == 1) {
        const Scalar pivot = scalar_sum(tile_get(Q, 0, 0), direction_of(form, tile_get(Q, 0, 0)));

        tile_scale(everything, reciprocal(pivot), Q);
        tile_put(Q, 0, 0, pivot);
        return;
    }

    const dim_t n1 = Q.n / 2;
    const Tile U12 = tile_part(Q, 0, n1, n1, Q.n - n1);
    const Tile Q22 = tile_part(Q, n1, n1, Q.m - n1, Q.n - n1);

    eliminate(routines, form, tile_columns(Q, 0, n1));
    routines->trsm(NULL, FLA_LEFT, one, lower_of(FLA_UNIT_DIAG, tile_part(Q, 0, 0, n1, n1)), U12);
    routines->gemm(NULL, minus_one, tile_part(Q, n1, 0, Q22.m, n1), U12, one, Q22);
    eliminate(routines, form, Q22);
}

static Scalar sign_at(ReflectorForm form, Tile U, dim_t j)
{
    return scalar_times(-1, direction_of(form, tile_get(U, j, j)));
}

/* T := -V' S inv(U). */
static void form_triangle(const Routines *routines, ReflectorForm form, Tile VU, Tile T)
{
    tile_fill(everything, zero, T);
    tile_fill(main_diagonal, one, T);
    tile_copy(triangle(FLA_UPPER_TRIANGULAR, FLA_UNIT_DIAG), tile_adjoint(VU), T);
    for (dim_t j = 0; j < T.n; j++)
        tile_scale(everything, sign_at(form, VU, j), tile_part(T, 0, j, j + 1, 1));
    for (dim_t i = 0; i < T.n; i += STRIP) {
        const dim_t n = T.n - i;

        routines->trsm(NULL, FLA_RIGHT, minus_one, upper_of(tile_part(VU, i, i, n, n)),
                       tile_part(T, i, i, min_dim(STRIP, n), n));
    }
    for (dim_t j = 0; j < T.n && form == HERMITIAN_FORM; j++)
        tile_put(T, j, j, real_scalar(tile_get(T, j, j).real));
}

/* M := U L'. */
static void form_divisor(const Routines *routines, Tile U, Tile L, Tile M)
{
    tile_copy(everything, tile_adjoint(L), M);
    for (dim_t j = 0; j < M.n; j += STRIP) {
        const dim_t end = min_dim(j + STRIP, M.n);

        routines->trmm(NULL, FLA_LEFT, one, upper_of(tile_part(U, 0, 0, end, end)),
                       tile_part(M, 0, j, end, end - j));
    }
}

/* This is the reconstruction of Ballard and others. The host's routines cannot fail. */
static Status run_reconstruct(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Routines *routines = context->routines;
    const ReflectorForm form = *(const ReflectorForm *)given;
    const Tile L = tiles[0];
    Packing packing = packing_begin(context);
    const Tile room = scratch_tile(&packing, L.type, L.n, L.n);
    const Tile A1 = matrix_output(&packing, everything, tiles[2]);

    if (!is_ok(packing.status))
        return packing_end(&packing);
    routines->trsm(NULL, FLA_RIGHT, one, upper_of(tile_adjoint(L)), A1); /* Q1 := A1 inv(L') */
    eliminate(routines, form, A1);
    form_triangle(routines, form, A1, room);
    store_triangles(&packing, room, 0, tiles[1]);
    form_divisor(routines, A1, L, room);
    for (dim_t j = 0; j < L.n; j++) /* R := S L' */
        tile_scale(everything, conjugate_if(true, sign_at(form, A1, j)),
                   column_from_diagonal(L, j));
    tile_copy(band_of(upper_of(A1)), tile_adjoint(L), A1);
    tile_copy(everything, room, L);
    return packing_end(&packing);
}

static double cube_of_first(const Tile tiles[])
{
    return product_of(tiles[0].n, tiles[0].n, tiles[0].n);
}

const Kernel reconstruct_kernel = {
    .name = "reconstruct",
    OPERANDS(READ_WRITE, READ_WRITE, READ_WRITE),
    .needs_host = true,
    .multiplications = cube_of_first,
    .run = run_reconstruct,
};

static Status run_combine(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Routines *routines = context->routines;
    const Band of_r = band_of(upper_of(tiles[1]));
    Packing packing = packing_begin(context);
    const Tile R = packed_input(&packing, of_r, tiles[1]);

    (void)given;
    packing_fill(&packing, triangle(FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG), zero, R);
    if (is_ok(packing.status))
        packing.status =
            routines->trmm(context->stream, FLA_RIGHT, one, upper_of(tile_adjoint(tiles[0])), R);
    packing_copy(&packing, of_r, R, tiles[1]);
    return packing_end(&packing);
}

const Kernel combine_factors_kernel = {
    .name = "combine_factors",
    OPERANDS(READ, READ_WRITE),
    .multiplications = update_multiplications,
    .needs = {NEEDED(trmm)},
    .run = run_combine,
};
