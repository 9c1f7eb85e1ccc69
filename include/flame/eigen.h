/**
 * @file
 * A few eigenpairs of a large Hermitian matrix.
 *
 * FLA_Lobpcg() solves `A x = lambda B x` by the locally optimal block preconditioned conjugate
 * gradient method. Below, A has order n, k pairs are wanted, and eps is the machine precision.
 *
 * A Ritz value is the run's present estimate of an eigenvalue. A pair is at the floor if its
 * residual is as small as rounding allows, which FLA_Convergence defines exactly. `|x|` is a norm,
 * and `abs(x)` takes the modulus of each element.
 *
 * **Method.** The block has `m = k + min(k, max(2, k / 4))` vectors, or as many as the start has.
 * The spare vectors speed up the last pairs. Converged pairs are locked in order: they stay in the
 * basis, but get no new directions. Dependent directions are dropped. If the basis loses its
 * orthogonality, the run restarts from its Ritz vectors.
 *
 * With n < 5 m, the run begins with a dense solve over the whole space, and ignores the start. It
 * iterates only if that leaves a pair unconverged, or may have put the pairs out of order.
 *
 * LAPACK solves the dense problem, and the Rayleigh-Ritz problem of each iteration. Its errors are
 * eps times the largest eigenvalue, which a penalty in A or a tiny mass in B can make larger than
 * the wanted values. The problem is then solved again by Jacobi's eigenvalue method, which is more
 * accurate but far slower. Above order 200, LAPACK's answer is kept if it has three digits right,
 * and the iteration refines it.
 *
 * With one seed, the passes over the vectors give the same bits on any number of threads. A
 * Cholesky preconditioner does so only with a fixed block size. A large sparse factor also needs a
 * fixed number of threads.
 *
 * **Missed pairs.** With B = I, an eigenvalue lies within the residual of each value. No iteration
 * can prove that none lies further out. A random start is unlikely to miss a value that is more
 * than sqrt(n) residuals away, so a loose tolerance can miss a close one. After a start of yours,
 * or a run that converges within five iterations, fresh random vectors are run until they settle
 * beyond the pairs.
 *
 * **Unknowns without mass.** B may be singular. The problem then has as many finite eigenvalues as
 * the rank of B, and only the smallest can be found. The body may be free, the null space of B may
 * lie in any direction, and either matrix may be a callback.
 *
 * - Asking for the largest pairs, or for more than are finite, gives FLA_INVALID_VALUE.
 * - An A that is not positive definite on the null space of B gives FLA_NOT_POSITIVE_DEFINITE. That
 *   covers a motion with neither stiffness nor mass. It also covers Lagrange multipliers, so
 *   eliminate such constraints first.
 *
 * The run uses the definite `B + tau A` in place of B, where 1 / tau is above the wanted values.
 * That keeps the eigenvectors, and turns each lambda into `lambda / (1 + tau lambda)`.
 *
 * The sum takes as much memory as A, and the block has at least 8 vectors. The results and the
 * tolerance refer to your B, and the floor refers to the sum. If the last value would lose digits,
 * the run starts again with a smaller tau.
 *
 * **Light and heavy masses.** The masses in B may have any sizes, and each unknown may have its own
 * units. An unknown of tiny mass hardly shows in a residual, so a mode that lies on it could be
 * missed. If B's diagonal varies by more than a factor of 16, Triflame therefore equilibrates
 * the problem: it solves `S A S y = lambda S B S y`, where `x = S y`.
 *
 * The diagonal matrix S holds powers of two near `1 / sqrt(max(abs(a_ii), theta b_ii))`. Here theta
 * is the size of the k most extreme quotients `a_ii / b_ii`. The random vectors are scaled too, so
 * that every unknown has a like share of their mass. A callback's diagonal is estimated from
 * products with 16 random vectors, up to 12 times.
 *
 * A pair must then also pass in the scaled problem, within four times the tolerance or at that
 * problem's floor. Callbacks, the start and the results stay in your unknowns. So a mode on a very
 * light unknown can end at the floor with a right value and a large residual.
 *
 * Scaling cannot reveal a light mode that does not lie along one unknown. An exact Cholesky
 * preconditioner brings such modes out. Any other run with a B may take the steps below. A
 * tolerance is loose if it is absolute, above 1e-8, or in single precision. B is ill-conditioned
 * if, with its diagonal scaled to 1, it has an eigenvalue under 1/32.
 *
 * - At a loose tolerance, or with an ill-conditioned B, the random vectors are multiplied by the
 *   inverse of B plus a multiple of A. The solves use conjugate gradients, and do not count as
 *   iterations. If one fails within the limit on iterations, or 1000 if that is more, the call ends
 *   as not converged.
 * - At a loose tolerance, a search for a missed mode follows convergence. It takes 6 iterations, or
 *   with very light modes at most as long again as the run. It is left out if the solves met no
 *   light mode, or if the start is trusted.
 * - With an ill-conditioned B, a pair that is much heavier than the lightest mode needs up to one
 *   more digit in its residual.
 * - If a light mass has a stiff spring, the run works to a tighter tolerance, and waits up to 100
 *   iterations at the floor.
 *
 * The value of a light mode has a rounding error of up to `eps |x| |(abs(A) + |lambda| abs(B))
 * abs(x)| / 2`, where `x^H B x = 1`. If that exceeds 4% of the value in single precision, or 0.07%
 * in double, neither that pair nor a close one converges.
 *
 * **Memory.** The basis takes 4 n m numbers, or 6 n m with a B. Callbacks, equilibration and sweeps
 * of Jacobi each take 2 n m more, and equilibration copies each sparse matrix. A Cholesky solve
 * takes n m on a GPU. On the cores it takes 8 n doubles for every 8 real vectors, or 4 complex
 * ones. A dense solve takes 10 n^2 or more.
 *
 * For real sparse matrices in double precision, with a Cholesky preconditioner, the table gives the
 * total. X, the matrices, the factor and a few vectors for its ordering come on top.
 *
 * | k | Without B | With B |
 * |---|---|---|
 * | 1 | 16 n k | 20 n k |
 * | 2 | 12 n k | 16 n k |
 * | 4 | 8 n k | 11 n k |
 * | 8 or more | 7 n k at most | 9.5 n k at most |
 */
