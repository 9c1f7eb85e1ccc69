/* The inverse of a triangular matrix. */
#include <fenv.h>

#include "backends/cpu/condition.h"
#include "base/leaves.h"
#include "lapack/lapack.h"
#include "lapack/pivots.h"
#include "supermatrix/graph/region.h"

/* A X = I by substitution, with X over A. So are `lazy` and variant 1, and A X - I stays small. */
static void eager(FLA_Diag diag, FLA_Obj A, dim_t first_row)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trsm(lower, diag, one, a.A11, a.A10);              /* A10 := inv(A11) A10 */
        gemm(minus_one, a.A21, a.A10, one, a.A20);         /* A20 -= A21 A10      */
        trinv(diag, a.A11, row_of_block(A, k, first_row)); /* A11 := inv(A11)     */
        trmm_right(lower, diag, minus_one, a.A11, a.A21);  /* A21 := -A21 A11     */
    }
}

static void lazy(FLA_Diag diag, FLA_Obj A, dim_t first_row)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trinv(diag, a.A11, row_of_block(A, k, first_row)); /* A11 := inv(A11)     */
        trmm_right(lower, diag, minus_one, a.A11, a.A21);  /* A21 := -A21 A11     */
        trsm(lower, diag, one, a.A22, a.A21);              /* A21 := inv(A22) A21 */
    }
}

static void variant_1(FLA_Diag diag, FLA_Obj A, dim_t first_row)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trmm_right(lower, diag, one, a.A00, a.A10);        /* A10 := A10 A00       */
        trsm(lower, diag, minus_one, a.A11, a.A10);        /* A10 := -inv(A11) A10 */
        trinv(diag, a.A11, row_of_block(A, k, first_row)); /* A11 := inv(A11)      */
    }
}

static void variant_2(FLA_Diag diag, FLA_Obj A, dim_t first_row)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trsm(lower, diag, one, a.A22, a.A21);              /* A21 := inv(A22) A21  */
        trsm_right(lower, diag, minus_one, a.A11, a.A21);  /* A21 := -A21 inv(A11) */
        trinv(diag, a.A11, row_of_block(A, k, first_row)); /* A11 := inv(A11)      */
    }
}

/* The shortest critical path, but its residual grows with the condition of the blocks A11. */
static void variant_3(FLA_Diag diag, FLA_Obj A, dim_t first_row)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trsm_right(lower, diag, minus_one, a.A11, a.A21);  /* A21 := -A21 inv(A11) */
        gemm(one, a.A21, a.A10, one, a.A20);               /* A20 += A21 A10       */
        trsm(lower, diag, one, a.A11, a.A10);              /* A10 := inv(A11) A10  */
        trinv(diag, a.A11, row_of_block(A, k, first_row)); /* A11 := inv(A11)      */
    }
}

static void variant_4(FLA_Diag diag, FLA_Obj A, dim_t first_row)
{
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        trsm(lower, diag, minus_one, a.A22, a.A21);        /* A21 := -inv(A22) A21 */
        gemm(minus_one, a.A21, a.A10, one, a.A20);         /* A20 -= A21 A10       */
        trmm_right(lower, diag, one, a.A00, a.A10);        /* A10 := A10 A00       */
        trinv(diag, a.A11, row_of_block(A, k, first_row)); /* A11 := inv(A11)      */
    }
}

const Variant trinv_variants[] = {
    {"1", .trinv = variant_1},
    {"2", .trinv = variant_2},
    {"3", .trinv = variant_3},
    {"4", .trinv = variant_4},
    {"eager", .trinv = eager, .is_default = true},
    {"lazy", .trinv = lazy, .is_lazy = true},
    {0},
};

/* Where the first block of A starts, if the earliest of its rows in storage is `top`. */
static dim_t row_of_first_block(FLA_Obj A, dim_t top)
{
    return is_leaf(A) || !is_reversed(A) ? top : row_of_block(reversed(A), rows(A) - 1, top);
}

