/**
 * @file
 * The vector and scalar steps that unblocked algorithms are written with.
 *
 * These calls take flat objects, and run on the host at once. Inside a region they first wait for
 * the pending tasks on their operands. A name with `_external` is the same function.
 *
 * Datatypes, scalars and vectors are as in operations.h. With beta = 0, the output is not read.
 * With alpha = 0, the inputs are not read. conj(x) is x, conjugated if `conj` is FLA_CONJUGATE.
 */
#ifndef TRIFLAME_FLAME_VECTORS_H
#define TRIFLAME_FLAME_VECTORS_H

#include "types.h"

/** Computes a dot product: `rho := x^T y`. */
FLA_Error FLA_Dot(FLA_Obj x, FLA_Obj y, FLA_Obj rho);
FLA_Error FLA_Dot_external(FLA_Obj x, FLA_Obj y, FLA_Obj rho);

/** Computes a dot product that may conjugate x: `rho := conj(x)^T y`. */
FLA_Error FLA_Dotc(FLA_Conj conj, FLA_Obj x, FLA_Obj y, FLA_Obj rho);
FLA_Error FLA_Dotc_external(FLA_Conj conj, FLA_Obj x, FLA_Obj y, FLA_Obj rho);

/** Adds a dot product to a scalar: `rho := alpha x^T y + beta rho`. */
FLA_Error FLA_Dots(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta, FLA_Obj rho);
FLA_Error FLA_Dots_external(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta, FLA_Obj rho);

/** Adds a dot product that may conjugate x: `rho := alpha conj(x)^T y + beta rho`. */
FLA_Error FLA_Dotcs(FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta, FLA_Obj rho);
FLA_Error FLA_Dotcs_external(FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta,
                             FLA_Obj rho);

/** Multiplies a vector, perhaps conjugated, by a matrix: `y := alpha op(A) conj(x) + beta y`. */
FLA_Error FLA_Gemvc(FLA_Trans trans, FLA_Conj conj, FLA_Obj alpha, FLA_Obj A, FLA_Obj x,
                    FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Gemvc_external(FLA_Trans trans, FLA_Conj conj, FLA_Obj alpha, FLA_Obj A, FLA_Obj x,
                             FLA_Obj beta, FLA_Obj y);

/**
 * Multiplies a vector by a Hermitian or symmetric matrix: `y := alpha A x + beta y`. Only the
 * `uplo` triangle of A is read.
 */
FLA_Error FLA_Hemv(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Hemv_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                            FLA_Obj y);
FLA_Error FLA_Symv(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Symv_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                            FLA_Obj y);

/** Adds a triangular product to a vector: `y := alpha op(A) x + beta y`. Here alone, y may be x. */
FLA_Error FLA_Trmvsx(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha, FLA_Obj A,
                     FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Trmvsx_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                              FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);

/** Adds an outer product: `A := alpha x y^T + A`. */
FLA_Error FLA_Ger(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);
FLA_Error FLA_Ger_external(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);

/** Adds an outer product that may conjugate either vector: `A := alpha conj(x) conj(y)^T + A`. */
FLA_Error FLA_Gerc(FLA_Conj conjx, FLA_Conj conjy, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);
FLA_Error FLA_Gerc_external(FLA_Conj conjx, FLA_Conj conjy, FLA_Obj alpha, FLA_Obj x, FLA_Obj y,
                            FLA_Obj A);

/** Adds a symmetric outer product to the `uplo` triangle: `A := alpha x x^T + A`. */
FLA_Error FLA_Syr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);
FLA_Error FLA_Syr_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);

/**
 * Adds a Hermitian outer product to the `uplo` triangle: `A := alpha x x^H + A`. alpha is real, and
 * the diagonal becomes real.
 */
FLA_Error FLA_Her(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);
FLA_Error FLA_Her_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);

/** Adds a Hermitian outer product as FLA_Her() does, with conj(x) for x. */
FLA_Error FLA_Herc(FLA_Uplo uplo, FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);
FLA_Error FLA_Herc_external(FLA_Uplo uplo, FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);

/** Adds two outer products to the `uplo` triangle: `A := alpha (x y^T + y x^T) + A`. */
FLA_Error FLA_Syr2(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);
FLA_Error FLA_Syr2_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);

/**
 * Adds two outer products to the `uplo` triangle: `A := alpha x y^H + (alpha x y^H)^H + A`. The
 * diagonal becomes real.
 */
FLA_Error FLA_Her2(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);
FLA_Error FLA_Her2_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);

/**
 * Finds the first element with the largest `|re| + |im|`, or the first NaN.
 *
 * Its zero-based place goes to `index`, a 1 by 1 FLA_INT. An empty x gives 0.
 */
FLA_Error FLA_Amax(FLA_Obj x, FLA_Obj index);
FLA_Error FLA_Amax_external(FLA_Obj x, FLA_Obj index);

/**
 * Replaces the real part of alpha by its square root, as a step of Cholesky does.
 *
 * If that part is not positive, alpha is untouched. The call then returns FLA_FAILURE, which does
 * not go to the handler.
 */
FLA_Error FLA_Sqrt(FLA_Obj alpha);

/** Squares the modulus of a scalar: `alpha := |alpha|^2`. */
FLA_Error FLA_Absolute_square(FLA_Obj alpha);

/** Replaces each element of the vector x by the reciprocal of that of conj(x). */
FLA_Error FLA_Invert(FLA_Conj conj, FLA_Obj x);

#endif
