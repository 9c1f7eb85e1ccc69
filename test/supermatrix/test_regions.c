/* The rules of regions: what waits for what, and where a failure comes out. */
#include "support/inversion.h"
#include "support/machines.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

enum {
    ORDER = 5 * TEST_BLOCK - 1
};

static unsigned long tasks_run(void)
{
    RuntimeInfo info;

    get_runtime_info(&info);
    return info.cpu_tasks + device_totals().tasks;
}

/* With one thread nothing runs until the caller waits, which shows exactly when it does. */
TEST(only_the_outermost_end_waits)
{
    use_test_devices(0, "1", NULL);

    Inversion a = inversion_create(ORDER, TEST_BLOCK);

    FLASH_Queue_begin();
    FLASH_Queue_begin();
    assert_success(invert_blocks(&a));
    assert_success(FLASH_Queue_end());
    assert_true(is_original(&a));
    assert_success(FLASH_Queue_end());
    assert_true(is_inverted(&a));
    assert_int_equal(tasks_run(), inversion_tasks(5));
    assert_true(FLASH_Queue_get_parallel_time() > 0);
    assert_true(FLASH_Queue_get_total_time() >= FLASH_Queue_get_parallel_time());
    assert_refused(FLASH_Queue_end(), FLA_NO_OPEN_REGION, "no FLASH_Queue_begin");
    inversion_free(&a);
}

TEST(unrelated_calls_do_not_wait)
{
    restart_with("1", NULL, "cpu", NULL);

    Inversion a = inversion_create(ORDER, TEST_BLOCK);
    Inversion b = inversion_create(3, 3);
    FLA_Obj alpha;

    assert_success(FLA_Obj_create(FLA_DOUBLE, 1, 1, 0, 0, &alpha));
    FLASH_Queue_begin();
    assert_success(invert_blocks(&a));
    assert_success(invert_flat(&b));
    *FLA_DOUBLE_PTR(alpha) = 1;
    assert_success(FLASH_Scal(alpha, a.blocks));
    assert_success(invert_blocks(&a));
    assert_non_null(FLASH_OBJ_PTR_AT(a.blocks));
    assert_true(is_inverted(&b));
    assert_int_equal(tasks_run(), 0);
    assert_success(FLASH_Queue_end());
    assert_true(is_original(&a));
    FLA_Obj_free(&alpha);
    inversion_free(&a);
    inversion_free(&b);
}

TEST(a_leaf_is_one_task_and_a_disabled_queue_has_none)
{
    use_test_devices(0, "2", NULL);

    Inversion a = inversion_create(ORDER, TEST_BLOCK);

    assert_success(FLASH_Trinv(LOWER, NONUNIT, a.flat));
    assert_int_equal(tasks_run(), 1);
    assert_success(FLASH_Queue_disable());
    FLASH_Queue_begin();
    assert_status(FLASH_Queue_enable(), FLA_FAILURE);
    assert_success(invert_blocks(&a));
    assert_true(is_original(&a));
    a.array[9 * ORDER + 9] = 0;
    assert_success(invert_blocks(&a));
    assert_status(FLASH_Queue_end(), 9);
    assert_int_equal(tasks_run(), 1);
    inversion_free(&a);
}

static void flat_calls_and_copies_wait(void **state)
{
    use_machine(state);

    Inversion a = inversion_create(ORDER, TEST_BLOCK);
    Inversion b = inversion_create(ORDER, TEST_BLOCK);
    double corner = 0;

    FLASH_Queue_begin();
    assert_success(invert_blocks(&a));
    assert_success(FLA_Copy_object_to_buffer(FLA_NO_TRANSPOSE, ORDER - 1, ORDER - 2, a.flat, 1, 1,
                                             &corner, 1, 1));
    assert_true(corner == -1);

    assert_success(invert_blocks(&a));
    assert_success(invert_flat(&a));
    assert_true(is_inverted(&a));

    assert_success(invert_blocks(&a));
    assert_success(FLA_Trinv_blk_external(LOWER, NONUNIT, a.flat));
    assert_true(is_inverted(&a));

    /* A write waits for the tasks that only read, and later tasks see it. */
    assert_success(FLASH_Copy(a.blocks, b.blocks));
    assert_success(FLA_Trinv_blk_external(LOWER, NONUNIT, a.flat));
    assert_true(is_inverted(&b));
    assert_success(FLASH_Copy(a.blocks, b.blocks));
    assert_success(FLASH_Queue_end());
    assert_true(is_original(&b));
    inversion_free(&a);
    inversion_free(&b);
}

