/*
 * Cards that differ in rate and memory, or have no code. They claim their rates, and none is timed.
 */
#include "dispatch/performance_model.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/exec/memory_space.h"
#include "support/device.h"
#include "support/inversion.h"
#include "support/machines.h"
#include "support/operands.h"
#include "support/plans.h"

#define LOWER FLA_LOWER_TRIANGULAR
#define PLAIN FLA_NO_TRANSPOSE

enum {
    THREADS = 2,
    LARGE_ORDER = 16384 /* which takes the largest blocks */
};

typedef struct Card {
    double rates[PRECISIONS]; /* as multiples of the cores'; none if it has no code */
    double megabytes;
} Card;

static const Card compute = {{120, 120}, 40000};
static const Card gaming = {{120, 4}, 20000};
static const Card weak_in_double = {{10, 0.2}, 8000};
static const Card display = {{2, 0.1}, 100};
static const Card nearly_full = {{120, 120}, 30};
static const Card without_code = {{0, 0}, 8000};

static const Status no_code = {FLA_DEVICE_UNAVAILABLE, "it has no code"};
static Card cards[TEST_CARDS];
static int card_count;

static Status count_cards(int *count)
{
    *count = card_count;
    return status_ok;
}

static Status open_card(int index, Context **context, DeviceFacts *facts)
{
    const Status status = test_backend.open(index, context, facts);

    for (Precision precision = 0; precision < PRECISIONS; precision++)
        facts->rates[precision] = cards[index].rates[precision] * rate_of_cores(THREADS, precision);
    facts->memory = (size_t)(1e6 * cards[index].megabytes);
    facts->staging_bytes = 1 << 16;
    return first_error(status, facts->rates[SINGLE_PRECISION] > 0 ? status_ok : no_code);
}

#define USE(devices, ...) use(devices, (Card[]){__VA_ARGS__}, COUNT(((Card[]){__VA_ARGS__})))

static void use(const char *devices, const Card given[], int count)
{
    static const Backend no_opencl = {.count = count_no_cards};
    static Backend backend;

    restart_with("2", NULL, devices, NULL);
    test_device_reset();
    memcpy(cards, given, (size_t)count * sizeof given[0]);
    card_count = count;
    backend = test_backend;
    backend.count = count_cards;
    backend.open = open_card;
    substitute_backend(KIND_CUDA, &backend);
    substitute_backend(KIND_OPENCL, &no_opencl);
}

static RuntimeInfo current_info(void)
{
    RuntimeInfo info;

    get_runtime_info(&info);
    return info;
}

/* A product of 24 by 24 blocks, each of which is one task. Returns the runtime info after it. */
static RuntimeInfo multiply_blocks(FLA_Datatype type)
{
    const dim_t side = 24;
    Trial trial = trial_begin(type, FORM_FLAT, 1);
    const Dense a = random_matrix(type, side * TEST_BLOCK, TEST_BLOCK, &trial.seed);
    const FLA_Obj A = operand(&trial, a);
    const FLA_Obj C = operand(&trial, zeros(a.m, a.m));

    FLASH_Queue_set_block_size(TEST_BLOCK);
    assert_success(FLA_Gemm(PLAIN, FLA_TRANSPOSE, FLA_ONE, A, A, FLA_ZERO, C));
    assert_small(type, combined(1, contents(C), -1, times(a, op(FLA_TRANSPOSE, a))),
                 norm(a) * norm(op(FLA_TRANSPOSE, a)));
    trial_end(&trial);
    assert_int_equal(device_totals().tasks, side * side);
    return current_info();
}

TEST(cards_get_work_in_proportion_to_their_rates)
{
    for (int count = 2; count <= 4; count++) {
        const Card unlike[] = {{{60, 60}, 9000}, compute, {{90, 90}, 9000}, compute};
        double total = 0;

        use("cuda", unlike, count);

        const RuntimeInfo info = multiply_blocks(FLA_DOUBLE);

        for (int k = 0; k < count; k++)
            total += unlike[k].rates[DOUBLE_PRECISION];
        for (int k = 0; k < count; k++) {
            const double share = (double)info.devices[k].tasks / (double)device_totals().tasks;

            describe_case("card %d of %d", k, count);
            assert_under("the error in its share",
                         fabs(share - unlike[k].rates[DOUBLE_PRECISION] / total), 0.04);
        }
    }
}

TEST(the_rate_is_that_of_the_datatype)
{
    for (size_t t = 0; t < COUNT(all_types); t++) {
        USE("cuda", gaming, compute);

        const RuntimeInfo info = multiply_blocks(all_types[t]);

        assert_int_equal(info.devices[0].tasks,
                         is_single(all_types[t]) ? info.devices[1].tasks : 0);
    }
}

