/* FLASH_Part_create_*, and the calls that take its parts. */
#include "support/machines.h"
#include "support/operands.h"
#include "support/shortage.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

typedef struct Quadrants {
    FLA_Obj at[4]; /* row by row */
} Quadrants;

static Quadrants cut(FLA_Obj A, dim_t m, dim_t n, FLA_Quadrant quadrant)
{
    Quadrants q;

    assert_success(
        FLASH_Part_create_2x2(A, &q.at[0], &q.at[1], &q.at[2], &q.at[3], m, n, quadrant));
    return q;
}

static void free_quadrants(Quadrants q)
{
    assert_success(FLASH_Part_free_2x2(&q.at[0], &q.at[1], &q.at[2], &q.at[3]));
}

static Dense window(Dense A, dim_t top, dim_t left, dim_t m, dim_t n)
{
    const Dense B = zeros(m, n);

    for (dim_t k = 0; k < m * n; k++)
        B.at[k] = AT(A, top + k % m, left + k / m);
    return B;
}

static void paste(Dense B, dim_t top, dim_t left, Dense A)
{
    for (dim_t k = 0; k < B.m * B.n; k++)
        AT(A, top + k % B.m, left + k / B.m) = B.at[k];
}

static void assert_part(FLA_Obj part, Dense whole, dim_t top, dim_t left, dim_t m, dim_t n)
{
    assert_int_equal(FLASH_Obj_scalar_row_offset(part), top);
    assert_int_equal(FLASH_Obj_scalar_col_offset(part), left);
    assert_int_equal(FLASH_Obj_base_scalar_length(part), whole.m);
    assert_int_equal(FLASH_Obj_base_scalar_width(part), whole.n);
    assert_int_equal(FLASH_Obj_scalar_min_dim(part), min(m, n));
    assert_int_equal(FLASH_Obj_scalar_max_dim(part), max(m, n));
    assert_same(contents(part), window(whole, top, left, m, n));
}

/* The last quadrant is cut again, and the first parts are freed before those are used. */
static void try_cuts(Trial *trial, dim_t m, unsigned variant)
{
    const Dense A = random_matrix(trial->type, m, other_size(trial, m), &trial->seed);
    const FLA_Obj H = operand(trial, A);
    const dim_t i = random_below(&trial->seed, A.m + 1);
    const dim_t j = random_below(&trial->seed, A.n + 1);
    const Quadrants q = variant % 2 ? cut(H, i, j, FLA_TL) : cut(H, A.m - i, A.n - j, FLA_BR);
    const dim_t half = (A.m - i) / 2;
    FLA_Obj top;
    FLA_Obj bottom;
    FLA_Obj left;
    FLA_Obj right;

    assert_part(q.at[0], A, 0, 0, i, j);
    assert_part(q.at[1], A, 0, j, i, A.n - j);
    assert_part(q.at[2], A, i, 0, A.m - i, j);
    assert_part(q.at[3], A, i, j, A.m - i, A.n - j);
    assert_success(FLASH_Part_create_2x1(q.at[3], &top, &bottom, half, FLA_TOP));
    assert_success(FLASH_Part_create_1x2(bottom, &left, &right, A.n + 5, FLA_RIGHT));
    free_quadrants(q);
    assert_part(top, A, i, j, half, A.n - j);
    assert_success(FLASH_Part_free_2x1(&top, &bottom));
    assert_part(right, A, i + half, j, A.m - i - half, A.n - j);
    assert_success(FLASH_Set(FLA_ZERO, right));
    assert_success(FLASH_Set(FLA_ONE, left));
    assert_success(FLASH_Part_free_1x2(&left, &right));
    paste(zeros(A.m - i - half, A.n - j), i + half, j, A);
    assert_same(contents(H), A);
}

TEST(parts_share_the_numbers_of_the_whole)
{
    use_machine(&(void *){&the_cpu});
    for_each_trial(try_cuts, 8);
}

