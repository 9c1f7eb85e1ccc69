/* Copy, Axpy and Scal, and their forms that transpose, conjugate or keep to a triangle. */
#include "support/machines.h"
#include "support/operands.h"

static void try_all(Trial *trial, dim_t n, unsigned variant)
{
    const bool is_vector = variant % 2;
    const double complex alpha = random_number(trial->type, &trial->seed);
    const Dense A =
        random_matrix(trial->type, n, is_vector ? 1 : other_size(trial, n), &trial->seed);
    FLA_Obj (*const store)(Trial *, Dense) = is_vector ? vector_operand : operand;
    Dense (*const read)(FLA_Obj) = is_vector ? vector_contents : contents;
    const FLA_Obj scalar = scalar_operand(trial, alpha);
    const FLA_Obj a = store(trial, A);
    const FLA_Obj b = store(trial, all_nan(A.m, A.n));

    assert_success(CALL_AS(trial->form, FLA_Copy, FLASH_Copy, FLA_Copy_external)(a, b));
    assert_same(read(b), A);
    assert_success(CALL_AS(trial->form, FLA_Axpy, FLASH_Axpy, FLA_Axpy_external)(scalar, a, b));
    assert_small(trial->type, combined(1 + alpha, A, -1, read(b)), norm(A));
    assert_success(CALL_AS(trial->form, FLA_Axpy, FLASH_Axpy, FLA_Axpy_external)(FLA_ONE, a, a));
    assert_success(CALL_AS(trial->form, FLA_Scal, FLASH_Scal, FLA_Scal_external)(scalar, a));
    assert_small(trial->type, combined(2 * alpha, A, -1, read(a)), norm(A));
    if (trial->form == FORM_FLAT || trial->form == FORM_EXTERNAL) {
        assert_success(
            (trial->form == FORM_FLAT ? FLA_Inv_scal : FLA_Inv_scal_external)(scalar, a));
        assert_small(trial->type, combined(2, A, -1, read(a)), 2 * norm(A));
    }
}

static void try_with_op(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Trans trans = all_transes[variant];
    const FLA_Conj conj = variant % 2 ? FLA_CONJUGATE : FLA_NO_CONJUGATE;
    const double complex alpha = random_number(trial->type, &trial->seed);
    const double complex factor = variant % 2 ? creal(alpha) - I * cimag(alpha) : alpha;
    const Dense B = random_matrix(trial->type, n, other_size(trial, n), &trial->seed);
    const FLA_Obj scalar = scalar_operand(trial, alpha);
    const FLA_Obj a = operand(trial, op(trans, B));
    const FLA_Obj b = operand(trial, all_nan(B.m, B.n));

    assert_success(CALL_AS(trial->form, FLA_Copyt, FLASH_Copyt, FLA_Copyt_external)(trans, a, b));
    assert_same(contents(b), B);
    if (trial->form == FORM_FLAT || trial->form == FORM_EXTERNAL) {
        const bool is_flat = trial->form == FORM_FLAT;

        assert_success((is_flat ? FLA_Scalc : FLA_Scalc_external)(conj, scalar, b));
        assert_small(trial->type, combined(factor, B, -1, contents(b)), norm(B));
        assert_success((is_flat ? FLA_Inv_scalc : FLA_Inv_scalc_external)(conj, scalar, b));
    }
    assert_success(
        CALL_AS(trial->form, FLA_Axpyt, FLASH_Axpyt, FLA_Axpyt_external)(trans, scalar, a, b));
    assert_small(trial->type, combined(1 + alpha, B, -1, contents(b)), norm(B));
}

/* The later variants convert the copy to another datatype, and scale by zero. */
static void try_triangle(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense A = random_matrix(trial->type, n, other_size(trial, n), &trial->seed);
    const Dense copied = only_triangle(uplo, FLA_NONUNIT_DIAG, A);
    const FLA_Obj a = operand(trial, A);

    if (variant / 2 && (trial->form == FORM_FLAT || trial->form == FORM_EXTERNAL))
        trial->type = FLA_DOUBLE_COMPLEX;

    const FLA_Obj b = operand(trial, all_nan(A.m, A.n));

    assert_success(CALL_AS(trial->form, FLA_Copyr, FLASH_Copyr, FLA_Copyr_external)(uplo, a, b));
    assert_same(contents(b), copied);
    assert_success(CALL_AS(trial->form, FLA_Scalr, FLASH_Scalr,
                           FLA_Scalr_external)(uplo, variant / 2 ? FLA_ZERO : FLA_TWO, a));
    for (dim_t k = 0; k < A.m * A.n; k++)
        A.at[k] *= !is_stored(uplo, FLA_NONUNIT_DIAG, k % n, k / n) ? 1 : variant / 2 ? 0 : 2;
    assert_same(contents(a), A);
}

