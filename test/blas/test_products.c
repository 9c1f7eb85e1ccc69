/* Gemm, Gemv, Hemm, Symm, and the updates of rank k and 2k. */
#include "support/machines.h"
#include "support/operands.h"

typedef struct Scalars {
    double complex alpha, beta;
} Scalars;

/* Now and then a zero, which means that what it multiplies must not be read. */
static Scalars random_scalars(Trial *trial)
{
    const dim_t kind = random_below(&trial->seed, 8);
    const double complex alpha = random_number(trial->type, &trial->seed);

    return (Scalars){kind == 0 ? 0 : alpha,
                     kind == 1 || kind == 2 ? 0 : random_number(trial->type, &trial->seed)};
}

static Dense factor(Trial *trial, double complex multiplier, dim_t m, dim_t n)
{
    return multiplier == 0 ? all_nan(m, n) : random_matrix(trial->type, m, n, &trial->seed);
}

static double size_of_product(Scalars s, Dense A, Dense B, Dense C)
{
    return (s.alpha == 0 ? 0 : cabs(s.alpha) * norm(A) * norm(B)) +
           (s.beta == 0 ? 0 : cabs(s.beta) * norm(C));
}

static void assert_product(const Trial *trial, Scalars s, Dense A, Dense B, Dense C, Dense result)
{
    assert_small(trial->type, combined(1, combined(s.alpha, times(A, B), s.beta, C), -1, result),
                 size_of_product(s, A, B, C));
}

static void try_gemm(Trial *trial, dim_t m, unsigned variant)
{
    const FLA_Trans transa = all_transes[variant % 4];
    const FLA_Trans transb = all_transes[variant / 4];
    const Scalars s = random_scalars(trial);
    const Dense A = factor(trial, s.alpha, m, other_size(trial, m));
    const Dense B = factor(trial, s.alpha, A.n, other_size(trial, m));
    const Dense C = factor(trial, s.beta, m, B.n);
    const FLA_Obj result = operand(trial, C);

    assert_success(CALL_AS(trial->form, FLA_Gemm, FLASH_Gemm, FLA_Gemm_external)(
        transa, transb, scalar_operand(trial, s.alpha), operand(trial, op(transa, A)),
        operand(trial, op(transb, B)), scalar_operand(trial, s.beta), result));
    assert_product(trial, s, A, B, C, contents(result));
}

static void try_gemv(Trial *trial, dim_t m, unsigned variant)
{
    const FLA_Trans trans = all_transes[variant % 4];
    const Scalars s = random_scalars(trial);
    const Dense A = factor(trial, s.alpha, m, other_size(trial, m));
    const Dense x = factor(trial, s.alpha, A.n, 1);
    const Dense y = factor(trial, s.beta, m, 1);
    const FLA_Obj result = vector_operand(trial, y);

    assert_success(CALL_AS(trial->form, FLA_Gemv, FLASH_Gemv, FLA_Gemv_external)(
        trans, scalar_operand(trial, s.alpha), operand(trial, op(trans, A)),
        vector_operand(trial, x), scalar_operand(trial, s.beta), result));
    assert_product(trial, s, A, x, y, vector_contents(result));
}

/* The symmetric matrix that a stored triangle stands for. */
static Dense as_symmetric(FLA_Uplo uplo, Dense A)
{
    const Dense S = zeros(A.m, A.n);

    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = 0; i < A.m; i++)
            AT(S, i, j) = is_stored(uplo, FLA_NONUNIT_DIAG, i, j) ? AT(A, i, j) : AT(A, j, i);
    }
    return S;
}

static void try_hemm_and_symm(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const FLA_Side side = all_sides[variant / 2 % 2];
    const FLA_Trans turn = side == FLA_LEFT ? FLA_NO_TRANSPOSE : FLA_TRANSPOSE;
    const Scalars s = random_scalars(trial);
    const bool hermitian = variant / 4 % 2;
    const Dense A = (hermitian ? as_hermitian : as_symmetric)(uplo, factor(trial, s.alpha, n, n));
    const Dense B = op(turn, factor(trial, s.alpha, n, other_size(trial, n)));
    const Dense C = factor(trial, s.beta, B.m, B.n);
    const FLA_Obj result = operand(trial, C);

    assert_success((hermitian ? CALL_AS(trial->form, FLA_Hemm, FLASH_Hemm, FLA_Hemm_external)
                              : CALL_AS(trial->form, FLA_Symm, FLASH_Symm, FLA_Symm_external))(
        side, uplo, scalar_operand(trial, s.alpha),
        operand(trial, only_triangle(uplo, FLA_NONUNIT_DIAG, A)), operand(trial, B),
        scalar_operand(trial, s.beta), result));
    assert_product(trial, s, side == FLA_LEFT ? A : B, side == FLA_LEFT ? B : A, C,
                   contents(result));
}

