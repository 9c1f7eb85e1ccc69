/* The benchmark must catch an implementation that is wrong, in every operation and type. */
#include "support/testing.h"

#include "base/elements.h"
#include "base/noise.h"
#include "bench/input_cache.h"

static bool uses_model_time;
static double model_time;

#define FLA_Clock() (uses_model_time ? model_time : FLA_Clock())
#include "bench/timing.c" /* NOLINT(bugprone-suspicious-include): to replace its clock */
#undef FLA_Clock

enum {
    ORDER = 12
};

/* The last row's first element is used in every structure, if the triangle is the lower. */
static void perturb(Tile X, double change)
{
    const Scalar right = tile_get(X, X.m - 1, 0);

    tile_put(X, X.m - 1, 0, (Scalar){right.real + change, right.imag});
}

static InputCache cache;

static void open_cache(const Gpu *gpu)
{
    cache = (InputCache){.memory = &pageable_memory, .gpu = gpu};
    assert_success(input_cache_open(&cache).code);
}

static Workload batch_of(const Operation *operation, FLA_Datatype type, dim_t n, dim_t members)
{
    const Case asked = {.type = type,
                        .side = FLA_LEFT,
                        .uplo = FLA_LOWER_TRIANGULAR,
                        .trans = FLA_NO_TRANSPOSE,
                        .diag = FLA_NONUNIT_DIAG,
                        .n = n,
                        .bandwidth = 3,
                        .batch = members};
    Workload workload;

    assert_success(
        input_cache_workload(&cache, operation, complete_case(operation, asked), &workload).code);
    return workload;
}

static Workload workload_of(const Operation *operation, FLA_Datatype type, dim_t n)
{
    return batch_of(operation, type, n, 0);
}

static bool is_accepted(const Workload *workload)
{
    double error = 0;

    assert_success(backward_error(workload, workload->X, &error).code);
    return error <= tolerated_error(workload);
}

static void check_acceptance(const Workload *workload, dim_t member)
{
    const double changes[] = {is_single(workload->args.type) ? 1e-2 : 1e-10, 1e30, INFINITY, NAN};

    assert_success(workload_reset(workload, 1).code);
    assert_false(is_accepted(workload));
    assert_success(openblas_implementation.prepare(workload).code);
    for (size_t k = 0; k < COUNT(changes); k++) {
        assert_success(workload_reset(workload, 1).code);
        assert_success(openblas_implementation.start_burst(workload, 1).code);
        assert_success(openblas_implementation.run(workload, workload->X.memory).code);
        assert_true(is_accepted(workload));
        perturb(member_of(workload->X, member), changes[k]);
        assert_false(is_accepted(workload));
    }
}

TEST(rejects_no_work_and_one_wrong_element)
{
    for (const Operation *operation = operations; operation->name; operation++) {
        for (size_t t = 0; t < COUNT(all_types); t++) {
            open_cache(NULL);

            Workload workload = workload_of(operation, all_types[t], ORDER);

            for (unsigned k = 0; k < method_count(operation); k++) {
                workload.method = method_of(operation, k);
                check_acceptance(&workload, 0);
            }
            assert_success(input_cache_close(&cache).code);
        }
    }
}

/* A high power of a random triangle, whose inverse by substitution is good on one side only. */
static void make_ill_conditioned(Tile A)
{
    tile_fill(everything, zero, A);
    tile_fill(main_diagonal, one, A);
    for (unsigned power = 0; power < 12; power++) {
        for (dim_t i = 0; i < ORDER; i++) {
            for (dim_t j = 0; j <= i; j++) {
                double sum = 0;

                for (dim_t k = j; k <= i; k++)
                    sum += tile_get(A, i, k).real * uniform(0, k * ORDER + j);
                tile_put(A, i, j, (Scalar){sum, 0});
            }
        }
    }
}

