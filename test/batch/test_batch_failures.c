/* Members that fail among others that do not, very many members, and trouble with the machine. */
#include "supermatrix/exec/stream_handles.h"
#include "support/batches.h"
#include "support/device.h"

#define LOWER FLA_LOWER_TRIANGULAR

static void a_failed_member_gets_its_row_and_spoils_no_other(void **state)
{
    batches_begin(state);
    for (unsigned k = 0; k < 8; k++) {
        const BatchCase c = case_of(BATCH_CHOL, tested_type(all_types[k / 2]), k);
        const Dense kinds[] = {matrix_of(2, 2, (double[]){4, 2, 2, 10}),
                               matrix_of(2, 2, (double[]){1, 1, 1, 1}), all_nan(2, 2)};
        const Dense L = matrix_of(2, 2, (double[]){2, 0, 1, 3});
        const TestBatch A = batch_create(c.type, PACKED, 3, kinds, 3);
        FLA_Error statuses[3];

        capture_messages();
        assert_status(run_batch(c, A, A, statuses), FLA_BATCH_FAILED);
        assert_int_equal(captured_count(), 0);
        assert_memory_equal(statuses, ((FLA_Error[]){FLA_SUCCESS, 1, 0}), sizeof statuses);
        assert_same(as_triangle(c.uplo, c.diag, member(A, 0)),
                    c.uplo == LOWER ? L : op(FLA_TRANSPOSE, L));
        batch_free(A);
    }
    batches_end();
}

/* Makes the pivot of that row, and of the last one, the only ones that fail. */
static Dense failing_at(BatchCase c, Dense good, dim_t row, uint64_t *seed)
{
    const Dense A = combined(1, good, 0, good);
    const dim_t way = c.operation == BATCH_TRINV ? 0 : random_below(seed, row > 0 ? 5 : 3);
    double complex *beside = c.uplo == LOWER ? &AT(A, row, 0) : &AT(A, 0, row);

    AT(A, A.m - 1, A.m - 1) = row < A.m - 1 ? 0 : AT(A, row, row);
    if (way < 3)
        AT(A, row, row) = (double[]){0, -1, NAN}[way];
    else
        *beside = way == 3 ? NAN : INFINITY;
    return A;
}

static Dense leading_square(Dense A, dim_t n)
{
    const Dense square = zeros(n, n);

    for (dim_t k = 0; k < n * n; k++)
        square.at[k] = AT(A, k % n, k / n);
    return square;
}

static void try_failures(BatchCase c, dim_t count, dim_t n, uint64_t *seed)
{
    const Dense good = random_a(c, n, seed);
    const dim_t rows[] = {random_below(seed, n), n - 1};
    const Dense kinds[] = {good, good, failing_at(c, good, rows[0], seed), good,
                           failing_at(c, good, rows[1], seed)};
    const Layout layout = (Layout)random_below(seed, LAYOUTS);
    const TestBatch A = batch_create(c.type, layout, count, kinds, COUNT(kinds));
    const TestBatch again = batch_create(c.type, layout, count, kinds, COUNT(kinds));
    FLA_Error statuses[64];
    char words[100];

    describe_case("operation %d, type %d, uplo %d, %lu members of order %lu, layout %d, row %lu",
                  c.operation, c.type, c.uplo, count, n, layout, rows[0]);
    assert_status(run_batch(c, A, A, statuses), FLA_BATCH_FAILED);
    snprintf(words, sizeof words, "member 2 is the first that is %s: its pivot in row %lu failed",
             c.operation == BATCH_TRINV ? "singular" : "not positive definite", rows[0]);
    assert_refused(run_batch(c, again, again, NULL), FLA_BATCH_FAILED, words);
    assert_member_right(c, good, good, member(A, 0));
    if (c.operation == BATCH_CHOL)
        assert_member_right(c, leading_square(good, rows[0]), good,
                            leading_square(member(A, 2), rows[0]));
    for (dim_t k = 0; k < count; k++) {
        const dim_t kind = k % COUNT(kinds);
        const double row = kind == 2 || kind == 4 ? (double)rows[kind == 4] : FLA_SUCCESS;

        assert_under("the error in a status", fabs(statuses[k] - row), 1);
        if (row == FLA_SUCCESS) {
            assert_same(member(A, k), member(A, 0));
            assert_same(member(again, k), member(A, 0));
        } else if (c.operation == BATCH_TRINV) {
            assert_same(member(A, k), kinds[kind]);
        }
    }
    batch_free(A);
    batch_free(again);
    forget_matrices();
}

