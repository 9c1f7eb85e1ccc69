/* Norms and comparisons. */
#include "base/samples.h"

typedef FLA_Error Norm(FLA_Obj A, FLA_Obj norm);

static const Shape shapes[] = {{0, 3}, {3, 0}, {1, 1}, {1, 7}, {14, 13}, {260, 2}, {2, 260}};

static double measured(Norm *norm, FLA_Obj A)
{
    const Sample result = scalar_sample(FLA_Obj_datatype_proj_to_real(A), -1);

    assert_success(norm(A, result.object));

    const double value = creal(get(result.object, 0, 0));

    discard(result);
    return value;
}

static void assert_close(FLA_Obj A, double actual, double expected)
{
    const double epsilon = FLA_Obj_is_single_precision(A) ? FLT_EPSILON : DBL_EPSILON;

    assert_true(fabs(actual - expected) <= 30 * epsilon * expected);
}

static void try_norms(FLA_Obj A, double scale)
{
    double sums[2][260] = {{0}};
    double largest[2] = {0, 0};
    double squares = 0;

    FOR_EACH_ELEMENT (i, j, A) {
        const Value x = known(FLA_Obj_datatype(A), 'A', i, j);

        put(A, i, j, x * scale);
        sums[0][j] += fabs(creal(x)) + fabs(cimag(x));
        sums[1][i] += fabs(creal(x)) + fabs(cimag(x));
        largest[0] = fmax(largest[0], sums[0][j]);
        largest[1] = fmax(largest[1], sums[1][i]);
        squares += creal(x * conj(x));
    }
    assert_value(measured(FLA_Norm1, A), largest[0] * scale);
    assert_value(measured(FLASH_Norm1, A), largest[0] * scale);
    assert_value(measured(FLA_Norm_inf, A), largest[1] * scale);
    assert_close(A, measured(FLA_Norm_frob, A), sqrt(squares) * scale);
    if (FLASH_Obj_scalar_length(A) == 1) {
        assert_close(A, measured(FLA_Nrm2, A), sqrt(squares) * scale);
        assert_close(A, measured(FLA_Nrm2_external, A), sqrt(squares) * scale);
    }
}

TEST(norms_are_right_even_where_squares_overflow_or_underflow)
{
    FOR_EACH (FLA_Datatype, type, all_types) {
        FOR_EACH (Form, form, all_forms) {
            FOR_EACH (Shape, s, shapes) {
                const Sample A = sample(type, 'A', s.m, s.n, form);
                const int exponent = FLA_Obj_is_single_precision(A.object) ? 110 : 1000;

                for (int sign = -1; sign <= 1; sign++)
                    try_norms(A.object, ldexp(1, sign * exponent));
                discard(A);
            }
        }
    }
}

static void try_nan_everywhere(FLA_Datatype type, Form form)
{
    const Sample A = sample(type, 'A', 5, 6, form);
    const Sample B = sample(type, 'A', 5, 6, BY_COLUMNS);
    const Value bad = FLA_Obj_is_real(A.object) ? NAN : complex_of(1, NAN);

    put(A.object, 2, 2, INFINITY);
    assert_value(measured(FLA_Norm_frob, A.object), INFINITY);
    FOR_EACH_ELEMENT (i, j, A.object) {
        const Value old = get(A.object, i, j);

        put(A.object, i, j, bad);
        assert_true(isnan(measured(FLA_Norm1, A.object)));
        assert_true(isnan(measured(FLA_Norm_inf, A.object)));
        assert_true(isnan(measured(FLA_Norm_frob, A.object)));
        assert_true(isnan(FLA_Max_elemwise_diff(A.object, B.object)));
        assert_true(isnan(FLASH_Max_elemwise_diff(B.object, A.object)));
        assert_false(FLA_Obj_equals(A.object, A.object));
        put(A.object, i, j, old);
    }
    assert_true(FLA_Obj_equals(A.object, A.object));
    discard(A);
    discard(B);
}

TEST(a_nan_is_never_skipped_even_beside_an_infinity)
{
    FOR_EACH (FLA_Datatype, type, all_types) {
        FOR_EACH (Form, form, all_forms)
            try_nan_everywhere(type, form);
    }
}