#ifndef TRIFLAME_FLAME_EIGEN_H
#define TRIFLAME_FLAME_EIGEN_H

#include "sparse.h"
#include "types.h"

/**
 * A function that computes `Y := M X`, for a matrix M of yours.
 *
 * X and Y are flat and column-major, have any number of columns, and last until it returns. It runs
 * on the calling thread, and may call the library. Any status but FLA_SUCCESS ends the run with
 * FLA_CALLBACK_FAILED.
 *
 * X and Y are in the same memory as the eigenvectors. On a device, the function need only queue its
 * work in the stream that FLA_Obj_cuda_stream() gives for Y.
 */
typedef FLA_Error (*FLA_Apply)(FLA_Obj X, FLA_Obj Y, void *context);

/** A Hermitian matrix: either a sparse one, or a function and its context. */
typedef struct FLA_Operator {
    FLA_Sparse matrix;
    FLA_Apply apply;
    void *context;
} FLA_Operator;

/**
 * How the residuals become search directions.
 *
 * - `CHOLESKY` is the factor of `A - sigma B` for a sparse A, or of `sigma B - A` for the largest
 *   pairs.
 * - `JACOBI` is the diagonal of the same matrix.
 * - `CALLBACK` is the function in the options, and `NONE` is the identity.
 * - `AUTO` takes the callback if there is one, and otherwise the faster of Cholesky and Jacobi. If
 *   A is a function, it takes none.
 *
 * **The shift.** sigma is found by trial, so A may be singular or indefinite. When a run takes
 * long, sigma moves up to the Ritz values and the matrix is factored again, which separates
 * clustered values. If the factor is singular but for rounding, sigma moves down a little instead.
 *
 * **The factor.** With the CHOLMOD module, the factor is sparse and in double precision. Its rows
 * are in minimum-degree order, or nested dissection where that repays its time. A band factor, in
 * Cuthill and McKee's order, is used without the module, or if the band is narrow or full as it
 * stands. A GPU also takes the band, unless the sparse factor is cheaper. A band of half the matrix
 * is factored as dense.
 *
 * Triflame loads a private copy of CHOLMOD, which calls Triflame's own OpenBLAS and starts no
 * OpenMP threads. If the system allows no private copy, the band is used.
 *
 * **How AUTO chooses.** It predicts the cost of a factor from its fill and flops. It uses no clock,
 * so a run repeats its choices.
 *
 * - It starts with the factor if that and 25 iterations cost no more than 120 iterations with
 *   Jacobi. A GPU also starts with a band factor of up to about 50 GFLOP.
 * - Otherwise it tries Jacobi, for a quarter of the factor's cost beyond those 120 iterations.
 *   Values far from zero get 50 iterations or more, unless the factor is very small.
 * - It then takes the factor as soon as that is the cheaper way to finish. It does so too if Jacobi
 *   would reach the limit on iterations, or has had twice the factor's cost.
 * - It takes no factor that does not fit in the memory of the machine or its control group. If the
 *   allocation fails, the run goes on with Jacobi.
 *
 * On the cores, AUTO makes up to 8 sweeps of Jacobi in each iteration, with Chebyshev's weights.
 * That needs a positive diagonal in A, and a B that is no callback. It often beats a factor on a
 * compact solid. The result still says Jacobi.
 */
