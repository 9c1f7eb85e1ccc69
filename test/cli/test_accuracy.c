/* The command's estimates, on results whose errors and conditions are known. */
#include "support/testing.h"

#include "base/elements.h"
#include "cli/accuracy.h"
#include "cli/matrices.h"

enum {
    ORDER = 40
};

static FLA_Obj identity(FLA_Datatype type)
{
    FLA_Obj A;

    assert_success(FLA_Obj_create(type, ORDER, ORDER, 0, 0, &A));
    assert_success(FLA_Set_to_identity(A));
    return A;
}

/* With A = B = I and one entry of X off by e, the true residual is e / ORDER. */
TEST(one_wrong_entry_shows_wherever_it_is)
{
    const double error = 0x1p-10;

    for (size_t t = 0; t < COUNT(all_types); t++) {
        Check check = check_call(__func__);
        FLA_Obj A = identity(all_types[t]);

        for (dim_t i = 0; i < ORDER; i++) {
            FLA_Obj X = identity(all_types[t]);

            tile_put(tile_of(X), i, (i + 7) % ORDER, (Scalar){error, 0});

            const double found = residual(&check, sketch(&check, A), X, sketch(&check, A));

            assert_success(check.error);
            assert_true(found > error / ORDER / 2 && found < error / ORDER * 2);
            free_matrix(&X);
        }
        free_matrix(&A);
    }
}

/* Ones on the diagonal and -2 below it: the inverse's first column sums to 2^n - 1. */
TEST(the_condition_is_found_where_no_pivot_is_small)
{
    const double condition = 3 * (ldexp(1, ORDER) - 1);

    for (size_t t = 0; t < COUNT(all_types); t++) {
        Check check = check_call(__func__);
        FLA_Obj L = identity(all_types[t]);
        FLA_Obj U;

        tile_fill((Band){1, 1}, (Scalar){-2, 0}, tile_of(L));
        assert_success(FLA_Obj_create_copy_of(FLA_TRANSPOSE, L, &U));
        assert_true(fabs(estimate_condition(&check, LOWER, L, log2(3)) / condition - 1) < 1e-6);
        assert_true(fabs(estimate_condition(&check, UPPER, U, log2(3)) / condition - 1) < 1e-6);
        assert_success(check.error);
        free_matrix(&L);
        free_matrix(&U);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_wrong_entry_shows_wherever_it_is),
        cmocka_unit_test(the_condition_is_found_where_no_pivot_is_small),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
