/* The eigensolver must not report wrong values as converged where masses are uneven. */
#include <math.h>

#include "methods.h"
#include "support/eigenproblems.h"
#include "support/machines.h"

typedef enum Method {
    CHOLESKY,
    JACOBI,
    NO_PRECONDITIONER,
    B_CALLS_BACK,
    BOTH_CALL_BACK,
    METHODS
} Method;

static const FLA_Preconditioner preconditioners[METHODS] = {
    [JACOBI] = FLA_PRECONDITIONER_JACOBI, [NO_PRECONDITIONER] = FLA_PRECONDITIONER_NONE};

static double tiny_mass(FLA_Datatype type)
{
    return epsilon_of(type) > 1e-10 ? 1e-10 : 1e-20;
}

static double extreme_value(Pencil pencil, bool largest, dim_t j)
{
    return creal(pencil.values.at[largest ? pencil.values.m - 1 - j : j]);
}

/* One more unknown, tied to another by a spring. The pencil's values are left as they were. */
static Pencil with_unknown(Pencil pencil, double mass, double spring, dim_t other)
{
    const dim_t n = pencil.A.m;
    const Dense A = zeros(n + 1, n + 1);
    const Dense B = identity(n + 1);

    for (dim_t k = 0; k < n * n; k++) {
        AT(A, k % n, k / n) = pencil.A.at[k];
        if (pencil.B.m)
            AT(B, k % n, k / n) = pencil.B.at[k];
    }
    AT(A, n, n) = spring;
    AT(A, other, other) += spring;
    AT(A, n, other) = AT(A, other, n) = -spring;
    AT(B, n, n) = mass;
    return (Pencil){pencil.type, rounded(pencil.type, A), rounded(pencil.type, B), pencil.values};
}

static void assert_finds(Pencil pencil, dim_t k, const double right[], bool largest, Method method)
{
    Options options = {.largest = largest, .preconditioner = preconditioners[method]};

    if (method >= B_CALLS_BACK)
        options.B = (FLA_Operator){NULL, apply_dense, &pencil.B};
    assert_values(solve_pencil(pencil, k, options, method == BOTH_CALL_BACK), k, right,
                  default_tolerance(pencil.type));
}

/* Both ends with every method. The types take turns, so that each method meets both precisions. */
static void for_each_case(void **state, void (*body)(FLA_Datatype, bool largest, Method))
{
    static size_t turn;

    start_on(state);
    turn++;
    for (size_t k = 0; k < 2 * (size_t)METHODS; k++) {
        const FLA_Datatype type = all_types[(turn + k) % COUNT(all_types)];

        describe_case("type %d, end %zu, method %zu", type, k / METHODS, k % METHODS);
        body(type, k / METHODS, (Method)(k % METHODS));
        forget_matrices();
    }
}

