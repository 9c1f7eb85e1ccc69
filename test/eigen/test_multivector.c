/* The eigensolver's operations on multivectors, against their definitions. */
#include <math.h>

#include "backends/cpu/openblas.h"
#include "base/elements.h"
#include "base/sparse.h"
#include "eigen/multivector.h"
#include "support/eigenproblems.h"
#include "support/machines.h"

static Check check;
static MemorySpace space;

/* Shapes just under and over the sizes of a warp, a thread block, a slab and a kernel's width. */
static const struct {
    dim_t rows, width;
} shapes[] = {{1, 1},    {15, 2},  {17, 3},  {130, 8}, {1031, 5}, {2100, 20},
              {300, 26}, {90, 27}, {70, 90}, {9, 260}, {5, 530}};

static void for_each_shape(void **state, void (*body)(Trial *trial, dim_t n, dim_t m))
{
    use_machine_at_scale(state);
    assert_success(openblas_load().code);
    check = check_call("a pass");
    space = space_by_settings(&check, FLA_FLOAT, 1, true);
    assert_int_equal(is_device(space), *state != &the_cpu);
    for (size_t k = 0; k < COUNT(shapes) * COUNT(all_types); k++) {
        const dim_t n = shapes[k / COUNT(all_types)].rows;
        const dim_t m = shapes[k / COUNT(all_types)].width;
        Trial trial = trial_begin(all_types[k % COUNT(all_types)], k / 3 % FORMS, k);

        /* The widest are for the branches of the CUDA kernels, and are slow to check. */
        if (m > 100 && *state != &one_gpu)
            break;
        describe_case("type %d, %lu by %lu", trial.type, n, m);
        body(&trial, n, m);
        assert_success(check.error);
        trial_end(&trial);
    }
}

