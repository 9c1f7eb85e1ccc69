/* QR is right for any rank and scale, and least squares knows when the rank is deficient. */
#include "support/householder.h"
#include "support/kernel_matrices.h"
#include "support/machines.h"
#include "support/operands.h"

typedef struct Factored {
    FLA_Obj A, T;
    Factors F;
} Factored;

/* For LQ, the library gets the adjoint. T has the height that the library chooses. */
static Factored assert_factored(Trial *trial, FLA_Store storev, Dense given)
{
    const bool is_lq = storev == FLA_ROWWISE;
    Factored f = {.A = operand(trial, op(is_lq ? FLA_CONJ_TRANSPOSE : FLA_NO_TRANSPOSE, given))};
    FLA_Obj created;

    assert_success((is_lq ? FLA_LQ_UT_create_T : FLA_QR_UT_create_T)(f.A, &created));
    f.T = operand(trial, all_nan(FLA_Obj_length(created), FLA_Obj_width(created)));
    FLA_Obj_free(&created);
    capture_messages();
    assert_success((is_lq ? FLA_LQ_UT : FLA_QR_UT)(f.A, f.T));
    assert_int_equal(captured_count(), 0);
    FLA_Error_handler_set(NULL, NULL);
    f.F = factors_in(trial->type, storev, contents(f.A), contents(f.T), 0);
    assert_factors_of(given, f.F);
    return f;
}

TEST(norms_neither_overflow_nor_underflow)
{
    static const int exponents[2][4] = {{600, -600, 1020, -1070}, {80, -80, 124, -145}};

    use_test_devices(0, "1", NULL);
    for (unsigned k = 0; k < 16; k++) {
        Trial trial = trial_begin(all_types[k % 4], FORM_FLAT, k);
        const double scale = ldexp(1, exponents[is_single(trial.type)][k / 4]);
        const FLA_Obj A = operand(&trial, matrix_of(2, 1, (double[]){3 * scale, 4 * scale}));
        const FLA_Obj T = operand(&trial, all_nan(1, 1));

        describe_case("type %d, scale %g", trial.type, scale);
        assert_success(FLA_QR_UT(A, T));
        assert_same(contents(A), matrix_of(2, 1, (double[]){-5 * scale, 0.5}));
        assert_same(contents(T), matrix_of(1, 1, (double[]){0.625}));
        trial_end(&trial);
    }
}

TEST(a_column_with_nothing_to_annihilate_changes_sign)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 0);
    const FLA_Obj A = operand(&trial, matrix_of(3, 3, (double[]){2, 1, 1, 0, 0, 3, 0, 0, -4}));
    const FLA_Obj T = operand(&trial, all_nan(1, 3));

    assert_success(FLA_QR_UT(A, T));
    assert_same(contents(A), matrix_of(3, 3, (double[]){-2, -1, -1, 0, 0, -3, 0, 0, 4}));
    assert_same(contents(T), matrix_of(1, 3, (double[]){0.5, 0.5, 0.5}));
    trial_end(&trial);
}

typedef enum Kind {
    RANDOM,
    GRADED_COLUMNS, /* over the whole range of the datatype */
    CORRELATED,     /* as regressors with a large mean are */
    GRADED_ROWS,
    SUBNORMAL,
    ZERO_COLUMNS,
    LOW_RANK,
    POWERS,
    KINDS
} Kind;

static double complex element_of_kind(Kind kind, Dense A, int range, dim_t i, dim_t j)
{
    const double down = (double)i / (double)A.m;
    const double across = (double)j / (double)A.n;

    switch (kind) {
    case GRADED_COLUMNS:
        return AT(A, i, j) * exp2((range - 12) * (1 - 2 * across));
    case CORRELATED:
        return AT(A, i, j) + 8;
    case GRADED_ROWS:
        return AT(A, i, j) * exp2((range - 12) * (2 * down - 1));
    case SUBNORMAL:
        return AT(A, i, j) * exp2(-range - 4);
    case ZERO_COLUMNS:
        return j % 3 == 0 || i == j ? 0 : AT(A, i, j);
    case POWERS:
        return pow(down, (double)j);
    default:
        return AT(A, i, j);
    }
}

