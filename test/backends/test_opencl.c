/* What is particular to OpenCL. The tests that every machine passes are with their operations. */
#include <dlfcn.h>
#include <sys/wait.h>

#include "../supermatrix/records.h"
#include "base/object.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

enum {
    QUEUE_CONTEXT = 0x1090,
    QUEUE_DEVICE = 0x1091,
    OUT_OF_ORDER = 1
};

static Program program;

/* By name, so that this builds, and skips, without OpenCL. */
static struct {
    int (*ask_queue)(void *queue, unsigned question, size_t size, void *answer, size_t *used);
    void *(*create_context)(void *properties, unsigned count, void **devices, void *notify,
                            void *data, int *code);
    void *(*create_queue)(void *context, void *device, uint64_t properties, int *code);
    void *(*create_event)(void *context, int *code);
    int (*set_event)(void *event, int state);
    int (*barrier)(void *queue, unsigned count, void **events, void **done);
} cl;

static void begin(void **state)
{
    program = program_begin(state);

    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD);

    assert_non_null(library);
    cl.ask_queue = dlsym(library, "clGetCommandQueueInfo");
    cl.create_context = dlsym(library, "clCreateContext");
    cl.create_queue = dlsym(library, "clCreateCommandQueue");
    cl.create_event = dlsym(library, "clCreateUserEvent");
    cl.set_event = dlsym(library, "clSetUserEventStatus");
    cl.barrier = dlsym(library, "clEnqueueBarrierWithWaitList");
}

static void *first_queue(void)
{
    return queue_for(&program, program.streams[0]);
}

static void *handle_of_queue(unsigned question)
{
    void *answer = NULL;

    assert_int_equal(cl.ask_queue(first_queue(), question, sizeof answer, &answer, NULL), 0);
    return answer;
}

static FLA_Obj attached(void *buffer, size_t offset, Tile layout)
{
    FLA_Obj A;

    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, layout.m, layout.n, &A));
    assert_success(
        FLA_Obj_attach_opencl_buffer(buffer, offset, layout.rs, layout.cs, first_queue(), &A));
    return A;
}

/* A triangle by rows from element 5, and a vector in every third element from 20. */
static void offsets_and_strides_find_the_elements(void **state)
{
    begin(state);

    Mirror whole = filled_mirror(&program, NULL, 6, FLA_ONE);
    FLA_Obj A = attached(whole.memory, 5, (Tile){.m = 3, .n = 3, .rs = 4, .cs = 1});
    FLA_Obj x = attached(whole.memory, 20, (Tile){.m = 3, .n = 1, .rs = 3, .cs = 9});
    double expected[36];

    assert_success(FLA_Trmv(LOWER, PLAIN, NONUNIT, A, x));
    assert_success(FLA_Trmv(LOWER, PLAIN, NONUNIT, A, x));
    assert_success(FLA_Trsv(LOWER, FLA_TRANSPOSE, NONUNIT, A, x));
    assert_success(FLA_Trinv(LOWER, NONUNIT, A));
    bring_home(whole);
    for (size_t k = 0; k < COUNT(expected); k++)
        expected[k] = 1;
    expected[9] = expected[14] = -1;
    expected[13] = 0;
    expected[20] = -2;
    expected[23] = -3;
    expected[26] = 6;
    for (size_t k = 0; k < COUNT(expected); k++)
        assert_true(FLA_DOUBLE_PTR(whole.host)[k] == expected[k]);
    FLA_Obj_free_without_buffer(&A);
    FLA_Obj_free_without_buffer(&x);
    free_packed_mirrors(&whole, 1);
    program_end(&program);
}

