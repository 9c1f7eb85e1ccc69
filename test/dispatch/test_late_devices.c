/* When the default starts the devices, and how they join work that the cores have begun. */
#include <stdatomic.h>

#include "backends/cpu/cpu.h"
#include "base/drop_in.h"
#include "dispatch/device_demand.h"
#include "dispatch/plan.h"
#include "lapack/lapack.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/sched/scheduler.h"
#include "support/inversion.h"
#include "support/late_start.h"

static const double short_call = 0.3, long_call = 0.7, longer_call = 2,
                    huge_call = 6; /* in seconds on the cores */

static Inversion a;

static void assert_inverts(void)
{
    inversion_reset(&a);
    assert_success(invert_flat(&a));
    assert_true(is_inverted(&a));
}

static void let_start_end(void)
{
    test_device_hold_start(false);
    await_background_start();
}

TEST(a_short_program_starts_nothing_and_a_longer_one_does_not_wait)
{
    restart_for_inverse(short_call);
    assert_inverts();
    assert_int_equal(start_state(), START_NOT_BEGUN);
    for (unsigned call = 0; call < 10000 && start_state() == START_NOT_BEGUN; call++)
        assert_inverts();
    assert_inverts();
    assert_int_equal(start_state(), START_UNDER_WAY);
    let_start_end();
    assert_int_equal(device_totals().tasks, 0);
    assert_inverts();
    assert_true(device_totals().tasks > 0);
}

TEST(a_huge_call_waits_and_a_running_context_is_used_at_once)
{
    for (unsigned is_running = 0; is_running < 2; is_running++) {
        RuntimeInfo info;

        restart_for_inverse(is_running ? short_call : huge_call);
        substitute_running_cuda(is_running);
        test_device_hold_start(false);
        assert_inverts();
        get_runtime_info(&info);
        assert_true(info.cpu_tasks == 0 && device_totals().tasks > 0);
    }
}

/* On a crowded machine even the test cards may be late, so this may take a few tries. */
TEST(a_longer_call_waits_for_a_quick_start_but_not_for_a_slow_one)
{
    RuntimeInfo info = {.cpu_tasks = 1};

    for (unsigned attempt = 0; attempt < 10 && info.cpu_tasks > 0; attempt++) {
        restart_for_inverse(longer_call);
        test_device_hold_start(false);
        assert_inverts();
        get_runtime_info(&info);
    }
    assert_true(info.cpu_tasks == 0 && device_totals().tasks > 0);

    restart_for_inverse(longer_call);
    assert_inverts();
    assert_int_equal(start_state(), START_UNDER_WAY);
}

TEST(a_small_call_leaves_a_running_context_alone)
{
    restart_for_inverse(1e-3);
    substitute_running_cuda(true);
    assert_inverts();
    assert_int_equal(start_state(), START_NOT_BEGUN);
}

TEST(a_batch_of_large_members_counts_as_a_whole)
{
    const Operation sweep = {OPERANDS(READ_WRITE)};
    Problem problem = {&sweep, .operands = {a.flat}, .multiplications = pow(LATE_ORDER, 3) / 6};

    restart_for_inverse(short_call);
    test_device_hold_start(false);
    assert_false(plan_for(FLAT, &problem).call.uses_devices);
    problem.repeats = 4;
    assert_true(plan_for(FLAT, &problem).call.uses_devices);
}

/* The tasks are all there before the devices, and the caller waits for them only afterwards. */
static atomic_bool is_gate_open;

static FLA_Error wait_at_gate(const FLA_Obj blocks[], const void *arguments)
{
    (void)blocks, (void)arguments;
    while (!is_gate_open)
        usleep(100);
    return FLA_SUCCESS;
}

static Status open_slow_card(int index, Context **context, DeviceFacts *facts)
{
    const Status status = open_with_large_chunks(index, context, facts);

    facts->rates[DOUBLE_PRECISION] = 1e9;
    return status;
}

static Status open_no_card(int index, Context **context, DeviceFacts *facts)
{
    (void)index, (void)context, (void)facts;
    return (Status){FLA_DEVICE_FAILURE, "it is broken"};
}

