/*
 * Calls on device memory in a stream that is being captured into a CUDA graph. On the test device,
 * a capture holds the stream, so its graph runs once, when it is first launched.
 */
#include "supermatrix/exec/stream_handles.h"
#include "support/batch_lu.h"
#include "support/cuda_driver.h"
#include "support/device.h"
#include "support/eigenproblems.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

/* As cuda.h has them. */
enum {
    GLOBAL_MODE,
    THREAD_LOCAL_MODE,
    RELAXED_MODE,
    MODES
};

typedef struct Recording {
    Stream *stream;
    int threads_mode; /* before the capture */
    void *executable;
} Recording;

static void *queue_of(Stream *stream)
{
    return queue_for(batch_program(), stream);
}

/* The thread gets the strictest mode, in which any unsafe call would invalidate the capture. */
static Recording begin_capture(Stream *stream, unsigned mode)
{
    Recording recording = {stream, GLOBAL_MODE, NULL};

    if (!is_on_real_gpu()) {
        test_device_capture(stream, true);
        return recording;
    }

    int (*exchange_mode)(int *) = driver_function("cuThreadExchangeStreamCaptureMode");
    int (*begin)(void *, unsigned) = driver_function("cuStreamBeginCapture_v2");

    assert_int_equal(exchange_mode(&recording.threads_mode), 0);
    assert_int_equal(begin(queue_of(stream), mode % MODES), 0);
    return recording;
}

static void end_capture(Recording *recording)
{
    if (!is_on_real_gpu())
        return;

    int (*exchange_mode)(int *) = driver_function("cuThreadExchangeStreamCaptureMode");
    int (*end)(void *, void **) = driver_function("cuStreamEndCapture");
    int (*instantiate)(void **, void *, unsigned long long) =
        driver_function("cuGraphInstantiateWithFlags");
    int (*destroy)(void *) = driver_function("cuGraphDestroy");
    void *graph = NULL;

    assert_int_equal(end(queue_of(recording->stream), &graph), 0);
    assert_int_equal(exchange_mode(&recording->threads_mode), 0);
    assert_int_equal(recording->threads_mode, GLOBAL_MODE);
    assert_int_equal(instantiate(&recording->executable, graph, 0), 0);
    assert_int_equal(destroy(graph), 0);
}

static void launch_in(Stream *stream, Recording recording)
{
    if (is_on_real_gpu()) {
        int (*launch)(void *, void *) = driver_function("cuGraphLaunch");

        assert_int_equal(launch(recording.executable, queue_of(stream)), 0);
    } else {
        test_device_capture(recording.stream, false);
    }
}

static void free_recording(Recording recording)
{
    if (is_on_real_gpu()) {
        int (*destroy)(void *) = driver_function("cuGraphExecDestroy");

        assert_int_equal(destroy(recording.executable), 0);
    }
}

static unsigned launches(void)
{
    return is_on_real_gpu() ? 3 : 1;
}

static void fill_batch(TestBatch A, Dense values)
{
    for (dim_t k = 0; k < A.batch.count; k++)
        set_member(A, k, values);
    memory_send(A.memory);
}

/* Every launch has new numbers. In the second, member 1 of a factorization fails at row 0. */
static void try_captured_batch(BatchCase c, dim_t count, dim_t n, unsigned mode, uint64_t *seed)
{
    Stream *stream = batch_program()->streams[0];
    const bool factors = writes_a(c.operation);
    const bool has_statuses = !(factors && c.diag == FLA_UNIT_DIAG && mode % 2);
    Dense a = random_a(c, n, seed);
    Dense b = random_b(c, n, 3, seed);
    TestBatch A = batch_create(c.type, PACKED, count, &a, 1);
    const TestBatch B = batch_create(c.type, PADDED, count, &b, 1);
    const TestMemory statuses = statuses_create(count);
    Recording recording = begin_capture(stream, mode);

    describe_case("operation %d, type %d, %lu members of order %lu", c.operation, c.type, count, n);
    assert_success(attach_memory(batch_program(), A.memory.device, 1, n, stream, &A.batch.first));
    assert_success(
        call_batch(c, A.batch, B.batch, has_statuses ? statuses_for_call(statuses) : NULL));
    end_capture(&recording);
    for (unsigned round = 0; round < launches(); round++) {
        const bool fails = round == 1 && factors && c.diag == NONUNIT;

        if (round > 0) {
            fill_batch(A, a = random_a(c, n, seed));
            fill_batch(B, b = random_b(c, n, 3, seed));
        }
        if (fails) {
            set_member(A, 1, zeros(n, n));
            memory_send(A.memory);
        }
        launch_in(stream, recording);
        memory_fetch(factors ? A.memory : B.memory);
        memory_fetch(statuses);
        assert_member_right(c, a, b, member(factors ? A : B, count - 1));
        for (dim_t k = 0; k < count && factors && has_statuses; k++)
            assert_status(((FLA_Error *)statuses.host)[k], fails && k == 1 ? 0 : FLA_SUCCESS);
    }
    free_recording(recording);
    memory_free(statuses);
    batch_free(A);
    batch_free(B);
    forget_matrices();
}

