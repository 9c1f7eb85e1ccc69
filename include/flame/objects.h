/**
 * @file
 * Flat objects, and queries on any object.
 */
#ifndef TRIFLAME_FLAME_OBJECTS_H
#define TRIFLAME_FLAME_OBJECTS_H

#include "types.h"

/** Scalars that go with any datatype. */
extern FLA_Obj FLA_THREE, FLA_TWO, FLA_ONE, FLA_ONE_HALF, FLA_ZERO;
extern FLA_Obj FLA_MINUS_ONE_HALF, FLA_MINUS_ONE, FLA_MINUS_TWO, FLA_MINUS_THREE;

/**
 * An m by n matrix with uninitialised elements. Element (i, j) is at buffer[i * rs + j * cs];
 * rs = cs = 0 means column-major.
 */
FLA_Error FLA_Obj_create(FLA_Datatype datatype, dim_t m, dim_t n, dim_t rs, dim_t cs, FLA_Obj *A);

/** A shape and a datatype, to which FLA_Obj_attach_buffer then gives the caller's array. */
FLA_Error FLA_Obj_create_without_buffer(FLA_Datatype datatype, dim_t m, dim_t n, FLA_Obj *A);
FLA_Error FLA_Obj_attach_buffer(void *buffer, dim_t rs, dim_t cs, FLA_Obj *A);

/**
 * Gives a flat A a new buffer, as FLA_Obj_create would; and passes its buffer to free, but keeps A.
 * Like attaching, the first does not free a buffer that A has already.
 */
FLA_Error FLA_Obj_create_buffer(dim_t rs, dim_t cs, FLA_Obj *A);
FLA_Error FLA_Obj_free_buffer(FLA_Obj *A);

/** A new matrix with the datatype and shape of op(old): uninitialised, or with its elements. */
FLA_Error FLA_Obj_create_conf_to(FLA_Trans trans, FLA_Obj old, FLA_Obj *A);
FLA_Error FLA_Obj_create_copy_of(FLA_Trans trans, FLA_Obj old, FLA_Obj *A);

/** Frees a matrix. The first also passes the buffer to free, even one that was attached. */
FLA_Error FLA_Obj_free(FLA_Obj *A);
FLA_Error FLA_Obj_free_without_buffer(FLA_Obj *A);

/** Copies op(the m by n array) into A, starting at A's element (i, j). */
FLA_Error FLA_Copy_buffer_to_object(FLA_Trans trans, dim_t m, dim_t n, void *buffer, dim_t rs,
                                    dim_t cs, dim_t i, dim_t j, FLA_Obj A);

/** Fills the m by n array with op(the part of A that starts at element (i, j)). */
FLA_Error FLA_Copy_object_to_buffer(FLA_Trans trans, dim_t i, dim_t j, FLA_Obj A, dim_t m, dim_t n,
                                    void *buffer, dim_t rs, dim_t cs);

/** The same two for a flat A, but they add alpha times what they would copy. */
FLA_Error FLA_Axpy_buffer_to_object(FLA_Trans trans, FLA_Obj alpha, dim_t m, dim_t n, void *buffer,
                                    dim_t rs, dim_t cs, dim_t i, dim_t j, FLA_Obj A);
FLA_Error FLA_Axpy_object_to_buffer(FLA_Trans trans, FLA_Obj alpha, dim_t i, dim_t j, FLA_Obj A,
                                    dim_t m, dim_t n, void *buffer, dim_t rs, dim_t cs);

/** The address of element (i, j) of an array. NULL on an error. */
void *FLA_Submatrix_at(FLA_Datatype datatype, void *buffer, dim_t i, dim_t j, dim_t rs, dim_t cs);

/** The value of a 1 by 1 object. The first gives the real part. */
void FLA_Obj_extract_real_scalar(FLA_Obj alpha, double *value);
void FLA_Obj_extract_complex_scalar(FLA_Obj alpha, dcomplex *value);

/**
 * Queries. On a hierarchical object, sizes, offsets and strides count blocks. On an uninitialised
 * object they report an error and answer 0, FALSE or NULL.
 */
