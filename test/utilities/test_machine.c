/* The public queries: the machine, the environment and the last error message. */
#include <pthread.h>

#include "support/device.h"
#include "support/machines.h"
#include "support/shortage.h"

static FLA_Machine *describe(unsigned options)
{
    FLA_Machine *machine = NULL;

    assert_success(FLA_Machine_describe(options, &machine));
    return machine;
}

/* Makes four tasks. */
static void factor_two_blocks(void)
{
    FLA_Obj A;

    assert_success(FLA_Obj_create(FLA_DOUBLE, 2UL * TEST_BLOCK, 2UL * TEST_BLOCK, 0, 0, &A));
    assert_success(FLA_Set_to_identity(A));
    assert_success(FLA_Chol(FLA_LOWER_TRIANGULAR, A));
    assert_success(FLA_Obj_free(&A));
}

TEST(the_processor_and_openblas_are_described)
{
    use_test_devices(0, "3", NULL);
    factor_two_blocks();

    FLA_Machine *machine = describe(FLA_START_DEVICES);

    FLA_Finalize();
    assert_true(machine->processor[0] != '\0');
    assert_int_equal(machine->threads, 3);
    assert_int_equal(machine->tasks, 4);
    assert_true(machine->rates[FLA_IN_SINGLE] > machine->rates[FLA_IN_DOUBLE]);
    assert_non_null(strstr(machine->blas, "OpenBLAS"));
    assert_null(machine->blas_error);
    assert_null(machine->devices[0]);
    assert_non_null(strstr(machine->devices_error, "CPU only"));
    assert_true(!machine->unusable[0] && !machine->opencl[0] && !machine->opencl_error);
    FLA_Machine_free(machine);
    FLA_Machine_free(NULL);
}

TEST(devices_start_only_when_asked)
{
    use_test_devices(3, "2", NULL);

    FLA_Machine *idle = describe(0);
    FLA_Machine *started = describe(FLA_START_DEVICES);

    factor_two_blocks();

    FLA_Machine *used = describe(0);
    unsigned long tasks = 0;
    double shares = 0;

    assert_true(!idle->devices[0] && !idle->devices_error && !started->devices_error);
    for (unsigned k = 0; k < 3; k++) {
        assert_int_equal(started->devices[k]->tasks, 0);
        assert_true(used->devices[k]->memory > 0 && used->devices[k]->rates[FLA_IN_DOUBLE] > 0);
        assert_null(used->devices[k]->error);
        tasks += used->devices[k]->tasks;
        shares += used->devices[k]->shares[FLA_IN_DOUBLE];
    }
    assert_null(used->devices[3]);
    assert_int_equal(tasks, 4);
    assert_true(fabs(shares - 1) < 1e-12);
    assert_string_equal(used->devices[2]->label, "cuda:2");
    assert_int_equal(used->devices[1]->links[0], FLA_LINK_IN_USE);
    assert_int_equal(used->devices[2]->links[1], FLA_LINK_MISSING);
    FLA_Machine_free(idle);
    FLA_Machine_free(started);
    FLA_Machine_free(used);
}

TEST(a_card_that_fails_to_start_is_listed_with_the_reason)
{
    use_test_devices(1, "2", NULL);
    test_device_inject(FAULT_OPEN, 1);
    capture_messages();

    FLA_Machine *machine = describe(FLA_START_DEVICES);

    assert_int_equal(captured_count(), 0);
    FLA_Error_handler_set(NULL, NULL);
    assert_null(machine->devices[0]);
    assert_string_equal(machine->unusable[0]->label, "cuda:0");
    assert_non_null(strstr(machine->devices_error, machine->unusable[0]->error));
    assert_null(machine->unusable[1]);
    FLA_Machine_free(machine);
}

