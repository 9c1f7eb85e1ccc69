/* Trsm and Trsv. */
#include "blas/blas.h"
#include "blas/triangular.h"

/*
 * Each solved row updates the rest at once. The first step touches all of B, so it applies alpha.
 */
static void eager_forward(Call *call, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    for (dim_t k = 0; k < rows(A); k++, alpha = one) {
        const Partition a = partition_at(A, k);
        const RowPartition b = row_partition_at(B, k);

        trsm(call, FLA_LOWER_TRIANGULAR, diag, alpha, a.A11, b.B1); /* B1 := inv(A11) B1 */
        gemm(call, minus_one, a.A21, b.B1, alpha, b.B2);            /* B2 -= A21 B1      */
    }
}

static void eager_backward(Call *call, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    for (dim_t k = rows(A); k-- > 0; alpha = one) {
        const Partition a = partition_at(A, k);
        const RowPartition b = row_partition_at(B, k);

        trsm(call, FLA_UPPER_TRIANGULAR, diag, alpha, a.A11, b.B1); /* B1 := inv(A11) B1 */
        gemm(call, minus_one, a.A01, b.B1, alpha, b.B0);            /* B0 -= A01 B1      */
    }
}

/* Each row is updated just before it is solved. The first call to touch it applies alpha. */
static void lazy_forward(Call *call, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);
        const RowPartition b = row_partition_at(B, k);
        const bool is_first = is_empty(b.B0);

        gemm(call, minus_one, a.A10, b.B0, is_first ? one : alpha, b.B1); /* B1 -= A10 B0      */
        trsm(call, FLA_LOWER_TRIANGULAR, diag, is_first ? alpha : one, a.A11,
             b.B1); /* B1 := inv(A11) B1 */
    }
}

/* One gemm would start with the row that was solved last, and so make all the tasks one chain. */
static void lazy_backward(Call *call, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    for (dim_t k = rows(A); k-- > 0;) {
        const Partition a = partition_at(A, k);
        const RowPartition b = row_partition_at(B, k);
        Scalar factor = alpha;

        for (dim_t j = rows(b.B2); j-- > 0; factor = one) /* B1 -= A12 B2 */
            gemm(call, minus_one, part(a.A12, 0, j, 1, 1), row_partition_at(b.B2, j).B1, factor,
                 b.B1);
        trsm(call, FLA_UPPER_TRIANGULAR, diag, factor, a.A11, b.B1); /* B1 := inv(A11) B1 */
    }
}

static const Variant variants[] = {
    {"eager", .forward = eager_forward, .backward = eager_backward, .is_default = true},
    {"lazy", .forward = lazy_forward, .backward = lazy_backward, .is_lazy = true},
    {0},
};

Family trsm_family = {"trsm", .built_in = variants};
Family trsv_family = {"trsv", .built_in = variants};

static void forward(Call *call, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    const Variant *variant = variant_for(
        call, &trsm_family, (Arguments){alpha, .uplo = FLA_LOWER_TRIANGULAR, .diag = diag}, A, B);

    if (variant)
        variant->forward(call, diag, alpha, A, B);
}

static void backward(Call *call, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    const Variant *variant = variant_for(
        call, &trsm_family, (Arguments){alpha, .uplo = FLA_UPPER_TRIANGULAR, .diag = diag}, A, B);

    if (variant)
        variant->backward(call, diag, alpha, A, B);
}

void trsm(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    sweep(call, &(Sweeps){&trsm_kernel, forward, backward}, uplo, diag, alpha, A, B);
}

static void solve_triangle(Call *call, const Problem *problem)
{
    const Arguments *given = &problem->arguments;

    trsm(call, given->uplo, given->diag, given->alpha, problem->operands[0], problem->operands[1]);
}

/* The same algorithm, under its own choice of variant. */
static void solve_for_vector(Call *call, const Problem *problem)
{
    set_choice_in(call->variants, &trsm_family, choice_in(call->variants, &trsv_family));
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
    return update_matrix(__func__, FLAT, &matrix_solve, side, uplo, trans, diag, alpha, A, B);
}

FLA_Error FLASH_Trsm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B)
{
    return update_matrix(__func__, HIERARCHICAL, &matrix_solve, side, uplo, trans, diag, alpha, A,
                         B);
}

FLA_Error FLA_Trsm_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                            FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return update_matrix(__func__, EXTERNAL, &matrix_solve, side, uplo, trans, diag, alpha, A, B);
}

FLATTENED FLA_Error FLA_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    return update_vector(__func__, FLAT, &vector_solve, uplo, trans, diag, A, x);
}

FLA_Error FLASH_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x)
{
    return update_vector(__func__, HIERARCHICAL, &vector_solve, uplo, trans, diag, A, x);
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
