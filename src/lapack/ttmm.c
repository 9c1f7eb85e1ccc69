/* The product of a triangle's adjoint with the triangle. */
#include "lapack/lapack.h"
#include "supermatrix/graph/region.h"

static void variant_1(FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        herk(HERMITIAN, one, adjoint(a.A10), one, a.A00); /* A00 += A10' A10 */
        trmm(upper, nonunit, one, adjoint(a.A11), a.A10); /* A10 := A11' A10 */
        ttmm(a.A11);                                      /* A11 := A11' A11 */
    }
}

static void variant_2(FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trmm(upper, nonunit, one, adjoint(a.A11), a.A10); /* A10 := A11' A10 */
        gemm(one, adjoint(a.A21), a.A20, one, a.A10);     /* A10 += A21' A20 */
        ttmm(a.A11);                                      /* A11 := A11' A11 */
        herk(HERMITIAN, one, adjoint(a.A21), one, a.A11); /* A11 += A21' A21 */
    }
}

static void variant_3(FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        ttmm(a.A11);                                      /* A11 := A11' A11 */
        herk(HERMITIAN, one, adjoint(a.A21), one, a.A11); /* A11 += A21' A21 */
        trmm(upper, nonunit, one, adjoint(a.A22), a.A21); /* A21 := A22' A21 */
    }
}

const Variant ttmm_variants[] = {
    {"1", .ttmm = variant_1, .is_default = true},
    {"2", .ttmm = variant_2, .is_lazy = true},
    {"3", .ttmm = variant_3},
    {0},
};

void ttmm(FLA_Obj A)
{
    if (is_leaf(A))
        submit(&ttmm_kernel, (Arguments){.uplo = lower, .diag = nonunit}, &A);
    else if (rows(A) == 1)
        ttmm(block_at(A, 0, 0));
    else if (rows(A) > 1)
        variant_of_call(TTMM_FAMILY, ttmm_variants)->ttmm(A);
}

static void multiply_by_adjoint(const Problem *problem)
{
    ttmm(problem->operands[0]);
}

static FLA_Error call_ttmm(const char *function, Entry entry, FLA_Uplo uplo, FLA_Obj A)
{
    static const TriangleAlgorithm algorithm = {multiply_by_adjoint, FAMILY_MASK(TTMM_FAMILY), 1,
                                                .kernels = {&ttmm_kernel}};

    return call_on_triangle(function, entry, &algorithm, uplo, A);
}

FLATTENED FLA_Error FLA_Ttmm(FLA_Uplo uplo, FLA_Obj A)
{
    return call_ttmm(__func__, FLAT, uplo, A);
}

FLA_Error FLASH_Ttmm(FLA_Uplo uplo, FLA_Obj A)
{
    return call_ttmm(__func__, HIERARCHICAL, uplo, A);
}

FLA_Error FLA_Ttmm_blk_external(FLA_Uplo uplo, FLA_Obj A)
{
    return call_ttmm(__func__, EXTERNAL, uplo, A);
}
