/* Eig_gest, by the residuals of LAPACK's test of hegst. */
#include "support/device.h"
#include "support/kernel_matrices.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

enum {
    CASES = 4,
    KINDS = 1 + KERNEL_KINDS + 1 /* of factor: random, of each kernel matrix, and graded */
};

typedef struct Pencil {
    FLA_Inv inv;
    FLA_Uplo uplo;
    Dense A, B; /* whole: Hermitian, and triangular */
} Pencil;

static Dense adjoint_of(Dense A)
{
    return op(FLA_CONJ_TRANSPOSE, A);
}

static Dense factor_of_kind(Trial *trial, unsigned kind, FLA_Uplo uplo, dim_t n)
{
    if (kind > 0 && kind <= KERNEL_KINDS)
        return kernel_factor(trial->type, kind - 1, uplo, n);

    const Dense B =
        as_triangle(uplo, NONUNIT, random_triangle(trial->type, uplo, NONUNIT, n, &trial->seed));

    for (dim_t k = 0; k < n * n && kind > 0; k++)
        AT(B, k % n, k / n) *= ldexp(1, -(int)(20 * (k % n) / n));
    return B;
}

/*
 * With the factor of a kernel matrix, A is a smooth kernel matrix too. The result is then far
 * smaller than the inverse of the factor suggests, which is the hard case for its residual.
 */
static Pencil pencil_for(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const unsigned kind = variant / CASES % KINDS;
    const Dense A = kind > 0 && kind <= KERNEL_KINDS
                        ? kernel_matrix(trial->type, kind == 4 ? 3 : 0, n)
                        : random_matrix(trial->type, n, n, &trial->seed);

    return (Pencil){variant / 2 % 2 ? FLA_NO_INVERSE : FLA_INVERSE, uplo, as_hermitian(uplo, A),
                    factor_of_kind(trial, kind, uplo, n)};
}

/* With imaginary parts on the diagonal, which must be ignored. */
static Dense stored_matrix(const Trial *trial, Pencil p)
{
    return rounded(trial->type,
                   only_triangle(p.uplo, NONUNIT, combined(1, p.A, 7 * I, identity(p.A.m))));
}

static void assert_reduced(const Trial *trial, Pencil p, Dense result)
{
    const Dense C = as_hermitian(p.uplo, result);
    const Dense L = p.uplo == LOWER ? p.B : adjoint_of(p.B);
    const double scale = norm(L) * norm(adjoint_of(L));

    assert_same(result, only_triangle(p.uplo, NONUNIT, C));
    if (p.inv == FLA_INVERSE)
        assert_small(trial->type, combined(1, times(L, times(C, adjoint_of(L))), -1, p.A),
                     scale * norm(C));
    else
        assert_small(trial->type, combined(1, times(adjoint_of(L), times(p.A, L)), -1, C),
                     scale * norm(p.A));
}

static void try_on_host(Trial *trial, dim_t n, unsigned variant)
{
    const Pencil p = pencil_for(trial, n, variant);
    const Dense factor = only_triangle(p.uplo, NONUNIT, p.B);
    const FLA_Obj A = operand(trial, stored_matrix(trial, p));
    const FLA_Obj B = operand(trial, factor);

    assert_success(CALL_AS(trial->form, FLA_Eig_gest, FLASH_Eig_gest,
                           n % 2 ? FLA_Eig_gest_blk_external
                                 : FLA_Eig_gest_unb_external)(p.inv, p.uplo, A, B));
    assert_reduced(trial, p, contents(A));
    assert_same(contents(B), factor);
}

static void every_case_is_right(void **state)
{
    use_machine(state);
    for_each_trial(try_on_host, CASES);
    assert_machine_was_used(state);
}

static void kernel_and_graded_matrices_keep_the_bound(void **state)
{
    use_machine(state);
    for_each_form(try_on_host, CASES * KINDS, 21);
    for_each_large_trial(try_on_host, CASES * KINDS, 45);
}

/* The external form cuts a large leaf into steps, and so does a call with the queue off. */
static void try_both_flat_forms(Trial *trial, dim_t n, unsigned variant)
{
    try_on_host(trial, n, variant);
    trial->form = FORM_EXTERNAL;
    try_on_host(trial, n, variant);
}

static void default_blocks_are_right(void **state)
{
    use_machine_at_scale(state);
    for_each_large_trial(try_both_flat_forms, 2 * CASES, *state == &the_cpu ? 141 : 531);
    assert_machine_was_used(state);
}

