/* Which devices start, with the test device standing in for each kind. */
#include "supermatrix/device/devices.h"
#include "support/device.h"
#include "support/machines.h"
#include "support/operands.h"

/*
 * A letter for each OpenCL device: c for a card, s for one with single precision only, o for one of
 * another driver, t for a tiny one, i for an integrated GPU, p for a processor.
 */
static const char *type_letters;

enum {
    BLOCK_BYTES = sizeof(double[TEST_BLOCK][TEST_BLOCK]),
    TINY_BLOCKS = 40
};

static Status count_opencl(int *count)
{
    *count = (int)strlen(type_letters);
    return status_ok;
}

static Status describe(int index, DeviceFacts *facts)
{
    facts->type = type_letters[index] == 'p' ? FLA_DEVICE_PROCESSOR : FLA_DEVICE_CARD;
    facts->type = type_letters[index] == 'i' ? FLA_DEVICE_INTEGRATED : facts->type;
    facts->driver = type_letters[index] == 'o';
    facts->rates[DOUBLE_PRECISION] *= type_letters[index] != 's';
    if (type_letters[index] == 't')
        facts->memory = (size_t)TINY_BLOCKS * BLOCK_BYTES;
    return status_ok;
}

static Status open_opencl(int index, Context **context, DeviceFacts *facts)
{
    const Status status = test_backend.open(index, context, facts);

    return first_error(status, describe(index, facts));
}

static void use(const char *devices, bool has_cuda, const char *opencl_types)
{
    static Backend cuda;
    static Backend opencl;

    restart_with("2", "8", devices, NULL);
    test_device_reset();
    type_letters = opencl_types;
    cuda = opencl = test_backend;
    cuda.count = has_cuda ? cuda.count : count_no_cards;
    opencl.count = count_opencl;
    opencl.describe = describe;
    opencl.open = open_opencl;
    opencl.free_memory = NULL;
    substitute_backend(KIND_CUDA, &cuda);
    substitute_backend(KIND_OPENCL, &opencl);
}

static void assert_starts(unsigned count, const char *last_label)
{
    RuntimeInfo info;

    assert_int_equal(is_ok(start_devices()), count > 0);
    get_runtime_info(&info);
    assert_int_equal(info.device_count, count);
    if (count > 0)
        assert_string_equal(info.devices[count - 1].label, last_label);
}

TEST(auto_takes_only_cards_and_only_where_cuda_has_none)
{
    use("auto", true, "ccp");
    assert_starts(TEST_CARDS, "cuda:7");
    use("auto", false, "ccip");
    assert_starts(2, "opencl:1");
    use("auto", false, "co");
    assert_starts(1, "opencl:0");
    use("auto", false, "ip");
    assert_starts(0, NULL);
    use("cuda", false, "c");
    assert_starts(0, NULL);
}

TEST(the_kind_alone_names_its_best_devices)
{
    use("opencl", true, "cip");
    assert_starts(1, "opencl:0");
    use("opencl", true, "pp");
    assert_starts(2, "opencl:1");
    use("opencl:2,1", true, "cip");
    assert_starts(2, "opencl:1");
    use("opencl:0,3", true, "cip");
    assert_string_equal(start_devices().cause,
                        "opencl:3 is not available: there is no card with that number");
}

TEST(a_device_without_doubles_gets_only_single_precision)
{
    for (size_t t = 0; t < COUNT(all_types); t++) {
        Trial trial = trial_begin(all_types[t], FORM_FLAT, 1);
        const Dense a = random_matrix(trial.type, 40, 40, &trial.seed);
        const FLA_Obj A = operand(&trial, a);
        const FLA_Obj C = operand(&trial, a);
        RuntimeInfo info;

        use("opencl", false, "sc");
        assert_success(FLA_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, A, A, FLA_ZERO, C));
        assert_small(trial.type, combined(1, contents(C), -1, times(a, a)), norm(a) * norm(a));
        get_runtime_info(&info);
        assert_int_equal(info.devices[0].tasks > 0, is_single(trial.type));
        assert_true(info.devices[1].tasks > 0);
        trial_end(&trial);
    }
    FLA_Finalize();
}

TEST(a_device_that_cannot_tell_its_free_memory_keeps_room_for_workspace)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const Dense a = random_matrix(trial.type, 64, 64, &trial.seed);
    const FLA_Obj A = operand(&trial, a);
    const FLA_Obj C = operand(&trial, a);

    use("opencl", false, "t");
    assert_success(FLA_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, A, A, FLA_ZERO, C));
    assert_small(trial.type, combined(1, contents(C), -1, times(a, a)), norm(a) * norm(a));
    assert_in_range(test_device_counts().peak / BLOCK_BYTES, 3, TINY_BLOCKS - 4 * 4);
    trial_end(&trial);
    FLA_Finalize();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_takes_only_cards_and_only_where_cuda_has_none),
        cmocka_unit_test(the_kind_alone_names_its_best_devices),
        cmocka_unit_test(a_device_without_doubles_gets_only_single_precision),
        cmocka_unit_test(a_device_that_cannot_tell_its_free_memory_keeps_room_for_workspace),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
