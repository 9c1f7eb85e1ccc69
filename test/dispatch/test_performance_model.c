/* The choice between cores and devices. Times are told to the library, and none is measured. */
#include "dispatch/dispatch.h"
#include "dispatch/performance_model.h"
#include "lapack/lapack.h"
#include "support/inversion.h"
#include "support/machines.h"

static const Work middling = {.type = FLA_DOUBLE, .threads = 16, .flops = 1e9, .bytes = 1e7};
static const Work large = {.type = FLA_DOUBLE, .threads = 16, .flops = 1e12, .bytes = 1e9};

typedef struct Tally {
    unsigned at[PLACES];
    double cpu_share;
} Tally;

static void restart_on_auto(bool starts_devices)
{
    use_test_devices(1, "2", NULL);
    restart_with("2", NULL, "auto", NULL);
    if (starts_devices)
        assert_true(is_ok(start_devices()));
}

static Tally follow_prediction(Work work, Place guess, const double seconds[PLACES], unsigned calls)
{
    Tally tally = {{0}, 0};

    for (unsigned k = 0; k < calls; k++) {
        const Prediction prediction = predict(work, guess);

        tally.at[prediction.place]++;
        tally.cpu_share = fmax(tally.cpu_share, prediction.cpu_share);
        record_time(work, prediction.place, seconds[prediction.place]);
    }
    return tally;
}

TEST(a_call_that_pays_goes_to_the_devices_as_soon_as_they_have_started)
{
    restart_on_auto(false);
    record_time(large, ON_CORES, 0.25);
    assert_true(is_ok(start_devices()));
    assert_int_equal(predict(large, ON_DEVICES).place, ON_DEVICES);
    assert_int_equal(predict(large, ON_CORES).place, ON_CORES);
}

TEST(the_faster_place_wins_whatever_the_guess)
{
    for (unsigned k = 0; k < 4; k++) {
        const Place winner = k % 2;
        double seconds[PLACES] = {5e-3, 5e-3};

        seconds[winner] = 4e-3;
        restart_on_auto(true);
        assert_in_range(follow_prediction(middling, k / 2, seconds, 1000).at[winner], 985, 999);
    }
}

TEST(a_place_that_had_bad_runs_gets_another_chance)
{
    restart_on_auto(true);
    follow_prediction(middling, ON_DEVICES, (double[PLACES]){5e-3, 1e-2}, 10);
    assert_in_range(
        follow_prediction(middling, ON_DEVICES, (double[PLACES]){5e-3, 1e-3}, 200).at[ON_DEVICES],
        80, 199);
}

TEST(the_cores_are_not_tried_where_they_cannot_win)
{
    restart_on_auto(true);
    assert_int_equal(
        follow_prediction(large, ON_DEVICES, (double[PLACES]){2, 0.05}, 100).at[ON_DEVICES], 100);
}

TEST(places_of_like_speed_share_the_work_if_that_is_faster)
{
    for (unsigned helps = 0; helps < 2; helps++) {
        restart_on_auto(true);

        const Tally tally =
            follow_prediction(large, ON_DEVICES, (double[PLACES]){3, 2, helps ? 1.5 : 2.5}, 200);

        assert_true(tally.at[ON_BOTH] > 0 && tally.at[helps ? ON_BOTH : ON_DEVICES] > 180);
        assert_true(fabs(tally.cpu_share - 0.4) < 1e-9);
    }
}

TEST(kinds_of_problem_are_kept_apart)
{
    Work other = middling;

    restart_on_auto(true);
    follow_prediction(middling, ON_CORES, (double[PLACES]){5e-3, 1e-3}, 6);
    other.flops *= 1.01;
    assert_int_equal(predict(other, ON_CORES).place, ON_DEVICES);
    other.type = FLA_FLOAT;
    assert_int_equal(predict(other, ON_CORES).place, ON_CORES);
    assert_int_equal(predict(large, ON_CORES).place, ON_CORES);
}

TEST(a_program_that_has_computed_for_long_tries_a_device)
{
    Inversion a = inversion_create(200, TEST_BLOCK);

    restart_on_auto(false);
    record_time(large, ON_CORES, 1);
    for (unsigned call = 0; call < 1000 && device_totals().tasks == 0; call++) {
        inversion_reset(&a);
        assert_success(invert_flat(&a));
        assert_true(is_inverted(&a));
    }
    assert_true(device_totals().tasks > 0);
    inversion_free(&a);
}

static void the_cores_get_their_share_of_the_tasks(void **state)
{
    use_machine(state);

    const dim_t side = 16;
    Inversion a = inversion_create(side * TEST_BLOCK, TEST_BLOCK);
    Call call = {"test",
                 &graph_executor,
                 .uses_devices = true,
                 .status = status_ok,
                 .variants = &(Variants){0},
                 .cpu_share = 0.25};
    RuntimeInfo info;

    assert_true(is_ok(start_devices()));
    begin_call(&call, (Operands){1, &a.blocks, (FLASH_Access[]){READ_WRITE}});
    trinv(&call, FLA_NONUNIT_DIAG, a.blocks);
    assert_success(end_call(&call));
    assert_true(is_inverted(&a));
    get_runtime_info(&info);
    assert_in_range(info.cpu_tasks, inversion_tasks(side) / 5, inversion_tasks(side) * 3 / 10);
    inversion_free(&a);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_that_pays_goes_to_the_devices_as_soon_as_they_have_started),
        cmocka_unit_test(the_faster_place_wins_whatever_the_guess),
        cmocka_unit_test(a_place_that_had_bad_runs_gets_another_chance),
        cmocka_unit_test(the_cores_are_not_tried_where_they_cannot_win),
        cmocka_unit_test(places_of_like_speed_share_the_work_if_that_is_faster),
        cmocka_unit_test(kinds_of_problem_are_kept_apart),
        cmocka_unit_test(a_program_that_has_computed_for_long_tries_a_device),
        ON_MACHINE(the_cores_get_their_share_of_the_tasks, one_test_device),
        ON_MACHINE(the_cores_get_their_share_of_the_tasks, one_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
