/* The random generators, on whose distributions users' thresholds depend. */
#include <pthread.h>

#include "base/samples.h"

TEST(parts_are_uniform_and_independent)
{
    FOR_EACH (FLA_Datatype, type, all_types) {
        const Sample A = sample(type, 'A', 300, 100, BY_COLUMNS);
        const bool is_real = FLA_Obj_is_real(A.object);
        unsigned cells[4][4] = {{0}};

        srand(1);
        assert_success(FLA_Random_matrix(A.object));
        FOR_EACH_ELEMENT (i, j, A.object) {
            const double x = creal(get(A.object, i, j));
            const double y =
                is_real ? creal(get(A.object, (i + 1) % 300, j)) : cimag(get(A.object, i, j));

            assert_true(fabs(x) <= 1 && fabs(y) <= 1);
            cells[(int)((x + 1) * 1.9999)][(int)((y + 1) * 1.9999)]++;
        }

        /* 1875 each, give or take five standard deviations. */
        for (int k = 0; k < 16; k++)
            assert_in_range(cells[k / 4][k % 4], 1665, 2085);
        discard(A);
    }
}

TEST(a_seed_repeats_a_matrix_whatever_its_storage)
{
    const Sample first = sample(FLA_COMPLEX, 'A', 260, 9, BY_COLUMNS);

    srand(2);
    assert_success(FLA_Random_matrix(first.object));
    FOR_EACH (Form, form, all_forms) {
        const Sample A = sample(FLA_COMPLEX, 'B', 260, 9, form);

        srand(2);
        assert_success(FLASH_Random_matrix(A.object));
        assert_true(FLA_Obj_equals(A.object, first.object));
        assert_success(FLASH_Random_matrix(A.object));
        assert_true(FLA_Max_elemwise_diff(A.object, first.object) > 1);
        discard(A);
    }
    discard(first);
}

static void assert_random_triangle(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    const double order = (double)max(FLASH_Obj_scalar_length(A), FLASH_Obj_scalar_width(A));
    double largest[2] = {0, 0}; /* off the diagonal, and on it */

    FOR_EACH_ELEMENT (i, j, A) {
        const Value x = get(A, i, j);

        if (i == j && diag == FLA_NONUNIT_DIAG)
            assert_true(creal(x) >= 1 && cimag(x) == 0);
        else if (i == j || !in_triangle(uplo, i, j))
            assert_value(x, i == j && diag == FLA_UNIT_DIAG);
        else
            assert_true(x != 0);
        largest[i == j] = fmax(largest[i == j], fmax(fabs(creal(x)), fabs(cimag(x))));
    }
    assert_true(largest[0] > 0.8 / order && largest[0] <= 1 / order);
    assert_true(diag != FLA_NONUNIT_DIAG || (largest[1] > 1.5 && largest[1] <= 2));
}

TEST(triangles_have_a_dominant_diagonal)
{
    srand(3);
    FOR_EACH (FLA_Datatype, type, all_types) {
        FOR_EACH (Form, form, all_forms) {
            for (int k = 0; k < 6; k++) {
                const Sample A = sample(type, 'A', 32, k < 2 ? 32 : 25, form);

                assert_success(
                    FLA_Random_tri_matrix(all_uplos[k % 2], FLA_UNIT_DIAG + k % 3, A.object));
                assert_random_triangle(all_uplos[k % 2], FLA_UNIT_DIAG + k % 3, A.object);
                discard(A);
            }
        }
    }
}

TEST(hermitian_and_symmetric_matrices_mirror_such_a_triangle)
{
    srand(4);
    FOR_EACH (FLA_Datatype, type, all_types) {
        for (int k = 0; k < 4; k++) {
            const FLA_Uplo uplo = all_uplos[k % 2];
            const Sample A = sample(type, 'A', 32, 32, flat_forms[k % 3]);

            assert_success(
                (k < 2 ? FLA_Random_herm_matrix : FLA_Random_symm_matrix)(uplo, A.object));
            FOR_EACH_ELEMENT (i, j, A.object)
                assert_value(get(A.object, i, j),
                             k < 2 ? conj(get(A.object, j, i)) : get(A.object, j, i));
            assert_success(FLA_Triangularize(uplo, FLA_NONUNIT_DIAG, A.object));
            assert_random_triangle(uplo, FLA_NONUNIT_DIAG, A.object);
            discard(A);
        }
    }
}

