/* A bad argument gets a code and a message that names it, and nothing is written. */
#include "dispatch/dispatch.h"
#include "support/machines.h"
#include "support/operands.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define PLAIN   FLA_NO_TRANSPOSE
#define NONUNIT FLA_NONUNIT_DIAG

static Trial trial;
static Dense values;
static FLA_Obj A, B, x; /* 5 by 5, 5 by 3 and 5 by 1 */

static int create_operands(void **state)
{
    (void)state;
    restart_with("2", NULL, "cpu", NULL);
    trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    values = random_matrix(FLA_DOUBLE, 5, 5, &trial.seed);
    A = operand(&trial, values);
    B = operand(&trial, (Dense){5, 3, values.at});
    x = operand(&trial, (Dense){5, 1, values.at});

    /* After one small call, each bad argument meets the speculative checks before the others. */
    assert_success(FLA_Trmv(LOWER, PLAIN, FLA_UNIT_DIAG, part(A, 0, 0, 1, 1), part(x, 0, 0, 1, 1)));
    assert_true(can_speculate());
    return 0;
}

static int check_operands_untouched(void **state)
{
    (void)state;
    assert_same(contents(A), values);
    assert_same(contents(B), (Dense){5, 3, values.at});
    assert_same(contents(x), (Dense){5, 1, values.at});
    trial_end(&trial);
    return 0;
}

TEST(flags)
{
    assert_refused(FLA_Trinv(7, NONUNIT, A), FLA_INVALID_UPLO, "FLA_Trinv: uplo is 7");
    assert_refused(FLASH_Trinv(LOWER, FLA_ZERO_DIAG, A), FLA_INVALID_DIAG,
                   "FLASH_Trinv: diag is 502");
    assert_refused(FLA_Trsm(FLA_TOP, LOWER, PLAIN, NONUNIT, FLA_ONE, A, B), FLA_INVALID_SIDE,
                   "side is 200");
    assert_refused(FLA_Trsv(LOWER, 0, NONUNIT, A, x), FLA_INVALID_TRANS, "trans is 0");
    assert_refused(FLA_Gemm(PLAIN, -1, FLA_ONE, A, A, FLA_ONE, B), FLA_INVALID_TRANS,
                   "transb is -1");
}

TEST(shapes)
{
    assert_refused(FLA_Trinv(LOWER, NONUNIT, B), FLA_OBJECT_NOT_SQUARE, "A is 5 by 3");
    assert_refused(FLA_Trsm(FLA_RIGHT, LOWER, PLAIN, NONUNIT, FLA_ONE, A, B),
                   FLA_NONCONFORMAL_DIMENSIONS,
                   "A is 5 by 5 and B is 5 by 3, but the rows of A must match the columns of B");
    assert_refused(FLA_Trsv(LOWER, PLAIN, NONUNIT, A, B), FLA_OBJECT_NOT_VECTOR, "x is 5 by 3");
    assert_refused(FLA_Trmm(FLA_LEFT, LOWER, PLAIN, NONUNIT, x, A, B), FLA_OBJECT_NOT_SCALAR,
                   "alpha is 5 by 1");
    assert_refused(FLA_Gemm(PLAIN, PLAIN, FLA_ONE, A, x, FLA_ONE, B), FLA_NONCONFORMAL_DIMENSIONS,
                   "B is 5 by 1 and C is 5 by 3");
}

TEST(types)
{
    FLA_Obj single;
    FLA_Obj whole;

    assert_success(FLA_Obj_create(FLA_FLOAT, 1, 1, 0, 0, &single));
    assert_success(FLA_Obj_create(FLA_INT, 5, 5, 0, 0, &whole));
    assert_refused(FLA_Trsv(LOWER, PLAIN, NONUNIT, single, x), FLA_INCONSISTENT_DATATYPES,
                   "A is FLA_FLOAT, but x is FLA_DOUBLE");
    assert_refused(FLA_Trsm(FLA_LEFT, LOWER, PLAIN, NONUNIT, single, A, B),
                   FLA_INCONSISTENT_DATATYPES, "alpha is FLA_FLOAT");
    assert_refused(FLA_Trinv(LOWER, NONUNIT, whole), FLA_INVALID_DATATYPE, "A is FLA_INT");
    assert_refused(FLA_Trinv(LOWER, NONUNIT, FLA_TWO), FLA_OBJECT_IS_CONSTANT, "A is a constant");
    FLA_Obj_free(&single);
    FLA_Obj_free(&whole);
}

