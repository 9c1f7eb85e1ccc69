/*
 * That a sweep's parameters reach the library, and what it makes of times that the test supplies.
 */
#include "support/machines.h"

#include "bench/input_cache.h"
#include "bench/report.h"
#include "cli/plot.h"

static void set_to(ParameterIndex parameter, const char *name, const char *item)
{
    const Operation *operation = operation_named(name);
    Values values = {0};

    assert_true(parameter_add(parameter, item, operation, &values));
    assert_int_equal(values.count, 1);
    parameters[parameter].set(operation, values.at[0]);
    assert_string_equal(parameter_name(parameter, operation, values.at[0]).chars, item);
}

TEST(the_parameters_set_the_library)
{
    set_to(THREADS, "gemm", "5");
    set_to(BLOCK_SIZE, "gemm", "48");
    set_to(POLICY, "gemm", "fifo");
    set_to(VARIANT, "spdinv", "left-looking+4+2");
    set_to(VARIANT, "trsv", "lazy");
    assert_int_equal(FLASH_Queue_get_num_threads(), 5);
    assert_int_equal(FLASH_Queue_get_block_size(), 48);
    assert_false(FLASH_Queue_get_sorting());
    assert_string_equal(FLASH_Queue_get_variant("chol"), "left-looking");
    assert_string_equal(FLASH_Queue_get_variant("trinv"), "4");
    assert_string_equal(FLASH_Queue_get_variant("ttmm"), "2");
    assert_string_equal(FLASH_Queue_get_variant("trsv"), "lazy");
    assert_string_equal(FLASH_Queue_get_variant("trsm"), "eager");
    set_to(POLICY, "gemm", "critical-path");
    assert_true(FLASH_Queue_get_sorting());
    FLA_Finalize();
}

TEST(every_policy_has_a_name_and_they_mix)
{
    static const char *const maps[] = {"critical-path", "affinity-2d", "affinity-rows",
                                       "affinity-columns", "round-robin"};
    Values values = {0};

    set_to(POLICY, "gemm", "fifo+caching");
    assert_true(!FLASH_Queue_get_sorting() && FLASH_Queue_get_caching());
    set_to(POLICY, "gemm", "work-stealing+affinity-rows");
    assert_true(FLASH_Queue_get_work_stealing() && !FLASH_Queue_get_caching());
    for (size_t k = 0; k < COUNT(maps); k++) {
        set_to(POLICY, "gemm", maps[k]);
        assert_int_equal(FLASH_Queue_get_data_affinity(), k);
        assert_true(FLASH_Queue_get_sorting() && !FLASH_Queue_get_work_stealing());
    }
    assert_false(parameter_add(POLICY, "affinity-2d+round-robin", operations, &values));
    assert_false(parameter_add(POLICY, "fifo+", operations, &values));
    assert_true(parameter_add(POLICY, "all", operations, &values));
    assert_int_equal(values.count, 8);
    FLA_Finalize();
}

TEST(the_devices_that_were_named_come_back)
{
    restart_with(NULL, NULL, "cuda:1,3", NULL);
    set_to(DEVICES, "gemm", "cpu");
    assert_int_equal(settings()->devices, DEVICES_NONE);
    set_to(DEVICES, "gemm", "auto");
    assert_int_equal(settings()->devices, DEVICES_AUTO);
    set_to(DEVICES, "gemm", "cuda");
    assert_int_equal(settings()->devices, DEVICES_NAMED);
    assert_int_equal(settings()->device_indices[1], 3);
    restart_with(NULL, NULL, NULL, NULL);
}

/* Two blocks a side: three go up and come down, and the four tasks read six. */
TEST(the_counts_of_a_device_are_shown)
{
    const Case args = {FLA_DOUBLE,       FLA_LEFT,         FLA_LOWER_TRIANGULAR,
                       FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, .n = 2UL * TEST_BLOCK};
    const Operation *chol = operation_named("chol");
    InputCache cache = {.memory = &pageable_memory};
    Workload workload;
    char text[2048] = "";
    FILE *out = fmemopen(text, sizeof text, "w");

    assert_non_null(out);
    use_test_devices(1, "2", NULL);
    assert_success(input_cache_workload(&cache, chol, complete_case(chol, args), &workload).code);
    assert_success(count_call(&workload).code);
    assert_success(input_cache_close(&cache).code);
    assert_false(FLASH_Queue_get_counting());
    print_counts(out);
    write_count_fields(out, true);
    assert_int_equal(fclose(out), 0);
    assert_non_null(strstr(text, "device 0 (cuda:0): idle "));
    assert_non_null(strstr(text, "cache hits 3, misses 3, evictions 0; "));
    assert_non_null(strstr(text, ",4,device0/chol=2 device0/trsm=1 device0/herk=1,"));
    assert_non_null(strstr(text, ",3,device0=3,3,device0=3,0,,1536,device0=1536,"));
    restart_with(NULL, NULL, NULL, NULL);
}

