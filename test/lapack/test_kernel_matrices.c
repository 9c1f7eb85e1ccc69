/*
 * Every dense operation on smooth kernel matrices and their factors, whose inverses cancel heavily.
 */
#include "support/kernel_matrices.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define UPPER   FLA_UPPER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

#define CALL(trial, Op, external) CALL_AS((trial)->form, FLA_##Op, FLASH_##Op, FLA_##external)

enum {
    CASES = 2 * KERNEL_KINDS
};

static FLA_Uplo uplo_of(unsigned variant)
{
    return all_uplos[variant % 2];
}

static Dense matrix_for(const Trial *trial, dim_t n, unsigned variant)
{
    return kernel_matrix(trial->type, variant / 2 % KERNEL_KINDS, n);
}

static Dense factor_for(const Trial *trial, dim_t n, unsigned variant)
{
    return kernel_factor(trial->type, variant / 2 % KERNEL_KINDS, uplo_of(variant), n);
}

static Dense scaled(double factor, Dense A)
{
    return combined(factor, A, 0, A);
}

/* While it has a back end, the operands are in its device's memory. */
static Program program;
static Mirror mirrors[8];
static unsigned mirror_count;

static FLA_Obj place(Trial *trial, Dense A)
{
    if (!program.backend)
        return operand(trial, A);
    mirrors[mirror_count] = random_mirror(&program, program.streams[0], trial, A);
    return mirrors[mirror_count++].device;
}

/* The contents of the operand that was placed last. It ends the use of all of them on a device. */
static Dense result_in(FLA_Obj X)
{
    if (!program.backend)
        return contents(X);
    bring_home(mirrors[mirror_count - 1]);

    const Dense result = contents(mirrors[mirror_count - 1].host);

    free_mirrors(mirrors, mirror_count);
    mirror_count = 0;
    return result;
}

static Dense inverse_of(Trial *trial, FLA_Uplo uplo, Dense T)
{
    const FLA_Obj A = place(trial, only_triangle(uplo, NONUNIT, T));

    assert_success(CALL(trial, Trinv, Trinv_blk_external)(uplo, NONUNIT, A));
    return as_triangle(uplo, NONUNIT, result_in(A));
}

/* The residual on the other side reaches hundreds of these units. */
static void assert_left_inverse(const Trial *trial, Dense X, Dense T)
{
    assert_under("the ratio of X A - I", inverse_ratio(trial->type, X, T), 1);
}

static void try_trinv(Trial *trial, dim_t n, unsigned variant)
{
    const Dense T = factor_for(trial, n, variant);

    assert_left_inverse(trial, inverse_of(trial, uplo_of(variant), T), T);
}

static void try_spdinv(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = uplo_of(variant);
    const Dense A = matrix_for(trial, n, variant);
    const FLA_Obj X = place(trial, only_triangle(uplo, NONUNIT, A));

    assert_success(CALL(trial, SPDinv, SPDinv_blk_external)(uplo, X));
    assert_under("the ratio of A X - I",
                 inverse_ratio(trial->type, A, as_hermitian(uplo, result_in(X))), 1);
}

static void try_inverses(Trial *trial, dim_t n, unsigned variant)
{
    try_trinv(trial, n, variant);
    try_spdinv(trial, n, variant);
}

/* A without row and column k, or with them added as those of the identity. */
static Dense resized(Dense A, dim_t k, dim_t n)
{
    const Dense B = identity(n);
    const Dense large = n > A.m ? B : A;
    const Dense small = n > A.m ? A : B;

    for (dim_t j = 0; j < small.n; j++) {
        for (dim_t i = 0; i < small.m; i++) {
            double complex *outer = &AT(large, i + (i >= k), j + (j >= k));

            if (n > A.m)
                *outer = AT(small, i, j);
            else
                AT(small, i, j) = *outer;
        }
    }
    return B;
}

