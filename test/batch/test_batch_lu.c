/* The batched LU and its solve: every shape, type and layout, and members that are bad. */
#include "backends/cpu/openblas.h"
#include "backends/cpu/simd/batch.h"
#include "support/batch_lu.h"

static FLA_Datatype type_number(size_t k)
{
    return tested_type(all_types[k % COUNT(all_types)]);
}

/* Few members may go another way than many, and many leave the last vector or warp part empty. */
static void try_shapes(const dim_t shapes[][2], size_t count, unsigned draws)
{
    uint64_t seed = shapes[0][0];

    for (size_t k = 0; k < count * draws; k++) {
        const dim_t *shape = shapes[k / draws];
        const dim_t sides[] = {1, 1, 3, 9, shape[0] > 100 ? 17 : 70};
        const dim_t many = shape[0] > 65 ? 9 : 37;

        try_random_lu_batch(type_number(k),
                            random_below(&seed, 4) == 0 ? 1 + random_below(&seed, 4) : many,
                            shape[0], shape[1], sides[random_below(&seed, COUNT(sides))], &seed);
    }
}

static void small_members_of_every_shape(void **state)
{
    static const dim_t shapes[][2] = {{1, 1},  {2, 2},   {3, 3},   {4, 4}, {5, 5}, {7, 7}, {8, 8},
                                      {9, 9},  {16, 16}, {17, 17}, {1, 6}, {6, 1}, {5, 3}, {3, 70},
                                      {20, 9}, {9, 20},  {0, 0},   {0, 3}, {3, 0}};

    batches_begin(state);
    try_shapes(shapes, COUNT(shapes), is_on_real_gpu() ? 24 : 4);
    try_random_lu_batch(FLA_DOUBLE, 0, 3, 3, 2, &(uint64_t){1});
    try_random_lu_batch(FLA_DOUBLE, 5, 3, 3, 0, &(uint64_t){1});
    batches_end();
}

static void middle_members_too(void **state)
{
    static const dim_t shapes[][2] = {{31, 31}, {32, 32},  {33, 33},  {64, 64},
                                      {65, 65}, {100, 40}, {40, 100}, {129, 129}};

    batches_begin(state);
    try_shapes(shapes, COUNT(shapes), is_on_real_gpu() ? 12 : 1);
    batches_end();
}

/* A GPU has a thread for each of up to 1024 rows. */
static void large_members_too(void **state)
{
    static const dim_t shapes[][2] = {{1024, 21}, {1025, 9}, {201, 201}, {30, 700}, {257, 257}};

    batches_begin(state);
    try_shapes(shapes, COUNT(shapes) - !is_on_real_gpu(), is_on_real_gpu() ? 4 : 1);
    FLASH_Queue_set_num_threads(6);
    try_random_lu_batch(FLA_DOUBLE_COMPLEX, 3, 121, 121, 40, &(uint64_t){2});
    batches_end();
}

/* A Gaussian kernel matrix with a nugget, whose rows are scaled over many orders of magnitude. */
static Dense graded_kernel_matrix(FLA_Datatype type, dim_t n, double grading)
{
    const Dense A = zeros(n, n);

    for (dim_t e = 0; e < n * n; e++) {
        const dim_t i = e % n;
        const dim_t j = e / n;
        const double distance = ((double)i - (double)j) / 8;

        AT(A, i, j) = (exp(-distance * distance) + (i == j ? 1e-4 : 0)) *
                      pow(grading, (double)(7 * i % n) / (double)n);
    }
    return rounded(type, A);
}

static void kernel_and_graded_matrices_keep_the_bounds(void **state)
{
    uint64_t seed = 3;

    batches_begin(state);
    for (size_t k = 0; k < 16; k++) {
        const dim_t n = (dim_t[]){6, 16, 32, 72}[k / 4];
        const FLA_Datatype type = type_number(k);
        const Dense A[] = {graded_kernel_matrix(type, n, 1), graded_kernel_matrix(type, n, 1e-12)};

        try_lu_batch(type, 11, A, COUNT(A), 2, &seed);
    }
    batches_end();
}

