/* Solves and products of middle size, in the panels and tiles that the cores take them in. */
#include "support/kernel_matrices.h"
#include "support/machines.h"
#include "support/operands.h"

/* Every entry of the residual must be as small as substitution makes it. */
static void try_solve(Trial *trial, dim_t n, dim_t columns, unsigned variant)
{
    const FLA_Side side = all_sides[variant % 2];
    const FLA_Uplo uplo = all_uplos[variant / 2 % 2];
    const FLA_Trans trans = all_transes[variant / 4 % 2];
    const FLA_Diag diag = all_diags[variant % 3 == 0];
    const Dense stored = diag == FLA_UNIT_DIAG
                             ? random_triangle(trial->type, uplo, diag, n, &trial->seed)
                             : only_triangle(uplo, diag, kernel_factor(trial->type, 1, uplo, n));
    const Dense A = op(trans, as_triangle(uplo, diag, stored));
    const FLA_Trans turn = side == FLA_LEFT ? FLA_NO_TRANSPOSE : FLA_TRANSPOSE;
    const Dense B = random_matrix(trial->type, n, columns, &trial->seed);
    const FLA_Obj X = operand(trial, op(turn, B));

    describe_case("type %d, n = %lu, %lu columns, variant %u", trial->type, n, columns, variant);
    assert_success(
        FLA_Trsm(side, uplo, trans, diag, scalar_operand(trial, -2), operand(trial, stored), X));
    assert_under("the componentwise error",
                 componentwise_error(op(turn, A), op(turn, contents(X)), combined(-2, B, 0, B)),
                 (double)n * epsilon_of(trial->type));
}

/*
 * The shapes leave rows over, cross a block of columns, and end in strips of every width. The last
 * two are large enough for the strips to share a copy of the triangle.
 */
TEST(solves_keep_their_bound_in_every_case_and_shape)
{
    static const dim_t shapes[][2] = {{3, 270}, {8, 96},   {17, 41},  {39, 64},
                                      {135, 9}, {143, 25}, {261, 53}, {330, 81}};
    uint64_t seed = 0;

    restart_with("1", NULL, "cpu", NULL);
    for (size_t k = 0; k < COUNT(shapes); k++) {
        for (unsigned variant = 0; variant < 16; variant++) {
            Trial trial = trial_begin(variant < 8 ? FLA_FLOAT : FLA_DOUBLE, FORM_FLAT, ++seed);

            try_solve(&trial, shapes[k][0], shapes[k][1], variant);
            trial_end(&trial);
        }
    }
}

/* A triangle that BLAS cannot take as it lies gets square blocks instead. */
TEST(each_of_many_threads_starts_on_a_wide_panel_and_narrow_ones_follow)
{
    int with_panels = 0;

    restart_with("4", NULL, "cpu", NULL);
    for (unsigned variant = 0; variant < 16; variant++) {
        Trial trial = trial_begin(all_types[variant / 4], FORM_FLAT, variant);
        RuntimeInfo before;
        RuntimeInfo after;

        get_runtime_info(&before);
        try_solve(&trial, 90, 501, variant % 8);
        get_runtime_info(&after);
        with_panels += after.cpu_tasks - before.cpu_tasks == 8;
        trial_end(&trial);
    }
    assert_in_range(with_panels, 8, 16);
}

TEST(a_nan_stays_in_its_own_column)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const FLA_Obj L = operand(
        &trial, random_triangle(FLA_DOUBLE, FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG, 45, &trial.seed));
    const Dense B = random_matrix(FLA_DOUBLE, 45, 30, &trial.seed);

    AT(B, 20, 11) = NAN;

    const FLA_Obj X = operand(&trial, B);

    restart_with("1", NULL, "cpu", NULL);
    assert_success(
        FLA_Trsm(FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_UNIT_DIAG, FLA_ONE, L, X));

    const Dense result = contents(X);

    for (dim_t j = 0; j < B.n; j++) {
        for (dim_t i = 0; i < B.m; i++)
            assert_int_equal(isnan(creal(AT(result, i, j))) != 0, j == 11 && i >= 20);
    }
    trial_end(&trial);
}