#define TEST_EACH_SHAPE(name)                                                                      \
    static void name##_at(Trial *trial, dim_t n, dim_t m);                                         \
    static void name(void **state)                                                                 \
    {                                                                                              \
        for_each_shape(state, name##_at);                                                          \
    }                                                                                              \
    static void name##_at(Trial *trial, dim_t n, dim_t m)

static FLA_Obj object_of(Dense A, Base *base)
{
    return object_over(tile_packed(FLA_DOUBLE_COMPLEX, A.m, A.n, A.at), base);
}

static Dense columns_of(Dense A, dim_t first, dim_t count)
{
    return (Dense){A.m, count, &AT(A, 0, first)};
}

/* A row-major copy in a memory space, between two columns of NaN. */
static Tile placed_in(MemorySpace where, FLA_Datatype type, Dense A)
{
    const Tile all = tile_transposed(space_allocate(where, type, A.n + 2, A.m, "a test"));
    const Dense framed = all_nan(A.m, A.n + 2);

    memcpy(&AT(framed, 0, 1), A.at, A.m * A.n * sizeof *A.at);
    space_put(where, object_of(framed, &(Base){0}), all);
    return tile_columns(all, 1, A.n);
}

static Tile placed(const Trial *trial, Dense A)
{
    return placed_in(space, trial->type, A);
}

/* Copies A to the host, and frees it. */
static Dense taken_back(Tile A)
{
    const Dense framed = zeros(A.m, A.n + 2);

    A.offset -= type_size(A.type);
    A.n += 2;
    space_get(space, A, object_of(framed, &(Base){0}));
    space_free(space, A);
    for (dim_t i = 0; i < A.m; i++)
        assert_true(isnan(creal(AT(framed, i, 0))) && isnan(creal(AT(framed, i, A.n - 1))));
    return columns_of(framed, 1, A.n - 2);
}

static void assert_near(const Trial *trial, Dense got, Dense right, double scale)
{
    assert_small(trial->type, combined(1, got, -1, right), scale);
}

TEST_EACH_SHAPE(any_object_goes_there_and_back)
{
    const Dense A = random_matrix(trial->type, n, m, &trial->seed);
    const FLA_Obj back = operand(trial, all_nan(n, m));
    const Tile tile = placed(trial, all_nan(n, m));

    space_put(space, operand(trial, A), tile);
    space_get(space, tile, back);
    assert_same(contents(back), A);
    assert_same(taken_back(tile), A);
}

/* Row i has i % 12 entries, or fewer, but for one full row. */
TEST_EACH_SHAPE(a_sparse_matrix_multiplies)
{
    n = min_dim(n, 1031);

    const Dense A = zeros(n, n);
    const Dense both = random_matrix(trial->type, n, 2 * m, &trial->seed);
    const Dense X = columns_of(both, 0, m);

    for (dim_t i = 0; i < n; i++) {
        for (dim_t k = 0; k < (i == n / 2 ? n : i % 12); k++)
            AT(A, i, i == n / 2 ? k : random_below(&trial->seed, n)) =
                random_number(trial->type, &trial->seed);
    }

    FLA_Sparse sparse = sparse_of(trial->type, A);
    const Tile mirror = space_mirror(space, sparse_as_tile(sparse), "a test");
    const Tile S = placed(trial, both);

    sparse_product(space, -0.5, mirror, tile_columns(S, 0, m), tile_columns(S, m, m));

    const Dense got = taken_back(S);

    assert_same(columns_of(got, 0, m), X);
    assert_near(trial, columns_of(got, m, m), combined(-0.5, times(A, X), 0, X), norm(A) * norm(X));
    space_drop(space, mirror);
    FLA_Sparse_free(&sparse);
}

TEST_EACH_SHAPE(inner_products_are_right)
{
    const Dense all = random_matrix(trial->type, n, 3 * m + 1, &trial->seed);
    const Dense left = op(FLA_CONJ_TRANSPOSE, columns_of(all, 0, 2 * m + 1));
    const Dense right = columns_of(all, m + 1, 2 * m);
    const Tile S = placed(trial, all);
    const Tile G =
        placed_in(host_space(&check), is_complex(trial->type) ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE,
                  all_nan(left.m, right.n));

    inner_products(space, tile_columns(S, 0, left.m), tile_columns(S, m + 1, right.n), G);
    assert_near(trial, contents(object_over(G, &(Base){0})), times(left, right),
                norm(left) * norm(right));
    assert_same(taken_back(S), all);
    free(G.memory);
}

TEST_EACH_SHAPE(columns_are_combined_in_place)
{
    for (dim_t from = 0; from <= 2; from++) {
        const dim_t to = from == 0 ? m : 1;
        const Dense all = random_matrix(trial->type, n, 3 * m + 2, &trial->seed);
        const Dense C = random_matrix(trial->type, 3 * m, from == 2 ? 1 : 2 * m, &trial->seed);
        const Dense old = columns_of(all, from, C.m);
        const Tile S = placed(trial, all);
        const Tile small = placed_in(host_space(&check), trial->type, C);

        combine(space, S, from, small, to);

        const Dense got = taken_back(S);

        assert_near(trial, columns_of(got, to, C.n), times(old, C), norm(old) * norm(C));
        assert_same(columns_of(got, 0, to), columns_of(all, 0, to));
        assert_same(columns_of(got, to + C.n, all.n - to - C.n),
                    columns_of(all, to + C.n, all.n - to - C.n));
        free(small.memory);
    }
}

static Tile random_doubles(Trial *trial, dim_t m, dim_t n)
{
    const Tile A = tile_packed(FLA_DOUBLE, m, n, zeros(m, n).at);

    fill_with_noise(A, trial->seed++, 0);
    return A;
}

/* The residuals of a matrix that ends in a pair [B X, A X]. */
static Dense residuals_of(Dense S, Tile weights)
{
    const dim_t m = weights.m;
    const Dense R = zeros(S.m, m);

    for (dim_t j = 0; j < m; j++) {
        for (dim_t i = 0; i < S.m; i++)
            AT(R, i, j) =
                AT(S, i, S.n - m + j) - tile_get(weights, j, 0).real * AT(S, i, S.n - 2 * m + j);
    }
    return R;
}

TEST_EACH_SHAPE(residuals_are_measured_in_double_precision)
{
    const Dense all = random_matrix(trial->type, n, (2 + m % 2) * m, &trial->seed);
    const Tile weights = random_doubles(trial, m, 2);
    const Dense R = residuals_of(all, weights);
    const Tile S = placed(trial, all);
    double *norms = random_doubles(trial, all.n, 1).memory;

    residual_norms(space, S, weights, norms);
    for (dim_t j = 0; j < all.n; j++) {
        const Dense x = j + m < all.n ? columns_of(all, j, 1) : columns_of(R, j + m - all.n, 1);
        const double square = creal(times(op(FLA_CONJ_TRANSPOSE, x), x).at[0]);

        assert_under("the error", fabs(norms[j] * norms[j] - square), 1e-13 * (double)n);
    }
    assert_same(taken_back(S), all);
}

TEST_EACH_SHAPE(directions_replace_either_half)
{
    for (unsigned variant = 0; variant < 4; variant++) {
        const dim_t to = variant % 2 * m;
        const dim_t skipped = variant < 2 ? 0 : m / 3;
        const Dense pair = random_matrix(trial->type, n, 2 * m, &trial->seed);
        const Tile weights = random_doubles(trial, m, 2);
        const Tile d = random_doubles(trial, n, 1);
        const Tile mirror = variant % 3 ? space_mirror(space, d, "a test") : (Tile){0};
        const Dense W = columns_of(residuals_of(pair, weights), skipped, m - skipped);
        const Tile S = placed(trial, pair);

        for (dim_t k = 0; k < W.m * W.n; k++)
            W.at[k] *= tile_get(weights, skipped + k / n, 1).real *
                       (mirror.memory ? tile_get(d, k % n, 0).real : 1);
        residual_directions(space, mirror, tile_part(weights, skipped, 0, W.n, 2), S, to);

        const Dense got = taken_back(S);

        assert_near(trial, columns_of(got, to, W.n), W, norm(pair));
        assert_same(columns_of(got, m - to, m), columns_of(pair, m - to, m));
        space_drop(space, mirror);
    }
}

TEST_EACH_SHAPE(columns_of_any_size_are_brought_near_one)
{
    const Dense A = random_matrix(trial->type, n, m, &trial->seed);
    const Dense scaled = zeros(n, m);

    for (dim_t j = 0; j < m; j++) {
        AT(A, random_below(&trial->seed, n), j) = is_complex(trial->type) && j % 2 ? -3 * I : 2;
        for (dim_t i = 0; i < n; i++)
            AT(scaled, i, j) = AT(A, i, j) * ldexp(1, (int)(j % 5) * 20);
    }

    const Tile by_columns = space_allocate(space, trial->type, n, m, "a test");
    const Tile by_rows = placed(trial, scaled);

    AT(scaled, n - 1, m - 1) = NAN;
    space_put(space, object_of(scaled, &(Base){0}), by_columns);
    assert_false(is_finite_in(space, by_columns));
    assert_false(equilibrate_columns(space, by_columns));
    assert_true(m == 1 || is_finite_in(space, tile_columns(by_columns, 0, m - 1)));
    assert_true(equilibrate_columns(space, by_rows));
    assert_same(taken_back(by_rows), A);
    space_free(space, by_columns);
}

TEST_EACH_SHAPE(noise_is_the_same_everywhere_and_rows_find_their_places)
{
    const Dense noise = zeros(n, m);
    const Dense shuffled = zeros(n, m);
    unsigned *place = (void *)zeros(n, 1).at;

    fill_with_noise(tile_of(object_of(noise, &(Base){0})), 5, 3);
    for (dim_t i = 0; i < n; i++) {
        place[i] = (unsigned)((i * 11 + 4) % n);
        for (dim_t j = 0; j < m; j++)
            AT(shuffled, place[i], j) = AT(noise, i, j);
    }

    const Tile places = space_mirror(space, tile_packed(FLA_INT, n, 1, place), "a test");
    const Tile tiles[] = {placed(trial, zeros(n, m)), placed(trial, zeros(n, m)),
                          placed(trial, zeros(n, m))};

    space_run(space, &noise_kernel, &(Noise){5, 3}, &tiles[0]);
    space_run(space, &permute_kernel, &(bool){false}, (Tile[]){places, tiles[0], tiles[1]});
    space_run(space, &permute_kernel, &(bool){true}, (Tile[]){places, tiles[1], tiles[2]});
    for (size_t k = 0; k < COUNT(tiles); k++)
        assert_same(taken_back(tiles[k]), rounded(trial->type, k == 1 ? shuffled : noise));
    space_drop(space, places);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_SPACE(any_object_goes_there_and_back),
        IN_EVERY_SPACE(a_sparse_matrix_multiplies),
        IN_EVERY_SPACE(inner_products_are_right),
        IN_EVERY_SPACE(columns_are_combined_in_place),
        IN_EVERY_SPACE(residuals_are_measured_in_double_precision),
        IN_EVERY_SPACE(directions_replace_either_half),
        IN_EVERY_SPACE(columns_of_any_size_are_brought_near_one),
        IN_EVERY_SPACE(noise_is_the_same_everywhere_and_rows_find_their_places),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
