/* QR, LQ and what works with their factors: every type, case and kind of storage. */
#include "support/householder.h"
#include "support/machines.h"
#include "support/operands.h"

static const FLA_Store all_stores[] = {FLA_COLUMNWISE, FLA_ROWWISE};

typedef struct Factored {
    FLA_Store storev;
    Dense tall; /* the matrix, or its adjoint for LQ */
    FLA_Obj A, T;
    Factors F;
} Factored;

static bool is_flat(const Trial *trial)
{
    return trial->form == FORM_FLAT || trial->form == FORM_EXTERNAL;
}

static Dense as_stored(FLA_Store storev, Dense A)
{
    return op(storev == FLA_ROWWISE ? FLA_CONJ_TRANSPOSE : FLA_NO_TRANSPOSE, A);
}

/* Triangles that are narrower than a panel, that are wider, and that straddle two. */
static Dense empty_t(Trial *trial, dim_t k)
{
    const dim_t heights[] = {1, 2, 3, TEST_BLOCK, 11, 19, k + 2};

    if (!is_flat(trial))
        return all_nan(k, k);
    return all_nan(heights[random_below(&trial->seed, COUNT(heights))],
                   k + random_below(&trial->seed, 2));
}

/* With FORM_EXTERNAL, the FLASH_ calls get flat matrices. */
static Factored factored(Trial *trial, FLA_Store storev, Dense tall)
{
    const bool is_lq = storev == FLA_ROWWISE;
    const dim_t block = trial->form == FORM_NESTED_BLOCKS ? 2 * TEST_BLOCK : TEST_BLOCK;
    Factored f = {storev, tall, .A = operand(trial, as_stored(storev, tall))};

    f.T = operand(trial, empty_t(trial, min(tall.m, tall.n)));
    if (trial->form == FORM_FLAT)
        assert_success((is_lq ? FLA_LQ_UT : FLA_QR_UT)(f.A, f.T));
    else
        assert_success((is_lq ? FLASH_LQ_UT : FLASH_QR_UT)(f.A, f.T));
    f.F = factors_in(trial->type, storev, contents(f.A), contents(f.T), is_flat(trial) ? 0 : block);
    return f;
}

/* The sizes around a block's edge matter to the algorithm, so a device gets only a ragged one. */
static void try_on(void **state, void (*body)(Trial *, dim_t, unsigned), unsigned variants)
{
    use_machine(state);
    if (*state == &the_cpu || *state == &the_cpu_without_blocks)
        for_each_trial(body, variants);
    else
        for_each_form(body, variants, 2 * TEST_BLOCK + 1);
}

static void try_factoring(Trial *trial, dim_t n, unsigned variant)
{
    const dim_t other = variant / 2 == 0 ? n : other_size(trial, n);
    const dim_t m = variant / 2 == 1 ? n + other : variant / 2 == 2 ? other : n;
    const Dense A = random_matrix(trial->type, m, n, &trial->seed);
    const Factored f = factored(trial, all_stores[variant % 2], A);

    assert_factors_of(A, f.F);
    if (n < 100 && (trial->type == FLA_DOUBLE || trial->type == FLA_DOUBLE_COMPLEX))
        assert_same_factors(f.F, reference_qr(A), 1e4);
}

static void factors_are_householders(void **state)
{
    try_on(state, try_factoring, 6);
    if (*state == &the_cpu || *state == &one_test_device)
        assert_machine_was_used(state);
}

static void try_applying(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Side side = all_sides[variant % 2];
    const FLA_Trans trans = all_transes[random_below(&trial->seed, 3)];
    const FLA_Direct direct = random_below(&trial->seed, 2) ? FLA_FORWARD : FLA_BACKWARD;
    const dim_t m = random_below(&trial->seed, 3) ? n + other_size(trial, n) : (n + 1) / 2;
    const Factored f =
        factored(trial, all_stores[variant / 2], random_matrix(trial->type, m, n, &trial->seed));
    const FLA_Trans turn = side == FLA_LEFT ? FLA_NO_TRANSPOSE : FLA_CONJ_TRANSPOSE;
    const Dense C = random_matrix(trial->type, m, other_size(trial, n), &trial->seed);
    const FLA_Obj B = operand(trial, op(turn, C));
    const int adjoints =
        (trans != FLA_NO_TRANSPOSE) + (direct == FLA_BACKWARD) + (side == FLA_RIGHT);
    const Dense expected = times_q(adjoints % 2 ? FLA_CONJ_TRANSPOSE : FLA_NO_TRANSPOSE, f.F, C);
    FLA_Obj W;

    assert_success(FLASH_Apply_Q_UT_create_workspace(f.T, B, &W));
    assert_success((trial->form == FORM_FLAT ? FLA_Apply_Q_UT : FLASH_Apply_Q_UT)(
        side, trans, direct, f.storev, f.A, f.T, W, B));
    assert_small(trial->type, combined(1, op(turn, contents(B)), -1, expected), norm(C));
    FLASH_Obj_free(&W);
}