static void more_members_than_a_side_of_a_grid(void **state)
{
    const dim_t count = 65537;

    batches_begin(state);

    const TestBatch A = batch_create(FLA_DOUBLE, PACKED, count,
                                     (Dense[]){matrix_of(2, 2, (double[]){1, 2, 4, 4})}, 1);
    const TestBatch p = pivots_create(PACKED, count, 2);
    const TestBatch B =
        batch_create(FLA_DOUBLE, PACKED, count, (Dense[]){matrix_of(2, 1, (double[]){5, 12})}, 1);

    assert_success(FLA_LU_piv_batch(A.batch, p.batch, NULL));
    assert_success(FLA_LU_piv_solve_batch(A.batch, p.batch, B.batch));
    memory_fetch(B.memory);
    assert_same(member(B, 0), matrix_of(2, 1, (double[]){1, 2}));
    assert_repeats(B, 1);
    batch_free(A);
    batch_free(p);
    batch_free(B);
    batches_end();
}

/* Factors 19 members that are all A, and checks that they get exactly these results. */
static void assert_factors_into(FLA_Datatype type, Dense A, Dense factors, Dense pivots,
                                FLA_Error status)
{
    FLA_Error statuses[19];
    const TestBatch a = batch_create(type, PADDED, COUNT(statuses), &A, 1);
    const TestBatch p = pivots_create(PACKED, COUNT(statuses), pivots.m);

    describe_case("type %d, order %lu", type, A.m);
    run_lu_batch(a, p, statuses);
    for (size_t k = 0; k < COUNT(statuses); k++) {
        assert_status(statuses[k], status);
        assert_same(member(a, k), factors);
        assert_same(member(p, k), pivots);
    }
    batch_free(a);
    batch_free(p);
}

static void a_singular_member_is_completed(void **state)
{
    batches_begin(state);
    for (size_t k = 0; k < COUNT(all_types); k++)
        assert_factors_into(type_number(k), matrix_of(3, 3, (double[]){1, 1, 1, 1, 1, 1, 1, 1, 1}),
                            matrix_of(3, 3, (double[]){1, 1, 1, 1, 0, 0, 1, 0, 0}), zeros(3, 1), 1);
    batches_end();
}

static void extreme_pivots_divide(void **state)
{
    batches_begin(state);
    for (size_t k = 0; k < 2 * COUNT(all_types); k++) {
        const FLA_Datatype type = type_number(k);
        const double s =
            ldexp(1, (is_single(type) ? 126 : 1022) * (k < 4 ? -1 : 1) - (k < 4 ? 8 : 0));

        assert_factors_into(type, matrix_of(2, 2, (double[]){2 * s, s, s, 2 * s}),
                            matrix_of(2, 2, (double[]){2 * s, s, 0.5, 1.5 * s}), zeros(2, 1),
                            FLA_SUCCESS);
    }
    batches_end();
}

/* Step 0 moves row 0 to the end, so in step 1 it is no longer the first of the two equals. */
static void the_first_of_equal_rows_is_the_pivot(void **state)
{
    batches_begin(state);
    for (size_t k = 0; k < 4 * COUNT(all_types); k++) {
        const dim_t n = (dim_t[]){4, 11, 32, 70}[k / 4];
        const Dense A = identity(n);
        const Dense factors = identity(n);
        const Dense pivots = zeros(n, 1);

        AT(A, 0, 0) = AT(A, n - 1, n - 1) = 0;
        AT(A, n - 1, 0) = AT(A, 0, n - 1) = 1;
        AT(A, 0, 1) = AT(factors, n - 1, 1) = -1;
        AT(pivots, 0, 0) = (double)(n - 1);
        assert_factors_into(type_number(k), A, factors, pivots, FLA_SUCCESS);
    }
    batches_end();
}

static void assert_pivots_in_range(Dense pivots)
{
    for (dim_t i = 0; i < pivots.m; i++)
        assert_in_range((long)creal(AT(pivots, i, 0)), 0, pivots.m - 1 - i);
}

