/*
 * The small problem: G = S^H B S and H = S^H A S for the basis S, in double precision. After a
 * Rayleigh-Ritz step they follow from the old ones with no pass over S, so their errors build up.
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
    double peak_norm;  /* since all was last measured: the error in H is about this times E */
    bool is_rough;     /* the small values have lost digits to the large ones */
    dim_t *swaps;      /* the column that each was exchanged with for the last solve */
} RayleighRitz;

/* Free it even if the check has failed. */
RayleighRitz rayleigh_ritz_create(Check *check, FLA_Datatype type, dim_t capacity);
void rayleigh_ritz_free(RayleighRitz *ritz);

/*
 * For `count` columns W that follow `old` others: where to put S^H [B W, A W], and then the call
 * that takes it in.
 */
Tile rayleigh_ritz_new_columns(const RayleighRitz *ritz, dim_t old, dim_t count);
void rayleigh_ritz_extend(Check *check, RayleighRitz *ritz, dim_t old, dim_t count);

/* The largest element of G - I, and the bound on the error in G from column `first` on. */
double rayleigh_ritz_skew(const RayleighRitz *ritz);
double rayleigh_ritz_drift(const RayleighRitz *ritz, dim_t first);

/*
 * False if the columns after the `old` orthonormal ones are independent enough for a step that must
 * get below `residual`. If not, S C is a better set, for the C that this gives; it drops more at
 * each later attempt.
 */
bool find_orthonormalizer(Check *check, RayleighRitz *ritz, dim_t old, double residual,
                          unsigned attempt, Tile *C);

/* Where X lies in the basis, and which of its vectors still need a search direction. */
typedef struct Step {
    dim_t x_first, x_count, first_active;
    double finest;   /* the size of an eigenvalue that the smallest rows of A would give */
    double residual; /* that it must get below; infinite if there is none to go by */
    bool is_last;    /* so no later one will make up for its errors */
} Step;

/*
 * Gives the C for which S C = [P X] is orthonormal, X holds the lowest Ritz vectors, and P spans
 * the moves of the active ones. The projection is then that of [P X]. False if G is not definite.
 */
bool rayleigh_ritz(Check *check, RayleighRitz *ritz, Step step, Tile *C);

#endif
