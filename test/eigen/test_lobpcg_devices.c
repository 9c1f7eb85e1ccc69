/* The eigensolver on a device: the program's own memory, what crosses the link, and faults. */
#include <math.h>

#include "base/object.h"
#include "eigen/cholmod_loading.h"
#include "support/device.h"
#include "support/eigenproblems.h"
#include "support/program.h"

typedef FLA_Lobpcg_options Options;

static Program program;
static struct CUstream_st *stream_of_x;

static FLA_Error multiply_on_device(FLA_Obj X, FLA_Obj Y, void *matrix)
{
    assert_true(FLA_Obj_is_on_device(X) && FLA_Obj_is_on_device(Y));
    assert_ptr_equal(FLA_Obj_cuda_stream(X), stream_of_x);
    assert_ptr_equal(FLA_Obj_cuda_stream(Y), stream_of_x);
    assert_int_equal(FLA_Obj_row_stride(Y), 1);
    return FLA_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, *(FLA_Obj *)matrix, X, FLA_ZERO,
                    Y);
}

static Dense contents_of_mirror(Mirror mirror)
{
    bring_home(mirror);
    return contents(mirror.host);
}

/* The variant's bits choose callbacks for A, B and T, and the memories of lambda and the start. */
static void solve_on_device(Trial *trial, Pencil pencil, unsigned variant)
{
    const dim_t k = 3;
    const dim_t n = pencil.A.m;
    Stream *const streams[] = {NULL, program.streams[0], program.streams[1], program.streams[2]};
    const Dense matrices[] = {
        all_nan(n, k), all_nan(1, k), random_matrix(trial->type, n, 2, &trial->seed),
        pencil.A,      pencil.B,      identity(n)};
    Mirror t[COUNT(matrices)];

    for (size_t i = 0; i < COUNT(t); i++)
        t[i] = random_mirror(&program, streams[random_below(&trial->seed, 4)], trial, matrices[i]);
    stream_of_x = queue_for(&program, t[0].stream);
    assert_null(FLA_Obj_cuda_stream(t[0].host));

    FLA_Sparse sparse[] = {sparse_of(trial->type, pencil.A), sparse_of(trial->type, pencil.B)};
    const FLA_Operator A = variant & 1 ? (FLA_Operator){NULL, multiply_on_device, &t[3].device}
                                       : (FLA_Operator){.matrix = sparse[0]};
    const Options options = {.B = variant & 2
                                      ? (FLA_Operator){NULL, multiply_on_device, &t[4].device}
                                      : (FLA_Operator){.matrix = sparse[1]},
                             .precondition = variant & 4 ? multiply_on_device : NULL,
                             .precondition_context = &t[5].device,
                             .start = variant % 3 == 0   ? t[2].device
                                      : variant % 3 == 1 ? t[2].host
                                                         : (FLA_Obj){0}};
    const bool is_lambda_there = random_below(&trial->seed, 2);
    Solution solution;

    solution.status = FLA_Lobpcg(A, &options, is_lambda_there ? t[1].device : t[1].host,
                                 t[0].device, &solution.result);
    assert_non_null(solution.result);
    assert_string_equal(solution.result->device, "cuda:0");
    solution.X = contents_of_mirror(t[0]);
    assert_same(is_lambda_there ? contents_of_mirror(t[1]) : contents(t[1].host),
                rounded(trial->type, matrix_of(1, k, solution.result->values)));
    assert_truthful(pencil, &options, solution);
    assert_found(pencil, solution, false, default_tolerance(trial->type));
    FLA_Sparse_free(&sparse[0]);
    FLA_Sparse_free(&sparse[1]);
    free_mirrors(t, COUNT(t));
}

static void try_device_operands(Trial *trial, dim_t n, unsigned variant)
{
    solve_on_device(trial, string_of_elements(trial->type, n), variant);
}

static void try_uneven_masses(Trial *trial, dim_t n, unsigned variant)
{
    solve_on_device(trial, in_other_units(string_of_elements(trial->type, n)), variant);
}