TEST(each_method_is_checked_on_the_side_that_it_bounds)
{
    open_cache(NULL);

    Workload workload = workload_of(operation_named("trinv"), FLA_DOUBLE, ORDER);
    unsigned one_sided = 0;

    make_ill_conditioned(workload.A);
    for (unsigned k = 1; k < method_count(workload.operation); k++) {
        workload.method = method_of(workload.operation, k);
        assert_success(workload_reset(&workload, 1).code);
        assert_success(openblas_implementation.prepare(&workload).code);
        assert_success(openblas_implementation.start_burst(&workload, 1).code);
        assert_success(openblas_implementation.run(&workload, workload.X.memory).code);
        assert_true(is_accepted(&workload));
        workload.method.equation = workload.method.equation[0] == 'A' ? "X A = I" : "A X = I";
        one_sided += !is_accepted(&workload);
    }
    assert_true(one_sided > 0);
    assert_success(input_cache_close(&cache).code);
}

/* Enough members for the inputs to repeat, and for the check to take several threads. */
TEST(rejects_one_wrong_member_wherever_it_stands)
{
    static const dim_t members[] = {0, 1008, 1009, 1500, 2499};

    open_cache(NULL);
    for (const Operation *operation = operations; operation->name; operation++) {
        for (size_t k = 0; k < COUNT(members) && operation->call_batch; k++) {
            const Workload workload = batch_of(operation, all_types[k % COUNT(all_types)], 8, 2500);

            check_acceptance(&workload, members[k]);
        }
    }
    assert_success(input_cache_close(&cache).code);
}

/* In either form, and also in a member whose factors have the bits of an earlier one's. */
TEST(rejects_a_wrong_pivot_or_reflector)
{
    static const struct {
        const char *name;
        dim_t members;
        double change;
    } cases[] = {{"lu", 0, -1}, {"lu", 0, ORDER}, {"lu", 1100, 1}, {"qr", 0, 1e-10}};

    open_cache(NULL);
    for (size_t k = 0; k < 2 * COUNT(cases); k++) {
        const Implementation *factors = k % 2 ? &triflame_implementation : &openblas_implementation;
        Workload workload =
            batch_of(operation_named(cases[k / 2].name), FLA_DOUBLE, ORDER, cases[k / 2].members);

        workload.has_native_forms = factors->has_native_forms;
        assert_success(workload_reset(&workload, 1).code);
        assert_success(factors->prepare(&workload).code);
        assert_success(factors->run(&workload, workload.X.memory).code);
        assert_success(factors->finish(&workload).code);
        assert_true(is_accepted(&workload));

        const Tile last =
            member_of(auxiliary_of(&workload, workload.X.memory), members_of(workload.args) - 1);

        perturb(tile_part(last, 0, 0, 1, 1), cases[k / 2].change);
        assert_false(is_accepted(&workload));
    }
    assert_success(input_cache_close(&cache).code);
}

TEST(the_matrix_for_lu_needs_its_rows_swapped)
{
    const dim_t order = 200;
    dim_t swaps = 0;

    open_cache(NULL);

    const Workload workload = workload_of(operation_named("lu"), FLA_DOUBLE, order);
    const int *pivots = auxiliary_of(&workload, workload.X.memory).memory;

    assert_true(time_implementations(&(Implementations){{&triflame_implementation}, .count = 1},
                                     &workload, 1)
                    .timings[0]
                    .is_right);
    for (dim_t i = 0; i < order; i++)
        swaps += pivots[i] > 0;
    assert_true(swaps > order * 3 / 4);
    assert_success(input_cache_close(&cache).code);
}

TEST(rejects_the_right_result_of_another_member)
{
    open_cache(NULL);
    for (dim_t distance = 1; distance <= 1024; distance *= 2) {
        const Workload workload = batch_of(operation_named("chol"), FLA_FLOAT, 2, 1100);

        assert_success(workload_reset(&workload, 1).code);
        assert_success(openblas_implementation.prepare(&workload).code);
        assert_success(openblas_implementation.run(&workload, workload.X.memory).code);
        tile_copy(everything, workload.X, member_of(workload.X, distance));
        assert_false(is_accepted(&workload));
    }
    assert_success(input_cache_close(&cache).code);
}

static FLA_Error forget_the_last_status(const Case *args, const BatchOperands *on)
{
    const FLA_Error before = on->statuses[on->X.count - 1];
    const FLA_Error code = FLA_Chol_batch(args->uplo, on->X, on->statuses);

    on->statuses[on->X.count - 1] = before;
    return code;
}

