/* Trmm and Trmv. */
#include "blas/triangular.h"

/* It takes the steps of substitution backwards, so that B1 is used before it is overwritten. */
static void multiply_blocks(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A,
                            FLA_Obj B)
{
    for (dim_t k = rows(A); k-- > 0;) {
        const Step s = step_at(uplo, A, B, k);

        gemm(call, alpha, s.A21, s.B1, one, s.B2);  /* B2 += A21 B1 */
        trmm(call, uplo, diag, alpha, s.A11, s.B1); /* B1 := A11 B1 */
    }
}

void trmm(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    sweep(call, &trmm_kernel, multiply_blocks, uplo, diag, alpha, A, B);
}

static void multiply_by_triangle(Call *call, const Problem *problem)
{
    const Arguments *given = &problem->arguments;

    trmm(call, given->uplo, given->diag, given->alpha, problem->operands[0], problem->operands[1]);
}

static const Operation product = {OPERANDS(READ, READ_WRITE), update_multiplications,
                                  multiply_by_triangle, &trmm_kernel, .takes_panels = suits_panels};

FLATTENED FLA_Error FLA_Trmm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                             FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return CALL_FLAT(update_matrix, &product, side, uplo, trans, diag, alpha, A, B);
}

FLA_Error FLASH_Trmm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B)
{
    Distribution *distribution = distribution_or(B, distribution_or(A, NULL));

    return on_all_ranks(__func__, distribution,
                        update_matrix(__func__, entry_of(distribution), &product, side, uplo, trans,
                                      diag, alpha, A, B));
}

FLA_Error FLA_Trmm_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                            FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return update_matrix(__func__, EXTERNAL, &product, side, uplo, trans, diag, alpha, A, B);
}

FLATTENED FLA_Error FLA_Trmv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    return CALL_FLAT(update_vector, &product, uplo, trans, diag, A, x);
}

FLA_Error FLASH_Trmv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    return update_vector(__func__, HIERARCHICAL, &product, uplo, trans, diag, A, x);
}

FLA_Error FLA_Trmv_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    return update_vector(__func__, EXTERNAL, &product, uplo, trans, diag, A, x);
}

FLA_Error FLA_Trmm_external_gpu(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                                FLA_Obj alpha, FLA_Obj A, void *A_gpu, FLA_Obj B, void *B_gpu)
{
    return update_matrix(__func__, EXTERNAL_GPU, &product, side, uplo, trans, diag, alpha,
                         ON_GPU(A, A_gpu), ON_GPU(B, B_gpu));
}

FLA_Error FLA_Trmv_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                void *A_gpu, FLA_Obj x, void *x_gpu)
{
    return update_vector(__func__, EXTERNAL_GPU, &product, uplo, trans, diag, ON_GPU(A, A_gpu),
                         ON_GPU(x, x_gpu));
}

FLA_Error FLA_Trmm_batch(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                         FLA_Obj alpha, FLA_Batch A, FLA_Batch B)
{
    return update_batch(__func__, BATCH_TRMM, &product, side, uplo, trans, diag, alpha, A, B);
}
