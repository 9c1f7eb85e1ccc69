/* Plots: their ticks, where their points fall, and what becomes of awkward data. */
#include "io/scratch.h"

#include "cli/plot.h"

static char svg[1 << 20];

/* Returns the size of the file, and leaves its text in `svg`. */
static size_t draw(const Plot *plot)
{
    Check check = check_call(__func__);
    Output output;

    output_open(&output, &check, "plot.svg", false);
    plot_write(&output, plot);
    output_close(&output);
    assert_success(check.error);

    const size_t bytes = load_file("plot.svg", svg, sizeof svg);

    assert_string_equal(svg + bytes - 7, "</svg>\n");
    assert_null(strstr(svg, "nan"));
    assert_null(strstr(svg, "inf"));
    return bytes;
}

static size_t occurrences(const char *words)
{
    size_t count = 0;

    for (const char *at = svg; (at = strstr(at, words)); at++)
        count++;
    return count;
}

static void assert_ticks(Scale scale, double least, double greatest, const char *expected)
{
    AxisLayout axis = {.scale = scale};
    char texts[256] = "";

    axis_include(&axis, least);
    axis_include(&axis, greatest);
    axis_finish(&axis);
    for (size_t k = 0; k < axis.tick_count; k++)
        snprintf(strchr(texts, '\0'), sizeof texts - strlen(texts), " %s", axis.ticks[k].text);
    assert_string_equal(texts + 1, expected);
    assert_true(axis_fraction(&axis, least) >= 0 && axis_fraction(&axis, greatest) <= 1);
}

TEST(ticks_are_round_numbers)
{
    assert_ticks(SCALE_LINEAR, -0.25, 0.35, "-0.2 -0.1 0 0.1 0.2 0.3");
    assert_ticks(SCALE_LINEAR, 1, 3, "1 2 3");
    assert_ticks(SCALE_FROM_ZERO, 61, 97, "0 20 40 60 80 100");
    assert_ticks(SCALE_LOG10, 3e-16, 2, "1e-16 1e-14 1e-12 1e-10 1e-8 1e-6 1e-4 1e-2 1e0");
    assert_ticks(SCALE_LOG10, 0.5, 30, "0.5 1 2 5 10 20");
    assert_ticks(SCALE_LOG10, 40, 70, "40 45 50 55 60 65 70");
    assert_ticks(SCALE_LOG2, 31, 513, "32 64 128 256 512");
    assert_ticks(SCALE_NAMED, 0, 2, "0 1 2");
}

TEST(a_flat_or_vast_range_has_ticks_too)
{
    assert_ticks(SCALE_LINEAR, 0, 0, "-1 0 1");
    assert_ticks(SCALE_LINEAR, 4, 4, "2 3 4 5 6");
    assert_ticks(SCALE_LINEAR, 1, 1 + DBL_EPSILON, "0.6 0.8 1 1.2 1.4");
    assert_ticks(SCALE_FROM_ZERO, 0, 0, "0 1");
    assert_ticks(SCALE_LOG2, 64, 64, "32 64 128");
    assert_ticks(SCALE_LOG10, 1e-320, 1e300, "1e-300 1e-200 1e-100 1e0 1e100 1e200 1e300");
}

TEST(points_that_have_no_place_are_left_out)
{
    const double x[] = {0, 1, 2, 3, 4, NAN, 6};
    const double y[] = {1, 0, -1, NAN, INFINITY, 1, 1e-6};
    const Series series = {"only", COUNT(x), x, y};

    draw(&(Plot){.y.scale = SCALE_LOG10, .count = 1, .series = &series});
    assert_int_equal(occurrences("<circle"), 2);
    assert_int_equal(occurrences("l0 0 6000 3750'"), 1); /* the frame, less its margins */
    draw(&(Plot){.count = 1, .series = &series});
    assert_int_equal(occurrences("<circle"), 4);
    draw(&(Plot){.count = 1, .series = &(Series){"one", 1, x, y}});
    assert_int_equal(occurrences("<circle"), 1);
    draw(&(Plot){.count = 1, .series = &(Series){"none", 3, x + 3, y + 3}});
    assert_int_equal(occurrences("<circle"), 0);
}

TEST(text_is_escaped)
{
    draw(&(Plot){.title = "<a> & \xce\xbb \x01 \xe9t\xe9"});
    assert_int_equal(occurrences(">&#60;a&#62; &#38; \xce\xbb &#xfffd; &#xfffd;t&#xfffd;<"), 1);
}

TEST(many_long_lines_make_a_small_file_and_keep_their_spikes)
{
    static double x[10000];
    static double y[COUNT(x)];
    Series series[100];
    uint64_t seed = 1;

    for (size_t k = 0; k < COUNT(x); k++) {
        x[k] = (double)k;
        y[k] = k == 4321;
    }
    for (size_t s = 0; s < COUNT(series); s++)
        series[s] = (Series){"line", COUNT(x), x, y};
    draw(&(Plot){.count = 1, .series = series});
    assert_int_equal(occurrences(" -3750 "), 1);

    for (size_t k = 0; k < COUNT(x); k++)
        y[k] = random_signed(&seed);
    assert_true(draw(&(Plot){.count = COUNT(series), .series = series}) < 300000);
    assert_int_equal(occurrences(">line<"), COUNT(series));
    assert_int_equal(occurrences("<circle"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round_numbers),
        cmocka_unit_test(a_flat_or_vast_range_has_ticks_too),
        cmocka_unit_test(points_that_have_no_place_are_left_out),
        cmocka_unit_test(text_is_escaped),
        cmocka_unit_test(many_long_lines_make_a_small_file_and_keep_their_spikes),
    };

    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