/* The first of these is the process's first call, so its kernel is loaded during the capture. */
static void batches_are_captured(void **state)
{
    static const dim_t shapes[][2] = {{50, 4}, {3, 40}, {20, 17}, {20, 100}, {20, 200}, {3, 272}};
    uint64_t seed = 1;

    batches_begin(state);
    for (size_t s = 0; s < (is_on_real_gpu() ? COUNT(shapes) : 2); s++) {
        for (unsigned k = 0; k < OPERATIONS + 2; k++) {
            const BatchCase c = k < OPERATIONS ? case_of(k, all_types[(k + s) % 4], k % 2)
                                               : case_of(BATCH_TRINV, FLA_FLOAT, 2);

            try_captured_batch(c, shapes[s][0], shapes[s][1], k + (unsigned)s, &seed);
        }
    }
    batches_end();
}

/* The solve reads pivots that do not exist when it is captured. The last member is singular. */
static void try_captured_lu(FLA_Datatype type, dim_t count, dim_t n, uint64_t *seed)
{
    Stream *stream = batch_program()->streams[0];
    const Dense a = random_matrix(type, n, n, seed);
    const Dense b = random_matrix(type, n, 3, seed);
    const TestBatch A = batch_create(type, PACKED, count, &a, 1);
    const TestBatch p = pivots_create(PADDED, count, n);
    const TestBatch B = batch_create(type, PADDED, count, &b, 1);
    const TestMemory statuses = statuses_create(count);

    set_member(A, count - 1, zeros(n, n));
    memory_send(A.memory);

    Recording recording = begin_capture(stream, GLOBAL_MODE);

    describe_case("type %d, %lu members of order %lu", type, count, n);
    assert_success(FLA_LU_piv_batch(A.batch, p.batch, statuses_for_call(statuses)));
    assert_success(FLA_Shift_pivots_to_batch(FLA_LAPACK_PIVOTS, p.batch));
    assert_success(FLA_Shift_pivots_to_batch(FLA_NATIVE_PIVOTS, p.batch));
    assert_success(FLA_LU_piv_solve_batch(A.batch, p.batch, B.batch));
    assert_refused(FLA_LU_piv_batch(A.batch, p.batch, NULL), FLA_INVALID_VALUE, "must wait");
    assert_refused(FLA_Batch_find_failure(A.batch, statuses_for_call(statuses), NULL),
                   FLA_INVALID_VALUE, "must wait");
    end_capture(&recording);
    launch_in(stream, recording);
    memory_fetch(B.memory);
    memory_fetch(statuses);
    assert_is_solution(type, a, member(B, 0), b);
    for (dim_t k = 0; k < count; k++)
        assert_status(((FLA_Error *)statuses.host)[k], k == count - 1 ? 0 : FLA_SUCCESS);
    free_recording(recording);
    memory_free(statuses);
    batch_free(A);
    batch_free(p);
    batch_free(B);
}

static void lu_batches_are_captured(void **state)
{
    static const dim_t shapes[][2] = {{50, 4}, {3, 40}, {20, 100}, {3, 273}, {2, 1100}};
    uint64_t seed = 2;

    batches_begin(state);
    for (size_t s = 0; s < (is_on_real_gpu() ? COUNT(shapes) : 2); s++)
        try_captured_lu(all_types[s % 4], shapes[s][0], shapes[s][1], &seed);
    batches_end();
}

