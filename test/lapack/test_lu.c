/* The LU factorization, its solves, its inverse and its pivots, on matrices in host memory. */
#include "support/lu_checks.h"
#include "support/machines.h"

#define CALL(trial, name) ((trial)->form < FORM_BLOCKS ? FLA_##name : FLASH_##name)

static const Dense no_pivots;

/* Square, tall or wide. */
static void piv_trial(Trial *trial, dim_t n, unsigned variant)
{
    const dim_t other = variant % 3 == 0 ? n : other_size(trial, n);
    const MatrixKind kind = (MatrixKind)random_below(&trial->seed, MATRIX_KINDS);
    const Dense A = matrix_of_kind(kind, trial->type, variant % 3 == 1 ? other : n,
                                   variant % 3 == 2 ? other : n, &trial->seed);
    const FLA_Obj LU = operand(trial, A);
    const FLA_Obj p = pivot_operand(trial, min(A.m, A.n));
    const FLA_Error status = CALL(trial, LU_piv)(LU, p);

    assert_status(status, first_zero_of(contents(LU)));
    assert_factors(trial->type, A, contents(LU), pivots_in(p));
}

static void nopiv_trial(Trial *trial, dim_t n, unsigned variant)
{
    const dim_t other = variant == 0 ? n : other_size(trial, n);
    const Dense A = dominant_matrix(trial->type, variant == 1 ? other : n, variant == 2 ? other : n,
                                    &trial->seed);
    const FLA_Obj LU = operand(trial, A);

    assert_success(CALL(trial, LU_nopiv)(LU));
    assert_factors(trial->type, A, contents(LU), no_pivots);
}

static void lu_factors_any_shape(void **state)
{
    use_machine(state);
    for_each_trial(piv_trial, 3);
    for_each_trial(nopiv_trial, 3);
}

/* With pivots, or without. */
static void solve_trial(Trial *trial, dim_t n, unsigned variant)
{
    const bool has_pivots = variant % 2 == 0;
    const bool is_in_place = random_below(&trial->seed, 2);
    const Dense A = (has_pivots ? random_matrix : dominant_matrix)(trial->type, n, n, &trial->seed);
    const Dense sides = random_matrix(trial->type, n, other_size(trial, n), &trial->seed);
    const FLA_Obj LU = operand(trial, A);
    const FLA_Obj p = pivot_operand(trial, n);
    const FLA_Obj B = operand(trial, sides);
    const FLA_Obj X = is_in_place ? B : operand(trial, all_nan(n, sides.n));

    assert_success(has_pivots ? CALL(trial, LU_piv)(LU, p) : CALL(trial, LU_nopiv)(LU));

    const Dense factors = contents(LU);

    assert_success(has_pivots ? CALL(trial, LU_piv_solve)(LU, p, B, X)
                              : CALL(trial, LU_nopiv_solve)(LU, B, X));
    assert_solution(trial->type, A, contents(X), sides);
    assert_same(contents(LU), factors);
    if (!is_in_place)
        assert_same(contents(B), sides);
}

static void lu_solves(void **state)
{
    use_machine(state);
    for_each_trial(solve_trial, 2);
}

static void inverse_trial(Trial *trial, dim_t n, unsigned variant)
{
    static const MatrixKind kinds[] = {RANDOM_MATRIX, KERNEL_MATRIX, GRADED_ROWS, GRADED_COLUMNS};
    const MatrixKind kind = kinds[(variant + n + trial->form) % COUNT(kinds)];
    const Dense A = matrix_of_kind(kind, trial->type, n, n, &trial->seed);
    const FLA_Obj X = operand(trial, A);
    const FLA_Obj p = pivot_operand(trial, n);

    assert_success(CALL(trial, LU_piv)(X, p));
    assert_success(CALL(trial, LU_piv_inv)(X, p));
    assert_inverse(trial->type, A, contents(X));
}

static void lu_inverts(void **state)
{
    use_machine(state);
    for_each_trial(inverse_trial, 1);
}

