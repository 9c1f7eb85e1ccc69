/* The preconditioner turns residuals into search directions. It approximates inv(A - shift B). */
#ifndef TRIFLAME_EIGEN_PRECONDITIONER_H
#define TRIFLAME_EIGEN_PRECONDITIONER_H

#include "eigen/choice.h"
#include "eigen/polynomial.h"

enum {
    DEFAULT_MAX_ITERATIONS = 10000
};

static inline dim_t iteration_limit(const FLA_Lobpcg_options *options)
{
    return options->max_iterations ? options->max_iterations : DEFAULT_MAX_ITERATIONS;
}

typedef struct Preconditioner {
    FLA_Preconditioner kind; /* never AUTO */
    double shift;            /* below the eigenvalues of the scaled problem */
    double closest_shift;    /* that a factor has had */
    Tile row_scales;         /* for Jacobi, which is fused into the pass that forms the residuals */
    Polynomial polynomial;   /* which follows Jacobi if the choice is automatic */
    Factor factor;           /* with Jacobi, at most the plan for a later factorization */
    Bracket bracket;
    Choice choice;
    bool is_factor_due; /* it is to replace Jacobi in the next iteration */
    dim_t age;          /* of the factor, in iterations */
    FLA_Operator callback;
    RowScaling scaling; /* applied around the callback, which works in the caller's unknowns */
} Preconditioner;

/*
 * Chooses one as the options ask, and builds it. `inverse` undoes the equilibration of A and B.
 * Free the preconditioner even if the check has failed.
 */
Preconditioner preconditioner_for(MemorySpace space, const FLA_Lobpcg_options *options,
                                  const Operator *A, const Operator *B, RowScaling inverse,
                                  dim_t vectors);

/* What the Ritz pairs say of the lower end of the spectrum. */
typedef struct Estimate {
    double lowest, residual; /* of the first pair */
    double spread;           /* up to the last */
} Estimate;

/* Decides whether a factor is due. Call it before each iteration. */
void weigh_factor(Preconditioner *T, Standing standing);

/*
 * Call it at the start of each iteration. It makes a factor that is due. Close eigenvalues separate
 * slowly if the shift is far below them, so a long run also gets a new one just under them.
 */
void renew_factor(MemorySpace space, Preconditioner *T, Estimate estimate);

/* Factors again at `distance` below `top`, or as much further below as a factor needs. */
void move_shift(MemorySpace space, Preconditioner *T, double top, double distance);

/* W := T W. The first sweep of Jacobi is left out, since it is made as the residuals are formed. */
void precondition(Preconditioner *T, Staging staging, Tile W);

void preconditioner_free(MemorySpace space, Preconditioner *T);

#endif