/* A framework's allocator may do this. The memory has no pages until the graph runs. */
static void memory_that_the_graph_allocates_is_accepted(void **state)
{
    batches_begin(state);

    int (*allocate)(void **, size_t, void *) = driver_function("cuMemAllocAsync");
    int (*copy)(void *, void *, size_t, void *) = driver_function("cuMemcpyDtoDAsync_v2");
    int (*release)(void *, void *) = driver_function("cuMemFreeAsync");
    Stream *stream = batch_program()->streams[0];
    const BatchCase c = case_of(BATCH_CHOL, FLA_DOUBLE, 0);
    const Dense a = random_a(c, 4, &(uint64_t){6});
    const TestBatch A = batch_create(c.type, PACKED, 3, &a, 1);
    const size_t bytes = sizeof(double[3][4][4]);
    FLA_Batch inner = {.count = 3, .stride = 16};
    void *memory = NULL;
    void *statuses = NULL;
    Recording recording = begin_capture(stream, GLOBAL_MODE);

    assert_int_equal(allocate(&memory, bytes, queue_of(stream)), 0);
    assert_int_equal(allocate(&statuses, sizeof(FLA_Error[3]), queue_of(stream)), 0);
    assert_int_equal(copy(memory, A.memory.device, bytes, queue_of(stream)), 0);
    assert_success(FLA_Obj_create_without_buffer(c.type, 4, 4, &inner.first));
    assert_success(FLA_Obj_attach_cuda_buffer(memory, 1, 4, queue_of(stream), &inner.first));
    assert_refused(FLA_Chol_batch(c.uplo, inner, (FLA_Error[3]){0}), FLA_WRONG_MEMORY, "statuses");
    assert_success(FLA_Chol_batch(c.uplo, inner, statuses));
    assert_int_equal(copy(A.memory.device, memory, bytes, queue_of(stream)), 0);
    assert_int_equal(release(memory, queue_of(stream)), 0);
    assert_int_equal(release(statuses, queue_of(stream)), 0);
    end_capture(&recording);
    launch_in(stream, recording);
    memory_fetch(A.memory);
    assert_member_right(c, a, a, member(A, 2));
    free_recording(recording);
    FLA_Obj_free_without_buffer(&inner.first);
    batch_free(A);
    batches_end();
}

enum {
    SINGLE_CALLS = 15
};

/* T is a triangle with zeros, AB its band, B a square and x a vector. B or x is the output. */
static FLA_Error single_call(unsigned number, FLA_Obj T, FLA_Obj AB, FLA_Obj B, FLA_Obj x)
{
    switch (number) {
    case 0:
        return FLA_Trsm(FLA_LEFT, LOWER, PLAIN, NONUNIT, FLA_TWO, T, B);
    case 1:
        return FLA_Trsm(FLA_RIGHT, LOWER, FLA_CONJ_NO_TRANSPOSE, NONUNIT, FLA_ONE, T, B);
    case 2:
        return FLA_Trsv(LOWER, PLAIN, NONUNIT, T, x);
    case 3:
        return FLA_Tbsv(LOWER, PLAIN, NONUNIT, AB, x);
    case 4:
        return FLA_Trmm(FLA_LEFT, LOWER, PLAIN, NONUNIT, FLA_ONE, T, B);
    case 5:
        return FLA_Trmv(LOWER, PLAIN, NONUNIT, T, x);
    case 6:
        return FLA_Ttmm(LOWER, B);
    case 7:
        return FLA_Chol_solve(LOWER, T, x, x);
    case 8:
        return FLA_Gemm(PLAIN, FLA_TRANSPOSE, FLA_ONE, T, T, FLA_ONE, B);
    case 9:
        return FLA_Hemm(FLA_LEFT, LOWER, FLA_ONE, T, T, FLA_ONE, B);
    case 10:
        return FLA_Herk(LOWER, PLAIN, FLA_ONE, T, FLA_ONE, B);
    case 11:
        return FLA_Axpy(FLA_TWO, T, B);
    case 12:
        return FLA_Scal(FLA_TWO, B);
    case 13:
        return FLA_Copyt(FLA_TRANSPOSE, T, B);
    default:
        return FLA_Trinv(LOWER, FLA_UNIT_DIAG, B);
    }
}

/* The inputs are in streams outside the capture. Each launch starts from the last one's output. */
static void try_captured_single_call(unsigned number, FLA_Datatype type, dim_t n)
{
    const Program *program = batch_program();
    Stream *stream = program->streams[0];
    Trial trial = trial_begin(type, FORM_FLAT, number);
    const Dense stored = random_triangle(type, LOWER, NONUNIT, n, &trial.seed);
    const Dense T = as_triangle(LOWER, NONUNIT, stored);

    for (dim_t i = 0; i < n; i++)
        AT(T, i, i) = creal(AT(T, i, i));

    const Mirror t[] = {
        mirror_of(program, NULL, operand(&trial, T)),
        mirror_of(program, program->streams[1], operand(&trial, band_storage(LOWER, 2, T))),
        mirror_of(program, stream, operand(&trial, T)),
        mirror_of(program, stream, operand(&trial, random_matrix(type, n, 1, &trial.seed)))};
    Recording recording = begin_capture(stream, number);

    describe_case("single call %u, type %d", number, type);
    assert_success(single_call(number, t[0].device, t[1].device, t[2].device, t[3].device));
    end_capture(&recording);
    for (unsigned round = 0; round < launches(); round++) {
        launch_in(stream, recording);
        assert_success(single_call(number, t[0].host, t[1].host, t[2].host, t[3].host));
        assert_agree(t[2]);
        assert_agree(t[3]);
    }
    free_recording(recording);
    free_mirrors(t, COUNT(t));
    trial_end(&trial);
}

