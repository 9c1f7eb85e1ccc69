/* The batch calls in every type, case and layout, at orders on both sides of the kernels' edges. */
#include "support/batches.h"

static const dim_t small_orders[] = {1, 2, 3, 4, 5, 7, 8, 9, 16, 17};
static const dim_t middle_orders[] = {31, 32, 33, 63, 64, 65};
static const dim_t large_orders[] = {100, 128, 129, 257};

static dim_t random_sides(dim_t n, uint64_t *seed)
{
    const dim_t sides[] = {1, 1, 2, 3, n, n, n > 17 || is_on_real_gpu() ? 70 : 9};

    return is_on_real_gpu() && random_below(seed, 12) == 0
               ? 200
               : sides[random_below(seed, COUNT(sides))];
}

/* Few members may go another way than many, and many leave the last vector or warp part empty. */
static dim_t random_count(dim_t n, uint64_t *seed)
{
    const dim_t many = n > 65 && !is_on_real_gpu() ? 9 : 37;

    return random_below(seed, 4) == 0 ? 1 + random_below(seed, 4) : many + random_below(seed, 3);
}

static void try_case(BatchOperation operation, FLA_Datatype type, unsigned number, dim_t n,
                     uint64_t *seed)
{
    const dim_t count = random_count(n, seed);

    try_random_batch(case_of(operation, tested_type(type), number), count, n, random_sides(n, seed),
                     seed);
}

static void every_case_in_every_type(void **state)
{
    uint64_t seed = 1;

    batches_begin(state);
    for (unsigned operation = 0; operation < OPERATIONS; operation++) {
        for (unsigned k = 0;
             k < COUNT(all_types) * (is_on_real_gpu() ? 128 : case_count(operation)); k++)
            try_case(operation, all_types[k % 4], k / 4,
                     small_orders[random_below(&seed, COUNT(small_orders))], &seed);
    }
    batches_end();
}

/* At each order, each operation runs so many times, in a random case. The types take turns. */
static void try_orders(const dim_t orders[], size_t count, unsigned draws)
{
    uint64_t seed = orders[0];

    for (size_t s = 0; s < count; s++) {
        for (unsigned k = 0; k < OPERATIONS * draws; k++)
            try_case(k / draws, all_types[(k + s) % 4], (unsigned)random_bits(&seed), orders[s],
                     &seed);
    }
}

static void every_small_order(void **state)
{
    batches_begin(state);
    try_orders(small_orders, COUNT(small_orders), is_on_real_gpu() ? 32 : 16);
    batches_end();
}

static void middle_orders_too(void **state)
{
    batches_begin(state);
    try_orders(middle_orders, COUNT(middle_orders), is_on_real_gpu() ? 24 : 1);
    batches_end();
}

static void large_orders_too(void **state)
{
    batches_begin(state);
    try_orders(large_orders, COUNT(large_orders) - !is_on_real_gpu(), is_on_real_gpu() ? 8 : 1);
    batches_end();
}

/* With a zero alpha, neither A nor B is read. */
static void a_zero_alpha_gives_zeros(void **state)
{
    batches_begin(state);
    for (unsigned k = 0; k < 16; k++) {
        const dim_t n = (dim_t[]){1, 4, 17, 70}[k / 4];
        BatchCase c = case_of(k % 2 ? BATCH_TRSM : BATCH_TRMM, tested_type(all_types[k % 4]), k);
        const TestBatch A = batch_create(c.type, PACKED, 7 + k % 3, (Dense[]){all_nan(n, n)}, 1);
        const TestBatch B = batch_create(c.type, PADDED, 7 + k % 3, (Dense[]){all_nan(n, 3)}, 1);

        c.alpha = 0;
        assert_success(run_batch(c, A, B, NULL));
        assert_same(member(B, 0), zeros(n, 3));
        assert_repeats(B, 1);
        batch_free(A);
        batch_free(B);
    }
    batches_end();
}

static void empty_batches_succeed(void **state)
{
    uint64_t seed = 2;

    batches_begin(state);
    for (unsigned k = 0; k < 8 * OPERATIONS; k++) {
        const BatchCase c = case_of(k % OPERATIONS, FLA_DOUBLE, 5 * k);

        try_random_batch(c, 0, 3, 2, &seed);
        try_random_batch(c, 5, 0, 2, &seed);
        try_random_batch(c, 5, 3, 0, &seed);
    }
    batches_end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_WAY(every_case_in_every_type),
        FROM_HOST(every_case_in_every_type, three_cramped_test_devices),
        FROM_HOST(every_case_in_every_type, one_opencl_device),
        WITH_EVERY_KERNEL(every_small_order),
        IN_EVERY_WAY(middle_orders_too),
        WITH_EVERY_KERNEL(large_orders_too),
        FROM_HOST(large_orders_too, one_gpu),
        IN_EVERY_WAY(a_zero_alpha_gives_zeros),
        IN_EVERY_WAY(empty_batches_succeed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
