/*
 * A real card that cannot run the module's kernels. The driver is told to refuse all their forms.
 */
#include "support/cuda_driver.h"
#include "support/inversion.h"

static const char cause[] = "the CUDA module has no code for this card";

TEST(host_calls_pass_the_card_over)
{
    RuntimeInfo info;

    restart_with(NULL, NULL, "cuda", NULL);
    use_primary_context();

    Inversion a = inversion_create(1000, 500);

    assert_refused(invert_flat(&a), FLA_DEVICE_UNAVAILABLE, cause);
    assert_true(is_original(&a));
    get_runtime_info(&info);
    assert_true(info.passed_over_count > 0);
    assert_non_null(strstr(info.passed_over[0].cause, cause));
    inversion_free(&a);
}

TEST(calls_on_its_memory_are_refused)
{
    restart_with(NULL, NULL, NULL, NULL);
    use_primary_context();

    int (*allocate)(void **, size_t) = driver_function("cuMemAllocHost_v2");
    int (*release)(void *) = driver_function("cuMemFreeHost");
    void *pinned = NULL;
    FLA_Obj A;

    assert_int_equal(allocate(&pinned, sizeof(double)), 0);
    *(double *)pinned = 2;
    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 1, 1, &A));
    assert_refused(FLA_Obj_attach_cuda_buffer(pinned, 0, 0, NULL, &A), FLA_DEVICE_UNAVAILABLE,
                   cause);
    assert_refused(FLA_Trinv_external_gpu(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, A, pinned),
                   FLA_DEVICE_UNAVAILABLE, cause);
    assert_true(*(double *)pinned == 2);
    assert_success(FLA_Obj_free_without_buffer(&A));
    assert_int_equal(release(pinned), 0);
    FLA_Finalize();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_calls_pass_the_card_over),
        cmocka_unit_test(calls_on_its_memory_are_refused),
    };

    if (setenv("CUDA_FORCE_PTX_JIT", "1", 1) != 0 || setenv("CUDA_DISABLE_PTX_JIT", "1", 1) != 0 ||
        setenv("CUDA_CACHE_DISABLE", "1", 1) != 0)
        return EXIT_FAILURE;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
