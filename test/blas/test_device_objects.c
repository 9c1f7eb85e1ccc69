/* Objects on a device: what is refused, who waits, and what a failure leaves. */
#include <pthread.h>

#include "base/object.h"
#include "supermatrix/exec/stream_handles.h"
#include "support/device.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

enum {
    ORDER = 3
};

static Program program;
static Mirror mirrors[3]; /* identities, each in its own stream */
static FLA_Obj A, B, C, H;

static Mirror identity_in(const Program *owner, Stream *stream)
{
    FLA_Obj host;

    assert_success(FLA_Obj_create(FLA_DOUBLE, ORDER, ORDER, 0, 0, &host));
    assert_success(FLA_Set_to_identity(host));
    return mirror_of(owner, stream, host);
}

static void assert_multiple_and_free(Mirror mirror, double factor)
{
    bring_home(mirror);
    assert_same(contents(mirror.host), combined(factor, identity(ORDER), 0, identity(ORDER)));
    free_mirrors(&mirror, 1);
    assert_success(FLA_Obj_free(&mirror.host));
    forget_matrices();
}

static void begin(void)
{
    program = program_begin(&(void *){&one_test_device});
    for (size_t k = 0; k < COUNT(mirrors); k++)
        mirrors[k] = identity_in(&program, program.streams[k]);
    A = mirrors[0].device;
    B = mirrors[1].device;
    C = mirrors[2].device;
    H = mirrors[0].host;
}

/* A and B must be as they were, and C so many times as large. */
static void end(double factor)
{
    assert_multiple_and_free(mirrors[0], 1);
    assert_multiple_and_free(mirrors[1], 1);
    assert_multiple_and_free(mirrors[2], factor);
    program_end(&program);
    assert_int_equal(test_device_handles(), 0);
    assert_int_equal(test_device_counts().leaks, 0);
}

#define assert_host_only(call, name)                                                               \
    assert_refused(call, FLA_WRONG_MEMORY, name " is in device memory")

TEST(host_only_calls_name_the_argument)
{
    double numbers[ORDER * ORDER] = {0};
    const dim_t block = 2;
    FLA_Obj made;

    begin();

    const FLA_Obj x = part(B, 0, 0, ORDER, 1);
    const FLA_Obj scalar = part(H, 0, 0, 1, 1);

    assert_host_only(FLA_Trinv_blk_external(LOWER, NONUNIT, A), "A");
    assert_host_only(FLA_Gemm_external(PLAIN, PLAIN, FLA_ONE, A, B, FLA_ONE, C), "C");
    assert_host_only(FLA_Copy_external(A, H), "A");
    assert_host_only(FLA_Set(FLA_TWO, A), "A");
    assert_host_only(FLA_Random_matrix(A), "A");
    assert_host_only(FLA_Triangularize(LOWER, NONUNIT, A), "A");
    assert_host_only(FLA_Norm1(A, scalar), "A");
    assert_host_only(FLA_Dot(x, x, scalar), "x");
    assert_host_only(FLA_Sqrt(part(A, 0, 0, 1, 1)), "alpha");
    assert_host_only(FLA_Obj_show("", A, "%g", ""), "A");
    assert_host_only(FLA_Obj_write_file("never.mtx", A), "A");
    assert_host_only(FLA_Copy_buffer_to_object(PLAIN, ORDER, ORDER, numbers, 0, 0, 0, 0, A), "A");
    assert_host_only(FLA_Copy_object_to_buffer(PLAIN, 0, 0, A, ORDER, ORDER, numbers, 0, 0), "A");
    assert_host_only(FLA_Obj_create_copy_of(PLAIN, A, &made), "old");
    assert_host_only(FLASH_Obj_create_hier_copy_of_flat(A, 1, &block, &made), "F");
    assert_host_only(FLASH_Obj_hierarchify(A, H), "F");
    assert_host_only(FLA_Chol_QR(A, B), "A");
    assert_host_only(FLA_QR_panel_split(A, B), "A");
    assert_host_only(FLA_Obj_free(&A), "A");
    capture_messages();
    assert_true(isnan(FLA_Max_elemwise_diff(H, B)));
    assert_one_message(FLA_WRONG_MEMORY, "B is in device memory");
    end(1);
}

