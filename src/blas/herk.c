/* Herk and Syrk. */
#include "base/leaves.h"
#include "blas/blas.h"

void herk(Call *call, Symmetry symmetry, Scalar alpha, FLA_Obj A, Scalar beta, FLA_Obj C)
{
    if (is_empty(A) || is_zero(alpha)) {
        if (!is_empty(C) && !is_one(beta))
            on_diagonal(call, &scale_triangle_kernel, on_lower(symmetry, zero, beta), C);
        return;
    }
    if (is_one_kernel(call, C)) {
        submit(call, &herk_kernel, on_lower(symmetry, alpha, beta), (FLA_Obj[]){A, C});
        return;
    }
    for (dim_t j = 0; j < columns(A); j++, beta = one) {
        for (dim_t k = 0; k < rows(C); k++) {
            const RowPartition a = row_partition_at(part(A, 0, j, rows(A), 1), k);
            const FLA_Obj A1t = mirrored(symmetry, a.B1);

            herk(call, symmetry, alpha, block_at(A, k, j), beta,
                 block_at(C, k, k));                                    /* C11 += A1 A1' */
            gemm(call, alpha, a.B2, A1t, beta, partition_at(C, k).A21); /* C21 += A2 A1' */
        }
    }
}

static void update_rank(Call *call, const Problem *problem)
{
    const Arguments *given = &problem->arguments;

    herk(call, given->symmetry, given->alpha, problem->operands[0], given->beta,
         problem->operands[1]);
}

static const Operation herk_operation = {OPERANDS(READ, READ_WRITE), herk_multiplications,
                                         update_rank, .kernel = &herk_kernel};

Scalar check_coefficient(Check *check, Symmetry symmetry, const char *name, FLA_Obj alpha,
                         FLA_Obj C)
{
    check_scalar(check, name, alpha, C);

    const Scalar value = failed(check) ? zero : scalar_value(alpha);

    if (symmetry == HERMITIAN && value.imag != 0)
        refuse(check, FLA_INVALID_VALUE, "%s is %g%+gi, but must be real", name, value.real,
               value.imag);
    return value;
}

static FLA_Error call_herk(const char *function, Entry entry, Symmetry symmetry, FLA_Uplo uplo,
                           FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta, FLA_Obj C)
{
    Check check = check_entry(function, entry);

    check_uplo(&check, uplo);
    check_trans(&check, "trans", trans);
    check_operand(&check, entry, "C", C);
    check_input(&check, entry, "A", A, "C", C);
    check_square(&check, "C", C);
    A = applied(trans, A);
    check_conformal(&check, "A", A, ROWS, "C", C, ROWS);

    const Scalar a = check_coefficient(&check, symmetry, "alpha", alpha, C);
    const Scalar b = check_coefficient(&check, symmetry, "beta", beta, C);

    if (uplo == FLA_UPPER_TRIANGULAR) {
        /* The transpose of A A^H is the same product of A's conjugate. */
        C = transposed(C);
        A = symmetry == HERMITIAN ? conjugated(A) : A;
    }

    const Arguments arguments = on_lower(symmetry, a, b);

    return dispatch(&check, entry, &herk_operation, &arguments, (FLA_Obj[]){A, C});
}

FLATTENED FLA_Error FLA_Herk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                             FLA_Obj C)
{
    return CALL_FLAT(call_herk, HERMITIAN, uplo, trans, alpha, A, beta, C);
}

FLA_Error FLASH_Herk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                     FLA_Obj C)
{
    Distribution *distribution = distribution_or(C, distribution_or(A, NULL));

    return on_all_ranks(
        __func__, distribution,
        call_herk(__func__, entry_of(distribution), HERMITIAN, uplo, trans, alpha, A, beta, C));
}

FLA_Error FLA_Herk_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                            FLA_Obj C)
{
    return call_herk(__func__, EXTERNAL, HERMITIAN, uplo, trans, alpha, A, beta, C);
}

FLATTENED FLA_Error FLA_Syrk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                             FLA_Obj C)
{
    return CALL_FLAT(call_herk, SYMMETRIC, uplo, trans, alpha, A, beta, C);
}

FLA_Error FLASH_Syrk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                     FLA_Obj C)
{
    return call_herk(__func__, HIERARCHICAL, SYMMETRIC, uplo, trans, alpha, A, beta, C);
}

FLA_Error FLA_Syrk_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                            FLA_Obj C)
{
    return call_herk(__func__, EXTERNAL, SYMMETRIC, uplo, trans, alpha, A, beta, C);
}

FLA_Error FLA_Herk_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A,
                                void *A_gpu, FLA_Obj beta, FLA_Obj C, void *C_gpu)
{
    return call_herk(__func__, EXTERNAL_GPU, HERMITIAN, uplo, trans, alpha, ON_GPU(A, A_gpu), beta,
                     ON_GPU(C, C_gpu));
}

FLA_Error FLA_Syrk_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A,
                                void *A_gpu, FLA_Obj beta, FLA_Obj C, void *C_gpu)
{
    return call_herk(__func__, EXTERNAL_GPU, SYMMETRIC, uplo, trans, alpha, ON_GPU(A, A_gpu), beta,
                     ON_GPU(C, C_gpu));
}