static void describe_in_shortage(void *context)
{
    FLA_Machine *machine = NULL;

    (void)context;
    capture_messages();
    shortage_begin();

    const FLA_Error status = FLA_Machine_describe(0, &machine);

    shortage_end();
    if (status == FLA_SUCCESS)
        assert_string_equal(machine->devices[1]->label, "cuda:1");
    else
        assert_one_message(FLA_OUT_OF_MEMORY, "no memory for the description");
    assert_int_equal(machine != NULL, status == FLA_SUCCESS);
    FLA_Error_handler_set(NULL, NULL);
    FLA_Machine_free(machine);
}

TEST(a_lack_of_memory_is_reported)
{
    use_test_devices(2, "2", NULL);
    FLA_Machine_free(describe(FLA_START_DEVICES));
    assert_true(for_each_failed_allocation(describe_in_shortage, NULL) > 0);
}

static void assert_value(const char *variable, const char *expected)
{
    char value[16] = "old";

    assert_success(FLA_Environment_value(variable, value, strlen(expected) + 1));
    assert_string_equal(value, expected);
}

TEST(the_environment_is_given_as_it_was_understood)
{
    restart_with(" 3 ", NULL, "CUDA: 1, 3", "2K");
    FLASH_Queue_set_num_threads(5);
    assert_value("TRIFLAME_NUM_THREADS", "3");
    assert_value("TRIFLAME_BLOCK_SIZE", "");
    assert_value("TRIFLAME_DEVICES", "cuda:1,3");
    assert_value("TRIFLAME_DEVICE_MEMORY", "2048");
    assert_value("TRIFLAME_TRACE", "");
    restart_with(NULL, "64", NULL, NULL);
    assert_value("TRIFLAME_BLOCK_SIZE", "64");
    assert_value("TRIFLAME_DEVICES", "auto");
}

TEST(bad_arguments_are_named)
{
    FLA_Machine *machine = NULL;
    char value[4];

    restart_with(NULL, NULL, NULL, NULL);
    assert_refused(FLA_Machine_describe(0, NULL), FLA_NULL_POINTER, "machine is NULL");
    assert_refused(FLA_Machine_describe(4, &machine), FLA_INVALID_VALUE, "options is 4");
    assert_refused(FLA_Environment_value(NULL, value, 4), FLA_NULL_POINTER, "variable is NULL");
    assert_refused(FLA_Environment_value("TRIFLAME_DAG", NULL, 4), FLA_NULL_POINTER,
                   "value is NULL");
    assert_refused(FLA_Environment_value("HOME", value, 4), FLA_INVALID_VALUE, "\"HOME\" is not");
    assert_refused(FLA_Environment_value("TRIFLAME_DEVICES", value, 4), FLA_SIZE_TOO_LARGE,
                   "needs 5 bytes");
}

static void *fail_on_another_thread(void *started_empty)
{
    *(bool *)started_empty = FLA_Error_last_message()[0] == '\0';
    FLA_Obj_free(NULL);
    return NULL;
}

TEST(each_thread_keeps_its_last_error_message)
{
    bool started_empty = false;
    char message[256];
    pthread_t thread = {0};

    capture_messages();
    FLA_Machine_describe(0, NULL);
    snprintf(message, sizeof message, "%s", captured_message());
    assert_string_equal(FLA_Error_last_message(), message);

    /* Neither another thread's error, nor a warning, nor a success changes it. */
    assert_int_equal(pthread_create(&thread, NULL, fail_on_another_thread, &started_empty), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_true(started_empty);
    restart_with("many", NULL, NULL, NULL);
    capture_messages();
    assert_value("TRIFLAME_NUM_THREADS", "");
    assert_one_message(FLA_WARNING, "many");
    assert_string_equal(FLA_Error_last_message(), message);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_processor_and_openblas_are_described),
        cmocka_unit_test(devices_start_only_when_asked),
        cmocka_unit_test(a_card_that_fails_to_start_is_listed_with_the_reason),
        cmocka_unit_test(a_lack_of_memory_is_reported),
        cmocka_unit_test(the_environment_is_given_as_it_was_understood),
        cmocka_unit_test(bad_arguments_are_named),
        cmocka_unit_test(each_thread_keeps_its_last_error_message),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