static Dense matrix_of_kind(Trial *trial, Kind kind, dim_t m, dim_t n)
{
    const Dense A = kind == LOW_RANK ? matrix_of_rank(trial->type, m, n, 3, &trial->seed)
                                     : random_matrix(trial->type, m, n, &trial->seed);
    const int range = is_single(trial->type) ? FLT_MAX_EXP : DBL_MAX_EXP;

    describe_case("kind %d, %lu by %lu, type %d", kind, m, n, trial->type);
    for (dim_t k = 0; k < m * n; k++)
        A.at[k] = element_of_kind(kind, A, range, k % m, k / m);
    return rounded(trial->type, A);
}

static void try_each_kind(dim_t m, dim_t n)
{
    for (unsigned k = 0; k < KINDS * 4; k++) {
        Trial trial = trial_begin(tested_type(all_types[k % 4]), FORM_FLAT, k);
        const Dense A = matrix_of_kind(&trial, k / 4, m, n);
        const Factored f = assert_factored(&trial, k % 3 ? FLA_COLUMNWISE : FLA_ROWWISE, A);

        if (k / 4 == RANDOM || k / 4 == CORRELATED)
            assert_same_factors(f.F, reference_qr(A), 100);
        trial_end(&trial);
    }
}

static void any_rank_and_scale_is_factored(void **state)
{
    use_machine_at_scale(state);
    try_each_kind(9, 5);
    try_each_kind(140, 70);
}

/* With so many threads, 4096 rows are tall. */
static void use_machine_for_tall_matrices(void **state)
{
    use_machine_at_scale(state);
    FLASH_Queue_set_num_threads(8);
}

/* Those that are well conditioned take one pass of Cholesky QR or two, and the rest none. */
static void tall_matrices_get_the_same_factors(void **state)
{
    use_machine_for_tall_matrices(state);
    try_each_kind(4200, 17);
}

/* Somewhere along the way, the first pass is allowed and the second finds that it fell short. */
static void tall_matrices_of_any_condition_are_factored(void **state)
{
    use_machine_for_tall_matrices(state);
    for (int step = 0; step < 24; step++) {
        Trial trial = trial_begin(tested_type(all_types[step % 4]), FORM_FLAT, 1);
        const Dense A = random_matrix(trial.type, 4100, 16, &trial.seed);
        const double spread = sqrt(epsilon_of(trial.type)) * exp2(2 + step / 8.0);

        describe_case("step %d", step);
        for (dim_t k = 0; k < A.m * A.n; k++)
            A.at[k] = 0.7 + spread * A.at[k];
        assert_factored(&trial, FLA_COLUMNWISE, rounded(trial.type, A));
        trial_end(&trial);
    }
}

static void a_tall_matrix_is_spread_over_tasks_by_rows(void **state)
{
    Trial trial = trial_begin(FLA_DOUBLE_COMPLEX, FORM_FLAT, 1);
    RuntimeInfo info;

    use_machine_for_tall_matrices(state);
    assert_factored(&trial, FLA_COLUMNWISE, matrix_of_kind(&trial, CORRELATED, 4500, 70));
    get_runtime_info(&info);
    assert_true(info.cpu_tasks > 20); /* Householder's method would make six */
    trial_end(&trial);
}

static void nan_spreads_and_is_refused_by_the_solve(void **state)
{
    use_machine_for_tall_matrices(state);
    for (dim_t m = 20; m < 5000; m += 4200) {
        Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
        const Dense given = random_matrix(trial.type, m, 16, &trial.seed);

        AT(given, 7, 2) = NAN;

        const FLA_Obj A = operand(&trial, given);
        const FLA_Obj T = operand(&trial, all_nan(4, 16));

        assert_success(FLA_QR_UT(A, T));
        assert_true(isfinite(norm(top_left(contents(A), m, 2))));
        assert_true(isnan(creal(AT(contents(A), 15, 15))));
        assert_refused(
            FLA_QR_UT_solve(A, T, operand(&trial, zeros(m, 1)), operand(&trial, zeros(16, 1))),
            FLA_NOT_FINITE, "NaN");
        trial_end(&trial);
    }
}

