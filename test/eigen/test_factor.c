/* The Cholesky factors, the sweeps of Jacobi, and the choice between a factor and Jacobi. */
#include <dlfcn.h>
#include <math.h>
#include <signal.h>

#include "backends/cpu/openblas.h"
#include "base/columns.h"
#include "base/elements.h"
#include "eigen/choice.h"
#include "eigen/cholmod_loading.h"
#include "eigen/polynomial.h"
#include "methods.h"

enum {
    SIDE = 13,
    WIDEST = 19
};

static const Operator no_mass = {.scale = 1};
static Check check = {"a test", .error = FLA_SUCCESS};

/* Its staging has a shape, but no memory. */
static Operator operator_of(FLA_Sparse A)
{
    const Tile block = tile_packed(FLA_Sparse_datatype(A), FLA_Sparse_length(A), WIDEST, NULL);

    return operator_for("A", (FLA_Operator){.matrix = A},
                        (Staging){host_space(&check), .in = block});
}

/* A module that was built must also load. */
static void need_module(void)
{
    char path[PATH_MAX];

    assert_true(is_ok(openblas_load()));
    snprintf(path, sizeof path, "%s/lib/triflame/cholmod.so", getenv("TRIFLAME_BUILD"));
    if (!cholmod_module() && access(path, F_OK) != 0)
        skip_because("there is no CHOLMOD module");
    assert_non_null(cholmod_module());
}

/* A X must be a multiple of W, column by column. */
static void assert_solves_with(Factor *factor, Pencil pencil, dim_t width)
{
    const dim_t n = pencil.A.m;
    const Dense W = random_matrix(pencil.type, n, width, &(uint64_t){width});
    const Dense X = zeros(n, width);
    const Tile storage = tile_packed(pencil.type, width + 1, n, zeros(n, width + 1).at);
    const Tile rows = tile_columns(tile_transposed(storage), 1, width);

    for (dim_t k = 0; k < n * width; k++)
        tile_put(rows, k % n, k / n, (Scalar){creal(W.at[k]), cimag(W.at[k])});
    factor_solve(factor, rows);
    assert_success(check.error);
    assert_true(largest_part(tile_row(storage, 0)) == 0);
    for (dim_t k = 0; k < n * width; k++)
        X.at[k] = tile_get(rows, k % n, k / n).real + I * tile_get(rows, k % n, k / n).imag;

    const Dense AX = times(pencil.A, X);

    for (dim_t j = 0; j < width; j++) {
        const Dense ax = {n, 1, &AT(AX, 0, j)};
        const Dense w = {n, 1, &AT(W, 0, j)};
        const Dense x = {n, 1, &AT(X, 0, j)};

        assert_true(norm(x) > 0.1);
        assert_small(pencil.type, combined(1, ax, -norm(ax) / norm(w), w),
                     norm(pencil.A) * norm(x));
    }
}

TEST(the_sparse_factor_solves_for_any_number_of_columns)
{
    need_module();
    for (size_t k = 0; k < ORDERING_METHODS * COUNT(all_types); k++) {
        const Pencil pencil = grid_laplacian(all_types[k / ORDERING_METHODS], SIDE);
        FLA_Sparse matrix = sparse_of(pencil.type, pencil.A);
        const Operator A = operator_of(matrix);
        Factor factor = {.matrix = {.A = &A, .B = &no_mass}};

        sparse_order(&factor.sparse, factor.matrix, (OrderingMethod)(k % ORDERING_METHODS));
        assert_non_null(factor.sparse.order);
        assert_true(factor.sparse.fill.entries < SIDE * SIDE * SIDE);
        assert_false(factorize(&factor, A.scale));
        assert_true(factorize(&factor, 0));
        for (dim_t width = 1; width <= WIDEST; width += 1 + width / 5) {
            describe_case("type %d, ordering %zu, %lu columns", pencil.type, k % 2, width);
            assert_solves_with(&factor, pencil, width);
        }
        factor_free(&factor);
        FLA_Sparse_free(&matrix);
        forget_matrices();
    }
}