static void try_herk_and_syrk(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const FLA_Trans trans = all_transes[variant / 2 % 4];
    const bool hermitian = variant / 8 % 2;
    const Scalars any = random_scalars(trial);
    const Scalars s = hermitian ? (Scalars){creal(any.alpha), creal(any.beta)} : any;
    const Dense A = factor(trial, s.alpha, n, other_size(trial, n));
    const Dense C = as_hermitian(uplo, factor(trial, s.beta, n, n));
    const FLA_Obj object = operand(trial, only_triangle(uplo, FLA_NONUNIT_DIAG, C));

    assert_success((hermitian ? CALL_AS(trial->form, FLA_Herk, FLASH_Herk, FLA_Herk_external)
                              : CALL_AS(trial->form, FLA_Syrk, FLASH_Syrk, FLA_Syrk_external))(
        uplo, trans, scalar_operand(trial, s.alpha), operand(trial, op(trans, A)),
        scalar_operand(trial, s.beta), object));

    const Dense result = contents(object);
    const Dense turned = op(hermitian ? FLA_CONJ_TRANSPOSE : FLA_TRANSPOSE, A);
    const Dense expected = combined(s.alpha, times(A, turned), s.beta, C);

    assert_same(result, only_triangle(uplo, FLA_NONUNIT_DIAG, result));
    assert_small(trial->type,
                 as_triangle(uplo, FLA_NONUNIT_DIAG, combined(1, expected, -1, result)),
                 size_of_product(s, A, turned, C));
}

static void try_her2k_and_syr2k(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const FLA_Trans trans = all_transes[variant / 2 % 4];
    const bool hermitian = variant / 8 % 2;
    const FLA_Trans turn = hermitian ? FLA_CONJ_TRANSPOSE : FLA_TRANSPOSE;
    const Scalars any = random_scalars(trial);
    const Scalars s = {any.alpha, hermitian ? creal(any.beta) : any.beta};
    const Dense A = factor(trial, s.alpha, n, other_size(trial, n));
    const Dense B = factor(trial, s.alpha, n, A.n);
    const Dense C = (hermitian ? as_hermitian : as_symmetric)(uplo, factor(trial, s.beta, n, n));
    const FLA_Obj object = operand(trial, only_triangle(uplo, FLA_NONUNIT_DIAG, C));

    assert_success((hermitian ? CALL_AS(trial->form, FLA_Her2k, FLASH_Her2k, FLA_Her2k_external)
                              : CALL_AS(trial->form, FLA_Syr2k, FLASH_Syr2k, FLA_Syr2k_external))(
        uplo, trans, scalar_operand(trial, s.alpha), operand(trial, op(trans, A)),
        operand(trial, op(trans, B)), scalar_operand(trial, s.beta), object));

    const Dense result = contents(object);
    const Dense half = combined(s.alpha, times(A, op(turn, B)), s.beta / 2, C);
    const Dense expected = combined(1, half, 1, op(turn, half));

    assert_same(result, only_triangle(uplo, FLA_NONUNIT_DIAG, result));
    assert_small(trial->type,
                 as_triangle(uplo, FLA_NONUNIT_DIAG, combined(1, expected, -1, result)),
                 size_of_product(s, A, op(turn, B), C));
}

/* As in BLAS, whether or not there is a product to add. */
static void try_imaginary_diagonal(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Obj alpha = variant / 2 == 0 ? FLA_ZERO : FLA_ONE;
    const Dense A = zeros(n, variant / 2 == 1 ? 0 : 2);
    const Dense C = zeros(n, n);

    for (dim_t i = 0; i < n; i++)
        AT(C, i, i) = 3 + 5 * I;

    const FLA_Obj object = operand(trial, rounded(trial->type, C));

    assert_success(CALL_AS(trial->form, FLA_Herk, FLASH_Herk, FLA_Herk_external)(
        all_uplos[variant % 2], FLA_NO_TRANSPOSE, alpha, operand(trial, A), FLA_TWO, object));
    assert_same(contents(object), combined(6, identity(n), 0, C));

    const FLA_Obj second = operand(trial, rounded(trial->type, C));

    assert_success(CALL_AS(trial->form, FLA_Her2k, FLASH_Her2k, FLA_Her2k_external)(
        all_uplos[variant % 2], FLA_NO_TRANSPOSE, alpha, operand(trial, A), operand(trial, A),
        FLA_TWO, second));
    assert_same(contents(second), contents(object));
}