TEST(data_affinity_counts_only_the_cards_in_use)
{
    USE("cuda", compute, display, compute);
    FLASH_Queue_set_data_affinity(FLASH_QUEUE_AFFINITY_1D_ROW_BLOCK_CYCLIC);

    const RuntimeInfo info = multiply_blocks(FLA_FLOAT);

    assert_int_equal(info.devices[1].tasks, 0);
    assert_int_equal(info.devices[0].tasks, info.devices[2].tasks);
}

TEST(a_listed_card_is_not_left_out)
{
    const Card slow = {{15, 15}, 9000};

    USE("cuda", compute, slow);
    assert_int_equal(multiply_blocks(FLA_DOUBLE).devices[1].tasks, 0);
    USE("cuda:0,1", compute, slow);
    assert_in_range(multiply_blocks(FLA_DOUBLE).devices[1].tasks, 24 * 2, 24 * 3);
    USE("cuda:1", compute, display);
    assert_true(multiply_blocks(FLA_DOUBLE).devices[0].tasks > 0);
}

/* The small card has room for a task's blocks, but not for its workspace too. */
TEST(a_task_goes_to_a_card_with_room_for_it)
{
    USE("cuda:0,1", {{120, 120}, 0.004}, compute);
    assert_int_equal(multiply_blocks(FLA_DOUBLE).devices[0].tasks, 0);
}

/* For a product of that order, which is not run. */
static Plan plan_of_product(Entry entry, FLA_Datatype type, dim_t n)
{
    const Operation product = {OPERANDS(READ, READ, READ_WRITE)};
    Problem problem = {&product, .multiplications = product_of(n, n, n)};
    dim_t block_size = LARGEST_DEVICE_BLOCK;
    FLA_Obj A;

    assert_success(entry == FLAT ? FLA_Obj_create_without_buffer(type, n, n, &A)
                                 : FLASH_Obj_create_without_buffer(type, n, n, 1, &block_size, &A));
    for (unsigned k = 0; k < product.operands; k++)
        problem.operands[k] = A;

    const Plan plan = plan_for(entry, &problem);

    if (entry == FLAT)
        assert_success(FLA_Obj_free_without_buffer(&A));
    else
        FLASH_Obj_free_without_buffer(&A);
    return plan;
}

TEST(a_card_that_would_slow_the_rest_gets_no_work_and_does_not_set_the_blocks)
{
    const Card others[] = {display, nearly_full};

    for (size_t k = 0; k < 2 * COUNT(others); k++) {
        USE(k % 2 ? "cuda" : "auto", others[k / 2], compute);
        for (size_t t = 0; t < COUNT(all_types); t++) {
            const Plan plan = plan_of_product(FLAT, all_types[t], LARGE_ORDER);

            assert_true(plan.call.uses_devices);
            assert_int_equal(plan.block_size, LARGEST_DEVICE_BLOCK);
        }
        if (k % 2)
            assert_int_equal(multiply_blocks(FLA_FLOAT).devices[0].tasks, 0);
    }
}

TEST(nor_does_it_set_the_blocks_when_it_is_listed)
{
    USE("cuda:0,1", display, compute);
    assert_int_equal(plan_of_product(FLAT, FLA_DOUBLE, LARGE_ORDER).block_size,
                     LARGEST_DEVICE_BLOCK);
}

TEST(a_small_card_that_helps_gets_blocks_that_it_has_room_for)
{
    const Card small = {{120, 120}, 500};

    USE("cuda", small, compute);

    const dim_t b = plan_of_product(FLAT, FLA_DOUBLE, LARGE_ORDER).block_size;

    assert_true(current_info().devices[0].shares[DOUBLE_PRECISION] == 0.5);
    assert_in_range((3 + 4 * 4) * b * b * sizeof(double), 450000000, 500000000);
}

TEST(double_precision_stays_on_faster_cores_from_the_first_call)
{
    for (size_t k = 0; k < 2 * COUNT(all_types); k++) {
        const FLA_Datatype type = all_types[k / 2];
        const Entry entry = k % 2 ? FLAT : HIERARCHICAL;

        USE("auto", weak_in_double);

        const Plan plan = plan_of_product(entry, type, LARGE_ORDER);

        assert_true(is_single(type) ? plan.call.uses_devices : is_on_cores(plan));
        USE("auto", gaming);
        assert_true(plan_of_product(entry, type, LARGE_ORDER).call.uses_devices);
        USE("cuda", weak_in_double);
        assert_true(plan_of_product(entry, type, LARGE_ORDER).call.uses_devices);
    }
}