static void operands_and_callbacks_may_be_on_the_device(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_device_operands, *state == &one_gpu ? 32 : 8, 40);
    for_each_large_trial(try_device_operands, 4, 7);
    for_each_large_trial(try_uneven_masses, 4, 40);
    for_each_large_trial(try_uneven_masses, 4, 7);
    program_end(&program);
}

static void bad_device_operands_are_refused(void **state)
{
    program = program_begin(state);

    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const Dense not_finite = line_laplacian(FLA_DOUBLE, 40).A;
    FLA_Operator A = {.matrix = sparse_of(FLA_DOUBLE, not_finite)};

    AT(not_finite, 7, 2) = INFINITY;

    Mirror t[] = {random_mirror(&program, NULL, &trial, all_nan(40, 2)),
                  random_mirror(&program, NULL, &trial, all_nan(2, 1)),
                  random_mirror(&program, NULL, &trial, not_finite)};
    const Options started = {.start = t[2].device};

    stream_of_x = NULL;
    assert_refused(FLA_Lobpcg(A, NULL, t[1].device, t[0].host, NULL), FLA_WRONG_MEMORY,
                   "lambda is in device memory, but X is on the host");
    assert_refused(FLA_Lobpcg(A, &started, t[1].host, t[0].host, NULL), FLA_WRONG_MEMORY,
                   "start is in device memory");
    assert_refused(FLA_Lobpcg(A, &started, t[1].host, t[0].device, NULL), FLA_NOT_FINITE,
                   "the start");
    assert_refused(FLA_Lobpcg((FLA_Operator){NULL, multiply_on_device, &t[2].device}, NULL,
                              t[1].host, t[0].device, NULL),
                   FLA_NOT_FINITE, "the callback for A");
    assert_same(contents_of_mirror(t[0]), all_nan(40, 2));
    FLA_Sparse_free(&A.matrix);
    free_mirrors(t, COUNT(t));
    trial_end(&trial);
    program_end(&program);
}

/* Any array, as so many floats. */
static Mirror uploaded(const void *array, size_t bytes)
{
    FLA_Obj host;

    assert_success(FLA_Obj_create(FLA_FLOAT, bytes / sizeof(float), 1, 0, 0, &host));
    memcpy(FLA_Obj_buffer_at_view(host), array, bytes);
    return mirror_of(&program, program.streams[0], host);
}

#define UPLOADED(...) uploaded(__VA_ARGS__, sizeof(__VA_ARGS__))

