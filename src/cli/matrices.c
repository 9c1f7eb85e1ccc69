#include "cli/matrices.h"

#include "base/elements.h"
#include "base/leaves.h"
#include "io/dense.h"

void discard(FLA_Obj *A)
{
    if (is_object(*A))
        FLA_Obj_free(A);
}

void promote(Check *check, FLA_Datatype type, FLA_Obj *A)
{
    if (failed(check) || A->base->datatype == type)
        return;

    const FLA_Obj copy = create_zeros(check, type, A->m, A->n);

    if (failed(check))
        return;

    copy_object(*A, copy);
    discard(A);
    *A = copy;
}

double measure(Check *check, FLA_Error (*norm)(FLA_Obj A, FLA_Obj norm), FLA_Obj A)
{
    if (failed(check))
        return 0;

    Number value = {.wide = {0, 0}};
    const Tile result = tile_packed(real_type(A.base->datatype), 1, 1, &value);
    Base base;

    keep(check, norm(unflagged(A), object_over(result, &base)));
    return tile_get(result, 0, 0).real;
}

/* The fewest digits that tell x from its neighbours. */
static int digits_for(FLA_Datatype type, double x)
{
    int digits = FLT_DIG;

    for (; digits < DBL_DECIMAL_DIG; digits++) {
        char text[32];

        snprintf(text, sizeof text, "%.*g", digits, x);
        if (is_single(type) ? strtof(text, NULL) == (float)x : strtod(text, NULL) == x)
            break;
    }
    return digits;
}

Mention mention(FLA_Obj A, dim_t i, dim_t j)
{
    const FLA_Datatype type = A.base->datatype;
    const Scalar x = tile_get(tile_of(A), i, j);
    char imag[32] = "";
    Mention shown;

    if (is_complex(type))
        snprintf(imag, sizeof imag, "%+.*gi", digits_for(type, x.imag), x.imag);
    snprintf(shown.text, sizeof shown.text, "(%lu, %lu) is %.*g%s", i + 1, j + 1,
             digits_for(type, x.real), x.real, imag);
    return shown;
}

bool find_nonfinite(FLA_Obj A, double norm, Mention *found)
{
    for (dim_t k = 0; !isfinite(norm) && k < A.m * A.n; k++) {
        const Scalar x = tile_get(tile_of(A), k % A.m, k / A.m);

        if (!isfinite(x.real) || !isfinite(x.imag)) {
            *found = mention(A, k % A.m, k / A.m);
            return true;
        }
    }
    return false;
}