static void single_calls_are_captured(void **state)
{
    batches_begin(state);
    for (unsigned k = 0; k < 2 * SINGLE_CALLS; k++)
        try_captured_single_call(k / 2, k % 2 ? FLA_COMPLEX : FLA_DOUBLE,
                                 is_on_real_gpu() ? 400 : 9);
    if (is_on_real_gpu())
        try_captured_single_call(1, FLA_DOUBLE, 1800); /* a Hopper's tiled kernel */
    batches_end();
}

static void assert_all_that_wait_are_refused(FLA_Obj A, FLA_Sparse chain, FLA_Obj lambda)
{
    const char *words = "the stream is being captured, but this call must wait";
    FLA_Obj X;
    FLA_Obj rest;

    assert_success(FLA_Part_1x2(A, &X, &rest, 1, FLA_LEFT));
    assert_refused(FLA_Chol(LOWER, A), FLA_INVALID_VALUE, words);
    assert_refused(FLASH_SPDinv(LOWER, A), FLA_INVALID_VALUE, words);
    assert_refused(FLA_Trinv(LOWER, NONUNIT, A), FLA_INVALID_VALUE, words);
    assert_refused(FLA_Chol_batch(LOWER, (FLA_Batch){A, 1, 0}, NULL), FLA_INVALID_VALUE, words);
    assert_refused(FLA_Lobpcg((FLA_Operator){.matrix = chain}, NULL, lambda, X, NULL),
                   FLA_INVALID_VALUE, words);
}

static void a_call_that_must_wait_is_refused_and_the_capture_goes_on(void **state)
{
    batches_begin(state);

    const Program *program = batch_program();
    Mirror t[] = {filled_mirror(program, program->streams[0], 40, FLA_ONE),
                  filled_mirror(program, program->streams[1], 40, FLA_ONE)};
    FLA_Sparse chain = long_chain(40);
    FLA_Obj lambda;

    assert_success(FLA_Obj_create(FLA_DOUBLE, 1, 1, 0, 0, &lambda));

    Recording recording = begin_capture(t[0].stream, GLOBAL_MODE);

    assert_all_that_wait_are_refused(t[0].device, chain, lambda);
    FLASH_Queue_set_block_size(8);
    assert_all_that_wait_are_refused(t[0].device, chain, lambda);
    assert_refused(FLA_Copy(t[0].device, t[1].device), FLA_INVALID_VALUE,
                   "an input's stream is being captured, but the output's stream is not");
    assert_success(FLA_Scal(FLA_TWO, t[0].device));
    end_capture(&recording);
    launch_in(t[0].stream, recording);
    assert_filled_with(t[0], 2);
    assert_filled_with(t[1], 1);
    free_recording(recording);
    FLA_Sparse_free(&chain);
    assert_success(FLA_Obj_free(&lambda));
    free_packed_mirrors(t, COUNT(t));
    batches_end();
}

static void add_square(Mirror ones, Mirror sum)
{
    assert_success(FLA_Gemm(PLAIN, PLAIN, FLA_ONE, ones.device, ones.device, FLA_ONE, sum.device));
}

/* Direct calls before, during and after each capture move the handles from stream to stream. */
static void any_of_many_streams_can_be_captured(void **state)
{
    batches_begin(state);

    const Program *program = batch_program();
    Mirror ones = filled_mirror(program, program->streams[0], 32, FLA_ONE);
    Mirror sums[MOST_HANDLES + 4];

    for (size_t k = 0; k < COUNT(sums); k++) {
        Stream *stream = NULL;

        assert_success(program->backend->create_stream(program->context, FOR_COPIES, &stream).code);
        sums[k] = filled_mirror(program, stream, 32, FLA_ZERO);
    }
    for (size_t k = 0; k < COUNT(sums); k++) {
        add_square(ones, sums[k]);
        finish_stream(program, sums[k].stream);

        Recording recording = begin_capture(sums[k].stream, (unsigned)k);

        add_square(ones, sums[k]);
        add_square(ones, sums[(k + COUNT(sums) - 3) % COUNT(sums)]);
        end_capture(&recording);
        launch_in(sums[k].stream, recording);
        add_square(ones, sums[k]);
        finish_stream(program, sums[k].stream);
        free_recording(recording);
    }
    for (size_t k = 0; k < COUNT(sums); k++)
        assert_filled_with(sums[k], 4 * 32);
    free_packed_mirrors(&ones, 1);
    free_packed_mirrors(sums, COUNT(sums));
    FLA_Finalize();
    for (size_t k = 0; k < COUNT(sums); k++)
        assert_success(program->backend->destroy_stream(sums[k].stream).code);
    batches_end();
}

