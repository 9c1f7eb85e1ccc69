/* How much memory a file may ask for, under control groups that are made up of plain files. */
#include <sys/stat.h>

#include "base/memory.h"
#include "base/quota.h"
#include "io/scratch.h"

static void make_folders(const char *const *names)
{
    for (; *names; names++)
        assert_int_equal(mkdir(*names, 0700), 0);
}

static double limit_for(const char *root, const char *groups)
{
    make_text("list", groups);
    return group_memory_limit("list", root);
}

/* As under Slurm or systemd, where the limit is on a group between the process and the root. */
TEST(the_tightest_group_above_counts)
{
    make_folders((const char *[]){"v2", "v2/user", "v2/user/job", "v2/user/job/step", NULL});
    assert_true(isinf(limit_for("v2", "0::/user/job/step\n")));
    make_text("v2/user/job/step/memory.max", "max\n");
    make_text("v2/user/job/memory.max", "7000\n");
    make_text("v2/user/memory.max", "5000\n");
    assert_true(limit_for("v2", "0::/user/job/step\n") == 5000);
    assert_true(isinf(limit_for("v2", "0::/\n")));
    make_text("v2/memory.max", "3000\n");
    assert_true(limit_for("v2", "0::/\n") == 3000);
    assert_true(limit_for("v2", "0::/user\n") == 3000);
}

TEST(version_1_counts_too)
{
    make_folders((const char *[]){"v1", "v1/memory", "v1/memory/job", NULL});
    make_text("v1/memory/memory.limit_in_bytes", "9000\n");
    make_text("v1/memory/job/memory.limit_in_bytes", "4000\n");
    assert_true(limit_for("v1", "5:cpu:/\n4:memory:/job\n0::/\n") == 4000);

    /* A container has its own group mounted as the root, and is told the host's name for it. */
    assert_true(limit_for("v1", "5:cpu:/job\n4:memory:/docker/1f\n") == 9000);
    assert_true(isinf(limit_for("v1", "nonsense\n")));
    assert_true(isinf(group_memory_limit("absent", "v1")));
}

static bool fits(double bytes)
{
    Check check = check_call(__func__);

    capture_messages();
    check_memory(&check, bytes, "it");
    return !failed(&check);
}

static double most_that_fits(void)
{
    double most = 0;

    for (int power = 50; power >= 20; power--)
        most += fits(most + ldexp(1, power)) ? ldexp(1, power) : 0;
    return most;
}

/* Two matrices may each fit, but not together. */
TEST(what_the_process_holds_is_not_left)
{
    static volatile char held[1 << 26];
    const double before = most_that_fits();

    for (size_t k = 0; k < sizeof held; k += 1024)
        held[k] = 1;
    assert_false(fits(before - sizeof held / 2.0));
}

/* The starts of its rows would fit, but not beside the copy that sorts them. */
TEST(a_sparse_matrix_counts_as_a_whole)
{
    const double rows = most_that_fits() / 12;
    char text[128];
    FLA_Sparse A = NULL;

    if (rows > INT_MAX)
        skip_because("any number of rows fits in this machine");
    snprintf(text, sizeof text, "%%%%MatrixMarket matrix coordinate real general\n%.0f 1 0\n",
             rows);
    make_text("tall.mtx", text);
    assert_refused(FLA_Sparse_read_file("tall.mtx", &A), FLA_SIZE_TOO_LARGE, "a sparse matrix of");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_group_above_counts),
        cmocka_unit_test(version_1_counts_too),
        cmocka_unit_test(what_the_process_holds_is_not_left),
        cmocka_unit_test(a_sparse_matrix_counts_as_a_whole),
    };

    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