/* The orders leave each remainder of a panel, and the rows are out of order. */
TEST(the_band_factor_solves_for_any_number_of_columns)
{
    assert_true(is_ok(openblas_load()));
    for (dim_t k = 0; k < 16; k++) {
        const dim_t n = 20 + k / 4;
        const Pencil pencil = {.type = all_types[k % 4], .A = zeros(n, n)};
        const Dense band =
            within_band(1 + k / 3, random_positive_definite(pencil.type, n, &(uint64_t){k}));

        for (dim_t e = 0; e < n * n; e++)
            AT(pencil.A, e % n * 13 % n, e / n * 13 % n) = band.at[e];

        FLA_Sparse matrix = sparse_of(pencil.type, pencil.A);
        const Operator A = operator_of(matrix);
        Factor factor = {.matrix = {.A = &A, .B = &no_mass},
                         .band.ordering = rcm_ordering(&check, matrix, NULL)};

        describe_case("case %lu", k);
        assert_true(factorize(&factor, 0));
        assert_solves_with(&factor, pencil, 1 + k);
        factor_free(&factor);
        FLA_Sparse_free(&matrix);
        forget_matrices();
    }
}

/* The sweeps must multiply each eigenvector of A by a positive number, near 1 / lambda but for a
 * factor. */
TEST(sweeps_of_jacobi_approach_the_inverse)
{
    const dim_t n = 300;
    const dim_t modes[] = {2, 50, 90, 150, 220, 300};

    for (size_t t = 0; t < COUNT(all_types); t++) {
        const FLA_Datatype type = all_types[t];
        FLA_Sparse matrix = sparse_of(type, line_laplacian(FLA_DOUBLE, n).A);
        const Operator A = operator_of(matrix);
        const Tile scales = tile_packed(FLA_DOUBLE, n, 1, zeros(n, 1).at);
        const Tile W =
            tile_transposed(tile_packed(type, COUNT(modes), n, zeros(n, COUNT(modes)).at));
        const Dense X = zeros(n, W.n);
        Polynomial p = polynomial_for(&A, &no_mass);
        double gains[COUNT(modes)];

        tune_polynomial(&p, diagonal_at(&A, 0));
        assert_int_equal(p.sweeps, 0);
        tune_polynomial(&p, 1e-6);
        assert_int_equal(p.sweeps, 7);
        tile_fill(everything, (Scalar){1 / diagonal_at(&A, 0), 0}, scales);
        for (dim_t k = 0; k < n * W.n; k++) {
            const dim_t turns = (k % n + 1) * modes[k / n];

            X.at[k] = sin((double)turns * M_PI / (double)(n + 1));
            tile_put(W, k % n, k / n,
                     (Scalar){creal(X.at[k]), is_complex(type) ? creal(X.at[k]) : 0});
        }
        apply_polynomial(&p, scales, W);
        assert_success(check.error);
        for (dim_t j = 0; j < W.n; j++) {
            const double gain = tile_get(W, 100, j).real / creal(AT(X, 100, j));

            for (dim_t i = 0; i < n; i++) {
                const Scalar w = tile_get(W, i, j);

                assert_under("the error",
                             fabs((is_complex(type) ? w.imag : w.real) - gain * creal(AT(X, i, j))),
                             1e-3 * gain);
            }
            gains[j] = gain * pow(sin((double)modes[j] * M_PI / (double)(2 * n + 2)), 2);
        }
        for (dim_t j = 2; j < W.n; j++)
            assert_under("the distance from the inverse", fabs(gains[j] / gains[1] - 1), 0.3);
        polynomial_free(&p);
        FLA_Sparse_free(&matrix);
        forget_matrices();
    }
}