static void failures_are_found_at_every_order(void **state)
{
    static const dim_t orders[] = {1, 2, 3, 4, 7, 8, 9, 16, 17, 32, 33, 64, 65, 100, 129, 257};
    uint64_t seed = 3;

    batches_begin(state);
    for (size_t s = 0; s < COUNT(orders) - (is_on_real_gpu() ? 0 : 3); s++) {
        for (unsigned k = 0; k < (is_on_real_gpu() ? 24U : orders[s] > 17 ? 3U : 6U); k++) {
            const FLA_Datatype type = tested_type(all_types[(k / 3 + s) % 4]);

            try_failures(case_of(k % 3, type, (unsigned)random_below(&seed, 2)),
                         random_below(&seed, 3) == 0 ? 5 : 21, orders[s], &seed);
        }
    }
    batches_end();
}

/* These are large enough for the single call's plan, whose blocks would not leave A whole. */
static void failures_are_found_among_few_large_members(void **state)
{
    uint64_t seed = 4;

    batches_begin(state);
    FLASH_Queue_set_num_threads(16);
    for (unsigned k = 0; k < 3; k++)
        try_failures(case_of(k, FLA_DOUBLE, k % 2), 5, 190, &seed);
    batches_end();
}

/* A NaN or a zero on the diagonal of a solve is no failure, but it must stay in its own member. */
static void nan_stays_in_its_member(void **state)
{
    static const BatchOperation operations[] = {BATCH_TRINV, BATCH_TRSM, BATCH_TRMM,
                                                BATCH_CHOL_SOLVE};
    uint64_t seed = 5;

    batches_begin(state);
    for (unsigned k = 0; k < 48; k++) {
        const dim_t n = (dim_t[]){2, 4, 9, 16, 33, 65}[k / 8];
        const BatchCase c = case_of(operations[k % 4], tested_type(all_types[k / 2 % 4]),
                                    (unsigned)random_bits(&seed));
        const bool factors = writes_a(c.operation);
        const Dense good = random_a(c, n, &seed);
        const Dense sides = random_b(c, n, 3, &seed);
        const TestBatch A = batch_create(
            c.type, PACKED, 19, (Dense[]){good, all_nan(n, n), factors ? good : zeros(n, n)}, 3);
        const TestBatch B = batch_create(c.type, PACKED, 19, &sides, 1);

        describe_case("operation %d, type %d, order %lu", c.operation, c.type, n);
        assert_success(run_batch(c, A, B, NULL));
        assert_member_right(c, good, sides, member(factors ? A : B, 0));
        for (dim_t i = 3; i < 19; i += 3)
            assert_same(member(factors ? A : B, i), member(factors ? A : B, 0));
        batch_free(A);
        batch_free(B);
    }
    batches_end();
}

static void no_member_of_many_is_corrupt(void **state)
{
    static const dim_t orders[] = {1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129};

    batches_begin(state);
    for (size_t s = 0; s < (is_on_real_gpu() ? COUNT(orders) : 7); s++) {
        const dim_t n = orders[s];
        const BatchCase c = case_of(BATCH_CHOL, n > 33 ? FLA_FLOAT : all_types[s % 4], 0);
        const Dense given = combined(4, identity(n), 0, identity(n));
        const TestBatch A = batch_create(c.type, PACKED, n > 65 ? 2560 : 10240, &given, 1);

        describe_case("order %lu", n);
        assert_success(run_batch(c, A, A, NULL));
        assert_same(member(A, 0), combined(2, identity(n), 0, identity(n)));
        assert_repeats(A, 1);
        batch_free(A);
    }
    batches_end();
}

