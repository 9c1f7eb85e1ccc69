/* Tasks on views of many blocks, tasks with many operands, and priorities. */
#include <stdatomic.h>

#include "base/object.h"
#include "records.h"
#include "support/device.h"
#include "support/shortage.h"

enum {
    M = 19,
    N = 14,
    R = FLASH_ACCESS_READ,
    W = FLASH_ACCESS_WRITE,
    RW = FLASH_ACCESS_READ_WRITE
};

static double array[M * N];
static FLA_Obj H;
static atomic_uint calls;

/* Leaves of 4 by 4, in groups of 2 by 2 at depth 2. The last row and column are ragged. */
static void create_matrix(dim_t depth, bool over_array)
{
    const dim_t sizes[] = {2, 4};
    uint64_t seed = 1;

    for (size_t k = 0; k < COUNT(array); k++)
        array[k] = (double)random_below(&seed, 9);
    if (over_array) {
        assert_success(
            FLASH_Obj_create_without_buffer(FLA_DOUBLE, M, N, depth, sizes + 2 - depth, &H));
        assert_success(FLASH_Obj_attach_buffer(array, 1, M, &H));
    } else {
        assert_success(FLASH_Obj_create(FLA_DOUBLE, M, N, depth, sizes + 2 - depth, &H));
        assert_success(FLASH_Copy_buffer_to_hier(M, N, array, 1, M, 0, 0, H));
    }
    calls = 0;
}

/* Leaves its numbers in the array. */
static void free_matrix(void)
{
    if (H.base->hierarchy->over_array) {
        FLASH_Obj_free_without_buffer(&H);
        return;
    }
    assert_success(FLASH_Copy_hier_to_buffer(0, 0, H, M, N, array, 1, M));
    FLASH_Obj_free(&H);
}

typedef struct Step {
    FLASH_Access access;
    FLA_Error outcome;
} Step;

/* Folds the first block, if it is read, into the second. Then it rewrites the first, if it may. */
static FLA_Error stir(const FLA_Obj blocks[], const void *arguments)
{
    const Step *step = arguments;
    const Tile A = tile_of(blocks[0]);
    double *sum = FLA_DOUBLE_PTR(blocks[1]);

    calls++;
    for (dim_t k = 0; k < A.m * A.n; k++) {
        double *x = tile_address(tile_part(A, k % A.m, k / A.m, 1, 1));

        *sum = fmod(3 * *sum + (step->access == W ? 1 : *x), 1009);
        if (step->access != R)
            *x = *sum;
    }
    return step->outcome;
}

static FLASH_Kernel kernels[RW + 1];

static void create_kernels(void)
{
    for (FLASH_Access access = R; access <= RW; access++)
        assert_success(
            FLASH_Kernel_create("stir", 2, (FLASH_Access[]){access, RW}, stir, &kernels[access]));
}

static void free_kernels(void)
{
    for (FLASH_Access access = R; access <= RW; access++)
        assert_success(FLASH_Kernel_free(&kernels[access]));
}

/* Each task has a sum of its own, so that only the matrix orders them. */
static double sums[60];
static Base sum_bases[COUNT(sums)];

static FLA_Error submit_stir(size_t task, FLA_Obj view, FLASH_Access access, FLA_Error outcome)
{
    const FLA_Obj sum = object_over(tile_packed(FLA_DOUBLE, 1, 1, &sums[task]), &sum_bases[task]);

    sums[task] = (double)task;
    return FLASH_Kernel_submit(kernels[access], (FLA_Obj[]){view, sum}, &(Step){access, outcome},
                               sizeof(Step), 0);
}

static FLA_Obj random_view(FLA_Obj A, uint64_t *seed)
{
    const dim_t i = random_below(seed, A.m);
    const dim_t j = random_below(seed, A.n);
    const dim_t m = 1 + random_below(seed, A.m - i);

    if (A.base->depth > 1 && random_below(seed, 2))
        return random_view(block_at(A, i, j), seed);
    return part(A, i, j, m, 1 + random_below(seed, A.n - j));
}

