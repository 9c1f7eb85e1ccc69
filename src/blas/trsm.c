/* Trsm and Trsv. */
#include "blas/blas.h"
#include "blas/triangular.h"

/* The first step touches every row of B, so alpha is applied there. */
static void forward(FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    for (dim_t k = 0; k < rows(A); k++, alpha = one) {
        const Partition a = partition_at(A, k);
        const RowPartition b = row_partition_at(B, k);

        trsm(FLA_LOWER_TRIANGULAR, diag, alpha, a.A11, b.B1); /* B1 := inv(A11) B1 */
        gemm(minus_one, a.A21, b.B1, alpha, b.B2);            /* B2 -= A21 B1      */
    }
}

static void backward(FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    for (dim_t k = rows(A); k-- > 0; alpha = one) {
        const Partition a = partition_at(A, k);
        const RowPartition b = row_partition_at(B, k);

        trsm(FLA_UPPER_TRIANGULAR, diag, alpha, a.A11, b.B1); /* B1 := inv(A11) B1 */
        gemm(minus_one, a.A01, b.B1, alpha, b.B0);            /* B0 -= A01 B1      */
    }
}

void trsm(FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    sweep(&(Sweeps){&trsm_kernel, forward, backward}, uplo, diag, alpha, A, B);
}

static void solve_triangle(const Problem *problem)
{
    const Arguments *given = &problem->arguments;

    trsm(given->uplo, given->diag, given->alpha, problem->operands[0], problem->operands[1]);
}

FLA_Error FLA_Trsm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                   FLA_Obj A, FLA_Obj B)
{
    return update_matrix(__func__, FLAT, solve_triangle, side, uplo, trans, diag, alpha, A, B);
}

FLA_Error FLASH_Trsm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B)
{
    return update_matrix(__func__, HIERARCHICAL, solve_triangle, side, uplo, trans, diag, alpha, A,
                         B);
}

FLA_Error FLA_Trsm_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                            FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return update_matrix(__func__, EXTERNAL, solve_triangle, side, uplo, trans, diag, alpha, A, B);
}

FLA_Error FLA_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    return update_vector(__func__, FLAT, solve_triangle, uplo, trans, diag, A, x);
}

FLA_Error FLASH_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    return update_vector(__func__, HIERARCHICAL, solve_triangle, uplo, trans, diag, A, x);
}

FLA_Error FLA_Trsv_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    return update_vector(__func__, EXTERNAL, solve_triangle, uplo, trans, diag, A, x);
}

FLA_Error FLA_Trsm_external_gpu(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                                FLA_Obj alpha, FLA_Obj A, void *A_gpu, FLA_Obj B, void *B_gpu)
{
    return update_matrix(__func__, EXTERNAL_GPU, solve_triangle, side, uplo, trans, diag, alpha,
                         ON_GPU(A, A_gpu), ON_GPU(B, B_gpu));
}

FLA_Error FLA_Trsv_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                void *A_gpu, FLA_Obj x, void *x_gpu)
{
    return update_vector(__func__, EXTERNAL_GPU, solve_triangle, uplo, trans, diag,
                         ON_GPU(A, A_gpu), ON_GPU(x, x_gpu));
}
