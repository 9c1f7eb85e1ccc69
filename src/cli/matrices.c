#include "cli/matrices.h"

#include "base/elements.h"
#include "base/memory.h"

void free_matrix(FLA_Obj *A)
{
    if (is_object(*A))
        FLA_Obj_free(A);
}

FLA_Obj create_matrix(Check *check, FLA_Datatype type, dim_t m, dim_t n)
{
    FLA_Obj A = {0};

    check_memory(check, (double)m * (double)n * (double)type_size(type),
                 "a dense %lu by %lu matrix", m, n);
    if (!failed(check))
        keep(check, FLA_Obj_create(type, m, n, 0, 0, &A));
    return A;
}

void promote(Check *check, FLA_Datatype type, FLA_Obj *A)
{
    if (failed(check) || A->base->datatype == type)
        return;

    const FLA_Obj copy = create_matrix(check, type, A->m, A->n);

    if (failed(check))
        return;

    tile_copy(everything, tile_of(*A), tile_of(copy));
    free_matrix(A);
    *A = copy;
}

double norm_of(Check *check, FLA_Error (*norm)(FLA_Obj A, FLA_Obj norm), FLA_Obj A)
{
    if (failed(check))
        return 0;

    Number value = {.wide = {0, 0}};
    const Tile result = tile_packed(real_type(A.base->datatype), 1, 1, &value);
    Base base;

    keep(check, norm(unflagged(A), object_over(result, &base)));
    return tile_get(result, 0, 0).real;
}

/* The fewest digits that read back as x. */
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

EntryText describe_entry(FLA_Obj A, dim_t i, dim_t j)
{
    const FLA_Datatype type = A.base->datatype;
    const Scalar x = tile_get(tile_of(A), i, j);
    char imag[32] = "";
    EntryText shown;

    if (is_complex(type))
        snprintf(imag, sizeof imag, "%+.*gi", digits_for(type, x.imag), x.imag);
    snprintf(shown.text, sizeof shown.text, "(%lu, %lu) is %.*g%s", i + 1, j + 1,
             digits_for(type, x.real), x.real, imag);
    return shown;
}

Position find_nonzero(Tile A, FLA_Uplo uplo)
{
    const bool below = uplo == FLA_LOWER_TRIANGULAR;

    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = below ? j + 1 : 0; i < (below ? A.m : j); i++) {
            if (!is_zero(element(&A, i, j)))
                return (Position){i, j, true};
        }
    }
    return (Position){0};
}

void check_finite(Check *check, FLA_Obj A, FLA_Error code, const char *before, const char *after)
{
    /* The norm is much faster than the search, and a finite norm rules out such an entry. */
    const double norm = norm_of(check, FLA_Norm1, A);

    for (dim_t k = 0; !isfinite(norm) && k < A.m * A.n; k++) {
        const Scalar x = tile_get(tile_of(A), k % A.m, k / A.m);

        if (!isfinite(x.real) || !isfinite(x.imag)) {
            refuse(check, code, "%s %s%s", before, describe_entry(A, k % A.m, k / A.m).text, after);
            return;
        }
    }
}

FLA_File_format read_finite(Check *check, const char *path, const char *after, FLA_Obj *A)
{
    Check of_file = check_call(path);
    FLA_File_format format = FLA_FILE_MARKET;

    keep(&of_file, FLA_Obj_read_file_and_format(path, A, &format));
    check_finite(&of_file, *A, FLA_NOT_FINITE, "entry", after);
    keep(check, of_file.error);
    return format;
}
