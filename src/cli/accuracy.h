/*
 * Estimates of a result's residual and condition. They take a few passes over the matrices, and
 * copy none. The residual's products call the BLAS directly, so a fault in the queue or a device
 * cannot affect them.
 */
#ifndef TRIFLAME_CLI_ACCURACY_H
#define TRIFLAME_CLI_ACCURACY_H

#include "cli/structure.h"

/*
 * A sketch of A is W A, for a fixed W of a few random rows. It has about the Frobenius norm of A,
 * and can be taken before A is overwritten. Its exponent is kept apart, so it never overflows.
 */
typedef struct Sketch {
    FLA_Obj rows;    /* the largest element is near 1, unless all are zero */
    double exponent; /* W A is 2 to this power times those; -infinity if they are zero */
} Sketch;

/* A may be a transposed or conjugated view. */
Sketch sketch(Check *check, FLA_Obj A);
Sketch sketch_of_identity(Check *check, FLA_Datatype type, dim_t n);

/* Estimates |A X - B| / (|A| |X|) in the Frobenius norm, up to 1, and frees both sketches. */
double residual(Check *check, Sketch of_a, FLA_Obj X, Sketch of_b);

/* The same for least squares, whose residual is R: |A X + R - B| / (|A| |X| + |R|). */
double residual_beside(Check *check, Sketch of_a, FLA_Obj X, FLA_Obj R, Sketch of_b);

/* The logarithm to base 2 of the 1-norm of a finite matrix, even if that norm overflows. */
double log_of_norm(Check *check, FLA_Obj A);

/* The condition number that has this logarithm, up to 1e308. */
double condition_from_log(double logarithm);

/* The library's estimate of the 1-norm condition, given log_of_norm. A holds any factors. */
double estimate_condition(Check *check, Structure structure, FLA_Obj A, double log_norm);

#endif
