/*
 * Each allocation, thread, copy and kernel of each call fails in turn. The call must say so or give
 * the right result, leak nothing, and work when it is made again.
 */
#include "base/object.h"
#include "support/device.h"
#include "support/machines.h"
#include "support/operands.h"
#include "support/shortage.h"

#define TYPE    FLA_DOUBLE_COMPLEX
#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define BAR     FLA_CONJ_NO_TRANSPOSE /* which BLAS lacks, so that a kernel needs workspace */

enum {
    ORDER = TEST_BLOCK + 2
};

/* A is positive definite. The calls write to B, of which x and y are two rows if it is flat. */
typedef struct Operands {
    FLA_Obj A, B, x, y, number;
} Operands;

typedef FLA_Error Call(Operands o);

static FLA_Error solve(Operands o)
{
    return FLA_Trsm(FLA_LEFT, LOWER, BAR, NONUNIT, FLA_TWO, o.A, o.B);
}

static FLA_Error solve_band(Operands o)
{
    return FLA_Tbsv(LOWER, BAR, FLA_UNIT_DIAG, o.A, o.B);
}

static FLA_Error invert(Operands o)
{
    return FLA_SPDinv(LOWER, o.B);
}

static FLA_Error invert_by_lu(Operands o)
{
    int pivots[ORDER];
    const FLA_Obj p = object_over(tile_packed(FLA_INT, ORDER, 1, pivots), &(Base){0});
    const FLA_Error status = FLA_LU_piv(o.B, p);

    return status == FLA_SUCCESS ? FLA_LU_piv_inv(o.B, p) : status;
}

static FLA_Error split_panel(Operands o)
{
    return FLA_QR_panel_split(o.A, o.B);
}

static FLA_Error use_a_region(Operands o)
{
    FLASH_Queue_begin();
    FLASH_Chol(LOWER, o.A);
    FLASH_Trmm(FLA_RIGHT, LOWER, BAR, NONUNIT, FLA_ONE_HALF, o.A, o.B);
    FLASH_Axpy(FLA_TWO, o.A, o.B);
    return FLASH_Queue_end();
}

static FLA_Error solve_directly(Operands o)
{
    return FLA_Trsm_external(FLA_LEFT, LOWER, BAR, NONUNIT, FLA_TWO, o.A, o.B);
}

static FLA_Error multiply_directly(Operands o)
{
    return FLA_Gemm_external(BAR, BAR, FLA_ONE, o.A, o.A, FLA_TWO, o.B);
}

static FLA_Error copy_onto_itself(Operands o)
{
    return FLA_Copyt(FLA_TRANSPOSE, o.B, o.B);
}

static FLA_Error copy_through_new_objects(Operands o)
{
    FLA_Obj H = {0};
    FLA_Obj F = {0};
    FLA_Error status = FLASH_Obj_create_hier_copy_of_flat(o.A, 2, (dim_t[]){2, 3}, &H);

    if (status != FLA_SUCCESS)
        return status;
    status = FLASH_Obj_create_flat_copy_of_hier(H, &F);
    FLASH_Obj_free(&H);
    if (status != FLA_SUCCESS)
        return status;
    status = FLA_Copy_external(F, o.B);
    FLA_Obj_free(&F);
    return status;
}

static FLA_Error measure(Operands o)
{
    return FLA_Norm1(o.A, o.number);
}

static FLA_Error multiply_vector(Operands o)
{
    return FLA_Trmvsx(LOWER, BAR, NONUNIT, FLA_TWO, o.A, o.x, FLA_ONE, o.y);
}

static FLA_Error multiply_conjugate_vector(Operands o)
{
    return FLA_Gemvc(FLA_TRANSPOSE, FLA_CONJUGATE, FLA_TWO, o.A, o.x, FLA_ONE, o.y);
}

static FLA_Error update_by_rank_one(Operands o)
{
    return FLA_Herc(LOWER, FLA_CONJUGATE, FLA_TWO, o.x, o.A);
}

static Call *const queued_calls[] = {solve,        solve_band,  invert,
                                     invert_by_lu, split_panel, use_a_region};
static Call *const direct_calls[] = {
    solve_directly, multiply_directly, copy_onto_itself,          copy_through_new_objects,
    measure,        multiply_vector,   multiply_conjugate_vector, update_by_rank_one};

typedef struct Experiment {
    void **machine;
    Call *call;
    double complex expected[2][ORDER * ORDER]; /* A and B */
} Experiment;

static Operands operands_for(Trial *trial, Call *call)
{
    *trial = trial_begin(TYPE, call == use_a_region ? FORM_BLOCKS : FORM_FLAT, 1);

    Operands o = {.A = operand(trial, random_positive_definite(TYPE, ORDER, &trial->seed)),
                  .B = operand(trial, random_positive_definite(TYPE, ORDER, &trial->seed))};
    FLA_Obj rest;

    FLA_Part_2x1(o.B, &o.x, &rest, 1, FLA_TOP);
    FLA_Part_2x1(rest, &o.y, &rest, 1, FLA_TOP);
    FLA_Part_1x2(o.x, &o.number, &rest, 1, FLA_LEFT);
    return o;
}

static Experiment experiment_with(void **machine, Call *call)
{
    Experiment experiment = {.machine = machine, .call = call};
    Trial trial;
    const Operands o = operands_for(&trial, call);

    use_machine(machine);
    assert_success(call(o));
    memcpy(experiment.expected[0], contents(o.A).at, sizeof experiment.expected[0]);
    memcpy(experiment.expected[1], contents(o.B).at, sizeof experiment.expected[1]);
    trial_end(&trial);
    return experiment;
}

