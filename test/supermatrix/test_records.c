/* The graph, as text and for Graphviz, and the timeline. */
#include <fcntl.h>

#include "dispatch/dispatch.h"
#include "records.h"
#include "supermatrix/trace/label.h"
#include "support/device.h"

#define LOWER FLA_LOWER_TRIANGULAR

/* What a Cholesky factorization of 3 by 3 blocks prints. */
static const char *printed_by(FLASH_Verbose verbose, bool has_barrier)
{
    Inversion a = inversion_create(3UL * TEST_BLOCK, TEST_BLOCK);

    assert_success(FLA_Set_to_identity(a.flat));
    FLASH_Queue_set_verbose_output(verbose);
    assert_int_equal(fflush(stdout), 0);

    const int saved = dup(STDOUT_FILENO);
    const int file = creat("printed", 0600);

    assert_int_equal(dup2(file, STDOUT_FILENO), STDOUT_FILENO);

    FLASH_Queue_begin();

    const FLA_Error submitted = FLASH_Chol(LOWER, a.blocks);
    const FLA_Error waited = has_barrier ? FLA_Obj_wait(a.flat) : FLA_SUCCESS;
    const FLA_Error status = FLASH_Queue_end();

    assert_int_equal(dup2(saved, STDOUT_FILENO), STDOUT_FILENO);
    assert_int_equal(close(saved) | close(file), 0);
    assert_success(submitted);
    assert_success(waited);
    assert_success(status);
    inversion_free(&a);
    return text_of("printed");
}

static const char *printed(FLASH_Verbose verbose)
{
    return printed_by(verbose, false);
}

TEST(the_graph_is_printed_when_asked_for)
{
    record_to("", "", 0, "2");
    assert_string_equal(printed(FLASH_QUEUE_VERBOSE_NONE), "");
    assert_string_equal(strchr(printed(FLASH_QUEUE_VERBOSE_READABLE), ':'),
                        ": 10 tasks, critical path 7\n"
                        "* 1 chol A(0,0)\n"
                        "* 2 trsm A(1,0) reads A(0,0) after 1\n"
                        "  3 trsm A(2,0) reads A(0,0) after 1\n"
                        "* 4 herk A(1,1) reads A(1,0) after 2\n"
                        "  5 gemm A(2,1) reads A(2,0) A(1,0) after 3 2\n"
                        "  6 herk A(2,2) reads A(2,0) after 3\n"
                        "* 7 chol A(1,1) after 4\n"
                        "* 8 trsm A(2,1) reads A(1,1) after 7 5\n"
                        "* 9 herk A(2,2) reads A(2,1) after 8 6\n"
                        "* 10 chol A(2,2) after 9\n");
    assert_non_null(strstr(printed_by(FLASH_QUEUE_VERBOSE_READABLE, true),
                           "path 7\nends at a barrier in FLA_Obj_wait: the program will read "
                           "memory that tasks write\n* 1 chol"));

    const char *dot = printed(FLASH_QUEUE_VERBOSE_GRAPHVIZ);
    static const char *const kernels[] = {"\"chol", "\"trsm", "\"herk", "\"gemm"};

    assert_dag("printed", 10);
    assert_int_equal(occurrences(dot, " -> "), 12);
    assert_int_equal(occurrences(dot, ", color=red"), 7);
    assert_int_equal(occurrences(dot, "[color=red"), 6);
    for (size_t k = 0; k < COUNT(kernels); k++) {
        const char *start = strstr(strstr(dot, kernels[k]), "/set312/");
        char colour[16];

        snprintf(colour, sizeof colour, "%.*s", (int)strcspn(start, "\"") + 1, start);
        assert_int_equal(occurrences(dot, colour), occurrences(dot, kernels[k]));
    }
}

static Status do_nothing(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    (void)context, (void)arguments, (void)tiles;
    return status_ok;
}

static double unit_cost(const Tile tiles[])
{
    (void)tiles;
    return 1;
}

static void submit_named(const Kernel *kernel, bool overwrites, const FLA_Obj blocks[2])
{
    Call call = {.function = "named",
                 .executor = &graph_executor,
                 .joins_region = true,
                 .status = status_ok};

    begin_call(&call, (Operands){2, blocks, (FLASH_Access[]){READ, READ_WRITE}});
    submit(&call, kernel, (Arguments){.beta = overwrites ? zero : one}, blocks);
    assert_success(end_call(&call));
}

static Kernel kernel_named(const char *name)
{
    static const FLASH_Access access[] = {READ, READ_WRITE};

    return (Kernel){
        name, 2, access, .scales_by_beta = true, .multiplications = unit_cost, .run = do_nothing};
}

/* The number after some words. */
static double number_after(const char *text, const char *words)
{
    text = strstr(text, words);
    assert_non_null(text);
    return strtod(text + strlen(words), NULL);
}

/*
 * A task must be reachable from just those that it conflicts with, directly or through others. Now
 * and then, all that have been submitted are left to finish.
 */
