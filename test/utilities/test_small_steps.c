/* Swaps, signs, parts of complex numbers, searches, and updates with two vectors. */
#include "base/object.h"
#include "support/machines.h"
#include "support/operands.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

#define EITHER(trial, Op) ((trial)->form == FORM_EXTERNAL ? FLA_##Op##_external : FLA_##Op)

static Dense any_matrix(Trial *trial, dim_t m, dim_t n)
{
    return random_matrix(trial->type, m, n, &trial->seed);
}

static void keep_flat(Trial *trial)
{
    trial->form = trial->form == FORM_EXTERNAL ? FORM_EXTERNAL : FORM_FLAT;
}

static FLA_Obj real_operand(Trial *trial, Dense A)
{
    const FLA_Datatype type = trial->type;

    trial->type = real_type(type);

    const FLA_Obj object = operand(trial, A);

    trial->type = type;
    return object;
}

static double value_of(FLA_Obj alpha)
{
    return creal(AT(contents(alpha), 0, 0));
}

static void on_the_cpu(void (*body)(Trial *, dim_t, unsigned), unsigned variants)
{
    use_machine(&(void *){&the_cpu});
    for_each_trial(body, variants);
    for_each_large_trial(body, 4 * variants, 300);
}

static void try_swap(Trial *trial, dim_t n, unsigned is_vector)
{
    FLA_Obj (*const store)(Trial *, Dense) = is_vector % 2 ? vector_operand : operand;
    Dense (*const read)(FLA_Obj) = is_vector % 2 ? vector_contents : contents;
    const Dense A = any_matrix(trial, n, is_vector % 2 ? 1 : other_size(trial, n));
    const Dense B = any_matrix(trial, A.m, A.n);
    const FLA_Obj a = store(trial, A);
    const FLA_Obj b = store(trial, B);

    assert_success(EITHER(trial, Swap)(a, b));
    assert_success(EITHER(trial, Swap)(a, a));
    assert_same(read(a), B);
    assert_same(read(b), A);
}

static void try_signs_and_transpose(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = any_matrix(trial, n, n);
    const FLA_Obj a = operand(trial, A);

    (void)variant;
    assert_success(FLA_Conjugate(a));
    assert_same(contents(a), op(FLA_CONJ_NO_TRANSPOSE, A));
    assert_success(FLA_Negate(a));
    assert_same(contents(a), combined(-1, op(FLA_CONJ_NO_TRANSPOSE, A), 0, A));
    if (is_leaf(a)) {
        assert_success(FLA_Transpose(a));
        assert_same(contents(a), combined(-1, op(FLA_CONJ_TRANSPOSE, A), 0, A));
    }
}

TEST(elements_move_exactly)
{
    on_the_cpu(try_swap, 2);
    on_the_cpu(try_signs_and_transpose, 1);
}

static void try_setting(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense A = any_matrix(trial, n, other_size(trial, n));
    const FLA_Obj a = operand(trial, A);

    assert_success(FLA_Setr(uplo, FLA_TWO, a));
    for (dim_t k = 0; k < A.m * A.n; k++)
        A.at[k] = is_stored(uplo, FLA_UNIT_DIAG, k % n, k / n) ? 2 : A.at[k];
    assert_same(contents(a), A);
    assert_success(FLA_Set_diag(FLA_ONE, a));
    assert_success(FLASH_Obj_shift_diagonal(FLA_CONJUGATE, FLA_TWO, a));
    for (dim_t k = 0; k < min(A.m, A.n); k++)
        AT(A, k, k) = 3;
    assert_same(contents(a), A);
}

static void try_hermitianize(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense A = only_triangle(uplo, NONUNIT, any_matrix(trial, n, n));
    const FLA_Obj a = operand(trial, A);

    assert_success(FLASH_Hermitianize(uplo, a));
    assert_same(contents(a), as_hermitian(uplo, A));
}