TEST(an_automatic_batch_follows_the_order)
{
    static const dim_t rows[][3] = {/* n, rhs, members */
                                    {1, 0, 1 << 18},  {16, 0, 1 << 18},   {17, 0, 232210},
                                    {64, 1, 1 << 14}, {64, 256, 1 << 12}, {INT_MAX, INT_MAX, 1}};

    for (size_t k = 0; k < COUNT(rows); k++) {
        const Case asked = {.n = rows[k][0], .rhs = rows[k][1], .batch = AUTO_BATCH};

        assert_int_equal(complete_case(operation_named("trsm"), asked).batch, rows[k][2]);
    }
}

static const Implementation ours = {.title = "Ours"}, theirs = {.title = "Theirs"};
static const Options options = {.parameter_lists[VARIANT] = "all"};

/* A Trinv of a million flops, with its times in microseconds. Ours is wrong if it took none. */
static Run timed(dim_t n, dim_t variant, double our_time, double their_time)
{
    return (Run){.operation = operation_named("trinv"),
                 .args = {FLA_DOUBLE, FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE,
                          FLA_NONUNIT_DIAG, .n = n},
                 .values[VARIANT] = variant,
                 .flops = 1e6,
                 .comparison.timings = {{.seconds = 1e-6 * our_time, .is_right = our_time > 0},
                                        {.seconds = 1e-6 * their_time, .is_right = true}}};
}

static Sweep sweep_of(Run *runs, size_t count)
{
    return (Sweep){&options, {{&ours, &theirs}, .count = 2}, NULL, runs, count};
}

static void assert_worst(Sweep sweep, const char *expected)
{
    char text[512] = "";
    FILE *out = fmemopen(text, sizeof text, "w");

    assert_non_null(out);
    print_worst(out, &sweep);
    assert_int_equal(fclose(out), 0);
    assert_string_equal(text, expected);
}

TEST(each_operation_has_its_own_worst)
{
    const Options two = {.operations = {operation_named("trinv"), operation_named("chol")},
                         .operation_count = 2};
    Run runs[] = {timed(16, 0, 10, 30), timed(32, 0, 10, 20), timed(64, 0, 40, 20)};
    Sweep sweep = sweep_of(runs, COUNT(runs));

    runs[2].operation = two.operations[1];
    sweep.options = &two;
    assert_worst(sweep, "\neach operation at its worst beside Theirs\n"
                        "  trinv: 2.00x, in trinv, double, lower, n = 32\n"
                        "  chol: 0.50x, in chol, double, lower, n = 64\n"
                        "\nworst speed-up over Theirs: 0.50x, in chol, double, lower, n = 64\n"
                        "  a difference under 5 microseconds does not count: 0 of 3 rows\n");
}

TEST(the_worst_ratio_leaves_out_small_differences_and_wrong_results)
{
    Run runs[] = {timed(8, 1, 5.9, 1), timed(16, 1, 100, 90), timed(32, 2, 20.4, 15.3),
                  timed(64, 1, 0, 1), timed(128, 1, 100, 300)};

    assert_worst(sweep_of(runs, COUNT(runs)),
                 "\nworst speed-up over Theirs: 0.75x, in trinv, double, lower, n = 32, variant 2\n"
                 "  a difference under 5 microseconds does not count: 1 of 5 rows\n"
                 "  nor does a wrong or missing result: 1 of 5 rows\n");
    assert_worst(sweep_of(runs, 1),
                 "\nworst speed-up over Theirs: no row counts\n"
                 "  a difference under 5 microseconds does not count: 1 of 1 rows\n");
}

