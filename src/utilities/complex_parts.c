/* The real and the imaginary parts of a matrix. */
#include "base/elements.h"
#include "base/leaves.h"
#include "utilities/arguments.h"

typedef enum Part {
    REAL_PART,
    IMAGINARY_PART
} Part;

static void check_real_beside(Check *check, const char *name, FLA_Obj R, FLA_Obj A)
{
    if (!failed(check) && !is_constant(R) && R.base->datatype != real_type(A.base->datatype))
        refuse(check, FLA_INCONSISTENT_DATATYPES, "%s is %s, but the parts of A are %s", name,
               datatype_name(R.base->datatype), datatype_name(real_type(A.base->datatype)));
}

static void extract_from_tile(Tile A, Tile R, void *part)
{
    if (*(Part *)part == REAL_PART)
        tile_copy(everything, real_parts(A), R);
    else if (is_complex(A.type))
        tile_copy(everything, imaginary_parts(A), R);
    else
        tile_fill(everything, zero, R);
}

static void extract(const char *function, Part part, FLA_Obj A, FLA_Obj R)
{
    Check check = check_call(function);

    check_matrix(&check, "A", A);
    check_matrix(&check, "R", R);
    check_real_beside(&check, "R", R, A);
    if (failed(&check))
        return;
    A = aligned_with(A, R);
    check_same_shape(&check, "A", A, "R", R);
    if (!is_same_view(A, R))
        check_apart(&check, "A", A, "R", R);
    if (failed(&check) || (is_same_view(A, R) && part == REAL_PART))
        return;
    await_object(A, TO_READ);
    await_object(R, TO_WRITE);
    for_each_pair(A, R, extract_from_tile, &part);
}

void FLA_Obj_extract_real_part(FLA_Obj A, FLA_Obj R)
{
    extract(__func__, REAL_PART, A, R);
}

void FLA_Obj_extract_imag_part(FLA_Obj A, FLA_Obj R)
{
    extract(__func__, IMAGINARY_PART, A, R);
}

static void set_real_parts(Tile leaf, dim_t i, dim_t j, void *value)
{
    (void)i, (void)j;
    tile_fill(everything, *(Scalar *)value, real_parts(leaf));
}

static void set_imaginary_parts(Tile leaf, dim_t i, dim_t j, void *value)
{
    if (is_complex(leaf.type))
        set_real_parts(imaginary_parts(leaf), i, j, value);
}

static void set(const char *function, VisitLeaf *set_parts, FLA_Obj alpha, FLA_Obj A)
{
    Check check = check_call(function);

    check_matrix(&check, "A", A);
    check_scalar(&check, "alpha", alpha, A);
    check_real_beside(&check, "alpha", alpha, A);
    if (failed(&check))
        return;

    Scalar value = scalar_value(alpha);

    await_object(A, TO_WRITE);
    for_each_leaf(A, set_parts, &value);
}

void FLA_Obj_set_real_part(FLA_Obj alpha, FLA_Obj A)
{
    set(__func__, set_real_parts, alpha, A);
}

void FLA_Obj_set_imag_part(FLA_Obj alpha, FLA_Obj A)
{
    set(__func__, set_imaginary_parts, alpha, A);
}