static void compressed_rows_may_be_on_the_device(void **state)
{
    struct CUstream_st *stream = NULL;
    FLA_Sparse A[2];
    const int on_host[4] = {0};

    program = program_begin(state);
    stream = queue_for(&program, program.streams[0]);

    /* (2 1; 1 2), with an entry out of order and one in two parts. */
    Mirror t[] = {UPLOADED((int[]){0, 3, 5}), UPLOADED((int[]){1, 0, 0, 0, 1}),
                  UPLOADED((long[]){0, 3, 5}), UPLOADED((long[]){1, 0, 0, 0, 1}),
                  UPLOADED((double[]){1, 0.5, 1.5, 1, 2})};

    assert_success(FLA_Sparse_create_from_cuda_csr(FLA_DOUBLE, 2, 2, t[0].memory, t[1].memory,
                                                   t[4].memory, stream, &A[0]));
    assert_success(FLA_Sparse_create_from_cuda_csr64(FLA_DOUBLE, 2, 2, t[2].memory, t[3].memory,
                                                     t[4].memory, stream, &A[1]));
    for (size_t k = 0; k < COUNT(A); k++) {
        Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
        const FLA_Obj lambda = operand(&trial, all_nan(2, 1));

        assert_int_equal(FLA_Sparse_nonzeros(A[k]), 4);
        assert_success(FLA_Lobpcg((FLA_Operator){.matrix = A[k]}, NULL, lambda,
                                  operand(&trial, all_nan(2, 2)), NULL));
        assert_small(FLA_DOUBLE,
                     combined(1, contents(lambda), -1, matrix_of(2, 1, (double[]){1, 3})), 3);
        FLA_Sparse_free(&A[k]);
        trial_end(&trial);
    }
    assert_refused(FLA_Sparse_create_from_cuda_csr(FLA_DOUBLE, 2, 2, t[0].memory, on_host,
                                                   t[4].memory, stream, A),
                   FLA_WRONG_MEMORY, "columns: buffer is host memory");
    assert_refused(FLA_Sparse_create_from_cuda_csr(FLA_DOUBLE, 2, 2, t[1].memory, t[1].memory,
                                                   t[4].memory, stream, A),
                   FLA_INVALID_VALUE, "row_starts[0] is 1");
    assert_refused(FLA_Sparse_create_from_cuda_csr(FLA_DOUBLE, 2, 1, t[0].memory, t[1].memory,
                                                   t[4].memory, stream, A),
                   FLA_INVALID_VALUE, "columns[0] is 1");
    assert_refused(FLA_Sparse_create_from_cuda_csr(FLA_DOUBLE, 2, 2, t[0].memory, t[1].memory, NULL,
                                                   stream, A),
                   FLA_NULL_POINTER, "values");
    free_mirrors(t, COUNT(t));
    for (size_t k = 0; k < COUNT(t); k++)
        assert_success(FLA_Obj_free(&t[k].host));
    program_end(&program);
}

/* A run on host data. */
typedef struct Outcome {
    FLA_Error status;
    FLA_Lobpcg_result result; /* without its arrays */
    Dense values, X;
} Outcome;

static Outcome solve(FLA_Sparse A, dim_t k, Options options)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const FLA_Obj lambda = operand(&trial, all_nan(k, 1));
    const FLA_Obj X = operand(&trial, all_nan(FLA_Sparse_length(A), k));
    FLA_Lobpcg_result *result = NULL;
    Outcome outcome = {FLA_Lobpcg((FLA_Operator){.matrix = A}, &options, lambda, X, &result),
                       .values = contents(lambda), .X = contents(X)};

    if (result)
        outcome.result = *result;
    FLA_Lobpcg_result_free(result);
    free_operands(&trial);
    FLA_Sparse_free(&A);
    return outcome;
}

static void assert_squares(Outcome outcome, const char *device)
{
    assert_success(outcome.status);
    assert_string_equal(outcome.result.device, device);
    for (dim_t j = 0; j < outcome.values.m; j++)
        assert_under("the error", fabs(creal(outcome.values.at[j]) / pow((double)j + 1, 2) - 1),
                     1e-4);
}

/* On a GPU it is long enough for every kernel to go round its loops, and for copies in panels. */
static void a_long_run_repeats_to_the_bit(void **state)
{
    const int length = *state == &one_gpu ? 1500000 : 3000;

    use_machine_at_scale(state);

    const Outcome first = solve(long_chain(length), 3, (Options){.tolerance = 1e-2});

    assert_squares(first, "cuda:0");
    assert_same(solve(long_chain(length), 3, (Options){.tolerance = 1e-2}).X, first.X);
    forget_matrices();
}

static size_t bytes_carried(int length, dim_t iterations, FLA_Preconditioner preconditioner)
{
    const Options options = {.max_iterations = iterations, .preconditioner = preconditioner};

    use_test_devices(1, "1", NULL);
    assert_status(solve(long_chain(length), 2, options).status, FLA_NOT_CONVERGED);
    forget_matrices();
    return test_device_counts().carried;
}

TEST(less_than_a_vector_crosses_in_an_iteration)
{
    const int length = 4000;

    for (int kind = FLA_PRECONDITIONER_NONE; kind <= FLA_PRECONDITIONER_CHOLESKY; kind++)
        assert_in_range(bytes_carried(length, 3, kind) - bytes_carried(length, 1, kind), 1,
                        (size_t)length * sizeof(double) / 4);
}