TEST(the_choice_of_devices_is_held_against_the_better_of_the_others)
{
    static const Options devices = {.parameter_lists = {[VARIANT] = "all", [DEVICES] = "all"}};
    /* Of auto, cpu and cuda, for two variants at each of two sizes. */
    static const double times[] = {4, 1, 90, 300, 200, 900, 700, 900, 400, 900, 100, 0};
    Run runs[COUNT(times)];
    Sweep sweep = {&devices, {{&ours}, .count = 1}, NULL, runs, COUNT(runs)};

    for (size_t k = 0; k < COUNT(runs); k++) {
        runs[k] = timed(16U << k / 6, 1 + k / 3 % 2, times[k], 0);
        runs[k].values[DEVICES] = k % 3;
        runs[k].starts_workload = k % 6 == 0;
    }
    assert_worst(sweep, "\nworst time of auto over the best of the other devices: 1.75x, in trinv, "
                        "double, lower, n = 32, variant 1, devices auto\n"
                        "  a difference under 5 microseconds does not count: 1 of 4 rows\n"
                        "  nor does a wrong or missing result: 1 of 4 rows\n");
}

static Text drawn;

/* Stands in for the drawing. */
void plot_write(Output *output, const Plot *plot)
{
    (void)output;
    drawn = (Text){""};
    append(&drawn, "", "%s; by %s", plot->title, plot->x.label);
    for (const Series *series = plot->series; series < plot->series + plot->count; series++) {
        append(&drawn, "; ", "%s", series->name);
        for (size_t k = 0; k < series->count; k++) {
            if (plot->x.scale == SCALE_NAMED)
                append(&drawn, " ", "(%s %g)", plot->x.names[(size_t)series->x[k]], series->y[k]);
            else
                append(&drawn, " ", "(%g %g)", series->x[k], series->y[k]);
        }
    }
}

static void assert_drawn(Sweep sweep, const char *expected)
{
    Check check = check_call(__func__);

    write_chart(&(Output){.check = &check}, &sweep);
    assert_success(check.error);
    assert_string_equal(drawn.chars, expected);
}

TEST(the_plot_has_a_line_for_each_variant_and_one_for_the_peer)
{
    Run runs[] = {timed(64, 1, 100, 250), timed(64, 2, 50, 200), timed(32, 1, 500, 100),
                  timed(32, 2, 0, 125)};

    assert_drawn(sweep_of(runs, 4), "trinv, double, lower; by n; Ours: variant 1 (32 2) (64 10); "
                                    "Ours: variant 2 (64 20); Theirs (32 10) (64 5)");
    assert_drawn(
        sweep_of(runs, 2),
        "trinv, double, lower, n = 64; by variant; Ours (1 10) (2 20); Theirs (1 4) (2 5)");
}

TEST(the_plot_is_across_the_batch_unless_that_follows_the_order)
{
    Run runs[] = {timed(8, 1, 100, 250), timed(8, 1, 50, 200)};

    runs[0].args.batch = 1000;
    runs[1].args.batch = 250;
    assert_drawn(sweep_of(runs, 2), "trinv, double, lower, n = 8, variant 1; by batch; "
                                    "Ours (250 20) (1000 10); Theirs (250 5) (1000 4)");
    runs[1].args.n = 16;
    runs[0].has_auto_batch = runs[1].has_auto_batch = true;
    assert_drawn(sweep_of(runs, 2), "trinv, double, lower, batch auto, variant 1; by n; "
                                    "Ours (8 10) (16 20); Theirs (8 4) (16 5)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parameters_set_the_library),
        cmocka_unit_test(every_policy_has_a_name_and_they_mix),
        cmocka_unit_test(the_devices_that_were_named_come_back),
        cmocka_unit_test(the_counts_of_a_device_are_shown),
        cmocka_unit_test(the_choice_of_devices_is_held_against_the_better_of_the_others),
        cmocka_unit_test(each_operation_has_its_own_worst),
        cmocka_unit_test(the_worst_ratio_leaves_out_small_differences_and_wrong_results),
        cmocka_unit_test(the_plot_has_a_line_for_each_variant_and_one_for_the_peer),
        cmocka_unit_test(the_plot_is_across_the_batch_unless_that_follows_the_order),
        cmocka_unit_test(an_automatic_batch_follows_the_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
