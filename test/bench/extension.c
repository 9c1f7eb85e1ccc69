/*
 * What `triflame bench --load` opens in test_bench.sh. It registers a policy named POLICY, and a
 * variant of Cholesky named VARIANT. Each says on stderr that it has been used.
 */
#include "FLAME.h"

#ifndef POLICY
#define POLICY "newest"
#endif
#ifndef VARIANT
#define VARIANT "by-halves"
#endif

static double newest_first(const FLASH_Task_info *task)
{
    static int calls;

    if (calls++ == 0)
        fputs("used the policy " POLICY "\n", stderr);
    return (double)task->number;
}

/* Recursive Cholesky, for a lower triangle. */
static FLA_Error factor_by_halves(const FLASH_Variant_arguments *arguments)
{
    const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
    const dim_t half = FLA_Obj_length(arguments->A) / 2;
    static int calls;
    FLA_Obj A11;
    FLA_Obj A12;
    FLA_Obj A21;
    FLA_Obj A22;

    if (calls++ == 0)
        fputs("used the variant " VARIANT "\n", stderr);
    FLA_Part_2x2(arguments->A, &A11, &A12, &A21, &A22, half, half, FLA_TL);
    FLASH_Chol(lower, A11);
    FLASH_Trsm(FLA_RIGHT, lower, FLA_CONJ_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE, A11, A21);
    FLASH_Herk(lower, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, A21, FLA_ONE, A22);
    return FLASH_Chol(lower, A22);
}

__attribute__((constructor)) static void register_both(void)
{
    FLASH_Queue_register_policy(POLICY, (FLASH_Policy){.urgency = newest_first});
    FLASH_Queue_register_variant("chol", VARIANT, factor_by_halves);
}