static void q_is_applied_in_every_case(void **state)
{
    try_on(state, try_applying, 4);
}

static void try_forming(Trial *trial, dim_t n, unsigned variant)
{
    const bool is_in_place = variant / 2 == 1;
    const dim_t m = is_in_place || variant % 2 ? n + other_size(trial, n) : other_size(trial, n);
    const dim_t widths[] = {m, min(m, n), m / 2};
    const dim_t width = is_in_place ? n : widths[random_below(&trial->seed, 3)];

    trial->form = FORM_FLAT;

    const FLA_Store storev = all_stores[random_below(&trial->seed, 2)];
    const Factored f = factored(trial, storev, random_matrix(trial->type, m, n, &trial->seed));
    const FLA_Obj Q = is_in_place ? f.A : operand(trial, as_stored(storev, all_nan(m, width)));
    const Dense p = random_matrix(trial->type, m, 2, &trial->seed);

    for (dim_t i = width; i < m; i++)
        AT(p, i, 0) = AT(p, i, 1) = 0;
    assert_success((storev == FLA_ROWWISE ? FLA_LQ_UT_form_Q : FLA_QR_UT_form_Q)(f.A, f.T, Q));

    const Dense formed = as_stored(storev, contents(Q));
    const Dense image = times(formed, top_left(p, width, 2));
    const Dense back = times(op(FLA_CONJ_TRANSPOSE, formed), image);

    assert_small(trial->type, combined(1, image, -1, times_q(FLA_NO_TRANSPOSE, f.F, p)),
                 norm(image));
    assert_small(trial->type, combined(1, back, -1, top_left(p, width, 2)), norm(image));
}

static void q_is_formed_whole_thin_and_in_place(void **state)
{
    try_on(state, try_forming, 3);
}

static void try_solving(Trial *trial, dim_t n, unsigned variant)
{
    const bool is_lq = variant % 2;
    const bool is_in_place = variant / 2 == 1;
    const dim_t m = is_in_place ? n : n + other_size(trial, n);
    const Dense tall = random_matrix(trial->type, m, n, &trial->seed);

    for (dim_t j = 0; j < n; j++)
        AT(tall, j, j) = (double)n;

    const Factored f = factored(trial, all_stores[is_lq], tall);
    const Dense A = as_stored(f.storev, tall);
    const Dense given = random_matrix(trial->type, A.m, other_size(trial, n), &trial->seed);
    const FLA_Obj B = operand(trial, given);
    const FLA_Obj X = is_in_place ? B : operand(trial, all_nan(A.n, given.n));

    if (trial->form == FORM_FLAT)
        assert_success((is_lq ? FLA_LQ_UT_solve : FLA_QR_UT_solve)(f.A, f.T, B, X));
    else
        assert_success((is_lq ? FLASH_LQ_UT_solve : FLASH_QR_UT_solve)(f.A, f.T, B, X));
    assert_least_squares(trial->type, A, contents(X), given);
    if (!is_in_place)
        assert_same(contents(B), given);
    if (!is_lq)
        return;

    /* The least solution has nothing along the last columns of Q. */
    const Dense along = times_q(FLA_CONJ_TRANSPOSE, f.F, contents(X));

    for (dim_t k = 0; k < n * along.n; k++)
        AT(along, k % n, k / n) = 0;
    assert_small(trial->type, along, norm(contents(X)));
}

static void solves_minimize_the_residual_or_the_norm(void **state)
{
    try_on(state, try_solving, 4);
}

static void try_another_height(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Store storev = all_stores[variant];
    const dim_t m = other_size(trial, n) + n / 2;

    trial->form = FORM_FLAT;

    const Factored f = factored(trial, storev, random_matrix(trial->type, m, n, &trial->seed));
    const FLA_Obj tau = vector_operand(trial, all_nan(min(m, n), 1));
    const FLA_Obj T = operand(trial, empty_t(trial, min(m, n)));

    assert_success((variant ? FLA_LQ_UT_recover_tau : FLA_QR_UT_recover_tau)(f.T, tau));
    assert_same(vector_contents(tau), f.F.tau);
    assert_success(FLA_Accum_T_UT(FLA_FORWARD, storev, f.A, tau, T));

    const Factors again = factors_in(trial->type, storev, contents(f.A), contents(T), 0);

    assert_same(again.tau, f.F.tau);
    assert_triangles(again);
}

