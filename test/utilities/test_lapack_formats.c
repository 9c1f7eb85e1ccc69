/* The external forms of QR, LQ and LU. */
#include "support/machines.h"
#include "support/operands.h"

#define PLAIN FLA_NO_TRANSPOSE

/* The factor Q is formed on each side, and is checked against its definition and against A. */
static void try_reflectors(Trial *trial, dim_t m, unsigned variant)
{
    const bool is_lq = variant % 2;
    const FLA_Store storev = is_lq ? FLA_ROWWISE : FLA_COLUMNWISE;
    const FLA_Side side = all_sides[variant / 2 % 2];
    const FLA_Trans trans = variant / 4 % 2 ? FLA_CONJ_TRANSPOSE : PLAIN;
    const Dense A = random_matrix(trial->type, m, other_size(trial, m), &trial->seed);
    const dim_t order = is_lq ? A.n : A.m;

    trial->form = FORM_FLAT;

    const FLA_Obj a = operand(trial, A);
    const FLA_Obj t = vector_operand(trial, all_nan(min(A.m, A.n), 1));
    const FLA_Obj q = operand(trial, identity(order));

    assert_success((is_lq ? FLA_LQ_blk_external : FLA_QR_blk_external)(a, t));
    assert_success(FLA_Apply_Q_blk_external(side, trans, storev, a, t, q));

    const Dense Q = op(trans, contents(q));
    const Dense triangle = contents(a);

    for (dim_t k = 0; k < A.m * A.n; k++)
        triangle.at[k] *= is_lq ? k % m >= k / m : k % m <= k / m;
    assert_small(trial->type, combined(1, times(Q, op(FLA_CONJ_TRANSPOSE, Q)), -1, identity(order)),
                 (double)order);
    assert_small(trial->type,
                 combined(1, times_on(is_lq ? FLA_RIGHT : FLA_LEFT, Q, triangle), -1, A),
                 (double)order * norm(A));
}

TEST(qr_and_lq_give_their_matrix_back)
{
    use_machine(&(void *){&the_cpu});
    for_each_trial(try_reflectors, 8);
    for_each_large_trial(try_reflectors, 8, 150);
}

static void try_lu(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_matrix(trial->type, n, n, &trial->seed);
    const Dense X = random_matrix(trial->type, n, 2, &trial->seed);
    const Dense B = rounded(trial->type, times(A, X));
    const FLA_Obj a = operand(trial, A);
    const FLA_Obj b = operand(trial, B);
    FLA_Obj p;

    (void)variant;
    assert_success(FLA_Obj_create(FLA_INT, n, 1, 0, 0, &p));
    assert_success(FLA_LU_piv_blk_external(a, p));
    assert_success(FLA_LU_piv_solve(a, p, b, b));
    assert_small(trial->type, combined(1, times(A, contents(b)), -1, B),
                 norm(A) * norm(contents(b)));
    assert_success(FLA_Obj_free(&p));
}

TEST(the_external_lu_has_native_pivots)
{
    use_machine(&(void *){&the_cpu});
    for_each_large_trial(try_lu, 8, 45);
}

TEST(bad_arguments_write_nothing)
{
    Trial trial = trial_begin(FLA_COMPLEX, FORM_FLAT, 1);
    const FLA_Obj A = operand(&trial, zeros(3, 2));
    const FLA_Obj t = operand(&trial, zeros(2, 1));
    const FLA_Obj longer = operand(&trial, zeros(1, 3));
    const FLA_Obj B = operand(&trial, identity(3));

    assert_refused(FLA_QR_blk_external(B, t), FLA_NONCONFORMAL_DIMENSIONS, "t has 2 elements");
    assert_refused(FLA_LQ_blk_external(B, A), FLA_OBJECT_NOT_VECTOR, "t is 3 by 2");
    assert_refused(FLA_QR_blk_external((FLA_Obj){0}, t), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(FLA_Apply_Q_blk_external(FLA_LEFT, PLAIN, 0, A, t, B), FLA_INVALID_VALUE,
                   "storev");
    assert_refused(FLA_Apply_Q_blk_external(FLA_LEFT, FLA_TRANSPOSE, FLA_COLUMNWISE, A, t, B),
                   FLA_INVALID_TRANS, "complex");
    assert_refused(FLA_Apply_Q_blk_external(FLA_LEFT, PLAIN, FLA_COLUMNWISE, A, longer, B),
                   FLA_NONCONFORMAL_DIMENSIONS, "t has 3 elements");
    assert_refused(FLA_Apply_Q_blk_external(FLA_LEFT, PLAIN, FLA_ROWWISE, A, t, B),
                   FLA_NONCONFORMAL_DIMENSIONS, "columns of A");
    assert_refused(FLA_Apply_Q_blk_external(FLA_LEFT, PLAIN, FLA_COLUMNWISE, B, t, B),
                   FLA_OBJECTS_OVERLAP, "A and B");
    assert_same(contents(B), identity(3));
    trial_end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(qr_and_lq_give_their_matrix_back),
        cmocka_unit_test(the_external_lu_has_native_pivots),
        cmocka_unit_test(bad_arguments_write_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
