#include "utilities/structure.h"

#include "base/elements.h"
#include "base/leaves.h"
#include "lapack/lapack.h"

static FLA_Error set(Check check, Band band, FLA_Obj alpha, FLA_Obj A)
{
    check_stored(&check, "A", A);
    check_scalar(&check, "alpha", alpha, A);
    if (!failed(&check))
        fill_object(band, scalar_value(alpha), A);
    return check.error;
}

FLA_Error FLA_Set(FLA_Obj alpha, FLA_Obj A)
{
    return set(check_call(__func__), everything, alpha, A);
}

FLA_Error FLASH_Set(FLA_Obj alpha, FLA_Obj A)
{
    return set(check_call(__func__), everything, alpha, A);
}

FLA_Error FLA_Set_diag(FLA_Obj alpha, FLA_Obj A)
{
    return set(check_call(__func__), main_diagonal, alpha, A);
}

FLA_Error FLA_Setr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A)
{
    Check check = check_call(__func__);

    check_uplo(&check, uplo);
    return set(check, triangle(uplo, FLA_ZERO_DIAG), alpha, A);
}

FLA_Error FLA_Set_to_identity(FLA_Obj A)
{
    Check check = check_call(__func__);

    check_stored(&check, "A", A);
    if (failed(&check))
        return check.error;
    fill_object(everything, zero, A);
    fill_object(main_diagonal, one, A);
    return FLA_SUCCESS;
}

void triangularize(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    fill_object(triangle(other_uplo(uplo), FLA_ZERO_DIAG), zero, A);
    if (diag != FLA_NONUNIT_DIAG)
        fill_object(main_diagonal, diag == FLA_UNIT_DIAG ? one : zero, A);
}

static FLA_Error check_and_triangularize(const char *function, FLA_Uplo uplo, FLA_Diag diag,
                                         FLA_Obj A)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_any_diag(&check, diag);
    check_matrix(&check, "A", A);
    if (!failed(&check))
        triangularize(uplo, diag, A);
    return check.error;
}

FLA_Error FLA_Triangularize(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    return check_and_triangularize(__func__, uplo, diag, A);
}

FLA_Error FLASH_Triangularize(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    return check_and_triangularize(__func__, uplo, diag, A);
}

typedef struct DiagonalChange {
    Scalar (*change)(Scalar x, Scalar argument);
    Scalar argument;
} DiagonalChange;

static void change_in_leaf(Tile leaf, dim_t i, dim_t j, void *context)
{
    const DiagonalChange *how = context;

    for (dim_t k = max_dim(i, j); k < min_dim(i + leaf.m, j + leaf.n); k++)
        tile_put(leaf, k - i, k - j, how->change(tile_get(leaf, k - i, k - j), how->argument));
}

void change_diagonal(Scalar (*change)(Scalar x, Scalar argument), Scalar argument, FLA_Obj A)
{
    await_object(A, TO_WRITE);
    for_each_leaf(A, change_in_leaf, &(DiagonalChange){change, argument});
}

FLA_Error FLA_Add_to_diag(const void *value, FLA_Obj A)
{
    Check check = check_call(__func__);

    check_pointer(&check, "value", value);
    check_matrix(&check, "A", A);
    if (failed(&check))
        return check.error;

    const Tile number = tile_packed(A.base->datatype, 1, 1, (void *)value);

    await_tile(number, TO_READ);
    change_diagonal(scalar_sum, tile_get(number, 0, 0), A);
    return FLA_SUCCESS;
}

static FLA_Error shift_diagonal(const char *function, FLA_Conj conj, FLA_Obj sigma, FLA_Obj A)
{
    Check check = check_call(function);

    check_conj(&check, conj);
    check_matrix(&check, "A", A);
    check_scalar(&check, "sigma", sigma, A);
    if (!failed(&check))
        change_diagonal(scalar_sum, conjugate_if(conj == FLA_CONJUGATE, scalar_value(sigma)), A);
    return check.error;
}

FLA_Error FLA_Shift_diag(FLA_Conj conj, FLA_Obj sigma, FLA_Obj A)
{
    return shift_diagonal(__func__, conj, sigma, A);
}

FLA_Error FLASH_Obj_shift_diagonal(FLA_Conj conj, FLA_Obj sigma, FLA_Obj A)
{
    return shift_diagonal(__func__, conj, sigma, A);
}

void check_mirrorable(Check *check, FLA_Uplo uplo, FLA_Obj A)
{
    check_uplo(check, uplo);
    check_matrix(check, "A", A);
    check_square(check, "A", A);
}

typedef struct Mirroring {
    Band band;
    FLA_Obj source;
} Mirroring;

/* The blocks of the source may be cut differently, so each column is fetched by its place. */
static void mirror_into_leaf(Tile leaf, dim_t top, dim_t left, void *context)
{
    const Mirroring *how = context;

    for (dim_t j = 0; j < leaf.n; j++) {
        const RowRange range = rows_in_band(band_from(how->band, top, left), j, 0, leaf.m);

        if (range.first < range.end)
            copy_object_to_tile(top + range.first, left + j, how->source,
                                tile_part(leaf, range.first, j, range.end - range.first, 1));
    }
}

void mirror(Symmetry symmetry, FLA_Uplo uplo, FLA_Obj A)
{
    Mirroring how = {triangle(other_uplo(uplo), FLA_ZERO_DIAG),
                     symmetry == HERMITIAN ? adjoint(A) : transposed(A)};

    await_object(A, TO_WRITE);
    if (is_leaf(A))
        tile_copy(how.band, tile_of(how.source), tile_of(A));
    else
        for_each_leaf(A, mirror_into_leaf, &how);
}

static Scalar with_imaginary_part_of(Scalar x, Scalar other)
{
    return (Scalar){x.real, other.imag};
}

static void submit_mirror(Call *call, const Problem *problem)
{
    submit(call, &mirror_kernel, problem->arguments, problem->operands);
}

static const Operation mirror_operation = {OPERANDS(READ_WRITE), area_of_first, submit_mirror,
                                           .partitions_itself = true};

static FLA_Error call_mirror(const char *function, Symmetry symmetry, FLA_Uplo uplo, FLA_Obj A)
{
    if (is_object(A) && is_on_device(A)) {
        Check check = check_square_operand(function, FLAT, uplo, A);

        return dispatch(&check, FLAT, &mirror_operation,
                        &(Arguments){.uplo = uplo, .symmetry = symmetry}, &A);
    }

    Check check = check_call(function);

    check_mirrorable(&check, uplo, A);
    if (failed(&check))
        return check.error;
    mirror(symmetry, uplo, A);
    if (symmetry == HERMITIAN && is_complex(A.base->datatype))
        change_diagonal(with_imaginary_part_of, zero, A);
    return FLA_SUCCESS;
}

FLA_Error FLA_Hermitianize(FLA_Uplo uplo, FLA_Obj A)
{
    return call_mirror(__func__, HERMITIAN, uplo, A);
}

FLA_Error FLASH_Hermitianize(FLA_Uplo uplo, FLA_Obj A)
{
    return call_mirror(__func__, HERMITIAN, uplo, A);
}

FLA_Error FLA_Symmetrize(FLA_Uplo uplo, FLA_Obj A)
{
    return call_mirror(__func__, SYMMETRIC, uplo, A);
}