TEST(a_status_that_is_not_set_is_a_failure)
{
    Operation forgetful = *operation_named("chol");

    forgetful.call_batch = forget_the_last_status;
    open_cache(NULL);

    const Workload workload = batch_of(&forgetful, FLA_DOUBLE, 3, 5);
    const Comparison comparison = time_implementations(
        &(Implementations){{&triflame_implementation, &loop_implementation}, .count = 2}, &workload,
        1);

    assert_string_equal(comparison.timings[0].status.cause, "the status of a member was not set");
    assert_false(comparison.timings[0].is_right);
    assert_true(comparison.timings[1].is_right);
    assert_success(input_cache_close(&cache).code);
}

static bool other_ran;

static Status run_reliably(const Workload *workload, void *x)
{
    other_ran = true;
    return openblas_implementation.run(workload, x);
}

/* Right but for its third turn, and then only in the second result of a burst. */
static Status run_unreliably(const Workload *workload, void *x)
{
    static unsigned turn;
    const Status status = openblas_implementation.run(workload, x);
    const Tile second = workload_result(workload, 1);

    turn += other_ran;
    other_ran = false;
    if (turn == 3 && x == tile_address(second))
        perturb(second, NAN);
    return status;
}

TEST(one_bad_turn_makes_the_result_wrong)
{
    const Implementation reliable = {.prepare = openblas_implementation.prepare,
                                     .run = run_reliably};
    const Implementation unreliable = {.prepare = openblas_implementation.prepare,
                                       .run = run_unreliably};

    open_cache(NULL);

    const Workload workload = workload_of(operation_named("trsm"), FLA_DOUBLE, ORDER);
    const Comparison comparison = time_implementations(
        &(Implementations){{&reliable, &unreliable}, .count = 2}, &workload, 3);

    assert_true(comparison.timings[0].is_right);
    assert_false(comparison.timings[1].is_right);
    assert_success(input_cache_close(&cache).code);
}

static Status copy_on_host(void *to, const void *from, size_t bytes)
{
    memmove(to, from, bytes);
    return status_ok;
}

static Status do_nothing(void)
{
    return status_ok;
}

static Status start_on_host(void **stream, size_t *free_bytes)
{
    *stream = NULL;
    *free_bytes = 15 * sizeof(double[ORDER][ORDER]); /* the inputs may take a third */
    return status_ok;
}

static Status fill_on_host(void *memory, size_t bytes)
{
    memset(memory, 0xff, bytes);
    return status_ok;
}

static Status refuse_to_pin(void *memory, size_t bytes)
{
    (void)memory, (void)bytes;
    return out_of_memory;
}

static const Gpu host_gpu = {start_on_host, do_nothing, &pageable_memory, copy_on_host,
                             fill_on_host,  do_nothing, refuse_to_pin,    NULL};

static unsigned slow_calls;

/* Call k takes k seconds. */
static Status run_slowly_and_wrongly(const Workload *workload, void *x)
{
    const Status status = openblas_implementation.run(workload, x);

    model_time += ++slow_calls;
    perturb(workload->X, 1);
    return status;
}

static void assert_turns(double flops, unsigned repeats, unsigned untimed)
{
    const Implementation slow = {.prepare = openblas_implementation.prepare,
                                 .run = run_slowly_and_wrongly};

    open_cache(&host_gpu);

    Workload workload = workload_of(operation_named("trsm"), FLA_DOUBLE, ORDER);
    Operation operation = *workload.operation;

    operation.flops *= flops / workload_flops(&workload);
    workload.operation = &operation;
    slow_calls = 0;
    model_time = 0;
    workload.result_count = 1;
    uses_model_time = true;

    const Comparison comparison = time_implementations(
        &(Implementations){{&slow, &openblas_implementation}, .count = 2}, &workload, repeats);

    uses_model_time = false;
    assert_int_equal(slow_calls, untimed + repeats);
    assert_true(comparison.timings[0].seconds == untimed + (1 + repeats) / 2.0);
    assert_false(comparison.timings[0].is_right);
    assert_true(comparison.timings[1].is_right);
    assert_success(input_cache_close(&cache).code);
}

