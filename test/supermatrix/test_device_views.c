/* Kernels on views of many blocks, on devices and in every executor; and the urgent streams. */
#include "base/storage.h"
#include "supermatrix/cache/cache.h"
#include "supermatrix/exec/executor.h"
#include "support/device.h"
#include "support/device_streams.h"
#include "support/program.h"
#include "user_tasks.h"

static KernelCall call_on_views(const Kernel *kernel, const Arguments *arguments,
                                const FLA_Obj operands[])
{
    return (KernelCall){kernel,     operands,         arguments, sizeof *arguments,
                        everything, .has_views = true};
}

static Call call_with(const Executor *executor)
{
    return (Call){"test", executor, .status = status_ok, .joins_region = true,
                  .uses_devices = preferred_devices() != DEVICES_NONE};
}

static FLA_Error run_kernel(Call call, const Kernel *kernel, const FLA_Obj operands[])
{
    const KernelCall kernel_call = call_on_views(kernel, &(Arguments){one, .beta = one}, operands);

    if (call.uses_devices)
        assert_success(start_devices().code);
    begin_call(&call, (Operands){kernel->operands, operands, kernel->access});
    submit_kernel(&call, &kernel_call);
    return end_call(&call);
}

static FLA_Obj column_of(FLA_Obj A, dim_t j)
{
    return part(A, 0, j, rows(A), 1);
}

/* C := -(op(A) B - C), with a task for each block column, between tasks on single leaves. */
static void multiply_by_columns(Trial *trial, FLA_Trans trans, const Executor *executor)
{
    const dim_t m = 2 * TEST_BLOCK + 1;
    const dim_t k = TEST_BLOCK + 1;
    const dim_t n = 2 * TEST_BLOCK + 3;
    const Dense a = random_matrix(trial->type, m, k, &trial->seed);
    const Dense b = random_matrix(trial->type, k, n, &trial->seed);
    const Dense c = random_matrix(trial->type, m, n, &trial->seed);
    const FLA_Obj A = applied(trans, operand(trial, op(trans, a)));
    const FLA_Obj B = operand(trial, b);
    const FLA_Obj stored = operand(trial, op(trans, c));
    const FLA_Obj C = applied(trans, stored);

    FLASH_Queue_begin();
    assert_success(FLASH_Scal(FLA_MINUS_ONE, stored));
    for (dim_t j = 0; j < min_dim(columns(B), columns(C)); j++)
        assert_success(run_kernel(call_with(executor), &gemm_kernel,
                                  (FLA_Obj[]){A, column_of(B, j), column_of(C, j)}));
    assert_success(FLASH_Scal(FLA_MINUS_ONE, stored));
    assert_success(FLASH_Queue_end());
    assert_small(trial->type,
                 combined(1, op(trans, contents(stored)), -1, combined(-1, times(a, b), 1, c)),
                 norm(a) * norm(b) + norm(c));
}

static void a_kernel_takes_views_of_any_layout_and_flags(void **state)
{
    use_machine(state);
    for (unsigned round = 0; round < 64; round++) {
        Trial trial = trial_begin(tested_type(all_types[round % 4]),
                                  round / 16 % 2 ? FORM_BLOCKS : FORM_NESTED_BLOCKS, round);

        describe_case("round %u", round);
        multiply_by_columns(&trial, all_transes[round / 4 % 4],
                            round < 48 ? &graph_executor : &inline_executor);
        trial_end(&trial);
    }

    /* The cramped caches hold these views only in the smaller types. */
    RuntimeInfo info;
    const Machine *machine = *state;

    get_runtime_info(&info);
    assert_int_equal(device_totals().tasks > 0, machine != &the_cpu);
    assert_int_equal(info.cpu_tasks > 0, machine == &the_cpu || machine->memory != NULL);
}

static FLA_Obj blocks_over(FLA_Datatype type, dim_t m, dim_t n, void *array)
{
    const dim_t size = 4;
    FLA_Obj A;

    assert_success(FLASH_Obj_create_without_buffer(type, m, n, 1, &size, &A));
    assert_success(FLASH_Obj_attach_buffer(array, 1, m, &A));
    return A;
}

/* As floats, these would be subnormal numbers and NaNs of both kinds. */
static void integers_keep_their_bits(void **state)
{
    int from[] = {0, 1, 2, -1, INT_MIN, INT_MAX, 0x7f800001, 0x7fc00001, -0x7fffff, 12345, 7};
    int to[COUNT(from)] = {0};

    use_machine(state);

    FLA_Obj operands[] = {blocks_over(FLA_INT, COUNT(from), 1, from),
                          blocks_over(FLA_INT, COUNT(to), 1, to)};

    assert_success(run_kernel(call_with(&graph_executor), &copy_kernel, operands));
    assert_memory_equal(from, to, sizeof from);
    assert_int_equal(device_totals().tasks, *state != &the_cpu);
    for (size_t k = 0; k < 2; k++)
        FLASH_Obj_free_without_buffer(&operands[k]);
}

