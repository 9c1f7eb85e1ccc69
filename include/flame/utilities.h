/**
 * @file
 * Filling, measuring and printing matrices.
 *
 * These calls run on the host, at once. Inside a region they first wait for the pending tasks on
 * their operands. They take objects of any depth, unless they say flat. So a `FLASH_` or
 * `_external` name is the same function as the `FLA_` one.
 *
 * A norm goes to a 1 by 1 object, in A's datatype or its real one. It is NaN if any element is, and
 * overflows or underflows only if its true value does.
 */
#ifndef TRIFLAME_FLAME_UTILITIES_H
#define TRIFLAME_FLAME_UTILITIES_H

#include <stdio.h>

#include "types.h"

/** Sets every element of A to alpha. A may be FLA_INT. */
FLA_Error FLA_Set(FLA_Obj alpha, FLA_Obj A);
FLA_Error FLASH_Set(FLA_Obj alpha, FLA_Obj A);

/** Sets A to the identity. A may be FLA_INT. */
FLA_Error FLA_Set_to_identity(FLA_Obj A);

/** Sets the diagonal of A to alpha. */
FLA_Error FLA_Set_diag(FLA_Obj alpha, FLA_Obj A);

/** Sets the `uplo` triangle of A to alpha, without the diagonal. */
FLA_Error FLA_Setr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A);

/**
 * Sets every real or imaginary part of A to the real alpha. A real A has no imaginary parts to set.
 */
void FLA_Obj_set_real_part(FLA_Obj alpha, FLA_Obj A);
void FLA_Obj_set_imag_part(FLA_Obj alpha, FLA_Obj A);

/**
 * Copies the real or imaginary parts of A into the real matrix R.
 *
 * R has A's precision and shape, but vectors may differ in orientation.
 */
void FLA_Obj_extract_real_part(FLA_Obj A, FLA_Obj R);
void FLA_Obj_extract_imag_part(FLA_Obj A, FLA_Obj R);