/* A call that waited for the queue would never return. */
static void solves_and_products_only_queue_their_work(void **state)
{
    begin(state);

    Mirror t[] = {filled_mirror(&program, NULL, 1100, FLA_ONE),
                  filled_mirror(&program, NULL, 1100, FLA_ONE)};
    const FLA_Obj A = t[0].device;
    const FLA_Obj B = part(t[1].device, 0, 0, 1100, 3);
    const FLA_Obj x = part(t[1].device, 7, 0, 1, 1100);
    void *gate = cl.create_event(handle_of_queue(QUEUE_CONTEXT), NULL);

    assert_int_equal(cl.barrier(first_queue(), 1, &gate, NULL), 0);
    assert_success(FLA_Trmm(FLA_LEFT, LOWER, PLAIN, NONUNIT, FLA_TWO, A, B));
    assert_success(FLA_Trmv(LOWER, FLA_TRANSPOSE, NONUNIT, A, x));
    assert_success(FLA_Trsv(LOWER, FLA_TRANSPOSE, NONUNIT, A, x));
    assert_success(FLA_Trsm(FLA_LEFT, LOWER, PLAIN, NONUNIT, FLA_ONE, A, B));
    assert_int_equal(cl.set_event(gate, 0), 0);
    assert_success(FLA_Scal(FLA_ONE_HALF, B));
    assert_filled_with(t[1], 1);
    free_packed_mirrors(t, COUNT(t));
    program_end(&program);
}

/* The inverse of this triangle grows as 1.3^n, so a solve that used part of it would be far out. */
static void try_growing_inverse(Trial *trial, dim_t n, unsigned variant)
{
    const Dense L = identity(n);
    const Dense ones = zeros(n, variant / 4 ? 5 : 1);

    for (dim_t k = 0; k < n * n; k++)
        L.at[k] = k % n > k / n ? -0.3 : L.at[k];
    for (dim_t k = 0; k < n * ones.n; k++)
        ones.at[k] = 1;

    const Dense A = rounded(trial->type, L);
    const Dense B = rounded(trial->type, times(A, ones));
    const Mirror t[] = {random_mirror(&program, NULL, trial, A),
                        random_mirror(&program, NULL, trial, B)};

    assert_success(
        FLA_Trsm(FLA_LEFT, LOWER, PLAIN, FLA_UNIT_DIAG, FLA_ONE, t[0].device, t[1].device));
    bring_home(t[1]);
    assert_under("the backward error", componentwise_error(A, contents(t[1].host), B),
                 30 * epsilon_of(trial->type));
    free_mirrors(t, COUNT(t));
}

static void solves_in_place_are_backward_stable(void **state)
{
    begin(state);
    for_each_large_trial(try_growing_inverse, 8, 256);
    program_end(&program);
}

/* Past one diagonal block of the host's, and one piece of a product. */
static void large_operands_come_in_pieces(void **state)
{
    begin(state);

    Mirror t[] = {filled_mirror(&program, NULL, 1100, FLA_ONE),
                  filled_mirror(&program, NULL, 4100, FLA_ONE)};
    const FLA_Obj wide = t[1].device;
    const FLA_Obj B = part(wide, 2, 0, 2, 4100);
    const FLA_Obj C = part(wide, 4, 0, 2, 2);

    assert_success(FLA_Trinv(LOWER, NONUNIT, t[0].device));
    assert_success(FLA_Trinv(LOWER, NONUNIT, t[0].device));
    assert_filled_with(t[0], 1);

    assert_success(FLA_Gemm(PLAIN, FLA_TRANSPOSE, FLA_ONE, B, B, FLA_TWO, C));
    assert_success(FLA_Gemm(PLAIN, PLAIN, FLA_ONE, C, B, FLA_ZERO, part(wide, 0, 0, 2, 4100)));
    bring_home(t[1]);
    for (dim_t j = 0; j < 4100; j++)
        assert_true(FLA_DOUBLE_PTR(t[1].host)[1 + 4100 * j] == 2 * 4102);
    free_packed_mirrors(t, COUNT(t));
    program_end(&program);
}

