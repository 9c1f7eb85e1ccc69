/* A or B as the iteration sees it: sparse or a callback, checked, and scaled to a norm near 1. */
#ifndef TRIFLAME_LAPACK_LOBPCG_OPERATOR_H
#define TRIFLAME_LAPACK_LOBPCG_OPERATOR_H

#include "base/sparse.h"

typedef struct Operator {
    const char *name;
    FLA_Operator given; /* all zero for the identity */
    double scale;       /* a power of four; negated for the A whose largest values are wanted */
    double norm;        /* once scaled: the largest row sum, or for a callback an estimate */
    double finest;      /* the same for the smallest row that is not zero */
} Operator;

/* Two column-major matrices of n rows, for what a callback or a solve takes and gives. */
typedef struct Staging {
    Tile in, out;
} Staging;

static inline bool is_given(FLA_Operator M)
{
    return M.matrix || M.apply;
}

/* Refuses one that is not finite or not Hermitian. A callback needs two columns of staging. */
Operator operator_for(Check *check, const char *name, FLA_Operator given, Staging staging);

/* Y := scale M X, for row-major X and Y. */
void apply_operator(Check *check, const Operator *M, Staging staging, Tile X, Tile Y);

/* Y := M X, for column-major X and Y and a callback M, whose result must be finite. */
void call_back(Check *check, const char *name, FLA_Operator M, Tile X, Tile Y);

/* Element (i, i) of a scaled sparse matrix. Any other is taken for the identity. */
static inline double diagonal_at(const Operator *M, dim_t i)
{
    return M->given.matrix ? M->scale * sparse_at(M->given.matrix, i, i).real : 1;
}

/* The least point of Gershgorin's discs, for a scaled sparse matrix. No eigenvalue is smaller. */
double gershgorin_bound(const Operator *M);

/*
 * The norm of |M| |x|, with which the rounding errors of M x scale; for a callback, an estimate.
 * Rows of zeros have no scale of their own, so the finest row's is the least that this gives.
 */
double absolute_product(Check *check, const Operator *M, Staging staging, Tile x, double norm_of_x);

#endif
