/* Seeded random task graphs must give the result of sequential order, wherever they run. */
#include "base/object.h"
#include "dispatch/dispatch.h"
#include "supermatrix/graph/graph.h"
#include "support/device.h"
#include "support/machines.h"
#include "support/operands.h"

enum {
    SIDE = 12, /* of a block of integers, which then takes two chunks */
    GRID = 4,
    BLOCKS = GRID * GRID,
    BLOCK_BYTES = SIDE * SIDE * (int)sizeof(int)
};

static unsigned *element(Tile tile, dim_t i, dim_t j)
{
    return tile_address(tile_part(tile, i, j, 1, 1));
}

/* Exact, and sensitive to order. A negative alpha makes it fail, after it has written. */
static void mix(const Arguments *arguments, const Tile tiles[], int *pivot)
{
    for (dim_t j = 0; j < SIDE; j++) {
        for (dim_t i = 0; i < SIDE; i++) {
            const unsigned old = is_zero(arguments->beta) ? 0 : *element(tiles[2], i, j);

            *element(tiles[2], i, j) = old * 2654435761U +
                                       (*element(tiles[0], i, j) ^ *element(tiles[1], i, j) >> 3) +
                                       (unsigned)arguments->first_row;
        }
    }
    if (arguments->alpha.real < 0)
        *pivot = 0;
}

static Status run_mix(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;

    if (context->stream)
        return test_device_run(context, mix, arguments, tiles, 3);
    mix(arguments, tiles, context->pivot);
    return status_ok;
}

static double any_cost(const Tile tiles[])
{
    return (double)tiles[0].m;
}

static const Kernel anywhere = {"mix", OPERANDS(READ, READ, READ_WRITE), .scales_by_beta = true,
                                .multiplications = any_cost, .run = run_mix};
static const Kernel cpu_only = {"mix",
                                OPERANDS(READ, READ, READ_WRITE),
                                .scales_by_beta = true,
                                .multiplications = any_cost,
                                .needs_host = true,
                                .run = run_mix};

typedef struct Scenario {
    uint64_t seed;
    unsigned tasks;
    unsigned failure_odds; /* one task in so many fails; 0 for none */
} Scenario;

typedef struct Outcome {
    unsigned numbers[BLOCKS * SIDE * SIDE];
    bool is_undefined[BLOCKS];
    FLA_Error status;
} Outcome;

/*
 * With no call to copy, this is the sequential model, which goes on past failures and tracks them.
 */
static void submit_random_task(const Call *plan, const Scenario *scenario, uint64_t *seed,
                               dim_t number, FLA_Obj H, Outcome *outcome)
{
    const bool fails = scenario->failure_odds && random_below(seed, scenario->failure_odds) == 0;
    const bool overwrites = random_below(seed, 4) == 0;
    const Kernel *kernel = random_below(seed, 5) == 0 ? &cpu_only : &anywhere;
    const Arguments arguments = {
        .alpha = fails ? minus_one : one, .beta = overwrites ? zero : one, .first_row = number};
    dim_t chosen[3];
    FLA_Obj blocks[3];

    for (int k = 0; k < 3; k++) {
        chosen[k] = random_below(seed, BLOCKS);
        blocks[k] = FLASH_OBJ_PTR_AT(H)[chosen[k]];
    }
    if (chosen[0] != chosen[2] && random_below(seed, 2))
        blocks[0] = transposed(blocks[0]);

    if (plan) {
        Call call = *plan;

        begin_call(&call, (Operands){3, blocks, (FLASH_Access[]){READ, READ, READ_WRITE}});
        submit(&call, kernel, arguments, blocks);
        assert_success(end_call(&call));
        return;
    }
    mix(&arguments, (Tile[]){tile_of(blocks[0]), tile_of(blocks[1]), tile_of(blocks[2])},
        &(int){0});
    outcome->is_undefined[chosen[2]] = fails || outcome->is_undefined[chosen[0]] ||
                                       outcome->is_undefined[chosen[1]] ||
                                       (!overwrites && outcome->is_undefined[chosen[2]]);
    if (fails && outcome->status == FLA_SUCCESS)
        outcome->status = (FLA_Error)number;
}