/* In whole numbers, so the host's result is the same. The order and the rank each pass a piece. */
static void try_large_update(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant / 2 % 2];
    const FLA_Trans trans = variant / 2 % 2 ? FLA_CONJ_TRANSPOSE : PLAIN;
    const dim_t order = variant < 4 ? n : 3;
    const Dense a = zeros(order, variant < 4 ? 3 : n);

    for (dim_t k = 0; k < a.m * a.n; k++)
        a.at[k] = (double)random_below(&trial->seed, 5) + I * (double)random_below(&trial->seed, 5);

    const Mirror t[] = {random_mirror(&program, NULL, trial, rounded(trial->type, op(trans, a))),
                        random_mirror(&program, NULL, trial, identity(order))};

    assert_success(FLA_Herk(uplo, trans, FLA_ONE, t[0].device, FLA_TWO, t[1].device));
    assert_success(FLA_Herk(uplo, trans, FLA_ONE, t[0].host, FLA_TWO, t[1].host));

    const Dense expected = contents(t[1].host);

    bring_home(t[1]);
    assert_same(contents(t[1].host), expected);
    free_mirrors(t, COUNT(t));
}

static void large_updates_come_in_pieces(void **state)
{
    begin(state);
    for_each_large_trial(try_large_update, 8, 2100);
    program_end(&program);
}

