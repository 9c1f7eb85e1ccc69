/* Trsm and Trsv. */
#include "blas/triangular.h"

/*
 * Each solved row updates the rest at once. The first step touches all of B, so it applies alpha.
 */
static void eager(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    for (dim_t k = 0; k < rows(A); k++, alpha = one) {
        const Step s = step_at(uplo, A, B, k);

        trsm(call, uplo, diag, alpha, s.A11, s.B1);      /* B1 := inv(A11) B1 */
        gemm(call, minus_one, s.A21, s.B1, alpha, s.B2); /* B2 -= A21 B1      */
    }
}

/*
 * Each row is updated just before it is solved, and the first call to touch it applies alpha. An
 * update that started with the row that was solved last would make all the tasks one chain.
 */
static void lazy(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Step s = step_at(uplo, A, B, k);

        for (dim_t j = 0; j < k; j++) /* B1 -= A10 B0 */
            gemm(call, minus_one, part(A, row_of_step(uplo, A, k), row_of_step(uplo, A, j), 1, 1),
                 step_at(uplo, A, B, j).B1, j == 0 ? alpha : one, s.B1);
        trsm(call, uplo, diag, k == 0 ? alpha : one, s.A11, s.B1); /* B1 := inv(A11) B1 */
    }
}

static const Variant variants[] = {
    {"eager", .sweep = eager, .is_default = true},
    {"lazy", .sweep = lazy, .is_lazy = true},
    {0},
};

const Family trsm_family = {"trsm", TRSM_FAMILY, variants};
const Family trsv_family = {"trsv", TRSV_FAMILY, variants};

static void solve_blocks(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A,
                         FLA_Obj B)
{
    const Variant *variant =
        variant_for(call, &trsm_family, (Arguments){alpha, .uplo = uplo, .diag = diag}, A, B);

    if (variant)
        variant->sweep(call, uplo, diag, alpha, A, B);
}

void trsm(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    sweep(call, &trsm_kernel, solve_blocks, uplo, diag, alpha, A, B);
}

static void solve_triangle(Call *call, const Problem *problem)
{
    const Arguments *given = &problem->arguments;

    trsm(call, given->uplo, given->diag, given->alpha, problem->operands[0], problem->operands[1]);
}

/* The same algorithm, under its own choice of variant. */
static void solve_for_vector(Call *call, const Problem *problem)
{
    call->variants->chosen[TRSM_FAMILY] = call->variants->chosen[TRSV_FAMILY];
    solve_triangle(call, problem);
}

static const Operation matrix_solve = {OPERANDS(READ, READ_WRITE),
                                       update_multiplications,
                                       solve_triangle,
                                       &trsm_kernel,
                                       {&trsm_family},
                                       .takes_panels = suits_panels};
static const Operation vector_solve = {OPERANDS(READ, READ_WRITE),
                                       update_multiplications,
                                       solve_for_vector,
                                       &trsm_kernel,
                                       {&trsv_family},
                                       .takes_panels = suits_panels};

FLATTENED FLA_Error FLA_Trsm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                             FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return CALL_FLAT(update_matrix, &matrix_solve, side, uplo, trans, diag, alpha, A, B);
}

FLA_Error FLASH_Trsm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B)
{
    Distribution *distribution = distribution_or(B, distribution_or(A, NULL));

    return on_all_ranks(__func__, distribution,
                        update_matrix(__func__, entry_of(distribution), &matrix_solve, side, uplo,
                                      trans, diag, alpha, A, B));
}

FLA_Error FLA_Trsm_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                            FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return update_matrix(__func__, EXTERNAL, &matrix_solve, side, uplo, trans, diag, alpha, A, B);
}

FLATTENED FLA_Error FLA_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    return CALL_FLAT(update_vector, &vector_solve, uplo, trans, diag, A, x);
}

FLA_Error FLASH_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    Distribution *distribution = distribution_or(x, distribution_or(A, NULL));

    return on_all_ranks(
        __func__, distribution,
        update_vector(__func__, entry_of(distribution), &vector_solve, uplo, trans, diag, A, x));
}

FLA_Error FLA_Trsv_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    return update_vector(__func__, EXTERNAL, &vector_solve, uplo, trans, diag, A, x);
}

FLA_Error FLA_Trsm_external_gpu(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                                FLA_Obj alpha, FLA_Obj A, void *A_gpu, FLA_Obj B, void *B_gpu)
{
    return update_matrix(__func__, EXTERNAL_GPU, &matrix_solve, side, uplo, trans, diag, alpha,
                         ON_GPU(A, A_gpu), ON_GPU(B, B_gpu));
}

FLA_Error FLA_Trsv_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                void *A_gpu, FLA_Obj x, void *x_gpu)
{
    return update_vector(__func__, EXTERNAL_GPU, &vector_solve, uplo, trans, diag, ON_GPU(A, A_gpu),
                         ON_GPU(x, x_gpu));
}

FLA_Error FLA_Trsm_batch(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                         FLA_Obj alpha, FLA_Batch A, FLA_Batch B)
{
    return update_batch(__func__, BATCH_TRSM, &matrix_solve, side, uplo, trans, diag, alpha, A, B);
}