TEST(objects_that_are_not_ready)
{
    FLA_Obj garbage;
    FLA_Obj bare;

    memset(&garbage, 0x5a, sizeof garbage);
    assert_refused(FLA_Trinv(LOWER, NONUNIT, garbage), FLA_UNINITIALIZED_OBJECT,
                   "A is uninitialised");
    assert_refused(FLASH_Trsm(FLA_LEFT, LOWER, PLAIN, NONUNIT, garbage, A, B),
                   FLA_UNINITIALIZED_OBJECT, "alpha is");
    assert_refused(FLA_Gemv(PLAIN, FLA_ONE, A, (FLA_Obj){0}, FLA_ONE, x), FLA_UNINITIALIZED_OBJECT,
                   "x is");
    assert_refused(FLA_Gemm(PLAIN, PLAIN, FLA_ONE, A, A, FLA_ONE, garbage),
                   FLA_UNINITIALIZED_OBJECT, "C is");
    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 5, 5, &bare));
    assert_refused(FLA_Trsv(LOWER, PLAIN, NONUNIT, bare, x), FLA_OBJECT_HAS_NO_BUFFER,
                   "A has no buffer");
    FLA_Obj_free_without_buffer(&bare);
    assert_refused(FLA_Trsv(LOWER, PLAIN, NONUNIT, bare, x), FLA_UNINITIALIZED_OBJECT, "freed");
}

TEST(an_output_that_overlaps_an_input)
{
    double array[30] = {0};
    FLA_Obj left;
    FLA_Obj right;

    assert_success(FLA_Part_1x2(A, &left, &right, 1, FLA_LEFT));
    assert_refused(FLA_Trsv(LOWER, PLAIN, NONUNIT, A, left), FLA_OBJECTS_OVERLAP, "A and x share");

    /* The anti-diagonal, whose stride is neither of A's. */
    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 5, 5, &left));
    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 5, 1, &right));
    assert_success(FLA_Obj_attach_buffer(array, 1, 6, &left));
    assert_success(FLA_Obj_attach_buffer(array + 4, 5, 25, &right));
    assert_refused(FLA_Trsv(LOWER, PLAIN, NONUNIT, left, right), FLA_OBJECTS_OVERLAP,
                   "A and x share");
    FLA_Obj_free_without_buffer(&left);
    FLA_Obj_free_without_buffer(&right);
    assert_refused(FLASH_Gemm(PLAIN, PLAIN, FLA_ONE, A, B, FLA_ONE, B), FLA_OBJECTS_OVERLAP,
                   "B and C share");
}

TEST(blocks_that_do_not_match)
{
    FLA_Obj by_2;
    FLA_Obj by_3;
    FLA_Obj oblong;

    assert_success(FLASH_Obj_create_hier_copy_of_flat(A, 1, (dim_t[]){2}, &by_2));
    assert_success(FLASH_Obj_create_hier_copy_of_flat(B, 1, (dim_t[]){3}, &by_3));
    assert_success(
        FLASH_Obj_create_hier_copy_of_flat_ext(A, 1, (dim_t[]){2}, (dim_t[]){4}, &oblong));
    FLASH_Queue_begin();
    assert_refused(FLASH_Trsm(FLA_LEFT, LOWER, PLAIN, NONUNIT, FLA_ONE, by_2, by_3),
                   FLA_NONCONFORMAL_BLOCKS,
                   "blocks of A have 2 columns, but blocks of B have 3 rows");
    assert_refused(FLASH_Trinv(LOWER, NONUNIT, oblong), FLA_NONCONFORMAL_BLOCKS,
                   "have 2 rows, but blocks of A have 4 columns");
    assert_refused(FLASH_Trsv(LOWER, PLAIN, NONUNIT, by_2, x), FLA_NONCONFORMAL_BLOCKS,
                   "A has depth 1, but x has depth 0");
    assert_refused(FLA_Trinv(LOWER, NONUNIT, by_2), FLA_INVALID_ELEMTYPE, "A is hierarchical");
    assert_success(FLASH_Queue_end());
    assert_same(contents(by_3), contents(B));
    FLASH_Obj_free(&by_2);
    FLASH_Obj_free(&by_3);
    FLASH_Obj_free(&oblong);
}