/* One more unknown, which is huge, barely normal or subnormal, leaves the others as accurate. */
static void try_extreme_pivot(Trial *trial, dim_t n, unsigned variant)
{
    static const double pivots[2][3] = {{0x1p1022, 0x1p-1021, 0x1p-1050},
                                        {0x1p126, 0x1p-125, 0x1p-140}};
    const bool is_narrow = epsilon_of(trial->type) > DBL_EPSILON;
    const dim_t kind = random_below(&trial->seed, 3);
    const double pivot = pivots[is_narrow][kind];
    const dim_t k = (dim_t[]){0, n / 2, n}[random_below(&trial->seed, 3)];
    const Dense T = factor_for(trial, n, variant);
    const Dense bordered = resized(T, k, n + 1);

    AT(bordered, k, k) = pivot;

    const Dense X = inverse_of(trial, uplo_of(variant), bordered);
    const Dense rest = resized(X, k, n);
    const Dense expected = resized(rest, k, n + 1);

    assert_left_inverse(trial, rest, T);
    AT(expected, k, k) = kind == 2 ? INFINITY : 1 / pivot;
    assert_same(X, expected);
}

/* The first pivots of this multiple are extreme. */
static void try_huge_factor(Trial *trial, dim_t n, unsigned variant)
{
    const double huge = epsilon_of(trial->type) > DBL_EPSILON ? 0x1p125 : 0x1p1021;
    const Dense T = factor_for(trial, n, variant);

    assert_left_inverse(trial, scaled(huge, inverse_of(trial, uplo_of(variant), scaled(huge, T))),
                        T);
}

static void try_extreme_inverses(Trial *trial, dim_t n, unsigned variant)
{
    try_extreme_pivot(trial, n, variant);
    try_huge_factor(trial, n, variant);
}

static void try_cholesky(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = uplo_of(variant);
    const Dense A = matrix_for(trial, n, variant);
    const Dense B = random_matrix(trial->type, n, 3, &trial->seed);
    const FLA_Obj factored = place(trial, only_triangle(uplo, NONUNIT, A));

    assert_success(CALL(trial, Chol, Chol_blk_external)(uplo, factored));

    const Dense stored = result_in(factored);
    const Dense L =
        op(uplo == LOWER ? PLAIN : FLA_CONJ_TRANSPOSE, as_triangle(uplo, NONUNIT, stored));
    const FLA_Obj factor = place(trial, stored);
    const FLA_Obj solved = place(trial, B);

    assert_small(trial->type, combined(1, times(L, op(FLA_CONJ_TRANSPOSE, L)), -1, A),
                 (double)n * norm(A));
    assert_success(CALL(trial, Chol_solve, Chol_solve)(uplo, factor, solved, solved));

    const Dense X = result_in(solved);

    assert_small(trial->type, combined(1, times(A, X), -1, B), norm(A) * norm(X));
}

/* A smooth right-hand side makes a solve cancel as heavily as an inverse does. */
static void try_solves(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = uplo_of(variant);
    const FLA_Trans trans = all_transes[random_below(&trial->seed, 4)];
    const Dense T = factor_for(trial, n, variant);
    const Dense stored = only_triangle(uplo, NONUNIT, T);
    const Dense smooth = matrix_for(trial, n, variant);

    for (int solver = 0; solver < 3; solver++) {
        const Dense B = {n, solver == 0 ? min(n, 9) : 1, smooth.at};
        const FLA_Obj A = place(trial, solver == 2 ? band_storage(uplo, n - 1, stored) : stored);
        const FLA_Obj X = place(trial, B);

        if (solver == 0)
            assert_success(
                CALL(trial, Trsm, Trsm_external)(FLA_LEFT, uplo, trans, NONUNIT, FLA_ONE, A, X));
        else if (solver == 1)
            assert_success(CALL(trial, Trsv, Trsv_external)(uplo, trans, NONUNIT, A, X));
        else
            assert_success(CALL(trial, Tbsv, Tbsv)(uplo, trans, NONUNIT, A, X));
        assert_under("the backward error", componentwise_error(op(trans, T), result_in(X), B),
                     (double)n * epsilon_of(trial->type));
    }
}

