/* What the LU calls refuse, and what their task graphs cost. */
#include <limits.h>

#include "support/lu_checks.h"
#include "support/machines.h"

#define PLAIN FLA_NO_TRANSPOSE

enum {
    ORDER = 2 * TEST_BLOCK + 1
};

static void misfits_are_refused(void **state)
{
    use_machine(state);

    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const Dense given = random_matrix(FLA_DOUBLE, 3, 3, &trial.seed);
    const FLA_Obj A = operand(&trial, given);
    const FLA_Obj tall = operand(&trial, zeros(4, 3));
    const FLA_Obj p = pivot_operand(&trial, 3);
    const FLA_Obj few = pivot_operand(&trial, 2);
    const FLA_Obj many = pivot_operand(&trial, 4);
    FLA_Obj ints;

    set_pivots(p, zeros(3, 1));
    assert_refused(FLA_LU_piv((FLA_Obj){0}, p), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(FLA_LU_nopiv(p), FLA_INVALID_DATATYPE, "A is FLA_INT");
    assert_refused(FLA_LU_piv(A, (FLA_Obj){0}), FLA_UNINITIALIZED_OBJECT, "p is");
    assert_refused(FLA_LU_piv(A, FLA_ONE), FLA_OBJECT_IS_CONSTANT, "p is");
    assert_refused(FLA_LU_piv(A, tall), FLA_INVALID_DATATYPE, "not FLA_INT");
    assert_refused(FLA_LU_piv(A, few), FLA_NONCONFORMAL_DIMENSIONS, "p is");
    assert_refused(FLA_LU_piv_inv(tall, p), FLA_OBJECT_NOT_SQUARE, "A is");
    assert_refused(FLA_LU_piv_inv(A, few), FLA_NONCONFORMAL_DIMENSIONS, "p is");
    assert_refused(FLA_LU_piv_solve(A, p, A, A), FLA_OBJECTS_OVERLAP, "A and X");
    assert_refused(FLA_LU_nopiv_solve(A, tall, tall), FLA_NONCONFORMAL_DIMENSIONS, "rows of B");
    assert_refused(FLA_Apply_pivots(0, PLAIN, p, A), FLA_INVALID_SIDE, "side");
    assert_refused(FLA_Apply_pivots(FLA_LEFT, 0, p, A), FLA_INVALID_TRANS, "trans");
    assert_refused(FLA_Apply_pivots(FLA_RIGHT, PLAIN, many, tall), FLA_NONCONFORMAL_DIMENSIONS,
                   "only 3 columns");
    assert_refused(FLA_Form_perm_matrix(p, tall), FLA_OBJECT_NOT_SQUARE, "A is");
    assert_refused(FLA_Shift_pivots_to(0, p), FLA_INVALID_VALUE, "type is 0");
    assert_refused(FLA_Shift_pivots_to(FLA_LAPACK_PIVOTS, A), FLA_INVALID_DATATYPE, "not FLA_INT");

    assert_success(FLA_Obj_create_without_buffer(FLA_INT, 3, 1, &ints));
    assert_refused(FLA_LU_piv(A, ints), FLA_OBJECT_HAS_NO_BUFFER, "p has");
    assert_success(FLA_Obj_attach_buffer(FLA_Obj_buffer_at_view(A), 0, 0, &ints));
    assert_refused(FLA_LU_piv(A, ints), FLA_OBJECTS_OVERLAP, "p and A");
    assert_success(FLA_Obj_free_without_buffer(&ints));
    assert_success(FLA_Obj_create(FLA_INT, 3, 2, 0, 0, &ints));
    assert_refused(FLA_LU_piv(A, ints), FLA_OBJECT_NOT_VECTOR, "p is");
    assert_success(FLA_Obj_free(&ints));
    assert_same(contents(A), given);

    /* A flat p may be too long, and then keeps its last entries. */
    set_pivots(many, matrix_of(4, 1, (double[]){9, 9, 9, 9}));
    assert_success(FLA_LU_piv(A, many));
    assert_factors(FLA_DOUBLE, given, contents(A), (Dense){3, 1, pivots_in(many).at});
    assert_true(pivots_in(many).at[3] == 9);
    trial_end(&trial);
}

static void blocks_must_conform(void **state)
{
    FLA_Obj A;
    FLA_Obj oblong;
    FLA_Obj p;

    use_machine(state);
    assert_success(FLASH_Obj_create(FLA_DOUBLE, 9, 12, 1, (dim_t[]){4}, &A));
    assert_success(FLASH_Obj_create_ext(FLA_DOUBLE, 9, 12, 1, (dim_t[]){3}, (dim_t[]){4}, &oblong));
    assert_success(FLASH_Obj_create(FLA_INT, 9, 1, 1, (dim_t[]){3}, &p));
    assert_refused(FLASH_LU_piv(A, p), FLA_NONCONFORMAL_BLOCKS, "blocks of p");
    assert_refused(FLASH_LU_piv(oblong, p), FLA_NONCONFORMAL_BLOCKS, "3 by 4, not square");
    assert_refused(FLA_LU_nopiv(A), FLA_INVALID_ELEMTYPE, "must be flat");
    assert_refused(FLA_Shift_pivots_to(FLA_LAPACK_PIVOTS, p), FLA_INVALID_ELEMTYPE, "must be flat");
    FLASH_Obj_free(&A);
    FLASH_Obj_free(&oblong);
    FLASH_Obj_free(&p);
}

TEST(a_tall_hierarchy_may_have_a_pivot_for_each_row)
{
    const dim_t m = 3 * TEST_BLOCK + 1;

    use_machine(&(void *){&the_cpu});
    for (dim_t n = ORDER - 2; n < ORDER; n++) {
        Trial trial = trial_begin(FLA_DOUBLE, FORM_BLOCKS, 1);
        const Dense given = random_matrix(FLA_DOUBLE, m, n, &trial.seed);
        const FLA_Obj A = operand(&trial, given);
        const Dense before = zeros(m, 1);
        FLA_Obj p;

        before.at[n] = 9;
        assert_success(FLASH_Obj_create(FLA_INT, m, 1, 1, (dim_t[]){TEST_BLOCK}, &p));
        set_pivots(p, before);
        FLASH_Queue_begin();
        assert_success(FLASH_LU_piv(A, p));
        assert_success(FLASH_Queue_end());
        assert_factors(FLA_DOUBLE, given, contents(A), (Dense){n, 1, pivots_in(p).at});
        assert_true(pivots_in(p).at[n] == 9);
        FLASH_Obj_free(&p);
        trial_end(&trial);
    }
}

static Dense with_bad_pivot(dim_t n, unsigned variant)
{
    const Dense pivots = zeros(n, 1);

    pivots.at[0] = 1;
    pivots.at[n - 2] = (double[]){2, -1, INT_MAX, INT_MIN}[variant];
    return pivots;
}

static void bad_pivot_trial(Trial *trial, dim_t n, unsigned variant)
{
    const Dense given = dominant_matrix(trial->type, n, n, &trial->seed);
    const FLA_Obj A = operand(trial, given);
    const FLA_Obj B = operand(trial, given);
    const FLA_Obj p = pivot_operand(trial, n);

    set_pivots(p, with_bad_pivot(n, variant));
    assert_refused(FLASH_LU_piv_solve(A, p, B, B), FLA_INVALID_VALUE, "p[15] is");
    assert_refused(FLASH_LU_piv_inv(A, p), FLA_INVALID_VALUE, "from 0 to 1");
    assert_refused(FLASH_Apply_pivots(FLA_RIGHT, PLAIN, p, B), FLA_INVALID_VALUE, "p[15] is");
    if (trial->form < FORM_BLOCKS) {
        assert_refused(FLA_LU_piv_solve(A, p, B, B), FLA_INVALID_VALUE, "p[15] is");
        assert_refused(FLA_Form_perm_matrix(p, B), FLA_INVALID_VALUE, "p[15] is");
    }
    assert_same(contents(A), given);
    assert_same(contents(B), given);
}

static void bad_pivots_are_refused(void **state)
{
    use_machine(state);
    for_each_form(bad_pivot_trial, 4, ORDER);
}

/* The pivots of a tall matrix reach past the rows of a square one. */
static void late_pivot_trial(Trial *trial, dim_t n, unsigned variant)
{
    const Dense tall = random_matrix(trial->type, 2 * n, n, &trial->seed);
    const Dense given = dominant_matrix(trial->type, n, n, &trial->seed);

    AT(tall, 2 * n - 1, n - 1) = 1000;

    const FLA_Obj LU = operand(trial, tall);
    const FLA_Obj A = operand(trial, given);
    const FLA_Obj B = operand(trial, given);
    const FLA_Obj p = pivot_operand(trial, n);

    capture_messages();
    FLASH_Queue_begin();
    assert_success(FLASH_LU_piv(LU, p));
    assert_success(variant == 0 ? FLASH_LU_piv_solve(A, p, B, B)
                                : FLASH_Apply_pivots(FLA_LEFT, PLAIN, p, B));
    assert_status(FLASH_Queue_end(), FLA_INVALID_VALUE);
    assert_one_message(FLA_INVALID_VALUE, "points past the last row");
    assert_same(contents(B), given);
    assert_factors(trial->type, tall, contents(LU), pivots_in(p));
}

static void pivots_that_a_region_computes_are_checked_too(void **state)
{
    use_machine(state);
    for_each_form(late_pivot_trial, 2, ORDER);
}

/* A graph that has not ended has taken no time yet. */
static void a_solve_joins_the_graph_of_its_factorization(void **state)
{
    use_machine(state);

    Trial trial = trial_begin(FLA_DOUBLE, FORM_BLOCKS, 1);
    const FLA_Obj A = operand(&trial, random_matrix(FLA_DOUBLE, ORDER, ORDER, &trial.seed));
    const FLA_Obj B = operand(&trial, identity(ORDER));
    const FLA_Obj p = pivot_operand(&trial, ORDER);

    FLASH_Queue_begin();
    assert_success(FLASH_LU_piv(A, p));
    assert_success(FLASH_LU_piv_solve(A, p, B, B));
    assert_true(FLASH_Queue_get_parallel_time() == 0);
    assert_success(FLASH_Queue_end());
    assert_true(FLASH_Queue_get_parallel_time() > 0);
    trial_end(&trial);
}

/* Returns the bytes that went to the devices, as a multiple of the matrix. */
static double traffic_of_lu(unsigned devices, const char *memory)
{
    const dim_t n = 30 * (dim_t)TEST_BLOCK;

    use_test_devices(devices, "2", memory);

    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const Dense given = random_matrix(FLA_DOUBLE, n, n, &trial.seed);
    const FLA_Obj A = operand(&trial, given);
    const FLA_Obj p = pivot_operand(&trial, n);
    RuntimeInfo info;

    assert_success(FLA_LU_piv(A, p));
    assert_factors(FLA_DOUBLE, given, contents(A), pivots_in(p));
    trial_end(&trial);
    get_runtime_info(&info);
    assert_int_equal(info.cpu_tasks, n / TEST_BLOCK); /* the search for a zero on the diagonal */
    return (double)device_totals().bytes_uploaded / (double)(n * n * sizeof(double));
}

/* With a cache of a third of the matrix, the groups of columns take it up about three times. */
TEST(the_matrix_crosses_the_link_few_times)
{
    assert_under("uploads to one device", traffic_of_lu(1, NULL), 1.01);
    assert_under("uploads to two", traffic_of_lu(2, NULL), 1.6);
    assert_under("uploads to a small cache", traffic_of_lu(1, "150K"), 4);
    assert_under("uploads to three small caches", traffic_of_lu(3, "100K"), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(misfits_are_refused, the_cpu),
        ON_MACHINE(misfits_are_refused, the_cpu_without_blocks),
        ON_MACHINE(blocks_must_conform, the_cpu),
        cmocka_unit_test(a_tall_hierarchy_may_have_a_pivot_for_each_row),
        ON_MACHINE(bad_pivots_are_refused, the_cpu_without_blocks),
        ON_EVERY_MACHINE(pivots_that_a_region_computes_are_checked_too),
        ON_MACHINE(a_solve_joins_the_graph_of_its_factorization, the_cpu),
        cmocka_unit_test(the_matrix_crosses_the_link_few_times),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