TEST(triangles_and_diagonals_are_set)
{
    on_the_cpu(try_setting, 2);
    on_the_cpu(try_hermitianize, 2);
}

static void try_parts(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = any_matrix(trial, n, variant % 2 ? 1 : other_size(trial, n));
    const Dense real = rounded(FLA_DOUBLE, A);
    const Dense imaginary = rounded(FLA_DOUBLE, combined(-I, A, 0, A));
    const FLA_Obj a = variant % 2 ? vector_operand(trial, A) : operand(trial, A);
    const FLA_Obj r = real_operand(trial, all_nan(A.m, A.n));
    Dense (*const read)(FLA_Obj) = variant % 2 ? vector_contents : contents;

    FLA_Obj_extract_real_part(a, r);
    assert_same(contents(r), real);
    FLA_Obj_extract_imag_part(a, r);
    assert_same(contents(r), imaginary);
    FLA_Obj_set_imag_part(FLA_TWO, a);
    for (dim_t k = 0; k < A.m * A.n; k++)
        A.at[k] = creal(A.at[k]) + 2 * I;
    assert_same(read(a), rounded(trial->type, A));
    FLA_Obj_set_real_part(real_operand(trial, identity(1)), a);
    for (dim_t k = 0; k < A.m * A.n; k++)
        A.at[k] = 1 + 2 * I;
    assert_same(read(a), rounded(trial->type, A));
}

TEST(real_and_imaginary_parts_are_apart)
{
    on_the_cpu(try_parts, 2);
}

static double magnitude(double complex x)
{
    return fabs(creal(x)) + fabs(cimag(x));
}

static void assert_near(const Trial *trial, double got, double expected)
{
    assert_small(trial->type, matrix_of(1, 1, &(double){got - expected}), expected);
}

static void try_sums_and_moduli(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = any_matrix(trial, n, 3);
    const FLA_Obj result = real_operand(trial, all_nan(1, 1));
    double largest = 0;
    double sum = 0;

    (void)variant;
    for (dim_t k = 0; k < 3 * n; k++) {
        largest = fmax(largest, cabs(A.at[k]));
        sum += k < n ? magnitude(A.at[k]) : 0;
    }
    assert_success(FLA_Max_abs_value(operand(trial, A), result));
    assert_near(trial, value_of(result), largest);
    assert_success(EITHER(trial, Asum)(vector_operand(trial, (Dense){n, 1, A.at}), result));
    assert_near(trial, value_of(result), sum);
    if (n > 0) {
        AT(A, n / 2, 1) = NAN;
        assert_success(FLA_Max_abs_value(operand(trial, A), result));
        assert_true(isnan(value_of(result)));
    }
}

/* Among complex numbers, the largest has not the largest modulus. It comes twice, or is a NaN. */
static void try_amax(Trial *trial, dim_t n, unsigned variant)
{
    const Dense x = any_matrix(trial, n, 1);
    const dim_t row = n > 0 ? random_below(&trial->seed, n) : 0;
    FLA_Obj index;

    for (dim_t i = 0; i < n; i++)
        x.at[i] = i == 0 && is_complex(trial->type) ? 5 : x.at[i];
    if (n > 0) {
        x.at[n - 1] = -3 + 3 * I;
        x.at[row] = variant % 2 ? NAN : 3 - 3 * I;
    }
    keep_flat(trial);
    assert_success(FLA_Obj_create(FLA_INT, 1, 1, 0, 0, &index));
    assert_success(FLA_Set(FLA_MINUS_ONE, index));
    assert_success(EITHER(trial, Amax)(vector_operand(trial, rounded(trial->type, x)), index));
    assert_int_equal(*FLA_INT_PTR(index), row);
    assert_success(FLA_Obj_free(&index));
}

TEST(searches_and_sums)
{
    on_the_cpu(try_sums_and_moduli, 1);
    on_the_cpu(try_amax, 2);
}