typedef int FLA_Preconditioner;
#define FLA_PRECONDITIONER_AUTO     0
#define FLA_PRECONDITIONER_NONE     601
#define FLA_PRECONDITIONER_JACOBI   602
#define FLA_PRECONDITIONER_CHOLESKY 603
#define FLA_PRECONDITIONER_CALLBACK 604

/**
 * The state of a pair. A pair at the floor counts as converged too.
 *
 * A pair has converged if its residual is within the tolerance. It is at the floor if its residual
 * is as small as rounding allows, which is where an eigenvalue of zero always ends.
 *
 * The floor depends on `s = (|abs(A) abs(x)| + |lambda| |abs(B) abs(x)|) / |B x|`, the size of the
 * numbers that the pair is computed from. So a small eigenvalue of a badly scaled matrix is not
 * accepted merely for being small beside the norm. For a callback, a product with random signs
 * estimates s. The estimate is at least the norm of the smallest nonzero row. A pair is at the
 * floor if all of these hold:
 *
 * - The residual has not halved for 10 iterations, or for a fifth of the run if that is more. With
 *   a well-conditioned B, a residual above 3 eps s needs up to four such waits. A dense solve or a
 *   step of inverse iteration needs none.
 * - In that time, lambda has not fallen by more than its rounding errors, or a tenth of the
 *   tolerance. A Ritz value rises only by rounding, so its rises measure those errors. With Jacobi
 *   or no preconditioner, an isolated value under `eps s / 1000` counts as zero, and may still
 *   fall.
 * - The residual is at most 32 eps s. After an iteration, the errors of its Rayleigh-Ritz step may
 *   raise that bound, but not above sqrt(eps) s or 1% of a nonzero value.
 * - The value is resolved, accurate or isolated.
 *
 * The last condition is needed because a residual that is larger than lambda cannot tell lambda
 * from zero, or from its neighbours. A value's rounding error is measured as its average distance
 * from a freshly computed `x^H A x / x^H B x`.
 *
 * A value is resolved if the residual is at most half of its modulus. It is accurate if it has been
 * through inverse iteration with a factor, and its rounding error is at most 2.5% of it. It is
 * isolated if the run has shown a gap above it. An isolated value is zero beside the rest of the
 * spectrum, and its digits may mean nothing. A dense solve needs no gap, and otherwise any of these
 * shows one:
 *
 * - The next Ritz value that is not near zero is 200 times larger, and is resolved. After inverse
 *   iteration, 40 times is enough.
 * - After N iterations, the modulus of lambda is under `s / (200 N^2)`, which a Ritz value among
 *   close eigenvalues cannot reach. A preconditioner can get there sooner. So with a factor, the
 *   distance from its shift to lambda replaces s if it is smaller. With a callback preconditioner,
 *   or a factor that leaves out a callback B, the bound is a million times smaller, unless the
 *   modulus of lambda is under `eps s / 100000`.
 * - All the Ritz values are zero to rounding, and new random vectors reach zero too, within 8 steps
 *   of inverse iteration at a shift of -16 eps s. That needs a Cholesky preconditioner, a gap of
 *   about 10 eps s, and one more factorization.
 *
 * A value at the floor has an absolute error of up to about eps s. Eigenvalues that crowd together
 * within their rounding errors end as not converged, and with a factor the run stops early.
 */
typedef int FLA_Convergence;
#define FLA_PAIR_UNCONVERGED 610
#define FLA_PAIR_CONVERGED   611
#define FLA_PAIR_AT_FLOOR    612

/** How a run stands or ended. The library allocates it, and later releases may add fields. */
typedef struct FLA_Lobpcg_result {
    /** k, the number of pairs. It is the length of the next three arrays. */
    dim_t pairs;
    /** The values, the most extreme first, and their residuals `|A x - lambda B x| / |B x|`. */
    double *values, *residuals;
    /** The state of each pair. */
    FLA_Convergence *convergence;
    /** The number of pairs that have converged, those at the floor included. */
    dim_t converged;
    /** The iterations so far. */
    dim_t iterations;
    /** `history[i * k + j]` is residual j after i iterations, for i from 0 to `iterations`. */
    double *history;
    /** The time so far. */
    double seconds;
    /** The preconditioner that is in use, or was used last. It is never AUTO. */
    FLA_Preconditioner preconditioner;
    /** The sigma of that preconditioner. */
    double shift;
    /** Whether k was so large for n that the run began with a dense solve. */
    FLA_Bool is_dense;
    /** Whether the monitor stopped the run. */
    FLA_Bool was_stopped;
    /** Where the run iterates: "cpu", or a label such as "cuda:0". */
    char device[32];
} FLA_Lobpcg_result;

