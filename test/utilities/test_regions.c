/* Inside a region, every call that touches elements waits for the tasks that it conflicts with. */
#include "base/samples.h"

enum {
    ORDER = 5
};

/* The operands, the last of which receives what a call returns or prints. */
typedef union Operands {
    struct {
        FLA_Obj A, B, x, y, alpha, beta, rho, answer;
    };
    FLA_Obj all[8];
} Operands;

static const Shape shapes[] = {{ORDER, ORDER}, {ORDER, ORDER}, {ORDER, 1}, {ORDER, 1},
                               {1, 1},         {1, 1},         {1, 1},     {1, 1}};

static FLA_Error answer(Operands o, double value)
{
    put(o.answer, 0, 0, value);
    return FLA_SUCCESS;
}

static double checksum_of_show(FLA_Obj A)
{
    char text[1024] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    double sum = 0;

    assert_success(FLA_Obj_fshow(file, "", A, "%g", ""));
    fclose(file);
    for (int k = 0; text[k]; k++)
        sum += k * text[k];
    return sum;
}

static double extracted(FLA_Obj alpha)
{
    double value = NAN;

    FLA_Obj_extract_real_scalar(alpha, &value);
    return value;
}

static double corner_of_copy(FLA_Obj A)
{
    FLA_Obj copy;

    assert_success(FLASH_Obj_create_hier_copy_of_flat(A, 1, (dim_t[]){2}, &copy));

    const double corner = creal(get(copy, 0, 0));

    FLASH_Obj_free(&copy);
    return corner;
}

static int row_of_largest(FLA_Obj x)
{
    FLA_Obj index;

    assert_success(FLA_Obj_create(FLA_INT, 1, 1, 0, 0, &index));
    assert_success(FLA_Amax(x, index));

    const int row = *FLA_INT_PTR(index);

    assert_success(FLA_Obj_free(&index));
    return row;
}

/* Makes one of the calls under test, or returns FLA_FAILURE after the last. */
static FLA_Error call(int number, Operands o, const double *beta)
{
    const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;

    srand(1);
    switch (number) {
    case 0:
        return FLA_Dots(o.alpha, o.x, o.y, o.beta, o.rho);
    case 1:
        return FLA_Gemvc(FLA_TRANSPOSE, FLA_CONJUGATE, o.alpha, o.A, o.x, o.beta, o.y);
    case 2:
        return FLA_Hemv(lower, o.alpha, o.A, o.x, o.beta, o.y);
    case 3:
        return FLA_Trmvsx(lower, FLA_TRANSPOSE, FLA_UNIT_DIAG, o.alpha, o.A, o.x, o.beta, o.y);
    case 4:
        return FLA_Ger(o.alpha, o.x, o.y, o.A);
    case 5:
        return FLA_Her(lower, o.alpha, o.x, o.A);
    case 6:
        return FLA_Sqrt(o.rho);
    case 7:
        return FLA_Absolute_square(o.rho);
    case 8:
        return FLA_Invert(FLA_CONJUGATE, o.rho);
    case 9:
        return FLA_Set(o.alpha, o.A);
    case 10:
        return FLA_Set_to_identity(o.A);
    case 11:
        return FLA_Triangularize(lower, FLA_UNIT_DIAG, o.A);
    case 12:
        return FLA_Hermitianize(lower, o.A);
    case 13:
        return FLA_Symmetrize(lower, o.A);
    case 14:
        return FLA_Add_to_diag(beta, o.A);
    case 15:
        return FLA_Shift_diag(FLA_CONJUGATE, o.alpha, o.A);
    case 16:
        return FLA_Random_matrix(o.A);
    case 17:
        return FLA_Random_tri_matrix(lower, FLA_NONUNIT_DIAG, o.A);
    case 18:
        return FLA_Random_herm_matrix(lower, o.A);
    case 19:
        return FLA_Nrm2(o.x, o.rho);
    case 20:
        return FLA_Norm1(o.A, o.rho);
    case 21:
        return FLA_Norm_frob(o.A, o.rho);
    case 22:
        return answer(o, FLA_Max_elemwise_diff(o.A, o.B));
    case 23:
        return answer(o, FLA_Obj_equals(o.alpha, FLA_THREE));
    case 24:
        return answer(o, checksum_of_show(o.A));
    case 25:
        return answer(o, extracted(o.alpha));
    case 26:
        return answer(o, corner_of_copy(o.A));
    case 27:
        return answer(o, ++*FLA_DOUBLE_PTR(o.A));
    case 28:
        return FLASH_Obj_hierarchify(o.A, o.B);
    case 29:
        return FLASH_Obj_flatten(o.A, o.B);
    case 30:
        return FLA_Random_spd_matrix(lower, o.A);
    case 31:
        return FLA_Swap(o.x, o.y);
    case 32:
        return FLA_Transpose(o.A);
    case 33:
        return FLA_Negate(o.A);
    case 34:
        return FLA_Setr(lower, o.alpha, o.A);
    case 35:
        return FLA_Asum(o.x, o.rho);
    case 36:
        return FLA_Max_abs_value(o.A, o.rho);
    case 37:
        return answer(o, row_of_largest(o.x));
    case 38:
        return FLA_Syr2(lower, o.alpha, o.x, o.y, o.A);
    case 39:
        return FLA_Trsvsx(lower, FLA_TRANSPOSE, FLA_UNIT_DIAG, o.alpha, o.A, o.x, o.beta, o.y);
    case 40:
        FLA_Obj_extract_real_part(o.x, o.y);
        return FLA_SUCCESS;
    case 41:
        FLA_Obj_set_real_part(o.alpha, o.A);
        return FLA_SUCCESS;
    default:
        return FLA_FAILURE;
    }
}

