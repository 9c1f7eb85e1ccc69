/* When the runtime's threads wait, and when they do not. */
#include <glob.h>
#include <stdatomic.h>

#include "dispatch/dispatch.h"
#include "support/device.h"
#include "support/inversion.h"
#include "support/machines.h"

enum {
    CHAIN = 3,
    PATIENCE = 30000 /* in pauses: only a failure uses it up */
};

static bool comes_true(bool (*condition)(void))
{
    for (int k = 0; k < PATIENCE; k++) {
        if (condition())
            return true;
        usleep(1000);
    }
    return false;
}

static atomic_int issued, ran_after_all_were_issued;

static bool all_are_issued(void)
{
    return issued == CHAIN;
}

static void hold_up_card(const Arguments *arguments, const Tile tiles[], int *pivot)
{
    (void)arguments;
    (void)tiles;
    *pivot = FLA_SUCCESS;
    ran_after_all_were_issued += comes_true(all_are_issued);
}

static Status issue_link(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;

    issued++;
    return test_device_run(context, hold_up_card, arguments, tiles, 1);
}

static double unit_cost(const Tile tiles[])
{
    (void)tiles;
    return 1;
}

TEST(a_chain_is_issued_before_its_first_kernel_ends)
{
    const Kernel link = {"link", OPERANDS(READ_WRITE), .multiplications = unit_cost,
                         .run = issue_link};
    Inversion a = inversion_create(2, 2);
    Call call = {.function = "chain",
                 .executor = &graph_executor,
                 .uses_devices = true,
                 .status = status_ok};

    use_test_devices(1, "1", NULL);
    assert_true(is_ok(start_devices()));
    begin_call(&call, (Operands){1, &a.flat, (FLASH_Access[]){READ_WRITE}});
    for (int k = 0; k < CHAIN; k++)
        submit(&call, &link, (Arguments){0}, &a.flat);
    assert_success(end_call(&call));
    assert_int_equal(ran_after_all_were_issued, CHAIN);
    assert_int_equal(test_device_counts().finishes, 0);
    inversion_free(&a);
}

/* The state of a thread that has one of the library's names, as the test cards' inherit; or 0. */
static char state_if_ours(const char *path)
{
    FILE *file = fopen(path, "re");
    char state = 0;

    if (file && fscanf(file, "%*s (triflame-%*s %c", &state) != 1)
        state = 0;
    if (file)
        fclose(file);
    return state;
}

/* A thread that spins, even if it yields, is never in state S. */
static bool two_workers_and_two_devices_sleep(void)
{
    glob_t threads;
    unsigned ours = 0;
    unsigned asleep = 0;

    assert_int_equal(glob("/proc/self/task/*/stat", 0, NULL, &threads), 0);
    for (size_t k = 0; k < threads.gl_pathc; k++) {
        const char state = state_if_ours(threads.gl_pathv[k]);

        ours += state != 0;
        asleep += state == 'S';
    }
    globfree(&threads);
    return ours >= 4 && asleep == ours;
}

TEST(idle_threads_sleep_even_in_an_open_region)
{
    Inversion a = inversion_create(3 * (dim_t)TEST_BLOCK, TEST_BLOCK);

    use_test_devices(2, "3", NULL);
    FLASH_Queue_begin();
    assert_success(invert_blocks(&a));
    assert_true(comes_true(two_workers_and_two_devices_sleep));
    assert_success(FLASH_Queue_end());
    assert_true(comes_true(two_workers_and_two_devices_sleep));
    inversion_free(&a);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_is_issued_before_its_first_kernel_ends),
        cmocka_unit_test(idle_threads_sleep_even_in_an_open_region),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