static Dense conjugated_if(bool conj, Dense x)
{
    return op(conj ? FLA_CONJ_NO_TRANSPOSE : PLAIN, x);
}

static void try_dotc_and_gerc(Trial *trial, dim_t n, unsigned variant)
{
    static const FLA_Conj conjs[] = {FLA_NO_CONJUGATE, FLA_CONJUGATE};
    const double complex alpha = random_number(trial->type, &trial->seed);
    const Dense x = any_matrix(trial, n, 1);
    const Dense y = any_matrix(trial, n, 1);
    const Dense A = any_matrix(trial, n, n);
    const Dense left = conjugated_if(variant % 2, x);
    const Dense right = op(FLA_TRANSPOSE, conjugated_if(variant / 2 % 2, y));

    keep_flat(trial);

    const FLA_Obj objects[] = {vector_operand(trial, x), vector_operand(trial, y),
                               operand(trial, A), scalar_operand(trial, alpha)};

    assert_success(EITHER(trial, Gerc)(conjs[variant % 2], conjs[variant / 2 % 2], objects[3],
                                       objects[0], objects[1], objects[2]));
    assert_small(trial->type,
                 combined(1, combined(alpha, times(left, right), 1, A), -1, contents(objects[2])),
                 norm(x) + norm(A));
    assert_success(EITHER(trial, Dotc)(conjs[variant % 2], objects[0], objects[1], objects[3]));
    assert_small(trial->type,
                 combined(1, times(op(FLA_TRANSPOSE, left), y), -1, contents(objects[3])), norm(x));
}

static void try_rank_two(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const bool hermitian = variant / 2 % 2;
    const FLA_Trans turn = hermitian ? FLA_CONJ_TRANSPOSE : FLA_TRANSPOSE;
    const double complex alpha = random_number(trial->type, &trial->seed);
    const Dense x = any_matrix(trial, n, 1);
    const Dense y = any_matrix(trial, n, 1);
    const Dense A = as_hermitian(uplo, any_matrix(trial, n, n));
    const Dense half = combined(alpha, times(x, op(turn, y)), 0, A);
    const Dense expected = combined(1, combined(1, half, 1, op(turn, half)), 1, A);

    keep_flat(trial);

    const FLA_Obj a = operand(trial, only_triangle(uplo, NONUNIT, A));

    assert_success((hermitian ? EITHER(trial, Her2) : EITHER(trial, Syr2))(
        uplo, scalar_operand(trial, alpha), vector_operand(trial, x), vector_operand(trial, y), a));
    assert_same(contents(a), only_triangle(uplo, NONUNIT, contents(a)));
    assert_small(trial->type, as_triangle(uplo, NONUNIT, combined(1, expected, -1, contents(a))),
                 norm(x) + norm(A));
}

TEST(products_of_two_vectors)
{
    on_the_cpu(try_dotc_and_gerc, 4);
    on_the_cpu(try_rank_two, 4);
}

#define assert_reported(call, code, words)                                                         \
    do {                                                                                           \
        capture_messages();                                                                        \
        call;                                                                                      \
        assert_one_message(code, words);                                                           \
    } while (0)