static void kernel_matrices_are_factored(void **state)
{
    use_machine_at_scale(state);
    for (unsigned k = 0; k < KERNEL_KINDS; k++) {
        Trial trial = trial_begin(tested_type(all_types[k]), FORM_FLAT, k);

        describe_case("kernel %u", k);
        assert_factored(&trial, FLA_COLUMNWISE, kernel_matrix(trial.type, k, 300));
        trial_end(&trial);
    }
}

static void assert_solved(Trial *trial, Factored f, Dense A)
{
    const Dense b = random_matrix(trial->type, A.m, 1, &trial->seed);
    const FLA_Obj x = operand(trial, all_nan(A.n, 1));

    assert_success(FLA_QR_UT_solve(f.A, f.T, operand(trial, b), x));
    assert_least_squares(trial->type, A, contents(x), b);
}

/* Their leading columns are a least-squares problem. */
static void collected_matrices_are_factored_and_solved(void **state)
{
    static const char *const names[] = {"pores_1", "lund_a", "1138_bus", "mhd1280b"};
    const char *data = getenv("TRIFLAME_TEST_DATA");

    if (!data || !*data)
        skip_because("TRIFLAME_TEST_DATA is not set");
    use_machine_at_scale(state);
    for (size_t k = 0; k < COUNT(names); k++) {
        char path[4096];
        FLA_Obj whole;

        snprintf(path, sizeof path, "%s/matrices/%s.mtx", data, names[k]);
        describe_case("%s", names[k]);
        assert_success(FLA_Obj_read_file(path, &whole));

        Trial trial = trial_begin(tested_type(FLA_Obj_datatype(whole)), FORM_FLAT, k);
        const dim_t m = FLA_Obj_length(whole);
        const Dense A = rounded(trial.type, top_left(contents(whole), m, m > 1200 ? m / 3 : m - 9));
        const Factored f = assert_factored(&trial, FLA_COLUMNWISE, A);

        if (!is_single(trial.type))
            assert_solved(&trial, f, A);
        FLA_Obj_free(&whole);
        trial_end(&trial);
    }
}

static void assert_rank_is_named(Trial *trial, FLA_Store storev, Dense tall, dim_t rank)
{
    const bool is_lq = storev == FLA_ROWWISE;
    const Dense given = op(is_lq ? FLA_CONJ_TRANSPOSE : FLA_NO_TRANSPOSE, tall);
    const FLA_Obj A = operand(trial, given);
    const FLA_Obj T = operand(trial, all_nan(tall.n, tall.n));
    const FLA_Obj B = operand(trial, random_matrix(trial->type, given.m, 1, &trial->seed));
    const FLA_Obj X = operand(trial, zeros(given.n, 1));
    char words[100];

    snprintf(words, sizeof words, "A is %lu by %lu, but has rank %lu ", given.m, given.n, rank);
    assert_success((is_lq ? FLASH_LQ_UT : FLASH_QR_UT)(A, T));
    assert_refused((is_lq ? FLASH_LQ_UT_solve : FLASH_QR_UT_solve)(A, T, B, X), FLA_RANK_DEFICIENT,
                   words);
    assert_same(contents(X), zeros(given.n, 1));
}

static void try_deficient(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Store storev = variant % 2 ? FLA_ROWWISE : FLA_COLUMNWISE;
    const dim_t ranks[] = {0, 1, n / 2, n - 1};

    if (variant / 2 < COUNT(ranks))
        assert_rank_is_named(
            trial, storev, matrix_of_rank(trial->type, 2 * n, n, ranks[variant / 2], &trial->seed),
            ranks[variant / 2]);
    else if (variant / 2 == COUNT(ranks))
        assert_rank_is_named(trial, storev, matrix_of(3, 2, (double[]){1, 1, 1, 1, 1, 1}), 1);
    else /* Its R has only zeros on the diagonal. */
        assert_rank_is_named(trial, storev, matrix_of(3, 3, (double[]){0, 1, 0, 0, 0, 1, 0, 0, 0}),
                             2);
}

