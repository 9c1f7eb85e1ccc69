/* The benchmark must catch a contender that is wrong, in every operation and type. */
#include "support/testing.h"

#include "base/elements.h"

/* Tests link the library, not the command. NOLINTBEGIN(bugprone-suspicious-include) */
#include "bench/openblas.c"
#include "bench/operations.c"
#include "bench/quiet.c"
#include "bench/race.c"
#include "bench/residual.c"
#include "bench/stripes.c"
#include "bench/workload.c"

static double model_time;

#define FLA_Clock() model_time
#include "bench/device_race.c"
#undef FLA_Clock
/* NOLINTEND(bugprone-suspicious-include) */

enum {
    ORDER = 12
};

/* The last row's first element is used in every structure, if the triangle is the lower. */
static void spoil(Tile X, double blemish)
{
    const Scalar right = tile_get(X, X.m - 1, 0);

    tile_put(X, X.m - 1, 0, (Scalar){right.real + blemish, right.imag});
}

static Workload small_workload(OperationIndex index, FLA_Datatype type)
{
    const Case asked = {.type = type,
                        .side = FLA_LEFT,
                        .uplo = FLA_LOWER_TRIANGULAR,
                        .trans = FLA_NO_TRANSPOSE,
                        .diag = FLA_NONUNIT_DIAG,
                        .n = ORDER,
                        .bandwidth = 3};
    Workload workload;

    assert_success(openblas_load().code);
    assert_success(workload_create(index, asked, NULL, &pageable_memory, &workload).code);
    return workload;
}

static bool is_accepted(const Workload *workload)
{
    double error = 0;

    assert_success(backward_error(workload, workload->X, &error).code);
    return error <= tolerated_error(workload);
}

static void check_verdicts(const Workload *workload)
{
    const double blemishes[] = {is_single(workload->is.type) ? 1e-2 : 1e-10, 1e30, INFINITY, NAN};

    workload_reset(workload);
    assert_false(is_accepted(workload));
    assert_success(openblas_contender.prepare(workload).code);
    for (size_t k = 0; k < COUNT(blemishes); k++) {
        workload_reset(workload);
        assert_success(openblas_contender.solve(workload, workload->X.memory).code);
        assert_true(is_accepted(workload));
        spoil(workload->X, blemishes[k]);
        assert_false(is_accepted(workload));
    }
}

TEST(rejects_no_work_and_one_wrong_element)
{
    for (OperationIndex index = 0; index < OPERATIONS; index++) {
        for (size_t t = 0; t < COUNT(all_types); t++) {
            Workload workload = small_workload(index, all_types[t]);

            check_verdicts(&workload);
            assert_success(workload_free(&workload).code);
        }
    }
}

static bool rival_ran;

static Status solve_as_rival(const Workload *workload, void *x)
{
    rival_ran = true;
    return openblas_contender.solve(workload, x);
}

/* Right but for its third turn, and then only in the second result of a batch. */
static Status solve_unreliably(const Workload *workload, void *x)
{
    static unsigned turn;
    const Status status = openblas_contender.solve(workload, x);
    const Tile second = workload_result(workload, 1);

    turn += rival_ran;
    rival_ran = false;
    if (turn == 3 && x == tile_address(second))
        spoil(second, NAN);
    return status;
}

TEST(one_bad_turn_spoils_the_score)
{
    const Contender rival = {.prepare = openblas_contender.prepare, .solve = solve_as_rival};
    const Contender unreliable = {.prepare = openblas_contender.prepare, .solve = solve_unreliably};
    Workload workload = small_workload(TRSM, FLA_DOUBLE);
    const Outcome outcome = race(&(Lineup){{&rival, &unreliable}, 2}, &workload, 3);

    assert_true(outcome.scores[0].is_right);
    assert_false(outcome.scores[1].is_right);
    assert_success(workload_free(&workload).code);
}

static Status copy_on_host(void *to, const void *from, size_t bytes)
{
    memmove(to, from, bytes);
    return status_ok;
}

static Status wait_for_nothing(void)
{
    return status_ok;
}

static unsigned slow_calls;

/* Call k takes k seconds. */
static Status solve_slowly_and_wrongly(const Workload *workload, void *x)
{
    const Status status = openblas_contender.solve(workload, x);

    model_time += ++slow_calls;
    spoil(workload->X, 1);
    return status;
}

static void assert_turns(double flops, unsigned repeats, unsigned untimed)
{
    const Contender slow = {.prepare = openblas_contender.prepare,
                            .solve = solve_slowly_and_wrongly};
    const Card card = {.copy = copy_on_host, .wait = wait_for_nothing};
    Workload workload = small_workload(TRSM, FLA_DOUBLE);
    Operation operation = *workload.operation;

    operation.flops *= flops / workload_flops(&workload);
    workload.operation = &operation;
    slow_calls = 0;
    workload.batch = 1;

    const Stock stock = {.card = &card, .on_device = workload, .on_host = workload};
    const Outcome outcome =
        race_on_device(&(Lineup){{&slow, &openblas_contender}, 2}, &stock, repeats);

    assert_int_equal(slow_calls, untimed + repeats);
    assert_true(outcome.scores[0].seconds == untimed + (1 + repeats) / 2.0);
    assert_false(outcome.scores[0].is_right);
    assert_true(outcome.scores[1].is_right);
    assert_success(workload_free(&workload).code);
}

TEST(on_a_device_only_huge_calls_have_no_warm_up)
{
    for (unsigned repeats = 1; repeats <= 3; repeats++) {
        assert_turns(0.9e14, repeats, 1);
        assert_turns(1.1e14, repeats, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rejects_no_work_and_one_wrong_element),
        cmocka_unit_test(one_bad_turn_spoils_the_score),
        cmocka_unit_test(on_a_device_only_huge_calls_have_no_warm_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