/* Makes the later stream wait for the earlier one, which takes it into that one's capture. */
static void order_streams(Stream *earlier, Stream *later, Event *event)
{
    assert_success(batch_program()->backend->record(earlier, event).code);
    assert_success(batch_program()->backend->wait(later, event).code);
}

static void streams_within_one_capture_are_ordered(void **state)
{
    batches_begin(state);

    const Program *program = batch_program();
    Mirror t[] = {filled_mirror(program, program->streams[0], 1024, FLA_ONE),
                  filled_mirror(program, program->streams[1], 1024, FLA_ZERO)};
    Event *event = NULL;

    assert_success(program->backend->create_event(program->context, false, &event).code);

    Recording recording = begin_capture(t[0].stream, GLOBAL_MODE);

    order_streams(t[0].stream, t[1].stream, event);
    assert_success(FLA_Scal(FLA_TWO, t[0].device));
    add_square(t[0], t[1]);
    assert_success(FLA_Scal(FLA_ONE_HALF, t[0].device));
    order_streams(t[1].stream, t[0].stream, event);
    end_capture(&recording);
    for (unsigned round = 1; round <= launches(); round++) {
        launch_in(t[0].stream, recording);
        assert_filled_with(t[0], 1);
        assert_filled_with(t[1], round * 4 * 1024);
    }
    free_recording(recording);
    assert_success(program->backend->destroy_event(event).code);
    free_packed_mirrors(t, COUNT(t));
    batches_end();
}

/* Each of these takes workspace, of ours or of cuBLAS's. Together they add n to each element. */
static void add_with_workspace(Mirror ones, Mirror sum)
{
    assert_success(FLA_Trmm(FLA_LEFT, LOWER, PLAIN, NONUNIT, FLA_ONE, ones.device, sum.device));
    assert_success(FLA_Trsm(FLA_LEFT, LOWER, PLAIN, NONUNIT, FLA_ONE, ones.device, sum.device));
    add_square(ones, sum);
}

static void a_graph_runs_beside_direct_calls_and_outlives_the_library(void **state)
{
    batches_begin(state);

    const Program *program = batch_program();
    Mirror t[] = {filled_mirror(program, program->streams[0], 512, FLA_ONE),
                  filled_mirror(program, program->streams[0], 512, FLA_ZERO),
                  filled_mirror(program, program->streams[0], 512, FLA_ZERO)};
    Recording recording = begin_capture(program->streams[0], GLOBAL_MODE);

    add_with_workspace(t[0], t[1]);
    end_capture(&recording);
    for (unsigned k = 0; k < 50; k++) {
        launch_in(program->streams[1], recording);
        add_with_workspace(t[0], t[2]);
    }
    FLA_Finalize();
    launch_in(program->streams[1], recording);
    finish_stream(program, program->streams[1]);
    assert_filled_with(t[1], 51 * 512);
    assert_filled_with(t[2], 50 * 512);
    free_recording(recording);
    free_packed_mirrors(t, COUNT(t));
    batches_end();
}

#define IN_BOTH_CARDS(test) IN_MEMORY_OF(test, one_gpu), IN_MEMORY_OF(test, one_test_device)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_BOTH_CARDS(batches_are_captured),
        IN_BOTH_CARDS(lu_batches_are_captured),
        IN_BOTH_CARDS(single_calls_are_captured),
        IN_BOTH_CARDS(a_call_that_must_wait_is_refused_and_the_capture_goes_on),
        IN_BOTH_CARDS(any_of_many_streams_can_be_captured),
        IN_MEMORY_OF(memory_that_the_graph_allocates_is_accepted, one_gpu),
        IN_MEMORY_OF(streams_within_one_capture_are_ordered, one_gpu),
        IN_MEMORY_OF(a_graph_runs_beside_direct_calls_and_outlives_the_library, one_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
