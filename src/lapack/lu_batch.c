/* The LU factorization and its solve, on batches. */
#include "batch/batch.h"
#include "lapack/lu.h"

/* These operations use all of A, whatever the arguments say of a triangle. */
static const Arguments no_arguments = {
    {1, 0}, .uplo = FLA_LOWER_TRIANGULAR, .diag = FLA_NONUNIT_DIAG};

FLA_Error FLA_LU_piv_batch(FLA_Batch A, FLA_Batch p, FLA_Error *statuses)
{
    const bool has_no_members = A.count == 0 && p.count == 0;
    Check check = check_call(__func__);

    A = emptied_if(has_no_members, A, &(Base){0});
    p = emptied_if(has_no_members, p, &(Base){0});
    check_operand(&check, FLAT, "A", A.first);
    p.first =
        check_pivot_count(&check, check_pivot_vector(&check, FLAT, p.first, "A", A.first), A.first);
    return dispatch_batch(&check, &(BatchProblem){BATCH_LU, &lu_piv_operation, no_arguments, A,
                                                  .statuses = statuses, .p = p});
}

FLA_Error FLA_LU_piv_solve_batch(FLA_Batch A, FLA_Batch p, FLA_Batch B)
{
    const bool has_no_members = A.count == 0 && p.count == 0 && B.count == 0;
    Check check = check_call(__func__);

    A = emptied_if(has_no_members, A, &(Base){0});
    p = emptied_if(has_no_members, p, &(Base){0});
    B = emptied_if(has_no_members, B, &(Base){0});
    check_operand(&check, FLAT, "B", B.first);
    check_input(&check, FLAT, "A", A.first, "B", B.first);
    check_square(&check, "A", A.first);
    check_conformal(&check, "A", A.first, COLUMNS, "B", B.first, ROWS);
    p.first =
        check_pivot_count(&check, check_pivot_vector(&check, FLAT, p.first, "B", B.first), A.first);
    return dispatch_batch(&check, &(BatchProblem){BATCH_LU_SOLVE, &lu_piv_solve_operation,
                                                  no_arguments, A, B, .p = p});
}
