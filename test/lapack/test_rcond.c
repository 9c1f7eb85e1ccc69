/* Condition estimates, against the norms of explicit inverses. */
#include "support/kernel_matrices.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define UPPER   FLA_UPPER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

typedef enum Kind {
    TRIANGLE,
    CHOLESKY,
    LU
} Kind;

typedef struct Case {
    Kind kind;
    FLA_Uplo uplo;
    FLA_Trans trans;
    FLA_Diag diag;
} Case;

static Case case_of(unsigned variant)
{
    const Kind kind = (Kind)(variant % 3);

    return (Case){kind, all_uplos[variant / 3 % 2], all_transes[variant / 6 % 4],
                  kind == TRIANGLE ? all_diags[variant / 24 % 2] : NONUNIT};
}

static FLA_Obj object_of(double *number)
{
    FLA_Obj x;

    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 1, 1, &x));
    assert_success(FLA_Obj_attach_buffer(number, 1, 1, &x));
    return x;
}

static double estimated(Case c, FLA_Obj A, double given)
{
    const bool is_flat = FLASH_Obj_depth(A) == 0;
    double result = NAN;
    FLA_Obj size = object_of(&given);
    FLA_Obj rcond = object_of(&result);

    if (c.kind == TRIANGLE)
        assert_success((is_flat ? FLA_Triangular_rcond : FLASH_Triangular_rcond)(c.uplo, c.trans,
                                                                                 c.diag, A, rcond));
    else if (c.kind == CHOLESKY)
        assert_success((is_flat ? FLA_Chol_rcond : FLASH_Chol_rcond)(c.uplo, A, size, rcond));
    else
        assert_success((is_flat ? FLA_LU_rcond : FLASH_LU_rcond)(c.trans, A, size, rcond));
    FLA_Obj_free_without_buffer(&size);
    FLA_Obj_free_without_buffer(&rcond);
    return result;
}

static Dense inverse_of_triangle(FLA_Uplo uplo, Dense T)
{
    if (uplo == UPPER)
        return op(FLA_TRANSPOSE, inverse_of_triangle(LOWER, op(FLA_TRANSPOSE, T)));

    const Dense X = identity(T.m);

    for (dim_t j = 0; j < T.m; j++) {
        for (dim_t k = j; k < T.m; k++) {
            AT(X, k, j) /= AT(T, k, k);
            for (dim_t i = k + 1; i < T.m; i++)
                AT(X, i, j) -= AT(T, i, k) * AT(X, k, j);
        }
    }
    return X;
}

/* The norm of the matrix that is stored so, or of its inverse. */
static double true_norm(Case c, Dense stored, bool of_inverse)
{
    Dense T = as_triangle(c.kind == LU ? UPPER : c.uplo, c.diag, stored);
    Dense L = as_triangle(LOWER, FLA_UNIT_DIAG, stored);

    if (of_inverse)
        T = inverse_of_triangle(c.kind == LU ? UPPER : c.uplo, T);
    if (c.kind == TRIANGLE)
        return norm(op(c.trans, T));
    if (c.kind == CHOLESKY)
        return norm(times_on((c.uplo == LOWER) != of_inverse ? FLA_LEFT : FLA_RIGHT, T,
                             op(FLA_CONJ_TRANSPOSE, T)));
    return norm(op(c.trans, of_inverse ? times(T, inverse_of_triangle(LOWER, L)) : times(L, T)));
}

static void assert_estimate(Case c, Dense stored, FLA_Obj A, bool gives_norm)
{
    const double size = true_norm(c, stored, false);
    const double ratio = estimated(c, A, gives_norm ? size : 0) * size * true_norm(c, stored, true);

    assert_under("the estimate over the true rcond", ratio, 2);
    assert_under("the true rcond over the estimate", 1 / ratio, 1.01);
}