TEST(on_a_device_only_huge_calls_have_no_warm_up)
{
    for (unsigned repeats = 1; repeats <= 3; repeats++) {
        assert_turns(0.9e14, repeats, 1);
        assert_turns(1.1e14, repeats, 0);
    }
}

/* A member takes a microsecond. */
static Status run_steadily(const Workload *workload, void *x)
{
    model_time += 1e-6 * (double)workload->args.batch;
    return openblas_implementation.run(workload, x);
}

static Status run_a_part(const Workload *workload, void *x)
{
    assert_int_equal(workload->args.batch, 10);
    return run_steadily(workload, x);
}

TEST(on_a_device_a_part_of_a_batch_stands_for_the_whole)
{
    const Implementation whole = {.prepare = openblas_implementation.prepare, .run = run_steadily};
    const Implementation part = {
        .prepare = whole.prepare, .run = run_a_part, .most_device_members = 10};

    open_cache(&host_gpu);
    uses_model_time = true;
    for (const Operation *operation = operations; operation->name; operation++) {
        for (unsigned k = 0; k < 2 && operation->call_batch; k++) {
            const Workload workload = batch_of(operation, FLA_COMPLEX, 3, 2100);
            const Timing timing =
                time_implementations(&(Implementations){{k ? &part : &whole}, .count = 1},
                                     &workload, 1)
                    .timings[0];

            assert_true(timing.is_right);
            assert_true(fabs(timing.seconds - 2100e-6) < 1e-9);
        }
    }
    uses_model_time = false;
    assert_success(input_cache_close(&cache).code);
}

/* What each of trinv's three methods does, and how often it has been called. */
static struct {
    double seconds, first_call_seconds;
    bool is_wrong, lacks_memory;
    unsigned calls;
} models[3];

static unsigned method_index(const Workload *workload)
{
    unsigned k = 0;

    while (strcmp(method_of(workload->operation, k).name, workload->method.name) != 0)
        k++;
    return k;
}

static Status run_as_modelled(const Workload *workload, void *x)
{
    const unsigned k = method_index(workload);
    const Status status = openblas_implementation.run(workload, x);

    model_time += models[k].seconds + (models[k].calls++ == 0 ? models[k].first_call_seconds : 0);
    if (models[k].is_wrong)
        perturb(workload->X, 1);
    return models[k].lacks_memory ? out_of_memory : status;
}

static void set_models(double trtri, double trsm, double trsm_right)
{
    memset(models, 0, sizeof models);
    models[0].seconds = trtri;
    models[1].seconds = trsm;
    models[2].seconds = trsm_right;
}

/* Five turns. A peer that loads its code lazily is a card's, with or without copies. */
static Timing time_models(const Gpu *gpu, bool is_lazy, const char *methods)
{
    Implementation peer = openblas_implementation;

    peer.run = run_as_modelled;
    peer.loads_code_lazily = is_lazy;
    open_cache(gpu);

    Workload workload = workload_of(operation_named("trinv"), FLA_DOUBLE, ORDER);

    workload.result_count = 1;
    model_time = 0;
    uses_model_time = true;

    const Timing timing =
        time_implementations(&(Implementations){{&peer}, 1, methods}, &workload, 5).timings[0];

    uses_model_time = false;
    assert_success(input_cache_close(&cache).code);
    return timing;
}

static void assert_timed(Timing timing, const char *method, double seconds)
{
    assert_true(timing.is_right);
    assert_string_equal(timing.method, method);
    assert_true(fabs(timing.seconds - seconds) < 1e-9);
}

TEST(a_peer_is_timed_with_its_fastest_method)
{
    for (unsigned k = 0; k < 2; k++) {
        const Gpu *gpu = k ? &host_gpu : NULL;

        set_models(0.01, 0.03, 0.02);
        assert_timed(time_models(gpu, true, NULL), "trtri", 0.01);
        assert_timed(time_models(gpu, true, "trsm,trsm-right"), "trsm-right", 0.02);
        assert_timed(time_models(gpu, true, "potri"), "trtri", 0.01);
        set_models(0.02, 0.05, 0.01);
        assert_timed(time_models(gpu, true, NULL), "trsm-right", 0.01);
        set_models(0.03, 0.01, 0.02);
        models[1].first_call_seconds = 5;
        assert_timed(time_models(gpu, true, NULL), "trsm", 0.01);
    }
}