static void try_differences(FLA_Datatype type, Shape s, Form a_form, Form b_form)
{
    const Sample A = sample(type, 'A', s.m, s.n, a_form);
    const Sample B = sample(type, 'A', s.m, s.n, b_form);

    assert_value(FLASH_Max_elemwise_diff(A.object, B.object), 0);
    assert_true(FLA_Obj_equals(A.object, B.object));
    if (s.m * s.n > 0) {
        put(B.object, s.m - 1, s.n - 1, get(B.object, s.m - 1, s.n - 1) + complex_of(3, -4));
        assert_value(FLA_Max_elemwise_diff(A.object, B.object),
                     FLA_Obj_is_complex(A.object) ? 4 : 3);
        assert_false(FLA_Obj_equals(A.object, B.object));
    }
    discard_unchanged(A, 'A');
    discard(B);
}

TEST(differences_are_found_whatever_the_blocks)
{
    int turn = 0;

    FOR_EACH (Shape, s, shapes) {
        FOR_EACH (Form, a_form, all_forms) {
            FOR_EACH (Form, b_form, all_forms)
                try_differences(FLA_FLOAT + turn++ % 5, s, a_form, b_form);
        }
    }
}

TEST(scalars_compare_with_constants)
{
    for (FLA_Datatype type = FLA_FLOAT; type <= FLA_INT; type++) {
        const Sample two = scalar_sample(type, 2);

        assert_true(FLA_Obj_equals(two.object, FLA_TWO) && FLA_Obj_equals(FLA_TWO, two.object));
        assert_false(FLA_Obj_equals(two.object, FLA_MINUS_TWO));
        put(two.object, 0, 0, complex_of(2, 1));
        assert_int_equal(FLA_Obj_equals(two.object, FLA_TWO), !FLA_Obj_is_complex(two.object));
        discard(two);
    }
    assert_true(FLA_Obj_equals(FLA_ONE, FLA_ONE) && !FLA_Obj_equals(FLA_ONE, FLA_ZERO));
}

TEST(a_norm_may_go_to_a_complex_scalar)
{
    const Sample x = scalar_sample(FLA_COMPLEX, complex_of(3, -4));

    assert_success(FLA_Nrm2(x.object, x.object));
    assert_value(get(x.object, 0, 0), 5);
    discard(x);
}

TEST(bad_arguments_write_nothing)
{
    const Sample a = sample(FLA_DOUBLE, 'A', 3, 4, BY_COLUMNS);
    const Sample s = sample(FLA_FLOAT, 's', 1, 1, BY_COLUMNS);
    const FLA_Obj A = a.object;
    const FLA_Obj corner = view_at(A, 0, 0, 1, 1);

    assert_refused(FLA_Nrm2(A, corner), FLA_OBJECT_NOT_VECTOR, "x is 3 by 4");
    assert_refused(FLA_Norm1(A, s.object), FLA_INCONSISTENT_DATATYPES, "norm is FLA_FLOAT");
    assert_refused(FLA_Norm_inf(A, A), FLA_OBJECT_NOT_SCALAR, "norm is 3 by 4");
    assert_refused(FLA_Norm_inf(no_object, corner), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(FLA_Norm_frob(A, FLA_ONE), FLA_OBJECT_IS_CONSTANT, "norm");
    assert_reports(assert_true(isnan(FLA_Max_elemwise_diff(A, corner))),
                   FLA_NONCONFORMAL_DIMENSIONS, "B is 1 by 1");
    assert_reports(assert_false(FLA_Obj_equals(corner, s.object)), FLA_INCONSISTENT_DATATYPES,
                   "B is");
    assert_reports(assert_false(FLA_Obj_equals(A, FLA_ONE)), FLA_OBJECT_NOT_SCALAR, "A is 3 by 4");
    assert_reports(assert_false(FLA_Obj_equals(A, no_object)), FLA_UNINITIALIZED_OBJECT, "B is");
    discard_unchanged(a, 'A');
    discard_unchanged(s, 's');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(norms_are_right_even_where_squares_overflow_or_underflow),
        cmocka_unit_test(a_nan_is_never_skipped_even_beside_an_infinity),
        cmocka_unit_test(differences_are_found_whatever_the_blocks),
        cmocka_unit_test(scalars_compare_with_constants),
        cmocka_unit_test(a_norm_may_go_to_a_complex_scalar),
        cmocka_unit_test(bad_arguments_write_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