TEST(the_edges_are_the_conflicts_even_with_finished_tasks)
{
    enum {
        TASKS = 64,
        BLOCKS = 9
    };
    const Kernel kernel = kernel_named("any");
    Inversion grid = inversion_create(3, 1);
    const FLA_Obj *blocks = FLASH_OBJ_PTR_AT(grid.blocks);
    uint64_t expected[TASKS] = {0};
    uint64_t found[TASKS] = {0};
    dim_t input[TASKS];
    dim_t output[TASKS];
    uint64_t seed = 1;

    record_to("dag", "", 0, "2");
    FLASH_Queue_set_counting(TRUE);
    FLASH_Queue_begin();
    for (size_t k = 0; k < TASKS; k++) {
        input[k] = random_below(&seed, BLOCKS);
        output[k] = random_below(&seed, BLOCKS);
        for (size_t j = 0; j < k; j++) {
            if (output[j] == input[k] || output[j] == output[k] || input[j] == output[k])
                expected[k] |= expected[j] | UINT64_C(1) << j;
        }
        submit_named(&kernel, k % 3 == 0, (FLA_Obj[]){blocks[input[k]], blocks[output[k]]});
        while (k % 8 == 0 &&
               FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, NULL, FLASH_COUNT_ALL) <= (double)k)
            usleep(100);
    }
    assert_success(FLASH_Queue_end());
    for (const char *edge = text_of("dag"); (edge = strstr(edge, " -> ")); edge++) {
        const size_t from = (size_t)number_after(edge - strlen("_64"), "_") - 1;
        const size_t to = (size_t)number_after(edge, "_") - 1;

        assert_true(from < to && to < TASKS);
        found[to] |= found[from] | UINT64_C(1) << from;
    }
    assert_memory_equal(found, expected, sizeof found);
    inversion_free(&grid);
}

static void assert_escaped(Syntax syntax, const char *text, const char *expected)
{
    char escaped[64] = "";
    FILE *file = fmemopen(escaped, sizeof escaped, "w");

    assert_non_null(file);
    print_escaped(file, syntax, text);
    assert_int_equal(fclose(file), 0);
    assert_string_equal(escaped, expected);
}

TEST(names_are_escaped)
{
    const Kernel kernel = kernel_named("a\"b\\N&\n%s");
    Inversion a = inversion_create(1, 1);
    Inversion b = inversion_create(2, 1);

    record_to("dag", "trace", 0, "1");
    submit_named(&kernel, false,
                 (FLA_Obj[]){*FLASH_OBJ_PTR_AT(a.blocks), FLASH_OBJ_PTR_AT(b.blocks)[2]});
    assert_non_null(strstr(text_of("dag"), "[label=\"a\\\"b\\\\N&amp;?%s B(0,1)\","));
    assert_non_null(strstr(text_of("trace"), "\"name\":\"a\\\"b\\\\N&?%s B(0,1)\","
                                             "\"cat\":\"a\\\"b\\\\N&?%s\","));
    assert_escaped(PLAIN_TEXT, kernel.name, "a\"b\\N&?%s");
    assert_escaped(JSON_STRING, "\u00e9\u2202\U0001d465", "\u00e9\u2202\U0001d465");
    /* Latin-1, too long a form, a surrogate, beyond Unicode, and cut short. */
    assert_escaped(JSON_STRING, "\xe9 \xc0\xa2 \xed\xa0\x80 \xf4\x90\x80\x80 \xe2\x88",
                   "? ?? ??? ???? ??");
    /* XML has no U+FFFE or U+FFFF, so they would spoil a drawing. */
    assert_escaped(DOT_STRING, "\xef\xbf\xbd \xef\xbf\xbe \xef\xbf\xbf", "\ufffd ??? ???");
    inversion_free(&a);
    inversion_free(&b);
}

TEST(a_long_name_is_cut_for_graphviz_between_characters)
{
    static char name[20001];
    char expected[300];
    const Kernel kernel = kernel_named(name);
    Inversion a = inversion_create(1, 1);

    memset(name, 'x', sizeof name - 1);
    name[255] = '\xc3';
    name[256] = '\xa9';
    record_to("dag", "trace", 0, "1");
    submit_named(&kernel, false, (FLA_Obj[]){a.flat, a.flat});
    snprintf(expected, sizeof expected, "\"%.257s... A(0,0)\"", name);
    assert_non_null(strstr(text_of("dag"), expected));
    assert_non_null(strstr(text_of("trace"), name));
    inversion_free(&a);
}

