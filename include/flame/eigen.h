/**
 * @file
 * A few eigenpairs of a large Hermitian matrix.
 */
#ifndef TRIFLAME_FLAME_EIGEN_H
#define TRIFLAME_FLAME_EIGEN_H

#include "sparse.h"
#include "types.h"

/**
 * Y := M X, for a matrix M of the caller's. X and Y are flat and column-major, have any number of
 * columns, and last until it returns. It runs on the calling thread and may call the library. Any
 * status but FLA_SUCCESS ends the run with FLA_CALLBACK_FAILED.
 *
 * They are in the memory that the eigenvectors are to go to. On a device, it need only queue its
 * work in FLA_Obj_cuda_stream(Y).
 */
typedef FLA_Error (*FLA_Apply)(FLA_Obj X, FLA_Obj Y, void *context);

/** A Hermitian matrix: either a sparse one, or a function and its context. */
typedef struct FLA_Operator {
    FLA_Sparse matrix;
    FLA_Apply apply;
    void *context;
} FLA_Operator;

typedef int FLA_Preconditioner;
#define FLA_PRECONDITIONER_AUTO     0   /**< the callback, else the faster of Cholesky and Jacobi */
#define FLA_PRECONDITIONER_NONE     601 /**< what AUTO comes to when A is a function */
#define FLA_PRECONDITIONER_JACOBI   602 /**< the diagonal of a sparse A */
#define FLA_PRECONDITIONER_CHOLESKY 603 /**< the factor of a sparse A, shifted to be definite */
#define FLA_PRECONDITIONER_CALLBACK 604

typedef int FLA_Convergence;
#define FLA_PAIR_UNCONVERGED 610
#define FLA_PAIR_CONVERGED   611 /**< its residual is within the tolerance */
#define FLA_PAIR_AT_FLOOR    612 /**< converged too: it is not, but is as small as rounding allows */

/**
 * How a run stands or ended. The library allocates it, and later releases may add fields.
 * A pair's residual is |A x - lambda B x| / |B x|, computed from A and B in every iteration.
 */
typedef struct FLA_Lobpcg_result {
    dim_t pairs; /**< k, the length of the next three; the most extreme is first */
    double *values, *residuals;
    FLA_Convergence *convergence;
    dim_t converged; /**< how many are, those at the floor included */
    dim_t iterations;
    double *history; /**< history[i * k + j]: residual j after i = 0 ... iterations */
    double seconds;
    FLA_Preconditioner preconditioner; /**< the one in use, or used last; never AUTO */
    double shift;                      /**< Jacobi and Cholesky are those of +-(A - shift B) */
    FLA_Bool is_dense;    /**< k was large for n, so the run began with a dense solve */
    FLA_Bool was_stopped; /**< by the monitor */
    char device[32];      /**< where it iterates: "cpu", or such as "cuda:0" */
} FLA_Lobpcg_result;

/** Every field's default is zero, so start from {0}. */
typedef struct FLA_Lobpcg_options {
    FLA_Bool largest; /**< rather than the smallest; -2 is smaller than 1 */
    FLA_Operator B;   /**< positive definite or semidefinite; by default the identity */

    /**
     * A pair has converged if its residual is at most tolerance |lambda|, or absolute_tolerance.
     * With neither given, tolerance is 1e-8, or 1e-4 in single precision.
     */
    double tolerance, absolute_tolerance;
    dim_t max_iterations; /**< by default 10000 */

    /**
     * Guesses for the vectors, as any number of columns, which need not be independent. It may be
     * X. They could be eigenvectors, but the wrong ones, so the run ends with a search for others
     * unless the start is trusted.
     */
    FLA_Obj start;
    FLA_Bool trusts_start;
    unsigned long seed; /**< of the random vectors */

    /** The callback should be positive definite, and near the inverse of A, or of sigma B - A. */
    FLA_Preconditioner preconditioner;
    FLA_Apply precondition;
    void *precondition_context;

    /** Sees the run at its start and after each iteration. Returning FALSE stops it. */
    FLA_Bool (*monitor)(const FLA_Lobpcg_result *so_far, void *context);
    void *monitor_context;

    dim_t spare[16]; /**< for later releases; it must be zero */
} FLA_Lobpcg_options;

/**
 * The k smallest or largest eigenpairs of A x = lambda B x, by the locally optimal block
 * preconditioned conjugate gradient method. X is n by k, flat or hierarchical, and gets vectors
 * with X^H B X = I. lambda is a vector of k elements. Sparse operators and the start have X's
 * datatype.
 *
 * If B is singular, A must be positive definite on its null space, and only the smallest pairs can
 * be found: as many as the rank of B.
 *
 * If X is on a device, the run is there too, in X's stream, and lambda and the start may be in
 * either memory. A large run on host data with no callbacks moves to a GPU by itself.
 *
 * Returns FLA_SUCCESS if every pair has converged, or else FLA_NOT_CONVERGED with the best pairs
 * that it has; also if the iterations ran out before B was seen to be definite.
 * Either way it sets *result, which the caller frees. On an error *result is NULL,
 * and lambda and X are untouched. `options` and `result` may be NULL.
 */
FLA_Error FLA_Lobpcg(FLA_Operator A, const FLA_Lobpcg_options *options, FLA_Obj lambda, FLA_Obj X,
                     FLA_Lobpcg_result **result);

/** Frees a result and its arrays, unless it is NULL. */
void FLA_Lobpcg_result_free(FLA_Lobpcg_result *result);

#endif
