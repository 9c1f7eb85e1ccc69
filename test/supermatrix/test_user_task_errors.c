/* A program's own kernels and tasks are refused if they are bad, or if memory is short. */
#include <stdatomic.h>

#include "base/object.h"
#include "supermatrix/sched/scheduler.h"
#include "support/device.h"
#include "support/shortage.h"
#include "user_tasks.h"

TEST(a_bad_kernel_is_refused)
{
    const FLASH_Access access[] = {R, 4};
    FLASH_Kernel kernel = NULL;

    assert_refused(FLASH_Kernel_create(NULL, 1, access, mix_on_cpu, &kernel), FLA_NULL_POINTER,
                   "name");
    assert_refused(FLASH_Kernel_create("", 1, access, mix_on_cpu, &kernel), FLA_INVALID_VALUE,
                   "name is empty");
    assert_refused(FLASH_Kernel_create("k", 0, access, mix_on_cpu, &kernel), FLA_INVALID_VALUE,
                   "count is 0, not from 1 to 4096");
    assert_refused(
        FLASH_Kernel_create("k", FLASH_KERNEL_MAX_BLOCKS + 1, access, mix_on_cpu, &kernel),
        FLA_INVALID_VALUE, "count is 4097");
    assert_refused(FLASH_Kernel_create("k", 1, NULL, mix_on_cpu, &kernel), FLA_NULL_POINTER,
                   "access");
    assert_refused(FLASH_Kernel_create("k", 2, access, mix_on_cpu, &kernel), FLA_INVALID_VALUE,
                   "access[1] is 4");
    assert_refused(FLASH_Kernel_create("k", 1, access, NULL, &kernel), FLA_NULL_POINTER,
                   "function");
    assert_refused(FLASH_Kernel_create("k", 1, access, mix_on_cpu, NULL), FLA_NULL_POINTER,
                   "kernel");
    assert_null(kernel);
    assert_refused(FLASH_Kernel_set_cuda_function(NULL, mix_on_cuda), FLA_NULL_POINTER, "kernel");
    assert_refused(FLASH_Kernel_free(NULL), FLA_NULL_POINTER, "kernel");
    assert_success(FLASH_Kernel_free(&kernel));
}

TEST(a_bad_task_is_refused)
{
    const Recipe recipe = {2, {R, RW}, FLA_SUCCESS};

    use_test_devices(0, "1", NULL);
    fill_row(&row, false);

    FLASH_Kernel kernel = kernel_for("mix", &recipe, NULL);
    const FLA_Obj first = block(&row, 0);
    const FLA_Obj good[] = {part(row.whole, 0, 1, 1, 1), first};
    Base on_device = *first.base;

    on_device.location.backend = &test_backend;

    const struct {
        FLA_Obj second;
        FLA_Error code;
        const char *words;
    } mistakes[] = {
        {{0}, FLA_UNINITIALIZED_OBJECT, "blocks[1]"},
        {FLA_ONE, FLA_OBJECT_IS_CONSTANT, "blocks[1]"},
        {row.whole, FLA_OBJECTS_OVERLAP, "blocks[0] and blocks[1]"},
        {part(first, 0, 0, 0, 2), FLA_INVALID_VALUE, "blocks[1] is 0 by 2"},
        {part(first, 1, 1, 1, 1), FLA_OBJECTS_OVERLAP, "blocks[0] and blocks[1]"},
        {view_of(&on_device), FLA_WRONG_MEMORY, "blocks[1] is in device memory"},
    };

    for (size_t k = 0; k < COUNT(mistakes); k++) {
        const FLA_Obj blocks[] = {first, mistakes[k].second};

        assert_refused(FLASH_Kernel_submit(kernel, blocks, NULL, 0, 0), mistakes[k].code,
                       mistakes[k].words);
    }
    assert_refused(FLASH_Kernel_submit(NULL, good, NULL, 0, 0), FLA_NULL_POINTER, "kernel");
    assert_refused(FLASH_Kernel_submit(kernel, NULL, NULL, 0, 0), FLA_NULL_POINTER, "blocks");
    assert_refused(FLASH_Kernel_submit(kernel, good, NULL, 1, 0), FLA_NULL_POINTER, "arguments");
    assert_refused(FLASH_Kernel_submit(kernel, good, good, SIZE_MAX, 0), FLA_SIZE_TOO_LARGE,
                   "bytes is");
    assert_refused(FLASH_Kernel_submit(kernel, good, NULL, 0, -1), FLA_INVALID_VALUE,
                   "flops is -1");
    assert_refused(FLASH_Kernel_submit(kernel, good, NULL, 0, NAN), FLA_INVALID_VALUE, "flops is");
    assert_int_equal(cpu_calls, 0);
    assert_success(FLASH_Kernel_submit(kernel, good, &recipe, sizeof recipe, 0));
    assert_int_equal(cpu_calls, 1);
    assert_success(FLASH_Kernel_free(&kernel));
    FLASH_Obj_free_without_buffer(&row.whole);
}

static void attempt_task(void *unused)
{
    FLASH_Kernel kernel = NULL;

    (void)unused;
    capture_messages();
    shortage_begin();

    FLA_Error status = FLASH_Kernel_create("mix", 8, recipes[5].access, mix_on_cpu, &kernel);

    if (status == FLA_SUCCESS)
        status = submit_mix(kernel, recipes[5], 0);
    FLASH_Kernel_free(&kernel);
    shortage_end();
    assert_status(status, shortage_has_struck() ? FLA_OUT_OF_MEMORY : FLA_SUCCESS);
}

TEST(any_allocation_may_fail)
{
    use_test_devices(0, "1", NULL);
    fill_row(&row, false);
    assert_success(FLASH_Scal(FLA_TWO, row.whole)); /* starts the runtime */
    assert_true(for_each_failed_allocation(attempt_task, NULL) >= 3);
    FLA_Error_handler_set(NULL, NULL);
    FLASH_Obj_free_without_buffer(&row.whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_kernel_is_refused),
        cmocka_unit_test(a_bad_task_is_refused),
        cmocka_unit_test(any_allocation_may_fail),
    };

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    FLA_Finalize();
    return failures;
}
