/* The preconditioner turns residuals into search directions. It approximates inv(A - shift B). */
#ifndef TRIFLAME_EIGEN_PRECONDITIONER_H
#define TRIFLAME_EIGEN_PRECONDITIONER_H

#include "eigen/factor.h"

typedef struct Preconditioner {
    FLA_Preconditioner kind; /* never AUTO */
    double shift;            /* below the eigenvalues of the scaled problem */
    Tile row_scales;         /* for Jacobi, which is fused into the pass that forms the residuals */
    Factor factor;           /* with Jacobi, at most the plan for a later factorization */
    double least_distance;   /* from the shift to an eigenvalue, for rounding not to matter */
    dim_t age;               /* in iterations */
    FLA_Operator callback;
    RowScaling scaling; /* applied around the callback, which works in the caller's unknowns */
} Preconditioner;

/*
 * Chooses one as the options ask, and builds it. `inverse` undoes the equilibration of A and B.
 * Free the preconditioner even if the check has failed.
 */
Preconditioner preconditioner_for(MemorySpace space, const FLA_Lobpcg_options *options,
                                  const Operator *A, const Operator *B, RowScaling inverse);

/* What the Ritz pairs say of the lower end of the spectrum. */
typedef struct Estimate {
    double lowest, residual; /* of the first pair */
    double spread;           /* up to the last */
    dim_t vectors;
} Estimate;

/*
 * Call it once in each iteration. Close eigenvalues separate slowly if the shift is far below them.
 * So a long run gets a new factor, with a shift just under them.
 */
void tighten_shift(MemorySpace space, Preconditioner *T, Estimate estimate);

/* Factors again at `distance` below `top`, or as much further below as a factor needs. */
void move_shift(MemorySpace space, Preconditioner *T, double top, double distance);

/* W := T W. It does nothing for Jacobi, which is applied as the residuals are formed. */
void precondition(Preconditioner *T, Staging staging, Tile W);

void preconditioner_free(MemorySpace space, Preconditioner *T);

#endif
