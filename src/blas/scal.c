/* Scal and Inv_scal, and their forms that conjugate alpha or keep to a triangle. */
#include "blas/elementwise.h"

/* By alpha and then by beta, for a factor that is too large to be one number. */
static void scale_operand(Call *call, const Problem *problem)
{
    scale(call, problem->arguments.alpha, problem->operands[0]);
    scale(call, problem->arguments.beta, problem->operands[0]);
}

static void scale_lower_triangle(Call *call, const Problem *problem)
{
    const FLA_Obj A = problem->operands[0];

    on_lower_triangle(call, (TriangleKernels){&scale_triangle_kernel, &scale_kernel},
                      problem->arguments.alpha, A, A);
}

static const Operation scal_operation = {OPERANDS(READ_WRITE), area_of_first,
                                         .algorithm = scale_operand};
static const Operation scalr_operation = {OPERANDS(READ_WRITE), area_of_first,
                                          .algorithm = scale_lower_triangle};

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

static FLA_Error call_scal(const char *function, Entry entry, bool inverse, FLA_Conj conj,
                           FLA_Obj alpha, FLA_Obj A)
{
    Check check = check_call(function);

    check_conj(&check, conj);
    check_operand(&check, entry, "A", A);
    check_scalar(&check, "alpha", alpha, A);
    if (failed(&check))
        return check.error;

    const Scalar value = conjugate_if(conj == FLA_CONJUGATE, scalar_value(alpha));

    if (inverse && is_zero(value))
        return refuse(&check, FLA_INVALID_VALUE, "alpha is 0, which has no inverse");

    const Arguments arguments = inverse ? reciprocal_factors(value, A.base->datatype)
                                        : (Arguments){.alpha = value, .beta = one};

    return dispatch(&check, entry, &scal_operation, &arguments, &A);
}

static FLA_Error call_scalr(const char *function, Entry entry, FLA_Uplo uplo, FLA_Obj alpha,
                            FLA_Obj A)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_operand(&check, entry, "A", A);
    check_square_blocks(&check, "A", A);
    check_scalar(&check, "alpha", alpha, A);
    if (failed(&check))
        return check.error;
    return dispatch(&check, entry, &scalr_operation, &(Arguments){.alpha = scalar_value(alpha)},
                    (FLA_Obj[]){as_lower(uplo, A)});
}

FLA_Error FLA_Scal(FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, FLAT, false, FLA_NO_CONJUGATE, alpha, A);
}

FLA_Error FLASH_Scal(FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, HIERARCHICAL, false, FLA_NO_CONJUGATE, alpha, A);
}

FLA_Error FLA_Scal_external(FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, EXTERNAL, false, FLA_NO_CONJUGATE, alpha, A);
}

FLA_Error FLA_Scal_external_gpu(FLA_Obj alpha, FLA_Obj A, void *A_gpu)
{
    return call_scal(__func__, EXTERNAL_GPU, false, FLA_NO_CONJUGATE, alpha, ON_GPU(A, A_gpu));
}

FLA_Error FLA_Scalc(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, FLAT, false, conj, alpha, A);
}

FLA_Error FLA_Scalc_external(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, EXTERNAL, false, conj, alpha, A);
}

FLA_Error FLA_Inv_scal(FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, FLAT, true, FLA_NO_CONJUGATE, alpha, A);
}

FLA_Error FLA_Inv_scal_external(FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, EXTERNAL, true, FLA_NO_CONJUGATE, alpha, A);
}

FLA_Error FLA_Inv_scalc(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, FLAT, true, conj, alpha, A);
}

FLA_Error FLA_Inv_scalc_external(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A)
{
    return call_scal(__func__, EXTERNAL, true, conj, alpha, A);
}

FLA_Error FLA_Scalr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A)
{
    return call_scalr(__func__, FLAT, uplo, alpha, A);
}

FLA_Error FLASH_Scalr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A)
{
    return call_scalr(__func__, HIERARCHICAL, uplo, alpha, A);
}

FLA_Error FLA_Scalr_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A)
{
    return call_scalr(__func__, EXTERNAL, uplo, alpha, A);
}

FLA_Error FLA_Scalr_external_gpu(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, void *A_gpu)
{
    return call_scalr(__func__, EXTERNAL_GPU, uplo, alpha, ON_GPU(A, A_gpu));
}
