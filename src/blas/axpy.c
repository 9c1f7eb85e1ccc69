/* Axpy and Axpyt, between objects or with an array. */
#include "blas/elementwise.h"

static void add_operand(Call *call, const Problem *problem)
{
    axpy(call, problem->arguments.alpha, problem->operands[0], problem->operands[1]);
}

static const Operation axpy_operation = {OPERANDS(READ, READ_WRITE), area_of_first,
                                         .algorithm = add_operand};

static FLA_Error call_axpy(const char *function, Entry entry, FLA_Trans trans, FLA_Obj alpha,
                           FLA_Obj A, FLA_Obj B)
{
    Check check = check_call(function);

    check_trans(&check, "trans", trans);
    A = check_pair(&check, entry, applied(trans, A), B);
    check_scalar(&check, "alpha", alpha, B);
    if (failed(&check))
        return check.error;
    return dispatch(&check, entry, &axpy_operation, &(Arguments){.alpha = scalar_value(alpha)},
                    (FLA_Obj[]){A, B});
}

/* Between op(the m by n array) and the part of A that starts at (i, j), in either direction. */
static FLA_Error add_with_array(const char *function, Intent on_object, FLA_Trans trans,
                                FLA_Obj alpha, dim_t m, dim_t n, void *buffer, dim_t rs, dim_t cs,
                                dim_t i, dim_t j, FLA_Obj A)
{
    Check check = check_call(function);
    Base base;

    check_trans(&check, "trans", trans);
    check_operand(&check, EXTERNAL, "A", A);
    if (failed(&check))
        return check.error;

    const FLA_Obj array =
        object_over(check_array(&check, A.base->datatype, m, n, buffer, rs, cs), &base);
    const Tile shape = tile_of(applied(trans, array));

    check_fits(&check, shape, i, j, "A", A);
    if (failed(&check))
        return check.error;
    A = part(A, i, j, shape.m, shape.n);
    return on_object == TO_WRITE ? call_axpy(function, EXTERNAL, trans, alpha, array, A)
                                 : call_axpy(function, EXTERNAL, trans, alpha, A, array);
}

FLA_Error FLA_Axpy(FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return call_axpy(__func__, FLAT, FLA_NO_TRANSPOSE, alpha, A, B);
}

FLA_Error FLASH_Axpy(FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return call_axpy(__func__, HIERARCHICAL, FLA_NO_TRANSPOSE, alpha, A, B);
}

FLA_Error FLA_Axpy_external(FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return call_axpy(__func__, EXTERNAL, FLA_NO_TRANSPOSE, alpha, A, B);
}

FLA_Error FLA_Axpy_external_gpu(FLA_Obj alpha, FLA_Obj A, void *A_gpu, FLA_Obj B, void *B_gpu)
{
    return call_axpy(__func__, EXTERNAL_GPU, FLA_NO_TRANSPOSE, alpha, ON_GPU(A, A_gpu),
                     ON_GPU(B, B_gpu));
}

FLA_Error FLA_Axpyt(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return call_axpy(__func__, FLAT, trans, alpha, A, B);
}

FLA_Error FLASH_Axpyt(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return call_axpy(__func__, HIERARCHICAL, trans, alpha, A, B);
}

FLA_Error FLA_Axpyt_external(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    return call_axpy(__func__, EXTERNAL, trans, alpha, A, B);
}

FLA_Error FLA_Axpy_buffer_to_object(FLA_Trans trans, FLA_Obj alpha, dim_t m, dim_t n, void *buffer,
                                    dim_t rs, dim_t cs, dim_t i, dim_t j, FLA_Obj A)
{
    return add_with_array(__func__, TO_WRITE, trans, alpha, m, n, buffer, rs, cs, i, j, A);
}

FLA_Error FLA_Axpy_object_to_buffer(FLA_Trans trans, FLA_Obj alpha, dim_t i, dim_t j, FLA_Obj A,
                                    dim_t m, dim_t n, void *buffer, dim_t rs, dim_t cs)
{
    return add_with_array(__func__, TO_READ, trans, alpha, m, n, buffer, rs, cs, i, j, A);
}
