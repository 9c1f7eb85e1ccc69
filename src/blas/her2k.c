/* Her2k and Syr2k. */
#include "blas/blas.h"

void her2k(Call *call, Symmetry symmetry, Scalar alpha, FLA_Obj A, FLA_Obj B, Scalar beta,
           FLA_Obj C)
{
    const Scalar mirrored_alpha = conjugate_if(symmetry == HERMITIAN, alpha);

    if (is_empty(A) || is_zero(alpha)) {
        herk(call, symmetry, zero, A, beta, C);
        return;
    }
    if (is_leaf(C)) {
        submit(call, &her2k_kernel, on_lower(symmetry, alpha, beta), (FLA_Obj[]){A, B, C});
        return;
    }
    for (dim_t j = 0; j < columns(A); j++, beta = one) {
        for (dim_t k = 0; k < rows(C); k++) {
            const RowPartition a = row_partition_at(part(A, 0, j, rows(A), 1), k);
            const RowPartition b = row_partition_at(part(B, 0, j, rows(B), 1), k);
            const FLA_Obj C21 = partition_at(C, k).A21;

            /* C11 += A1 B1' + B1 A1', and C21 += A2 B1' + B2 A1' */
            her2k(call, symmetry, alpha, block_at(A, k, j), block_at(B, k, j), beta,
                  block_at(C, k, k));
            gemm(call, alpha, a.B2, mirrored(symmetry, b.B1), beta, C21);
            gemm(call, mirrored_alpha, b.B2, mirrored(symmetry, a.B1), one, C21);
        }
    }
}

static void update_rank(Call *call, const Problem *problem)
{
    const Arguments *given = &problem->arguments;
    const FLA_Obj *operands = problem->operands;

    her2k(call, given->symmetry, given->alpha, operands[0], operands[1], given->beta, operands[2]);
}

static const Operation her2k_operation = {OPERANDS(READ, READ, READ_WRITE), her2k_multiplications,
                                          update_rank, .kernel = &her2k_kernel};

static FLA_Error call_her2k(const char *function, Entry entry, Symmetry symmetry, FLA_Uplo uplo,
                            FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta,
                            FLA_Obj C)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_trans(&check, "trans", trans);
    check_operand(&check, entry, "C", C);
    check_input(&check, entry, "A", A, "C", C);
    check_input(&check, entry, "B", B, "C", C);
    check_square(&check, "C", C);
    check_scalar(&check, "alpha", alpha, C);
    A = applied(trans, A);
    B = applied(trans, B);
    check_conformal(&check, "A", A, ROWS, "C", C, ROWS);
    check_conformal(&check, "B", B, ROWS, "C", C, ROWS);
    check_conformal(&check, "A", A, COLUMNS, "B", B, COLUMNS);

    const Scalar b = check_coefficient(&check, symmetry, "beta", beta, C);

    if (failed(&check))
        return check.error;

    /* The transpose of a Hermitian equation is its conjugate. */
    const bool is_upper = uplo == FLA_UPPER_TRIANGULAR;
    const bool conj = is_upper && symmetry == HERMITIAN;
    const Arguments arguments = on_lower(symmetry, conjugate_if(conj, scalar_value(alpha)), b);

    return dispatch(&check, entry, &her2k_operation, &arguments,
                    (FLA_Obj[]){conj ? conjugated(A) : A, conj ? conjugated(B) : B,
                                is_upper ? transposed(C) : C});
}

FLA_Error FLA_Her2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                    FLA_Obj beta, FLA_Obj C)
{
    return call_her2k(__func__, FLAT, HERMITIAN, uplo, trans, alpha, A, B, beta, C);
}

FLA_Error FLASH_Her2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                      FLA_Obj beta, FLA_Obj C)
{
    return call_her2k(__func__, HIERARCHICAL, HERMITIAN, uplo, trans, alpha, A, B, beta, C);
}

FLA_Error FLA_Her2k_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                             FLA_Obj beta, FLA_Obj C)
{
    return call_her2k(__func__, EXTERNAL, HERMITIAN, uplo, trans, alpha, A, B, beta, C);
}

FLA_Error FLA_Her2k_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A,
                                 void *A_gpu, FLA_Obj B, void *B_gpu, FLA_Obj beta, FLA_Obj C,
                                 void *C_gpu)
{
    return call_her2k(__func__, EXTERNAL_GPU, HERMITIAN, uplo, trans, alpha, ON_GPU(A, A_gpu),
                      ON_GPU(B, B_gpu), beta, ON_GPU(C, C_gpu));
}

FLA_Error FLA_Syr2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                    FLA_Obj beta, FLA_Obj C)
{
    return call_her2k(__func__, FLAT, SYMMETRIC, uplo, trans, alpha, A, B, beta, C);
}

FLA_Error FLASH_Syr2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                      FLA_Obj beta, FLA_Obj C)
{
    return call_her2k(__func__, HIERARCHICAL, SYMMETRIC, uplo, trans, alpha, A, B, beta, C);
}

FLA_Error FLA_Syr2k_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                             FLA_Obj beta, FLA_Obj C)
{
    return call_her2k(__func__, EXTERNAL, SYMMETRIC, uplo, trans, alpha, A, B, beta, C);
}

FLA_Error FLA_Syr2k_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A,
                                 void *A_gpu, FLA_Obj B, void *B_gpu, FLA_Obj beta, FLA_Obj C,
                                 void *C_gpu)
{
    return call_her2k(__func__, EXTERNAL_GPU, SYMMETRIC, uplo, trans, alpha, ON_GPU(A, A_gpu),
                      ON_GPU(B, B_gpu), beta, ON_GPU(C, C_gpu));
}