/* Of every three members, the second has two columns of zeros, and the third is NaN. */
static void try_bad_members(FLA_Datatype type, dim_t count, dim_t n, uint64_t *seed)
{
    const Dense A[] = {random_matrix(type, n, n, seed), random_matrix(type, n, n, seed),
                       all_nan(n, n)};
    const dim_t row = random_below(seed, n);
    FLA_Error statuses[32];
    char words[100];

    for (dim_t i = 0; i < n; i++)
        AT(A[1], i, row) = AT(A[1], i, n - 1) = 0;

    const TestBatch a = batch_create(type, (Layout)random_below(seed, LAYOUTS), count, A, COUNT(A));
    const TestBatch again = batch_create(type, PACKED, count, A, COUNT(A));
    const TestBatch p = pivots_create(PADDED, count, n);

    describe_case("type %d, %lu members of order %lu", type, count, n);
    snprintf(words, sizeof words, "member 1 is the first that is singular: its pivot in row %lu",
             row);
    assert_refused(FLA_LU_piv_batch(again.batch, p.batch, NULL), FLA_BATCH_FAILED, words);
    run_lu_batch(a, p, statuses);
    for (dim_t k = 0; k < count; k++) {
        assert_status(statuses[k], k % 3 == 1 ? (FLA_Error)row : FLA_SUCCESS);
        assert_pivots_in_range(member(p, k));
        if (k < 2)
            assert_lu_right(type, A[k], member(a, k), member(p, k));
        else
            assert_same(member(a, k), k == 2 ? A[2] : member(a, k - 3));
    }
    batch_free(a);
    batch_free(again);
    batch_free(p);
}

static void a_bad_member_spoils_no_other(void **state)
{
    static const dim_t orders[] = {1, 3, 8, 17, 33, 70, 150};
    uint64_t seed = 4;

    batches_begin(state);
    for (size_t k = 0; k < COUNT(orders) * (is_on_real_gpu() ? 8 : 1); k++) {
        const dim_t n = orders[k % COUNT(orders)];

        try_bad_members(type_number(k), n > 100 && k < 4 * COUNT(orders) ? 3 : 19, n, &seed);
    }
    batches_end();
}

/* CUDA memory cannot be looked at without waiting, so there the member's solution is NaN. */
static void try_bad_pivot(dim_t count, dim_t n, dim_t step, int pivot, Layout layout)
{
    const bool is_refused = !batch_program() || batch_program()->kind != KIND_CUDA;
    const Dense b = random_matrix(FLA_DOUBLE, n, 9, &(uint64_t){5});
    const Dense bad = zeros(n, 1);
    const TestBatch A = batch_create(FLA_DOUBLE, SHARED, count, (Dense[]){identity(n)}, 1);
    const TestBatch p = batch_create(FLA_INT, layout, count, &bad, 1);
    const TestBatch B = batch_create(FLA_DOUBLE, layout, count, &b, 1);
    char words[100];

    AT(bad, step, 0) = pivot;
    set_member(p, count - 2, bad);
    memory_send(p.memory);
    snprintf(words, sizeof words, "p[%lu] of member %lu is %d, but must be from 0 to %lu", step,
             count - 2, pivot, n - 1 - step);
    if (is_refused)
        assert_refused(FLA_LU_piv_solve_batch(A.batch, p.batch, B.batch), FLA_INVALID_VALUE, words);
    else
        assert_success(FLA_LU_piv_solve_batch(A.batch, p.batch, B.batch));
    memory_fetch(B.memory);
    for (dim_t k = 0; k < count; k++)
        assert_same(member(B, k), k == count - 2 && !is_refused ? all_nan(n, b.n) : b);
    batch_free(A);
    batch_free(p);
    batch_free(B);
}

static void a_bad_pivot_indexes_nothing(void **state)
{
    batches_begin(state);
    for (Layout layout = 0; layout < LAYOUTS; layout++) {
        try_bad_pivot(19, 4, 3, 1, layout);
        try_bad_pivot(19, 33, 0, -1, layout);
        try_bad_pivot(19, 9, 5, INT_MAX, layout);
        try_bad_pivot(3, 70, 40, INT_MIN, layout);
    }
    batches_end();
}

