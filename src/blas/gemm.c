/* Gemm and Gemv. A vector is a matrix of one column; the kernel notices. */
#include "base/leaves.h"
#include "blas/blas.h"

void gemm(Call *call, Scalar alpha, FLA_Obj A, FLA_Obj B, Scalar beta, FLA_Obj C)
{
    if (is_empty(A) || is_empty(B) || is_zero(alpha)) {
        scale(call, beta, C);
        return;
    }
    if (is_one_kernel(call, C)) {
        submit(call, &gemm_kernel, (Arguments){.alpha = alpha, .beta = beta}, (FLA_Obj[]){A, B, C});
        return;
    }
    if (C.base->depth > 1 && rows(C) * columns(C) > 1) {
        /* One group of blocks after another, so that each is finished while it is in a cache. */
        for (dim_t j = 0; j < columns(C); j++) {
            for (dim_t i = 0; i < rows(C); i++)
                gemm(call, alpha, part(A, i, 0, 1, columns(A)), part(B, 0, j, rows(B), 1), beta,
                     part(C, i, j, 1, 1));
        }
        return;
    }
    for (dim_t k = 0; k < columns(A); k++) {
        for (dim_t j = 0; j < columns(C); j++) {
            for (dim_t i = 0; i < rows(C); i++)
                gemm(call, alpha, block_at(A, i, k), block_at(B, k, j), k == 0 ? beta : one,
                     block_at(C, i, j));
        }
    }
}

static void multiply(Call *call, const Problem *problem)
{
    const FLA_Obj *operands = problem->operands;

    gemm(call, problem->arguments.alpha, operands[0], operands[1], problem->arguments.beta,
         operands[2]);
}

static const Operation gemm_operation = {OPERANDS(READ, READ, READ_WRITE), product_multiplications,
                                         multiply, .kernel = &gemm_kernel, .is_product = true};

/* The rest of the checks, on views that have been folded to C := alpha A B + beta C. */
static FLA_Error dispatch_product(Check *check, Entry entry, FLA_Obj alpha, FLA_Obj A,
                                  const char *b_name, FLA_Obj B, FLA_Obj beta, const char *c_name,
                                  FLA_Obj C)
{
    check_scalar(check, "alpha", alpha, C);
    check_scalar(check, "beta", beta, C);
    check_conformal(check, "A", A, ROWS, c_name, C, ROWS);
    check_conformal(check, "A", A, COLUMNS, b_name, B, ROWS);
    check_conformal(check, b_name, B, COLUMNS, c_name, C, COLUMNS);
    if (failed(check))
        return check->error;

    const Arguments arguments = {.alpha = scalar_argument(entry, alpha),
                                 .beta = scalar_argument(entry, beta)};

    return dispatch(check, entry, &gemm_operation, &arguments, (FLA_Obj[]){A, B, C});
}

static FLA_Error call_gemm(const char *function, Entry entry, FLA_Trans transa, FLA_Trans transb,
                           FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C)
{
    Check check = check_entry(function, entry);

    check_trans(&check, "transa", transa);
    check_trans(&check, "transb", transb);
    check_operand(&check, entry, "C", C);
    check_input(&check, entry, "A", A, "C", C);
    check_input(&check, entry, "B", B, "C", C);
    return dispatch_product(&check, entry, alpha, applied(transa, A), "B", applied(transb, B), beta,
                            "C", C);
}

static FLA_Error call_gemv(const char *function, Entry entry, FLA_Trans trans, FLA_Obj alpha,
                           FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    Check check = check_entry(function, entry);

    check_trans(&check, "trans", trans);
    check_operand(&check, entry, "y", y);
    check_input(&check, entry, "A", A, "y", y);
    check_input(&check, entry, "x", x, "y", y);
    check_vector(&check, "x", x);
    check_vector(&check, "y", y);
    if (failed(&check))
        return check.error;
    return dispatch_product(&check, entry, alpha, applied(trans, A), "x", as_column(x), beta, "y",
                            as_column(y));
}

FLATTENED FLA_Error FLA_Gemm(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A,
                             FLA_Obj B, FLA_Obj beta, FLA_Obj C)
{
    return CALL_FLAT(call_gemm, transa, transb, alpha, A, B, beta, C);
}

FLA_Error FLASH_Gemm(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                     FLA_Obj beta, FLA_Obj C)
{
    Distribution *distribution = distribution_or(C, distribution_or(B, distribution_or(A, NULL)));

    return on_all_ranks(
        __func__, distribution,
        call_gemm(__func__, entry_of(distribution), transa, transb, alpha, A, B, beta, C));
}

FLA_Error FLA_Gemm_external(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                            FLA_Obj beta, FLA_Obj C)
{
    return call_gemm(__func__, EXTERNAL, transa, transb, alpha, A, B, beta, C);
}

FLATTENED FLA_Error FLA_Gemv(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                             FLA_Obj y)
{
    return CALL_FLAT(call_gemv, trans, alpha, A, x, beta, y);
}

FLA_Error FLASH_Gemv(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    return call_gemv(__func__, HIERARCHICAL, trans, alpha, A, x, beta, y);
}

FLA_Error FLA_Gemv_external(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                            FLA_Obj y)
{
    return call_gemv(__func__, EXTERNAL, trans, alpha, A, x, beta, y);
}

FLA_Error FLA_Gemm_external_gpu(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A,
                                void *A_gpu, FLA_Obj B, void *B_gpu, FLA_Obj beta, FLA_Obj C,
                                void *C_gpu)
{
    return call_gemm(__func__, EXTERNAL_GPU, transa, transb, alpha, ON_GPU(A, A_gpu),
                     ON_GPU(B, B_gpu), beta, ON_GPU(C, C_gpu));
}

FLA_Error FLA_Gemv_external_gpu(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, void *A_gpu, FLA_Obj x,
                                void *x_gpu, FLA_Obj beta, FLA_Obj y, void *y_gpu)
{
    return call_gemv(__func__, EXTERNAL_GPU, trans, alpha, ON_GPU(A, A_gpu), ON_GPU(x, x_gpu), beta,
                     ON_GPU(y, y_gpu));
}