TEST(a_method_that_is_wrong_or_fails_is_left_out_and_named)
{
    for (unsigned k = 0; k < 4; k++) {
        const Gpu *gpu = k / 2 ? &host_gpu : NULL;

        set_models(0.03, 0.01, 0.02);
        *(k % 2 ? &models[1].is_wrong : &models[1].lacks_memory) = true;

        const Timing timing = time_models(gpu, false, NULL);

        assert_timed(timing, "trsm-right", 0.02);
        assert_string_equal(timing.rejected_method, "trsm");
        assert_int_equal(timing.rejection.code, k % 2 ? FLA_SUCCESS : FLA_OUT_OF_MEMORY);
        models[0].is_wrong = models[2].is_wrong = true;
        assert_false(time_models(gpu, false, NULL).is_right);
    }
}

TEST(a_long_row_tries_a_slower_method_once)
{
    set_models(1, 3, 3);
    assert_timed(time_models(NULL, false, NULL), "trtri", 1);
    assert_int_equal(models[0].calls, 1 + 5);
    assert_int_equal(models[1].calls, 1);
    assert_int_equal(models[2].calls, 0);
}

TEST(on_a_device_inputs_are_kept_within_a_budget)
{
    const Implementations openblas = {{&openblas_implementation}, .count = 1};

    open_cache(&host_gpu);
    for (dim_t n = ORDER; n < ORDER + 4; n++) {
        for (const Operation *operation = operations; operation->name; operation++) {
            const Workload workload = workload_of(operation, FLA_DOUBLE, n);

            assert_true(time_implementations(&openblas, &workload, 2).timings[0].is_right);
        }
    }

    /* A mark in the cached A shows whether it has been made again. */
    const Operation *trinv = operation_named("trinv");

    tile_put(workload_of(trinv, FLA_DOUBLE, ORDER).A, 0, 0, minus_one);
    workload_of(trinv, FLA_DOUBLE, ORDER + 1);
    assert_true(tile_get(workload_of(trinv, FLA_DOUBLE, ORDER).A, 0, 0).real == -1);
    workload_of(trinv, FLA_DOUBLE, 3UL * ORDER);
    assert_true(tile_get(workload_of(trinv, FLA_DOUBLE, ORDER).A, 0, 0).real >= 2);
    assert_success(input_cache_close(&cache).code);
}

static int load_openblas(void **state)
{
    (void)state;
    assert_success(blas_library_load(&blas_libraries[0], OPENBLAS_LIBRARY).code);
    blas_library_start(&blas_libraries[0]);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rejects_no_work_and_one_wrong_element),
        cmocka_unit_test(rejects_one_wrong_member_wherever_it_stands),
        cmocka_unit_test(rejects_a_wrong_pivot_or_reflector),
        cmocka_unit_test(the_matrix_for_lu_needs_its_rows_swapped),
        cmocka_unit_test(rejects_the_right_result_of_another_member),
        cmocka_unit_test(a_status_that_is_not_set_is_a_failure),
        cmocka_unit_test(on_a_device_a_part_of_a_batch_stands_for_the_whole),
        cmocka_unit_test(a_peer_is_timed_with_its_fastest_method),
        cmocka_unit_test(a_method_that_is_wrong_or_fails_is_left_out_and_named),
        cmocka_unit_test(a_long_row_tries_a_slower_method_once),
        cmocka_unit_test(each_method_is_checked_on_the_side_that_it_bounds),
        cmocka_unit_test(one_bad_turn_makes_the_result_wrong),
        cmocka_unit_test(on_a_device_inputs_are_kept_within_a_budget),
        cmocka_unit_test(on_a_device_only_huge_calls_have_no_warm_up),
    };

    return cmocka_run_group_tests(tests, load_openblas, NULL);
}
