/* The Cholesky factor in band storage. */
#include "support/kernel_matrices.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

/*
 * A kernel matrix times a triangular taper, which keeps it positive definite. Its rows and columns
 * are then scaled, over half the exponents that the datatype has.
 */
static Dense graded_band(Trial *trial, dim_t n, dim_t k)
{
    const Dense A =
        kernel_matrix(trial->type, (unsigned)random_below(&trial->seed, KERNEL_KINDS), n);
    const dim_t range = epsilon_of(trial->type) > DBL_EPSILON ? 30 : 250;

    for (dim_t j = 0; j < n; j++) {
        for (dim_t i = 0; i < n; i++)
            AT(A, i, j) *= fmax(0, 1 - fabs((double)i - (double)j) / (double)(k + 1)) *
                           ldexp(1, (int)(i * 7 % range + j * 7 % range) - (int)range);
    }
    return rounded(trial->type, A);
}

static Dense lower_factor_in(FLA_Uplo uplo, Dense AB)
{
    const Dense L = zeros(AB.n, AB.n);

    for (dim_t j = 0; j < AB.n; j++) {
        for (dim_t i = j; i < min(AB.n, j + AB.m); i++)
            AT(L, i, j) = uplo == LOWER ? AT(AB, i - j, j) : conj(AT(AB, AB.m - 1 - (i - j), i));
    }
    return L;
}

/* Each row is held to its own scale, and the corners must still be NaN. */
static void assert_factors(Trial *trial, FLA_Uplo uplo, Dense A, Dense AB)
{
    const Dense L = lower_factor_in(uplo, AB);
    const Dense P = A.m > 100 ? random_matrix(trial->type, A.m, 2, &trial->seed) : identity(A.m);

    assert_same(AB, band_storage(uplo, AB.m - 1, uplo == LOWER ? L : op(FLA_CONJ_TRANSPOSE, L)));
    for (dim_t k = 0; k < P.m * P.n; k++)
        P.at[k] /= sqrt(creal(AT(A, k % P.m, k % P.m)));

    const Dense R = combined(1, times(L, times(op(FLA_CONJ_TRANSPOSE, L), P)), -1, times(A, P));

    for (dim_t k = 0; k < R.m * R.n; k++)
        R.at[k] /= sqrt(creal(AT(A, k % R.m, k % R.m)));
    assert_small(trial->type, R, (double)min(AB.m, A.m) * (A.m > 100 ? (double)A.m / 8 : 1));
}

static dim_t some_bandwidth(Trial *trial, dim_t n, unsigned variant)
{
    const dim_t small[] = {
        0,     1, 3,        4, TEST_BLOCK - 1, TEST_BLOCK, TEST_BLOCK + 1, 2UL * TEST_BLOCK,
        n / 2, n, 2 * n + 3};
    const dim_t edges[] = {79, 80, 127, 128, 257, 2, 31, n - 1};

    return n > 100 ? edges[variant / 2 % COUNT(edges)]
                   : small[random_below(&trial->seed, COUNT(small))];
}

static FLA_Error factor(FLA_Uplo uplo, FLA_Obj AB)
{
    return (FLASH_Obj_depth(AB) == 0 ? FLA_Chol_band : FLASH_Chol_band)(uplo, AB);
}

static void try_factor(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const dim_t k = some_bandwidth(trial, n, variant);
    const Dense A = graded_band(trial, n, k);
    const FLA_Obj AB = operand(trial, band_storage(uplo, k, A));

    assert_success(factor(uplo, AB));
    assert_factors(trial, uplo, A, contents(AB));
}

static void the_factor_is_right_in_every_case(void **state)
{
    use_machine(state);
    for_each_trial(try_factor, *state == &the_cpu ? 8 : 2);
    if (*state != &the_cpu_without_blocks)
        assert_machine_was_used(state);
}

static void default_blocks_are_right(void **state)
{
    use_machine_at_scale(state);
    FLASH_Queue_set_num_threads(3);
    for_each_large_trial(try_factor, 16, *state == &the_cpu ? 523 : 1103);
    assert_machine_was_used(state);
}

static Dense failing_at(Trial *trial, dim_t row, dim_t n, dim_t k)
{
    const Dense A = within_band(k, random_positive_definite(trial->type, n, &trial->seed));

    AT(A, n - 1, n - 1) = -1;
    AT(A, row, row) = (double[]){-1, 0, NAN}[random_below(&trial->seed, 3)];
    return A;
}

static void try_failure(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const dim_t k = some_bandwidth(trial, n, variant);
    const dim_t row = random_below(&trial->seed, n);

    assert_status(factor(uplo, operand(trial, band_storage(uplo, k, failing_at(trial, row, n, k)))),
                  row);
}

