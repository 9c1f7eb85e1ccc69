/* Setting elements, triangles and diagonals, and the functions of one number. */
#include "base/samples.h"

static const FLA_Diag any_diag[] = {FLA_NONUNIT_DIAG, FLA_UNIT_DIAG, FLA_ZERO_DIAG};

static void try_every_matrix(void (*try)(FLA_Datatype type, Shape s, Form form))
{
    FOR_EACH (FLA_Datatype, type, all_types) {
        FOR_EACH (Shape, s, all_shapes) {
            FOR_EACH (Form, form, all_forms)
                try(type, s, form);
        }
    }
}

static void try_setting(FLA_Datatype type, Shape s, Form form)
{
    const Sample A = sample(type, 'A', s.m, s.n, form);
    const Sample alpha = scalar_sample(type, complex_of(20, 30));

    assert_success((form < BLOCKS ? FLA_Set : FLASH_Set)(alpha.object, A.object));
    FOR_EACH_ELEMENT (i, j, A.object)
        assert_value(get(A.object, i, j), in_type(type, complex_of(20, 30)));
    assert_success(FLA_Set_to_identity(A.object));
    FOR_EACH_ELEMENT (i, j, A.object)
        assert_value(get(A.object, i, j), i == j);
    discard(A);
    discard(alpha);
}

TEST(setting)
{
    try_every_matrix(try_setting);
    try_setting(FLA_INT, (Shape){5, 9}, STRIDED);
}

static void try_triangularizing(FLA_Datatype type, Shape s, Form form)
{
    for (size_t k = 0; k < 6; k++) {
        const FLA_Uplo uplo = all_uplos[k % 2];
        const FLA_Diag diag = any_diag[k / 2];
        const Sample A = sample(type, 'A', s.m, s.n, form);

        assert_success(
            (form < BLOCKS ? FLA_Triangularize : FLASH_Triangularize)(uplo, diag, A.object));
        FOR_EACH_ELEMENT (i, j, A.object) {
            if (i == j && diag != FLA_NONUNIT_DIAG)
                assert_value(get(A.object, i, j), diag == FLA_UNIT_DIAG);
            else
                assert_value(get(A.object, i, j), in_triangle(uplo, i, j) * known(type, 'A', i, j));
        }
        discard(A);
    }
}

TEST(triangularizing)
{
    try_every_matrix(try_triangularizing);
}

static void try_shifting(FLA_Datatype type, Shape s, Form form)
{
    const Sample A = sample(type, 'A', s.m, s.n, form);
    const Sample sigma = scalar_sample(type, complex_of(100, 1000));

    assert_success(FLA_Add_to_diag(sigma.array, A.object));
    assert_success(FLA_Shift_diag(FLA_NO_CONJUGATE, sigma.object, A.object));
    assert_success(FLA_Shift_diag(FLA_CONJUGATE, sigma.object, A.object));
    assert_success(FLA_Shift_diag(FLA_CONJUGATE, FLA_ONE_HALF, A.object));
    FOR_EACH_ELEMENT (i, j, A.object)
        assert_value(get(A.object, i, j),
                     known(type, 'A', i, j) + (i == j) * in_type(type, complex_of(300.5, 1000)));
    discard(A);
    discard(sigma);
}

TEST(shifting_the_diagonal)
{
    try_every_matrix(try_shifting);
}

static void try_mirroring(FLA_Datatype type, dim_t n, Form form, FLA_Uplo uplo)
{
    const Sample S = sample(type, 'A', n, n, form);
    const Sample H = sample(type, 'A', n, n, form);

    assert_success(FLA_Symmetrize(uplo, S.object));
    assert_success(FLA_Hermitianize(uplo, H.object));
    FOR_EACH_ELEMENT (i, j, S.object) {
        const bool kept = in_triangle(uplo, i, j);
        const Value x = kept ? known(type, 'A', i, j) : known(type, 'A', j, i);

        assert_value(get(S.object, i, j), x);
        assert_value(get(H.object, i, j), i == j ? creal(x) : kept ? x : conj(x));
    }
    discard(S);
    discard(H);
}

TEST(mirroring)
{
    FOR_EACH (FLA_Datatype, type, all_types) {
        FOR_EACH (Form, form, flat_forms) {
            for (size_t k = 0; k < 8; k++)
                try_mirroring(type, (dim_t[]){0, 1, 5, 70}[k / 2], form, all_uplos[k % 2]);
        }
    }
}

TEST(a_square_root_fails_quietly_unless_positive)
{
    static const double bad[] = {0, -4, NAN};

    FOR_EACH (FLA_Datatype, type, all_types) {
        const Sample alpha = scalar_sample(type, complex_of(6.25, 1));

        assert_success(FLA_Sqrt(alpha.object));
        assert_value(get(alpha.object, 0, 0), in_type(type, complex_of(2.5, 1)));
        capture_messages();
        FOR_EACH (double, x, bad) {
            put(alpha.object, 0, 0, x);
            assert_status(FLA_Sqrt(alpha.object), FLA_FAILURE);
            assert_true(isnan(x) || get(alpha.object, 0, 0) == x);
        }
        assert_int_equal(captured_count(), 0);
        discard(alpha);
    }
}