static void play(const Call *plan, Scenario scenario, Outcome *outcome)
{
    const dim_t order = (dim_t)GRID * SIDE;
    uint64_t seed = scenario.seed;
    FLA_Obj H;

    *outcome = (Outcome){.status = FLA_SUCCESS};
    for (size_t k = 0; k < COUNT(outcome->numbers); k++)
        outcome->numbers[k] = (unsigned)random_bits(&seed);
    assert_success(FLASH_Obj_create_without_buffer(FLA_INT, order, order, 1, (dim_t[]){SIDE}, &H));
    assert_success(FLASH_Obj_attach_buffer(outcome->numbers, 1, order, &H));
    test_device_pin(outcome->numbers, scenario.seed % 2 * sizeof outcome->numbers);

    FLASH_Queue_begin();
    for (dim_t k = 0; k < scenario.tasks; k++)
        submit_random_task(plan, &scenario, &seed, k, H, outcome);

    const FLA_Error status = FLASH_Queue_end();

    outcome->status = plan ? status : outcome->status;
    FLASH_Obj_free_without_buffer(&H);
}

static void assert_sequential(unsigned devices, Scenario scenario)
{
    static Outcome expected;
    static Outcome outcome;

    if (devices > 0)
        assert_success(start_devices().code);
    play(NULL, scenario, &expected);
    play(&(Call){"mix", &graph_executor, status_ok, .joins_region = true,
                 .uses_devices = devices > 0},
         scenario, &outcome);
    assert_status(outcome.status, expected.status);
    for (size_t k = 0; k < COUNT(outcome.numbers); k++) {
        const size_t block = k / SIDE % GRID + k / ((size_t)GRID * SIDE * SIDE) * GRID;

        if (!expected.is_undefined[block] && outcome.numbers[k] != expected.numbers[k])
            fail_msg("block %zu is wrong with seed %lu on %u devices", block, scenario.seed,
                     devices);
    }
}

static const char *const thread_counts[] = {"1", "2", "3", "8"};

TEST(on_any_number_of_workers)
{
    for (size_t k = 0; k < COUNT(thread_counts); k++) {
        use_test_devices(0, thread_counts[k], NULL);
        for (uint64_t seed = 0; seed < 10; seed++)
            assert_sequential(0, (Scenario){seed, 500, 0});
        assert_sequential(0, (Scenario){99, 3 * WINDOW, 0});
    }
}

static void on_devices(const char *memory, unsigned failure_odds, unsigned tasks)
{
    for (unsigned devices = 1; devices <= TEST_CARDS; devices++) {
        use_test_devices(devices, thread_counts[devices % COUNT(thread_counts)], memory);
        for (uint64_t seed = 0; seed < 6; seed++) {
            test_device_delay(seed >= 4 ? 20 : 0);
            assert_sequential(devices,
                              (Scenario){10 * (uint64_t)devices + seed, tasks, failure_odds});
        }
        assert_true(device_totals().tasks > 0);
        assert_int_equal(device_totals().evictions > 0, memory != NULL);
        assert_true(!memory || test_device_counts().peak <= strtoul(memory, NULL, 10));
        FLA_Finalize();
        assert_int_equal(test_device_counts().leaks, 0);
    }
}

TEST(on_one_to_eight_devices)
{
    on_devices(NULL, 0, 200);
}

TEST(with_a_cache_of_three_blocks)
{
    _Static_assert(3 * BLOCK_BYTES == 1728, "the cap below");
    on_devices("1728", 0, 200);
}

/* Sixteen positions of the switches, with and without devices, failures and a full window. */
TEST(under_every_policy)
{
    for (unsigned devices = 0; devices <= 3; devices += 3) {
        use_test_devices(devices, "4", "1728");
        FLASH_Queue_set_counting(TRUE);
        for (unsigned k = 0; k < 16; k++) {
            FLASH_Queue_set_work_stealing(k % 2 == 1);
            FLASH_Queue_set_caching(k / 2 % 3 == 2);
            FLASH_Queue_set_data_affinity((FLASH_Data_aff)(k < 6 ? 0 : 1 + k / 2 % 4));
            assert_sequential(
                devices, (Scenario){k, devices == 0 && k == 8 ? WINDOW + 100 : 40, k % 3 ? 0 : 25});
        }
    }
}