/** The options of FLA_Lobpcg(). Every field's default is zero, so start from `{0}`. */
typedef struct FLA_Lobpcg_options {
    /** Asks for the largest values, and not the smallest. Signs count: -2 is smaller than 1. */
    FLA_Bool largest;
    /** A positive definite or semidefinite matrix. By default it is the identity. */
    FLA_Operator B;

    /**
     * A pair has converged if its residual is at most `tolerance |lambda|`, or at most
     * `absolute_tolerance`. With neither given, `tolerance` is 1e-8, or 1e-4 in single precision.
     */
    double tolerance, absolute_tolerance;
    /** The limit on iterations, which is 10000 by default. */
    dim_t max_iterations;

    /** Guesses for the vectors: any number of columns, independent or not. It may be X. */
    FLA_Obj start;
    /** Skips the final search for other pairs, which guards against a start on the wrong ones. */
    FLA_Bool trusts_start;
    /** The seed of the random vectors. */
    unsigned long seed;

    /** Which preconditioner to use. */
    FLA_Preconditioner preconditioner;
    /**
     * A preconditioner of yours, and its context. It should be positive definite, and near the
     * inverse of A, or of `sigma B - A` for the largest pairs.
     */
    FLA_Apply precondition;
    void *precondition_context;

    /**
     * A function that sees the run at its start and after each iteration, and its context. It hears
     * of a change to Cholesky before the factorization begins. Returning FALSE stops the run.
     */
    FLA_Bool (*monitor)(const FLA_Lobpcg_result *so_far, void *context);
    void *monitor_context;

    /** Room for later releases, which must be zero. */
    dim_t spare[16];
} FLA_Lobpcg_options;

/**
 * Finds the k smallest or largest eigenpairs of `A x = lambda B x`.
 *
 * X is n by k, flat or hierarchical, and gets vectors with `X^H B X = I`. `lambda` is a vector of k
 * elements. Sparse operators and the start have X's datatype. `options` and `result` may be NULL.
 *
 * The call returns FLA_SUCCESS if every pair has converged. Otherwise it returns FLA_NOT_CONVERGED,
 * with the best pairs that it has. Either way it sets `*result`, which you free. On an error,
 * `*result` is NULL, and `lambda` and X are untouched.
 *
 * **Checks.** A matrix that is not square, not finite, or not Hermitian to rounding is refused,
 * with the entry that shows it. A callback is tried on a few random vectors for the same faults.
 *
 * An indefinite B is refused. Diagonal dominance or a factor proves B definite or semidefinite. For
 * a callback, or if a factor would cost more, a run of its own seeks the smallest eigenvalue of B.
 * That is strong evidence but no proof, and takes up to about 200 iterations for a finite-element
 * mass matrix. A negative value refuses B, and a value that is zero to rounding makes B count as
 * singular. The main run stops too if it meets an x with `x^H B x < 0`.
 *
 * If that run is undecided after the time of a factorization, a sparse B is factored after all. If
 * it is undecided at the limit on iterations, or 1000 if that is more, the call ends as not
 * converged. So an ill-conditioned callback may need a higher limit.
 *
 * **On a GPU.** If X is in CUDA memory, the run is on that device, in X's stream. `lambda` and the
 * start may be there or on the host.
 *
 * If X is on the host, a run with any callback stays on the cores. Any other run goes to the first
 * GPU if it fits there, and either `TRIFLAME_DEVICES` names the GPU or the block has 2 million
 * elements. It then uses the legacy default stream.
 *
 * The matrices are uploaded for each run. In an ordinary iteration, only small Gram matrices and
 * norms cross to the host. Finding a pair's floor downloads its vector. A band factor is applied on
 * the device if that leaves room for three more blocks of vectors. Otherwise, and with a sparse
 * factor, the directions cross to the host and back in each iteration. The device memory stays in
 * Triflame's pool until FLA_Finalize().
 */
FLA_Error FLA_Lobpcg(FLA_Operator A, const FLA_Lobpcg_options *options, FLA_Obj lambda, FLA_Obj X,
                     FLA_Lobpcg_result **result);

/** Frees a result and its arrays, unless it is NULL. */
void FLA_Lobpcg_result_free(FLA_Lobpcg_result *result);

#endif
