/**
 * @file
 * Creating flat matrices, and asking about any matrix.
 *
 * A flat matrix lies in one array. Element (i, j) is at `buffer[i * rs + j * cs]`, for any strides
 * that keep the elements apart. `rs = cs = 0` means column-major with no gaps.
 *
 * On a hierarchical object, the queries count sizes, offsets and strides in blocks. On an
 * uninitialised object they report an error, and answer 0, FALSE or NULL.
 */
#ifndef TRIFLAME_FLAME_OBJECTS_H
#define TRIFLAME_FLAME_OBJECTS_H

#include "types.h"

/** Scalars that go with any datatype. */
extern FLA_Obj FLA_THREE, FLA_TWO, FLA_ONE, FLA_ONE_HALF, FLA_ZERO;
extern FLA_Obj FLA_MINUS_ONE_HALF, FLA_MINUS_ONE, FLA_MINUS_TWO, FLA_MINUS_THREE;

/** Creates an m by n matrix with uninitialised elements. */
FLA_Error FLA_Obj_create(FLA_Datatype datatype, dim_t m, dim_t n, dim_t rs, dim_t cs, FLA_Obj *A);

/** Creates an m by n matrix with no elements, for an array that you then attach. */
FLA_Error FLA_Obj_create_without_buffer(FLA_Datatype datatype, dim_t m, dim_t n, FLA_Obj *A);

/** Makes your array the elements of A, with no copy. A buffer that A had before is not freed. */
FLA_Error FLA_Obj_attach_buffer(void *buffer, dim_t rs, dim_t cs, FLA_Obj *A);

/**
 * Allocates a buffer for a flat A, as FLA_Obj_create() would. A buffer that A had before is not
 * freed.
 */
FLA_Error FLA_Obj_create_buffer(dim_t rs, dim_t cs, FLA_Obj *A);

/** Passes the buffer of a flat A to `free`, but keeps the object. */
FLA_Error FLA_Obj_free_buffer(FLA_Obj *A);

/** Creates an uninitialised matrix with the datatype and shape of op(old), in host memory. */
FLA_Error FLA_Obj_create_conf_to(FLA_Trans trans, FLA_Obj old, FLA_Obj *A);

/** Creates a copy of op(old). */
FLA_Error FLA_Obj_create_copy_of(FLA_Trans trans, FLA_Obj old, FLA_Obj *A);

/**
 * Frees a matrix, and passes its buffer to `free`, **even a buffer that was attached**. It first
 * waits for the pending tasks on the matrix.
 */
FLA_Error FLA_Obj_free(FLA_Obj *A);

/**
 * Frees a matrix, but leaves its buffer to you. It first waits for the pending tasks on the matrix.
 */
FLA_Error FLA_Obj_free_without_buffer(FLA_Obj *A);

/** Copies op(M) into A, starting at A's element (i, j), where M is an m by n array. */
FLA_Error FLA_Copy_buffer_to_object(FLA_Trans trans, dim_t m, dim_t n, void *buffer, dim_t rs,
                                    dim_t cs, dim_t i, dim_t j, FLA_Obj A);

/** Fills an m by n array with op(P), where P is the part of A that starts at element (i, j). */
FLA_Error FLA_Copy_object_to_buffer(FLA_Trans trans, dim_t i, dim_t j, FLA_Obj A, dim_t m, dim_t n,
                                    void *buffer, dim_t rs, dim_t cs);

/** Adds alpha op(M) to a flat A, starting at A's element (i, j), where M is an m by n array. */
FLA_Error FLA_Axpy_buffer_to_object(FLA_Trans trans, FLA_Obj alpha, dim_t m, dim_t n, void *buffer,
                                    dim_t rs, dim_t cs, dim_t i, dim_t j, FLA_Obj A);

/** Adds alpha op(P) to an m by n array, where P is the part of a flat A that starts at (i, j). */
FLA_Error FLA_Axpy_object_to_buffer(FLA_Trans trans, FLA_Obj alpha, dim_t i, dim_t j, FLA_Obj A,
                                    dim_t m, dim_t n, void *buffer, dim_t rs, dim_t cs);

/** Returns the address of element (i, j) of an array, or NULL on an error. */
void *FLA_Submatrix_at(FLA_Datatype datatype, void *buffer, dim_t i, dim_t j, dim_t rs, dim_t cs);

/** Reads the real part of a 1 by 1 object. */
void FLA_Obj_extract_real_scalar(FLA_Obj alpha, double *value);

/** Reads a 1 by 1 object as a complex number. */
void FLA_Obj_extract_complex_scalar(FLA_Obj alpha, dcomplex *value);

/** Returns the datatype of A. */
FLA_Datatype FLA_Obj_datatype(FLA_Obj A);

/** Returns the real datatype of A's precision. */
FLA_Datatype FLA_Obj_datatype_proj_to_real(FLA_Obj A);

