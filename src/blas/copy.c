/* Copy, Copyt and Copyr. */
#include "base/elements.h"
#include "base/storage.h"
#include "blas/elementwise.h"

static void copy_operand(Call *call, const Problem *problem)
{
    copy(call, problem->operands[0], problem->operands[1]);
}

static void copy_lower_triangle(Call *call, const Problem *problem)
{
    on_lower_triangle(call, (TriangleKernels){&copy_triangle_kernel, &copy_kernel}, zero,
                      problem->operands[0], problem->operands[1]);
}

static const Operation copy_operation = {OPERANDS(READ, READ_WRITE), area_of_first,
                                         .algorithm = copy_operand};
static const Operation copyr_operation = {OPERANDS(READ, READ_WRITE), area_of_first,
                                          .algorithm = copy_lower_triangle};

/* What no task can do: between datatypes, from a constant, or over its own input. */
static FLA_Error copy_on_host(Check *check, Entry entry, FLA_Obj A, FLA_Obj B)
{
    check_stored(check, "B", B);
    if (!is_constant(A))
        check_stored(check, "A", A);
    if (entry != HIERARCHICAL) {
        check_flat(check, "A", A);
        check_flat(check, "B", B);
    }
    A = aligned_with(A, B);
    check_same_shape(check, "A", A, "B", B);
    if (failed(check) || is_empty(B))
        return check->error;

    if (is_constant(A)) {
        Scalar value = scalar_value(A);

        copy_tile_to_object(tile_packed(FLA_DOUBLE_COMPLEX, 1, 1, &value), 0, 0, B);
    } else if (objects_overlap(A, B)) {
        const FLA_Obj old = create_with_memory(
            check, tile_packed(A.base->datatype, scalar_rows(A), scalar_columns(A), NULL),
            no_blocks);

        if (!failed(check)) {
            copy_object(A, old);
            copy_object(old, B);
            free(destroy(old));
        }
    } else {
        copy_object(A, B);
    }
    return check->error;
}

static FLA_Error call_copy(const char *function, Entry entry, FLA_Trans trans, FLA_Obj A, FLA_Obj B)
{
    Check check = check_call(function);

    check_trans(&check, "trans", trans);
    check_object(&check, "A", A);
    check_object(&check, "B", B);
    if (failed(&check))
        return check.error;
    A = applied(trans, A);

    const bool needs_host = A.base->datatype != B.base->datatype ||
                            !is_floating(B.base->datatype) ||
                            (!is_same_view(A, B) && objects_overlap(A, B));

    /* On a device, the ordinary checks say what stands in the way. */
    if (needs_host && entry != EXTERNAL_GPU && !is_on_device(A) && !is_on_device(B))
        return copy_on_host(&check, entry, A, B);
    A = check_pair(&check, entry, A, B);
    return dispatch(&check, entry, &copy_operation, &(Arguments){.alpha = one}, (FLA_Obj[]){A, B});
}

static FLA_Error call_copyr(const char *function, Entry entry, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_operand(&check, entry, "A", A);
    check_operand(&check, entry, "B", B);
    check_same_shape(&check, "A", A, "B", B);
    if (is_ordinary(A) && is_ordinary(B) && A.base->datatype != B.base->datatype) {
        check_apart(&check, "A", A, "B", B);
        if (!failed(&check)) {
            await_object(A, TO_READ);
            await_object(B, TO_WRITE);
            tile_copy(triangle(uplo, FLA_NONUNIT_DIAG), tile_of(A), tile_of(B));
        }
        return check.error;
    }
    check_pair(&check, entry, A, B);
    check_square_blocks(&check, "A", A);
    check_square_blocks(&check, "B", B);
    if (is_same_view(A, B))
        return check.error;
    return dispatch(&check, entry, &copyr_operation, &(Arguments){.alpha = one},
                    (FLA_Obj[]){as_lower(uplo, A), as_lower(uplo, B)});
}

FLA_Error FLA_Copy(FLA_Obj A, FLA_Obj B)
{
    return call_copy(__func__, FLAT, FLA_NO_TRANSPOSE, A, B);
}

FLA_Error FLASH_Copy(FLA_Obj A, FLA_Obj B)
{
    return call_copy(__func__, HIERARCHICAL, FLA_NO_TRANSPOSE, A, B);
}

FLA_Error FLA_Copy_external(FLA_Obj A, FLA_Obj B)
{
    return call_copy(__func__, EXTERNAL, FLA_NO_TRANSPOSE, A, B);
}

FLA_Error FLA_Copy_external_gpu(FLA_Obj A, void *A_gpu, FLA_Obj B, void *B_gpu)
{
    return call_copy(__func__, EXTERNAL_GPU, FLA_NO_TRANSPOSE, ON_GPU(A, A_gpu), ON_GPU(B, B_gpu));
}

FLA_Error FLA_Copyt(FLA_Trans trans, FLA_Obj A, FLA_Obj B)
{
    return call_copy(__func__, FLAT, trans, A, B);
}

FLA_Error FLASH_Copyt(FLA_Trans trans, FLA_Obj A, FLA_Obj B)
{
    return call_copy(__func__, HIERARCHICAL, trans, A, B);
}

FLA_Error FLA_Copyt_external(FLA_Trans trans, FLA_Obj A, FLA_Obj B)
{
    return call_copy(__func__, EXTERNAL, trans, A, B);
}

FLA_Error FLA_Copyr(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B)
{
    return call_copyr(__func__, FLAT, uplo, A, B);
}

FLA_Error FLASH_Copyr(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B)
{
    return call_copyr(__func__, HIERARCHICAL, uplo, A, B);
}

FLA_Error FLA_Copyr_external(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B)
{
    return call_copyr(__func__, EXTERNAL, uplo, A, B);
}