static void try_instruction_set(const InstructionSet *set, FLA_Datatype type, dim_t n)
{
    uint64_t seed = n;
    const Dense a[] = {random_matrix(type, n, n, &seed), random_matrix(type, n, n, &seed),
                       zeros(n, n)};
    const Dense b = random_matrix(type, n, 5, &seed);
    FLA_Error statuses[19];
    const TestBatch A = batch_create(type, PADDED, COUNT(statuses), a, COUNT(a));
    const TestBatch p = pivots_create(INTERLEAVED_MEMBERS, COUNT(statuses), n);
    const TestBatch B = batch_create(type, PACKED_BY_ROWS, COUNT(statuses), &b, 1);
    Batch batch = {
        BATCH_LU,      COUNT(statuses), {A.on_host, FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG},
        B.on_host,     A.batch.stride,  B.batch.stride,
        one,           statuses,        p.on_host,
        p.batch.stride};

    describe_case("%s, type %d, order %lu", set->name, type, n);
    openblas_enter();
    Status status = run_batch_with(set, &batch);
    batch.operation = BATCH_LU_SOLVE;
    batch.statuses = NULL;
    status = first_error(status, run_batch_with(set, &batch));
    openblas_leave();

    assert_success(status.code);
    for (dim_t k = 0; k < COUNT(statuses); k++) {
        assert_status(statuses[k], k % 3 == 2 ? 0 : FLA_SUCCESS);
        assert_lu_right(type, a[k % 3], member(A, k), member(p, k));
        if (k % 3 < 2)
            assert_is_solution(type, a[k % 3], member(B, k), b);
    }
    assert_repeats(A, COUNT(a));
    batch_free(A);
    batch_free(p);
    batch_free(B);
}

static void try_shift(Layout layout, dim_t count, dim_t steps)
{
    const TestBatch p = pivots_create(layout, count, steps);
    const Dense shifted = zeros(steps, 1);
    const Dense start = member(p, 0);

    describe_case("layout %d, %lu members with %lu pivots", layout, count, steps);
    for (dim_t i = 0; i < steps; i++)
        shifted.at[i] = start.at[i] + (double)i + 1;
    for (int back = 0; back < 2; back++) {
        assert_success(
            FLA_Shift_pivots_to_batch(back ? FLA_NATIVE_PIVOTS : FLA_LAPACK_PIVOTS, p.batch));
        memory_fetch(p.memory);
        for (dim_t k = 0; k < count; k++)
            assert_same(member(p, k), back ? start : shifted);
    }
    if (count > 1)
        assert_refused(
            FLA_Shift_pivots_to_batch(FLA_LAPACK_PIVOTS, (FLA_Batch){p.batch.first, 2, 0}),
            FLA_OBJECTS_OVERLAP, "p is an output");
    assert_success(FLA_Shift_pivots_to_batch(FLA_LAPACK_PIVOTS, (FLA_Batch){p.batch.first, 0, 1}));
    batch_free(p);
    forget_matrices();
}

static void pivots_convert_to_lapacks_and_back(void **state)
{
    static const dim_t shapes[][2] = {{1, 1}, {2100, 1}, {300, 7}, {9, 300}, {1, 1000}};

    batches_begin(state);
    for (size_t k = 0; k < LAYOUTS * COUNT(shapes); k++)
        try_shift((Layout)(k % LAYOUTS), shapes[k / LAYOUTS][0], shapes[k / LAYOUTS][1]);
    batches_end();
}

static void every_instruction_set_of_this_processor(void **state)
{
    batches_begin(state);
    assert_success(openblas_load().code);
    for (const InstructionSet *const *set = instruction_sets; *set; set++) {
        for (size_t k = 0; k < 5 * COUNT(all_types) && (*set)->is_available(); k++)
            try_instruction_set(*set, all_types[k % 4], (dim_t[]){1, 2, 5, 8, 19}[k / 4]);
    }
    batches_end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_WAY(small_members_of_every_shape),
        FROM_HOST(small_members_of_every_shape, three_cramped_test_devices),
        FROM_HOST(small_members_of_every_shape, one_opencl_device),
        IN_EVERY_WAY(middle_members_too),
        IN_EVERY_MEMORY(large_members_too),
        FROM_HOST(large_members_too, the_cpu_without_blocks),
        FROM_HOST(large_members_too, one_gpu),
        WITH_EVERY_KERNEL(kernel_and_graded_matrices_keep_the_bounds),
        IN_EVERY_WAY(more_members_than_a_side_of_a_grid),
        IN_EVERY_WAY(a_singular_member_is_completed),
        IN_EVERY_MEMORY(extreme_pivots_divide),
        WITH_EVERY_KERNEL(the_first_of_equal_rows_is_the_pivot),
        IN_EVERY_WAY(a_bad_member_spoils_no_other),
        IN_EVERY_WAY(a_bad_pivot_indexes_nothing),
        IN_EVERY_MEMORY(pivots_convert_to_lapacks_and_back),
        FROM_HOST(every_instruction_set_of_this_processor, the_cpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