/* In the model, a task gets a flat view of the array, and runs at once. */
static void run_random_tasks(bool is_model, uint64_t seed)
{
    const FLA_Obj flat = object_over(tile_packed(FLA_DOUBLE, M, N, array), &(Base){0});

    assert_success(is_model || seed % 5 == 4 ? FLASH_Queue_disable() : FLASH_Queue_enable());
    FLASH_Queue_begin();
    for (size_t task = 0; task < 2 * COUNT(sums); task++) {
        FLA_Obj view = random_view(H, &seed);
        const FLASH_Access access = R + (int)random_below(&seed, 3);

        if (is_model)
            view = part(flat, root_offset(view, ROWS), root_offset(view, COLUMNS),
                        scalar_rows(view), scalar_columns(view));
        assert_success(task % 2 ? FLASH_Scal(FLA_MINUS_ONE, view)
                                : submit_stir(task / 2, view, access, FLA_SUCCESS));
    }
    assert_success(FLASH_Queue_end());
}

static void views_and_single_blocks_keep_sequential_order(void **state)
{
    double expected[COUNT(array)];
    double expected_sums[COUNT(sums)];

    use_machine(state);
    create_kernels();
    for (unsigned round = 0; round < 12; round++) {
        create_matrix(1 + round / 2 % 2, true);
        run_random_tasks(true, round);
        free_matrix();
        memcpy(expected, array, sizeof array);
        memcpy(expected_sums, sums, sizeof sums);

        create_matrix(1 + round / 2 % 2, round % 2);
        assert_success(FLA_Obj_set_resident(round % 3 == 0, H));
        FLASH_Queue_set_data_affinity((FLASH_Data_aff)(round % 5));
        run_random_tasks(false, round);
        free_matrix();
        for (size_t k = 0; k < COUNT(array); k++)
            assert_true(array[k] == expected[k]);
        for (size_t k = 0; k < COUNT(sums); k++)
            assert_true(sums[k] == expected_sums[k]);
    }
    assert_int_equal(device_totals().tasks > 0, *state != &the_cpu);
    free_kernels();
}

static void a_failure_spreads_through_every_block_of_a_view(void **state)
{
    use_machine(state);
    create_kernels();
    create_matrix(1, false);
    FLASH_Queue_begin();
    assert_success(submit_stir(0, part(H, 0, 0, 5, 1), RW, 7));
    assert_success(submit_stir(1, block_at(H, 3, 0), R, FLA_SUCCESS));    /* cancelled */
    assert_success(submit_stir(2, part(H, 4, 0, 1, 2), RW, FLA_SUCCESS)); /* cancelled */
    assert_success(submit_stir(3, block_at(H, 4, 1), R, FLA_SUCCESS));    /* cancelled */
    assert_success(submit_stir(4, part(H, 0, 1, 4, 3), R, FLA_SUCCESS));
    assert_status(FLA_Obj_wait(H), 7);
    assert_int_equal(calls, 2);
    assert_success(submit_stir(5, part(H, 0, 0, 2, 1), W, FLA_SUCCESS));
    assert_success(submit_stir(6, block_at(H, 1, 0), R, FLA_SUCCESS));
    assert_success(submit_stir(7, part(H, 1, 0, 2, 1), R, FLA_SUCCESS)); /* cancelled */
    assert_status(FLASH_Queue_end(), 7);
    assert_int_equal(calls, 4);
    free_matrix();
    free_kernels();
}

static FLA_Error note_address(const FLA_Obj blocks[], const void *address)
{
    **(void **const *)address = FLA_Obj_buffer_at_view(blocks[0]);
    return FLASH_Obj_depth(blocks[0]) == 0 && FLA_Obj_length(blocks[0]) == M - 4 ? FLA_SUCCESS
                                                                                 : FLA_FAILURE;
}

