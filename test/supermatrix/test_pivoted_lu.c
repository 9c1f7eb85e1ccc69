/* The example of LU with partial pivoting is right, and is one graph. */
#include "records.h"

/* The example is compiled as it is, so that its static functions can be called. */
int example_main(void);
#define main example_main
#include "../../examples/pivoted_lu.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

enum {
    N = 43 /* five blocks of TEST_BLOCK, and a ragged edge */
};

typedef struct Trial {
    double array[N * N];
    FLA_Obj A, LU, p;
} Trial;

/* The diagonal is zero, so the first step already needs a pivot. */
static void prepare(Trial *f, dim_t depth, bool over_array)
{
    const dim_t sizes[] = {2, TEST_BLOCK};
    const dim_t *b = sizes + 2 - depth;
    uint64_t seed = depth;

    assert_success(FLA_Obj_create(FLA_DOUBLE, N, N, 0, 0, &f->A));
    for (size_t k = 0; k < COUNT(f->array); k++)
        FLA_DOUBLE_PTR(f->A)[k] = k % (N + 1) == 0 ? 0 : random_signed(&seed);
    assert_success(FLASH_Obj_create(FLA_INT, N, 1, depth, b, &f->p));
    if (over_array) {
        assert_success(FLASH_Obj_create_without_buffer(FLA_DOUBLE, N, N, depth, b, &f->LU));
        assert_success(
            FLASH_Obj_attach_buffer(f->array, depth == 1 ? 1 : N, depth == 1 ? N : 1, &f->LU));
    } else {
        assert_success(FLASH_Obj_create(FLA_DOUBLE, N, N, depth, b, &f->LU));
    }
    assert_success(FLASH_Obj_hierarchify(f->A, f->LU));
}

static void release(Trial *f, bool over_array)
{
    FLA_Obj_free(&f->A);
    FLASH_Obj_free(&f->p);
    (over_array ? FLASH_Obj_free_without_buffer : FLASH_Obj_free)(&f->LU);
}

static void it_factors_a_matrix_that_needs_pivoting(void **state)
{
    static Trial f;
    static double factors[N][N];

    use_machine(state);
    for (unsigned k = 0; k < 4; k++) {
        prepare(&f, 1 + k / 2, k % 2);
        assert_success(factor(f.LU, f.p));
        assert_true(residual(f.A, f.LU, f.p) < 1);

        /* Only a search of the whole column keeps every multiplier within 1. */
        assert_success(FLASH_Copy_hier_to_buffer(0, 0, f.LU, N, N, factors, N, 1));
        for (size_t i = 0; i < N; i++) {
            for (size_t j = 0; j < i; j++)
                assert_true(fabs(factors[i][j]) <= 1);
        }
        release(&f, k % 2);
    }
    assert_int_equal(device_totals().tasks > 0, *state != &the_cpu);
}

static void it_reports_the_row_of_a_zero_pivot(void **state)
{
    static Trial f;
    static double zeros_column[N];

    use_machine(state);
    prepare(&f, 1, false);
    assert_success(FLASH_Copy_buffer_to_hier(N, 1, zeros_column, 1, N, 0, 19, f.LU));
    assert_status(factor(f.LU, f.p), 19);
    release(&f, false);
}

TEST(it_is_one_graph_with_no_barrier)
{
    static Trial f;

    for (unsigned devices = 0; devices <= 2; devices += 2) {
        record_to("dag", "trace", devices, "3");
        prepare(&f, 1, false);
        assert_success(factor(f.LU, f.p));

        /* 6 panels, 30 swaps, 15 solves and 55 products. */
        assert_dag("dag", 106);
        assert_int_equal(occurrences(text_of("dag"), "subgraph"), 1);
        assert_null(strstr(text_of("dag"), "barrier"));
        assert_non_null(strstr(text_of("dag"), "\"panel A(1:5,1) B(1,0)\""));
        assert_null(strstr(text_of("trace"), "barrier"));
        assert_int_equal(unlink("dag") | unlink("trace"), 0);
        release(&f, false);
    }
}

/* One thread runs the tasks in the scheduler's order, and the timeline lists them as they end. */
TEST(the_next_panel_runs_before_the_rest_of_the_update)
{
    static Trial f;

    record_to("", "trace", 0, "1");
    prepare(&f, 1, false);
    assert_success(factor(f.LU, f.p));

    const char *next_panel = strstr(text_of("trace"), "panel A(1:5,1)");

    assert_non_null(next_panel);
    assert_non_null(strstr(next_panel, "swap A(0:5,2)"));
    release(&f, false);
}

TEST(the_program_succeeds)
{
    use_test_devices(0, "2", NULL);
    assert_int_equal(example_main(), EXIT_SUCCESS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(it_factors_a_matrix_that_needs_pivoting),
        ON_SIMULATED_MACHINES(it_reports_the_row_of_a_zero_pivot),
        IN_SCRATCH(it_is_one_graph_with_no_barrier),
        IN_SCRATCH(the_next_panel_runs_before_the_rest_of_the_update),
        cmocka_unit_test(the_program_succeeds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
