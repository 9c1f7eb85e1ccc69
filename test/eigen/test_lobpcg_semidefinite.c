/* The eigensolver with a singular B, where some motions have no mass. */
#include <math.h>

#include "calls.h"
#include "methods.h"

/* A chain with a mass on every other node. Two springs in a row act as one of half the stiffness.
 */
static Pencil lumped_chain(FLA_Datatype type, dim_t masses, bool is_free)
{
    const dim_t n = is_free ? 2 * masses - 1 : 2 * masses + 1;
    Pencil pencil = line_laplacian(type, n);

    pencil.B = zeros(n, n);
    pencil.values = zeros(masses, 1);
    for (dim_t j = 0; j < masses; j++) {
        const double angle = (double)(j + !is_free) * M_PI / (double)(2 * (masses + !is_free));

        AT(pencil.B, 2 * j + !is_free, 2 * j + !is_free) = 1;
        pencil.values.at[j] = 2 * pow(sin(angle), 2);
    }
    if (is_free)
        AT(pencil.A, 0, 0) = AT(pencil.A, n - 1, n - 1) = 1;
    return pencil;
}

/* In other unknowns, so that B is singular without a zero row. */
static Pencil mixed(Pencil pencil)
{
    const dim_t n = pencil.A.m;
    const Dense Q = identity(n);

    for (dim_t i = 0; i + 1 < n; i++)
        AT(Q, i + 1 - i % 2, i + i % 2) = 0.5;
    pencil.A = times(op(FLA_TRANSPOSE, Q), times(pencil.A, Q));
    pencil.B = times(op(FLA_TRANSPOSE, Q), times(pencil.B, Q));
    return pencil;
}

TEST_EACH_METHOD(the_finite_values_are_found)
{
    assert_solves(lumped_chain(type, 25, false), 3, options);
    assert_solves(mixed(lumped_chain(type, 25, false)), 3, options);
    assert_solves(in_other_units(lumped_chain(type, 25, false)), 2, options);
}

TEST_EACH_METHOD(a_free_body_may_lack_masses)
{
    assert_solves(lumped_chain(type, 25, true), 1, options);
    assert_solves(lumped_chain(type, 25, true), 4, options);
}

TEST_EACH_METHOD(every_finite_value_may_be_asked_for)
{
    for (dim_t masses = 2; masses <= 5; masses++) {
        assert_solves(lumped_chain(type, masses, masses % 2), masses, options);
        assert_solves(mixed(lumped_chain(type, masses, false)), masses, options);
    }

    /* One mass, between springs of 1 / 25. The spare vectors then have no mass at all. */
    Pencil pencil = line_laplacian(type, 49);

    pencil.B = zeros(49, 49);
    AT(pencil.B, 24, 24) = 1;
    pencil.values.at[0] = 2.0 / 25;
    assert_solves(pencil, 1, options);
}

/* The diagonals suggest small values, but a spring that is nearly unstable gives -128. */
TEST_EACH_METHOD(a_value_may_be_far_below_zero)
{
    const Pencil pencil = {type, matrix_of(3, 3, (double[]){0, 1, 0, 1, 0x1p-7, 0, 0, 0, 1}),
                           matrix_of(3, 3, (double[]){1, 0, 0, 0, 0, 0, 0, 0, 1}),
                           matrix_of(2, 1, (double[]){-128, 1})};

    assert_solves(pencil, 2, options);
}

static void either_matrix_may_be_a_callback(void **state)
{
    start_on(state);
    for (unsigned variant = 1; variant < 8; variant++) {
        const Pencil plain = lumped_chain(all_types[variant % 4], 25, false);
        const Pencil pencil = variant & 4 ? mixed(plain) : plain;
        const Options options = {
            .B = {NULL, variant & 2 ? apply_dense : NULL, variant & 2 ? (void *)&pencil.B : NULL}};

        describe_case("variant %u", variant);
        assert_found(pencil, solve_pencil(pencil, 3, options, variant & 1), false,
                     default_tolerance(pencil.type));
        forget_matrices();
    }
}

/* The two least quotients of the diagonals belong to one mass, so they hide the second value. */
TEST(a_value_far_above_the_diagonals_keeps_its_digits)
{
    const double light = 1e-11;
    const Pencil pencil = {FLA_DOUBLE, identity(3),
                           matrix_of(3, 3, (double[]){1, 1, 0, 1, 1, 0, 0, 0, light}),
                           matrix_of(2, 1, (double[]){0.5, 1 / light})};

    assert_values(solve_pencil(pencil, 2, (Options){0}, false), 2, (double[]){0.5, 1 / light},
                  1e-8);
    forget_matrices();
}

static void assert_pencil_refused(Pencil pencil, dim_t k, Options options, FLA_Error code,
                                  const char *words)
{
    Call call = call_on(pencil.A, k);

    call.options = options;
    if (!options.B.apply)
        call.options.B.matrix = sparse_of(FLA_DOUBLE, pencil.B);
    assert_refused(make(&call), code, words);
    assert_null(call.result);
    assert_same(contents(call.X), all_nan(pencil.A.m, k));
    finish(&call);
}