/** Exchanges the elements of A and B. Vectors may differ in orientation, and A may be B. */
FLA_Error FLA_Swap(FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Swap_external(FLA_Obj A, FLA_Obj B);

/** Transposes a flat, square A in place. */
FLA_Error FLA_Transpose(FLA_Obj A);

/** Conjugates every element of A. */
FLA_Error FLA_Conjugate(FLA_Obj A);

/** Negates every element of A. */
FLA_Error FLA_Negate(FLA_Obj A);

/**
 * Zeroes the triangle opposite `uplo`. The diagonal stays, or becomes ones or zeros, as `diag`
 * says.
 */
FLA_Error FLA_Triangularize(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);
FLA_Error FLASH_Triangularize(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);

/**
 * Mirrors the `uplo` triangle into the other. Hermitianize conjugates it, and makes the diagonal
 * real.
 *
 * Unlike the other utilities, these also take device memory, and then only queue their work.
 */
FLA_Error FLA_Hermitianize(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLASH_Hermitianize(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Symmetrize(FLA_Uplo uplo, FLA_Obj A);

/** Adds a number to the diagonal of A. `value` points to a number in A's datatype. */
FLA_Error FLA_Add_to_diag(const void *value, FLA_Obj A);

/** Adds sigma to the diagonal of A, conjugated if `conj` says so. */
FLA_Error FLA_Shift_diag(FLA_Conj conj, FLA_Obj sigma, FLA_Obj A);
FLA_Error FLASH_Obj_shift_diagonal(FLA_Conj conj, FLA_Obj sigma, FLA_Obj A);

/**
 * Fills A with random numbers, whose real and imaginary parts are uniform in [-1, 1].
 *
 * Each generator takes its seed from the C library's random sequence. So `srand` repeats a matrix,
 * whatever its strides and blocks.
 */
FLA_Error FLA_Random_matrix(FLA_Obj A);
FLA_Error FLASH_Random_matrix(FLA_Obj A);

/**
 * Fills A with a random, well-conditioned triangle, and zeros opposite.
 *
 * The elements are those of FLA_Random_matrix(), divided by the order. The diagonal is real, and
 * uniform in [1, 2] unless it is unit or zero.
 */
FLA_Error FLA_Random_tri_matrix(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);

/**
 * Fills A with a random Hermitian or symmetric matrix: a non-unit triangle from
 * FLA_Random_tri_matrix(), mirrored.
 */
FLA_Error FLA_Random_herm_matrix(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Random_symm_matrix(FLA_Uplo uplo, FLA_Obj A);

/**
 * Fills the `uplo` triangle of A with a random positive definite matrix. The other triangle is
 * untouched.
 *
 * The matrix is `R R^H`, for an upper triangle R from FLA_Random_tri_matrix().
 */
FLA_Error FLA_Random_spd_matrix(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLASH_Random_spd_matrix(FLA_Uplo uplo, FLA_Obj A);

/** Computes the 2-norm of a vector. */
FLA_Error FLA_Nrm2(FLA_Obj x, FLA_Obj norm);
FLA_Error FLA_Nrm2_external(FLA_Obj x, FLA_Obj norm);

/** Computes the Frobenius norm of a matrix. */
FLA_Error FLA_Norm_frob(FLA_Obj A, FLA_Obj norm);

/** Computes the largest modulus of an element. */
FLA_Error FLA_Max_abs_value(FLA_Obj A, FLA_Obj norm);

/**
 * Computes the sum of a vector's magnitudes. As in libflame, a complex number counts as `|re| +
 * |im|`.
 */
FLA_Error FLA_Asum(FLA_Obj x, FLA_Obj norm);
FLA_Error FLA_Asum_external(FLA_Obj x, FLA_Obj norm);

/** Computes the 1-norm: the largest column sum, with magnitudes as in FLA_Asum(). */
FLA_Error FLA_Norm1(FLA_Obj A, FLA_Obj norm);
FLA_Error FLASH_Norm1(FLA_Obj A, FLA_Obj norm);

/** Computes the infinity norm: the largest row sum, with magnitudes as in FLA_Asum(). */
FLA_Error FLA_Norm_inf(FLA_Obj A, FLA_Obj norm);

/**
 * Returns the largest difference between the real or imaginary parts of two matrices.
 *
 * Their blocks need not match. The result is NaN if any element is, or on an error.
 */
double FLA_Max_elemwise_diff(FLA_Obj A, FLA_Obj B);
double FLASH_Max_elemwise_diff(FLA_Obj A, FLA_Obj B);

/**
 * Returns whether two objects of one shape and datatype, or a scalar and a constant, hold equal
 * numbers.
 */
FLA_Bool FLA_Obj_equals(FLA_Obj A, FLA_Obj B);

/**
 * Prints the header, the rows of a matrix and the footer, on a line each.
 *
 * `format` is a printf format for one number, and a complex element is then printed as "real +
 * imag". A format with two conversions takes both parts. As in libflame, FLASH_Obj_show() needs
 * such a format to print the imaginary parts of a hierarchical object.
 */
FLA_Error FLA_Obj_show(const char *header, FLA_Obj A, const char *format, const char *footer);
FLA_Error FLA_Obj_fshow(FILE *file, const char *header, FLA_Obj A, const char *format,
                        const char *footer);
FLA_Error FLASH_Obj_show(const char *header, FLA_Obj H, const char *format, const char *footer);

/**
 * Converts a letter of either case to the constant for an option.
 *
 * The letters are l and r for a side, l and u for a triangle, and n and u for a diagonal. For
 * `trans` they are n, t, h and c, where h is the conjugate transpose and c only conjugates.
 */
void FLA_Param_map_char_to_flame_side(const char *letter, FLA_Side *out);
void FLA_Param_map_char_to_flame_uplo(const char *letter, FLA_Uplo *out);
void FLA_Param_map_char_to_flame_diag(const char *letter, FLA_Diag *out);
void FLA_Param_map_char_to_flame_trans(const char *letter, FLA_Trans *out);

/**
 * Converts one of LAPACK's letters to the constant for an option. Here c is the conjugate
 * transpose, and h is not accepted.
 */
void FLA_Param_map_netlib_to_flame_side(const char *letter, FLA_Side *out);
void FLA_Param_map_netlib_to_flame_uplo(const char *letter, FLA_Uplo *out);
void FLA_Param_map_netlib_to_flame_diag(const char *letter, FLA_Diag *out);
void FLA_Param_map_netlib_to_flame_trans(const char *letter, FLA_Trans *out);

#endif
