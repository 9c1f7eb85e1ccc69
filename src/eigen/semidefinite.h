/*
 * A singular B is replaced by the definite M = B + tau A, for a small tau > 0. The eigenvectors
 * stay as they are, and an eigenvalue lambda becomes nu = lambda / (1 + tau lambda). That keeps
 * their order, and puts the infinite ones at 1 / tau. The residuals keep their directions too, so
 * the iteration converges as it would with B.
 */
#ifndef TRIFLAME_EIGEN_SEMIDEFINITE_H
#define TRIFLAME_EIGEN_SEMIDEFINITE_H

#include "eigen/basis.h"
#include "eigen/definite.h"

/* A or B as the caller gave it. */
typedef struct Term {
    FLA_Operator given;
    Tile mirror;
} Term;

/* What M is made of. It starts as zeros, and must stay in place while the basis is in use. */
typedef struct Regularization {
    double tau; /* if it is set beforehand, no larger one is tried */
    Sparse *sum;

    /* If A or B is a callback, so is M. */
    MemorySpace space;
    Term A, B;
    Tile scratch;
} Regularization;

/*
 * Puts M in the place of the basis's singular B, and tells how definite it is. Refuses a problem
 * that does not have the wanted pairs, where `shape` is that of their vectors.
 */
Definiteness regularize(Regularization *R, Basis *basis, MemorySpace home, Tile shape,
                        const FLA_Lobpcg_options *options);

/*
 * Call it after the run. Refuses infinite values. If the last value came so near 1 / tau that it
 * lost digits, this returns a smaller tau for another run. Otherwise it returns 0.
 */
double review_regularization(const Basis *basis, const FLA_Lobpcg_result *result);

void regularization_free(const Regularization *R);

#endif
