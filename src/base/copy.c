/* The public calls that move numbers between arrays, flat objects and hierarchies. */
#include "base/check.h"
#include "base/leaves.h"

/* Copies between all of `tile` and the part of A that starts at (i, j). */
static FLA_Error exchange(Check *check, Intent on_object, Tile tile, dim_t i, dim_t j,
                          const char *name, FLA_Obj A)
{
    check_fits(check, tile, i, j, name, A);
    if (failed(check))
        return check->error;
    if (on_object == TO_WRITE)
        copy_tile_to_object(tile, i, j, A);
    else
        copy_object_to_tile(i, j, A, tile);
    return FLA_SUCCESS;
}

static FLA_Error exchange_array(const char *function, Intent on_object, FLA_Trans trans, dim_t m,
                                dim_t n, void *buffer, dim_t rs, dim_t cs, dim_t i, dim_t j,
                                const char *name, FLA_Obj A)
{
    Check check = check_call(function);
    Base base;

    check_trans(&check, "trans", trans);
    check_stored(&check, name, A);
    if (failed(&check))
        return check.error;

    const Tile array = check_array(&check, A.base->datatype, m, n, buffer, rs, cs);

    return exchange(&check, on_object, tile_of(applied(trans, object_over(array, &base))), i, j,
                    name, A);
}

FLA_Error FLA_Copy_buffer_to_object(FLA_Trans trans, dim_t m, dim_t n, void *buffer, dim_t rs,
                                    dim_t cs, dim_t i, dim_t j, FLA_Obj A)
{
    return exchange_array(__func__, TO_WRITE, trans, m, n, buffer, rs, cs, i, j, "A", A);
}

FLA_Error FLA_Copy_object_to_buffer(FLA_Trans trans, dim_t i, dim_t j, FLA_Obj A, dim_t m, dim_t n,
                                    void *buffer, dim_t rs, dim_t cs)
{
    return exchange_array(__func__, TO_READ, trans, m, n, buffer, rs, cs, i, j, "A", A);
}

FLA_Error FLASH_Copy_buffer_to_hier(dim_t m, dim_t n, void *buffer, dim_t rs, dim_t cs, dim_t i,
                                    dim_t j, FLA_Obj H)
{
    return exchange_array(__func__, TO_WRITE, FLA_NO_TRANSPOSE, m, n, buffer, rs, cs, i, j, "H", H);
}

FLA_Error FLASH_Copy_hier_to_buffer(dim_t i, dim_t j, FLA_Obj H, dim_t m, dim_t n, void *buffer,
                                    dim_t rs, dim_t cs)
{
    return exchange_array(__func__, TO_READ, FLA_NO_TRANSPOSE, m, n, buffer, rs, cs, i, j, "H", H);
}

static FLA_Error exchange_flat(const char *function, Intent on_object, FLA_Obj F, dim_t i, dim_t j,
                               FLA_Obj H)
{
    Check check = check_call(function);

    check_stored(&check, "F", F);
    check_flat(&check, "F", F);
    check_stored(&check, "H", H);
    return failed(&check) ? check.error : exchange(&check, on_object, tile_of(F), i, j, "H", H);
}

FLA_Error FLASH_Copy_flat_to_hier(FLA_Obj F, dim_t i, dim_t j, FLA_Obj H)
{
    return exchange_flat(__func__, TO_WRITE, F, i, j, H);
}

FLA_Error FLASH_Copy_hier_to_flat(dim_t i, dim_t j, FLA_Obj H, FLA_Obj F)
{
    return exchange_flat(__func__, TO_READ, F, i, j, H);
}

FLA_Error FLASH_Obj_hierarchify(FLA_Obj F, FLA_Obj H)
{
    return exchange_flat(__func__, TO_WRITE, F, 0, 0, H);
}

FLA_Error FLASH_Obj_flatten(FLA_Obj H, FLA_Obj F)
{
    return exchange_flat(__func__, TO_READ, F, 0, 0, H);
}

static bool can_extract(const char *function, FLA_Obj alpha, const void *value)
{
    Check check = check_call(function);

    check_pointer(&check, "value", value);
    check_scalar(&check, "alpha", alpha, alpha);
    return value && !failed(&check);
}

void FLA_Obj_extract_real_scalar(FLA_Obj alpha, double *value)
{
    if (can_extract(__func__, alpha, value))
        *value = scalar_value(alpha).real;
}

void FLA_Obj_extract_complex_scalar(FLA_Obj alpha, dcomplex *value)
{
    if (can_extract(__func__, alpha, value))
        *value = scalar_value(alpha);
}