/* The inverse of two blocks a side, behind a task that ends only after the start has. */
static unsigned long device_tasks_in_region(double seconds,
                                            Status (*open)(int, Context **, DeviceFacts *))
{
    const dim_t order = 2 * (dim_t)LATE_ORDER;
    Inversion b = inversion_create(order, LATE_ORDER);
    const FLA_Obj last = block_at(b.blocks, 1, 1);
    FLASH_Kernel gate;

    restart_with_held_start(pow((double)order, 3) / 3, seconds)->open = open;
    add_time_without_devices(seconds_to_start);
    assert_success(
        FLASH_Kernel_create("gate", 1, (FLASH_Access[]){READ_WRITE}, wait_at_gate, &gate));
    is_gate_open = false;
    capture_messages();
    FLASH_Queue_begin();
    assert_success(FLASH_Kernel_submit(gate, &last, NULL, 0, 1));
    assert_success(invert_blocks(&b));
    assert_int_equal(start_state(), START_UNDER_WAY);
    let_start_end();
    is_gate_open = true;
    assert_success(FLASH_Queue_end());
    assert_true(is_inverted(&b) && captured_count() == 0);
    FLA_Error_handler_set(NULL, NULL);
    assert_success(FLASH_Kernel_free(&gate));
    inversion_free(&b);
    return device_totals().tasks;
}

TEST(devices_join_a_region_only_if_that_saves_time)
{
    assert_true(device_tasks_in_region(long_call, open_with_large_chunks) > 0);
    assert_int_equal(device_tasks_in_region(0.14, open_with_large_chunks), 0);
    assert_int_equal(device_tasks_in_region(long_call, open_slow_card), 0);
    assert_int_equal(device_tasks_in_region(long_call, open_no_card), 0);
}

static GeneralUpdate *real_gemm;

/*
 * The first product on the cores lets the start go, and every product waits until it is over. Only
 * the caller lets the devices join, so a worker must not finish the call while that one is held up.
 */
static Status gemm_after_start(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    if (inside_task())
        test_device_hold_start(false);
    while (inside_task() && start_state() == START_UNDER_WAY)
        usleep(100);
    if (this_thread() != 0 && device_totals().tasks == 0)
        usleep(10000);
    return real_gemm(stream, alpha, A, B, beta, C);
}

typedef FLA_Error Factoring(FLA_Obj A);

static FLA_Error cholesky(FLA_Obj A)
{
    return FLA_Chol(FLA_UPPER_TRIANGULAR, A);
}

static FLA_Error spd_inverse(FLA_Obj A)
{
    return FLA_SPDinv(FLA_LOWER_TRIANGULAR, A);
}

static FLA_Error triangular_inverse(FLA_Obj A)
{
    return FLA_Trinv(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, A);
}

static FLA_Error lu(FLA_Obj A)
{
    FLA_Obj p;

    assert_success(FLA_Obj_create(FLA_INT, LATE_ORDER, 1, 0, 0, &p));

    const FLA_Error status = FLA_LU_piv(A, p);

    FLA_Obj_free(&p);
    return status;
}

static FLA_Error qr(FLA_Obj A)
{
    FLA_Obj T;

    assert_success(FLA_QR_UT_create_T(A, &T));

    const FLA_Error status = FLA_QR_UT(A, T);

    FLA_Obj_free(&T);
    return status;
}

static void fill_dominant(double *array)
{
    uint64_t seed = 1;

    for (dim_t k = 0; k < (dim_t)LATE_ORDER * LATE_ORDER; k++)
        array[k] = k % (LATE_ORDER + 1) == 0 ? 2 : random_signed(&seed) / LATE_ORDER;
}

static FLA_Error factor_with_late_devices(Factoring *factor, double sweeps, long failing_kernel)
{
    RuntimeInfo info;

    restart_for_inverse(long_call / sweeps);
    test_device_inject(FAULT_KERNEL, failing_kernel);
    fill_dominant(a.array);

    Routines *routines = (Routines *)tuned_routines();

    real_gemm = routines->gemm;
    routines->gemm = gemm_after_start;

    const FLA_Error status = factor(a.flat);

    routines->gemm = real_gemm;
    let_start_end();
    get_runtime_info(&info);
    assert_true(info.cpu_tasks > 0 && device_totals().tasks > 0);
    return status;
}

TEST(devices_join_a_running_call_and_the_result_is_that_of_the_cores)
{
    const struct {
        Factoring *factor;
        double sweeps; /* its flops, over those of a triangular inverse */
    } cases[] = {{cholesky, 1}, {spd_inverse, 3}, {triangular_inverse, 1}, {lu, 2}, {qr, 4}};
    Inversion expected = inversion_create(LATE_ORDER, LATE_ORDER);

    for (size_t c = 0; c < COUNT(cases); c++) {
        assert_success(factor_with_late_devices(cases[c].factor, cases[c].sweeps, 0));
        restart_with("2", NULL, "cpu", NULL);
        assert_int_equal(test_device_counts().leaks, 0);
        fill_dominant(expected.array);
        assert_success(cases[c].factor(expected.flat));
        for (dim_t k = 0; k < (dim_t)LATE_ORDER * LATE_ORDER; k++)
            assert_true(fabs(a.array[k] - expected.array[k]) < 1e-13);
    }
    inversion_free(&expected);
}