static Outcome solve_briefly(int length, dim_t k)
{
    return solve(long_chain(length), k,
                 (Options){.max_iterations = 1, .preconditioner = FLA_PRECONDITIONER_NONE});
}

TEST(auto_keeps_a_small_run_on_the_cpu)
{
    use_test_devices(1, "1", NULL);
    restart_with("1", NULL, "auto", NULL);
    test_device_inject(FAULT_OPEN, 1);
    assert_string_equal(solve_briefly(3000, 2).result.device, "cpu");
    assert_int_equal(test_device_counts().injected, 0);

    /* A large one tries the first card, which fails, and takes the next. */
    test_device_inject(FAULT_KERNEL, 1);
    assert_refused(solve_briefly(500000, 2).status, FLA_DEVICE_FAILURE, "injected fault");
    assert_int_equal(test_device_counts().injected, 2);
    forget_matrices();
}

TEST(a_device_without_room_leaves_the_work_to_the_cpu)
{
    use_test_devices(1, "1", "100K");
    assert_squares(solve(long_chain(3000), 2, (Options){0}), "cpu");
    use_test_devices(1, "1", NULL);
    test_device_limit_workspace(100000);
    assert_squares(solve(long_chain(3000), 2, (Options){0}), "cpu");
    forget_matrices();
}

static FLA_Bool fill_the_device(const FLA_Lobpcg_result *so_far, void *context)
{
    (void)context;
    if (so_far->iterations == 0)
        test_device_inject(FAULT_WORKSPACE, 2); /* the first is for the directions' weights */
    return TRUE;
}

TEST(a_factor_without_room_is_applied_on_the_host)
{
    use_test_devices(1, "1", NULL);

    const Outcome outcome = solve(long_chain(3000), 2, (Options){.monitor = fill_the_device});

    assert_squares(outcome, "cuda:0");
    assert_int_equal(test_device_counts().injected, 1);
    assert_int_equal(outcome.result.preconditioner, FLA_PRECONDITIONER_CHOLESKY);
    assert_true(test_device_counts().carried > outcome.result.iterations * 3000 * sizeof(double));
    forget_matrices();
}

/* The Laplacian of a binary tree, plus the identity. No order gives it a narrow band. */
static FLA_Sparse binary_tree(int nodes)
{
    int *starts = calloc(5 * (size_t)nodes + 1, sizeof *starts);
    int *columns = starts + nodes + 1;
    double *values = calloc(4 * (size_t)nodes, sizeof *values);
    FLA_Sparse A;
    int count = 0;

    assert_true(starts && values);
    for (int i = 0; i < nodes; starts[++i] = count) {
        const int neighbours[] = {i > 0 ? (i - 1) / 2 : nodes, 2 * i + 1, 2 * i + 2};

        for (size_t k = 0; k < COUNT(neighbours); k++) {
            columns[count] = neighbours[k];
            values[count] = -1;
            count += neighbours[k] < nodes;
        }
        columns[count] = i;
        values[count] = 1 + count - starts[i];
        count++;
    }
    assert_success(FLA_Sparse_create_from_csr(FLA_DOUBLE, (dim_t)nodes, (dim_t)nodes, starts,
                                              columns, values, &A));
    free(starts);
    free(values);
    return A;
}

TEST(a_sparse_factor_is_applied_on_the_host)
{
    use_test_devices(1, "1", NULL);
    assert_success(solve(long_chain(10), 1, (Options){0}).status); /* this loads OpenBLAS */
    if (!cholmod_module())
        skip_because("there is no CHOLMOD module");

    const Outcome outcome = solve(binary_tree(1 << 14), 1, (Options){.max_iterations = 100});

    assert_success(outcome.status);
    assert_string_equal(outcome.result.device, "cuda:0");
    assert_int_equal(outcome.result.preconditioner, FLA_PRECONDITIONER_CHOLESKY);
    assert_under("the error", fabs(creal(outcome.values.at[0]) - 1), 1e-10);
    forget_matrices();
}

