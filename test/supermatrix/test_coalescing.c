/* Neighbouring blocks of a pinned array share an allocation on a device, and travel together. */
#include "support/device.h"
#include "support/inversion.h"
#include "support/program.h"

enum {
    SIDE = 7, /* in blocks, of which the last is ragged */
    ORDER = SIDE * TEST_BLOCK - 3,
    TRIANGLE = SIDE * (SIDE + 1) / 2
};

static const size_t block_bytes = sizeof(double) * TEST_BLOCK * TEST_BLOCK;
static Inversion a;

static int create_matrix(void **state)
{
    (void)state;
    a = inversion_create(ORDER, TEST_BLOCK);
    return 0;
}

static int check_for_leaks(void **state)
{
    (void)state;
    inversion_free(&a);
    FLA_Finalize();
    return test_device_counts().leaks > 0 || test_device_counts().held > 0;
}

/* The card is slow, so that most of the graph is known by the time that the first block arrives. */
static void use_pinned_matrix(unsigned devices, const char *memory, unsigned delay)
{
    use_test_devices(devices, "2", memory);
    test_device_pin(a.array, sizeof(double) * ORDER * ORDER);
    test_device_delay(delay);
}

static void assert_inverts(const Inversion *inversion)
{
    inversion_reset(inversion);
    assert_success(invert_blocks(inversion));
    assert_true(is_inverted(inversion));
}

/* A block comes down twice if the card outruns the submission, so only uploads are exact. */
TEST(fewer_copies_carry_the_same_bytes)
{
    const unsigned long blocks_moved = 2 * TRIANGLE - SIDE; /* the diagonal comes down in chunks */
    unsigned long copies = blocks_moved;

    use_test_devices(1, "2", NULL);
    assert_inverts(&a);

    const DeviceInfo staged = device_totals();

    for (unsigned delay = 200; delay <= 20000 && copies > blocks_moved * 2 / 3; delay *= 10) {
        use_pinned_matrix(1, NULL, delay);
        assert_inverts(&a);
        assert_int_equal(device_totals().bytes_uploaded, staged.bytes_uploaded);
        copies = test_device_counts().unstaged;
    }
    assert_in_range(copies, 1, blocks_moved * 2 / 3);
}

TEST(several_devices_get_the_same_result)
{
    for (unsigned devices = 2; devices <= 4; devices++) {
        use_pinned_matrix(devices, NULL, 50);
        assert_inverts(&a);
    }
}

/* A failed early upload is tried again when a task asks, so the call may succeed all the same. */
TEST(a_fault_gives_an_error_or_the_right_result)
{
    for (Fault fault = FAULT_ALLOCATE; fault <= FAULT_EVENT; fault++) {
        use_pinned_matrix(1, NULL, 10);
        assert_success(start_devices().code);
        for (long nth = 1; nth <= SIDE + 2; nth++) {
            inversion_reset(&a);
            test_device_inject(fault, nth);
            capture_messages();
            if (invert_blocks(&a) == FLA_SUCCESS)
                assert_true(fault <= FAULT_UPLOAD && is_inverted(&a));
            else
                assert_one_message(FLA_DEVICE_FAILURE, "failed: injected fault");
            assert_inverts(&a);
        }
        assert_int_equal(test_device_counts().injected, SIDE + 2);
    }
}

/* The copies of a resident matrix stay stacked, and each of its blocks then keeps a whole stack. */
TEST(stacks_make_way_in_a_cache_that_fills_or_shrinks)
{
    Inversion large = inversion_create((dim_t)14 * TEST_BLOCK, TEST_BLOCK);

    use_pinned_matrix(1, "48K", 2000);
    assert_success(FLA_Obj_set_resident(TRUE, a.blocks));
    assert_success(invert_blocks(&a));
    assert_true(test_device_counts().held > TRIANGLE * block_bytes); /* with their padding */
    test_device_delay(50);
    FLASH_Queue_set_gpu_num_blocks(3);
    assert_success(invert_blocks(&a));
    assert_true(is_original(&a));

    FLASH_Queue_set_gpu_num_blocks(0);
    assert_success(invert_blocks(&a));
    test_device_delay(0);
    assert_inverts(&large);
    assert_success(invert_blocks(&a));
    assert_true(is_original(&a));
    assert_in_range(test_device_counts().peak, 1, 48 << 10);
    inversion_free(&large);
}