TEST(a_view_is_one_flat_object_on_the_cpu_and_one_task_in_the_records)
{
    FLASH_Kernel kernel = NULL;
    void *address = NULL;
    void **where = &address;

    record_to("dag", "trace", 1, "2");
    create_matrix(1, true);
    assert_success(FLASH_Kernel_create("look", 2, (FLASH_Access[]){RW, R}, note_address, &kernel));
    FLASH_Queue_set_counting(TRUE);
    assert_success(FLASH_Kernel_submit(
        kernel, (FLA_Obj[]){part(H, 1, 2, 4, 1), part(H, 0, 0, 3, 2)}, &where, sizeof where, 5));
    assert_ptr_equal(address, &array[4 + 8 * M]);
    assert_int_equal(FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, "look", FLASH_COUNT_CPU), 1);
    assert_int_equal(FLASH_Queue_get_counter(FLASH_COUNTER_FLOPS, NULL, FLASH_COUNT_ALL), 5);
    assert_non_null(strstr(text_of("dag"), "\"look A(1:4,2)\""));
    assert_non_null(strstr(text_of("trace"), "\"reads\":\"A(0:2,0:1)\""));
    assert_success(FLASH_Kernel_free(&kernel));
    free_matrix();
}

static FLA_Error free_the_matrix(const FLA_Obj blocks[], const void *unused)
{
    (void)blocks, (void)unused;
    FLASH_Obj_free(&H);
    return FLA_SUCCESS;
}

TEST(a_function_cannot_free_the_matrix_that_it_has_a_copy_of)
{
    FLASH_Kernel kernel = NULL;

    use_test_devices(0, "1", NULL);
    create_matrix(1, false);
    assert_success(FLASH_Kernel_create("free", 1, (FLASH_Access[]){RW}, free_the_matrix, &kernel));
    for (unsigned k = 0; k < 2; k++) {
        capture_messages();
        assert_success(FLASH_Kernel_submit(kernel, &H, NULL, 0, 0));
        assert_one_message(FLA_INVALID_VALUE, "is in use by this task");
        assert_success(FLASH_Queue_disable());
    }
    FLA_Error_handler_set(NULL, NULL);
    assert_success(FLASH_Kernel_free(&kernel));
    free_matrix();
}

static void attempt_view(void *unused)
{
    (void)unused;
    calls = 0;
    capture_messages();
    shortage_begin();

    const FLA_Error status = submit_stir(0, H, RW, FLA_SUCCESS);

    shortage_end();
    assert_status(status, shortage_has_struck() ? FLA_OUT_OF_MEMORY : FLA_SUCCESS);
    assert_int_equal(calls, status == FLA_SUCCESS);
}

TEST(any_allocation_for_a_view_may_fail)
{
    use_test_devices(0, "1", NULL);
    create_kernels();
    create_matrix(2, false);
    assert_success(FLASH_Scal(FLA_TWO, H)); /* starts the runtime */
    assert_true(for_each_failed_allocation(attempt_view, NULL) >= 20);
    assert_success(FLASH_Queue_disable());
    assert_true(for_each_failed_allocation(attempt_view, NULL) >= 2);
    FLA_Error_handler_set(NULL, NULL);
    free_matrix();
    free_kernels();
}

/* Sets the last block to the sum of the others. */
static FLA_Error add_up(const FLA_Obj blocks[], const void *unused)
{
    double sum = 0;

    (void)unused;
    for (size_t k = 0; k + 1 < FLASH_KERNEL_MAX_BLOCKS; k++)
        sum += *FLA_DOUBLE_PTR(blocks[k]);
    *FLA_DOUBLE_PTR(blocks[FLASH_KERNEL_MAX_BLOCKS - 1]) = sum;
    return FLA_SUCCESS;
}

