/* Functions of one number. */
#include "base/elements.h"
#include "base/leaves.h"
#include "utilities/arguments.h"

FLA_Error FLA_Sqrt(FLA_Obj alpha)
{
    Check check = check_call(__func__);

    check_result(&check, "alpha", alpha, alpha);
    if (failed(&check))
        return check.error;

    const Scalar x = scalar_value(alpha);

    if (isnan(x.real) || x.real <= 0)
        return FLA_FAILURE;
    fill_object(everything, (Scalar){sqrt(x.real), x.imag}, alpha);
    return FLA_SUCCESS;
}

FLA_Error FLA_Absolute_square(FLA_Obj alpha)
{
    Check check = check_call(__func__);

    check_result(&check, "alpha", alpha, alpha);
    if (failed(&check))
        return check.error;

    const Scalar x = scalar_value(alpha);

    fill_object(everything, (Scalar){x.real * x.real + x.imag * x.imag, 0}, alpha);
    return FLA_SUCCESS;
}

FLA_Error FLA_Invert(FLA_Conj conj, FLA_Obj x)
{
    Check check = check_call(__func__);

    check_conj(&check, conj);
    check_matrix(&check, "x", x);
    check_flat(&check, "x", x);
    check_vector(&check, "x", x);
    if (failed(&check))
        return check.error;

    const Tile column = tile_of(as_column(x));

    await_object(x, TO_WRITE);
    for (dim_t i = 0; i < column.m; i++)
        tile_put(column, i, 0,
                 reciprocal(conjugate_if(conj == FLA_CONJUGATE, tile_get(column, i, 0))));
    return FLA_SUCCESS;
}
