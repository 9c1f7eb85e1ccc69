/**
 * @file
 * The vector and scalar steps that unblocked algorithms are written with.
 *
 * These take flat objects and run on the host, at once: inside a region they first wait for the
 * pending tasks on their operands. A name with _external is the same function. Datatypes, scalars
 * and vectors are as in operations.h. With beta = 0 the output is not read, and with alpha = 0 nor
 * are the inputs. conj(x) is x, conjugated if conj is FLA_CONJUGATE.
 */
#ifndef TRIFLAME_FLAME_VECTORS_H
#define TRIFLAME_FLAME_VECTORS_H

#include "types.h"

/** rho := x^T y. */
FLA_Error FLA_Dot(FLA_Obj x, FLA_Obj y, FLA_Obj rho);
FLA_Error FLA_Dot_external(FLA_Obj x, FLA_Obj y, FLA_Obj rho);

/** rho := conj(x)^T y. */
FLA_Error FLA_Dotc(FLA_Conj conj, FLA_Obj x, FLA_Obj y, FLA_Obj rho);
FLA_Error FLA_Dotc_external(FLA_Conj conj, FLA_Obj x, FLA_Obj y, FLA_Obj rho);

/** rho := alpha x^T y + beta rho. */
FLA_Error FLA_Dots(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta, FLA_Obj rho);
FLA_Error FLA_Dots_external(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta, FLA_Obj rho);

/** rho := alpha conj(x)^T y + beta rho. */
FLA_Error FLA_Dotcs(FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta, FLA_Obj rho);
FLA_Error FLA_Dotcs_external(FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj beta,
                             FLA_Obj rho);

/** y := alpha op(A) conj(x) + beta y. */
FLA_Error FLA_Gemvc(FLA_Trans trans, FLA_Conj conj, FLA_Obj alpha, FLA_Obj A, FLA_Obj x,
                    FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Gemvc_external(FLA_Trans trans, FLA_Conj conj, FLA_Obj alpha, FLA_Obj A, FLA_Obj x,
                             FLA_Obj beta, FLA_Obj y);

/** y := alpha A x + beta y, A Hermitian or symmetric, and stored in its uplo triangle. */
FLA_Error FLA_Hemv(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Hemv_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                            FLA_Obj y);
FLA_Error FLA_Symv(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Symv_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                            FLA_Obj y);

/** y := alpha op(A) x + beta y, A triangular. Here alone, y may be x. */
FLA_Error FLA_Trmvsx(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha, FLA_Obj A,
                     FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Trmvsx_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                              FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);

/** A := alpha x y^T + A. */
FLA_Error FLA_Ger(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);
FLA_Error FLA_Ger_external(FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);

/** A := alpha conj(x) conj(y)^T + A, each by its own argument. */
FLA_Error FLA_Gerc(FLA_Conj conjx, FLA_Conj conjy, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);
FLA_Error FLA_Gerc_external(FLA_Conj conjx, FLA_Conj conjy, FLA_Obj alpha, FLA_Obj x, FLA_Obj y,
                            FLA_Obj A);

/** A := alpha x x^T + A, in the uplo triangle. */
FLA_Error FLA_Syr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);
FLA_Error FLA_Syr_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);

/** A := alpha x x^H + A, in the uplo triangle, with alpha real. The diagonal becomes real. */
FLA_Error FLA_Her(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);
FLA_Error FLA_Her_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);

/** The same, with conj(x) for x. */
FLA_Error FLA_Herc(FLA_Uplo uplo, FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);
FLA_Error FLA_Herc_external(FLA_Uplo uplo, FLA_Conj conj, FLA_Obj alpha, FLA_Obj x, FLA_Obj A);

/** A := alpha (x y^T + y x^T) + A, in the uplo triangle. */
FLA_Error FLA_Syr2(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);
FLA_Error FLA_Syr2_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);

/** A := alpha x y^H + (alpha x y^H)^H + A, in the uplo triangle. The diagonal becomes real. */
FLA_Error FLA_Her2(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);
FLA_Error FLA_Her2_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A);

/**
 * The zero-based place of the first element with the largest |re| + |im|, or of the first NaN. It
 * goes to a 1 by 1 FLA_INT, and is 0 for an empty x.
 */
FLA_Error FLA_Amax(FLA_Obj x, FLA_Obj index);
FLA_Error FLA_Amax_external(FLA_Obj x, FLA_Obj index);

/**
 * The step of a Cholesky factorization: the real part of alpha becomes its square root. If it is
 * not positive, alpha is untouched and the result is FLA_FAILURE, which does not go to the handler.
 */
FLA_Error FLA_Sqrt(FLA_Obj alpha);

/** alpha := |alpha|^2. */
FLA_Error FLA_Absolute_square(FLA_Obj alpha);

/** Each element of the vector x becomes the reciprocal of that of conj(x). */
FLA_Error FLA_Invert(FLA_Conj conj, FLA_Obj x);

#endif
