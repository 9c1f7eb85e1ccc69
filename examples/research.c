/*
 * A variant of the triangular inverse and a scheduling policy, for docs/research.md. Link this file
 * into a program, or build it as a shared object for triflame bench --load.
 */
#include "FLAME.h"

/* Inverts a lower triangle by halves. */
static FLA_Error by_halves(const FLASH_Variant_arguments *given)
{
    const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
    const FLA_Diag diag = given->diag;
    const dim_t half = FLA_Obj_length(given->A) / 2;
    FLA_Obj A11, A12, A21, A22; /* NOLINT(readability-isolate-declaration) */

    if (given->uplo != lower)
        return FLASH_Trinv(given->uplo, diag, given->A); /* which runs the default variant */
    FLA_Part_2x2(given->A, &A11, &A12, &A21, &A22, half, half, FLA_TL);

    /* A21 := -inv(A22) A21 inv(A11) */
    FLASH_Trsm(FLA_RIGHT, lower, FLA_NO_TRANSPOSE, diag, FLA_MINUS_ONE, A11, A21);
    FLASH_Trsm(FLA_LEFT, lower, FLA_NO_TRANSPOSE, diag, FLA_ONE, A22, A21);

    /* Each half runs this variant again, until it is one block. */
    FLASH_Trinv(lower, diag, A11);
    return FLASH_Trinv(lower, diag, A22);
}

/* The leftmost column of blocks goes first. */
static double leftmost(const FLASH_Task_info *task)
{
    return -(double)task->column;
}

/* Each row of blocks belongs to one thread or device. */
static int by_rows(const FLASH_Task_info *task, unsigned count)
{
    return (int)(task->row % count);
}

__attribute__((constructor)) static void register_both(void)
{
    FLASH_Queue_register_variant("trinv", "halves", by_halves);
    FLASH_Queue_register_policy("leftmost", (FLASH_Policy){leftmost, by_rows});
}