TEST(a_kernel_takes_as_many_operands_as_the_header_says)
{
    static FLASH_Access access[FLASH_KERNEL_MAX_BLOCKS];
    const dim_t last = FLASH_KERNEL_MAX_BLOCKS - 1;
    const dim_t size = 1;
    FLASH_Kernel kernel = NULL;
    FLA_Obj x;

    use_test_devices(0, "2", NULL);
    for (dim_t k = 0; k <= last; k++)
        access[k] = k < last ? R : W;
    assert_success(FLASH_Kernel_create("sum", COUNT(access), access, add_up, &kernel));
    assert_success(FLASH_Obj_create(FLA_DOUBLE, last + 1, 1, 1, &size, &x));
    assert_success(FLASH_Set(FLA_ONE, x));
    FLASH_Queue_begin();
    assert_success(FLASH_Scal(FLA_TWO, x));
    assert_success(FLASH_Kernel_submit(kernel, FLASH_OBJ_PTR_AT(x), NULL, 0, 0));
    assert_success(FLASH_Queue_end());
    assert_true(*FLA_DOUBLE_PTR(FLASH_OBJ_PTR_AT(x)[last]) == 2.0 * (double)last);

    const FLA_Obj saved = FLASH_OBJ_PTR_AT(x)[last];

    FLASH_OBJ_PTR_AT(x)[last] = FLASH_OBJ_PTR_AT(x)[120];
    assert_refused(FLASH_Kernel_submit(kernel, FLASH_OBJ_PTR_AT(x), NULL, 0, 0),
                   FLA_OBJECTS_OVERLAP, "blocks[120] and blocks[4095]");
    FLASH_OBJ_PTR_AT(x)[last] = saved;
    assert_success(FLASH_Kernel_free(&kernel));
    FLASH_Obj_free(&x);
}

static int order[8];
static atomic_bool is_submitted;

/* Task 0 holds the others back until all have been submitted. */
static FLA_Error note_order(const FLA_Obj blocks[], const void *number)
{
    (void)blocks;
    while (!is_submitted)
        usleep(100);
    order[calls++] = *(const int *)number;
    FLASH_Queue_set_priority(99); /* which does nothing here */
    return FLA_SUCCESS;
}

/* NOLINTBEGIN(readability-non-const-parameter) */
static FLA_Error note_order_on_cuda(const FLA_Obj blocks[], const void *number,
                                    struct CUstream_st *stream, FLA_Error *status)
{
    (void)stream, (void)status;
    return note_order(blocks, number);
}
/* NOLINTEND(readability-non-const-parameter) */

TEST(a_higher_priority_goes_first_and_then_the_critical_path)
{
    static const int priorities[] = {0, -5, 0, 2, 0, INT_MAX, 2, INT_MIN};
    static const double flops[] = {1, 9e6, 1e6, 1e3, 2e6, 0, 2e3, 1e9};

    for (unsigned devices = 0; devices <= 1; devices++) {
        FLASH_Kernel on[2] = {NULL, NULL}; /* the first writes the block, and the second reads it */

        use_test_devices(devices, "1", NULL);
        assert_int_equal(FLASH_Queue_get_priority(), 0);
        create_matrix(1, true);
        for (size_t k = 0; k < 2; k++) {
            assert_success(
                FLASH_Kernel_create("note", 1, (FLASH_Access[]){k ? R : RW}, note_order, &on[k]));
            assert_success(FLASH_Kernel_set_cuda_function(on[k], note_order_on_cuda));
        }
        is_submitted = false;
        FLASH_Queue_begin();
        for (int k = 0; k < (int)COUNT(order); k++) {
            FLASH_Queue_set_priority(priorities[k]);
            assert_success(
                FLASH_Kernel_submit(on[k > 0], FLASH_OBJ_PTR_AT(H), &k, sizeof k, flops[k]));
        }
        is_submitted = true;
        assert_success(FLASH_Queue_end());
        assert_memory_equal(order, ((int[]){0, 5, 6, 3, 4, 2, 1, 7}), sizeof order);
        assert_int_equal(device_totals().tasks, devices * COUNT(order));
        assert_int_equal(FLASH_Queue_get_priority(), INT_MIN);
        assert_success(FLASH_Kernel_free(&on[0]));
        assert_success(FLASH_Kernel_free(&on[1]));
        free_matrix();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(views_and_single_blocks_keep_sequential_order),
        ON_SIMULATED_MACHINES(a_failure_spreads_through_every_block_of_a_view),
        IN_SCRATCH(a_view_is_one_flat_object_on_the_cpu_and_one_task_in_the_records),
        cmocka_unit_test(a_function_cannot_free_the_matrix_that_it_has_a_copy_of),
        cmocka_unit_test(any_allocation_for_a_view_may_fail),
        cmocka_unit_test(a_kernel_takes_as_many_operands_as_the_header_says),
        cmocka_unit_test(a_higher_priority_goes_first_and_then_the_critical_path),
    };

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    FLA_Finalize();
    return failures;
}
