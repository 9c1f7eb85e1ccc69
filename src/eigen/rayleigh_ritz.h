/*
 * The Rayleigh-Ritz problem: the Gram matrices G = S^H B S and H = S^H A S of the basis S, in
 * double precision. After a step they are updated with no pass over S, so their errors accumulate.
 */
#ifndef TRIFLAME_EIGEN_RAYLEIGH_RITZ_H
#define TRIFLAME_EIGEN_RAYLEIGH_RITZ_H

#include "base/check.h"

typedef struct RayleighRitz {
    dim_t size; /* the leading square that is in use */
    Tile G, H;
    Tile E;            /* the error in G lies between -E and E */
    Tile work;         /* twice as wide */
    Tile coefficients; /* in the basis's datatype */
    double *values;    /* the Ritz values, ascending */
    double norm;       /* the largest in magnitude */
    double peak_norm;  /* the largest since G and H were computed; H's error is this times E */
    bool is_rough;     /* the small values have lost digits to the large ones */
    dim_t *swaps;      /* the column that each was exchanged with for the last solve */
} RayleighRitz;

/* Free it even if the check has failed. */
RayleighRitz rayleigh_ritz_create(Check *check, FLA_Datatype type, dim_t capacity);
void rayleigh_ritz_free(RayleighRitz *ritz);

/*
 * To add `count` columns W after `old` others, store S^H [B W, A W] in the tile that the first
 * function returns, and then call the second.
 */
Tile rayleigh_ritz_new_columns(const RayleighRitz *ritz, dim_t old, dim_t count);
void rayleigh_ritz_extend(Check *check, RayleighRitz *ritz, dim_t old, dim_t count);

/* The largest element of G - I, and the bound on the error in G from column `first` on. */
double rayleigh_ritz_orthogonality(const RayleighRitz *ritz);
double rayleigh_ritz_gram_error(const RayleighRitz *ritz, dim_t first);

/*
 * Returns false if the columns after the `old` orthonormal ones are independent enough for a step
 * that must get below `residual`. Otherwise it gives a C for which S C is better conditioned. Each
 * later attempt drops more of the dependent columns.
 */
bool find_orthonormalizer(Check *check, RayleighRitz *ritz, dim_t old, double residual,
                          unsigned attempt, Tile *C);

/* Where X lies in the basis, and which of its vectors still need a search direction. */
typedef struct Step {
    dim_t x_first, x_count, first_active;
    double smallest_row; /* the size of an eigenvalue that the smallest rows of A would give */
    double residual;     /* the errors must stay below this; infinite if none is known */
    bool is_last;        /* no later step will correct this one's errors */
} Step;

/*
 * Gives the C for which S C = [P X] is orthonormal, X holds the lowest Ritz vectors, and P spans
 * the updates of the active ones. G and H become those of [P X]. Returns false if G is not
 * definite.
 */
bool rayleigh_ritz(Check *check, RayleighRitz *ritz, Step step, Tile *C);

/*
 * V := the eigenvectors of a Hermitian A, whose lower triangle is read and which is lost. Both are
 * column-major, in double precision. The values ascend.
 */
void jacobi_eigenpairs(Check *check, Tile A, Tile V, double values[]);

void swap_columns(Tile A, dim_t i, dim_t j);

#endif
