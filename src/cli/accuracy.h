/*
 * How far to trust a result, for a few passes over the matrices and no copy of them. The products
 * go straight to the BLAS, so they share no fault with the queue or a device.
 */
#ifndef TRIFLAME_CLI_ACCURACY_H
#define TRIFLAME_CLI_ACCURACY_H

#include "cli/structure.h"

/*
 * A sketch of A is W A, for a fixed W of a few random rows. It has about the Frobenius norm of A,
 * and can be taken before A is overwritten. Views may carry flags.
 */
FLA_Obj sketch(Check *check, FLA_Obj A);
FLA_Obj sketch_of_identity(Check *check, FLA_Datatype type, dim_t n);

/* Estimates |A X - B| / (|A| |X|) in the Frobenius norm, and frees both sketches. */
double residual(Check *check, FLA_Obj A_sketch, FLA_Obj X, FLA_Obj B_sketch);

/* A lower bound on the 1-norm condition, given the 1-norm. For SPD, A holds the factor. */
double estimate_condition(Check *check, Structure structure, FLA_Obj A, double norm);

#endif
