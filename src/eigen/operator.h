/* A or B as the iteration sees it: sparse or a callback, checked, and scaled to a norm near 1. */
#ifndef TRIFLAME_EIGEN_OPERATOR_H
#define TRIFLAME_EIGEN_OPERATOR_H

#include "eigen/row_scaling.h"

/* Column-major blocks of n rows, for the input and output of callbacks and triangular solves. */
typedef struct Staging {
    MemorySpace space;
    Tile in, out; /* `out` exists only with callbacks */
} Staging;

typedef struct Operator {
    const char *name;
    FLA_Operator given;  /* all zero for the identity */
    Staging staging;     /* which it does not own */
    double scale;        /* a power of four; negated for the A whose largest values are wanted */
    double norm;         /* the largest scaled row sum, or an estimate for a callback */
    double smallest_row; /* the smallest scaled row sum that is not zero */
    Tile mirror;         /* a sparse matrix's copy in the memory space */

    /* Once it is equilibrated, it stands for S M S. */
    RowScaling scaling; /* S, which it does not own */
    Sparse *copy;       /* of a sparse matrix, with S applied; `given` points to it */
} Operator;

static inline bool is_given(FLA_Operator M)
{
    return M.matrix || M.apply;
}

/*
 * Refuses an operator that is not finite or not Hermitian. A callback needs two columns of staging.
 * Free the result even if the check has failed.
 */
Operator operator_for(const char *name, FLA_Operator given, Staging staging);
void operator_free(const Operator *M);

/* The same for one that is made from checked ones, so that its entries need no check. */
Operator operator_derived(const char *name, FLA_Operator given, Staging staging);

/* M := S M S, with a new scale of the same sign. */
void operator_equilibrate(Operator *M, RowScaling S);

/* Y := scale M X, for row-major X and Y. */
void apply_operator(const Operator *M, Tile X, Tile Y);

/* out := M in, on `count` columns of the staging, for a callback M. The result must be finite. */
void call_back(const char *name, FLA_Operator M, Staging staging, dim_t count);

/* Y := S M S X without the scale, for a callback M and up to two columns in host memory. */
void call_from_host(const Operator *M, Tile X, Tile Y);

/* Element (i, i) of a scaled sparse matrix. Any other is taken for the identity. */
static inline double diagonal_at(const Operator *M, dim_t i)
{
    return M->given.matrix ? M->scale * sparse_at(M->given.matrix, i, i).real : 1;
}

/* The least point of Gershgorin's discs, for a scaled sparse matrix. No eigenvalue is smaller. */
double gershgorin_bound(const Operator *M);

/* The same for inv(D) M, where D is the diagonal of M, which is positive but in zero rows. */
double diagonal_dominance(const Sparse *M);

/* The largest row sum of a sparse M, once the same diagonal is scaled to 1 from both sides. */
double scaled_norm(const Operator *M);

/*
 * The norm of |M| |x|, or an estimate for a callback. The rounding errors of M x are proportional
 * to it. The result is at least |x| times the smallest nonzero row sum, since zero rows have no
 * scale.
 */
double absolute_product(const Operator *M, Tile x, double norm_of_x);

/*
 * The diagonal before M's scale is applied, to be freed with free. For a definite callback, each
 * element is usually right to within a factor of a few. NULL if the check has failed.
 */
double *diagonal_of(const Operator *M);

/* The ratio of the largest modulus to the smallest that is not zero, or 0 if all are zero. */
double spread_of(const double numbers[], dim_t count);

#endif
