/*
 * The basis of LOBPCG is stored as the columns of one row-major array:
 *
 *     | . . . P | X | W | B W | A W |
 *     0         m   2m
 *
 * X holds the m Ritz vectors, P the search directions, and W the preconditioned residuals. The
 * products with B and A follow their operand, and B's is left out if B is the identity. So each
 * pass reads adjacent columns. A X is computed anew in each iteration. For most sparse matrices
 * that costs less than updating it, and it gives the true residuals.
 */
#ifndef TRIFLAME_EIGEN_BASIS_H
#define TRIFLAME_EIGEN_BASIS_H

#include "eigen/equilibration.h"
#include "eigen/preconditioner.h"
#include "eigen/rayleigh_ritz.h"

/* Where X came from. */
typedef enum Origin {
    FROM_STEP,
    FROM_DENSE_SOLVE,
    FROM_INVERSE_ITERATION
} Origin;

typedef struct Basis {
    MemorySpace space; /* holds the array and the staging; the rest is on the host */
    Operator A, B;
    Equilibration equilibration;

    /* If the caller's B is singular, this B is that plus tau A. See semidefinite.h. */
    double tau;
    double *mass_norms; /* of the columns of the caller's B X, over tau, after m other numbers */

    /* The factor, at most 1, by which B's diagonal may shrink a missed mode in a residual. */
    double visibility;
    Tile given_products; /* B X and A X in the caller's unknowns, if B is equilibrated */

    /* Further passes of orthogonalization, for a B whose diagonal spans more than the precision. */
    unsigned extra_passes;
    Tile array;
    dim_t m, p;
    bool is_dense; /* the run starts with a dense solve */
    Origin origin;
    Staging staging;
    RayleighRitz ritz;
    Tile weights;  /* the Ritz values, 1 over the norms of their residuals, and two spare columns */
    double *norms; /* of the columns of X, B X and the residuals */
    double *given_norms; /* of the columns of B X and the residuals in the caller's unknowns */

    /* The smallest unconverged residual. Rayleigh-Ritz keeps its errors below this. */
    double least_residual;
    double conditioning; /* under 1 if B is ill-conditioned, even with its diagonal scaled to 1 */
    dim_t solve_limit;   /* the iteration limit for amplifying light modes, or 0 for none */
    Preconditioner *amplifier; /* an exact inverse that does so instead, or NULL */
    bool may_miss_modes;       /* the light modes could not be amplified */
    double amplification; /* what they gained in the random vectors, or 0 if there was no solve */
    unsigned long seed;
    dim_t random_columns; /* how many have been drawn */
} Basis;

/*
 * Checks the operators, and allocates a basis in the caller's memory space. It holds vectors of
 * that shape, and a few spare ones that speed up the last pairs. From the host, the basis may go to
 * a device instead. `is_singular` says that B is known to be so. Free it even if the check has
 * failed.
 */
Basis basis_create(MemorySpace home, FLA_Operator A, const FLA_Lobpcg_options *options, Tile shape,
                   bool is_singular);
void basis_free(Basis *basis);

/*
 * Changes the unknowns if B is badly scaled. Call it before basis_start, with the number of wanted
 * pairs. `conditioning` is the smallest eigenvalue of the diagonally scaled B over
 * `well_conditioned`.
 */
void basis_equilibrate(Basis *basis, dim_t pairs, double conditioning);

/* X := the first Ritz vectors in the caller's unknowns, orthonormal for the caller's B. */
void basis_deliver(Basis *basis, FLA_Obj X);

static inline dim_t start_width(FLA_Obj start)
{
    return start.base ? scalar_columns(start) : 0;
}

static inline Tile ritz_vectors(const Basis *basis)
{
    return tile_part(basis->array, 0, basis->m, basis->array.m, basis->m);
}

/* X := the best vectors in the span of its first `kept` columns and random ones; P := none. */
void basis_restart(Basis *basis, dim_t kept);

/* Starts in the same way from the user's guesses, which may be in any memory, or missing. */
void basis_start(Basis *basis, FLA_Obj start);

/* A Ritz pair of the scaled problem. */
typedef struct Pair {
    double value;
    double residual;                    /* |A x - value B x| / |B x| */
    double given_value, given_residual; /* the same with the caller's unknowns and B */
    double norm_of_x, norm_of_bx;
} Pair;

/* x^H B x for the caller's B, where x is a normalized vector with this Rayleigh quotient. */
double mass_share(const Basis *basis, double value);

/* Computes the residuals, after which the pairs can be read. */
void basis_evaluate(Basis *basis);
Pair basis_pair(const Basis *basis, dim_t j);

/* The Rayleigh quotient of vector j, from the products that basis_evaluate has left. */
double basis_quotient(const Basis *basis, dim_t j);

/*
 * The size of the terms that residual j is summed from, (|A| |x| + |value| |B| |x|) / |B x|. This
 * copies the vector to the host. The bound uses the norms of A and B instead, and costs nothing.
 */
double basis_term_size(const Basis *basis, dim_t j);
double basis_term_bound(const Basis *basis, Pair pair);

/*
 * Runs one iteration. Call it right after basis_evaluate. The vectors before first_active are
 * locked: they get no search directions.
 */
void basis_advance(Basis *basis, Preconditioner *T, dim_t first_active);

/* The same with no vector locked, and amplify_light_modes as the preconditioner. */
void basis_advance_light_modes(Basis *basis);

/*
 * Runs a step of inverse iteration instead: X := T B X, and P is dropped. T must be the exact
 * inverse of A - shift B.
 */
void basis_invert(Basis *basis, Preconditioner *T);

/*
 * Whether inverse iteration with T takes new random vectors to an average value under `bound`,
 * within so many steps. X is kept, but must be evaluated again.
 */
bool basis_sinks_below(Basis *basis, Preconditioner *T, double bound, unsigned steps);

/*
 * Makes X orthonormal to rounding, and recomputes its values. Returns false if X needed no change.
 */
bool basis_refine(Basis *basis, dim_t first_active);

#endif