TEST(past_the_window_on_devices)
{
    use_test_devices(2, "2", "4K");
    assert_sequential(2, (Scenario){7, WINDOW + 1000, 0});
}

TEST(the_first_failure_wins_and_other_work_goes_on)
{
    use_test_devices(0, "3", NULL);
    for (uint64_t seed = 0; seed < 200; seed++)
        assert_sequential(0, (Scenario){seed, 40, 25});
    on_devices("1728", 25, 40);
    on_devices(NULL, 25, 40);
}

static Dense inverse_on(const char *threads)
{
    uint64_t seed = 5;
    const Dense A = random_positive_definite(FLA_DOUBLE, 100, &seed);
    FLA_Obj flat;

    use_test_devices(0, threads, NULL);
    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE_COMPLEX, A.m, A.n, &flat));
    assert_success(FLA_Obj_attach_buffer(A.at, 0, 0, &flat));
    assert_success(FLA_SPDinv(FLA_LOWER_TRIANGULAR, flat));
    FLA_Obj_free_without_buffer(&flat);
    return A;
}

TEST(rounding_does_not_depend_on_the_threads)
{
    const Dense alone = inverse_on("1");

    for (size_t k = 1; k < COUNT(thread_counts); k++)
        assert_memory_equal(inverse_on(thread_counts[k]).at, alone.at,
                            alone.m * alone.n * sizeof alone.at[0]);
    forget_matrices();
}

/* The same idea with the public operations, so that a real GPU can take part. */
static Dense after_random_operations(uint64_t seed, bool queued)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_BLOCKS, seed);
    const dim_t n = 4 * (dim_t)TEST_BLOCK;
    const Dense start = zeros(n, n);

    /* Small integers, so that every order of summation gives the same bits. */
    for (dim_t k = 0; k < n * n; k++)
        start.at[k] = (double)random_below(&trial.seed, 3) - 1;

    FLA_Obj H;

    assert_success(FLASH_Obj_create_copy_of(FLA_NO_TRANSPOSE, operand(&trial, start), &H));

    const FLA_Obj *fixed = FLASH_OBJ_PTR_AT(trial.stored[0].whole);
    const FLA_Obj *blocks = FLASH_OBJ_PTR_AT(H);

    assert_success(queued ? FLASH_Queue_enable() : FLASH_Queue_disable());
    FLASH_Queue_begin();
    for (int k = 0; k < 120; k++) {
        const dim_t from = random_below(&trial.seed, 16);
        const FLA_Obj to = blocks[(from + 1 + random_below(&trial.seed, 15)) % 16];
        const FLA_Obj beta = random_below(&trial.seed, 3) ? FLA_MINUS_ONE : FLA_ZERO;

        assert_success(k % 2 ? FLASH_Axpy(FLA_MINUS_ONE, blocks[from], to)
                             : FLASH_Gemm(all_transes[k / 2 % 2], FLA_NO_TRANSPOSE, FLA_ONE,
                                          blocks[from], fixed[random_below(&trial.seed, 16)], beta,
                                          to));
    }
    assert_success(FLASH_Queue_end());

    const Dense result = contents(H);
    static double complex kept[2][16 * TEST_BLOCK * TEST_BLOCK];

    assert_true(norm(result) < 0x1p50);
    memcpy(kept[queued], result.at, sizeof kept[0]);
    FLASH_Obj_free(&H);
    trial_end(&trial);
    return (Dense){n, n, kept[queued]};
}

static void random_operations_match_sequential_order(void **state)
{
    use_machine(state);
    for (uint64_t seed = 0; seed < 30; seed++) {
        const Dense expected = after_random_operations(seed, false);

        assert_same(after_random_operations(seed, true), expected);
    }
    assert_machine_was_used(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_any_number_of_workers),
        cmocka_unit_test(on_one_to_eight_devices),
        cmocka_unit_test(with_a_cache_of_three_blocks),
        cmocka_unit_test(under_every_policy),
        cmocka_unit_test(past_the_window_on_devices),
        cmocka_unit_test(the_first_failure_wins_and_other_work_goes_on),
        cmocka_unit_test(rounding_does_not_depend_on_the_threads),
        ON_EVERY_MACHINE(random_operations_match_sequential_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