enum {
    SIDE = 24, /* six blocks */
    COLUMN_BYTES = sizeof(double[SIDE][ORDER])
};

static double numbers[SIDE * SIDE];

static FLA_Obj matrix_of_ones(void)
{
    for (size_t k = 0; k < COUNT(numbers); k++)
        numbers[k] = 1;
    return blocks_over(FLA_DOUBLE, SIDE, SIDE, numbers);
}

/* Adds the first block column to the second, and returns the status. */
static FLA_Error add_columns(void)
{
    FLA_Obj A = matrix_of_ones();
    const FLA_Error status = run_kernel(call_with(&graph_executor), &axpy_kernel,
                                        (FLA_Obj[]){column_of(A, 0), column_of(A, 1)});

    for (size_t k = 0; k < COUNT(numbers) && status == FLA_SUCCESS; k++)
        assert_true(numbers[k] == (k / SIDE / ORDER == 1 ? 2 : 1));
    FLASH_Obj_free_without_buffer(&A);
    return status;
}

TEST(a_view_runs_on_a_core_unless_its_packed_copy_fits_too)
{
    const size_t needed = 16 * BLOCK_BYTES + 3 * 2 * COLUMN_BYTES;

    for (size_t room = COLUMN_BYTES; room <= needed + BLOCK_BYTES; room += BLOCK_BYTES) {
        use_test_devices(1, "2", NULL);
        test_device_crowd(room);
        assert_success(add_columns());
        assert_int_equal(device_totals().tasks, room >= needed);
    }
}

TEST(a_view_of_one_leaf_is_not_packed)
{
    use_test_devices(1, "2", NULL);

    FLA_Obj A = matrix_of_ones();

    test_device_limit_workspace(0);
    assert_success(run_kernel(call_with(&graph_executor), &axpy_kernel,
                              (FLA_Obj[]){part(A, 0, 0, 1, 1), part(A, 1, 0, 1, 1)}));
    assert_true(numbers[0] == 1 && numbers[ORDER] == 2 && device_totals().tasks == 1);
    FLASH_Obj_free_without_buffer(&A);
}

TEST(any_step_on_the_device_may_fail)
{
    for (Fault fault = FAULT_ALLOCATE; fault < FAULT_KINDS; fault++) {
        long nth = 1;

        for (bool has_struck = true; has_struck; nth++) {
            use_test_devices(1, "2", NULL);
            assert_success(start_devices().code);
            capture_messages();
            test_device_inject(fault, nth);

            const FLA_Error status = add_columns();

            has_struck = test_device_counts().injected > 0;
            if (!has_struck || fault == FAULT_ALLOCATE)
                assert_success(status);
            else
                assert_status(status,
                              fault == FAULT_WORKSPACE ? FLA_OUT_OF_MEMORY : FLA_DEVICE_FAILURE);
            FLA_Finalize();
            assert_int_equal(test_device_counts().leaks, 0);
        }
        assert_true(nth > 3);
    }
    FLA_Error_handler_set(NULL, NULL);
}

/* On a grid of two by two devices, each column would lie on two of them. */
TEST(a_column_that_tasks_take_whole_stays_on_one_device)
{
    static const Recipe recipe = {1, {RW}, FLA_SUCCESS};
    RuntimeInfo info;

    use_test_devices(4, "2", NULL);

    FLASH_Kernel kernel = kernel_for("halve", &recipe, mix_on_cuda);
    FLA_Obj A = matrix_of_ones();

    FLASH_Queue_begin();
    for (unsigned step = 0; step < 2; step++) {
        for (dim_t j = 0; j < columns(A); j++)
            assert_success(FLASH_Kernel_submit(kernel, (FLA_Obj[]){column_of(A, j)}, &recipe,
                                               sizeof recipe, 100));
        assert_success(FLASH_Scal(FLA_TWO, A));
    }
    assert_success(FLASH_Queue_end());
    for (size_t k = 0; k < COUNT(numbers); k++)
        assert_true(numbers[k] == 1);
    get_runtime_info(&info);
    assert_int_equal(info.cpu_tasks + device_totals().bytes_from_peers, 0);
    assert_int_equal(device_totals().bytes_uploaded, sizeof numbers);
    for (unsigned k = 0; k < 4; k++)
        assert_in_range(info.devices[k].bytes_uploaded, COLUMN_BYTES, 2 * COLUMN_BYTES);
    assert_success(FLASH_Kernel_free(&kernel));
    FLASH_Obj_free_without_buffer(&A);
}

