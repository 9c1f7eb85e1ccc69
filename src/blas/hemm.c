/* Hemm and Symm: the product with a Hermitian or a symmetric matrix. */
#include "base/leaves.h"
#include "blas/blas.h"

/* The first step touches all of C. */
void hemm(Call *call, Symmetry symmetry, Scalar alpha, FLA_Obj A, FLA_Obj B, Scalar beta, FLA_Obj C)
{
    if (is_empty(C))
        return;
    if (is_leaf(C)) {
        submit(call, &hemm_kernel, on_lower(symmetry, alpha, beta), (FLA_Obj[]){A, B, C});
        return;
    }
    for (dim_t k = 0; k < rows(A); k++, beta = one) {
        const Partition a = partition_at(A, k);
        const RowPartition b = row_partition_at(B, k);
        const RowPartition c = row_partition_at(C, k);

        gemm(call, alpha, mirrored(symmetry, a.A10), b.B1, beta, c.B0); /* C0 += A10' B1 */
        gemm(call, alpha, a.A21, b.B1, beta, c.B2);                     /* C2 += A21 B1  */
        for (dim_t j = 0; j < columns(C); j++)                          /* C1 += A11 B1  */
            hemm(call, symmetry, alpha, block_at(A, k, k), block_at(B, k, j), beta,
                 block_at(C, k, j));
    }
}

static void multiply(Call *call, const Problem *problem)
{
    const Arguments *given = &problem->arguments;
    const FLA_Obj *operands = problem->operands;

    if (is_zero(given->alpha))
        scale(call, given->beta, operands[2]);
    else
        hemm(call, given->symmetry, given->alpha, operands[0], operands[1], given->beta,
             operands[2]);
}

static const Operation hemm_operation = {OPERANDS(READ, READ, READ_WRITE), product_multiplications,
                                         multiply, .kernel = &hemm_kernel};

static FLA_Error call_hemm(const char *function, Entry entry, Symmetry symmetry, FLA_Side side,
                           FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta,
                           FLA_Obj C)
{
    Check check = check_entry(function, entry);

    check_side(&check, side);
    check_uplo(&check, uplo);
    check_operand(&check, entry, "C", C);
    check_input(&check, entry, "A", A, "C", C);
    check_input(&check, entry, "B", B, "C", C);
    check_square(&check, "A", A);
    check_scalar(&check, "alpha", alpha, C);
    check_scalar(&check, "beta", beta, C);
    if (side == FLA_RIGHT) {
        A = transposed(A);
        B = transposed(B);
        C = transposed(C);
        uplo = other_uplo(uplo);
    }
    A = uplo == FLA_LOWER_TRIANGULAR ? A : mirrored(symmetry, A); /* which is the same matrix */
    check_conformal(&check, "A", A, COLUMNS, "B", B, ROWS);
    check_conformal(&check, "B", B, ROWS, "C", C, ROWS);
    check_conformal(&check, "B", B, COLUMNS, "C", C, COLUMNS);
    if (failed(&check))
        return check.error;

    const Arguments arguments =
        on_lower(symmetry, scalar_argument(entry, alpha), scalar_argument(entry, beta));

    return dispatch(&check, entry, &hemm_operation, &arguments, (FLA_Obj[]){A, B, C});
}

FLATTENED FLA_Error FLA_Hemm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                             FLA_Obj beta, FLA_Obj C)
{
    return CALL_FLAT(call_hemm, HERMITIAN, side, uplo, alpha, A, B, beta, C);
}

FLA_Error FLASH_Hemm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                     FLA_Obj beta, FLA_Obj C)
{
    return call_hemm(__func__, HIERARCHICAL, HERMITIAN, side, uplo, alpha, A, B, beta, C);
}

FLA_Error FLA_Hemm_external(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                            FLA_Obj beta, FLA_Obj C)
{
    return call_hemm(__func__, EXTERNAL, HERMITIAN, side, uplo, alpha, A, B, beta, C);
}

FLA_Error FLA_Hemm_external_gpu(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, void *A_gpu,
                                FLA_Obj B, void *B_gpu, FLA_Obj beta, FLA_Obj C, void *C_gpu)
{
    return call_hemm(__func__, EXTERNAL_GPU, HERMITIAN, side, uplo, alpha, ON_GPU(A, A_gpu),
                     ON_GPU(B, B_gpu), beta, ON_GPU(C, C_gpu));
}

FLA_Error FLA_Symm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta,
                   FLA_Obj C)
{
    return CALL_FLAT(call_hemm, SYMMETRIC, side, uplo, alpha, A, B, beta, C);
}

FLA_Error FLASH_Symm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                     FLA_Obj beta, FLA_Obj C)
{
    return call_hemm(__func__, HIERARCHICAL, SYMMETRIC, side, uplo, alpha, A, B, beta, C);
}

FLA_Error FLA_Symm_external(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                            FLA_Obj beta, FLA_Obj C)
{
    return call_hemm(__func__, EXTERNAL, SYMMETRIC, side, uplo, alpha, A, B, beta, C);
}

FLA_Error FLA_Symm_external_gpu(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, void *A_gpu,
                                FLA_Obj B, void *B_gpu, FLA_Obj beta, FLA_Obj C, void *C_gpu)
{
    return call_hemm(__func__, EXTERNAL_GPU, SYMMETRIC, side, uplo, alpha, ON_GPU(A, A_gpu),
                     ON_GPU(B, B_gpu), beta, ON_GPU(C, C_gpu));
}