/* In a region, among tasks on the whole: a step of Cholesky, and then the rest. */
static void try_cholesky_step(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_positive_definite(trial->type, n, &trial->seed);
    const FLA_Obj H = operand(trial, A);
    const dim_t k = random_below(&trial->seed, n + 1);
    const Quadrants q = cut(H, k, k, FLA_TL);

    (void)variant;
    FLASH_Queue_begin();
    assert_success(FLASH_Scal(FLA_TWO, H));
    assert_success(FLASH_Chol(LOWER, q.at[0]));
    assert_success(
        FLASH_Trsm(FLA_RIGHT, LOWER, FLA_CONJ_TRANSPOSE, NONUNIT, FLA_ONE, q.at[0], q.at[2]));
    assert_success(FLASH_Herk(LOWER, PLAIN, FLA_MINUS_ONE, q.at[2], FLA_ONE, q.at[3]));
    assert_success(FLASH_Chol(LOWER, q.at[3]));
    assert_success(FLASH_Scal(FLA_TWO, H));
    free_quadrants(q);
    assert_success(FLASH_Queue_end());

    const Dense L = as_triangle(LOWER, NONUNIT, contents(H));

    assert_small(trial->type, combined(1, times(L, op(FLA_CONJ_TRANSPOSE, L)), -8, A), 8 * norm(A));
}

/* The diagonal of this part runs across the corners of its blocks. */
static void try_skewed_inverse(Trial *trial, dim_t n, unsigned variant)
{
    const Dense T = random_triangle(trial->type, LOWER, NONUNIT, n, &trial->seed);
    const Dense A = zeros(n + 3, n + 5);

    if (variant % 2)
        AT(T, n - 2, n - 2) = AT(T, n - 1, n - 1) = 0;
    paste(T, 3, 5, A);

    const Quadrants q = cut(operand(trial, A), n, n, FLA_BR);

    assert_status(FLASH_Trinv(LOWER, NONUNIT, q.at[3]), variant % 2 ? (int)n - 2 : FLA_SUCCESS);
    if (variant % 2 == 0) {
        const Dense X = as_triangle(LOWER, NONUNIT, contents(q.at[3]));

        assert_small(trial->type,
                     combined(1, times(X, as_triangle(LOWER, NONUNIT, T)), -1, identity(n)),
                     (double)n);
    }

    const Dense expected = as_hermitian(LOWER, contents(q.at[3]));

    assert_success(FLASH_Hermitianize(LOWER, q.at[3]));
    assert_same(contents(q.at[3]), expected);
    free_quadrants(q);
}

/* These factorizations count on whole blocks more than any others. */
static void try_lu_and_qr(Trial *trial, dim_t n, unsigned is_qr)
{
    const Dense whole = random_matrix(trial->type, n + 3, n + 5, &trial->seed);
    const Dense A = window(whole, 3, 5, n, n);
    const Dense B = window(whole, 3, 0, n, 5);
    const Quadrants q = cut(operand(trial, whole), n, n, FLA_BR);
    const FLA_Obj T = operand(trial, zeros(n, n));
    dim_t sizes[2];
    FLA_Obj p;

    assert_success(
        FLASH_Obj_create(FLA_INT, n, 1, FLASH_Obj_blocksizes(T, sizes, sizes), sizes, &p));
    assert_success(is_qr ? FLASH_QR_UT(q.at[3], T) : FLASH_LU_piv(q.at[3], p));
    assert_success(is_qr ? FLASH_QR_UT_solve(q.at[3], T, q.at[2], q.at[2])
                         : FLASH_LU_piv_solve(q.at[3], p, q.at[2], q.at[2]));

    const Dense X = contents(q.at[2]);

    assert_small(trial->type, combined(1, times(A, X), -1, B), norm(A) * norm(X));
    free_quadrants(q);
    FLASH_Obj_free(&p);
}

/* It ends a larger matrix, and starts inside a block. */
static Quadrants cut_round(Trial *trial, Dense A)
{
    const Dense whole = zeros(A.m + 3, A.n + 5);

    paste(A, 3, 5, whole);
    return cut(operand(trial, whole), A.m, A.n, FLA_BR);
}

/* These walk the blocks themselves, past the planner. */
static void try_band_and_updates(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_positive_definite(trial->type, n, &trial->seed);
    const Dense X = random_matrix(trial->type, n, 3, &trial->seed);
    const Dense sum = combined(1, A, 1, times(X, op(FLA_CONJ_TRANSPOSE, X)));
    const Quadrants band = cut_round(trial, band_storage(LOWER, n - 1, A));
    const Quadrants dense = cut_round(trial, A);

    (void)variant;
    assert_success(FLASH_Chol(LOWER, dense.at[3]));

    const Dense L = as_triangle(LOWER, NONUNIT, contents(dense.at[3]));

    assert_success(FLASH_Chol_update(LOWER, dense.at[3], operand(trial, X)));

    const Dense M = as_triangle(LOWER, NONUNIT, contents(dense.at[3]));

    assert_small(trial->type, combined(1, times(M, op(FLA_CONJ_TRANSPOSE, M)), -1, sum), norm(sum));
    assert_success(FLASH_Chol_downdate(LOWER, dense.at[3], operand(trial, X)));
    assert_small(trial->type,
                 combined(1, as_triangle(LOWER, NONUNIT, contents(dense.at[3])), -1, L), norm(M));

    const FLA_Obj B = operand(trial, L);

    assert_success(FLASH_Chol_band(LOWER, band.at[3]));
    assert_success(FLASH_Tbsv(LOWER, PLAIN, NONUNIT, band.at[3], B));
    assert_small(trial->type, combined(1, contents(B), -1, identity(n)), 1);
    free_quadrants(band);
    free_quadrants(dense);
}