static void apply_trial(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Side side = all_sides[variant];
    const FLA_Trans trans = all_transes[random_below(&trial->seed, COUNT(all_transes))];
    const Dense pivots = random_pivots(random_below(&trial->seed, 2) ? n : n / 2, n, &trial->seed);
    const Dense tall = random_matrix(trial->type, n, other_size(trial, n), &trial->seed);
    const Dense given = side == FLA_LEFT ? tall : op(FLA_TRANSPOSE, tall);
    const Dense P = permuted(pivots, identity(n));
    const FLA_Obj A = operand(trial, given);
    const FLA_Obj p = pivot_operand(trial, pivots.m);

    set_pivots(p, pivots);
    assert_success(CALL(trial, Apply_pivots)(side, trans, p, A));
    assert_same(contents(A), times_on(side, op(trans, P), given));
    if (trial->form < FORM_BLOCKS && variant == 0) {
        const FLA_Obj formed = operand(trial, all_nan(n, n));

        assert_success(FLA_Form_perm_matrix(p, formed));
        assert_same(contents(formed), P);
    }
}

static void pivots_permute(void **state)
{
    use_machine(state);
    for_each_trial(apply_trial, 2);
}

/* Two columns of zeros give two zero pivots, whatever the rounding. */
static void singular_trial(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_matrix(trial->type, n, n, &trial->seed);
    const dim_t first = (dim_t[]){0, TEST_BLOCK, n - 3}[variant];

    for (dim_t i = 0; i < n; i++)
        AT(A, i, first) = AT(A, i, n - 1) = 0;

    const FLA_Obj LU = operand(trial, A);
    const FLA_Obj p = pivot_operand(trial, n);

    assert_status(CALL(trial, LU_piv)(LU, p), first);

    const Dense factors = contents(LU);

    assert_factors(trial->type, A, factors, pivots_in(p));
    assert_status(CALL(trial, LU_piv_inv)(LU, p), first);
    assert_same(contents(LU), factors);
    assert_status(CALL(trial, LU_nopiv)(operand(trial, A)), first);
}

static void a_singular_lu_is_completed(void **state)
{
    use_machine(state);
    for_each_form(singular_trial, 3, 3 * TEST_BLOCK + 3);
}

/* A zero pivot cancels nothing: the copy of the factors is made. */
static void singular_region_trial(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_matrix(trial->type, n, n, &trial->seed);

    for (dim_t i = 0; i < n; i++)
        AT(A, i, TEST_BLOCK + 1) = 0;

    const FLA_Obj LU = operand(trial, A);
    const FLA_Obj copy = operand(trial, all_nan(n, n));
    const FLA_Obj p = pivot_operand(trial, n);

    FLASH_Queue_begin();
    assert_success(FLASH_LU_piv(LU, p));
    assert_success(FLASH_Copy(LU, copy));
    if (variant == 1)
        assert_status(FLASH_LU_piv_inv(LU, p), TEST_BLOCK + 1);
    assert_status(FLASH_Queue_end(), TEST_BLOCK + 1);
    assert_factors(trial->type, A, contents(copy), pivots_in(p));
    assert_same(contents(LU), contents(copy));
}

static void region_trial(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_matrix(trial->type, n, n, &trial->seed);
    const Dense B = random_matrix(trial->type, n, TEST_BLOCK + 1, &trial->seed);
    const FLA_Obj LU = operand(trial, A);
    const FLA_Obj X = operand(trial, B);
    const FLA_Obj p = pivot_operand(trial, n);

    FLASH_Queue_begin();
    assert_success(FLASH_LU_piv(LU, p));
    assert_success(FLASH_LU_piv_solve(LU, p, X, X));
    if (variant == 1)
        assert_success(FLASH_LU_piv_inv(LU, p));
    assert_success(FLASH_Queue_end());
    assert_solution(trial->type, A, contents(X), B);
    if (variant == 1)
        assert_inverse(trial->type, A, contents(LU));
}

static void lu_joins_a_region(void **state)
{
    use_machine(state);
    for_each_form(region_trial, 2, 3 * TEST_BLOCK + 3);
    for_each_form(singular_region_trial, 2, 3 * TEST_BLOCK + 3);
}