/* More than one side of a CUDA grid may have. */
static void any_count_will_do(void **state)
{
    uint64_t seed = 6;

    batches_begin(state);
    for (unsigned k = 0; k < OPERATIONS; k++) {
        try_random_batch(case_of(k, FLA_DOUBLE, 0), 66001, is_on_real_gpu() ? 3 : 1 + k % 2, 1,
                         &seed);
        if (is_on_real_gpu())
            try_random_batch(case_of(k, FLA_FLOAT, 1), 66001, 17, 2, &seed);
    }
    batches_end();
}

/* So many fours, of order 1, except that those from `first_zero` on are zero. */
static TestBatch fours_and_zeros(dim_t count, dim_t first_zero)
{
    TestBatch A = {.memory = memory_create(count * sizeof(float))};

    for (dim_t k = 0; k < count; k++)
        ((float *)A.memory.host)[k] = k < first_zero ? 4 : 0;
    memory_send(A.memory);
    A.batch = (FLA_Batch){object_at(A.memory, FLA_FLOAT, 0, 1, 1, 1, 1), count, 1};
    return A;
}

static size_t take_workspace_peak(void)
{
    const Program *program = batch_program();
    StreamHandle *handle = NULL;
    size_t peak = 0;

    if (!program)
        return 0;
    assert_success(borrow_stream_handle(program->backend, 0, NULL, &handle).code);
    assert_success(program->backend->interop->take_workspace_peak(handle->stream, &peak).code);
    assert_success(return_stream_handle(handle).code);
    return peak;
}

static void the_first_failure_is_found_in_any_chunk_with_bounded_workspace(void **state)
{
    batches_begin(state);

    const dim_t count = is_on_real_gpu() ? 20000003 : 2200003;
    TestBatch A = fours_and_zeros(count, count - 7);
    const float *roots = (const float *)A.memory.host;
    char words[64];
    dim_t k = 0;

    snprintf(words, sizeof words, "member %lu is the first", count - 7);
    take_workspace_peak();
    assert_refused(FLA_Chol_batch(LOWER, A.batch, NULL), FLA_BATCH_FAILED, words);
    assert_in_range(take_workspace_peak(), 0, (8 << 20) + 4096);
    memory_fetch(A.memory);
    while (roots[k] == 2)
        k++;
    assert_int_equal(k, count - 7);
    memory_free(A.memory);
    assert_success(FLA_Obj_free_without_buffer(&A.batch.first));
    batches_end();
}

static void later_chunks_do_not_hide_an_early_failure(void **state)
{
    batches_begin(state);

    TestBatch A = fours_and_zeros(2200003, 5);

    assert_refused(FLA_Chol_batch(LOWER, A.batch, NULL), FLA_BATCH_FAILED, "member 5 is the first");
    memory_free(A.memory);
    assert_success(FLA_Obj_free_without_buffer(&A.batch.first));
    batches_end();
}

static void a_unit_inverse_cannot_fail_and_waits_for_nothing(void **state)
{
    batches_begin(state);

    TestBatch A = fours_and_zeros(100, 5);
    const unsigned long finishes = test_device_counts().finishes;

    assert_success(FLA_Trinv_batch(LOWER, FLA_UNIT_DIAG, A.batch, NULL));
    assert_int_equal(test_device_counts().finishes, finishes);
    memory_fetch(A.memory);
    memory_free(A.memory);
    assert_success(FLA_Obj_free_without_buffer(&A.batch.first));
    batches_end();
}

