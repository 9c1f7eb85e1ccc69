/* Trsm, Trmm, Trsv and Trmv. */
#include <sys/mman.h>

#include "support/machines.h"
#include "support/operands.h"

enum {
    VECTOR_CASES = 16,
    MATRIX_CASES = 32
};

typedef struct Case {
    FLA_Uplo uplo;
    FLA_Diag diag;
    FLA_Trans trans;
    FLA_Side side;
    Dense stored, meant; /* A as it is passed, and op(A) */
    FLA_Obj A;
} Case;

static Case case_of(Trial *trial, dim_t n, unsigned variant)
{
    Case c = {.uplo = all_uplos[variant % 2],
              .diag = all_diags[variant / 2 % 2],
              .trans = all_transes[variant / 4 % 4],
              .side = all_sides[variant / 16 % 2]};

    c.stored = random_triangle(trial->type, c.uplo, c.diag, n, &trial->seed);
    c.meant = op(c.trans, as_triangle(c.uplo, c.diag, c.stored));
    c.A = operand(trial, c.stored);
    return c;
}

static Dense random_sides(Trial *trial, const Case *c)
{
    const dim_t n = c->stored.m;
    const dim_t count = other_size(trial, n);

    return random_matrix(trial->type, c->side == FLA_LEFT ? n : count,
                         c->side == FLA_LEFT ? count : n, &trial->seed);
}

/* That alpha op(A) X = beta B, on the case's side, and that A is as it was. */
static void assert_relates(const Trial *trial, const Case *c, double complex alpha, Dense X,
                           double complex beta, Dense B)
{
    assert_small(trial->type, combined(alpha, times_on(c->side, c->meant, X), -beta, B),
                 cabs(alpha) * norm(c->meant) * norm(X));
    assert_same(contents(c->A), c->stored);
}

static void try_trsm(Trial *trial, dim_t n, unsigned variant)
{
    const Case c = case_of(trial, n, variant);
    const double complex alpha = random_number(trial->type, &trial->seed);
    const Dense B = random_sides(trial, &c);
    const FLA_Obj X = operand(trial, B);

    assert_success(CALL_AS(trial->form, FLA_Trsm, FLASH_Trsm, FLA_Trsm_external)(
        c.side, c.uplo, c.trans, c.diag, scalar_operand(trial, alpha), c.A, X));
    assert_relates(trial, &c, 1, contents(X), alpha, B);
}

static void try_trmm(Trial *trial, dim_t n, unsigned variant)
{
    const Case c = case_of(trial, n, variant);
    const double complex alpha = random_number(trial->type, &trial->seed);
    const Dense X = random_sides(trial, &c);
    const FLA_Obj B = operand(trial, X);

    assert_success(CALL_AS(trial->form, FLA_Trmm, FLASH_Trmm, FLA_Trmm_external)(
        c.side, c.uplo, c.trans, c.diag, scalar_operand(trial, alpha), c.A, B));
    assert_relates(trial, &c, alpha, X, 1, contents(B));
}

static void try_trsv_and_trmv(Trial *trial, dim_t n, unsigned variant)
{
    const Case c = case_of(trial, n, variant);
    const Dense b = random_matrix(trial->type, n, 1, &trial->seed);
    const FLA_Obj x = vector_operand(trial, b);
    const FLA_Obj y = vector_operand(trial, b);

    assert_success(CALL_AS(trial->form, FLA_Trsv, FLASH_Trsv, FLA_Trsv_external)(c.uplo, c.trans,
                                                                                 c.diag, c.A, x));
    assert_relates(trial, &c, 1, vector_contents(x), 1, b);
    assert_success(CALL_AS(trial->form, FLA_Trmv, FLASH_Trmv, FLA_Trmv_external)(c.uplo, c.trans,
                                                                                 c.diag, c.A, y));
    assert_relates(trial, &c, 1, b, 1, vector_contents(y));
}

static void trsm_in_every_case(void **state)
{
    use_machine(state);
    for_each_trial(try_trsm, MATRIX_CASES);
    assert_machine_was_used(state);
}

static void trmm_in_every_case(void **state)
{
    use_machine(state);
    for_each_trial(try_trmm, MATRIX_CASES);
    assert_machine_was_used(state);
}

static void trsv_and_trmv_in_every_case(void **state)
{
    use_machine(state);
    for_each_trial(try_trsv_and_trmv, VECTOR_CASES);
    assert_machine_was_used(state);
}

static void default_blocks_are_right(void **state)
{
    const dim_t n = *state == &the_cpu ? 203 : 603;

    use_machine_at_scale(state);
    for_each_large_trial(try_trsm, MATRIX_CASES, 103);
    for_each_large_trial(try_trsm, 2 * MATRIX_CASES, n);
    for_each_large_trial(try_trmm, MATRIX_CASES, n);
    for_each_large_trial(try_trsv_and_trmv, *state == &the_cpu ? 4 : VECTOR_CASES, 1100);
    assert_machine_was_used(state);
}