/* A task that falls back to the CPU may round differently. */
static void assert_as_expected(Experiment *experiment, Operands o)
{
    for (int k = 0; k < 2; k++) {
        const Dense expected = {ORDER, ORDER, experiment->expected[k]};

        assert_small(TYPE, combined(1, contents(k ? o.B : o.A), -1, expected),
                     ORDER * norm(expected));
    }
}

static void assert_works(Experiment *experiment)
{
    Trial trial;
    const Operands o = operands_for(&trial, experiment->call);

    assert_success(experiment->call(o));
    assert_as_expected(experiment, o);
    trial_end(&trial);
}

static void assert_device_is_clean(void)
{
    FLA_Finalize();
    assert_true(test_device_counts().leaks == 0 && test_device_counts().held == 0);
}

static void try_short_of_memory(void *context)
{
    Experiment *experiment = context;
    Trial trial;
    const Operands o = operands_for(&trial, experiment->call);

    use_machine(experiment->machine);
    capture_messages();
    shortage_begin();
    const FLA_Error status = experiment->call(o);
    shortage_end();

    assert_int_equal(captured_count() > 0, status != FLA_SUCCESS);
    FLA_Error_handler_set(NULL, NULL);
    if (status == FLA_SUCCESS)
        assert_as_expected(experiment, o);
    else if (status == FLA_DEVICE_UNAVAILABLE)
        use_machine(experiment->machine); /* a device gets one chance to start */
    else
        assert_status(status, FLA_OUT_OF_MEMORY);
    assert_true(status == FLA_SUCCESS || shortage_has_struck());
    trial_end(&trial);
    assert_works(experiment);
    assert_device_is_clean();
}

static void fail_allocations_of(void **machine, Call *const calls[], size_t count)
{
    for (size_t k = 0; k < count; k++) {
        Experiment experiment = experiment_with(machine, calls[k]);

        describe_case("call %zu", k);
        assert_true(for_each_failed_allocation(try_short_of_memory, &experiment) > 0);
    }
}

static void a_graph_may_lack_memory_or_threads(void **state)
{
    fail_allocations_of(state, queued_calls, COUNT(queued_calls));
}

static void a_direct_call_may_lack_memory(void **state)
{
    fail_allocations_of(state, direct_calls, COUNT(direct_calls));
}

/* Returns whether the call got as far as the fault. */
static bool try_device_fault(Experiment *experiment, Fault fault, long nth)
{
    const unsigned long before = test_device_counts().injected;
    Trial trial;
    const Operands o = operands_for(&trial, experiment->call);

    capture_messages();
    test_device_inject(fault, nth);

    const FLA_Error status = experiment->call(o);

    test_device_inject(fault, 0);

    const bool has_struck = test_device_counts().injected > before;

    if (has_struck && fault != FAULT_ALLOCATE) {
        assert_status(status, fault == FAULT_WORKSPACE ? FLA_OUT_OF_MEMORY : FLA_DEVICE_FAILURE);
        assert_one_message(status, "is undefined");
    } else {
        assert_success(status);
        assert_as_expected(experiment, o);
    }
    trial_end(&trial);
    assert_works(experiment);
    return has_struck;
}

static void any_step_on_a_device_may_fail(void **state)
{
    long strikes[FAULT_KINDS] = {0};

    for (size_t k = 0; k < COUNT(queued_calls); k++) {
        Experiment experiment = experiment_with(state, queued_calls[k]);

        for (Fault fault = FAULT_ALLOCATE; fault < FAULT_KINDS; fault++) {
            describe_case("call %zu, fault %d", k, fault);
            for (long nth = 1; try_device_fault(&experiment, fault, nth); nth++)
                strikes[fault]++;
        }
        assert_device_is_clean();
    }
    FLA_Error_handler_set(NULL, NULL);
    for (Fault fault = FAULT_ALLOCATE; fault < FAULT_KINDS; fault++)
        assert_true(strikes[fault] > 0);
}

/* Each product packs its operands, so that the cache must leave some memory to the kernels. */
static void a_crowded_card_shrinks_its_cache_or_leaves_the_work(void **state)
{
    const dim_t n = 3 * (dim_t)TEST_BLOCK;
    const size_t block = sizeof(dcomplex) * TEST_BLOCK * TEST_BLOCK;

    for (size_t blocks = 0; blocks <= 24; blocks++) {
        Trial trial = trial_begin(TYPE, FORM_FLAT, 1);
        const Dense a = random_matrix(TYPE, n, n, &trial.seed);
        const FLA_Obj A = operand(&trial, a);
        const FLA_Obj C = operand(&trial, a);

        use_machine(state);
        test_device_crowd(blocks * block);
        assert_success(FLA_Gemm(BAR, BAR, FLA_ONE, A, A, FLA_ZERO, C));
        assert_small(TYPE, combined(1, contents(C), -1, times(op(BAR, a), op(BAR, a))),
                     norm(a) * norm(a));
        assert_true(blocks > 0 || device_totals().tasks == 0);
        assert_true(blocks < 24 || device_totals().evictions > 0);
        trial_end(&trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(a_direct_call_may_lack_memory, the_cpu),
        ON_MACHINE(a_graph_may_lack_memory_or_threads, the_cpu),
        ON_MACHINE(a_graph_may_lack_memory_or_threads, one_test_device),
        ON_MACHINE(a_crowded_card_shrinks_its_cache_or_leaves_the_work, one_test_device),
        ON_MACHINE(any_step_on_a_device_may_fail, one_test_device),
        ON_MACHINE(any_step_on_a_device_may_fail, three_cramped_test_devices),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
