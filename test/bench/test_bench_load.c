/* What the benchmark makes of the machine's load, from counts that the test supplies. */
#include "support/testing.h"

#include "bench/report.h"

static LoadMeter meter_of(size_t cores)
{
    LoadMeter meter = {0};

    for (size_t k = 0; k < cores; k++)
        CPU_SET(k, &meter.cores);
    return meter;
}

static double busy_ticks(char *text, size_t cores)
{
    const LoadMeter meter = meter_of(cores);
    FILE *stat = fmemopen(text, strlen(text), "r");

    assert_non_null(stat);

    const double seconds = busy_seconds(stat, &meter.cores);

    fclose(stat);
    return round(seconds * (double)sysconf(_SC_CLK_TCK));
}

TEST(only_work_on_the_cores_of_the_process_counts)
{
    char stat[] = "cpu  9000 9000 9000 9000 9000 9000 9000 9000 0 0\n"
                  "cpu0 1 2 4 5000 5000 8 16 32 1 1\n"
                  "cpu1 100 0 0 5000 0 0 0 0 0 0\n"
                  "cpu10 700 0 0 5000 0 0 0 0 0 0\n"
                  "intr 1 2 3\n";
    char unkept[] = "cpu  0 0 0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0 0 0\n";

    assert_true(busy_ticks(stat, 1) == 63);
    assert_true(busy_ticks(stat, 2) == 163);
    assert_true(busy_ticks(stat, 11) == 863);
    assert_true(isnan(busy_ticks(unkept, 1)));
}

/* A first row, during which the process and others work for so many seconds. */
static Load load_of(size_t cores, unsigned threads, double seconds, double own, double others)
{
    LoadMeter meter = meter_of(cores);

    return load_until(&meter, (LoadSample){seconds, own + others, own}, threads);
}

TEST(a_load_is_heavy_if_it_takes_cores_that_the_threads_need)
{
    assert_false(load_of(16, 16, 2, 32, 0).is_heavy);
    assert_false(load_of(16, 16, 2, 30, 1).is_heavy);
    assert_true(load_of(16, 16, 2, 30, 2).is_heavy);
    assert_true(load_of(16, 16, 2, 30, 2).cores == 1);
    assert_false(load_of(16, 4, 2, 8, 20).is_heavy);
    assert_true(load_of(16, 4, 2, 6, 26).is_heavy);
    assert_true(load_of(2, 8, 1, 1.5, 0.5).is_heavy);
}

TEST(a_stray_tick_or_a_missing_count_is_no_load)
{
    assert_false(load_of(2, 2, 0.01, 0.01, 0.02).is_heavy);
    assert_true(load_of(2, 2, 1, 2, -0.02).cores == 0);
    assert_false(load_of(2, 2, 1, 1, NAN).is_heavy);
    assert_true(isnan(load_of(2, 2, 1, 1, NAN).cores));
}

/* Rows of 1/32 s. Another program takes a core from row 1000 to row 1032. */
TEST(a_burst_of_load_in_a_long_sweep_marks_the_rows_near_it)
{
    LoadMeter meter = meter_of(2);

    for (int row = 1; row < 1100; row++) {
        const double time = row / 32.0;
        const double others = fmin(fmax(row - 1000, 0), 32) / 32;
        const Load load = load_until(&meter, (LoadSample){time, time + others, time}, 2);

        if (row <= 1000 || row >= 1048)
            assert_false(load.is_heavy);
        if (row >= 1005 && row <= 1032)
            assert_true(load.is_heavy);
    }
}

static void assert_said(Run *runs, size_t count, const char *expected)
{
    char text[256] = "";
    FILE *out = fmemopen(text, sizeof text, "w");

    assert_non_null(out);
    print_load(out, &(Sweep){.runs = runs, .count = count});
    fclose(out);
    assert_string_equal(text, expected);
}

TEST(the_report_speaks_only_of_a_heavy_load)
{
    Run runs[] = {{.load = {9, false}}, {.load = {1.5, true}}, {.load = {0.5, true}}};

    assert_said(runs, 1, "");
    assert_said(runs, 3,
                "\nthe machine was too busy for these times and ratios to be trusted\n"
                "  other programs took up to 1.5 cores, and disturbed 2 of 3 rows\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_work_on_the_cores_of_the_process_counts),
        cmocka_unit_test(a_load_is_heavy_if_it_takes_cores_that_the_threads_need),
        cmocka_unit_test(a_stray_tick_or_a_missing_count_is_no_load),
        cmocka_unit_test(a_burst_of_load_in_a_long_sweep_marks_the_rows_near_it),
        cmocka_unit_test(the_report_speaks_only_of_a_heavy_load),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
