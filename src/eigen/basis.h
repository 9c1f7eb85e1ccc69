/*
 * The tall vectors, as the columns of one row-major array:
 *
 *     | . . . P | X | W | B W | A W |
 *     0         m   2m
 *
 * X holds the m Ritz vectors, P their last moves, and W the preconditioned residuals. Products go
 * right behind the columns that they are of, and B's is left out if B is the identity. So each pass
 * reads one stretch of a row. No product outlives its iteration: A X is computed anew, which costs
 * less than updating it for most sparse matrices, and means that the residuals are true.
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
    MemorySpace space; /* of the array and the staging; all else is on the host */
    Operator A, B;
    Equilibration equilibration;
    double visibility;   /* under 1 by the factor that B may shrink a missed pair's trace by */
    Tile given_products; /* B X and A X in the caller's unknowns, if equilibration changed those */
    unsigned extra_passes; /* of orthogonalization, if B's diagonal spans more than the precision */
    Tile array;
    dim_t m, p;
    bool is_dense; /* it starts as the whole space */
    Origin origin;
    Staging staging;
    RayleighRitz ritz;
    Tile weights;          /* the Ritz values, and 1 over the norms of their residuals */
    double *norms;         /* of the columns of X, B X and the residuals */
    double *given_norms;   /* of the columns of B X and the residuals in the caller's unknowns */
    double least_residual; /* that still matters: errors in the small problem are kept below it */
    double conditioning;   /* under 1 if B is ill-conditioned, even with its diagonal scaled to 1 */
    dim_t solve_limit;     /* on the iterations that amplify light modes; 0 if none are needed */
    bool may_miss_modes;   /* those iterations failed */
    unsigned long seed;
    dim_t random_columns; /* drawn so far */
} Basis;

/*
 * Checks the operators, and makes room for m vectors: at the caller's site or, if that is the host,
 * perhaps on a device. Free it even if the check has failed.
 */
Basis basis_create(MemorySpace home, FLA_Operator A, const FLA_Lobpcg_options *options, Tile shape);
void basis_free(Basis *basis);

/*
 * Before the start: changes the unknowns if B is badly scaled. So many pairs are wanted.
 * `conditioning` is under 1 by the factor that B is ill-conditioned by, whatever its scaling.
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

/* The same from the columns of a start, in any memory, or from none. */
void basis_start(Basis *basis, FLA_Obj start);

/* A Ritz pair of the scaled problem. */
typedef struct Pair {
    double value;
    double residual;       /* |A x - value B x| / |B x| */
    double given_residual; /* the same in the caller's unknowns */
    double norm_of_x, norm_of_bx;
} Pair;

/* Computes the residuals, after which the pairs can be read. */
void basis_evaluate(Basis *basis);
Pair basis_pair(const Basis *basis, dim_t j);

/*
 * The size of the terms that residual j is summed from, (|A| |x| + |value| |B| |x|) / |B x|. This
 * copies the vector to the host. The bound uses the norms of A and B instead, and costs nothing.
 */
double basis_term_size(const Basis *basis, dim_t j);
double basis_term_bound(const Basis *basis, Pair pair);

/* One iteration, straight after basis_evaluate. Vectors before first_active get no directions. */
void basis_advance(Basis *basis, Preconditioner *T, dim_t first_active);

/* Instead of that, X := T B X and P := none, for a T that is the exact inverse of A - shift B. */
void basis_invert(Basis *basis, Preconditioner *T);

/* Makes X orthonormal, and its values right, to rounding. False if it was, and is unchanged. */
bool basis_polish(Basis *basis, dim_t first_active);

#endif