static void the_stream_executor_and_the_dry_run_take_views(void **state)
{
    const Program program = program_begin(state);
    Mirror mirrors[] = {filled_mirror(&program, NULL, SIDE, FLA_ONE),
                        filled_mirror(&program, NULL, SIDE, FLA_TWO)};
    Check check = check_call("test");
    const dim_t size = 5;
    FLA_Obj views[2];

    for (size_t k = 0; k < 2; k++) {
        const Tile array = tile_of(mirrors[k].device);

        views[k] = create_over(&check, array, (Blocking){1, &size, &size});
        attach_array(views[k], array, mirrors[k].device.base->location);
    }

    const Call in_stream = {"test", &stream_executor, status_ok, .stream.backend = program.backend};
    Call dry_run = {"test", &dry_run_executor, .status = status_ok};
    FLA_Obj own;

    assert_success(run_kernel(in_stream, &axpy_kernel, views));
    assert_filled_with(mirrors[1], 3);
    assert_success(FLASH_Obj_create(FLA_DOUBLE, SIDE, SIDE, 1, &size, &own));
    for (size_t packed = 0; packed < 2; packed++) {
        const FLA_Obj operands[] = {packed ? own : views[0], views[1]};
        const KernelCall call = call_on_views(&axpy_kernel, &(Arguments){.alpha = one}, operands);

        submit_kernel(&dry_run, &call);
        assert_int_equal(dry_run.most_packed, packed * sizeof numbers);
    }
    FLASH_Obj_free(&own);
    destroy(views[0]);
    destroy(views[1]);
    free_packed_mirrors(mirrors, 2);
    program_end(&program);
}

static Stream *_Atomic held[KERNEL_STREAMS];
static atomic_uint held_count, urgent_launches;

/* An ordinary stream stops at its first task, as if that were a long product. */
static Status run_or_hold(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    if (context->stream->use == FOR_URGENT_ROUTINES) {
        urgent_launches++;
    } else if (urgent_launches == 0 && !context->stream->is_held) {
        test_device_hold(context->stream, true);
        held[held_count++] = context->stream;
    }
    return scale_kernel.run(context, arguments, tiles);
}

static const Kernel holding_kernel = {"hold", OPERANDS(READ_WRITE), .run = run_or_hold};

static void submit_scaling(Call *call, FLA_Obj A, bool is_urgent)
{
    KernelCall kernel_call = call_on_views(&holding_kernel, &(Arguments){.beta = minus_one}, &A);

    kernel_call.is_urgent = is_urgent;
    submit_kernel(call, &kernel_call);
}

static void await_count(const atomic_uint *count, unsigned wanted)
{
    for (const double start = FLA_Clock(); *count < wanted && FLA_Clock() < start + 20;)
        usleep(100);
}

TEST(urgent_tasks_finish_while_every_ordinary_stream_is_busy)
{
    const unsigned chain = 2 * STREAM_SLOTS + 1; /* more than could be launched if none finished */

    use_test_devices(1, "2", NULL);
    assert_success(start_devices().code);

    FLA_Obj A = matrix_of_ones();
    Call call = call_with(&graph_executor);

    begin_call(&call, (Operands){1, &A, scale_kernel.access});
    for (dim_t k = rows(A); k < rows(A) * columns(A); k++)
        submit_scaling(&call, block_at(A, k % rows(A), k / rows(A)), false);
    await_count(&held_count, KERNEL_STREAMS / 2);
    for (unsigned k = 0; k < chain; k++)
        submit_scaling(&call, column_of(A, 0), true);
    await_count(&urgent_launches, chain);

    const unsigned launched = urgent_launches;

    for (unsigned k = 0; k < held_count; k++)
        test_device_hold(held[k], false);
    assert_success(end_call(&call));
    assert_int_equal(launched, chain);
    for (size_t k = 0; k < COUNT(numbers); k++)
        assert_true(numbers[k] == -1);
    FLASH_Obj_free_without_buffer(&A);
}

TEST(urgent_tasks_do_without_streams_that_cannot_be_opened)
{
    for (long nth = 1; nth <= 2; nth++) {
        use_test_devices(1, "2", NULL);
        assert_success(start_devices().code);
        test_device_inject(FAULT_OPEN, nth);
        FLASH_Queue_set_priority(1);
        assert_success(add_columns());
        assert_true(test_device_counts().injected == 1 && device_totals().tasks == 1);
        FLA_Finalize();
        assert_int_equal(test_device_counts().leaks, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(a_kernel_takes_views_of_any_layout_and_flags),
        ON_EVERY_MACHINE(integers_keep_their_bits),
        cmocka_unit_test(a_view_runs_on_a_core_unless_its_packed_copy_fits_too),
        cmocka_unit_test(a_view_of_one_leaf_is_not_packed),
        cmocka_unit_test(any_step_on_the_device_may_fail),
        cmocka_unit_test(a_column_that_tasks_take_whole_stays_on_one_device),
        ON_EVERY_CARD(the_stream_executor_and_the_dry_run_take_views),
        cmocka_unit_test(urgent_tasks_finish_while_every_ordinary_stream_is_busy),
        cmocka_unit_test(urgent_tasks_do_without_streams_that_cannot_be_opened),
    };

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    FLA_Finalize();
    return failures;
}
