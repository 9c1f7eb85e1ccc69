/* The inverse of a triangular matrix. */
#include <fenv.h>

#include "backends/cpu/condition.h"
#include "base/leaves.h"
#include "lapack/lapack.h"
#include "lapack/singularity.h"

/* A X = I by substitution, with X over A. So are `lazy` and variant 1, and A X - I stays small. */
static void eager(Call *call, FLA_Diag diag, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trsm(call, lower, diag, one, a.A11, a.A10);             /* A10 := inv(A11) A10 */
        gemm(call, minus_one, a.A21, a.A10, one, a.A20);        /* A20 -= A21 A10      */
        trinv(call, diag, a.A11);                               /* A11 := inv(A11)     */
        trmm_right(call, lower, diag, minus_one, a.A11, a.A21); /* A21 := -A21 A11     */
    }
}

static void lazy(Call *call, FLA_Diag diag, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trinv(call, diag, a.A11);                               /* A11 := inv(A11)     */
        trmm_right(call, lower, diag, minus_one, a.A11, a.A21); /* A21 := -A21 A11     */
        trsm(call, lower, diag, one, a.A22, a.A21);             /* A21 := inv(A22) A21 */
    }
}

static void variant_1(Call *call, FLA_Diag diag, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trmm_right(call, lower, diag, one, a.A00, a.A10); /* A10 := A10 A00       */
        trsm(call, lower, diag, minus_one, a.A11, a.A10); /* A10 := -inv(A11) A10 */
        trinv(call, diag, a.A11);                         /* A11 := inv(A11)      */
    }
}

static void variant_2(Call *call, FLA_Diag diag, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trsm(call, lower, diag, one, a.A22, a.A21);             /* A21 := inv(A22) A21  */
        trsm_right(call, lower, diag, minus_one, a.A11, a.A21); /* A21 := -A21 inv(A11) */
        trinv(call, diag, a.A11);                               /* A11 := inv(A11)      */
    }
}

static void step_of_variant_3(Call *call, FLA_Diag diag, Partition a)
{
    trsm_right(call, lower, diag, minus_one, a.A11, a.A21); /* A21 := -A21 inv(A11) */
    gemm(call, one, a.A21, a.A10, one, a.A20);              /* A20 += A21 A10       */
    trsm(call, lower, diag, one, a.A11, a.A10);             /* A10 := inv(A11) A10  */
    trinv(call, diag, a.A11);                               /* A11 := inv(A11)      */
}

/* The shortest critical path, but its residual grows with the condition of the blocks A11. */
static void variant_3(Call *call, FLA_Diag diag, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++)
        step_of_variant_3(call, diag, partition_at(A, k));
}

/*
 * The same for devices that leave the diagonal blocks to the cores. One core would invert the last
 * block after all other work, so that block goes first. The residual grows in the same way.
 */
static void hybrid_variant_3(Call *call, FLA_Diag diag, FLA_Obj A)
{
    const Partition last = partition_at(A, rows(A) - 1);

    trinv(call, diag, last.A11); /* A11 := inv(A11) */
    for (dim_t k = 0; k + 1 < rows(A); k++)
        step_of_variant_3(call, diag, partition_at(A, k));
    trmm(call, lower, diag, one, last.A11, last.A10); /* A10 := A11 A10 */
}

static void variant_4(Call *call, FLA_Diag diag, FLA_Obj A)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trsm(call, lower, diag, minus_one, a.A22, a.A21); /* A21 := -inv(A22) A21 */
        gemm(call, minus_one, a.A21, a.A10, one, a.A20);  /* A20 -= A21 A10       */
        trmm_right(call, lower, diag, one, a.A00, a.A10); /* A10 := A10 A00       */
        trinv(call, diag, a.A11);                         /* A11 := inv(A11)      */
    }
}

static const Variant variants[] = {
    {"1", .run_with_diag = variant_1},
    {"2", .run_with_diag = variant_2},
    {"3", .run_with_diag = variant_3},
    {"4", .run_with_diag = variant_4},
    {"eager", .run_with_diag = eager, .is_default = true},
    {"lazy", .run_with_diag = lazy, .is_lazy = true},
    {0},
};

const Family trinv_family = {"trinv", TRINV_FAMILY, variants};

/* The kernel solves X A = I, so it gets the transpose. */
void trinv(Call *call, FLA_Diag diag, FLA_Obj A)
{
    const Variant *variant = NULL;

    if (is_leaf(A))
        submit(call, &trinv_kernel,
               (Arguments){
                   .uplo = tile_uplo(upper, A), .diag = diag, .first_row = first_row_of(call, A)},
               (FLA_Obj[]){transposed(A)});
    else if (rows(A) == 1)
        trinv(call, diag, block_at(A, 0, 0));
    else if (rows(A) > 1)
        variant = variant_on(call, &trinv_family, diag, A);
    if (variant)
        variant->run_with_diag(call, diag, A);
}

/* The lower triangle L for which L Y = I is the same system as X A = I. */
static FLA_Obj as_lower_system(FLA_Uplo uplo, FLA_Obj A)
{
    return uplo == upper ? transposed(A) : reversed(transposed(A));
}