/* The numbers of one run: the operands, and after them a copy that a task took of one. */
typedef struct Outcome {
    double numbers[COUNT(shapes) + 1][ORDER * ORDER];
    FLA_Error status;
} Outcome;

static FLA_Obj laid_over(double *array, Shape s)
{
    FLA_Obj A;

    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, s.m, s.n, &A));
    assert_success(FLA_Obj_attach_buffer(array, 0, 0, &A));
    return A;
}

/* Makes a call after a task that writes, or only reads, one of its operands. */
static void run(int number, size_t target, bool task_writes, bool in_region, Outcome *outcome)
{
    const Sample identity = sample(FLA_DOUBLE, 'I', shapes[target].m, shapes[target].m, BY_COLUMNS);
    FLA_Obj copy = laid_over(outcome->numbers[COUNT(shapes)], shapes[target]);
    Operands o;

    assert_success(FLA_Set_to_identity(identity.object));
    for (size_t k = 0; k <= COUNT(shapes); k++) {
        for (size_t e = 0; e < COUNT(outcome->numbers[k]); e++)
            outcome->numbers[k][e] = (double)(1 + (e + 3 * k + 2) % 12);
    }
    for (size_t k = 0; k < COUNT(shapes); k++)
        o.all[k] = laid_over(outcome->numbers[k], shapes[k]);

    const Outcome before = *outcome;

    if (in_region)
        FLASH_Queue_begin();
    assert_success(FLASH_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_THREE, identity.object,
                              task_writes ? copy : o.all[target], FLA_TWO,
                              task_writes ? o.all[target] : copy));

    /* With one thread nothing runs until somebody waits, so a missing wait always shows. */
    if (in_region)
        assert_memory_equal(outcome->numbers, before.numbers, sizeof before.numbers);
    outcome->status = call(number, o, outcome->numbers[5]);
    if (in_region)
        assert_success(FLASH_Queue_end());
    for (size_t k = 0; k < COUNT(shapes); k++)
        assert_success(FLA_Obj_free_without_buffer(&o.all[k]));
    assert_success(FLA_Obj_free_without_buffer(&copy));
    discard(identity);
}

TEST(a_region_changes_no_result)
{
    Outcome alone = {.status = FLA_SUCCESS};
    Outcome in_region = alone;
    int number = 0;

    restart_with("1", "2", "cpu", NULL);
    for (; alone.status != FLA_FAILURE; number++) {
        for (size_t k = 0; k < 2 * COUNT(shapes); k++) {
            run(number, k / 2, k % 2, false, &alone);
            run(number, k / 2, k % 2, true, &in_region);
            assert_status(in_region.status, alone.status);
            assert_memory_equal(in_region.numbers, alone.numbers, sizeof alone.numbers);
        }
        assert_true(alone.status == FLA_SUCCESS || alone.status == FLA_FAILURE);
    }
    assert_int_equal(number, 43);
    FLA_Finalize();
}

TEST(a_hierarchy_waits_for_a_task_on_one_block_and_walking_it_does_not)
{
    const Sample H = sample(FLA_DOUBLE, 'H', 8, 8, BLOCKS);
    const Sample norm = scalar_sample(FLA_DOUBLE, 0);
    const double *last = address_of(H.object, 7, 7);
    const FLA_Obj first = *FLASH_OBJ_PTR_AT(H.object);

    restart_with("1", NULL, "cpu", NULL);
    assert_success(FLASH_Set(FLA_ONE, H.object));
    FLASH_Queue_begin();
    assert_success(FLASH_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, first, first, FLA_ONE,
                              FLASH_OBJ_PTR_AT(H.object)[3]));
    assert_int_equal(FLA_Obj_length(FLASH_OBJ_PTR_AT(H.object)[3]), 4);
    assert_value(*last, 1);
    assert_success(FLASH_Norm1(H.object, norm.object));
    assert_value(get(norm.object, 0, 0), 4 * 1 + 4 * 5);
    assert_success(FLASH_Queue_end());
    discard(H);
    discard(norm);
    FLA_Finalize();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_changes_no_result),
        cmocka_unit_test(a_hierarchy_waits_for_a_task_on_one_block_and_walking_it_does_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