/** Returns the complex datatype of A's precision. */
FLA_Datatype FLA_Obj_datatype_proj_to_complex(FLA_Obj A);

/** Returns FLA_MATRIX if the elements of A are blocks, and FLA_SCALAR if they are numbers. */
FLA_Elemtype FLA_Obj_elemtype(FLA_Obj A);

/** Returns the bytes in one number of a datatype. */
dim_t FLA_Obj_datatype_size(FLA_Datatype datatype);

/** Returns the bytes in one element of A. For a block, that is the size of an FLA_Obj. */
dim_t FLA_Obj_elem_size(FLA_Obj A);

/** Returns the number of rows. */
dim_t FLA_Obj_length(FLA_Obj A);

/** Returns the number of columns. */
dim_t FLA_Obj_width(FLA_Obj A);

/** Returns the smaller, or the larger, of the two dimensions. */
dim_t FLA_Obj_min_dim(FLA_Obj A);
dim_t FLA_Obj_max_dim(FLA_Obj A);

/** Returns the length of a vector, which may be a row or a column. */
dim_t FLA_Obj_vector_dim(FLA_Obj A);

/** Returns the stride along a vector. */
dim_t FLA_Obj_vector_inc(FLA_Obj A);

/** Returns the distance from one row, or from one column, to the next. */
dim_t FLA_Obj_row_stride(FLA_Obj A);
dim_t FLA_Obj_col_stride(FLA_Obj A);

/**
 * Returns the row, or the column, at which a view starts in its base. The base is the whole matrix.
 */
dim_t FLA_Obj_row_offset(FLA_Obj A);
dim_t FLA_Obj_col_offset(FLA_Obj A);

/** Returns the rows, or the columns, of the whole matrix that A is a view of. */
dim_t FLA_Obj_base_length(FLA_Obj A);
dim_t FLA_Obj_base_width(FLA_Obj A);

/** Returns whether A's datatype is of the named kind. A constant is of all four kinds. */
FLA_Bool FLA_Obj_is_real(FLA_Obj A);
FLA_Bool FLA_Obj_is_complex(FLA_Obj A);
FLA_Bool FLA_Obj_is_single_precision(FLA_Obj A);
FLA_Bool FLA_Obj_is_double_precision(FLA_Obj A);

/** Returns whether A has one of the four floating-point datatypes. A constant does not. */
FLA_Bool FLA_Obj_is_floating_point(FLA_Obj A);

/** Returns whether A's datatype is FLA_INT. */
FLA_Bool FLA_Obj_is_int(FLA_Obj A);

/** Returns whether A is one of the constants, such as FLA_ONE. */
FLA_Bool FLA_Obj_is_constant(FLA_Obj A);

/** Returns whether A is 1 by 1. */
FLA_Bool FLA_Obj_is_scalar(FLA_Obj A);

/** Returns whether A is one row or one column. */
FLA_Bool FLA_Obj_is_vector(FLA_Obj A);

/** Returns whether A has no rows or no columns. */
FLA_Bool FLA_Obj_has_zero_dim(FLA_Obj A);

/** Returns whether A has no buffer. */
FLA_Bool FLA_Obj_buffer_is_null(FLA_Obj A);

/** Returns whether op(A) has the shape of B. */
FLA_Bool FLA_Obj_is_conformal_to(FLA_Trans trans, FLA_Obj A, FLA_Obj B);

/** Returns whether A and B are views of one matrix. */
FLA_Bool FLA_Obj_is(FLA_Obj A, FLA_Obj B);

/**
 * Returns the address of a view's first element.
 *
 * Inside a region, it first waits for the pending tasks on the view, so that you may read and write
 * it. For a resident object, the call counts as a write. For CUDA memory the address is the
 * device's, and for an OpenCL buffer it is NULL.
 */
void *FLA_Obj_buffer_at_view(FLA_Obj A);

/** Returns the address of the whole matrix that A is a view of. It waits for pending tasks too. */
void *FLA_Obj_base_buffer(FLA_Obj A);

/**
 * Returns what FLA_Obj_buffer_at_view() does, or for a constant its value in the given datatype.
 */
void *FLA_Obj_buffer_as(FLA_Datatype datatype, FLA_Obj A);

/** The first element of A, as a typed pointer. These wait as FLA_Obj_buffer_at_view() does. */
#define FLA_INT_PTR(A)            ((int *)FLA_Obj_buffer_as(FLA_INT, A))
#define FLA_FLOAT_PTR(A)          ((float *)FLA_Obj_buffer_as(FLA_FLOAT, A))
#define FLA_DOUBLE_PTR(A)         ((double *)FLA_Obj_buffer_as(FLA_DOUBLE, A))
#define FLA_COMPLEX_PTR(A)        ((scomplex *)FLA_Obj_buffer_as(FLA_COMPLEX, A))
#define FLA_DOUBLE_COMPLEX_PTR(A) ((dcomplex *)FLA_Obj_buffer_as(FLA_DOUBLE_COMPLEX, A))

#endif