TEST(memories_do_not_mix)
{
    const dim_t block = 2;
    double number = 0;
    FLA_Obj other;

    begin();
    assert_refused(FLA_Copy(H, B), FLA_WRONG_MEMORY, "B is in device memory, but A is on the host");
    assert_refused(FLA_Trmm(FLA_LEFT, LOWER, PLAIN, NONUNIT, FLA_TWO, A, H), FLA_WRONG_MEMORY,
                   "A is in device memory, but B is on the host");
    assert_host_only(FLA_Scal(part(A, 0, 0, 1, 1), B), "alpha");
    assert_refused(FLA_Copy(part(A, 0, 0, 2, 2), part(A, 1, 1, 2, 2)), FLA_OBJECTS_OVERLAP,
                   "A and B");
    assert_refused(FLA_Obj_attach_cuda_buffer(&number, 0, 0, NULL, &A), FLA_WRONG_MEMORY, "buffer");
    assert_refused(FLA_Obj_attach_cuda_buffer(NULL, 0, 0, NULL, &A), FLA_NULL_POINTER, "buffer");
    assert_refused(FLA_Obj_attach_cuda_buffer(mirrors[0].memory, 1, 2, NULL, &A),
                   FLA_INVALID_STRIDES, "cs = 2");
    assert_success(FLASH_Obj_create_without_buffer(FLA_DOUBLE, ORDER, ORDER, 1, &block, &other));
    assert_refused(FLA_Obj_attach_cuda_buffer(mirrors[0].memory, 0, 0, NULL, &other),
                   FLA_INVALID_ELEMTYPE, "A is hierarchical");
    FLASH_Obj_free_without_buffer(&other);

    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 1, 1, &other));
    assert_success(FLA_Obj_attach_cuda_buffer(mirrors[0].memory, 0, 0, NULL, &other));
    assert_success(FLA_Obj_attach_buffer(&number, 0, 0, &other));
    assert_false(FLA_Obj_is_on_device(other));
    assert_success(FLA_Obj_free_without_buffer(&other));

    const Program second = program_on_card(program.backend, 1);
    const Mirror elsewhere = identity_in(&second, second.streams[0]);

    assert_refused(FLA_Copy(A, elsewhere.device), FLA_WRONG_MEMORY,
                   "A is on device 0, but B is on device 1");
    assert_success(FLA_Scal(FLA_TWO, elsewhere.device));
    assert_multiple_and_free(elsewhere, 2);
    program_end(&second);
    end(1);
}

TEST(only_pivots_are_waited_for)
{
    begin();

    const unsigned long finishes = test_device_counts().finishes;
    const unsigned long handles = test_device_handles();
    const unsigned long moves = test_device_moves();

    test_device_hold(program.streams[2], true);
    assert_success(FLA_Ttmm(LOWER, C));
    assert_success(FLA_Trsm(FLA_LEFT, LOWER, PLAIN, NONUNIT, FLA_TWO, B, C));
    assert_success(FLA_Chol_solve(LOWER, B, C, C));
    assert_int_equal(test_device_counts().finishes, finishes);
    assert_success(FLA_SPDinv(LOWER, A));
    assert_int_equal(test_device_counts().finishes, finishes + 1);
    assert_int_equal(test_device_handles(), handles);
    assert_int_equal(test_device_moves(), moves);
    test_device_hold(program.streams[2], false);
    end(2);
}

static void *invert_a(void *status)
{
    *(FLA_Error *)status = FLA_Trinv(LOWER, NONUNIT, A);
    return NULL;
}

TEST(a_thread_that_waits_holds_up_no_other)
{
    FLA_Error status = FLA_FAILURE;
    pthread_t thread;

    begin();

    const unsigned long finishes = test_device_counts().finishes;

    test_device_hold(program.streams[0], true);
    assert_int_equal(pthread_create(&thread, NULL, invert_a, &status), 0);
    while (test_device_counts().finishes == finishes)
        usleep(100);
    assert_success(FLA_Chol(LOWER, B));
    assert_success(FLA_Axpy(FLA_TWO, A, C));
    assert_success(FLA_Ttmm(LOWER, A));
    test_device_hold(program.streams[0], false);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_success(status);
    end(3);
}

/* The test device stops the program if a stream handle's steps run out of turn. */
TEST(many_streams_in_flight_share_a_bounded_set_of_handles)
{
    Stream *streams[3 * MOST_HANDLES];
    Mirror many[COUNT(streams)];

    begin();
    for (size_t k = 0; k < COUNT(streams); k++) {
        assert_success(
            program.backend->create_stream(program.context, FOR_COPIES, &streams[k]).code);
        many[k] = identity_in(&program, streams[k]);
    }
    for (size_t k = 0; k < COUNT(streams); k++) {
        test_device_hold(streams[k], true);
        assert_success(FLA_Scal(FLA_TWO, many[k].device));
    }
    assert_int_equal(test_device_handles(), MOST_HANDLES);
    for (size_t k = COUNT(streams); k-- > 0;)
        test_device_hold(streams[k], false);
    for (size_t k = 0; k < COUNT(streams); k++) {
        assert_multiple_and_free(many[k], 2);
        assert_success(program.backend->destroy_stream(streams[k]).code);
    }
    end(1);
}

TEST(a_fault_is_reported_and_the_next_call_works)
{
    static const struct {
        Fault fault;
        long nth;
    } faults[] = {
        {FAULT_OPEN, 1}, {FAULT_EVENT, 1}, {FAULT_EVENT, 2}, {FAULT_KERNEL, 1}, {FAULT_EVENT, 3}};

    begin();
    assert_success(destroy_stream_handles().code);
    for (size_t k = 0; k < COUNT(faults); k++) {
        test_device_inject(faults[k].fault, faults[k].nth);
        assert_refused(FLA_Gemm(PLAIN, PLAIN, FLA_TWO, A, B, FLA_ZERO, C), FLA_DEVICE_FAILURE,
                       "FLA_Gemm: injected fault");
    }
    assert_success(FLA_Gemm(PLAIN, PLAIN, FLA_THREE, A, B, FLA_ZERO, C));
    assert_int_equal(test_device_handles(), 1);
    end(3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_only_calls_name_the_argument),
        cmocka_unit_test(memories_do_not_mix),
        cmocka_unit_test(only_pivots_are_waited_for),
        cmocka_unit_test(a_thread_that_waits_holds_up_no_other),
        cmocka_unit_test(many_streams_in_flight_share_a_bounded_set_of_handles),
        cmocka_unit_test(a_fault_is_reported_and_the_next_call_works),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
