/* The environment, and the small services. */
#include <sys/wait.h>

#include "base/module.h"
#include "base/settings.h"
#include "support/testing.h"

static Settings read_with(const char *name, const char *value)
{
    assert_int_equal(setenv(name, value, 1), 0);
    reset_settings();
    capture_messages();

    const Settings read = *settings();

    assert_ptr_equal(settings(), settings());
    assert_int_equal(unsetenv(name), 0);
    return read;
}

static Settings accepted(const char *name, const char *value)
{
    const Settings read = read_with(name, value);

    assert_int_equal(captured_count(), 0);
    return read;
}

static void assert_defaults(Settings read)
{
    assert_true(read.threads == 0 && read.block_size == 0 && read.device_memory == 0);
    assert_true(read.devices == DEVICES_AUTO && read.device_count == 0);
}

TEST(numbers_and_sizes_are_read)
{
    assert_int_equal(accepted("TRIFLAME_NUM_THREADS", "1").threads, 1);
    assert_int_equal(accepted("TRIFLAME_NUM_THREADS", "1024").threads, 1024);
    assert_int_equal(accepted("TRIFLAME_BLOCK_SIZE", "96").block_size, 96);
    assert_int_equal(accepted("TRIFLAME_DEVICE_MEMORY", "1000").device_memory, 1000);
    assert_int_equal(accepted("TRIFLAME_DEVICE_MEMORY", "3kb").device_memory, 3 << 10);
    assert_int_equal(accepted("TRIFLAME_DEVICE_MEMORY", "512M").device_memory, 512 << 20);
    assert_int_equal(accepted("TRIFLAME_DEVICE_MEMORY", "8GiB").device_memory, 8UL << 30);
    assert_int_equal(accepted("TRIFLAME_DEVICE_MEMORY", "2T").device_memory, 2UL << 40);
    assert_defaults(accepted("TRIFLAME_NUM_THREADS", ""));
}

TEST(values_are_read_as_people_type_them)
{
    static const char *const sizes[] = {"1.5G",    "1.5gb",    " 1.50 GiB ",  "1536MB",
                                        "1536 mi", "1.5GIB\r", "1610612736 B"};
    const Settings list = accepted("TRIFLAME_DEVICES", " Cuda: 1, 3 ");

    for (size_t k = 0; k < COUNT(sizes); k++)
        assert_int_equal(accepted("TRIFLAME_DEVICE_MEMORY", sizes[k]).device_memory, 3UL << 29);
    assert_int_equal(accepted("TRIFLAME_DEVICE_MEMORY", ".25k").device_memory, 256);
    assert_int_equal(accepted("TRIFLAME_NUM_THREADS", " 4\n").threads, 4);
    assert_int_equal(accepted("TRIFLAME_BLOCK_SIZE", "\t64 ").block_size, 64);
    assert_int_equal(accepted("TRIFLAME_DEVICES", "CPU ").devices, DEVICES_NONE);
    assert_true(list.device_count == 2 && list.device_indices[1] == 3);
    assert_defaults(accepted("TRIFLAME_DEVICES", " "));
}

TEST(devices_are_read)
{
    const Settings all = accepted("TRIFLAME_DEVICES", "CUDA");
    const Settings some = accepted("TRIFLAME_DEVICES", "cuda:2,0,0");

    assert_defaults(accepted("TRIFLAME_DEVICES", "auto"));
    assert_int_equal(accepted("TRIFLAME_DEVICES", "cpu").devices, DEVICES_NONE);
    assert_true(all.devices == DEVICES_NAMED && all.device_count == 0);
    assert_true(some.devices == DEVICES_NAMED && some.device_count == 3);
    assert_memory_equal(some.device_indices, ((int[]){2, 0, 0}), 3 * sizeof(int));
    assert_int_equal(some.kind, KIND_CUDA);
    assert_int_equal(accepted("TRIFLAME_DEVICES", "OpenCL:1").kind, KIND_OPENCL);
}