void left_inverse(Call *call, FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    trinv(call, diag, as_lower_system(uplo, A));
}

static void invert(Call *call, const Problem *problem)
{
    const FLA_Obj A = problem->operands[0];

    if (problem->arguments.diag == nonunit)
        submit_search_for_zero(call, problem->arguments.uplo, A);
    left_inverse(call, problem->arguments.uplo, problem->arguments.diag, A);
}

/* Variant 3 keeps more cores busy, and with well-conditioned blocks it is as accurate. */
static bool suits_variant_3(FLA_Diag diag, FLA_Obj L)
{
    bool suits = L.base->depth == 1;
    fenv_t callers;

    feholdexcept(&callers); /* the caller may trap what these numbers raise */
    for (dim_t k = 0; k < rows(L) && suits; k++)
        suits = !may_be_ill_conditioned(
            &(Triangle){tile_of(block_at(L, k, k)), tile_uplo(lower, L), diag});
    fesetenv(&callers);
    return suits;
}

static void look_and_invert(Call *call, const Problem *problem)
{
    const FLA_Diag diag = problem->arguments.diag;
    const FLA_Obj L = as_lower_system(problem->arguments.uplo, problem->operands[0]);

    if (is_leaf(L) || call->variants->chosen[TRINV_FAMILY] || call->variants->is_for_devices ||
        !suits_variant_3(diag, L))
        trinv(call, diag, L);
    else if (call->uses_devices)
        hybrid_variant_3(call, diag, L);
    else
        variant_3(call, diag, L);
}

/* For a matrix that the call has looked at, and for one that it cannot look at. */
static const Operation seen = {OPERANDS(READ_WRITE), sweep_multiplications, look_and_invert,
                               &trinv_kernel, .steps = {&trinv_family}};
static const Operation unseen = {OPERANDS(READ_WRITE), sweep_multiplications, invert, &trinv_kernel,
                                 .steps = {&trinv_family}};

/*
 * The reciprocal of a subnormal pivot may be infinite, and would turn the zeros beside it into NaN.
 * With a diagonal D that scales such pivots up, inv(A) = D inv(A D) overflows only in the end.
 */
SELDOM static FLA_Error invert_with_tiny_pivot(Check *check, Entry entry, FLA_Uplo uplo, FLA_Obj A)
{
    FLA_Error status = find_singularity(entry, A);

    if (status != FLA_SUCCESS)
        return status;

    bool *is_tiny = mark_tiny_pivots(A);

    if (!is_tiny) {
        refuse(check, FLA_OUT_OF_MEMORY, "no memory to list the subnormal pivots");
        return check->error;
    }
    scale_up_columns(is_tiny, uplo, A);
    status = dispatch(check, entry, &seen, &(Arguments){one, .uplo = uplo, .diag = nonunit}, &A);
    scale_up_columns(is_tiny, other_uplo(uplo), transposed(A));
    free(is_tiny);
    return status;
}

static FLA_Error call_trinv(const char *function, Entry entry, FLA_Uplo uplo, FLA_Diag diag,
                            FLA_Obj A)
{
    Check check = check_square_operand(function, entry, uplo, A);

    check_diag(&check, diag);
    if (failed(&check))
        return check.error;

    const Arguments arguments = {one, .uplo = uplo, .diag = diag};

    if (!can_look_at(entry, A))
        return dispatch(&check, entry, &unseen, &arguments, &A);
    await_object(A, TO_READ);
    if (diag == nonunit && has_tiny_pivot(A))
        return invert_with_tiny_pivot(&check, entry, uplo, A);
    return dispatch(&check, entry, &seen, &arguments, &A);
}

FLATTENED FLA_Error FLA_Trinv(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    return call_trinv(__func__, FLAT, uplo, diag, A);
}

FLA_Error FLASH_Trinv(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    Distribution *distribution = distribution_or(A, NULL);

    return on_all_ranks(__func__, distribution,
                        call_trinv(__func__, entry_of(distribution), uplo, diag, A));
}

FLA_Error FLA_Trinv_blk_external(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    return call_trinv(__func__, EXTERNAL, uplo, diag, A);
}

FLA_Error FLA_Trinv_unb_external(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    return call_trinv(__func__, EXTERNAL, uplo, diag, A);
}

FLA_Error FLA_Trinv_external_gpu(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A, void *A_gpu)
{
    return call_trinv(__func__, EXTERNAL_GPU, uplo, diag, ON_GPU(A, A_gpu));
}

FLA_Error FLA_Trinv_batch(FLA_Uplo uplo, FLA_Diag diag, FLA_Batch A, FLA_Error *statuses)
{
    A = emptied_if(A.count == 0, A, &(Base){0});

    Check check = check_square_operand(__func__, FLAT, uplo, A.first);

    check_diag(&check, diag);
    if (failed(&check))
        return check.error;
    return dispatch_batch(&check, &(BatchProblem){BATCH_TRINV,
                                                  can_look_at(FLAT, A.first) ? &seen : &unseen,
                                                  {one, .uplo = uplo, .diag = diag},
                                                  A,
                                                  .statuses = statuses});
}