TEST(infinite_values_are_refused)
{
    const Pencil chain = lumped_chain(FLA_DOUBLE, 4, false);
    const Options calling_back = {.B = {NULL, apply_dense, (void *)&chain.B}};
    Pencil rank_one = line_laplacian(FLA_DOUBLE, 60);

    assert_pencil_refused(chain, 5, (Options){0}, FLA_INVALID_VALUE, "at most 4 of the");
    assert_pencil_refused(chain, 5, calling_back, FLA_INVALID_VALUE, "at most 4 of the");
    assert_pencil_refused(mixed(chain), 6, (Options){0}, FLA_INVALID_VALUE, "only 4 of the");
    assert_pencil_refused(chain, 1, (Options){.largest = TRUE}, FLA_INVALID_VALUE,
                          "the largest eigenvalues are infinite");
    rank_one.B = zeros(60, 60);
    assert_pencil_refused(rank_one, 1, (Options){0}, FLA_INVALID_VALUE, "at most 0 of the");
    for (dim_t k = 0; k < rank_one.B.m * rank_one.B.n; k++)
        rank_one.B.at[k] = 3;
    assert_pencil_refused(rank_one, 2, (Options){0}, FLA_INVALID_VALUE, "only 1 of the");
    forget_matrices();
}

TEST(a_common_null_vector_is_refused_however_it_rounds)
{
    for (int k = 1; k <= 12; k++) {
        Pencil pencil = lumped_chain(FLA_DOUBLE, 20, true);

        pencil.B = combined(0.1 * k, pencil.A, 0, pencil.A);
        assert_pencil_refused(pencil, 2, (Options){0}, FLA_NOT_POSITIVE_DEFINITE,
                              "A and B have a common null vector");
        forget_matrices();
    }

    /* Two nodes without mass are tied only to each other, and then to nothing. */
    const Pencil pencil = {FLA_DOUBLE,
                           matrix_of(3, 3, (double[]){1, 0, 0, 0, 3, -3, 0, -3, 3}),
                           matrix_of(3, 3, (double[9]){1}),
                           {0}};
    const Options calling_back = {.B = {NULL, apply_dense, (void *)&pencil.B}};

    assert_pencil_refused(pencil, 1, (Options){0}, FLA_NOT_POSITIVE_DEFINITE,
                          "A and B have a common null vector");
    assert_pencil_refused(pencil, 1, calling_back, FLA_NOT_POSITIVE_DEFINITE,
                          "A and B have a common null vector");
    AT(pencil.A, 1, 2) = AT(pencil.A, 2, 1) = AT(pencil.A, 2, 2) = 0;
    assert_pencil_refused(pencil, 1, (Options){0}, FLA_NOT_POSITIVE_DEFINITE,
                          "row 3 is zero in both");
    forget_matrices();
}

TEST(an_unstable_motion_without_mass_is_refused)
{
    const Pencil pencil = lumped_chain(FLA_DOUBLE, 20, false);

    for (int stiffness = -1; stiffness <= 0; stiffness++) {
        AT(pencil.A, 10, 10) = stiffness;
        assert_pencil_refused(pencil, 2, (Options){0}, FLA_NOT_POSITIVE_DEFINITE,
                              "A is not positive definite on its null space");
    }
    forget_matrices();
}

TEST(an_indefinite_mass_with_zero_rows_is_refused)
{
    const Pencil pencil = lumped_chain(FLA_DOUBLE, 20, false);
    const Options calling_back = {.B = {NULL, apply_dense, (void *)&pencil.B}};

    AT(pencil.B, 1, 3) = AT(pencil.B, 3, 1) = 1 + 1e-9;
    assert_pencil_refused(pencil, 2, (Options){0}, FLA_NOT_POSITIVE_DEFINITE,
                          "B is not positive definite or semidefinite");
    assert_pencil_refused(pencil, 2, calling_back, FLA_NOT_POSITIVE_DEFINITE,
                          "B is not positive definite or semidefinite");
    forget_matrices();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_SPACE(the_finite_values_are_found),
        IN_EVERY_SPACE(a_free_body_may_lack_masses),
        IN_EVERY_SPACE(every_finite_value_may_be_asked_for),
        IN_EVERY_SPACE(a_value_may_be_far_below_zero),
        ON_MACHINE(either_matrix_may_be_a_callback, the_cpu),
        cmocka_unit_test(a_value_far_above_the_diagonals_keeps_its_digits),
        cmocka_unit_test(infinite_values_are_refused),
        cmocka_unit_test(a_common_null_vector_is_refused_however_it_rounds),
        cmocka_unit_test(an_unstable_motion_without_mass_is_refused),
        cmocka_unit_test(an_indefinite_mass_with_zero_rows_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