#define TEST_EACH_CASE(name)                                                                       \
    static void name##_in(FLA_Datatype type, bool largest, Method method);                         \
    static void name(void **state)                                                                 \
    {                                                                                              \
        for_each_case(state, name##_in);                                                           \
    }                                                                                              \
    static void name##_in(FLA_Datatype type, bool largest, Method method)

static void a_light_mass_hides_no_lowest_mode(void **state)
{
    start_on(state);
    for (size_t t = 0; t < COUNT(all_types); t++) {
        const Pencil grid = grid_laplacian(all_types[t], 14);
        const double mass = tiny_mass(grid.type);
        const Pencil pencil = with_unknown(grid, mass, 0.9 * mass * creal(grid.values.at[0]), 0);

        assert_values(solve_pencil(pencil, 1, (Options){0}, false), 1, (double[]){0.07866863736},
                      1e-6);
        forget_matrices();
    }
}

/* B is too even to be equilibrated. The residual rests a little above rounding on the next mode. */
TEST(a_mode_that_is_slow_to_emerge_is_awaited)
{
    restart_with("1", NULL, "cpu", NULL);

    const Pencil grid = grid_laplacian(FLA_FLOAT, 30);
    const double mass = 1.0 / 15;
    const Pencil pencil = with_unknown(grid, mass, 0.9 * mass * creal(grid.values.at[0]), 0);
    const Options options = {.preconditioner = FLA_PRECONDITIONER_NONE};

    assert_values(solve_pencil(pencil, 1, options, false), 1, (double[]){0.0184635}, 1e-4);
    forget_matrices();
}

/* They are too light to move the grid, so each has the value of its spring over its mass. */
TEST_EACH_CASE(several_light_masses_hide_no_pair)
{
    Pencil pencil = grid_laplacian(type, 7);
    const double end = extreme_value(pencil, largest, 0);
    const double right[] = {end * (largest ? 1.3 : 0.7), end * (largest ? 1.2 : 0.8),
                            end * (largest ? 1.1 : 0.9), end};

    for (dim_t j = 0; j < 3; j++) {
        const double mass = tiny_mass(type) * pow(100, (double)j);

        pencil = with_unknown(pencil, mass, right[j] * mass, 5 * j);
    }
    assert_finds(pencil, 1, right, largest, method);
    assert_finds(pencil, 4, right, largest, method);
}

TEST_EACH_CASE(light_masses_on_stiff_and_soft_springs_may_mix)
{
    Pencil pencil = grid_laplacian(type, 7);
    const double mass = tiny_mass(type);
    const double lowest = extreme_value(pencil, false, 0);

    pencil = with_unknown(pencil, mass, 0.9 * lowest * mass, 0);
    pencil = with_unknown(with_unknown(pencil, mass, 1, 9), mass, 2, 20);
    assert_finds(pencil, 2,
                 largest ? (double[]){2 / mass, 1 / mass} : (double[]){0.9 * lowest, lowest},
                 largest, method);
}

/* Two light unknowns on a stiff spring move as one body, which a soft spring ties to the grid. */
static void a_light_body_hides_no_pair(void **state)
{
    start_on(state);

    const Pencil grid = grid_laplacian(FLA_DOUBLE, 7);
    const double mass = 0x1p-70;
    const double stiff = 0x1p12;
    const Pencil pencil =
        with_unknown(with_unknown(grid, mass, mass / 2, 0), mass, stiff * mass, grid.A.m);
    const double right[] = {stiff / 2 / (stiff + 0.25 + hypot(stiff, 0.25))};

    for (Method method = CHOLESKY; method < METHODS; method++) {
        describe_case("method %d", method);
        assert_finds(pencil, 1, right, false, method);
    }
    forget_matrices();
}

/* A heavy unknown holds its neighbour still, and has a mode of its own between the grid's. */
TEST_EACH_CASE(a_heavy_mass_hides_no_pair)
{
    const Pencil grid = grid_laplacian(type, 7);
    const double mass = 1 / tiny_mass(type);
    const Pencil pencil = with_unknown(grid, mass, 0, 0);
    const double end = extreme_value(grid, largest, 0);
    const double right[] = {end, end * (largest ? 0.98 : 1.5)};

    AT(pencil.A, grid.A.m, grid.A.m) = right[1] * mass;
    assert_finds((Pencil){type, rounded(type, pencil.A), pencil.B, {0}}, 2, right, largest, method);
}

TEST_EACH_CASE(the_units_of_each_unknown_do_not_matter)
{
    const Pencil pencil = in_other_units(string_of_elements(type, 40));
    const double right[] = {extreme_value(pencil, largest, 0), extreme_value(pencil, largest, 1)};

    assert_finds(pencil, 2, right, largest, method);
}

/* The inverse of the line's Laplacian, and its lowest mode, in the pencil's other units. */
static void a_start_and_a_preconditioner_are_in_the_callers_units(void **state)
{
    const dim_t n = 40;

    start_on(state);

    const Pencil pencil = in_other_units(string_of_elements(FLA_DOUBLE, n));
    const double right[] = {extreme_value(pencil, false, 0)};
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    Dense inverse = zeros(n, n);
    const Dense mode = zeros(n, 1);

    for (dim_t k = 0; k < n * n; k++) {
        const double i = (double)(k % n) + 1;
        const double j = floor((double)k / (double)n) + 1;
        const double unit = sqrt(creal(AT(pencil.A, k % n, k % n)) / 2);

        inverse.at[k] = fmin(i, j) * ((double)n + 1 - fmax(i, j)) / unit /
                        sqrt(creal(AT(pencil.A, k / n, k / n)) / 2);
        mode.at[k % n] = sin(i * M_PI / ((double)n + 1)) / unit;
    }

    const Options helped = {
        .precondition = apply_dense, .precondition_context = &inverse, .max_iterations = 15};
    const Options started = {.start = operand(&trial, mode),
                             .trusts_start = TRUE,
                             .preconditioner = FLA_PRECONDITIONER_NONE,
                             .max_iterations = 1};

    assert_values(solve_pencil(pencil, 1, helped, true), 1, right, 1e-8);
    assert_values(solve_pencil(pencil, 1, started, false), 1, right, 1e-8);
    trial_end(&trial);
}

/*
 * A light unknown on a spring of `value` times its mass, mixed with a heavy one by Q = [1 1; -1 1].
 * Powers of two keep every entry exact, so `value` is an eigenvalue.
 */
static Pencil with_rotated_unknown(FLA_Datatype type, double mass, double value)
{
    const Pencil plain = with_unknown(grid_laplacian(type, 7), mass, 0, 0);
    const dim_t last = plain.A.m - 1;
    const Dense Q = identity(plain.A.m);

    AT(plain.A, last, last) = value * mass;
    AT(Q, 24, last) = 1;
    AT(Q, last, 24) = -1;

    const Dense Qt = op(FLA_TRANSPOSE, Q);

    return (Pencil){type, times(Qt, times(plain.A, Q)), times(Qt, times(plain.B, Q)), {0}};
}

/* Returns the status. If it is success, the most extreme value must be right to the given share. */
static FLA_Error find_extreme(Pencil pencil, Options options, Method method, double right,
                              double share)
{
    Trial trial = trial_begin(pencil.type, FORM_FLAT, 1);
    const FLA_Obj lambda = operand(&trial, all_nan(1, 1));
    FLA_Sparse sparse[] = {sparse_of(pencil.type, pencil.A), sparse_of(pencil.type, pencil.B)};
    const FLA_Operator A = method == BOTH_CALL_BACK ? (FLA_Operator){NULL, apply_dense, &pencil.A}
                                                    : (FLA_Operator){.matrix = sparse[0]};

    options.preconditioner = preconditioners[method];
    options.B = method >= B_CALLS_BACK ? (FLA_Operator){NULL, apply_dense, &pencil.B}
                                       : (FLA_Operator){.matrix = sparse[1]};

    const FLA_Error status =
        FLA_Lobpcg(A, &options, lambda, operand(&trial, all_nan(pencil.A.m, 1)), NULL);

    if (status != FLA_NOT_CONVERGED) {
        assert_success(status);
        assert_under("the relative error", fabs(creal(contents(lambda).at[0]) / right - 1), share);
    }
    FLA_Sparse_free(&sparse[0]);
    FLA_Sparse_free(&sparse[1]);
    free_operands(&trial);
    return status;
}

/* The light unknown is relative to a heavy one, so B is nearly singular with an even diagonal. */
static void a_light_mass_off_the_diagonal_hides_no_pair(void **state)
{
    start_on(state);

    const Pencil grid = grid_laplacian(FLA_DOUBLE, 7);
    const double mass = 0x1p-30;
    const Pencil plain = with_unknown(grid, mass, mass / 4, 0);
    const Dense Q = identity(plain.A.m);

    AT(Q, 1, grid.A.m) = 1;

    const Dense Qt = op(FLA_TRANSPOSE, Q);
    const Pencil pencil = {
        FLA_DOUBLE, times(Qt, times(plain.A, Q)), times(Qt, times(plain.B, Q)), {0}};

    for (Method method = JACOBI; method <= NO_PRECONDITIONER; method++)
        assert_success(find_extreme(pencil, (Options){0}, method, 0.25, 4e-4));
    forget_matrices();
}

/*
 * The grid's values lie between 0.30 and 7.70. Rounding decides how long one start takes, so every
 * start must find the value, and most must do so soon.
 */
TEST_EACH_CASE(a_rotated_light_mass_is_found_soon)
{
    const double right = largest ? 8 : 0.25;
    const double mass = epsilon_of(type) > 1e-10 ? 0x1p-10 : 0x1p-24;
    const double share = 16 * epsilon_of(type) / mass;
    const Pencil pencil = with_rotated_unknown(type, mass, right);
    const unsigned long starts = 5;
    unsigned long slow = 0;

    for (unsigned long seed = 0; seed < starts; seed++) {
        const Options hurried = {.largest = largest, .seed = seed, .max_iterations = 120};
        const Options usual = {.largest = largest, .seed = seed};

        if (find_extreme(pencil, hurried, method, right, share) == FLA_SUCCESS)
            continue;
        assert_success(find_extreme(pencil, usual, method, right, share));
        slow++;
    }
    assert_in_range(slow, 0, starts / 2);
}

/* The mass is so near to rounding that a run may fail, but it must not return the grid's value. */
TEST_EACH_CASE(a_rotated_mass_near_rounding_is_right_or_not_converged)
{
    const double right = largest ? 8 : 0.25;
    const Pencil pencil = with_rotated_unknown(type, 64 * epsilon_of(type), right);

    for (unsigned long seed = 0; seed < 3; seed++)
        find_extreme(pencil, (Options){.largest = largest, .max_iterations = 200, .seed = seed},
                     method, right, 0.01);
}

/*
 * The values are spread over 1 to 8 - 7 / n, but the largest is `top`. Its mode, and every one that
 * is `spacing` further on, has the given mass. A reflection spreads each over all the unknowns.
 */
static Pencil with_light_modes(dim_t n, dim_t spacing, double top, double mass, bool is_reflected)
{
    const Dense A = zeros(n, n);
    const Dense B = zeros(n, n);
    const Dense Q = identity(n);

    for (dim_t i = 0; i < n; i++) {
        AT(B, i, i) = i % spacing == 0 ? mass : 1;
        AT(A, i, i) = AT(B, i, i) * (i == 0 ? top : 1 + 7.0 / (double)n * (double)i);
        for (dim_t j = 0; j < n && is_reflected; j++)
            AT(Q, i, j) -= 2.0 / (double)n;
    }
    return (Pencil){FLA_FLOAT,
                    rounded(FLA_FLOAT, times(Q, times(A, Q))),
                    rounded(FLA_FLOAT, times(Q, times(B, Q))),
                    {0}};
}

/* Such a B is neither uneven nor ill-conditioned, yet ordinary steps lose its light modes. */
static void a_moderately_light_mode_is_not_missed(void **state)
{
    start_on(state);
    for (unsigned long k = 0; k < 12; k++) {
        const Pencil pencil = with_light_modes(40, 10, 8, k % 2 ? 0.02 : 0.07, k % 2);

        describe_case("seed %lu", k);
        assert_success(find_extreme(pencil, (Options){.largest = true, .seed = k},
                                    k % 3 ? NO_PRECONDITIONER : BOTH_CALL_BACK, 8, 1e-3));
        forget_matrices();
    }
}

/* With these seeds, even the amplified start holds little of the wanted mode. */
static void a_light_mode_that_the_start_lacks_is_found(void **state)
{
    static const unsigned long seeds[] = {7, 237, 301, 419, 424};

    start_on(state);
    for (size_t k = 0; k < COUNT(seeds); k++) {
        describe_case("seed %lu", seeds[k]);
        assert_success(find_extreme(with_light_modes(40, 10, 8, 0.003, true),
                                    (Options){.largest = true, .seed = seeds[k]}, NO_PRECONDITIONER,
                                    8, 1e-3));
        forget_matrices();
    }
}

/* With these seeds, the main run ends on the next value, and a short search does not leave it. */
static void a_light_mode_among_many_is_found(void **state)
{
    static const struct {
        dim_t n, spacing;
        double gap, mass;
        unsigned long seed;
    } cases[] = {{70, 10, 8 / 7.825 - 1, 0.1, 121}, {30, 3, 0.005, 0.07, 6},
                 {30, 3, 0.005, 0.07, 84},          {30, 3, 0.005, 0.04, 107},
                 {30, 3, 0.005, 0.2, 376},          {30, 3, 0.005, 0.25, 296}};

    start_on(state);
    for (size_t k = 0; k < COUNT(cases); k++) {
        const double top = (8 - 7 / (double)cases[k].n) * (1 + cases[k].gap);
        const Pencil pencil =
            with_light_modes(cases[k].n, cases[k].spacing, top, cases[k].mass, true);

        describe_case("seed %lu", cases[k].seed);
        assert_success(find_extreme(pencil, (Options){.largest = true, .seed = cases[k].seed},
                                    NO_PRECONDITIONER, top, 1e-4));
        forget_matrices();
    }
}

/* The lowest mode is the heavy unknown on the rest of the line, which is two springs of 1 / 20. */
static void the_mode_of_a_very_heavy_mass_converges(void **state)
{
    start_on(state);
    for (Method method = CHOLESKY; method < METHODS; method++) {
        Pencil pencil = line_laplacian(method % 2 ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE, 39);

        describe_case("method %d", method);
        pencil.B = identity(39);
        AT(pencil.B, 19, 19) = 1e50;
        assert_success(
            find_extreme(pencil, (Options){.max_iterations = 1000}, method, 1e-51, 1e-8));
        forget_matrices();
    }
}

/* The ratio of these masses is too large for equilibration to even out the rows in float. */
static void a_mass_near_overflow_is_right_or_not_converged(void **state)
{
    Pencil pencil = grid_laplacian(FLA_FLOAT, 10);

    start_on(state);
    pencil.B = identity(100);
    AT(pencil.B, 5, 5) = 1e35F;
    for (unsigned long k = 0; k < 8; k++)
        find_extreme(pencil, (Options){.max_iterations = 200, .seed = k / 2},
                     k % 2 ? JACOBI : CHOLESKY, 2.7875151e-35, 1e-4);
    forget_matrices();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_SPACE(a_light_mass_hides_no_lowest_mode),
        cmocka_unit_test(a_mode_that_is_slow_to_emerge_is_awaited),
        IN_EVERY_SPACE(several_light_masses_hide_no_pair),
        IN_EVERY_SPACE(light_masses_on_stiff_and_soft_springs_may_mix),
        IN_EVERY_SPACE(a_light_body_hides_no_pair),
        IN_EVERY_SPACE(a_heavy_mass_hides_no_pair),
        IN_EVERY_SPACE(the_units_of_each_unknown_do_not_matter),
        IN_EVERY_SPACE(a_start_and_a_preconditioner_are_in_the_callers_units),
        IN_EVERY_SPACE(a_light_mass_off_the_diagonal_hides_no_pair),
        IN_EVERY_SPACE(a_rotated_light_mass_is_found_soon),
        ON_MACHINE(a_rotated_mass_near_rounding_is_right_or_not_converged, the_cpu),
        IN_EVERY_SPACE(a_moderately_light_mode_is_not_missed),
        ON_MACHINE(a_light_mode_that_the_start_lacks_is_found, the_cpu),
        ON_MACHINE(a_light_mode_among_many_is_found, the_cpu),
        ON_MACHINE(the_mode_of_a_very_heavy_mass_converges, the_cpu),
        ON_MACHINE(a_mass_near_overflow_is_right_or_not_converged, the_cpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