static void a_child_is_refused_its_parents_buffers(void **state)
{
    int status = -1;

    begin(state);

    Mirror A = filled_mirror(&program, NULL, 4, FLA_ONE);
    const pid_t child = fork();

    if (child == 0) {
        alarm(60);
        capture_messages();
        _exit(FLA_Trinv(LOWER, NONUNIT, A.device) != FLA_DEVICE_UNAVAILABLE);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    free_packed_mirrors(&A, 1);
    program_end(&program);
}

static void attaching_checks_the_buffer_and_the_queue(void **state)
{
    begin(state);

    Mirror A = filled_mirror(&program, NULL, 4, FLA_ONE);
    void *device = handle_of_queue(QUEUE_DEVICE);
    void *foreign =
        cl.create_queue(cl.create_context(NULL, 1, &device, NULL, NULL, NULL), device, 0, NULL);
    void *disorderly = cl.create_queue(handle_of_queue(QUEUE_CONTEXT), device, OUT_OF_ORDER, NULL);
    const struct {
        size_t offset, cs;
        void *queue;
        FLA_Error code;
        const char *words;
    } refusals[] = {
        {1, 4, first_queue(), FLA_WRONG_MEMORY, "buffer ends before the last element"},
        {0, 5, first_queue(), FLA_WRONG_MEMORY, "buffer ends before the last element"},
        {SIZE_MAX / 8, 4, first_queue(), FLA_WRONG_MEMORY, "buffer ends before the last element"},
        {SIZE_MAX, 4, first_queue(), FLA_WRONG_MEMORY, "buffer ends before element"},
        {0, 4, NULL, FLA_NULL_POINTER, "queue is NULL"},
        {0, 4, foreign, FLA_WRONG_MEMORY, "different contexts"},
        {0, 4, disorderly, FLA_INVALID_VALUE, "out of order"},
    };

    for (size_t k = 0; k < COUNT(refusals); k++)
        assert_refused(FLA_Obj_attach_opencl_buffer(A.memory, refusals[k].offset, 1, refusals[k].cs,
                                                    refusals[k].queue, &A.device),
                       refusals[k].code, refusals[k].words);
    assert_refused(FLA_Obj_attach_opencl_buffer(NULL, 0, 1, 4, first_queue(), &A.device),
                   FLA_NULL_POINTER, "buffer is NULL");
    assert_success(FLA_Scal(FLA_TWO, A.device));
    assert_filled_with(A, 2);
    free_packed_mirrors(&A, 1);
    program_end(&program);
}

static void calls_refuse_what_they_cannot_reach(void **state)
{
    begin(state);

    Mirror A = filled_mirror(&program, NULL, 4, FLA_ONE);
    FLA_Obj shifted = attached(A.memory, 15, (Tile){.m = 1, .n = 1, .rs = 1, .cs = 1});
    const FLA_Obj corner = part(A.device, 3, 3, 1, 1);
    const FLA_Operator any = {.apply = (FLA_Apply)(void (*)(void))abort};

    assert_refused(FLA_Trsv(LOWER, PLAIN, NONUNIT, corner, shifted), FLA_OBJECTS_OVERLAP, "share");
    assert_refused(FLA_Copy(A.host, A.device), FLA_WRONG_MEMORY, "is on the host");
    assert_refused(FLA_Lobpcg(any, NULL, part(A.host, 0, 0, 4, 1), A.device, NULL),
                   FLA_WRONG_MEMORY, "X is in OpenCL memory");
    assert_true(FLA_Obj_is_on_device(corner));
    assert_null(FLA_Obj_buffer_at_view(corner));
    assert_null(FLA_Obj_cuda_stream(corner));
    FLA_Obj_free_without_buffer(&shifted);
    free_packed_mirrors(&A, 1);
    program_end(&program);
}

static void statuses_come_by_name(void **state)
{
    begin(state);

    Mirror A = filled_mirror(&program, NULL, 4, FLA_ONE);
    const Tile too_long = tile_packed(FLA_DOUBLE, 5, 5, A.memory);
    double numbers[25];

    assert_string_equal(
        program.backend
            ->download(program.streams[0], too_long, tile_packed(FLA_DOUBLE, 5, 5, numbers))
            .cause,
        "CL_INVALID_VALUE");
    assert_string_equal(
        program.backend->routines->gemm(program.streams[0], one, too_long, too_long, one, too_long)
            .cause,
        "CLBlastInsufficientMemoryA");
    free_packed_mirrors(&A, 1);
    program_end(&program);
}

static void the_cores_invert_the_diagonal_and_the_trace_names_the_devices(void **state)
{
    RuntimeInfo info;

    use_machine(state);
    FLA_Finalize();
    assert_int_equal(setenv("TRIFLAME_TRACE", "trace", 1), 0);
    invert(6);
    get_runtime_info(&info);
    assert_int_equal(info.cpu_tasks, 6);
    assert_int_equal(device_totals().tasks, inversion_tasks(6) - 6);
    for (unsigned k = 0; k < 2; k++) {
        assert_true(info.devices[k].tasks > 0);
        assert_ptr_equal(strstr(info.devices[k].label, "opencl:"), info.devices[k].label);
        assert_non_null(strstr(text_of("trace"), info.devices[k].label));
    }
    assert_int_equal(occurrences(text_of("trace"), "\"cat\":\"gemm\""), 20);
    FLA_Finalize();
    assert_int_equal(unsetenv("TRIFLAME_TRACE"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(offsets_and_strides_find_the_elements, one_opencl_device),
        ON_MACHINE(solves_and_products_only_queue_their_work, one_opencl_device),
        ON_MACHINE(solves_in_place_are_backward_stable, one_opencl_device),
        ON_MACHINE(large_operands_come_in_pieces, one_opencl_device),
        ON_MACHINE(large_updates_come_in_pieces, one_opencl_device),
        ON_MACHINE(a_child_is_refused_its_parents_buffers, one_opencl_device),
        ON_MACHINE(attaching_checks_the_buffer_and_the_queue, one_opencl_device),
        ON_MACHINE(calls_refuse_what_they_cannot_reach, one_opencl_device),
        ON_MACHINE(statuses_come_by_name, one_opencl_device),
        ON_MACHINE(the_cores_invert_the_diagonal_and_the_trace_names_the_devices,
                   two_cramped_opencl_devices),
    };
    void *folder = NULL; /* not the group's state, which would take the place of each machine */

    if (enter_scratch(&folder) != 0)
        return EXIT_FAILURE;

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    return failures | leave_scratch(&folder);
}