static unsigned long tasks_of_product(Trial *trial, dim_t m, dim_t n, dim_t k)
{
    const FLA_Trans transa = all_transes[random_below(&trial->seed, 4)];
    const FLA_Trans transb = all_transes[random_below(&trial->seed, 4)];
    const Dense A = random_matrix(trial->type, m, k, &trial->seed);
    const Dense B = random_matrix(trial->type, k, n, &trial->seed);
    const Dense C = random_matrix(trial->type, m, n, &trial->seed);
    const FLA_Obj result = operand(trial, C);
    RuntimeInfo before;
    RuntimeInfo after;

    get_runtime_info(&before);
    assert_success(FLA_Gemm(transa, transb, FLA_MINUS_ONE, operand(trial, op(transa, A)),
                            operand(trial, op(transb, B)), FLA_TWO, result));
    get_runtime_info(&after);
    assert_small(trial->type, combined(1, contents(result), -1, combined(-1, times(A, B), 2, C)),
                 norm(A) * norm(B) + norm(C));
    return after.cpu_tasks - before.cpu_tasks;
}

TEST(a_product_has_one_tile_for_each_thread)
{
    static const struct {
        const char *threads;
        dim_t m, n, k;
        unsigned long tasks;
    } cases[] = {{"4", 131, 127, 90, 4},
                 {"6", 190, 125, 70, 6},
                 {"3", 20, 301, 200, 3},
                 {"2", 70, 33, 1030, 4}}; /* a long sum is cut in two */

    for (size_t c = 0; c < COUNT(cases); c++) {
        Trial trial = trial_begin(all_types[c], FORM_FLAT, c);

        restart_with(cases[c].threads, NULL, "cpu", NULL);
        assert_int_equal(tasks_of_product(&trial, cases[c].m, cases[c].n, cases[c].k),
                         cases[c].tasks);
        trial_end(&trial);
    }
}

/* The shapes leave rows over, end in strips of every width, and take two passes or two panels. */
TEST(products_are_right_in_every_case_and_shape)
{
    static const dim_t shapes[][3] = {{48, 49, 50}, {57, 55, 259}, {65, 48, 48}, {301, 53, 48}};

    restart_with("1", NULL, "cpu", NULL);
    for (size_t k = 0; k < 12 * COUNT(shapes); k++) {
        const dim_t *shape = shapes[k / 12];
        Trial trial = trial_begin(k % 2 ? FLA_FLOAT : FLA_DOUBLE, FORM_FLAT, k);

        tasks_of_product(&trial, shape[0], shape[1], shape[2]);
        trial_end(&trial);
    }
}

TEST(a_zero_beta_hides_what_the_output_held)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const Dense A = random_matrix(FLA_DOUBLE, 51, 300, &trial.seed);
    const FLA_Obj a = operand(&trial, A);
    const FLA_Obj C = operand(&trial, all_nan(51, 51));

    restart_with("1", NULL, "cpu", NULL);
    assert_success(FLA_Gemm(FLA_NO_TRANSPOSE, FLA_TRANSPOSE, FLA_ONE, a, a, FLA_ZERO, C));
    assert_small(FLA_DOUBLE, combined(1, contents(C), -1, times(A, op(FLA_TRANSPOSE, A))),
                 norm(A) * norm(op(FLA_TRANSPOSE, A)));
    trial_end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solves_keep_their_bound_in_every_case_and_shape),
        cmocka_unit_test(each_of_many_threads_starts_on_a_wide_panel_and_narrow_ones_follow),
        cmocka_unit_test(a_nan_stays_in_its_own_column),
        cmocka_unit_test(a_product_has_one_tile_for_each_thread),
        cmocka_unit_test(products_are_right_in_every_case_and_shape),
        cmocka_unit_test(a_zero_beta_hides_what_the_output_held),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