TEST(the_rest_of_the_family)
{
    FLA_Obj band;
    FLA_Obj sides;
    FLA_Obj z;

    assert_refused(FLA_Chol(LOWER, B), FLA_OBJECT_NOT_SQUARE, "FLA_Chol: A is 5 by 3");
    assert_refused(FLASH_SPDinv(0, A), FLA_INVALID_UPLO, "FLASH_SPDinv: uplo is 0");
    assert_refused(FLA_Chol_solve(LOWER, A, B, x), FLA_NONCONFORMAL_DIMENSIONS,
                   "B is 5 by 3 and X is 5 by 1");
    assert_refused(FLA_Herk(LOWER, FLA_TRANSPOSE, FLA_ONE, B, FLA_ONE, A),
                   FLA_NONCONFORMAL_DIMENSIONS, "the columns of A must match the rows of C");
    assert_refused(FLA_Hemm(FLA_LEFT, LOWER, FLA_ONE, A, x, FLA_ONE, B),
                   FLA_NONCONFORMAL_DIMENSIONS, "B is 5 by 1 and C is 5 by 3");
    assert_refused(FLA_Tbsv(LOWER, PLAIN, NONUNIT, B, x), FLA_NONCONFORMAL_DIMENSIONS,
                   "the columns of AB must match the rows of X");
    assert_refused(FLA_QR_panel_split(A, A), FLA_OBJECTS_OVERLAP, "Rinv and A share");
    assert_refused(FLA_Axpy(FLA_ONE, x, B), FLA_NONCONFORMAL_DIMENSIONS,
                   "A is 5 by 1 and B is 5 by 3");
    assert_refused(FLA_Copy(FLA_ONE, x), FLA_NONCONFORMAL_DIMENSIONS,
                   "A is 1 by 1 and B is 5 by 1");
    assert_refused(FLA_Inv_scal(FLA_ZERO, A), FLA_INVALID_VALUE, "alpha is 0");
    assert_refused(FLA_Trinv_external_gpu(LOWER, NONUNIT, A, NULL), FLA_OBJECT_HAS_NO_BUFFER,
                   "A has no buffer");

    assert_success(FLASH_Obj_create_hier_copy_of_flat_ext(A, 1, (dim_t[]){2}, (dim_t[]){4}, &band));
    assert_success(FLASH_Obj_create_hier_copy_of_flat(B, 1, (dim_t[]){4}, &sides));
    assert_refused(FLASH_Tbsv(LOWER, PLAIN, NONUNIT, band, sides), FLA_NONCONFORMAL_BLOCKS,
                   "have 2 rows and 4 columns");
    FLASH_Obj_free(&band);
    FLASH_Obj_free(&sides);

    trial.type = FLA_DOUBLE_COMPLEX;
    z = scalar_operand(&trial, I);
    assert_refused(FLA_Herk(LOWER, PLAIN, z, z, FLA_ONE, scalar_operand(&trial, 1)),
                   FLA_INVALID_VALUE, "alpha is 0+1i, but must be real");
}

#define WITH_OPERANDS(test)                                                                        \
    cmocka_unit_test_setup_teardown(test, create_operands, check_operands_untouched)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_OPERANDS(flags),
        WITH_OPERANDS(shapes),
        WITH_OPERANDS(types),
        WITH_OPERANDS(objects_that_are_not_ready),
        WITH_OPERANDS(an_output_that_overlaps_an_input),
        WITH_OPERANDS(blocks_that_do_not_match),
        WITH_OPERANDS(the_rest_of_the_family),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
