/*
 * A change of unknowns, x = S y, for a B whose diagonal elements differ much in size.
 *
 * An unknown with a tiny mass hardly shows in a random vector, and its row hardly shows in the norm
 * of a residual. A run could then miss an eigenvector that lies on such unknowns. So the run solves
 * S A S y = lambda S B S y, whose rows are of one size. S holds powers of two, so it rounds
 * nothing.
 */
#ifndef TRIFLAME_EIGEN_EQUILIBRATION_H
#define TRIFLAME_EIGEN_EQUILIBRATION_H

#include "eigen/operator.h"

enum {
    /*
     * A diagonal needs no scaling if its largest element is at most this many times its smallest.
     */
    EVEN_SPREAD = 16
};

/* A struct of zeros is the identity. */
typedef struct Equilibration {
    RowScaling forward;        /* S */
    RowScaling inverse;        /* a multiple of inv(S) */
    RowScaling random;         /* gives each unknown an equal share of a random vector's mass */
    double lightest, heaviest; /* of the diagonal of S B S, with its scale; 0 if there is no B */
    bool is_partial; /* the datatype's range left some rows of S A S far larger than the rest */
} Equilibration;

/* Whether a sparse B needs equilibration. */
bool has_uneven_diagonal(const Sparse *B);

/*
 * Equilibrates A and B in place, for the lowest `pairs` pairs and a block of `vectors` vectors.
 * Free the result after the operators, even if the check has failed.
 */
Equilibration equilibrate_pencil(Operator *A, Operator *B, dim_t pairs, dim_t vectors);

/*
 * Scales the diagonal of M to about 1. That keeps the signs of its eigenvalues, but not their
 * sizes.
 */
Equilibration equilibrate_operator(Operator *M);

void equilibration_free(MemorySpace space, const Equilibration *equilibration);

#endif