TEST(a_short_last_view_is_counted_like_those_before_it)
{
    const Kernel kernel = kernel_named("any");
    Inversion a = inversion_create(10, 10);
    Inversion b = inversion_create(6, 6);
    char title[32];

    record_to("dag", "", 0, "1");
    FLASH_Queue_begin();
    for (dim_t k = 0; k < 9; k++) {
        const dim_t i = k / 3;
        const dim_t j = k % 3;

        submit_named(&kernel, false,
                     (FLA_Obj[]){part(b.flat, 2 * i, 2 * j, 2, 2),
                                 part(a.flat, 4 * i, 4 * j, i < 2 ? 4 : 2, j < 2 ? 4 : 2)});
    }
    assert_success(FLASH_Queue_end());
    for (int k = 0; k < 9; k++) {
        snprintf(title, sizeof title, "_%d [label=\"any B(%d,%d)\"", k + 1, k / 3, k % 3);
        assert_non_null(strstr(text_of("dag"), title));
    }
    inversion_free(&a);
    inversion_free(&b);
}

/* The sum of an argument over the spans of the tracks whose names hold some words. */
static double total_on(const char *trace, const char *words, const char *argument)
{
    static bool is_chosen[1 << 14];
    static double last_end[COUNT(is_chosen)];
    double total = 0;

    memset(last_end, 0, sizeof last_end);
    for (const char *at = trace; (at = strstr(at, ",\n")); at++) {
        char line[512];

        snprintf(line, sizeof line, "%.*s", (int)strcspn(at + 2, "\n"), at + 2);

        const size_t track = (size_t)number_after(line, "\"tid\":");

        if (strstr(line, "thread_name")) {
            is_chosen[track] = strstr(line, words) != NULL;
            continue;
        }

        /* A viewer hides spans that overlap. */
        assert_true(number_after(line, "\"ts\":") > last_end[track] - 1e-4);
        assert_true(number_after(line, "\"dur\":") >= 0);
        last_end[track] = number_after(line, "\"ts\":") + number_after(line, "\"dur\":");
        if (is_chosen[track] && strstr(line, argument))
            total += number_after(line, argument);
    }
    return total;
}

TEST(each_thread_has_a_track)
{
    record_to("", "trace", 0, "3");
    FLASH_Queue_set_data_affinity(FLASH_QUEUE_AFFINITY_1D_COLUMN_BLOCK_CYCLIC);
    invert(3);

    /* The columns of blocks hold 19, 7 and 1 of the 27 parts of the work. */
    const char *trace = text_of("trace");
    const double part = TEST_BLOCK * TEST_BLOCK * TEST_BLOCK / 3.0;

    assert_true(fabs(total_on(trace, "\"caller ", "\"flops\":") - 19 * part) < 1);
    assert_true(fabs(total_on(trace, "\"worker 1\"", "\"flops\":") - 7 * part) < 1);
    assert_true(fabs(total_on(trace, "\"worker 2\"", "\"flops\":") - part) < 1);
}

TEST(each_stream_and_direction_has_a_track)
{
    RuntimeInfo info;

    record_to("", "trace", 2, "2");
    FLASH_Queue_set_data_affinity(FLASH_QUEUE_AFFINITY_ROUND_ROBIN);
    invert(4);
    get_runtime_info(&info);
    assert_timeline("trace", 20);

    const char *trace = text_of("trace");
    const DeviceInfo all = device_totals();

    assert_int_equal(total_on(trace, "device 0 (cuda:0) upload", "\"bytes\":"),
                     info.devices[0].bytes_uploaded + info.devices[0].bytes_from_peers);
    assert_non_null(strstr(trace, "\"cat\":\"peer\""));
    assert_int_equal(total_on(trace, "device 1 (cuda:1) download", "\"bytes\":"),
                     info.devices[1].bytes_downloaded);
    assert_int_equal(total_on(trace, ") stream ", "\"task\":"), 20 * 21 / 2);
    assert_int_equal(total_on(trace, "caller", "\"bytes\":") +
                         total_on(trace, "worker", "\"bytes\":"),
                     all.bytes_uploaded + all.bytes_downloaded);
    FLA_Finalize();
    assert_int_equal(test_device_counts().leaks, 0);
}

/* The first three events that are recorded, and the next stream to be made, are for timing. */
TEST(a_fault_in_timing_loses_only_a_span)
{
    for (long nth = 1; nth <= 4; nth++) {
        record_to("", "trace", 1, "2");
        assert_success(start_devices().code);
        test_device_inject(nth < 4 ? FAULT_EVENT : FAULT_OPEN, nth < 4 ? nth : 1);
        invert(2);
        assert_int_equal(test_device_counts().injected, 1);
        assert_timeline("trace", 4 * (size_t)nth);
        FLA_Finalize();
        assert_int_equal(test_device_counts().leaks, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_graph_is_printed_when_asked_for),
        IN_SCRATCH(the_edges_are_the_conflicts_even_with_finished_tasks),
        IN_SCRATCH(names_are_escaped),
        IN_SCRATCH(a_long_name_is_cut_for_graphviz_between_characters),
        IN_SCRATCH(a_short_last_view_is_counted_like_those_before_it),
        IN_SCRATCH(each_thread_has_a_track),
        IN_SCRATCH(each_stream_and_direction_has_a_track),
        IN_SCRATCH(a_fault_in_timing_loses_only_a_span),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