static void hermitian_products_in_every_case(void **state)
{
    use_machine(state);
    for_each_trial(try_imaginary_diagonal, 6);
    for_each_trial(try_hemm_and_symm, 8);
    for_each_trial(try_her2k_and_syr2k, 16);
    for_each_trial(try_herk_and_syrk, 16);
    assert_machine_was_used(state);
}

static void gemm_in_every_case(void **state)
{
    use_machine(state);
    for_each_trial(try_gemm, 16);
    assert_machine_was_used(state);
}

static void gemv_in_every_case(void **state)
{
    use_machine(state);
    for_each_trial(try_gemv, 8);
    assert_machine_was_used(state);
}

static void default_blocks_are_right(void **state)
{
    use_machine_at_scale(state);
    for_each_large_trial(try_gemm, 16, 603);
    for_each_large_trial(try_hemm_and_symm, 8, *state == &the_cpu ? 203 : 603);
    for_each_large_trial(try_her2k_and_syr2k, 16, *state == &the_cpu ? 203 : 603);
    for_each_large_trial(try_herk_and_syrk, 16, *state == &the_cpu ? 203 : 603);
    for_each_large_trial(try_gemv, 4, 20003);
    assert_machine_was_used(state);
}

static void try_square(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_matrix(trial->type, n, n, &trial->seed);
    const FLA_Obj a = operand(trial, A);
    const FLA_Obj result = operand(trial, all_nan(n, n));

    assert_success(CALL_AS(trial->form, FLA_Gemm, FLASH_Gemm, FLA_Gemm_external)(
        all_transes[variant], FLA_NO_TRANSPOSE, FLA_ONE, a, a, FLA_ZERO, result));
    assert_product(trial, (Scalars){1, 0}, op(all_transes[variant], A), A, A, contents(result));
}

static void one_matrix_may_be_both_inputs(void **state)
{
    use_machine(state);
    for_each_trial(try_square, 4);
}

TEST(updates_of_rank_2k_check_their_arguments)
{
    const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
    const FLA_Trans plain = FLA_NO_TRANSPOSE;
    Trial trial = trial_begin(FLA_COMPLEX, FORM_FLAT, 1);
    const FLA_Obj A = operand(&trial, zeros(3, 2));
    const FLA_Obj B = operand(&trial, zeros(3, 3));
    const FLA_Obj C = operand(&trial, identity(3));
    const FLA_Obj i = scalar_operand(&trial, I);

    assert_refused(FLA_Her2k(lower, plain, i, A, A, i, C), FLA_INVALID_VALUE, "beta is 0+1i");
    assert_refused(FLA_Syr2k(lower, plain, i, A, B, i, C), FLA_NONCONFORMAL_DIMENSIONS,
                   "A is 3 by 2 and B is 3 by 3");
    assert_refused(FLA_Syr2k(lower, FLA_TRANSPOSE, i, B, A, i, C), FLA_NONCONFORMAL_DIMENSIONS,
                   "B is 3 by 2");
    assert_refused(FLA_Syr2k(lower, plain, i, B, C, i, C), FLA_OBJECTS_OVERLAP, "B and C");
    assert_refused(FLA_Syr2k(lower, plain, i, B, B, i, A), FLA_OBJECT_NOT_SQUARE, "C is 3 by 2");
    assert_refused(FLA_Syr2k(lower, plain, (FLA_Obj){0}, B, B, i, C), FLA_UNINITIALIZED_OBJECT,
                   "alpha");
    assert_refused(FLA_Symm(FLA_LEFT, lower, i, A, B, i, C), FLA_OBJECT_NOT_SQUARE, "FLA_Symm: A");
    assert_same(contents(C), identity(3));
    trial_end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(gemm_in_every_case),
        ON_MACHINE(gemm_in_every_case, the_cpu_without_blocks),
        ON_EVERY_MACHINE(gemv_in_every_case),
        ON_MACHINE(gemv_in_every_case, the_cpu_without_blocks),
        ON_EVERY_MACHINE(hermitian_products_in_every_case),
        ON_MACHINE(hermitian_products_in_every_case, the_cpu_without_blocks),
        ON_EVERY_MACHINE(one_matrix_may_be_both_inputs),
        ON_REAL_MACHINES(default_blocks_are_right),
        cmocka_unit_test(updates_of_rank_2k_check_their_arguments),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
