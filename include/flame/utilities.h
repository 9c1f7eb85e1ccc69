/**
 * @file
 * Filling, measuring and printing matrices.
 *
 * These run on the host, at once: inside a region they first wait for the pending tasks on their
 * operands. They take objects of any depth, unless they say flat, so that a FLASH_ or _external
 * name is the same function as the FLA_ one.
 */
#ifndef TRIFLAME_FLAME_UTILITIES_H
#define TRIFLAME_FLAME_UTILITIES_H

#include <stdio.h>

#include "types.h"

/** Every element of A becomes alpha, or that of the identity. These also take FLA_INT. */
FLA_Error FLA_Set(FLA_Obj alpha, FLA_Obj A);
FLA_Error FLASH_Set(FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Set_to_identity(FLA_Obj A);

/** The same for the diagonal alone, and for the uplo triangle without the diagonal. */
FLA_Error FLA_Set_diag(FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Setr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A);

/** Every real or imaginary part of A becomes the real alpha. A real A has no imaginary parts to
 * set.
 */
void FLA_Obj_set_real_part(FLA_Obj alpha, FLA_Obj A);
void FLA_Obj_set_imag_part(FLA_Obj alpha, FLA_Obj A);

/** The real R := those parts of A. It has A's precision and shape, but vectors may differ in
 * orientation. */
void FLA_Obj_extract_real_part(FLA_Obj A, FLA_Obj R);
void FLA_Obj_extract_imag_part(FLA_Obj A, FLA_Obj R);

/** Exchanges the elements of A and B. Vectors may differ in orientation, and A may be B. */
FLA_Error FLA_Swap(FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Swap_external(FLA_Obj A, FLA_Obj B);

/** A := A^T, for a flat and square A; A := its conjugate; and A := -A. */
FLA_Error FLA_Transpose(FLA_Obj A);
FLA_Error FLA_Conjugate(FLA_Obj A);
FLA_Error FLA_Negate(FLA_Obj A);

/** Zeroes the other triangle. The diagonal stays, or becomes ones or zeros, as diag says. */
FLA_Error FLA_Triangularize(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);
FLA_Error FLASH_Triangularize(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);

/**
 * Mirrors the uplo triangle into the other. Hermitianize also makes the diagonal real. Unlike the
 * rest, these also take device memory, and then only queue their work.
 */
FLA_Error FLA_Hermitianize(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLASH_Hermitianize(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Symmetrize(FLA_Uplo uplo, FLA_Obj A);

/** A := A + value I, where value points to a number in A's datatype. */
FLA_Error FLA_Add_to_diag(const void *value, FLA_Obj A);

/** A := A + sigma I, with sigma conjugated if conj says so. */
FLA_Error FLA_Shift_diag(FLA_Conj conj, FLA_Obj sigma, FLA_Obj A);
FLA_Error FLASH_Obj_shift_diagonal(FLA_Conj conj, FLA_Obj sigma, FLA_Obj A);

/**
 * Real and imaginary parts uniform in [-1, 1]. Each generator takes its seed from the C library's
 * random sequence, so srand repeats a matrix, whatever its strides and blocks.
 */
FLA_Error FLA_Random_matrix(FLA_Obj A);
FLA_Error FLASH_Random_matrix(FLA_Obj A);

/**
 * A well-conditioned triangle: such numbers divided by the order, zeros in the other triangle, and
 * a real diagonal, uniform in [1, 2] if it is not unit or zero.
 */
FLA_Error FLA_Random_tri_matrix(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);

/** Such a non-unit triangle, mirrored to fill A. */
FLA_Error FLA_Random_herm_matrix(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Random_symm_matrix(FLA_Uplo uplo, FLA_Obj A);

/** The uplo triangle of R R^H, R such an upper triangle. A's other triangle is untouched. */
FLA_Error FLA_Random_spd_matrix(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLASH_Random_spd_matrix(FLA_Uplo uplo, FLA_Obj A);

/**
 * A norm goes to a 1 by 1 object, in A's datatype or its real one. It is NaN if any element is, and
 * overflows or underflows only if its true value does.
 */
FLA_Error FLA_Nrm2(FLA_Obj x, FLA_Obj norm); /**< of a vector */
FLA_Error FLA_Nrm2_external(FLA_Obj x, FLA_Obj norm);
FLA_Error FLA_Norm_frob(FLA_Obj A, FLA_Obj norm);
FLA_Error FLA_Max_abs_value(FLA_Obj A, FLA_Obj norm); /**< the largest modulus */

/**
 * The sum of a vector's magnitudes, the largest column sum, and the largest row sum. As in
 * libflame, a complex number counts as |re| + |im|.
 */
FLA_Error FLA_Asum(FLA_Obj x, FLA_Obj norm);
FLA_Error FLA_Asum_external(FLA_Obj x, FLA_Obj norm);
FLA_Error FLA_Norm1(FLA_Obj A, FLA_Obj norm);
FLA_Error FLASH_Norm1(FLA_Obj A, FLA_Obj norm);
FLA_Error FLA_Norm_inf(FLA_Obj A, FLA_Obj norm);

/**
 * The largest difference between real or imaginary parts. The blocks need not match. It is NaN if
 * any element is, or on an error.
 */
double FLA_Max_elemwise_diff(FLA_Obj A, FLA_Obj B);
double FLASH_Max_elemwise_diff(FLA_Obj A, FLA_Obj B);

/** Whether objects of one shape and datatype, or a scalar and a constant, hold equal numbers. */
FLA_Bool FLA_Obj_equals(FLA_Obj A, FLA_Obj B);

/**
 * Prints the header, the rows and the footer, a line each. format is a printf format for one
 * number, and a complex element is "real + imag"; or it takes both parts. As in libflame,
 * FLASH_Obj_show prints only the real parts of a hierarchical object if format takes one number.
 */
FLA_Error FLA_Obj_show(const char *header, FLA_Obj A, const char *format, const char *footer);
FLA_Error FLA_Obj_fshow(FILE *file, const char *header, FLA_Obj A, const char *format,
                        const char *footer);
FLA_Error FLASH_Obj_show(const char *header, FLA_Obj H, const char *format, const char *footer);

/**
 * The constant for a letter of either case: l r; l u; n u; and n t h c, where h is the conjugate
 * transpose and c only conjugates.
 */
void FLA_Param_map_char_to_flame_side(const char *letter, FLA_Side *out);
void FLA_Param_map_char_to_flame_uplo(const char *letter, FLA_Uplo *out);
void FLA_Param_map_char_to_flame_diag(const char *letter, FLA_Diag *out);
void FLA_Param_map_char_to_flame_trans(const char *letter, FLA_Trans *out);

/** The same for LAPACK's letters, among which c is the conjugate transpose, and h is none. */
void FLA_Param_map_netlib_to_flame_side(const char *letter, FLA_Side *out);
void FLA_Param_map_netlib_to_flame_uplo(const char *letter, FLA_Uplo *out);
void FLA_Param_map_netlib_to_flame_diag(const char *letter, FLA_Diag *out);
void FLA_Param_map_netlib_to_flame_trans(const char *letter, FLA_Trans *out);

#endif
