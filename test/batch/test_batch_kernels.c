/*
 * Each operation and type once, at an order for each of a GPU's kernels. This is short enough for
 * compute-sanitizer. The orders are odd, and the last group of members is never full.
 */
#include "support/batch_lu.h"

static void each_kernel_runs(void **state)
{
    static const dim_t orders[] = {1, 3, 7, 13, 29, 47, 65, 131};
    uint64_t seed = 1;

    batches_begin(state);
    for (size_t s = 0; s < (is_on_real_gpu() ? COUNT(orders) : 4); s++) {
        for (unsigned k = 0; k < OPERATIONS * COUNT(all_types); k++) {
            const BatchCase c = case_of(k / 4, all_types[k % 4], (unsigned)random_bits(&seed));
            const dim_t n = orders[s];

            try_random_batch(c, n < 16 ? 37 : 11, n, (dim_t[]){1, 3, n}[(k + s) % 3], &seed);
        }
        for (unsigned k = 0; k < COUNT(all_types); k++)
            try_random_lu_batch(all_types[k], 11, orders[s], orders[s], k % 2 ? 1 : 9, &seed);
    }
    batches_end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_EVERY_KERNEL(each_kernel_runs)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
