/* Calls on a device's memory keep to the program's streams, threads and current device. */
#include <pthread.h>

#include "base/object.h"
#include "supermatrix/exec/stream_handles.h"
#include "support/cuda_driver.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

static Program program;

/* On a GPU each product takes far longer than the call after it takes to queue. */
static void streams_are_ordered_both_ways(void **state)
{
    program = program_begin(state);

    const dim_t n = is_simulated(&program) ? 4 : 1024;
    const double order = (double)n;
    Mirror t[] = {filled_mirror(&program, program.streams[0], n, FLA_ONE),
                  filled_mirror(&program, program.streams[1], n, FLA_ZERO),
                  filled_mirror(&program, program.streams[2], n, FLA_ZERO)};

    for (unsigned round = 0; round < (is_simulated(&program) ? 20 : 3); round++) {
        assert_success(
            FLA_Gemm(PLAIN, PLAIN, FLA_ONE, t[0].device, t[0].device, FLA_ZERO, t[1].device));
        assert_success(
            FLA_Gemm(PLAIN, PLAIN, FLA_ONE, t[0].device, t[1].device, FLA_ONE, t[2].device));
        assert_success(FLA_Scal(FLA_ZERO, t[1].device));
        assert_success(FLA_Scal(FLA_MINUS_ONE, t[0].device));
        assert_success(FLA_Axpy(FLA_ONE, t[2].device, t[1].device));
        assert_filled_with(t[1], round % 2 ? 0 : order * order);
    }
    free_packed_mirrors(t, COUNT(t));
    program_end(&program);
}

typedef struct Worker {
    Mirror mirror;
    FLA_Error status;
    pthread_t thread;
} Worker;

/* The triangle of ones and its inverse are exact. */
static void *invert_again_and_again(void *argument)
{
    Worker *worker = argument;
    const FLA_Obj A = worker->mirror.device;

    worker->status = FLA_SUCCESS;
    for (unsigned k = 0; k < 10 && worker->status == FLA_SUCCESS; k++)
        worker->status = FLA_Trinv(LOWER, NONUNIT, A);
    if (worker->status == FLA_SUCCESS)
        worker->status = FLA_Chol(LOWER, A);
    return NULL;
}

/* All ones is singular from row 1 on. Workers with an odd index stop sooner, at a zero. */
static void run_workers(Worker workers[], size_t count)
{
    for (size_t k = 0; k < count; k++)
        assert_int_equal(
            pthread_create(&workers[k].thread, NULL, invert_again_and_again, &workers[k]), 0);
    for (size_t k = 0; k < count; k++)
        assert_int_equal(pthread_join(workers[k].thread, NULL), 0);
    for (size_t k = 0; k < count; k++) {
        assert_status(workers[k].status, k % 2 ? 0 : 1);
        free_packed_mirrors(&workers[k].mirror, 1);
    }
}

static void threads_keep_to_their_streams(void **state)
{
    Worker workers[6];

    program = program_begin(state);
    for (size_t k = 0; k < COUNT(workers); k++)
        workers[k].mirror =
            filled_mirror(&program, program.streams[k % 3], is_simulated(&program) ? 6 : 100,
                          k % 2 ? FLA_ZERO : FLA_ONE);
    run_workers(workers, COUNT(workers));
    program_end(&program);
}

static void the_per_thread_stream_works(void **state)
{
    struct CUstream_st *const per_thread = (struct CUstream_st *)2; /* cudaStreamPerThread */
    Worker workers[4];

    program = program_begin(state);
    for (size_t k = 0; k < COUNT(workers); k++) {
        Mirror *mirror = &workers[k].mirror;

        *mirror = filled_mirror(&program, program.streams[0], 100, k % 2 ? FLA_ZERO : FLA_ONE);
        assert_success(
            FLA_Obj_attach_cuda_buffer(mirror->memory, 0, 0, per_thread, &mirror->device));
    }
    run_workers(workers, COUNT(workers));
    program_end(&program);
}