/* Random, graded, or the factor of a kernel matrix. */
static Dense some_factors(Trial *trial, Case c, dim_t n)
{
    const dim_t choice = random_below(&trial->seed, 3);
    const FLA_Uplo uplo = c.kind == LU ? UPPER : c.uplo;
    const Dense L = random_triangle(trial->type, LOWER, FLA_UNIT_DIAG, n, &trial->seed);
    const Dense T = choice == 0
                        ? only_triangle(uplo, c.diag, kernel_factor(trial->type, n % 4, uplo, n))
                        : random_triangle(trial->type, uplo, c.diag, n, &trial->seed);

    for (dim_t j = 0; j < n; j++) {
        for (dim_t i = 0; i < n; i++) {
            AT(T, i, j) *= choice == 1 ? ldexp(1, -(int)(j * 7 % 20)) : 1;
            AT(T, i, j) = c.kind == LU && i > j ? AT(L, i, j) : AT(T, i, j);
        }
    }
    return T;
}

static void try_case(Trial *trial, dim_t n, unsigned variant)
{
    const Case c = case_of(variant + 6 * (unsigned)random_below(&trial->seed, 8));
    const Dense stored = some_factors(trial, c, n);
    const FLA_Obj A = operand(trial, stored);

    if (n == 0)
        assert_true(estimated(c, A, 0) == 1);
    else
        assert_estimate(c, stored, A, random_below(&trial->seed, 2));
    assert_same(contents(A), stored);
}

static void estimates_are_close_in_every_case(void **state)
{
    use_machine(state);
    if (*state == &the_cpu || *state == &the_cpu_without_blocks)
        for_each_trial(try_case, 6);
    else
        for_each_form(try_case, 3, TEST_BLOCK + 3);
    assert_machine_was_used(state);
}

static void estimates_are_close_in_device_memory(void **state)
{
    const Program program = program_begin(state);

    for (unsigned k = 0; k < 48; k++) {
        Trial trial = trial_begin(tested_type(all_types[k / 5 % 4]), FORM_FLAT, k);
        const Dense stored = some_factors(&trial, case_of(k), 1 + k);
        const Mirror A = random_mirror(&program, program.streams[0], &trial, stored);

        describe_case("variant %u", k);
        assert_estimate(case_of(k), stored, A.device, k % 2);
        free_mirrors(&A, 1);
        trial_end(&trial);
    }
    program_end(&program);
}

/* All ones in the upper triangle of order 3 have the condition 6, and U^H U has 24. */
static void try_scale(Trial *trial, dim_t n, unsigned variant)
{
    const bool is_single = epsilon_of(trial->type) > DBL_EPSILON;
    const double scales[][2] = {
        {DBL_MAX, FLT_MAX}, {DBL_MIN, FLT_MIN}, {0x1p-1074, 0x1p-149}, {1, 1}};
    const Dense ones = matrix_of(n, n, (double[]){1, 1, 1, 0, 1, 1, 0, 0, 1});
    const FLA_Obj A = operand(trial, combined(scales[variant][is_single], ones, 0, ones));

    assert_under("the error", fabs(6 * estimated(case_of(3), A, 0) - 1), 1e-5);
    assert_under("the error", fabs(24 * estimated(case_of(4), A, INFINITY) - 1), 1e-5);
    assert_under("the error", fabs(6 * estimated(case_of(5), A, 0) - 1), 1e-5);
}

/* Ones on the diagonal and -2 below it: the inverse's first column sums to 2^n - 1. */
static void try_doubling(Trial *trial, dim_t n, unsigned variant)
{
    const Dense L = identity(n);

    for (dim_t k = 1; k < n; k++)
        AT(L, k, k - 1) = -2;

    const double rcond =
        estimated((Case){TRIANGLE, LOWER, all_transes[variant], NONUNIT}, operand(trial, L), 0);

    assert_under("the error", fabs(rcond * 3 * (ldexp(1, (int)n) - 1) - 1), 1e-5);
}