TEST(bad_arguments_write_nothing)
{
    Trial trial = trial_begin(FLA_DOUBLE_COMPLEX, FORM_FLAT, 1);
    const Dense numbers = any_matrix(&trial, 3, 3);
    const FLA_Obj A = operand(&trial, numbers);
    const FLA_Obj x = operand(&trial, zeros(3, 1));
    const FLA_Obj z = operand(&trial, identity(1));
    const FLA_Obj r = real_operand(&trial, identity(1));
    const FLA_Obj row = part(A, 0, 0, 1, 3);
    const FLA_Obj none = {0};

    assert_refused(FLA_Swap(row, part(A, 0, 0, 3, 1)), FLA_OBJECTS_OVERLAP, "A and B");
    assert_refused(FLA_Swap(A, x), FLA_NONCONFORMAL_DIMENSIONS, "B is 3 by 1");
    assert_refused(FLA_Swap(z, r), FLA_INCONSISTENT_DATATYPES, "B is FLA_DOUBLE");
    assert_refused(FLA_Swap(A, none), FLA_UNINITIALIZED_OBJECT, "B is");
    assert_refused(FLA_Transpose(row), FLA_OBJECT_NOT_SQUARE, "A is 1 by 3");
    assert_refused(FLA_Negate(FLA_ONE), FLA_OBJECT_IS_CONSTANT, "A is");
    assert_refused(FLA_Conjugate(none), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(FLA_Setr(0, FLA_ONE, A), FLA_INVALID_UPLO, "uplo is 0");
    assert_refused(FLA_Set_diag(x, A), FLA_OBJECT_NOT_SCALAR, "alpha is 3 by 1");
    assert_refused(FLASH_Hermitianize(LOWER, row), FLA_OBJECT_NOT_SQUARE, "A is 1 by 3");
    assert_refused(FLA_Amax(x, r), FLA_INVALID_DATATYPE, "index is FLA_DOUBLE");
    assert_refused(FLA_Amax(x, FLA_ONE), FLA_OBJECT_IS_CONSTANT, "index is");
    assert_refused(FLA_Amax(A, r), FLA_OBJECT_NOT_VECTOR, "x is 3 by 3");
    assert_refused(FLA_Asum(A, r), FLA_OBJECT_NOT_VECTOR, "x is 3 by 3");
    assert_refused(FLA_Max_abs_value(A, x), FLA_OBJECT_NOT_SCALAR, "norm is 3 by 1");
    assert_refused(FLA_Dotc(7, x, x, z), FLA_INVALID_CONJ, "conj is 7");
    assert_refused(FLA_Gerc(FLA_CONJUGATE, 7, z, x, x, A), FLA_INVALID_CONJ, "conj is 7");
    assert_refused(FLA_Her2(LOWER, z, x, row, A), FLA_OBJECTS_OVERLAP, "y and A");
    assert_refused(FLA_Syr2(LOWER, z, x, z, A), FLA_NONCONFORMAL_DIMENSIONS, "y is 1 by 1");
    assert_reported(FLA_Obj_set_real_part(z, A), FLA_INCONSISTENT_DATATYPES, "alpha is");
    assert_reported(FLA_Obj_set_imag_part(r, none), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_reported(FLA_Obj_extract_real_part(x, row), FLA_INCONSISTENT_DATATYPES, "R is");
    assert_reported(FLA_Obj_extract_imag_part(x, r), FLA_NONCONFORMAL_DIMENSIONS, "R is 1 by 1");
    assert_same(contents(A), numbers);
    assert_same(contents(r), identity(1));
    trial_end(&trial);
}

TEST(lapack_letters_are_mapped)
{
    int out = 0;

    FLA_Param_map_netlib_to_flame_side("R", &out);
    assert_int_equal(out, FLA_RIGHT);
    FLA_Param_map_netlib_to_flame_uplo("Lower", &out);
    assert_int_equal(out, LOWER);
    FLA_Param_map_netlib_to_flame_diag("n", &out);
    assert_int_equal(out, NONUNIT);
    FLA_Param_map_netlib_to_flame_trans("C", &out);
    assert_reported(FLA_Param_map_netlib_to_flame_trans("h", &out), FLA_INVALID_TRANS, "'h'");
    assert_int_equal(out, FLA_CONJ_TRANSPOSE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elements_move_exactly),
        cmocka_unit_test(triangles_and_diagonals_are_set),
        cmocka_unit_test(real_and_imaginary_parts_are_apart),
        cmocka_unit_test(searches_and_sums),
        cmocka_unit_test(products_of_two_vectors),
        cmocka_unit_test(bad_arguments_write_nothing),
        cmocka_unit_test(lapack_letters_are_mapped),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
