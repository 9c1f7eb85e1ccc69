/* The searches for a failed status, and for a zero on a diagonal. */
#include "support/batches.h"
#include "support/device.h"

enum {
    UNSET = 987654321
};

/* Ones on the diagonal, but for that row and the last. Zeros beside it are no pivots. */
static Dense diagonal_with(dim_t n, dim_t row, double complex pivot)
{
    const Dense A = zeros(n, n);

    for (dim_t i = 0; i < n; i++)
        AT(A, i, i) = i == row || i == n - 1 ? pivot : 1;
    return A;
}

static void try_zeros(FLA_Datatype type, Layout layout, dim_t count, dim_t n, uint64_t *seed)
{
    const double tiny = is_single(type) ? 1e-42 : 1e-320;
    const Dense regular[] = {diagonal_with(n, 0, is_complex(type) ? I : -1),
                             diagonal_with(n, 0, NAN), diagonal_with(n, 0, tiny)};
    const TestBatch A = batch_create(type, layout, count, regular, COUNT(regular));
    dim_t found = UNSET;

    describe_case("type %d, layout %d, %lu members of order %lu", type, layout, count, n);
    assert_success(FLA_Batch_find_zero_pivot(A.batch, &found));
    assert_int_equal(found, UNSET);
    for (dim_t end = count; end > 0;) { /* Each zero comes before all the others. */
        const dim_t k = layout == SHARED ? 0 : end == count ? count - 1 : random_below(seed, end);
        const dim_t row = random_below(seed, n);

        set_member(A, k, diagonal_with(n, row, k % 2 ? 0.0 : -0.0));
        memory_send(A.memory);
        assert_status(FLA_Batch_find_zero_pivot(A.batch, &found), (FLA_Error)row);
        assert_int_equal(found, k);
        assert_status(FLA_Batch_find_zero_pivot(A.batch, NULL), (FLA_Error)row);
        end = k;
    }
    batch_free(A);
    forget_matrices();
}

static void the_first_zero_pivot_is_found(void **state)
{
    static const dim_t shapes[][2] = {{1, 1}, {1, 9}, {7, 3}, {700, 5}, {9, 130}};
    uint64_t seed = 1;

    batches_begin(state);
    for (unsigned layout = 0; layout <= SHARED; layout++) {
        for (size_t s = 0; s < COUNT(shapes); s++)
            try_zeros(tested_type(all_types[(layout + s) % 4]), (Layout)layout, shapes[s][0],
                      shapes[s][1], &seed);
    }
    try_zeros(FLA_FLOAT, PACKED, 70001, 2, &seed); /* enough for two threads */
    batches_end();
}

/* The statuses that the search reads are still to be written when it is called. */
static void the_first_failure_is_found(void **state)
{
    static const dim_t counts[] = {1, 6, 1024, 1025, 5000};
    uint64_t seed = 2;

    batches_begin(state);
    for (size_t s = 0; s < COUNT(counts); s++) {
        const Dense identity = diagonal_with(3, 0, 1);
        const TestBatch A = batch_create(FLA_FLOAT, PADDED, counts[s], &identity, 1);
        const TestMemory memory = statuses_create(counts[s]);
        FLA_Error *statuses = statuses_for_call(memory);
        FLA_Error row = FLA_SUCCESS;
        dim_t found = UNSET;

        for (dim_t first = UNSET;;) {
            FLA_Trinv_batch(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, A.batch, statuses);
            assert_status(FLA_Batch_find_failure(A.batch, statuses, &found), row);
            assert_int_equal(found, first);
            if (first == 0)
                break;
            first = first == UNSET ? counts[s] - 1 : random_below(&seed, first);
            row = (FLA_Error)random_below(&seed, 3);
            set_member(A, first, diagonal_with(3, (dim_t)row, 0));
            memory_send(A.memory);
        }
        memory_free(memory);
        batch_free(A);
    }
    batches_end();
}

static void bad_arguments_are_refused(void **state)
{
    batches_begin(state);

    const Dense tall = zeros(3, 2);
    const TestBatch A = batch_create(FLA_FLOAT, PACKED, 4, &tall, 1);
    const FLA_Obj square = part(A.batch.first, 0, 0, 2, 2);
    const FLA_Error on_host[4] = {0};

    assert_refused(FLA_Batch_find_zero_pivot(A.batch, NULL), FLA_OBJECT_NOT_SQUARE, "A");
    assert_refused(FLA_Batch_find_zero_pivot((FLA_Batch){square, (dim_t)-1, 6}, NULL),
                   FLA_SIZE_TOO_LARGE, "members");
    assert_refused(FLA_Batch_find_failure(A.batch, NULL, NULL), FLA_NULL_POINTER, "statuses");
    if (batch_program())
        assert_refused(FLA_Batch_find_failure(A.batch, on_host, NULL), FLA_WRONG_MEMORY,
                       "on that device");
    assert_success(FLA_Batch_find_failure((FLA_Batch){square, 0, 6}, NULL, NULL));
    assert_success(FLA_Batch_find_zero_pivot((FLA_Batch){square, 0, 6}, NULL));
    assert_success(FLA_Batch_find_zero_pivot((FLA_Batch){part(square, 0, 0, 0, 0), 4, 6}, NULL));
    batch_free(A);
    batches_end();
}

static void a_failed_search_is_an_error(void **state)
{
    batches_begin(state);

    const Dense singular = zeros(2, 2);
    const TestBatch A = batch_create(FLA_FLOAT, PACKED, 4, &singular, 1);
    dim_t found = UNSET;

    capture_messages();
    test_device_inject(FAULT_KERNEL, 1);
    assert_status(FLA_Batch_find_zero_pivot(A.batch, &found), FLA_DEVICE_FAILURE);
    assert_int_equal(captured_count(), 1);
    assert_int_equal(found, UNSET);
    batch_free(A);
    batches_end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_MEMORY(the_first_zero_pivot_is_found),
        IN_EVERY_MEMORY(the_first_failure_is_found),
        WITH_EVERY_KERNEL(bad_arguments_are_refused),
        IN_MEMORY_OF(bad_arguments_are_refused, one_test_device),
        IN_MEMORY_OF(a_failed_search_is_an_error, one_test_device),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
