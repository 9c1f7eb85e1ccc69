/* The product of a triangle's adjoint with the triangle. */
#include "lapack/lapack.h"

static void variant_1(Call *call, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        herk(call, HERMITIAN, one, adjoint(a.A10), one, a.A00); /* A00 += A10' A10 */
        trmm(call, upper, nonunit, one, adjoint(a.A11), a.A10); /* A10 := A11' A10 */
        ttmm(call, a.A11);                                      /* A11 := A11' A11 */
    }
}

static void variant_2(Call *call, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trmm(call, upper, nonunit, one, adjoint(a.A11), a.A10); /* A10 := A11' A10 */
        gemm(call, one, adjoint(a.A21), a.A20, one, a.A10);     /* A10 += A21' A20 */
        ttmm(call, a.A11);                                      /* A11 := A11' A11 */
        herk(call, HERMITIAN, one, adjoint(a.A21), one, a.A11); /* A11 += A21' A21 */
    }
}

static void variant_3(Call *call, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        ttmm(call, a.A11);                                      /* A11 := A11' A11 */
        herk(call, HERMITIAN, one, adjoint(a.A21), one, a.A11); /* A11 += A21' A21 */
        trmm(call, upper, nonunit, one, adjoint(a.A22), a.A21); /* A21 := A22' A21 */
    }
}

static const Variant variants[] = {
    {"1", .run = variant_1, .is_default = true},
    {"2", .run = variant_2, .is_lazy = true},
    {"3", .run = variant_3},
    {0},
};

const Family ttmm_family = {"ttmm", TTMM_FAMILY, variants};

void ttmm(Call *call, FLA_Obj A)
{
    const Variant *variant = NULL;

    if (is_leaf(A))
        submit(call, &ttmm_kernel, (Arguments){.uplo = lower, .diag = nonunit}, &A);
    else if (rows(A) == 1)
        ttmm(call, block_at(A, 0, 0));
    else if (rows(A) > 1)
        variant = variant_on(call, &ttmm_family, nonunit, A);
    if (variant)
        variant->run(call, A);
}

static void multiply_by_adjoint(Call *call, const Problem *problem)
{
    ttmm(call, problem->operands[0]);
}

static const Operation ttmm_operation = {OPERANDS(READ_WRITE), sweep_multiplications,
                                         multiply_by_adjoint, &ttmm_kernel,
                                         .steps = {&ttmm_family}};

FLATTENED FLA_Error FLA_Ttmm(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, FLAT, &ttmm_operation, uplo, A);
}

FLA_Error FLASH_Ttmm(FLA_Uplo uplo, FLA_Obj A)
{
    Distribution *distribution = distribution_or(A, NULL);

    return on_all_ranks(
        __func__, distribution,
        call_on_triangle(__func__, entry_of(distribution), &ttmm_operation, uplo, A));
}

FLA_Error FLA_Ttmm_blk_external(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, EXTERNAL, &ttmm_operation, uplo, A);
}

FLA_Error FLA_Ttmm_unb_external(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, EXTERNAL, &ttmm_operation, uplo, A);
}