static void assert_product(const Trial *trial, Dense A, Dense B, Dense C)
{
    assert_under("the error of a product", componentwise_error(A, B, C),
                 (double)A.n * epsilon_of(trial->type));
}

/* A factor times its inverse is nearly all cancellation. */
static void try_triangular_products(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = uplo_of(variant);
    const Dense T = factor_for(trial, n, variant);
    const Dense X = inverse_of(trial, uplo, T);
    const Dense adjoint = op(FLA_CONJ_TRANSPOSE, X);
    const Dense column = {n, 1, &AT(X, 0, n / 2)};
    FLA_Obj A = place(trial, only_triangle(uplo, NONUNIT, T));
    FLA_Obj B = place(trial, X);

    assert_success(CALL(trial, Trmm, Trmm_external)(FLA_LEFT, uplo, PLAIN, NONUNIT, FLA_ONE, A, B));
    assert_product(trial, T, X, result_in(B));
    A = place(trial, only_triangle(uplo, NONUNIT, T));
    B = place(trial, column);
    assert_success(CALL(trial, Trmv, Trmv_external)(uplo, PLAIN, NONUNIT, A, B));
    assert_product(trial, T, column, result_in(B));
    A = place(trial, only_triangle(uplo, NONUNIT, X));
    assert_success(CALL(trial, Ttmm, Ttmm_blk_external)(uplo, A));
    assert_product(trial, uplo == LOWER ? adjoint : X, uplo == LOWER ? X : adjoint,
                   as_hermitian(uplo, result_in(A)));
}

static void try_full_products(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = uplo_of(variant);
    const Dense K = matrix_for(trial, n, variant);
    const Dense X = inverse_of(trial, uplo, factor_for(trial, n, variant));

    for (int product = 0; product < 2; product++) {
        const FLA_Obj A = place(trial, product ? only_triangle(uplo, NONUNIT, K) : K);
        const FLA_Obj B = place(trial, X);
        const FLA_Obj C = place(trial, all_nan(n, n));

        assert_success(
            product ? CALL(trial, Hemm, Hemm_external)(FLA_LEFT, uplo, FLA_ONE, A, B, FLA_ZERO, C)
                    : CALL(trial, Gemm, Gemm_external)(PLAIN, PLAIN, FLA_ONE, A, B, FLA_ZERO, C));
        assert_product(trial, K, X, result_in(C));
    }
}

static void try_rank_k_update(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = uplo_of(variant);
    const Dense T = factor_for(trial, n, variant);
    const FLA_Obj A = place(trial, T);
    const FLA_Obj C = place(trial, all_nan(n, n));

    assert_success(CALL(trial, Herk, Herk_external)(uplo, PLAIN, FLA_ONE, A, FLA_ZERO, C));
    assert_product(trial, T, op(FLA_CONJ_TRANSPOSE, T), as_hermitian(uplo, result_in(C)));
}

static void try_panel_split(Trial *trial, dim_t n, unsigned variant)
{
    const Dense R = kernel_factor(trial->type, variant % KERNEL_KINDS, UPPER, n);
    const FLA_Obj Rinv = operand(trial, all_nan(n, n));

    assert_success(CALL(trial, QR_panel_split, QR_panel_split)(operand(trial, R), Rinv));
    assert_left_inverse(trial, contents(Rinv), R);
}

static void (*const other_operations[])(Trial *trial, dim_t n, unsigned variant) = {
    try_cholesky, try_solves, try_triangular_products, try_full_products, try_rank_k_update};

static void inverses_keep_their_residuals_small(void **state)
{
    use_machine(state);
    for_each_form(try_inverses, CASES, 7);
    for_each_form(try_inverses, CASES, 25);
    for_each_form(try_panel_split, KERNEL_KINDS, 25);
    for_each_large_trial(try_inverses, 2 * CASES, 61);
    if (*state == &the_cpu || !((const Machine *)*state)->is_simulated) {
        use_machine_at_scale(state);
        for_each_large_trial(try_inverses, 2, 300);
        for_each_large_trial(try_inverses, *state == &one_gpu ? 4 : 0, 641);
    }
}

