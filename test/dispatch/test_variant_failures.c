/* A program's variant that fails, or makes a mistake, never passes for a success. */
#include "support/machines.h"
#include "support/operands.h"

#define LOWER FLA_LOWER_TRIANGULAR

enum {
    ORDER = 4 * TEST_BLOCK,
    BAD_ROW = 3 * TEST_BLOCK + 1
};

static FLASH_Kernel factor_leaf;

static FLA_Error factor(const FLA_Obj blocks[], const void *arguments)
{
    (void)arguments;
    return FLA_Chol(LOWER, blocks[0]);
}

/* It is right for a diagonal matrix. */
static FLA_Error by_own_tasks(const FLASH_Variant_arguments *given)
{
    for (dim_t k = 1; k <= FLA_Obj_length(given->A); k++) {
        FLA_Obj leading;
        FLA_Obj block;
        FLA_Obj other;

        FLA_Part_2x2(given->A, &leading, &other, &other, &other, k, k, FLA_TL);
        FLA_Part_2x2(leading, &other, &other, &other, &block, 1, 1, FLA_BR);
        FLASH_Kernel_submit(factor_leaf, &block, NULL, 0, 1);
    }
    return FLA_SUCCESS;
}

static FLA_Error on_a_copy(const FLASH_Variant_arguments *given)
{
    FLA_Obj copy;

    assert_success(FLASH_Obj_create_conf_to(FLA_NO_TRANSPOSE, given->A, &copy));
    FLASH_Copy(given->A, copy);
    FLASH_Chol(given->uplo, copy);
    FLASH_Copy(copy, given->A);
    FLASH_Obj_free(&copy);
    return FLA_SUCCESS;
}

static FLA_Error ignores_a_refusal(const FLASH_Variant_arguments *given)
{
    FLASH_Chol(FLA_LEFT, given->A);
    return FLA_SUCCESS;
}

static FLA_Error forgets_an_end(const FLASH_Variant_arguments *given)
{
    FLASH_Queue_begin();
    return FLASH_Chol(given->uplo, given->A);
}

static FLA_Error ends_too_often(const FLASH_Variant_arguments *given)
{
    FLASH_Queue_end();
    return FLASH_Chol(given->uplo, given->A);
}

/* Factors 4 I, with -1 at BAD_ROW if it is to fail, and checks the result of a success. */
static FLA_Error factor_with(const char *name, FLASH_Variant_function function, bool is_definite)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const Dense A = combined(2, identity(ORDER), 2, identity(ORDER));

    use_machine(&(void *){&the_cpu});
    AT(A, BAD_ROW, BAD_ROW) = is_definite ? 4 : -1;
    assert_success(FLASH_Queue_register_variant("chol", name, function));
    assert_success(FLASH_Queue_set_variant("chol", name));

    const FLA_Obj L = operand(&trial, A);
    const FLA_Error status = FLA_Chol(LOWER, L);

    if (status == FLA_SUCCESS)
        assert_true(norm(combined(1, contents(L), -2, identity(ORDER))) == 0);
    trial_end(&trial);
    return status;
}

TEST(a_task_counts_its_pivot_in_the_whole_matrix)
{
    assert_success(FLASH_Kernel_create("factor", 1, (FLASH_Access[]){FLASH_ACCESS_READ_WRITE},
                                       factor, &factor_leaf));
    assert_success(factor_with("tasks-1", by_own_tasks, true));
    assert_status(factor_with("tasks-2", by_own_tasks, false), BAD_ROW);
    FLASH_Kernel_free(&factor_leaf);
}

TEST(a_copy_of_the_triangle_gets_the_default)
{
    assert_success(factor_with("copy-1", on_a_copy, true));
    assert_status(factor_with("copy-2", on_a_copy, false), BAD_ROW);
}

TEST(a_refused_step_fails_the_call)
{
    assert_refused(factor_with("refused", ignores_a_refusal, true), FLA_INVALID_UPLO, "uplo");
}

TEST(its_regions_must_match)
{
    assert_refused(factor_with("open", forgets_an_end, true), FLA_INVALID_VALUE, "unmatched");
    assert_refused(FLASH_Queue_end(), FLA_NO_OPEN_REGION, "no FLASH_Queue_begin");
    assert_refused(factor_with("extra", ends_too_often, true), FLA_NO_OPEN_REGION,
                   "no FLASH_Queue_begin");
    FLASH_Queue_begin();
    assert_success(FLASH_Queue_end());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_counts_its_pivot_in_the_whole_matrix),
        cmocka_unit_test(a_copy_of_the_triangle_gets_the_default),
        cmocka_unit_test(a_refused_step_fails_the_call),
        cmocka_unit_test(its_regions_must_match),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