static void lu_runs_with_the_queue_disabled(void **state)
{
    use_machine(state);
    FLASH_Queue_disable();
    for_each_form(piv_trial, 3, 3 * TEST_BLOCK + 3);
    for_each_form(inverse_trial, 1, 3 * TEST_BLOCK + 3);
    for_each_form(singular_trial, 3, 3 * TEST_BLOCK + 3);
    for_each_form(singular_region_trial, 2, 3 * TEST_BLOCK + 3);
    FLASH_Queue_enable();
}

static void lu_is_stable_at_scale(void **state)
{
    use_machine_at_scale(state);
    for_each_large_trial(piv_trial, 9, 301);
    for_each_large_trial(nopiv_trial, 3, 301);
    for_each_large_trial(solve_trial, 4, 301);
    for_each_large_trial(inverse_trial, 4, 301);
    for_each_large_trial(piv_trial, 3, 1100);
    for_each_large_trial(inverse_trial, 1, 1100);
}

/* With blocks of one number too, so that the task graph meets each case. */
static void special_trial(Trial *trial, dim_t n, unsigned variant)
{
    const bool is_single = trial->type == FLA_FLOAT || trial->type == FLA_COMPLEX;
    const double tiny = is_single ? 0x1p-135 : 0x1p-1030;
    const FLA_Obj ones = operand(trial, matrix_of(3, 3, (double[]){1, 1, 1, 1, 1, 1, 1, 1, 1}));
    const FLA_Obj small =
        operand(trial, matrix_of(2, 2, (double[]){2 * tiny, tiny, tiny, 2 * tiny}));
    const FLA_Obj p = pivot_operand(trial, 3);
    const FLA_Obj q = pivot_operand(trial, n);

    FLASH_Queue_set_block_size(variant);
    assert_status(CALL(trial, LU_piv)(ones, p), 1);
    assert_same(contents(ones), matrix_of(3, 3, (double[]){1, 1, 1, 1, 0, 0, 1, 0, 0}));
    assert_same(pivots_in(p), zeros(3, 1));

    assert_success(CALL(trial, LU_piv)(small, pivot_operand(trial, 2)));
    assert_same(contents(small), matrix_of(2, 2, (double[]){2 * tiny, tiny, 0.5, 1.5 * tiny}));

    assert_success(CALL(trial, LU_piv)(operand(trial, all_nan(n, n)), q));
    permuted(pivots_in(q), zeros(n, 1)); /* which checks their range */
}

static void ones_subnormals_and_nans_are_factored(void **state)
{
    use_machine(state);
    for_each_form(special_trial, 2, 8);
}

static void pivots_convert_to_lapacks_and_back(void **state)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const Dense native = matrix_of(8, 1, (double[]){3, 6, 2, 0, 0, 2, 1, 0});

    use_machine(state);
    while (trial.count < COUNT(trial.stored)) {
        const FLA_Obj p = pivot_operand(&trial, 8);

        set_pivots(p, native);
        assert_success(FLA_Shift_pivots_to(FLA_LAPACK_PIVOTS, p));
        assert_same(pivots_in(p), matrix_of(8, 1, (double[]){4, 8, 5, 4, 5, 8, 8, 8}));
        assert_success(FLA_Shift_pivots_to(FLA_NATIVE_PIVOTS, p));
        assert_same(pivots_in(p), native);
    }
    trial_end(&trial);
}

#define EVERYWHERE(test) ON_EVERY_MACHINE(test), ON_MACHINE(test, the_cpu_without_blocks)

int main(void)
{
    const struct CMUnitTest tests[] = {
        EVERYWHERE(lu_factors_any_shape),
        EVERYWHERE(lu_solves),
        EVERYWHERE(lu_inverts),
        EVERYWHERE(pivots_permute),
        EVERYWHERE(a_singular_lu_is_completed),
        ON_EVERY_MACHINE(lu_joins_a_region),
        ON_MACHINE(lu_runs_with_the_queue_disabled, the_cpu),
        ON_REAL_MACHINES(lu_is_stable_at_scale),
        ON_EVERY_MACHINE(ones_subnormals_and_nans_are_factored),
        ON_MACHINE(pivots_convert_to_lapacks_and_back, the_cpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