static FLA_Error not_on_cpu(const FLA_Obj blocks[], const void *arguments)
{
    (void)blocks;
    (void)arguments;
    return FLA_FAILURE;
}

/* Negates the first block, and only reads the second. */
/* NOLINTBEGIN(readability-non-const-parameter) */
static FLA_Error negate_without_gaps(const FLA_Obj blocks[], const void *arguments,
                                     struct CUstream_st *stream, FLA_Error *status)
{
    (void)arguments;
    (void)stream;
    (void)status;
    for (int k = 0; k < 2; k++) {
        if (FLA_Obj_row_stride(blocks[k]) != 1 ||
            FLA_Obj_col_stride(blocks[k]) != FLA_Obj_length(blocks[k]))
            return FLA_FAILURE;
    }
    return FLA_Scal(FLA_MINUS_ONE, blocks[0]);
}
/* NOLINTEND(readability-non-const-parameter) */

/* The copies of a resident matrix stay as the inversion has stacked them. */
TEST(a_programs_cuda_function_gets_blocks_without_gaps)
{
    const FLASH_Access access[] = {FLASH_ACCESS_READ_WRITE, FLASH_ACCESS_READ};
    FLASH_Kernel kernel = NULL;

    use_pinned_matrix(1, NULL, 2000);
    assert_success(FLASH_Kernel_create("negate", 2, access, not_on_cpu, &kernel));
    assert_success(FLASH_Kernel_set_cuda_function(kernel, negate_without_gaps));
    assert_success(FLA_Obj_set_resident(TRUE, a.blocks));
    assert_success(invert_blocks(&a));
    assert_true(test_device_counts().held > TRIANGLE * block_bytes); /* with their padding */
    test_device_delay(0);
    assert_success(invert_blocks(&a));

    const FLA_Obj *column = FLASH_OBJ_PTR_AT(a.blocks);

    for (dim_t i = 0; i + 1 < SIDE; i++) {
        assert_success(FLASH_Kernel_submit(kernel, &column[i], NULL, 0, 100));
        assert_true(a.array[i * TEST_BLOCK] == -1);
        assert_success(FLASH_Scal(FLA_MINUS_ONE, column[i]));
    }
    assert_true(is_original(&a));

    /* Either packed copy may find no memory. The teardown looks for what that leaves behind. */
    capture_messages();
    for (long nth = 1; nth <= 2; nth++) {
        const unsigned long before = test_device_counts().injected;

        test_device_inject(FAULT_WORKSPACE, nth);

        const FLA_Error status = FLASH_Kernel_submit(kernel, &column[SIDE - 5 + nth], NULL, 0, 100);

        assert_status(status,
                      test_device_counts().injected > before ? FLA_OUT_OF_MEMORY : FLA_SUCCESS);
    }
    assert_success(FLASH_Kernel_free(&kernel));
}

static void a_card_copies_stacks_of_its_own_size(void **state)
{
    const Program program = program_begin(state);
    Inversion large = inversion_create(4611, 1024);
    double *const pageable = large.array;
    void *pinned = NULL;

    assert_success(FLASH_Queue_enable_gpu());
    assert_success(
        program.backend
            ->allocate_pinned(program.context, sizeof(double) * large.n * large.n, &pinned)
            .code);
    large.array = pinned;
    assert_success(FLASH_Obj_attach_buffer(pinned, 1, large.n, &large.blocks));
    for (int k = 0; k < 3; k++)
        assert_inverts(&large);
    assert_machine_was_used(state);
    large.array = pageable;
    inversion_free(&large);
    assert_success(program.backend->release_pinned(program.context, pinned).code);
    program_end(&program);
}

#define WITH_MATRIX(test) cmocka_unit_test_setup_teardown(test, create_matrix, check_for_leaks)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MATRIX(fewer_copies_carry_the_same_bytes),
        WITH_MATRIX(several_devices_get_the_same_result),
        WITH_MATRIX(a_fault_gives_an_error_or_the_right_result),
        WITH_MATRIX(stacks_make_way_in_a_cache_that_fills_or_shrinks),
        WITH_MATRIX(a_programs_cuda_function_gets_blocks_without_gaps),
        ON_MACHINE(a_card_copies_stacks_of_its_own_size, one_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