static void extreme_numbers_do_no_harm(void **state)
{
    use_machine(state);
    for_each_form(try_scale, 4, 3);
    for_each_form(try_doubling, 2, 40);
    for_each_large_trial(try_doubling, 4, 150); /* beyond the range of a float */
}

static void try_singular(Trial *trial, dim_t n, unsigned variant)
{
    const Case c = case_of(variant);
    const Dense stored = some_factors(trial, c, n);
    const dim_t row = random_below(&trial->seed, n);

    AT(stored, row, row) = 0;
    assert_true(estimated(c, operand(trial, stored), variant % 2) == 0);
    assert_true(estimated(c, operand(trial, zeros(n, n)), 0) == 0);
}

static void a_singular_matrix_gives_zero(void **state)
{
    use_machine(state);
    for_each_form(try_singular, 6, TEST_BLOCK + 3);
}

static void a_region_computes_the_factor_first(void **state)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_BLOCKS, 1);
    const Dense K = kernel_matrix(FLA_DOUBLE, 1, 30);

    use_machine(state);

    const FLA_Obj A = operand(&trial, K);

    FLASH_Queue_begin();
    assert_success(FLASH_Chol(LOWER, A));

    const double inside = estimated(case_of(1), A, norm(K));

    assert_success(FLASH_Queue_end());
    assert_true(inside < 1e-10 && inside == estimated(case_of(1), A, norm(K)));
    trial_end(&trial);
}

TEST(bad_arguments_are_refused)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);

    restart_with(NULL, NULL, "cpu", NULL);

    const FLA_Obj A = operand(&trial, identity(2));
    const FLA_Obj wide = operand(&trial, zeros(2, 3));
    const FLA_Obj bad = operand(&trial, matrix_of(2, 2, (double[]){1, NAN, 0, INFINITY}));
    const FLA_Obj rcond = scalar_operand(&trial, 7);

    assert_refused(FLA_Triangular_rcond(0, PLAIN, NONUNIT, A, rcond), FLA_INVALID_UPLO, "uplo");
    assert_refused(FLA_Triangular_rcond(LOWER, PLAIN, 0, A, rcond), FLA_INVALID_DIAG, "diag");
    assert_refused(FLA_LU_rcond(0, A, FLA_ONE, rcond), FLA_INVALID_TRANS, "trans");
    assert_refused(FLA_LU_rcond(PLAIN, wide, FLA_ONE, rcond), FLA_OBJECT_NOT_SQUARE, "2 by 3");
    assert_refused(FLA_Chol_rcond(LOWER, A, FLA_MINUS_ONE, rcond), FLA_INVALID_VALUE, "norm is -1");
    assert_refused(FLA_Chol_rcond(LOWER, A, A, rcond), FLA_OBJECT_NOT_SCALAR, "norm");
    assert_refused(FLA_Chol_rcond(LOWER, A, (FLA_Obj){0}, rcond), FLA_UNINITIALIZED_OBJECT, "norm");
    assert_refused(FLA_Chol_rcond(LOWER, A, FLA_ONE, FLA_ONE), FLA_OBJECT_IS_CONSTANT, "rcond");
    assert_refused(FLA_Chol_rcond(LOWER, bad, FLA_ONE, rcond), FLA_NOT_FINITE, "A has a NaN");
    assert_refused(FLA_Triangular_rcond(UPPER, PLAIN, FLA_UNIT_DIAG, bad, rcond), FLA_NOT_FINITE,
                   "A has a NaN");
    assert_true(AT(contents(rcond), 0, 0) == 7);
    trial_end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(estimates_are_close_in_every_case),
        ON_EVERY_CARD(estimates_are_close_in_device_memory),
        IN_EVERY_SPACE(extreme_numbers_do_no_harm),
        IN_EVERY_SPACE(a_singular_matrix_gives_zero),
        IN_EVERY_SPACE(a_region_computes_the_factor_first),
        cmocka_unit_test(bad_arguments_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