TEST(absolute_squares)
{
    FOR_EACH (FLA_Datatype, type, all_types) {
        const Sample alpha = scalar_sample(type, complex_of(-3, 4));

        assert_success(FLA_Absolute_square(alpha.object));
        assert_value(get(alpha.object, 0, 0), FLA_Obj_is_real(alpha.object) ? 9 : 25);
        discard(alpha);
    }
}

TEST(reciprocals_do_not_overflow_early)
{
    const Value before[] = {-4,
                            0,
                            complex_of(0, 2),
                            complex_of(1, -1),
                            complex_of(0x1p1000, 0x1p1000),
                            complex_of(3, 4),
                            complex_of(4, 3)};
    const Value after[] = {-0.25,
                           INFINITY,
                           complex_of(0, -0.5),
                           complex_of(0.5, 0.5),
                           complex_of(0x1p-1001, -0x1p-1001),
                           complex_of(0.12, -0.16),
                           complex_of(0.16, -0.12)};
    const Sample x = sample(FLA_DOUBLE_COMPLEX, 'x', 2, COUNT(before), BY_COLUMNS);

    FOR_EACH_ELEMENT (i, j, x.object)
        put(x.object, i, j, before[j]);
    assert_success(FLA_Invert(FLA_NO_CONJUGATE, view_at(x.object, 0, 0, 1, COUNT(before))));
    assert_success(FLA_Invert(FLA_CONJUGATE, view_at(x.object, 1, 0, 1, COUNT(before))));
    FOR_EACH_ELEMENT (i, j, x.object)
        assert_value(get(x.object, i, j), i ? conj(after[j]) : after[j]);
    discard(x);
}

TEST(bad_arguments_write_nothing)
{
    const Sample a = sample(FLA_DOUBLE, 'A', 3, 4, BY_COLUMNS);
    const Sample h = sample(FLA_DOUBLE, 'H', 4, 4, BLOCKS);
    const Sample k = sample(FLA_INT, 'K', 1, 1, BY_COLUMNS);
    const FLA_Obj A = a.object;

    assert_refused(FLA_Set(FLA_ZERO, FLA_ONE), FLA_OBJECT_IS_CONSTANT, "FLA_Set: A is");
    assert_refused(FLASH_Set(k.object, h.object), FLA_INCONSISTENT_DATATYPES, "alpha is FLA_INT");
    assert_refused(FLA_Set_to_identity(no_object), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(FLA_Triangularize(0, FLA_UNIT_DIAG, A), FLA_INVALID_UPLO, "uplo is 0");
    assert_refused(FLA_Triangularize(FLA_LOWER_TRIANGULAR, 503, A), FLA_INVALID_DIAG,
                   "diag is 503");
    assert_refused(FLA_Hermitianize(FLA_LOWER_TRIANGULAR, A), FLA_OBJECT_NOT_SQUARE, "3 by 4");
    assert_refused(FLA_Symmetrize(FLA_LOWER_TRIANGULAR, A), FLA_OBJECT_NOT_SQUARE, "3 by 4");
    assert_refused(FLA_Transpose(h.object), FLA_INVALID_ELEMTYPE, "flat");
    assert_refused(FLA_Add_to_diag(NULL, A), FLA_NULL_POINTER, "value");
    assert_refused(FLA_Shift_diag(FLA_TRANSPOSE, FLA_ONE, A), FLA_INVALID_CONJ, "conj is 401");
    assert_refused(FLA_Shift_diag(FLA_CONJUGATE, A, A), FLA_OBJECT_NOT_SCALAR, "sigma");
    assert_refused(FLA_Sqrt(FLA_TWO), FLA_OBJECT_IS_CONSTANT, "alpha");
    assert_refused(FLA_Sqrt(k.object), FLA_INVALID_DATATYPE, "alpha is FLA_INT");
    assert_refused(FLA_Absolute_square(A), FLA_OBJECT_NOT_SCALAR, "alpha is 3 by 4");
    assert_refused(FLA_Invert(FLA_CONJUGATE, A), FLA_OBJECT_NOT_VECTOR, "x is 3 by 4");
    discard_unchanged(a, 'A');
    discard_unchanged(h, 'H');
    discard_unchanged(k, 'K');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(setting),
        cmocka_unit_test(triangularizing),
        cmocka_unit_test(shifting_the_diagonal),
        cmocka_unit_test(mirroring),
        cmocka_unit_test(a_square_root_fails_quietly_unless_positive),
        cmocka_unit_test(absolute_squares),
        cmocka_unit_test(reciprocals_do_not_overflow_early),
        cmocka_unit_test(bad_arguments_write_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
