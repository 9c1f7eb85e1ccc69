/* Variants that a program registers, on the public calls alone. */
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

#define CALL(trial, Op) ((trial)->form == FORM_FLAT ? FLA_##Op : FLASH_##Op)

static unsigned runs;

typedef struct Quarters {
    FLA_Obj A11, A12, A21, A22;
} Quarters;

static Quarters quarters_of(FLA_Obj A)
{
    const dim_t half = FLA_Obj_length(A) / 2;
    Quarters a;

    runs++;
    assert_true(half > 0);
    assert_success(FLA_Part_2x2(A, &a.A11, &a.A12, &a.A21, &a.A22, half, half, FLA_TL));
    return a;
}

static FLA_Error invert_by_halves(const FLASH_Variant_arguments *given)
{
    const Quarters a = quarters_of(given->A);
    const bool is_lower = given->uplo == LOWER;
    const FLA_Obj between = is_lower ? a.A21 : a.A12;

    assert_success(FLASH_Trsm(FLA_RIGHT, given->uplo, PLAIN, given->diag, FLA_MINUS_ONE,
                              is_lower ? a.A11 : a.A22, between));
    assert_success(FLASH_Trsm(FLA_LEFT, given->uplo, PLAIN, given->diag, FLA_ONE,
                              is_lower ? a.A22 : a.A11, between));
    assert_success(FLASH_Trinv(given->uplo, given->diag, a.A11));
    return FLASH_Trinv(given->uplo, given->diag, a.A22);
}

static bool waits_midway;

/* It leaves an upper triangle to the default. */
static FLA_Error factor_by_halves(const FLASH_Variant_arguments *given)
{
    const Quarters a = quarters_of(given->A);

    if (given->uplo != LOWER)
        return FLASH_Chol(given->uplo, given->A);
    assert_success(FLASH_Chol(LOWER, a.A11));
    if (waits_midway)
        FLA_Obj_wait(a.A11);
    assert_success(
        FLASH_Trsm(FLA_RIGHT, LOWER, FLA_CONJ_TRANSPOSE, NONUNIT, FLA_ONE, a.A11, a.A21));
    assert_success(FLASH_Herk(LOWER, PLAIN, FLA_MINUS_ONE, a.A21, FLA_ONE, a.A22));
    return FLASH_Chol(LOWER, a.A22);
}

/* The results are right only if it is told the case that the views stand for. */
static FLA_Error solve_as_told(const FLASH_Variant_arguments *given)
{
    runs++;
    return FLASH_Trsm(given->side, given->uplo, given->trans, given->diag, given->alpha, given->A,
                      given->B);
}

static FLA_Error multiply_as_told(const FLASH_Variant_arguments *given)
{
    runs++;
    return FLASH_Ttmm(given->uplo, given->A);
}

static FLA_Error give_up(const FLASH_Variant_arguments *given)
{
    (void)given;
    return FLA_INVALID_VALUE;
}

static const char *const operations[] = {"trinv", "chol", "ttmm", "trsm", "trsv"};

static int register_all(void **state)
{
    static const FLASH_Variant_function functions[] = {
        invert_by_halves, factor_by_halves, multiply_as_told, solve_as_told, solve_as_told};

    (void)state;
    for (size_t k = 0; k < COUNT(operations); k++)
        assert_success(FLASH_Queue_register_variant(operations[k], "mine", functions[k]));
    assert_success(FLASH_Queue_register_variant("chol", "gives_up", give_up));
    return 0;
}

static void choose_all(void)
{
    for (size_t k = 0; k < COUNT(operations); k++)
        assert_success(FLASH_Queue_set_variant(operations[k], "mine"));
}

static void assert_inverse(const Trial *trial, Dense A, Dense X)
{
    assert_small(trial->type, combined(1, times(X, A), -1, identity(A.m)),
                 (double)A.m * norm(A) * norm(X));
}