/* Returns whether the factor was applied there, on a device with room for so many vectors. */
static bool takes_the_factor(size_t vectors)
{
    const int length = 1000;
    const size_t vector_bytes = (size_t)length * sizeof(double);

    use_test_devices(1, "1", NULL);
    test_device_limit_workspace(vectors * vector_bytes);

    const Outcome outcome = solve(long_chain(length), 2, (Options){.max_iterations = 1});

    assert_status(outcome.status, FLA_NOT_CONVERGED);
    forget_matrices();
    return strcmp(outcome.result.device, "cpu") != 0 &&
           test_device_counts().carried < 15 * vector_bytes;
}

/* The basis and A take 25 vectors, the factor 2.5, and a block 4. A GPU's Tbsv takes two blocks. */
TEST(a_factor_leaves_room_for_workspace)
{
    for (size_t vectors = 24; vectors < 36; vectors++)
        assert_false(takes_the_factor(vectors));
    assert_true(takes_the_factor(48));
}

/* Returns whether the fault was injected. Only a lack of memory may pass unreported. */
static bool try_fault(Fault fault, long nth, FLA_Preconditioner preconditioner)
{
    const Options options = {.max_iterations = 1, .preconditioner = preconditioner};
    const unsigned long before = test_device_counts().injected;

    test_device_inject(fault, nth);
    capture_messages();

    const Outcome outcome = solve(long_chain(40), 2, options);
    const bool was_injected = test_device_counts().injected > before;

    test_device_inject(fault, 0);
    if (outcome.status == FLA_NOT_CONVERGED) {
        assert_true(!was_injected || fault == FAULT_WORKSPACE);
        assert_under("the error", fabs(norm(times(op(FLA_TRANSPOSE, outcome.X), outcome.X)) - 1),
                     1e-12);
    } else {
        assert_true(was_injected);
        assert_status(outcome.status,
                      fault == FAULT_WORKSPACE ? FLA_OUT_OF_MEMORY : FLA_DEVICE_FAILURE);
        assert_same(outcome.X, all_nan(40, 2));
    }
    assert_int_equal(captured_count(), outcome.status != FLA_NOT_CONVERGED);
    FLA_Error_handler_set(NULL, NULL);
    forget_matrices();
    return was_injected;
}

TEST(every_step_on_the_device_may_fail)
{
    static const Fault faults[] = {FAULT_UPLOAD, FAULT_DOWNLOAD, FAULT_KERNEL, FAULT_WORKSPACE};

    use_test_devices(1, "1", NULL);
    for (size_t k = 0; k < 2 * COUNT(faults); k++) {
        long nth = 1;

        while (try_fault(faults[k / 2], nth,
                         k % 2 ? FLA_PRECONDITIONER_JACOBI : FLA_PRECONDITIONER_CHOLESKY))
            nth++;
        assert_true(nth > 3);
    }
    FLA_Finalize();
    assert_int_equal(test_device_counts().leaks, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_CARDS(operands_and_callbacks_may_be_on_the_device),
        ON_BOTH_CARDS(bad_device_operands_are_refused),
        ON_BOTH_CARDS(compressed_rows_may_be_on_the_device),
        ON_BOTH_CARDS(a_long_run_repeats_to_the_bit),
        cmocka_unit_test(less_than_a_vector_crosses_in_an_iteration),
        cmocka_unit_test(auto_keeps_a_small_run_on_the_cpu),
        cmocka_unit_test(a_device_without_room_leaves_the_work_to_the_cpu),
        cmocka_unit_test(a_factor_without_room_is_applied_on_the_host),
        cmocka_unit_test(a_sparse_factor_is_applied_on_the_host),
        cmocka_unit_test(a_factor_leaves_room_for_workspace),
        cmocka_unit_test(every_step_on_the_device_may_fail),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