static void taus_give_a_t_of_any_height(void **state)
{
    try_on(state, try_another_height, 2);
}

/* The unblocked algorithm, as libflame's users write it. */
static void try_single_reflectors(Trial *trial, dim_t n, unsigned variant)
{
    const bool is_lq = variant == 1;
    const dim_t m = n + random_below(&trial->seed, 3);
    const Dense tall = random_matrix(trial->type, m, n, &trial->seed);

    trial->form = FORM_FLAT;

    const FLA_Obj A = operand(trial, as_stored(all_stores[variant], tall));
    const FLA_Obj T = operand(trial, all_nan(1, n));

    for (dim_t j = 0; j < n; j++) {
        FLA_Obj a[2][2];
        FLA_Obj tau;

        FLA_Part_1x2(T, &a[0][0], &tau, j, FLA_LEFT);
        FLA_Part_1x2(tau, &tau, &a[0][0], 1, FLA_LEFT);
        FLA_Part_2x2(A, &a[0][0], &a[0][1], &a[1][0], &a[1][1], j, j, FLA_TL);
        FLA_Part_2x2(a[1][1], &a[0][0], &a[0][1], &a[1][0], &a[1][1], 1, 1, FLA_TL);
        assert_success(FLA_Househ2_UT(all_sides[is_lq], a[0][0], a[!is_lq][is_lq], tau));
        assert_success(
            FLA_Apply_H2_UT(all_sides[is_lq], tau, a[!is_lq][is_lq], a[is_lq][!is_lq], a[1][1]));
    }
    assert_factors_of(tall,
                      factors_in(trial->type, all_stores[variant], contents(A), contents(T), 0));
}

static void single_reflectors_make_the_same_factorization(void **state)
{
    use_machine(state);
    for_each_form(try_single_reflectors, 2, 1);
    for_each_form(try_single_reflectors, 2, 5);
}

/* The library's own widths: recursion within a panel, and panels that share triangles. */
static void larger_matrices_are_right(void **state)
{
    use_machine_at_scale(state);
    for (dim_t n = 33; n <= 300; n += 267) {
        for_each_large_trial(try_factoring, 6, n);
        for_each_large_trial(try_applying, 4, n);
        for_each_large_trial(try_forming, 3, n);
        for_each_large_trial(try_solving, 2, n);
        for_each_large_trial(try_another_height, 2, n);
    }
}

/* Steps in a region depend on each other through their blocks alone. */
static void a_region_factors_and_applies_without_waiting(void **state)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_BLOCKS, 1);
    const Dense given = random_matrix(trial.type, 45, 27, &trial.seed);

    use_machine(state);

    const FLA_Obj A = operand(&trial, given);
    const FLA_Obj B = operand(&trial, given);
    const FLA_Obj T = operand(&trial, all_nan(27, 27));

    FLASH_Queue_begin();
    assert_success(FLASH_QR_UT(A, T));
    assert_success(
        FLASH_Apply_Q_UT(FLA_LEFT, FLA_CONJ_TRANSPOSE, FLA_FORWARD, FLA_COLUMNWISE, A, T, T, B));
    assert_success(FLASH_Queue_end());

    const Factors F = factors_in(trial.type, FLA_COLUMNWISE, contents(A), contents(T), TEST_BLOCK);

    assert_small(trial.type, combined(1, contents(B), -1, F.R), norm(given));
    trial_end(&trial);
}

#define ON_ALL(test) ON_EVERY_MACHINE(test), ON_MACHINE(test, the_cpu_without_blocks)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ALL(factors_are_householders),
        ON_ALL(q_is_applied_in_every_case),
        ON_ALL(q_is_formed_whole_thin_and_in_place),
        ON_ALL(solves_minimize_the_residual_or_the_norm),
        ON_ALL(taus_give_a_t_of_any_height),
        ON_ALL(single_reflectors_make_the_same_factorization),
        ON_EVERY_MACHINE(larger_matrices_are_right),
        ON_EVERY_MACHINE(a_region_factors_and_applies_without_waiting),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