static void try_zero_alpha(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Obj A = operand(trial, all_nan(n, n));
    const FLA_Obj B = operand(trial, all_nan(n, n));

    assert_success((variant ? CALL_AS(trial->form, FLA_Trmm, FLASH_Trmm, FLA_Trmm_external)
                            : CALL_AS(trial->form, FLA_Trsm, FLASH_Trsm, FLA_Trsm_external))(
        FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ZERO, A, B));
    assert_same(contents(B), zeros(n, n));
}

static void zero_alpha_clears_nan(void **state)
{
    use_machine(state);
    for_each_trial(try_zero_alpha, 2);
}

/* The sums are exact, so an element that a kernel takes twice or misses at an edge shows. */
static void try_ones(Trial *trial, dim_t n, unsigned variant)
{
    const Dense ones = zeros(n, n);
    const Dense expected = zeros(n, 1);

    for (dim_t k = 0; k < n * n; k++)
        ones.at[k] = 1;
    for (dim_t i = 0; i < n; i++)
        expected.at[i] = (double)(variant % 2 ? i + 1 : n - i);

    const FLA_Obj x = vector_operand(trial, (Dense){n, 1, ones.at});

    assert_success(
        FLA_Trmv(FLA_UPPER_TRIANGULAR, all_transes[variant % 2], FLA_NONUNIT_DIAG,
                 operand(trial, only_triangle(FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG, ones)), x));
    assert_same(vector_contents(x), expected);
}

static void trmv_counts_every_element_once(void **state)
{
    use_machine_at_scale(state);
    for (dim_t n = 1; n <= 260; n += n % 32 > 1 && n % 32 < 31 ? 29 : 1)
        for_each_large_trial(try_ones, 8, n);
}

static void trmv_counts_across_any_blocks(void **state)
{
    static const dim_t blocks[] = {1, 2, 3, 4, 64};

    use_machine_at_scale(state);
    for (dim_t n = 1; n <= 130; n++) {
        for (size_t k = 0; k < COUNT(blocks); k++) {
            const FLA_Datatype type = all_types[(n + k) % 4];
            const dim_t depth = n % 3 != 0;
            const Dense expected = zeros(n, 1);
            FLA_Obj A;
            FLA_Obj x;

            FLASH_Queue_set_block_size(blocks[k]);
            assert_success(FLASH_Obj_create(type, n, n, depth, &blocks[k], &A));
            assert_success(FLASH_Obj_create(type, n, 1, depth, &blocks[k], &x));
            assert_success(FLASH_Set(FLA_ONE, A));
            assert_success(FLASH_Set(FLA_ONE, x));
            assert_success((depth ? FLASH_Trmv : FLA_Trmv)(FLA_UPPER_TRIANGULAR, FLA_NO_TRANSPOSE,
                                                           FLA_NONUNIT_DIAG, A, x));
            for (dim_t i = 0; i < n; i++)
                expected.at[i] = (double)(n - i);
            assert_same(contents(x), expected);
            FLASH_Obj_free(&A);
            FLASH_Obj_free(&x);
            forget_matrices();
        }
    }
}

/* L lies in a sparse mapping, under blocks of 2 if the form has any. */
static void try_huge_leading_dimension(Trial *trial, dim_t n, unsigned variant)
{
    const dim_t ld = (dim_t)1 << (30 + 2 * variant);
    const dim_t depth = CALL_AS(trial->form, 0, 1, 0);
    const size_t bytes = n * ld * FLA_Obj_datatype_size(trial->type);
    void *l = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                   -1, 0);
    FLA_Obj L;
    FLA_Obj x;

    if (l == MAP_FAILED)
        skip_because("so much address space cannot be mapped");
    assert_success(FLASH_Obj_create_without_buffer(trial->type, n, n, depth, &(dim_t){2}, &L));
    assert_success(FLASH_Obj_attach_buffer(l, 1, ld, &L));
    assert_success(FLASH_Obj_create(trial->type, n, 1, depth, &(dim_t){2}, &x));

    Trial flat = trial_begin(trial->type, FORM_FLAT, 1);

    assert_success(FLASH_Obj_hierarchify(
        operand(&flat, matrix_of(n, n, (double[]){2, 0, 0, 1, 4, 0, 3, 5, 8})), L));
    assert_success(FLASH_Obj_hierarchify(operand(&flat, matrix_of(n, 1, (double[]){2, 9, 37})), x));
    assert_success(CALL_AS(trial->form, FLA_Trsv, FLASH_Trsv, FLA_Trsv_external)(
        FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, L, x));
    assert_same(contents(x), matrix_of(n, 1, (double[]){1, 2, 3}));
    trial_end(&flat);
    FLASH_Obj_free(&x);
    FLASH_Obj_free_without_buffer(&L);
    munmap(l, bytes);
}