/* Those that are there when the window is full, and those that come afterwards. */
TEST(devices_take_the_tasks_of_a_call_that_is_still_submitting)
{
    const dim_t side = 40;
    Inversion b = inversion_create(side * 2, 2);
    Call call = {"test", &graph_executor, .status = status_ok, .variants = &(Variants){0},
                 .late_devices_need = &gemm_kernel};
    RuntimeInfo info;

    restart_with_held_start(pow((double)b.n, 3) / 3, long_call);
    FLASH_Queue_set_num_threads(1);
    start_devices_in_background();
    begin_call(&call, (Operands){1, &b.blocks, (FLASH_Access[]){READ_WRITE}});
    let_start_end();
    trinv(&call, FLA_NONUNIT_DIAG, b.blocks);
    assert_success(end_call(&call));
    get_runtime_info(&info);
    assert_true(is_inverted(&b) && inversion_tasks(side) > WINDOW);
    assert_true(info.cpu_tasks == 0 && device_totals().tasks == inversion_tasks(side));
    inversion_free(&b);
}

/* The drop-in would then try again on the cores. */
static FLA_Error cholesky_for_drop_in(FLA_Obj A)
{
    const DropInCall call = {ANY_RESOURCES, tile_of(A), {-LATE_ORDER, LATE_ORDER}};

    triflame_swap_drop_in_call(&call);

    const FLA_Error status = cholesky(A);

    triflame_swap_drop_in_call(NULL);
    return status;
}

TEST(the_drop_in_gets_its_input_back_if_a_late_device_fails)
{
    Inversion original = inversion_create(LATE_ORDER, LATE_ORDER);

    capture_messages();
    assert_status(factor_with_late_devices(cholesky_for_drop_in, 1, 1), FLA_DEVICE_FAILURE);
    FLA_Error_handler_set(NULL, NULL);
    fill_dominant(original.array);
    assert_memory_equal(a.array, original.array, sizeof(double) * LATE_ORDER * LATE_ORDER);
    inversion_free(&original);
}

static void *invert_repeatedly(void *is_right)
{
    Inversion own = inversion_create(LATE_ORDER, LATE_ORDER);

    for (unsigned call = 0; call < 3; call++) {
        inversion_reset(&own);
        *(bool *)is_right &= invert_flat(&own) == FLA_SUCCESS && is_inverted(&own);
        test_device_hold_start(false);
    }
    FLA_Finalize();
    inversion_free(&own);
    return NULL;
}

TEST(several_threads_call_and_finalize_while_the_devices_start)
{
    pthread_t threads[3];
    bool is_right[] = {true, true, true};

    restart_for_inverse(long_call);
    for (size_t k = 0; k < COUNT(threads); k++)
        assert_int_equal(pthread_create(&threads[k], NULL, invert_repeatedly, &is_right[k]), 0);
    for (size_t k = 0; k < COUNT(threads); k++)
        assert_true(pthread_join(threads[k], NULL) == 0 && is_right[k]);
    FLA_Finalize();
    assert_true(start_state() == START_NOT_BEGUN && test_device_counts().leaks == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_program_starts_nothing_and_a_longer_one_does_not_wait),
        cmocka_unit_test(a_huge_call_waits_and_a_running_context_is_used_at_once),
        cmocka_unit_test(a_longer_call_waits_for_a_quick_start_but_not_for_a_slow_one),
        cmocka_unit_test(a_small_call_leaves_a_running_context_alone),
        cmocka_unit_test(a_batch_of_large_members_counts_as_a_whole),
        cmocka_unit_test(devices_join_a_region_only_if_that_saves_time),
        cmocka_unit_test(devices_join_a_running_call_and_the_result_is_that_of_the_cores),
        cmocka_unit_test(devices_take_the_tasks_of_a_call_that_is_still_submitting),
        cmocka_unit_test(the_drop_in_gets_its_input_back_if_a_late_device_fails),
        cmocka_unit_test(several_threads_call_and_finalize_while_the_devices_start),
    };

    a = inversion_create(LATE_ORDER, LATE_ORDER);

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    test_device_reset();
    FLA_Finalize();
    inversion_free(&a);
    return failures;
}