TEST(a_card_that_cannot_come_near_the_cores_is_never_tried)
{
    const Work work = {.type = FLA_DOUBLE, .threads = THREADS, .flops = 1e12, .bytes = 1e9};

    USE("auto", weak_in_double);
    assert_success(start_devices().code);
    for (unsigned call = 0; call < 100; call++) {
        assert_int_equal(predict(work, ON_CORES).place, ON_CORES);
        record_time(work, ON_CORES, work.flops / rate_of_cores(THREADS, DOUBLE_PRECISION));
    }
}

/* A solve with one vector waits for memory, which is faster on any card. */
TEST(a_resident_matrix_is_still_read_on_such_a_card)
{
    Inversion a = inversion_create(1500, 500);
    FLA_Obj x;

    USE("auto", weak_in_double);
    assert_success(FLA_Obj_create(FLA_DOUBLE, a.n, 1, 0, 0, &x));
    assert_success(FLA_Set(FLA_ONE, x));
    assert_success(FLA_Obj_set_resident(TRUE, a.flat));
    assert_success(FLA_Trsv(LOWER, PLAIN, FLA_NONUNIT_DIAG, a.flat, x));
    assert_true(FLA_DOUBLE_PTR(x)[0] == 1 && FLA_DOUBLE_PTR(x)[a.n - 1] == 0);
    assert_true(device_totals().tasks > 0);
    assert_success(FLA_Obj_free(&x));
    inversion_free(&a);
}

TEST(the_eigensolver_takes_the_fastest_card_with_room)
{
    Check check = check_call("a run");

    USE("cuda", display, gaming, {{240, 240}, 1});
    assert_int_equal(space_by_settings(&check, FLA_DOUBLE, 1e6, true).where.device, 1);
    USE("cuda", display, gaming, compute);
    assert_int_equal(space_by_settings(&check, FLA_DOUBLE, 1, true).where.device, 2);
    assert_int_equal(space_by_settings(&check, FLA_FLOAT, 1, true).where.device, 1);
    USE("auto", weak_in_double);
    assert_true(is_device(space_by_settings(&check, FLA_FLOAT, 1, true)));
    assert_false(is_device(space_by_settings(&check, FLA_DOUBLE, 1, true)));
    assert_success(check.error);
}

static void assert_passed_over(const char *label)
{
    RuntimeInfo info;

    get_runtime_info(&info);
    assert_int_equal(info.passed_over_count, 1);
    assert_string_equal(info.passed_over[0].label, label);
    assert_string_equal(info.passed_over[0].cause, no_code.cause);
}

TEST(a_card_without_code_is_passed_over_unless_it_is_listed)
{
    USE("cuda", compute, without_code, compute);
    assert_string_equal(multiply_blocks(FLA_DOUBLE).devices[1].label, "cuda:2");
    assert_passed_over("cuda:1");

    USE("auto", without_code, compute);
    assert_true(plan_of_product(FLAT, FLA_DOUBLE, LARGE_ORDER).call.uses_devices);
    assert_passed_over("cuda:0");

    USE("auto", without_code);
    assert_true(is_on_cores(plan_of_product(FLAT, FLA_DOUBLE, LARGE_ORDER)));
    assert_passed_over("cuda:0");

    USE("cuda:0,1", compute, without_code);
    assert_string_equal(start_devices().cause, "cuda:1 is not available: it has no code");
    USE("cuda", without_code);
    assert_status(start_devices().code, FLA_DEVICE_UNAVAILABLE);
    FLA_Finalize();
    assert_int_equal(test_device_counts().leaks, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cards_get_work_in_proportion_to_their_rates),
        cmocka_unit_test(the_rate_is_that_of_the_datatype),
        cmocka_unit_test(data_affinity_counts_only_the_cards_in_use),
        cmocka_unit_test(a_listed_card_is_not_left_out),
        cmocka_unit_test(a_card_that_would_slow_the_rest_gets_no_work_and_does_not_set_the_blocks),
        cmocka_unit_test(nor_does_it_set_the_blocks_when_it_is_listed),
        cmocka_unit_test(a_small_card_that_helps_gets_blocks_that_it_has_room_for),
        cmocka_unit_test(a_task_goes_to_a_card_with_room_for_it),
        cmocka_unit_test(double_precision_stays_on_faster_cores_from_the_first_call),
        cmocka_unit_test(a_card_that_cannot_come_near_the_cores_is_never_tried),
        cmocka_unit_test(a_resident_matrix_is_still_read_on_such_a_card),
        cmocka_unit_test(the_eigensolver_takes_the_fastest_card_with_room),
        cmocka_unit_test(a_card_without_code_is_passed_over_unless_it_is_listed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
