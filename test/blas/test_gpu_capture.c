/* Calls on host arrays leave alone the CUDA graph that another thread is capturing. */
#include <pthread.h>

#include "support/cuda_driver.h"
#include "support/eigenproblems.h"
#include "support/inversion.h"
#include "support/program.h"

/* As cuda.h has them. */
enum {
    GLOBAL_MODE = 0,
    THREAD_LOCAL_MODE = 1,
    BLOCKING = 0,
    NON_BLOCKING = 1
};

static Inversion a;
static FLA_Sparse chain;

static bool inverts(void)
{
    const unsigned long tasks = device_totals().tasks;

    FLA_Obj_acquire(a.flat);
    inversion_reset(&a);
    FLA_Obj_release(a.flat);
    return invert_flat(&a) == FLA_SUCCESS && is_inverted(&a) && device_totals().tasks > tasks;
}

static bool inverts_resident(void)
{
    return FLA_Obj_set_resident(TRUE, a.flat) == FLA_SUCCESS && inverts() &&
           invert_flat(&a) == FLA_SUCCESS && is_original(&a) &&
           FLA_Obj_set_resident(FALSE, a.flat) == FLA_SUCCESS;
}

static bool finds_eigenpairs(void)
{
    FLA_Lobpcg_result *result = NULL;
    FLA_Obj X = {0};
    FLA_Obj lambda = {0};
    const bool is_found =
        FLA_Obj_create(FLA_DOUBLE, a.n, 2, 0, 0, &X) == FLA_SUCCESS &&
        FLA_Obj_create(FLA_DOUBLE, 2, 1, 0, 0, &lambda) == FLA_SUCCESS &&
        FLA_Lobpcg((FLA_Operator){.matrix = chain}, NULL, lambda, X, &result) == FLA_SUCCESS &&
        strcmp(result->device, "cuda:0") == 0 && fabs(result->values[1] - 4) < 1e-3;

    FLA_Lobpcg_result_free(result);
    FLA_Obj_free(&X);
    FLA_Obj_free(&lambda);
    return is_found;
}

static bool finalizes(void)
{
    capture_messages();
    FLA_Finalize();
    FLA_Error_handler_set(NULL, NULL);
    return captured_count() == 0;
}

typedef struct Caller {
    bool (*call)(void);
    int (*exchange_mode)(int *mode);
    int mode; /* of its thread: before the call, and then after it */
    bool has_succeeded;
} Caller;

static void *make_call(void *argument)
{
    Caller *caller = argument;

    caller->has_succeeded = caller->exchange_mode(&caller->mode) == 0 && caller->call() &&
                            caller->exchange_mode(&caller->mode) == 0;
    return NULL;
}

static void assert_capture_survives(bool (*call)(void), unsigned stream_flags, int callers_mode)
{
    int (*create_stream)(void **, unsigned) = driver_function("cuStreamCreate");
    int (*destroy_stream)(void *) = driver_function("cuStreamDestroy_v2");
    int (*begin_capture)(void *, int) = driver_function("cuStreamBeginCapture_v2");
    int (*end_capture)(void *, void **) = driver_function("cuStreamEndCapture");
    int (*destroy_graph)(void *) = driver_function("cuGraphDestroy");
    Caller caller = {call, driver_function("cuThreadExchangeStreamCaptureMode"), callers_mode,
                     false};
    void *stream = NULL;
    void *graph = NULL;
    pthread_t thread;

    assert_int_equal(create_stream(&stream, stream_flags), 0);
    assert_int_equal(begin_capture(stream, GLOBAL_MODE), 0);
    assert_int_equal(pthread_create(&thread, NULL, make_call, &caller), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(end_capture(stream, &graph), 0);
    assert_true(caller.has_succeeded);
    assert_int_equal(caller.mode, callers_mode);
    assert_int_equal(destroy_graph(graph), 0);
    assert_int_equal(destroy_stream(stream), 0);
}

static void begin(const char *devices)
{
    restart_with(NULL, NULL, devices, NULL);
    use_primary_context();
    a = inversion_create(1500, 500);
    chain = long_chain((int)a.n);
}

static void end(void)
{
    inversion_free(&a);
    FLA_Sparse_free(&chain);
    FLA_Finalize();
}

/* The first round also starts the devices, tests their link, makes handles and loads kernels. */
TEST(a_capture_survives_each_call)
{
    bool (*const calls[])(void) = {inverts,          inverts,          inverts_resident,
                                   finds_eigenpairs, finds_eigenpairs, finalizes};

    begin("cuda:0,0");
    for (unsigned round = 0; round < 3; round++) {
        for (size_t k = 0; k < COUNT(calls); k++)
            assert_capture_survives(calls[k], round == 1 ? NON_BLOCKING : BLOCKING,
                                    round == 2 ? THREAD_LOCAL_MODE : GLOBAL_MODE);
    }
    end();
}

/* The products take far longer than the calls that queue them. */
static void finalize_waits_for_the_programs_streams_beside_a_capture(void **state)
{
    const Program program = program_begin(state);
    int (*query)(void *) = driver_function("cuStreamQuery");
    Mirror t[] = {filled_mirror(&program, program.streams[0], 4096, FLA_ONE),
                  filled_mirror(&program, program.streams[0], 4096, FLA_ZERO)};

    for (unsigned k = 0; k < 50; k++)
        assert_success(FLA_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, t[0].device,
                                t[0].device, FLA_ONE, t[1].device));
    assert_capture_survives(finalizes, BLOCKING, GLOBAL_MODE);
    assert_int_equal(query(queue_for(&program, program.streams[0])), 0);
    assert_filled_with(t[1], 50 * 4096);
    free_packed_mirrors(t, COUNT(t));
    program_end(&program);
}

/* For the sake of captures, some handles outlive FLA_Finalize. A reset destroys those too. */
TEST(calls_work_after_the_card_is_reset)
{
    for (unsigned round = 0; round < 2; round++) {
        begin("cuda");
        assert_true(inverts() && finds_eigenpairs());
        end();

        int (*reset)(int) = driver_function("cuDevicePrimaryCtxReset_v2");

        assert_int_equal(reset(0), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capture_survives_each_call),
        ON_MACHINE(finalize_waits_for_the_programs_streams_beside_a_capture, one_gpu),
        cmocka_unit_test(calls_work_after_the_card_is_reset),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