static void two_sets_of_blocks_over_one_array_are_ordered(void **state)
{
    use_machine(state);

    Inversion a = inversion_create(ORDER, TEST_BLOCK);
    FLA_Obj other;
    FLA_Obj corner;
    FLA_Obj rest;

    assert_success(
        FLASH_Obj_create_without_buffer(FLA_DOUBLE, ORDER, ORDER, 1, (dim_t[]){5}, &other));
    assert_success(FLASH_Obj_attach_buffer(a.array, ORDER, 1, &other));
    assert_success(
        FLA_Part_2x2(*FLASH_OBJ_PTR_AT(a.blocks), &corner, &rest, &rest, &rest, 3, 3, FLA_TL));
    FLASH_Queue_begin();
    for (int k = 0; k < 3; k++) {
        assert_success(invert_blocks(&a));
        assert_success(FLASH_Scal(FLA_TWO, corner));
        assert_success(FLASH_Scal(FLA_ONE_HALF, corner));
        assert_success(FLASH_Trinv(FLA_UPPER_TRIANGULAR, NONUNIT, other));
    }
    assert_success(invert_blocks(&a));
    assert_success(FLASH_Queue_end());
    assert_true(is_inverted(&a));
    FLASH_Obj_free_without_buffer(&other);
    inversion_free(&a);
}

static void a_scalar_is_copied_after_its_writer(void **state)
{
    use_machine(state);

    Inversion a = inversion_create(ORDER, TEST_BLOCK);
    FLA_Obj alpha;

    assert_success(FLA_Obj_create(FLA_DOUBLE, 1, 1, 0, 0, &alpha));
    *FLA_DOUBLE_PTR(alpha) = 0.25;
    FLASH_Queue_begin();
    assert_success(FLASH_Scal(alpha, a.blocks));
    assert_success(FLASH_Trinv(LOWER, NONUNIT, alpha));
    assert_success(FLASH_Scal(alpha, a.blocks));
    *FLA_DOUBLE_PTR(alpha) = NAN;
    assert_success(FLASH_Queue_end());
    assert_true(is_original(&a));
    FLA_Obj_free(&alpha);
    inversion_free(&a);
}

static void each_failure_comes_out_in_its_own_place(void **state)
{
    use_machine(state);

    Inversion all[4];

    for (size_t k = 0; k < COUNT(all); k++)
        all[k] = inversion_create(ORDER, TEST_BLOCK);
    all[0].array[30 * ORDER + 30] = all[1].array[2 * ORDER + 2] = 0;

    FLASH_Queue_begin();
    assert_success(invert_blocks(&all[0]));
    assert_success(invert_blocks(&all[1]));
    assert_success(invert_blocks(&all[2]));
    all[3].array[0] = -1;
    assert_status(FLA_Chol(LOWER, all[3].flat), 0);
    inversion_reset(&all[3]);
    assert_success(invert_flat(&all[3]));
    assert_status(FLASH_Queue_end(), 30);
    assert_true(is_inverted(&all[2]) && is_inverted(&all[3]));

    FLASH_Queue_begin();
    assert_success(invert_blocks(&all[2]));
    assert_success(FLASH_Queue_end());
    assert_true(is_original(&all[2]));
    for (size_t k = 0; k < COUNT(all); k++)
        inversion_free(&all[k]);
}

TEST(tasks_that_depend_on_a_failure_are_dropped)
{
    use_test_devices(0, "2", NULL);

    Inversion a = inversion_create(ORDER, TEST_BLOCK);

    a.array[0] = -1;
    assert_status(FLASH_SPDinv(LOWER, a.blocks), 0);
    assert_int_equal(tasks_run(), 1);
    inversion_free(&a);
}

static void objects_may_be_many_and_freed_while_pending(void **state)
{
    static Inversion many[522];

    use_machine(state);
    FLASH_Queue_begin();
    for (size_t k = 0; k < COUNT(many); k++) {
        many[k] = inversion_create(3, 2);
        assert_success(invert_blocks(&many[k]));
    }
    inversion_free(&many[COUNT(many) - 1]);
    assert_success(FLASH_Queue_end());
    for (size_t k = 0; k + 1 < COUNT(many); k++) {
        assert_true(is_inverted(&many[k]));
        inversion_free(&many[k]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_outermost_end_waits),
        cmocka_unit_test(unrelated_calls_do_not_wait),
        cmocka_unit_test(a_leaf_is_one_task_and_a_disabled_queue_has_none),
        cmocka_unit_test(tasks_that_depend_on_a_failure_are_dropped),
        ON_EVERY_MACHINE(flat_calls_and_copies_wait),
        ON_EVERY_MACHINE(two_sets_of_blocks_over_one_array_are_ordered),
        ON_EVERY_MACHINE(a_scalar_is_copied_after_its_writer),
        ON_EVERY_MACHINE(each_failure_comes_out_in_its_own_place),
        ON_EVERY_MACHINE(objects_may_be_many_and_freed_while_pending),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