void trinv(FLA_Diag diag, FLA_Obj A, dim_t first_row)
{
    if (is_leaf(A)) {
        /* The kernel solves X A = I, so it gets the transpose. */
        submit(&trinv_kernel,
               (Arguments){.uplo = tile_uplo(upper, A), .diag = diag, .first_row = first_row},
               (FLA_Obj[]){transposed(A)});
    } else if (rows(A) == 1) {
        const FLA_Obj block = block_at(A, 0, 0);

        trinv(diag, block, row_of_first_block(block, first_row));
    } else if (rows(A) > 1) {
        variant_of_call(TRINV_FAMILY, trinv_variants)->trinv(diag, A, first_row);
    }
}

/* The lower triangle L for which L Y = I is the same system as X A = I. */
static FLA_Obj as_lower_system(FLA_Uplo uplo, FLA_Obj A)
{
    return uplo == upper ? transposed(A) : reversed(transposed(A));
}

void left_inverse(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    const FLA_Obj L = as_lower_system(uplo, A);

    trinv(diag, L, row_of_first_block(L, 0));
}

static void invert(const Problem *problem)
{
    const FLA_Obj A = problem->operands[0];

    if (problem->arguments.diag == nonunit)
        submit_search_for_zero(problem->arguments.uplo, A);
    left_inverse(problem->arguments.uplo, problem->arguments.diag, A);
}

/* Variant 3 keeps more cores busy, and with well-conditioned blocks it is as accurate. */
static bool suits_variant_3(FLA_Diag diag, FLA_Obj L)
{
    bool suits = !(choices_of_call & FOR_DEVICES) && L.base->depth == 1;
    fenv_t callers;

    feholdexcept(&callers); /* the caller may trap what these numbers raise */
    for (dim_t k = 0; k < rows(L) && suits; k++)
        suits = !may_be_ill_conditioned(
            &(Triangle){tile_of(block_at(L, k, k)), tile_uplo(lower, L), diag});
    fesetenv(&callers);
    return suits;
}

static void choose_variant_3(void)
{
    unsigned row = 0;

    while (trinv_variants[row].trinv != variant_3)
        row++;
    choices_of_call = with_choice(choices_of_call, TRINV_FAMILY, 1 + row);
}

static void look_and_invert(const Problem *problem)
{
    const FLA_Obj A = problem->operands[0];
    const FLA_Uplo uplo = problem->arguments.uplo;
    const FLA_Diag diag = problem->arguments.diag;

    if (!is_leaf(A) && !choice_for(choices_of_call, TRINV_FAMILY) &&
        suits_variant_3(diag, as_lower_system(uplo, A)))
        choose_variant_3();
    left_inverse(uplo, diag, A);
}

static const TriangleAlgorithm unseen = {invert, FAMILY_MASK(TRINV_FAMILY), 1,
                                         .kernels = {&trinv_kernel}};
static const TriangleAlgorithm seen = {look_and_invert, FAMILY_MASK(TRINV_FAMILY), 1,
                                       .kernels = {&trinv_kernel}};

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
    status = run_on_triangle(check, entry, &seen, uplo, nonunit, A);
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

    const bool is_seen = can_look_at(entry, A);

    if (is_seen)
        await_object(A, TO_READ);
    if (is_seen && diag == nonunit && has_tiny_pivot(A))
        return invert_with_tiny_pivot(&check, entry, uplo, A);
    return run_on_triangle(&check, entry, is_seen ? &seen : &unseen, uplo, diag, A);
}

FLATTENED FLA_Error FLA_Trinv(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    return call_trinv(__func__, FLAT, uplo, diag, A);
}

FLA_Error FLASH_Trinv(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    return call_trinv(__func__, HIERARCHICAL, uplo, diag, A);
}

FLA_Error FLA_Trinv_blk_external(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    return call_trinv(__func__, EXTERNAL, uplo, diag, A);
}

FLA_Error FLA_Trinv_external_gpu(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A, void *A_gpu)
{
    return call_trinv(__func__, EXTERNAL_GPU, uplo, diag, ON_GPU(A, A_gpu));
}
