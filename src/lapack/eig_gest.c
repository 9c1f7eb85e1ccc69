/* The reduction of a generalized Hermitian eigenproblem to standard form. */
#include "lapack/lapack.h"

enum {
    STEPS_ON_LEAF = 16,
    NARROWEST_HOST_STEP = 64,
    NARROWEST_DEVICE_STEP = 512,
    WIDEST_STEP = 1024
};

static const Scalar half = {0.5, 0};
static const Scalar minus_half = {-0.5, 0};

/*
 * The rows that one step takes. The kernel does twice the flops, and copies its matrix twice, so a
 * large leaf is cut too. In a graph it must stay whole, because its parts would be other blocks.
 */
static dim_t step_size(const Call *call, FLA_Obj A)
{
    const dim_t unit =
        call->executor == &inline_executor ? NARROWEST_HOST_STEP : NARROWEST_DEVICE_STEP;

    if (!is_leaf(A))
        return 1;
    if (call->executor == &graph_executor)
        return rows(A);
    return min_dim(divide_up(rows(A), STEPS_ON_LEAF * unit) * unit, WIDEST_STEP);
}

/* A step reduces its diagonal block by a call of `reduce`, which ends in the kernel. */
typedef struct Reduction {
    const Kernel *kernel;
    void (*step)(Call *call, Partition l, Partition a);
} Reduction;

static const Reduction with_inverse, without_inverse;

static void reduce(Call *call, const Reduction *reduction, FLA_Obj L, FLA_Obj A)
{
    const dim_t b = step_size(call, A);

    if (is_leaf(A) && rows(A) <= b) {
        submit(call, reduction->kernel, (Arguments){one, .uplo = lower, .diag = nonunit},
               (FLA_Obj[]){L, A});
    } else if (rows(A) == 1) {
        reduce(call, reduction, block_at(L, 0, 0), block_at(A, 0, 0));
    } else {
        for (dim_t k = 0; k < rows(A); k += b) {
            const dim_t size = min_dim(b, rows(A) - k);

            reduction->step(call, partition_from(L, k, size), partition_from(A, k, size));
        }
    }
}

/* Of A := inv(L) A inv(L'). The solve of each column with L22 is spread over the later steps. */
static void solve_step(Call *call, Partition l, Partition a)
{
    trsm(call, lower, nonunit, one, l.A11, a.A10);   /* A10 := inv(L11) A10           */
    gemm(call, minus_one, l.A21, a.A10, one, a.A20); /* A20 -= L21 A10                */
    reduce(call, &with_inverse, l.A11, a.A11);       /* A11 := inv(L11) A11 inv(L11') */

    trsm_right(call, upper, nonunit, one, adjoint(l.A11), a.A21); /* A21 := A21 inv(L11')       */
    hemm_right(call, minus_half, a.A11, l.A21, one, a.A21);       /* A21 -= L21 A11 / 2         */
    her2k(call, HERMITIAN, minus_one, a.A21, l.A21, one, a.A22);  /* A22 -= A21 L21' + L21 A21' */
    hemm_right(call, minus_half, a.A11, l.A21, one, a.A21);       /* A21 -= L21 A11 / 2         */
}

/* Of A := L' A L. The product of each row with L00 was spread over the earlier steps. */
static void product_step(Call *call, Partition l, Partition a)
{
    const FLA_Obj A10t = adjoint(a.A10);
    const FLA_Obj L10t = adjoint(l.A10);

    hemm(call, HERMITIAN, half, a.A11, l.A10, one, a.A10);  /* A10 += A11 L10 / 2         */
    her2k(call, HERMITIAN, one, A10t, L10t, one, a.A00);    /* A00 += A10' L10 + L10' A10 */
    hemm(call, HERMITIAN, half, a.A11, l.A10, one, a.A10);  /* A10 += A11 L10 / 2         */
    trmm(call, upper, nonunit, one, adjoint(l.A11), a.A10); /* A10 := L11' A10            */
    reduce(call, &without_inverse, l.A11, a.A11);           /* A11 := L11' A11 L11        */
    gemm(call, one, a.A21, l.A10, one, a.A20);              /* A20 += A21 L10             */
    trmm_right(call, lower, nonunit, one, l.A11, a.A21);    /* A21 := A21 L11             */
}

static const Reduction with_inverse = {&two_sided_trsm_kernel, solve_step};
static const Reduction without_inverse = {&two_sided_trmm_kernel, product_step};

static void solve_on_both_sides(Call *call, const Problem *problem)
{
    reduce(call, &with_inverse, problem->operands[0], problem->operands[1]);
}

static void multiply_on_both_sides(Call *call, const Problem *problem)
{
    reduce(call, &without_inverse, problem->operands[0], problem->operands[1]);
}

static const Operation solve_operation = {OPERANDS(READ, READ_WRITE), update_multiplications,
                                          solve_on_both_sides, .kernel = &two_sided_trsm_kernel};
static const Operation product_operation = {OPERANDS(READ, READ_WRITE), update_multiplications,
                                            multiply_on_both_sides,
                                            .kernel = &two_sided_trmm_kernel};

static FLA_Error call_eig_gest(const char *function, Entry entry, FLA_Inv inv, FLA_Uplo uplo,
                               FLA_Obj A, FLA_Obj B)
{
    Check check = check_square_operand(function, entry, uplo, A);

    if (inv != FLA_INVERSE && inv != FLA_NO_INVERSE)
        refuse(&check, FLA_INVALID_VALUE, "inv is %d, not FLA_INVERSE or FLA_NO_INVERSE", inv);
    check_input(&check, entry, "B", B, "A", A);
    check_square(&check, "B", B);
    check_conformal(&check, "A", A, ROWS, "B", B, ROWS);
    if (uplo == upper) { /* The transposed equation has L = U^T. */
        A = transposed(A);
        B = transposed(B);
    }
    return dispatch(&check, entry, inv == FLA_INVERSE ? &solve_operation : &product_operation,
                    &(Arguments){one, .uplo = lower, .diag = nonunit}, (FLA_Obj[]){B, A});
}

FLA_Error FLA_Eig_gest(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B)
{
    return call_eig_gest(__func__, FLAT, inv, uplo, A, B);
}

FLA_Error FLASH_Eig_gest(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B)
{
    return call_eig_gest(__func__, HIERARCHICAL, inv, uplo, A, B);
}

FLA_Error FLA_Eig_gest_blk_external(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B)
{
    return call_eig_gest(__func__, EXTERNAL, inv, uplo, A, B);
}

FLA_Error FLA_Eig_gest_unb_external(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B)
{
    return call_eig_gest(__func__, EXTERNAL, inv, uplo, A, B);
}