/* The stream is held, so a call that waited would never return. */
static void a_call_with_statuses_waits_for_nothing(void **state)
{
    uint64_t seed = 7;

    batches_begin(state);
    for (unsigned k = 0; k < 2 * OPERATIONS; k++) {
        const BatchCase c = case_of(k / 2, FLA_DOUBLE, 0);
        const dim_t n = k % 2 ? 40 : 4; /* for the single routines, and for the batch's own */
        const Dense a = random_a(c, n, &seed);
        const Dense b = random_b(c, n, 2, &seed);
        const TestBatch A = batch_create(c.type, PACKED, 3, &a, 1);
        const TestBatch B = batch_create(c.type, PACKED, 3, &b, 1);
        const TestMemory statuses = statuses_create(3);
        const TestBatch output = writes_a(c.operation) ? A : B;

        test_device_hold(batch_program()->streams[0], true);
        assert_success(call_batch(c, A.batch, B.batch, statuses_for_call(statuses)));
        test_device_hold(batch_program()->streams[0], false);
        memory_fetch(output.memory);
        assert_member_right(c, a, b, member(output, 2));
        memory_free(statuses);
        batch_free(A);
        batch_free(B);
    }
    batches_end();
}

/* Returns whether the fault struck. */
static bool try_fault(BatchCase c, dim_t n, Fault fault, long nth)
{
    uint64_t seed = 8;
    const Dense a = random_a(c, n, &seed);
    const Dense b = random_b(c, n, 2, &seed);
    const TestBatch A = batch_create(c.type, PADDED, 3, &a, 1);
    const TestBatch B = batch_create(c.type, PADDED, 3, &b, 1);
    const unsigned long before = test_device_counts().injected;

    capture_messages();
    test_device_inject(fault, nth);

    const FLA_Error status = call_batch(c, A.batch, B.batch, NULL);
    const bool has_struck = test_device_counts().injected > before;

    test_device_inject(fault, 0);
    assert_status(status, !has_struck                ? FLA_SUCCESS
                          : fault == FAULT_WORKSPACE ? FLA_OUT_OF_MEMORY
                                                     : FLA_DEVICE_FAILURE);
    assert_int_equal(captured_count(), has_struck);
    batch_free(A);
    batch_free(B);
    return has_struck;
}

static void a_device_that_fails_is_reported_once(void **state)
{
    static const Fault faults[] = {FAULT_KERNEL, FAULT_WORKSPACE, FAULT_UPLOAD, FAULT_DOWNLOAD};
    long strikes = 0;

    batches_begin(state);
    for (unsigned k = 0; k < 4 * COUNT(faults); k++) {
        const BatchCase c = case_of(k % 2 ? BATCH_SPDINV : BATCH_CHOL_SOLVE, FLA_FLOAT, 0);

        for (long nth = 1; try_fault(c, k / 2 % 2 ? 17 : 3, faults[k / 4], nth); nth++)
            strikes++;
    }
    assert_in_range(strikes, 20, 1000);
    batches_end();
    FLA_Finalize();
    assert_int_equal(test_device_counts().leaks, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_WAY(a_failed_member_gets_its_row_and_spoils_no_other),
        IN_EVERY_WAY(failures_are_found_at_every_order),
        WITH_EVERY_KERNEL(failures_are_found_among_few_large_members),
        IN_MEMORY_OF(failures_are_found_among_few_large_members, one_opencl_device),
        WITH_EVERY_KERNEL(nan_stays_in_its_member),
        WITH_EVERY_KERNEL(no_member_of_many_is_corrupt),
        IN_EVERY_WAY(any_count_will_do),
        WITH_EVERY_KERNEL(the_first_failure_is_found_in_any_chunk_with_bounded_workspace),
        IN_MEMORY_OF(the_first_failure_is_found_in_any_chunk_with_bounded_workspace,
                     one_test_device),
        FROM_HOST(the_first_failure_is_found_in_any_chunk_with_bounded_workspace, one_gpu),
        IN_MEMORY_OF(later_chunks_do_not_hide_an_early_failure, one_test_device),
        IN_MEMORY_OF(later_chunks_do_not_hide_an_early_failure, one_gpu),
        IN_MEMORY_OF(a_unit_inverse_cannot_fail_and_waits_for_nothing, one_test_device),
        IN_MEMORY_OF(a_call_with_statuses_waits_for_nothing, one_test_device),
        IN_MEMORY_OF(a_device_that_fails_is_reported_once, one_test_device),
        FROM_HOST(a_device_that_fails_is_reported_once, one_test_device),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