static void the_first_failed_row_is_returned(void **state)
{
    use_machine(state);
    for_each_form(try_failure, 4, 4 * TEST_BLOCK + 3);
}

static void device_memory_gives_the_same(void **state)
{
    const Program program = program_begin(state);

    for (unsigned v = 0; v < 40; v++) {
        Trial trial = trial_begin(tested_type(all_types[v / 3 % 4]), FORM_FLAT, v);
        const FLA_Uplo uplo = all_uplos[v % 2];
        const dim_t n = v >= 4 && v < 8 ? 300 : 3 + v;
        const dim_t k = some_bandwidth(&trial, n, v);
        const Dense A = graded_band(&trial, n, k);
        const Mirror mirrors[] = {
            random_mirror(&program, program.streams[0], &trial, band_storage(uplo, k, A)),
            random_mirror(&program, program.streams[1], &trial,
                          band_storage(uplo, k, failing_at(&trial, n / 2, n, k)))};

        describe_case("variant %u, bandwidth %lu", v, k);
        FLASH_Queue_set_block_size(v < 8 ? 0 : TEST_BLOCK);
        assert_success(factor(uplo, mirrors[0].device));
        assert_status(factor(uplo, mirrors[1].device), n / 2);
        bring_home(mirrors[0]);
        assert_factors(&trial, uplo, A, contents(mirrors[0].host));
        free_mirrors(mirrors, COUNT(mirrors));
        trial_end(&trial);
    }
    program_end(&program);
}

/* The blocks are shorter than they are wide, which Tbsv would refuse. */
static void a_region_and_oblong_blocks_are_taken(void **state)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const Dense A = graded_band(&trial, 40, 11);

    use_machine(state);
    for (size_t u = 0; u < COUNT(all_uplos); u++) {
        const Dense half = band_storage(all_uplos[u], 11, combined(0.5, A, 0, A));
        FLA_Obj AB;

        assert_success(FLASH_Obj_create_hier_copy_of_flat_ext(
            operand(&trial, half), 1, &(dim_t){1 + 4 * u}, &(dim_t){7}, &AB));
        FLASH_Queue_begin();
        assert_success(FLASH_Scal(FLA_TWO, AB));
        assert_success(FLASH_Chol_band(all_uplos[u], AB));
        assert_success(FLASH_Queue_end());
        assert_factors(&trial, all_uplos[u], A, contents(AB));
        FLASH_Obj_free(&AB);
    }
    trial_end(&trial);
}

/* The second difference of (i + 1) (n - i) / 2 is 1. */
TEST(the_factor_feeds_tbsv)
{
    const dim_t n = 1000;
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const Dense T = zeros(2, n);
    const Dense ones = zeros(n, 1);

    restart_with(NULL, NULL, "cpu", NULL);
    for (dim_t j = 0; j < n; j++) {
        AT(T, 0, j) = 2;
        AT(T, 1, j) = -1;
        ones.at[j] = 1;
    }

    const FLA_Obj AB = operand(&trial, T);
    const FLA_Obj x = operand(&trial, ones);

    assert_success(FLA_Chol_band(LOWER, AB));
    assert_success(FLA_Tbsv(LOWER, FLA_NO_TRANSPOSE, NONUNIT, AB, x));
    assert_success(FLA_Tbsv(LOWER, FLA_CONJ_TRANSPOSE, NONUNIT, AB, x));

    const Dense found = contents(x);

    for (dim_t i = 0; i < n; i++)
        assert_under("the error", cabs(2 * found.at[i] / (double)((i + 1) * (n - i)) - 1), 1e-10);
    assert_refused(FLA_Chol_band(0, AB), FLA_INVALID_UPLO, "uplo");
    assert_refused(FLA_Chol_band(LOWER, operand(&trial, zeros(0, 3))), FLA_NONCONFORMAL_DIMENSIONS,
                   "AB has no rows");
    assert_refused(FLA_Chol_band(LOWER, FLA_ONE), FLA_OBJECT_IS_CONSTANT, "AB");
    trial_end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(the_factor_is_right_in_every_case),
        ON_MACHINE(the_factor_is_right_in_every_case, the_cpu_without_blocks),
        ON_REAL_MACHINES(default_blocks_are_right),
        ON_EVERY_MACHINE(the_first_failed_row_is_returned),
        ON_EVERY_CARD(device_memory_gives_the_same),
        IN_EVERY_SPACE(a_region_and_oblong_blocks_are_taken),
        cmocka_unit_test(the_factor_feeds_tbsv),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