TEST(the_other_forms_check_their_arguments)
{
    const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const FLA_Obj A = operand(&trial, identity(4));
    const FLA_Obj x = operand(&trial, zeros(4, 1));
    const FLA_Obj y = operand(&trial, zeros(1, 4));
    FLA_Obj H;

    assert_success(FLASH_Obj_create_hier_copy_of_flat_ext(A, 1, (dim_t[]){2}, (dim_t[]){3}, &H));
    assert_refused(FLA_Axpyt(FLA_TRANSPOSE, FLA_ONE, A, A), FLA_OBJECTS_OVERLAP, "A and B");
    assert_refused(FLA_Axpyt(0, FLA_ONE, x, y), FLA_INVALID_TRANS, "trans is 0");
    assert_refused(FLA_Copyr(lower, x, y), FLA_NONCONFORMAL_DIMENSIONS, "B is 1 by 4");
    assert_refused(FLA_Copyr(0, A, A), FLA_INVALID_UPLO, "uplo is 0");
    assert_refused(FLA_Copyr(lower, (FLA_Obj){0}, A), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(FLASH_Copyr(lower, H, H), FLA_NONCONFORMAL_BLOCKS, "2 by 3, not square");
    assert_refused(FLASH_Scalr(lower, FLA_TWO, H), FLA_NONCONFORMAL_BLOCKS, "2 by 3, not square");
    assert_refused(FLA_Scalr(lower, x, A), FLA_OBJECT_NOT_SCALAR, "alpha");
    assert_refused(FLA_Scalc(0, FLA_TWO, A), FLA_INVALID_CONJ, "conj is 0");
    assert_refused(FLA_Inv_scalc(FLA_CONJUGATE, FLA_ZERO, A), FLA_INVALID_VALUE, "alpha is 0");
    assert_same(contents(A), identity(4));
    FLASH_Obj_free(&H);
    trial_end(&trial);
}

static void try_copyt(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_matrix(trial->type, n, 11, &trial->seed);
    const Dense expected = op(all_transes[variant % 4], A);
    const FLA_Obj a = operand(trial, A);

    for (size_t t = 0; t < COUNT(all_types); t++) {
        trial->type = all_types[t];

        const FLA_Obj b = operand(trial, all_nan(expected.m, expected.n));

        assert_success(FLA_Copyt(all_transes[variant % 4], a, b));
        assert_same(contents(b), rounded(trial->type, expected));
    }
}

static void try_conversions(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_matrix(trial->type, n, 11, &trial->seed);
    const FLA_Obj a = operand(trial, A);

    trial->type = all_types[variant];

    const FLA_Obj b = operand(trial, all_nan(n, 11));
    const FLA_Obj padded = operand(trial, zeros(n + 2, 13));

    assert_success(FLASH_Copy(a, b));
    assert_same(contents(b), rounded(trial->type, A));

    trial->type = FLA_DOUBLE_COMPLEX;
    trial->form = FORM_FLAT;

    const FLA_Obj back = operand(trial, all_nan(n, 11));

    assert_success(FLASH_Obj_hierarchify(operand(trial, A), padded));
    assert_success(FLASH_Obj_flatten(padded, back));
    assert_same(contents(back), contents(b));
}

TEST(hierarchies_convert_too)
{
    use_test_devices(0, "2", NULL);
    for_each_trial(try_conversions, 4);
}

static void try_overlaps(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_matrix(trial->type, n, n, &trial->seed);
    const Dense expected = op(all_transes[variant % 4], A);
    const FLA_Obj a = operand(trial, A);
    FLA_Obj row;
    FLA_Obj column;
    FLA_Obj rest;

    assert_success(FLA_Copyt(all_transes[variant % 4], a, a));
    assert_same(contents(a), expected);

    assert_success(FLA_Part_2x1(a, &row, &rest, 1, FLA_TOP));
    assert_success(FLA_Part_1x2(a, &column, &rest, 1, FLA_LEFT));
    assert_success(FLA_Copy(column, row));
    assert_same(vector_contents(row), (Dense){n, 1, expected.at});
}

TEST(a_copy_may_overlap_its_input)
{
    use_test_devices(0, "2", NULL);
    for_each_large_trial(try_overlaps, 16, 19);
}

static void in_every_layout(void **state)
{
    use_machine(state);
    for_each_trial(try_all, 6);
    for_each_trial(try_with_op, 4);
    for_each_trial(try_triangle, 4);
    for_each_large_trial(try_copyt, 16, 300);
    assert_machine_was_used(state);
}

TEST(constants_and_integers_are_copied)
{
    FLA_Obj whole;
    FLA_Obj other;

    use_test_devices(0, "1", NULL);
    assert_success(FLA_Obj_create(FLA_INT, 1, 1, 0, 0, &whole));
    assert_success(FLA_Obj_create(FLA_INT, 1, 1, 0, 0, &other));
    assert_success(FLA_Copy(FLA_MINUS_THREE, whole));
    assert_success(FLA_Copy(whole, other));
    assert_int_equal(*FLA_INT_PTR(other), -3);
    FLA_Obj_free(&whole);
    FLA_Obj_free(&other);
}

static void try_tiny_divisor(Trial *trial, dim_t n, unsigned variant)
{
    const double tiny =
        trial->type == FLA_FLOAT || trial->type == FLA_COMPLEX ? 0x1p-140 : 0x1p-1050;
    const FLA_Obj A = operand(trial, combined(3 * tiny, identity(n), 0, zeros(n, n)));

    (void)variant;
    assert_success(FLA_Inv_scal(scalar_operand(trial, tiny), A));
    assert_same(contents(A), combined(3, identity(n), 0, zeros(n, n)));
}

TEST(a_divisor_may_have_no_reciprocal)
{
    use_test_devices(0, "1", NULL);
    for_each_large_trial(try_tiny_divisor, 4, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(in_every_layout),
        cmocka_unit_test(the_other_forms_check_their_arguments),
        cmocka_unit_test(hierarchies_convert_too),
        cmocka_unit_test(a_copy_may_overlap_its_input),
        cmocka_unit_test(constants_and_integers_are_copied),
        cmocka_unit_test(a_divisor_may_have_no_reciprocal),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