static void solves_with_a_huge_leading_dimension(void **state)
{
    use_machine(state);
    for_each_form(try_huge_leading_dimension, 2, 3);
}

static void try_many_columns(Trial *trial, dim_t n, unsigned variant)
{
    const Dense B = zeros(2, n);
    const Dense expected = zeros(2, B.n);

    for (dim_t k = 0; k < 2 * B.n; k++) {
        B.at[k] = k % 2 ? 9 : 2;
        expected.at[k] = k % 2 ? 2 : 1;
    }

    const FLA_Obj L = operand(trial, matrix_of(2, 2, (double[]){2, NAN, 1, 4}));
    const FLA_Obj X = operand(trial, B);

    /* In the library's blocks, or as a single task. */
    assert_success((variant / 4 ? FLASH_Trsm : FLA_Trsm)(
        FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE, L, X));
    assert_same(contents(X), expected);
}

static void solves_for_very_many_columns(void **state)
{
    use_machine_at_scale(state);
    for_each_large_trial(try_many_columns, 8, 600000);
}

/* The inverse of this triangle is huge, so only substitution keeps the backward error small. */
static void try_growing_inverse(Trial *trial, dim_t n, unsigned variant)
{
    const Dense full = zeros(n, n);
    const Dense ones = zeros(n, variant % 2 ? 1 : 40);

    for (dim_t k = 0; k < n * n; k++)
        full.at[k] = -0.3;
    for (dim_t k = 0; k < n * ones.n; k++)
        ones.at[k] = 1;

    const Dense L = rounded(trial->type, as_triangle(FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG, full));
    const Dense B = rounded(trial->type, times(L, ones));
    const FLA_Obj X = operand(trial, B);

    assert_success(FLA_Trsm(FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_UNIT_DIAG,
                            FLA_ONE, operand(trial, L), X));
    assert_small(trial->type, combined(1, times(L, contents(X)), -1, B),
                 norm(L) * norm(contents(X)));
}

static void ill_conditioned_solves_are_backward_stable(void **state)
{
    use_machine_at_scale(state);
    for_each_large_trial(try_growing_inverse, 8, 128);
    for_each_large_trial(try_growing_inverse, 8, 256);
}

/* The tasks of a solve with a complex triangle of order 128, for as many right-hand sides. */
static unsigned long tasks_of_solve(FLA_Trans trans, dim_t rs, dim_t cs)
{
    FLA_Obj A;
    FLA_Obj B;
    RuntimeInfo info;

    restart_with("2", NULL, "cpu", NULL);
    assert_success(FLA_Obj_create(FLA_COMPLEX, 128, 128, rs, cs, &A));
    assert_success(FLA_Obj_create(FLA_COMPLEX, 128, 128, 0, 0, &B));
    assert_success(FLA_Set_to_identity(A));
    assert_success(FLA_Set_to_identity(B));
    assert_success(
        FLA_Trsm(FLA_LEFT, FLA_LOWER_TRIANGULAR, trans, FLA_NONUNIT_DIAG, FLA_ONE, A, B));
    get_runtime_info(&info);
    FLA_Obj_free(&A);
    FLA_Obj_free(&B);
    return info.cpu_tasks;
}

/* A panel for each thread, or else two square blocks a side, lest each panel copy all of A. */
TEST(only_a_triangle_that_blas_can_read_is_shared_by_panels)
{
    assert_int_equal(tasks_of_solve(FLA_CONJ_TRANSPOSE, 1, 128), 2);
    assert_int_equal(tasks_of_solve(FLA_TRANSPOSE, 128, 1), 2);
    assert_int_equal(tasks_of_solve(FLA_CONJ_TRANSPOSE, 128, 1), 6);
    assert_int_equal(tasks_of_solve(FLA_NO_TRANSPOSE, 2, 256), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(trsm_in_every_case),
        ON_MACHINE(trsm_in_every_case, the_cpu_without_blocks),
        ON_EVERY_MACHINE(trmm_in_every_case),
        ON_MACHINE(trmm_in_every_case, the_cpu_without_blocks),
        ON_EVERY_MACHINE(trsv_and_trmv_in_every_case),
        ON_MACHINE(trsv_and_trmv_in_every_case, the_cpu_without_blocks),
        ON_EVERY_MACHINE(zero_alpha_clears_nan),
        ON_MACHINE(zero_alpha_clears_nan, the_cpu_without_blocks),
        ON_EVERY_MACHINE(solves_with_a_huge_leading_dimension),
        ON_REAL_MACHINES(default_blocks_are_right),
        cmocka_unit_test(only_a_triangle_that_blas_can_read_is_shared_by_panels),
        ON_REAL_MACHINES(trmv_counts_every_element_once),
        ON_MACHINE(trmv_counts_across_any_blocks, the_cpu),
        ON_REAL_MACHINES(solves_for_very_many_columns),
        ON_REAL_MACHINES(ill_conditioned_solves_are_backward_stable),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
