/* Whether a Ritz pair has converged. */
#ifndef TRIFLAME_EIGEN_CONVERGENCE_H
#define TRIFLAME_EIGEN_CONVERGENCE_H

#include "eigen/basis.h"

/* In the units of the scaled problem. */
typedef struct Tolerance {
    double relative, absolute;
    double visibility;           /* at most 1: the factor by which B may shrink a missed mode */
    bool is_preconditioner_weak; /* there is no preconditioner, or only a diagonal one */
    double gain;                 /* the most by which it may have widened the gaps */
    double shift;                /* of an exact factor, or else minus infinity */
    dim_t factored_at;           /* the last iteration before that factor, or else 0 */
    double null_bound;           /* a gap is known to lie above the values of smaller modulus */
} Tolerance;

/* What the convergence test remembers of one pair between iterations. It starts as zeros. */
typedef struct Progress {
    bool has_value;
    double value; /* in the last iteration */

    /* The other fields are valid while the residual is small enough to be near the floor. */
    bool is_low;
    dim_t last_gain;  /* the iteration at which the present wait began */
    dim_t idle_waits; /* the waits in a row that have ended with no progress */
    double best;      /* the residual when it last halved */
    double average;   /* of the latest values */
    double span;      /* how many of them */
    double lowest;    /* of the averages at the start of each wait */
    double rise;      /* the largest rise of the value in one iteration */
    double error;     /* the average rounding error of a value that its residual does not resolve */
    dim_t samples;    /* in that average */
    bool is_isolated; /* there is a gap between this value and the higher ones */
    bool has_shown_gap;    /* in a way that later iterations cannot overturn */
    bool was_inverted;     /* by a step of inverse iteration */
    dim_t vain_inversions; /* those steps that left the value blurred by rounding */

    /* These are 0 until the floor is first computed. `measured_at` is the residual at that time. */
    double size, floor, least_fall, measured_at;
} Progress;

FLA_Convergence test_convergence(const Basis *basis, dim_t j, Tolerance tolerance, dim_t iteration,
                                 Progress *progress);

/* A rough guess at the residual with which the pair will converge, for planning. */
double likely_goal(const Basis *basis, Pair pair, Tolerance tolerance);

/* Whether the unconverged pair j has settled at its floor, even under inverse iteration. */
bool lacks_only_a_gap(const Basis *basis, dim_t j, const Progress *progress);

/* Whether all the Ritz values are zero to rounding, for a pair whose terms have this size. */
bool may_be_null_space(const Basis *basis, double size);

/*
 * Looks for a gap above such values. Returns the bound under which they count as zero, or 0 if it
 * finds none. T must be an exact inverse, and is factored again. X must then be evaluated again.
 */
double confirm_null_space(Basis *basis, Preconditioner *T, double size);

/* The lowest light mode with a large rounding error that a run has met. All zeros means none. */
typedef struct RoughMode {
    double value, error;
} RoughMode;

/* Call it after each basis_evaluate. */
void track_rough_mode(const Basis *basis, RoughMode *rough);

/* Whether the rough mode may be pair j or lie below it, with an error that matters to that pair. */
bool is_in_doubt(const Basis *basis, dim_t j, RoughMode rough);

#endif