static void try_inverses(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense A = random_positive_definite(trial->type, n, &trial->seed);
    const FLA_Obj T = operand(trial, only_triangle(uplo, NONUNIT, A));
    const FLA_Obj S = operand(trial, only_triangle(uplo, NONUNIT, A));

    runs = 0;
    waits_midway = variant / 2 % 2;
    assert_success(CALL(trial, Trinv)(uplo, NONUNIT, T));
    assert_inverse(trial, as_triangle(uplo, NONUNIT, A), as_triangle(uplo, NONUNIT, contents(T)));
    assert_true(runs > 0);
    assert_success(CALL(trial, SPDinv)(uplo, S));
    assert_inverse(trial, A, as_hermitian(uplo, contents(S)));
}

static void try_solves(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const FLA_Side side = all_sides[variant / 2 % 2];
    const FLA_Trans trans = all_transes[variant / 4];
    const Dense stored = random_triangle(trial->type, uplo, NONUNIT, n, &trial->seed);
    const Dense A = op(trans, as_triangle(uplo, NONUNIT, stored));
    const Dense B = random_matrix(trial->type, n, n, &trial->seed);
    const Dense b = {n, 1, B.at};
    const FLA_Obj T = operand(trial, stored);
    const FLA_Obj X = operand(trial, B);
    const FLA_Obj x = vector_operand(trial, b);

    runs = 0;
    assert_success(CALL(trial, Trsm)(side, uplo, trans, NONUNIT, FLA_TWO, T, X));
    assert_small(trial->type, combined(1, times_on(side, A, contents(X)), -2, B),
                 norm(A) * norm(contents(X)));
    assert_success(CALL(trial, Trsv)(uplo, trans, NONUNIT, T, x));
    assert_small(trial->type, combined(1, times(A, vector_contents(x)), -1, b),
                 norm(A) * norm(vector_contents(x)));
    assert_true(runs > 1);
}

/* An external call has no blocks, and so no variants. */
static void for_each_blocked_form(void (*body)(Trial *trial, dim_t n, unsigned variant),
                                  unsigned variants, dim_t n)
{
    static const Form forms[] = {FORM_FLAT, FORM_BLOCKS, FORM_NESTED_BLOCKS};

    for (unsigned k = 0; k < 2 * COUNT(forms) * variants; k++) {
        Trial trial = trial_begin(all_types[(k + k / 12) % 4], forms[k % COUNT(forms)], k);

        describe_case("type %d, form %d, case %u", trial.type, trial.form, k);
        body(&trial, n, k / 6);
        trial_end(&trial);
    }
}

static void they_run_wherever_the_call_does(void **state)
{
    use_machine(state);
    choose_all();
    for_each_blocked_form(try_inverses, 4, 4 * TEST_BLOCK + 3);
    for_each_blocked_form(try_solves, 16, 2 * TEST_BLOCK + 1);
    assert_machine_was_used(state);
}

static void try_failure(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_positive_definite(trial->type, n, &trial->seed);
    const dim_t row = random_below(&trial->seed, n);
    const bool in_region = variant / 2 % 2;

    AT(A, row, row) = 0;
    waits_midway = variant % 2;

    const FLA_Obj object = operand(trial, A);

    if (in_region)
        FLASH_Queue_begin();

    const FLA_Error at_once = CALL(trial, Chol)(LOWER, object);
    const FLA_Error at_end = in_region ? FLASH_Queue_end() : FLA_SUCCESS;
    const bool is_left_to_region = in_region && trial->form != FORM_FLAT;

    assert_status(at_once, is_left_to_region ? FLA_SUCCESS : (FLA_Error)row);
    assert_status(at_end, is_left_to_region ? (FLA_Error)row : FLA_SUCCESS);
}

static void a_pivot_counts_in_the_whole_matrix(void **state)
{
    use_machine(state);
    choose_all();
    for_each_blocked_form(try_failure, 4, 4 * TEST_BLOCK + 3);
    assert_success(FLASH_Queue_disable());
    for_each_blocked_form(try_failure, 4, 4 * TEST_BLOCK + 3);
}