FLA_Datatype FLA_Obj_datatype(FLA_Obj A);
FLA_Datatype FLA_Obj_datatype_proj_to_real(FLA_Obj A);    /**< real, of the same precision */
FLA_Datatype FLA_Obj_datatype_proj_to_complex(FLA_Obj A); /**< complex, of the same precision */
FLA_Elemtype FLA_Obj_elemtype(FLA_Obj A);
dim_t FLA_Obj_datatype_size(FLA_Datatype datatype); /**< in bytes */
dim_t FLA_Obj_elem_size(FLA_Obj A);                 /**< in bytes; of an FLA_Obj, for blocks */

dim_t FLA_Obj_length(FLA_Obj A); /**< rows */
dim_t FLA_Obj_width(FLA_Obj A);  /**< columns */
dim_t FLA_Obj_min_dim(FLA_Obj A);
dim_t FLA_Obj_max_dim(FLA_Obj A);
dim_t FLA_Obj_vector_dim(FLA_Obj A); /**< the length of a row or a column */
dim_t FLA_Obj_vector_inc(FLA_Obj A); /**< the stride along it */
dim_t FLA_Obj_row_stride(FLA_Obj A);
dim_t FLA_Obj_col_stride(FLA_Obj A);
dim_t FLA_Obj_row_offset(FLA_Obj A); /**< of the view in the whole matrix, its base */
dim_t FLA_Obj_col_offset(FLA_Obj A);
dim_t FLA_Obj_base_length(FLA_Obj A);
dim_t FLA_Obj_base_width(FLA_Obj A);

/** A constant is all of the first four, and neither of the next two. */
FLA_Bool FLA_Obj_is_real(FLA_Obj A);
FLA_Bool FLA_Obj_is_complex(FLA_Obj A);
FLA_Bool FLA_Obj_is_single_precision(FLA_Obj A);
FLA_Bool FLA_Obj_is_double_precision(FLA_Obj A);
FLA_Bool FLA_Obj_is_floating_point(FLA_Obj A);
FLA_Bool FLA_Obj_is_int(FLA_Obj A);
FLA_Bool FLA_Obj_is_constant(FLA_Obj A);
FLA_Bool FLA_Obj_is_scalar(FLA_Obj A); /**< 1 by 1 */
FLA_Bool FLA_Obj_is_vector(FLA_Obj A); /**< one row or one column */
FLA_Bool FLA_Obj_has_zero_dim(FLA_Obj A);
FLA_Bool FLA_Obj_buffer_is_null(FLA_Obj A);
FLA_Bool FLA_Obj_is_conformal_to(FLA_Trans trans, FLA_Obj A, FLA_Obj B); /**< op(A) has B's shape */
FLA_Bool FLA_Obj_is(FLA_Obj A, FLA_Obj B);                               /**< views of one base */

/**
 * The first element of the view, or of its base. Inside a region these wait for the pending tasks
 * on those numbers, so that the caller may read and write them.
 */
void *FLA_Obj_buffer_at_view(FLA_Obj A);
void *FLA_Obj_base_buffer(FLA_Obj A);

/** FLA_Obj_buffer_at_view, except that a constant gives its value in the datatype asked for. */
void *FLA_Obj_buffer_as(FLA_Datatype datatype, FLA_Obj A);

#define FLA_INT_PTR(A)            ((int *)FLA_Obj_buffer_as(FLA_INT, A))
#define FLA_FLOAT_PTR(A)          ((float *)FLA_Obj_buffer_as(FLA_FLOAT, A))
#define FLA_DOUBLE_PTR(A)         ((double *)FLA_Obj_buffer_as(FLA_DOUBLE, A))
#define FLA_COMPLEX_PTR(A)        ((scomplex *)FLA_Obj_buffer_as(FLA_COMPLEX, A))
#define FLA_DOUBLE_COMPLEX_PTR(A) ((dcomplex *)FLA_Obj_buffer_as(FLA_DOUBLE_COMPLEX, A))

#endif
