/* Copy, Axpy and Scal. */
#include "base/leaves.h"
#include "base/storage.h"
#include "blas/blas.h"

/* The kernel on each leaf of B, after the matching leaf of A if it takes two operands. */
static void on_each_leaf(Call *call, const Kernel *kernel, const Arguments *arguments, FLA_Obj A,
                         FLA_Obj B)
{
    if (is_leaf(B)) {
        if (!is_empty(B))
            submit(call, kernel, *arguments, kernel->operands == 1 ? &B : (FLA_Obj[]){A, B});
        return;
    }
    for (dim_t j = 0; j < columns(B); j++) {
        for (dim_t i = 0; i < rows(B); i++)
            on_each_leaf(call, kernel, arguments, block_at(A, i, j), block_at(B, i, j));
    }
}

void scale(Call *call, Scalar beta, FLA_Obj C)
{
    if (!is_one(beta))
        on_each_leaf(call, &scale_kernel, &(Arguments){.beta = beta}, C, C);
}

void copy(Call *call, FLA_Obj A, FLA_Obj B)
{
    if (!is_same_view(A, B))
        on_each_leaf(call, &copy_kernel, &(Arguments){.beta = zero}, A, B);
}

void on_diagonal(Call *call, const Kernel *kernel, Arguments arguments, FLA_Obj A)
{
    if (is_leaf(A)) {
        arguments.first_row = first_row_of(call, A);
        submit(call, kernel, arguments, &A);
        return;
    }
    for (dim_t k = 0; k < rows(A); k++) {
        on_diagonal(call, kernel, arguments, block_at(A, k, k));
        scale(call, arguments.beta, partition_at(A, k).A21);
    }
}

static void copy_operand(Call *call, const Problem *problem)
{
    copy(call, problem->operands[0], problem->operands[1]);
}

static void add_operand(Call *call, const Problem *problem)
{
    if (!is_zero(problem->arguments.alpha))
        on_each_leaf(call, &axpy_kernel, &problem->arguments, problem->operands[0],
                     problem->operands[1]);
}

/* By alpha and then by beta, for a factor that is too large to be one number. */
static void scale_operand(Call *call, const Problem *problem)
{
    scale(call, problem->arguments.alpha, problem->operands[0]);
    scale(call, problem->arguments.beta, problem->operands[0]);
}

static const Operation copy_operation = {OPERANDS(READ, READ_WRITE), area_of_first,
                                         .algorithm = copy_operand};
static const Operation axpy_operation = {OPERANDS(READ, READ_WRITE), area_of_first,
                                         .algorithm = add_operand};
static const Operation scal_operation = {OPERANDS(READ_WRITE), area_of_first,
                                         .algorithm = scale_operand};

/* A, turned to lie as B does if both are vectors. */
static FLA_Obj aligned_with(FLA_Obj A, FLA_Obj B)
{
    const bool is_turned = scalar_rows(A) != scalar_rows(B) &&
                           scalar_rows(A) == scalar_columns(B) &&
                           scalar_columns(A) == scalar_rows(B);

    return is_turned && (scalar_rows(A) == 1 || scalar_columns(A) == 1) ? transposed(A) : A;
}

static FLA_Error dispatch_pair(Check *check, Entry entry, const Operation *operation, FLA_Obj alpha,
                               FLA_Obj A, FLA_Obj B)
{
    check_operand(check, entry, "B", B);
    check_input_or_output(check, entry, "A", A, "B", B);
    check_scalar(check, "alpha", alpha, B);
    if (failed(check))
        return check->error;
    A = aligned_with(A, B);
    check_conformal(check, "A", A, ROWS, "B", B, ROWS);
    check_conformal(check, "A", A, COLUMNS, "B", B, COLUMNS);
    if (failed(check))
        return check->error;
    return dispatch(check, entry, operation, &(Arguments){.alpha = scalar_value(alpha)},
                    (FLA_Obj[]){A, B});
}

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
    if (needs_host && !is_on_device(A) && !is_on_device(B))
        return copy_on_host(&check, entry, A, B);
    return dispatch_pair(&check, entry, &copy_operation, FLA_ONE, A, B);
}

static FLA_Error call_axpy(const char *function, Entry entry, FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    Check check = check_call(function);

    return dispatch_pair(&check, entry, &axpy_operation, alpha, A, B);
}

/*
 * 1 / alpha as two factors. The second is a power of two, and is 1 unless the first would overflow.
 */
static Arguments reciprocal_factors(Scalar alpha, FLA_Datatype type)
{
    const double smallest = is_single(type) ? (double)FLT_MIN : DBL_MIN;
    const double boost = hypot(alpha.real, alpha.imag) < smallest ? 0x1p64 : 1;

    return (Arguments){.alpha = reciprocal((Scalar){alpha.real * boost, alpha.imag * boost}),
                       .beta = {boost, 0}};
}

static FLA_Error call_scal(const char *function, Entry entry, bool inverse, FLA_Obj alpha,
                           FLA_Obj A)
{
    Check check = check_call(function);

    check_operand(&check, entry, "A", A);
    check_scalar(&check, "alpha", alpha, A);
    if (failed(&check))
        return check.error;

    const Scalar value = scalar_value(alpha);

    if (inverse && is_zero(value))
        return refuse(&check, FLA_INVALID_VALUE, "alpha is 0, which has no inverse");

    const Arguments arguments = inverse ? reciprocal_factors(value, A.base->datatype)
                                        : (Arguments){.alpha = value, .beta = one};

    return dispatch(&check, entry, &scal_operation, &arguments, &A);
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

FLA_Error FLA_Copyt(FLA_Trans trans, FLA_Obj A, FLA_Obj B)
{
    return call_copy(__func__, FLAT, trans, A, B);
}

FLA_Error FLA_Axpy(FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return call_axpy(__func__, FLAT, alpha, A, B);
}

FLA_Error FLASH_Axpy(FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return call_axpy(__func__, HIERARCHICAL, alpha, A, B);
}

FLA_Error FLA_Axpy_external(FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return call_axpy(__func__, EXTERNAL, alpha, A, B);
}

FLA_Error FLA_Scal(FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, FLAT, false, alpha, A);
}

FLA_Error FLASH_Scal(FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, HIERARCHICAL, false, alpha, A);
}

FLA_Error FLA_Scal_external(FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, EXTERNAL, false, alpha, A);
}

FLA_Error FLA_Inv_scal(FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, FLAT, true, alpha, A);
}

FLA_Error FLA_Inv_scal_external(FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, EXTERNAL, true, alpha, A);
}