/* The inputs' stream is put behind each of the others, so it is the only one to wait for. */
static void streams_come_and_go(void **state)
{
    const Backend *backend = (program = program_begin(state)).backend;
    const unsigned turns = 2 * MOST_HANDLES;
    Mirror t[] = {filled_mirror(&program, program.streams[0], 8, FLA_ONE),
                  filled_mirror(&program, program.streams[0], 8, FLA_ZERO)};

    for (unsigned k = 0; k < turns; k++) {
        Stream *stream = NULL;

        assert_success(backend->create_stream(program.context, FOR_COPIES, &stream).code);
        assert_success(attach_memory(&program, t[1].memory, 0, 0, stream, &t[1].device));
        assert_success(
            FLA_Gemm(PLAIN, PLAIN, FLA_ONE, t[0].device, t[0].device, FLA_ONE, t[1].device));
        if (is_simulated(&program))
            finish_stream(&program, stream);
        assert_success(backend->destroy_stream(stream).code);
    }
    assert_filled_with(t[1], 8.0 * turns);
    free_packed_mirrors(t, COUNT(t));
    program_end(&program);
}

static void the_current_device_is_kept(void **state)
{
    const Interop *interop = (program = program_begin(state)).backend->interop;
    Mirror A = filled_mirror(&program, program.streams[0], 8, FLA_ONE);
    int cards = 0;
    int current = -1;
    ThreadState saved;

    assert_success(program.backend->count(&cards).code);
    assert_success(interop->enter_device(cards - 1, &saved).code);
    assert_success(FLA_Obj_attach_cuda_buffer(A.memory, 0, 0, NULL, &A.device));
    assert_success(FLA_Scal(FLA_THREE, A.device));
    assert_status(FLA_Trinv(LOWER, FLA_UNIT_DIAG, part(A.device, 0, 0, 1, 1)), FLA_SUCCESS);
    FLA_Finalize();
    assert_success(interop->current_device(&current).code);
    assert_int_equal(current, cards - 1);
    assert_success(interop->leave_device(saved).code);
    assert_filled_with(A, 3);
    free_packed_mirrors(&A, 1);
    program_end(&program);
}

/* On a workstation, a context that a call left behind could be on a card that is not even ours. */
static void the_current_context_is_kept(void **state)
{
    program = program_begin(state);

    int (*create)(void **, unsigned, int) = driver_function("cuCtxCreate_v2");
    int (*destroy)(void *) = driver_function("cuCtxDestroy_v2");
    int (*get_current)(void **) = driver_function("cuCtxGetCurrent");
    int (*set_current)(void *) = driver_function("cuCtxSetCurrent");
    Mirror A = filled_mirror(&program, NULL, 8, FLA_ONE);
    void *primary = NULL;
    void *own = NULL;
    void *current = NULL;

    assert_int_equal(get_current(&primary), 0);
    assert_int_equal(set_current(NULL), 0);
    assert_success(FLA_Scal(FLA_THREE, A.device));
    assert_int_equal(get_current(&current), 0);
    assert_null(current);

    assert_int_equal(create(&own, 0, 0), 0);
    assert_success(FLA_Scal(FLA_TWO, A.device));
    FLA_Finalize();
    assert_int_equal(get_current(&current), 0);
    assert_ptr_equal(current, own);
    assert_int_equal(destroy(own), 0);

    assert_int_equal(set_current(primary), 0);
    assert_filled_with(A, 6);
    free_packed_mirrors(&A, 1);
    program_end(&program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_CARD(streams_are_ordered_both_ways),
        ON_EVERY_CARD(threads_keep_to_their_streams),
        ON_EVERY_CARD(streams_come_and_go),
        ON_MACHINE(the_per_thread_stream_works, one_gpu),
        ON_BOTH_CARDS(the_current_device_is_kept),
        ON_MACHINE(the_current_context_is_kept, one_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