static void try_after_cholesky(Trial *trial, dim_t n, unsigned variant)
{
    Pencil p = pencil_for(trial, n, variant);
    const FLA_Obj A = operand(trial, stored_matrix(trial, p));
    const FLA_Obj B =
        operand(trial, only_triangle(p.uplo, NONUNIT,
                                     random_positive_definite(trial->type, n, &trial->seed)));

    FLASH_Queue_begin();
    assert_success(FLASH_Chol(p.uplo, B));
    assert_success(FLASH_Eig_gest(p.inv, p.uplo, A, B));
    assert_success(FLASH_Queue_end());
    p.B = as_triangle(p.uplo, NONUNIT, contents(B));
    assert_reduced(trial, p, contents(A));
}

static void it_follows_cholesky_in_a_region(void **state)
{
    use_machine(state);
    for_each_form(try_after_cholesky, CASES, 27);
}

static Program program;

/* Every third call goes by blocks. */
static void try_on_device(Trial *trial, dim_t n, unsigned variant)
{
    const Pencil p = pencil_for(trial, n, variant);
    const Mirror mirrors[] = {
        random_mirror(&program, program.streams[0], trial, stored_matrix(trial, p)),
        random_mirror(&program, program.streams[1], trial, only_triangle(p.uplo, NONUNIT, p.B))};
    const unsigned long moves = test_device_moves();

    FLASH_Queue_set_block_size(variant % 3 == 2 ? n / 3 + 1 : 0);
    assert_success(FLA_Eig_gest(p.inv, p.uplo, mirrors[0].device, mirrors[1].device));
    assert_int_equal(test_device_moves(), moves);
    bring_home(mirrors[0]);
    assert_reduced(trial, p, contents(mirrors[0].host));
    free_mirrors(mirrors, COUNT(mirrors));
}

static void device_memory_stays_on_the_device(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_on_device, CASES, 1);
    for_each_large_trial(try_on_device, CASES * KINDS, 25);
    for_each_large_trial(try_on_device, *state == &one_gpu ? CASES : 0, 531);
    program_end(&program);
}

TEST(bad_arguments_are_refused)
{
    const dim_t b = 2;
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const FLA_Obj A = operand(&trial, identity(3));
    const FLA_Obj B = operand(&trial, identity(3));
    const FLA_Obj small = operand(&trial, identity(2));
    const FLA_Obj wide = operand(&trial, zeros(3, 4));
    FLA_Obj H;

    assert_success(FLASH_Obj_create_hier_copy_of_flat(A, 1, &b, &H));
    assert_refused(FLA_Eig_gest(1, LOWER, A, B), FLA_INVALID_VALUE, "inv is 1");
    assert_refused(FLA_Eig_gest(FLA_INVERSE, 0, A, B), FLA_INVALID_UPLO, "uplo is 0");
    assert_refused(FLA_Eig_gest(FLA_INVERSE, LOWER, wide, B), FLA_OBJECT_NOT_SQUARE, "A is 3 by 4");
    assert_refused(FLA_Eig_gest(FLA_INVERSE, LOWER, A, wide), FLA_OBJECT_NOT_SQUARE, "B is 3 by 4");
    assert_refused(FLA_Eig_gest(FLA_INVERSE, LOWER, A, small), FLA_NONCONFORMAL_DIMENSIONS,
                   "B is 2 by 2");
    assert_refused(FLA_Eig_gest(FLA_INVERSE, LOWER, A, A), FLA_OBJECTS_OVERLAP, "B and A");
    assert_refused(FLA_Eig_gest(FLA_INVERSE, LOWER, A, (FLA_Obj){0}), FLA_UNINITIALIZED_OBJECT,
                   "B is uninitialised");
    assert_refused(FLA_Eig_gest(FLA_INVERSE, LOWER, A, H), FLA_INVALID_ELEMTYPE, "B is hier");
    assert_refused(FLASH_Eig_gest(FLA_INVERSE, LOWER, H, B), FLA_NONCONFORMAL_BLOCKS, "depth");
    assert_same(contents(A), identity(3));
    FLASH_Obj_free(&H);
    trial_end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(every_case_is_right),
        ON_MACHINE(every_case_is_right, the_cpu_without_blocks),
        ON_REAL_MACHINES(kernel_and_graded_matrices_keep_the_bound),
        ON_MACHINE(kernel_and_graded_matrices_keep_the_bound, the_cpu_without_blocks),
        ON_MACHINE(default_blocks_are_right, the_cpu),
        ON_MACHINE(default_blocks_are_right, one_gpu),
        ON_MACHINE(default_blocks_are_right, a_cramped_gpu_twice),
        ON_SIMULATED_MACHINES(it_follows_cholesky_in_a_region),
        ON_EVERY_CARD(device_memory_stays_on_the_device),
        cmocka_unit_test(bad_arguments_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