static void operations_take_parts(void **state)
{
    use_machine(state);
    for_each_trial(try_cholesky_step, 3);
    for_each_form(try_skewed_inverse, 2, 21);
    assert_machine_was_used(state);
    for_each_form(try_lu_and_qr, 2, 21);
    for_each_form(try_band_and_updates, 1, 21);
}

static FLA_Error do_nothing(const FLA_Obj blocks[], const void *arguments)
{
    (void)blocks, (void)arguments;
    return FLA_SUCCESS;
}

TEST(misuse_is_refused)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_BLOCKS, 1);
    const FLA_Obj H = operand(&trial, identity(20));
    Quadrants q = cut(H, 3, 3, FLA_TL);
    FLA_Obj out = {0};
    FLASH_Kernel kernel;

    assert_refused(FLASH_Part_create_2x1(H, &out, &out, 1, FLA_LEFT), FLA_INVALID_SIDE, "side");
    assert_refused(FLASH_Part_create_1x2(H, &out, NULL, 1, FLA_LEFT), FLA_NULL_POINTER, "AR");
    assert_refused(FLASH_Part_create_1x2(out, &out, &out, 1, FLA_LEFT), FLA_UNINITIALIZED_OBJECT,
                   "A is");
    assert_refused(FLASH_Part_create_2x2(H, &out, &out, &out, &out, 1, 1, 0), FLA_INVALID_QUADRANT,
                   "quadrant");
    assert_refused(FLASH_Part_free_2x1(&q.at[1], &out), FLA_UNINITIALIZED_OBJECT, "AB is");
    assert_refused(FLASH_Part_free_1x2(&q.at[1], &q.at[1]), FLA_INVALID_VALUE, "AL and AR");
    assert_refused(FLA_Obj_free(&q.at[3]), FLA_INVALID_ELEMTYPE, "FLASH_Part_create");
    assert_refused(FLASH_Axpy(FLA_ONE, H, q.at[3]), FLA_OBJECTS_OVERLAP, "A and B");
    assert_success(FLASH_Kernel_create("nothing", 1, (FLASH_Access[]){FLASH_ACCESS_READ},
                                       do_nothing, &kernel));
    assert_refused(FLASH_Kernel_submit(kernel, &q.at[3], NULL, 0, 0), FLA_NONCONFORMAL_BLOCKS,
                   "cuts through blocks");
    assert_success(FLASH_Kernel_free(&kernel));
    free_quadrants(q);
    trial_end(&trial);
}

static void cut_and_scale(void *context)
{
    const FLA_Obj *H = context;
    FLA_Obj top;
    FLA_Obj bottom;

    assert_success(FLA_Set_to_identity(*H));
    capture_messages();
    shortage_begin();

    FLA_Error status = FLASH_Part_create_2x1(*H, &top, &bottom, 3, FLA_TOP);

    if (status == FLA_SUCCESS) {
        status = FLASH_Scal(FLA_TWO, bottom);
        FLASH_Part_free_2x1(&top, &bottom);
    }
    shortage_end();
    assert_status(status, shortage_has_struck() ? FLA_OUT_OF_MEMORY : FLA_SUCCESS);
    assert_true(AT(contents(*H), 19, 19) == (shortage_has_struck() ? 1 : 2));
}

TEST(a_shortage_is_reported_and_leaks_nothing)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_NESTED_BLOCKS, 1);
    FLA_Obj H = operand(&trial, identity(20));

    FLASH_Queue_disable();
    assert_true(for_each_failed_allocation(cut_and_scale, &H) > 4);
    trial_end(&trial);
    FLA_Finalize();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_share_the_numbers_of_the_whole),
        ON_MACHINE(operations_take_parts, the_cpu),
        ON_MACHINE(operations_take_parts, one_test_device),
        cmocka_unit_test(misuse_is_refused),
        cmocka_unit_test(a_shortage_is_reported_and_leaks_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