/* The same seed gives the triangle itself: R if it is upper, and R^H if it is lower. */
static void try_spd(FLA_Datatype type, dim_t n, Form form, FLA_Uplo uplo)
{
    const Sample A = sample(type, 'A', n, n, form);
    const Sample T = sample(type, 'T', n, n, BY_COLUMNS);
    const double epsilon = FLA_Obj_is_single_precision(A.object) ? FLT_EPSILON : DBL_EPSILON;

    srand(5);
    assert_success(
        (form < BLOCKS ? FLA_Random_spd_matrix : FLASH_Random_spd_matrix)(uplo, A.object));
    srand(5);
    assert_success(FLA_Random_tri_matrix(uplo, FLA_NONUNIT_DIAG, T.object));
    FOR_EACH_ELEMENT (i, j, A.object) {
        Value sum = 0;

        for (dim_t k = 0; k < n; k++)
            sum += uplo == FLA_UPPER_TRIANGULAR ? get(T.object, i, k) * conj(get(T.object, j, k))
                                                : conj(get(T.object, k, i)) * get(T.object, k, j);
        if (in_triangle(uplo, i, j))
            assert_true(cabs(get(A.object, i, j) - sum) <= 30 * epsilon);
        else
            assert_value(get(A.object, i, j), known(type, 'A', i, j));
        assert_true(i != j || cimag(get(A.object, i, j)) == 0);
    }
    discard(A);
    discard(T);
}

TEST(a_positive_definite_matrix_is_such_a_triangle_times_its_adjoint)
{
    FOR_EACH (FLA_Datatype, type, all_types) {
        FOR_EACH (Form, form, all_forms) {
            for (int k = 0; k < 6 && form != DEEP_OBLONG_BLOCKS; k++)
                try_spd(type, (dim_t[]){0, 1, 14}[k / 2], form, all_uplos[k % 2]);
        }
    }
    FLA_Finalize();
}

static void *draw_often(void *object)
{
    for (int k = 0; k < 200; k++)
        FLA_Random_matrix(*(const FLA_Obj *)object);
    return NULL;
}

TEST(threads_draw_different_matrices_at_once)
{
    pthread_t threads[4];
    Sample A[4];

    for (size_t k = 0; k < COUNT(A); k++) {
        A[k] = sample(FLA_DOUBLE, 'A', 20, 20, BY_COLUMNS);
        assert_int_equal(pthread_create(&threads[k], NULL, draw_often, &A[k].object), 0);
    }
    for (size_t k = 0; k < COUNT(A); k++) {
        assert_int_equal(pthread_join(threads[k], NULL), 0);
        for (size_t earlier = 0; earlier < k; earlier++) {
            const double difference = FLA_Max_elemwise_diff(A[k].object, A[earlier].object);

            assert_true(difference > 1 && difference <= 2);
        }
    }
    FOR_EACH (Sample, s, A)
        discard(s);
}

TEST(bad_arguments_write_nothing)
{
    const Sample A = sample(FLA_DOUBLE, 'A', 3, 4, BY_COLUMNS);
    const Sample K = sample(FLA_INT, 'K', 3, 3, BY_COLUMNS);

    assert_refused(FLA_Random_matrix(K.object), FLA_INVALID_DATATYPE, "A is FLA_INT");
    assert_refused(FLA_Random_tri_matrix(FLA_LOWER_TRIANGULAR, 0, A.object), FLA_INVALID_DIAG,
                   "diag is 0");
    assert_refused(FLA_Random_herm_matrix(FLA_LOWER_TRIANGULAR, A.object), FLA_OBJECT_NOT_SQUARE,
                   "A is 3 by 4");
    assert_refused(FLA_Random_symm_matrix(0, A.object), FLA_INVALID_UPLO, "uplo is 0");
    assert_refused(FLA_Random_spd_matrix(FLA_LOWER_TRIANGULAR, A.object), FLA_OBJECT_NOT_SQUARE,
                   "FLA_Random_spd_matrix: A is 3 by 4");
    discard_unchanged(A, 'A');
    discard_unchanged(K, 'K');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_are_uniform_and_independent),
        cmocka_unit_test(a_seed_repeats_a_matrix_whatever_its_storage),
        cmocka_unit_test(triangles_have_a_dominant_diagonal),
        cmocka_unit_test(hermitian_and_symmetric_matrices_mirror_such_a_triangle),
        cmocka_unit_test(a_positive_definite_matrix_is_such_a_triangle_times_its_adjoint),
        cmocka_unit_test(threads_draw_different_matrices_at_once),
        cmocka_unit_test(bad_arguments_write_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