TEST(cholmod_leaves_the_program_alone)
{
    need_module();

    FLA_Sparse matrix = sparse_of(FLA_DOUBLE, grid_laplacian(FLA_DOUBLE, 20).A);
    const Operator A = operator_of(matrix);
    Factor factor = {.matrix = {.A = &A, .B = &no_mass}};
    struct sigaction action;

    srandom(7); // NOLINT(cert-msc32-c,cert-msc51-cpp): rand shares this state

    const long next = random();

    srandom(7); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = SIG_IGN, .sa_flags = SA_RESTART}, NULL);
    sparse_order(&factor.sparse, factor.matrix, NESTED_DISSECTION);
    assert_non_null(factor.sparse.order);
    assert_true(factorize(&factor, 0));
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = SIG_DFL}, &action);
    assert_true(action.sa_flags & SA_RESTART);
    assert_int_equal(random(), next);
    assert_null(dlopen("libblas.so.3", RTLD_LAZY | RTLD_NOLOAD));
    assert_null(dlopen("liblapack.so.3", RTLD_LAZY | RTLD_NOLOAD));
    factor_free(&factor);
    FLA_Sparse_free(&matrix);
    forget_matrices();
}

TEST(a_narrow_band_stays_a_band)
{
    need_module();
    for (int is_grid = 0; is_grid < 2; is_grid++) {
        FLA_Sparse matrix =
            sparse_of(FLA_DOUBLE, (is_grid ? grid_laplacian : line_laplacian)(FLA_DOUBLE, SIDE).A);
        const Operator A = operator_of(matrix);
        Factor factor = factor_plan(&A, &no_mass, 4);

        assert_int_equal(factor.sparse.order != NULL, is_grid);
        factor_free(&factor);
        FLA_Sparse_free(&matrix);
    }
    forget_matrices();
}

/*
 * The cost of a made-up run, in iterations with Jacobi, which alone would take `length` of them. It
 * gains nothing in the first third, which misleads the forecast.
 */
static double cost_of_run(double factorization, double bytes, double length, dim_t limit)
{
    FLA_Sparse matrix = long_chain(10);
    const Operator A = operator_of(matrix);
    Factor factor = {.matrix = {.A = &A, .B = &no_mass},
                     .cost = {factorization, 1, bytes},
                     .orderings = ORDERING_METHODS};
    Choice choice = choice_for(&A, &no_mass, 4, limit);
    double spent = 0;

    choice.iteration_cost = 1;

    bool has_factor = pays_at_once(&choice, &factor, bracket_for(&A, &no_mass));

    while (!has_factor && spent < length) {
        const double residual = exp(fmin(30 * (1 - spent++ / length), 20));

        has_factor = pays_now(&choice, &factor, 0, (Standing){residual, residual});
    }
    FLA_Sparse_free(&matrix);
    return spent + has_factor * cost_of_use(factor.cost, 1, ITERATIONS_WITH_FACTOR);
}

TEST(the_choice_is_never_far_from_the_better_one)
{
    for (int i = 0; i < 40; i++) {
        for (int j = 0; j < 20; j++) {
            const double factorization = 10 * pow(1.2, i);
            const double length = 200 * pow(1.25, j);
            const double best = fmin(length, factorization + 2 * ITERATIONS_WITH_FACTOR);

            describe_case("a factorization of %g, against %g", factorization, length);
            assert_under("the loss", cost_of_run(factorization, 1, length, 1000000) / best, 2.6);
        }
    }
}

TEST(a_dearer_factor_makes_no_cliff)
{
    double last = cost_of_run(10, 1, 1e5, 1000000);

    for (int i = 1; i < 100; i++) {
        const double cost = cost_of_run(10 * pow(1.07, i), 1, 1e5, 1000000);

        assert_under("the growth", cost / last, 1.25);
        last = cost;
    }
}

TEST(memory_and_the_limit_on_iterations_count_too)
{
    assert_true(cost_of_run(10, 1e18, 3000, 10000) == 3000);
    assert_true(cost_of_run(5000, 1, 500, 10000) == 500);
    assert_true(cost_of_run(5000, 1, 500, 100) > 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sparse_factor_solves_for_any_number_of_columns),
        cmocka_unit_test(the_band_factor_solves_for_any_number_of_columns),
        cmocka_unit_test(sweeps_of_jacobi_approach_the_inverse),
        cmocka_unit_test(cholmod_leaves_the_program_alone),
        cmocka_unit_test(a_narrow_band_stays_a_band),
        cmocka_unit_test(the_choice_is_never_far_from_the_better_one),
        cmocka_unit_test(a_dearer_factor_makes_no_cliff),
        cmocka_unit_test(memory_and_the_limit_on_iterations_count_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