static void they_run_on_device_memory(void **state)
{
    const Program program = program_begin(state);
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const Dense A = random_positive_definite(trial.type, 37, &trial.seed);
    const Mirror X = random_mirror(&program, program.streams[0], &trial, A);

    choose_all();
    runs = 0;
    waits_midway = false;
    assert_success(FLA_SPDinv(LOWER, X.device));
    assert_true(runs > 2);
    bring_home(X);
    assert_inverse(&trial, A, as_hermitian(LOWER, contents(X.host)));
    free_mirrors(&X, 1);
    trial_end(&trial);
    program_end(&program);
}

/* On two blocks a side, the longest path is both solves and then an inverse. */
TEST(their_tasks_are_one_graph_and_are_counted)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);

    use_machine(&(void *){&the_cpu});

    const FLA_Obj A = operand(&trial, identity(2UL * TEST_BLOCK));

    assert_success(FLASH_Queue_set_variant("trinv", "mine"));
    FLASH_Queue_set_counting(TRUE);
    assert_success(FLA_Trinv(LOWER, NONUNIT, A));
    assert_true(FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, "trsm", FLASH_COUNT_ALL) == 2);
    assert_true(FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, NULL, FLASH_COUNT_ALL) == 4);
    assert_true(FLASH_Queue_get_counter(FLASH_COUNTER_CRITICAL_TASKS, NULL, FLASH_COUNT_ALL) == 3);
    assert_success(FLASH_Queue_set_variant("chol", "gives_up"));
    assert_refused(FLA_Chol(LOWER, A), FLA_INVALID_VALUE, "the variant's function");
    trial_end(&trial);
}

TEST(they_are_listed_and_outlast_the_settings)
{
    choose_all();
    assert_string_equal(FLASH_Queue_get_variant("chol"), "mine");
    FLA_Finalize();
    assert_string_equal(FLASH_Queue_get_variant("chol"), "right-looking");
    assert_string_equal(FLASH_Queue_get_variant_name("chol", 3), "mine");
    assert_string_equal(FLASH_Queue_get_variant_name("chol", 4), "gives_up");
    assert_null(FLASH_Queue_get_variant_name("chol", 5));
    assert_refused(FLASH_Queue_set_variant("trsv", "gives_up"), FLA_INVALID_VALUE,
                   "eager, lazy, mine");
}

TEST(a_bad_registration_is_refused)
{
    assert_refused(FLASH_Queue_register_variant("chol", "mine", give_up), FLA_INVALID_VALUE,
                   "taken");
    assert_refused(FLASH_Queue_register_variant("chol", "bordered", give_up), FLA_INVALID_VALUE,
                   "taken");
    assert_refused(FLASH_Queue_register_variant("chol", "a+b", give_up), FLA_INVALID_VALUE,
                   "letters");
    assert_refused(FLASH_Queue_register_variant("chol", "all", give_up), FLA_INVALID_VALUE,
                   "reserved");
    assert_refused(FLASH_Queue_register_variant("chol", NULL, give_up), FLA_NULL_POINTER, "name");
    assert_refused(FLASH_Queue_register_variant("chol", "new", NULL), FLA_NULL_POINTER, "function");
    assert_refused(FLASH_Queue_register_variant("gemm", "new", give_up), FLA_INVALID_VALUE,
                   "trinv");
    assert_null(FLASH_Queue_get_variant_name("chol", 5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_SIMULATED_MACHINES(they_run_wherever_the_call_does),
        ON_MACHINE(they_run_wherever_the_call_does, one_gpu),
        ON_SIMULATED_MACHINES(a_pivot_counts_in_the_whole_matrix),
        ON_BOTH_CARDS(they_run_on_device_memory),
        cmocka_unit_test(their_tasks_are_one_graph_and_are_counted),
        cmocka_unit_test(they_are_listed_and_outlast_the_settings),
        cmocka_unit_test(a_bad_registration_is_refused),
    };

    return cmocka_run_group_tests(tests, register_all, NULL);
}