static void extreme_pivots_do_not_cost_an_inverse_its_bound(void **state)
{
    use_machine(state);
    for_each_form(try_extreme_inverses, CASES, 25);
    for_each_large_trial(try_extreme_inverses, 2 * CASES, 61);
}

/* In a region, the inverse cannot see its matrix before it chooses how to run. */
static void try_in_region(Trial *trial, dim_t n, unsigned variant)
{
    FLASH_Queue_begin();
    try_inverses(trial, n, variant);
    try_huge_factor(trial, n, variant);
    assert_success(FLASH_Queue_end());
}

static void regions_keep_the_bounds(void **state)
{
    use_machine(state);
    for_each_form(try_in_region, 2, 25);
}

TEST(the_variants_of_substitution_keep_the_bounds)
{
    static const char *const names[] = {"eager", "lazy", "1"};

    for (size_t k = 0; k < COUNT(names); k++) {
        use_machine(&(void *){&the_cpu});
        assert_success(FLASH_Queue_set_variant("trinv", names[k]));
        for_each_form(try_inverses, 2, 25);
    }
}

/* With few blocks for each thread, SPDinv reads part of its factor from a copy. */
TEST(an_spd_inverse_on_many_threads_keeps_the_bound)
{
    use_machine(&(void *){&the_cpu});
    restart_with("8", NULL, "cpu", NULL);
    for_each_large_trial(try_spdinv, CASES, 131);
    for_each_large_trial(try_spdinv, 2, 270);
}

/* Flat matrices of several caches' size are cut into groups of blocks. */
static void inverses_out_of_core_keep_the_bounds(void **state)
{
    const Machine *machine = *state;

    use_machine(state);
    restart_with("2", NULL, machine->devices, "200K");
    for_each_large_trial(try_inverses, 2, 300);
    assert_true(device_totals().evictions > 0);
}

static void other_operations_are_stable(void **state)
{
    use_machine(state);
    for (size_t k = 0; k < COUNT(other_operations); k++) {
        for_each_form(other_operations[k], 2, 25);
        for_each_large_trial(other_operations[k], CASES, 45);
    }
}

static void device_memory_keeps_the_bounds(void **state)
{
    program = program_begin(state);

    const bool is_gpu = *state == &one_gpu;

    for_each_large_trial(try_inverses, 2 * CASES, 25);
    for_each_large_trial(try_extreme_inverses, 2 * CASES, 25);
    for_each_large_trial(try_inverses, is_gpu ? CASES : 2, 141);
    for_each_large_trial(try_inverses, is_gpu ? 2 : 0, 641);
    for_each_large_trial(try_extreme_inverses, is_gpu ? CASES : 0, 300);
    for (size_t k = 0; k < COUNT(other_operations); k++)
        for_each_large_trial(other_operations[k], CASES, is_gpu ? 141 : 25);
    program_end(&program);
    program = (Program){0};
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(inverses_keep_their_residuals_small),
        ON_MACHINE(inverses_keep_their_residuals_small, the_cpu_without_blocks),
        ON_EVERY_MACHINE(extreme_pivots_do_not_cost_an_inverse_its_bound),
        ON_MACHINE(extreme_pivots_do_not_cost_an_inverse_its_bound, the_cpu_without_blocks),
        ON_REAL_MACHINES(regions_keep_the_bounds),
        cmocka_unit_test(the_variants_of_substitution_keep_the_bounds),
        cmocka_unit_test(an_spd_inverse_on_many_threads_keeps_the_bound),
        ON_EVERY_CARD(inverses_out_of_core_keep_the_bounds),
        ON_REAL_MACHINES(other_operations_are_stable),
        ON_MACHINE(other_operations_are_stable, the_cpu_without_blocks),
        ON_EVERY_CARD(device_memory_keeps_the_bounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