TEST(a_bad_value_gets_one_warning_and_the_default)
{
    static const char *const cases[][12] = {
        {"TRIFLAME_NUM_THREADS", "0", "-1", "1025", "4x", "two", "2.5", "1 2"},
        {"TRIFLAME_BLOCK_SIZE", "0", "-8", "1e3", "99999999999999999999999"},
        {"TRIFLAME_DEVICE_MEMORY", "0", "G", "8X", "8GG", "1iB", "99999999999T", "1,5G", "1.5",
         "1.2.3G", "-1G", "."},
        {"TRIFLAME_DEVICES", "gpu", "cuda:", "cuda:0,", "cuda:-1", "cudas", "cpu:0", "cuda:0 1",
         "automatic", "cuda:0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0"},
    };

    for (size_t v = 0; v < COUNT(cases); v++) {
        for (size_t k = 1; k < COUNT(cases[v]) && cases[v][k]; k++) {
            assert_defaults(read_with(cases[v][0], cases[v][k]));
            assert_non_null(strstr(captured_message(), cases[v][k]));
            assert_one_message(FLA_WARNING, cases[v][0]);
        }
    }
}

TEST(the_environment_is_read_once)
{
    assert_int_equal(accepted("TRIFLAME_BLOCK_SIZE", "8").block_size, 8);
    assert_int_equal(settings()->block_size, 8);
    reset_settings();
    assert_defaults(*settings());
}

static void (*while_reading)(void);

/* Stands in for the C library's, to do what another thread might at that moment. */
char *getenv(const char *name)
{
    void (*interruption)(void) = while_reading;

    while_reading = NULL;
    if (interruption)
        interruption();
    return secure_getenv(name);
}

static const Settings *in_use;
static dim_t block_size_seen;

static void look_at_block_size(void)
{
    block_size_seen = in_use->block_size;
}

TEST(a_call_keeps_its_settings_while_they_are_read_again)
{
    accepted("TRIFLAME_BLOCK_SIZE", "7");
    in_use = settings();
    while_reading = look_at_block_size;
    accepted("TRIFLAME_BLOCK_SIZE", "7");
    assert_int_equal(block_size_seen, 7);
}

static int childs_status = -1;

static void read_in_child(void)
{
    const pid_t child = fork();

    if (child == 0) {
        alarm(60);
        _exit(settings()->block_size == 7 ? 0 : 1);
    }
    if (child > 0)
        waitpid(child, &childs_status, 0);
}

TEST(a_fork_may_come_while_they_are_read)
{
    while_reading = read_in_child;
    accepted("TRIFLAME_BLOCK_SIZE", "7");
    assert_int_equal(childs_status, 0);
}

TEST(a_missing_module_is_named)
{
    char why[256] = "";

    assert_null(module_symbol("absent", "symbol", why, sizeof why));
    assert_non_null(strstr(why, "absent.so"));
}

TEST(memory_is_aligned_and_the_clock_counts_seconds)
{
    void *memory = FLA_malloc(1);
    const double start = FLA_Clock();

    assert_true(memory && (uintptr_t)memory % 64 == 0);
    FLA_free(memory);
    assert_null(FLA_malloc(0));
    usleep(2000);
    assert_true(FLA_Clock() - start >= 0.002);
    assert_string_equal(FLA_Version(), TRIFLAME_VERSION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_and_sizes_are_read),
        cmocka_unit_test(values_are_read_as_people_type_them),
        cmocka_unit_test(devices_are_read),
        cmocka_unit_test(a_bad_value_gets_one_warning_and_the_default),
        cmocka_unit_test(the_environment_is_read_once),
        cmocka_unit_test(a_call_keeps_its_settings_while_they_are_read_again),
        cmocka_unit_test(a_fork_may_come_while_they_are_read),
        cmocka_unit_test(a_missing_module_is_named),
        cmocka_unit_test(memory_is_aligned_and_the_clock_counts_seconds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