TEST(least_squares_names_a_deficient_rank)
{
    use_test_devices(0, "2", NULL);
    for_each_form(try_deficient, 12, 21);
}

/* The units of a regressor do not change the rank. */
static void columns_of_any_scale_have_full_rank(void **state)
{
    use_machine_at_scale(state);
    for (unsigned k = 0; k < 4; k++) {
        Trial trial = trial_begin(tested_type(all_types[k]), FORM_FLAT, k);
        const Dense plain = random_matrix(trial.type, 50, 20, &trial.seed);
        const Dense scales = zeros(20, 20);

        for (dim_t j = 0; j < 20; j++)
            AT(scales, j, j) = exp2((is_single(trial.type) ? 4 : 40) * ((double)j - 10));

        const Factored f = assert_factored(&trial, FLA_COLUMNWISE, times(plain, scales));
        const Dense b = random_matrix(trial.type, 50, 1, &trial.seed);
        const FLA_Obj x = operand(&trial, all_nan(20, 1));

        assert_success(FLA_QR_UT_solve(f.A, f.T, operand(&trial, b), x));
        assert_least_squares(trial.type, plain, times(scales, contents(x)), b);
        trial_end(&trial);
    }
}

/* These pass the test of rank in the 1-norm, but not in the 2-norm. */
TEST(units_do_not_make_correlated_columns_deficient)
{
    Trial trial = trial_begin(FLA_FLOAT, FORM_FLAT, 0);
    const Dense A = zeros(3000, 64);

    use_test_devices(0, "2", NULL);
    for (dim_t j = 0; j < A.n; j++) {
        AT(A, j, j) = 0x1p-9;
        AT(A, 0, j) = 1;
    }
    for (int pass = 0; pass < 2; pass++) {
        assert_solved(&trial, assert_factored(&trial, FLA_COLUMNWISE, A), A);
        AT(A, 0, 5) *= 1024;
        AT(A, 5, 5) *= 1024;
    }
    trial_end(&trial);
}

/* Here max(m, n) eps is about 1/40, and the reciprocal condition number is less. */
TEST(many_rows_do_not_make_a_float_matrix_deficient)
{
    Trial trial = trial_begin(FLA_FLOAT, FORM_FLAT, 0);
    const Dense A = random_matrix(trial.type, 200000, 2, &trial.seed);

    use_test_devices(0, "2", NULL);
    for (dim_t i = 0; i < A.m; i++) {
        AT(A, i, 0) = 1;
        AT(A, i, 1) = (float)(creal(AT(A, i, 1)) + 30);
    }
    assert_solved(&trial, assert_factored(&trial, FLA_COLUMNWISE, A), A);
    trial_end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(norms_neither_overflow_nor_underflow),
        cmocka_unit_test(a_column_with_nothing_to_annihilate_changes_sign),
        ON_REAL_MACHINES(any_rank_and_scale_is_factored),
        ON_EVERY_MACHINE(tall_matrices_get_the_same_factors),
        ON_REAL_MACHINES(tall_matrices_of_any_condition_are_factored),
        ON_MACHINE(a_tall_matrix_is_spread_over_tasks_by_rows, the_cpu),
        ON_REAL_MACHINES(nan_spreads_and_is_refused_by_the_solve),
        ON_REAL_MACHINES(kernel_matrices_are_factored),
        ON_REAL_MACHINES(collected_matrices_are_factored_and_solved),
        cmocka_unit_test(least_squares_names_a_deficient_rank),
        ON_REAL_MACHINES(columns_of_any_scale_have_full_rank),
        cmocka_unit_test(units_do_not_make_correlated_columns_deficient),
        cmocka_unit_test(many_rows_do_not_make_a_float_matrix_deficient),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
