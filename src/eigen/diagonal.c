/*
 * The diagonal of A or B: read from a sparse matrix, or estimated from a callback's products.
 *
 * A callback is equilibrated by Ruiz's iteration, with products by random vectors in place of the
 * norms of its rows. Once all rows of inv(D) M inv(D) have a norm near 1, D^2 stands for the
 * diagonal of M.
 */
#include "eigen/operator.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/memory.h"
#include "base/noise.h"
#include "base/rounding.h"

enum {
    PRODUCTS = 16,      /* per round */
    MOST_ROUNDS = 12,   /* each at least halves the logarithm of the error */
    SETTLED_SPREAD = 8, /* of the row norms; sampling noise causes about half of it */
    BLOCK_WIDTH = 2     /* the staging always has this many columns */
};

typedef struct Estimator {
    Tile X, Y;
    double *roots; /* the elements of D */
    double *norms; /* of the rows of inv(D) M inv(D) */
    double *signs; /* sums of x(i) y(i), whose expectation has the sign of the diagonal */
} Estimator;

double spread_of(const double numbers[], dim_t count)
{
    double largest = 0;
    double smallest = INFINITY;

    for (dim_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(numbers[i]));
        smallest = numbers[i] != 0 ? fmin(smallest, fabs(numbers[i])) : smallest;
    }
    return largest / smallest;
}

/* A modulus near 1 measures a diagonal matrix closely. Exactly 1 would let equal terms cancel. */
static double random_element(dim_t n, dim_t i, dim_t j)
{
    const double noise = noise_at(0, n, i, j).real;

    return copysign(0.8, noise) + 0.4 * noise;
}

static void add_products(const Operator *M, const Estimator *e, dim_t first)
{
    const dim_t n = e->X.m;

    for (dim_t j = 0; j < BLOCK_WIDTH; j++) {
        for (dim_t i = 0; i < n; i++)
            tile_put(e->X, i, j, real_scalar(random_element(n, i, first + j) / e->roots[i]));
    }
    call_from_host(M, e->X, e->Y);
    for (dim_t j = 0; j < BLOCK_WIDTH; j++) {
        for (dim_t i = 0; i < n; i++) {
            const Scalar y = tile_get(e->Y, i, j);

            e->norms[i] += modulus(y) / e->roots[i] / PRODUCTS;
            e->signs[i] += tile_get(e->X, i, j).real * y.real;
        }
    }
}

/* Returns whether the rows were already of one size. */
static bool run_round(const Operator *M, const Estimator *e, dim_t round)
{
    const dim_t n = e->X.m;

    memset(e->norms, 0, n * sizeof *e->norms);
    memset(e->signs, 0, n * sizeof *e->signs);
    for (dim_t j = 0; j < PRODUCTS; j += BLOCK_WIDTH)
        add_products(M, e, round * PRODUCTS + j);
    for (dim_t i = 0; i < n; i++)
        e->roots[i] *= e->norms[i] > 0 ? sqrt(e->norms[i]) : 1;
    return spread_of(e->norms, n) <= SETTLED_SPREAD;
}

static void estimate_diagonal(const Operator *M, double diagonal[])
{
    Check *check = M->staging.space.check;
    const dim_t n = M->staging.in.m;
    const Tile vectors =
        allocate_tile(check, M->staging.in.type, n, 2 * (dim_t)BLOCK_WIDTH, "a few vectors");
    double *sums = allocate_zeros(check, 2 * (double)n, sizeof *sums, "the sizes of the rows");

    if (sums) {
        const Estimator e = {tile_columns(vectors, 0, BLOCK_WIDTH),
                             tile_columns(vectors, BLOCK_WIDTH, BLOCK_WIDTH), diagonal, sums,
                             sums + n};

        for (dim_t i = 0; i < n; i++)
            e.roots[i] = 1 / sqrt(fabs(M->scale));
        for (dim_t round = 0; round < MOST_ROUNDS && !failed(check); round++) {
            if (run_round(M, &e, round))
                break;
        }
        for (dim_t i = 0; i < n; i++)
            diagonal[i] =
                e.norms[i] > 0 ? copysign(fmin(pow(e.roots[i], 2), DBL_MAX), e.signs[i]) : 0;
    }
    free(sums);
    free(vectors.memory);
}

double *diagonal_of(const Operator *M)
{
    Check *check = M->staging.space.check;
    const dim_t n = M->staging.in.m;
    double *diagonal = allocate_zeros(check, (double)n, sizeof *diagonal, "the diagonal");

    if (diagonal && M->given.apply)
        estimate_diagonal(M, diagonal);
    if (!diagonal || failed(check)) {
        free(diagonal);
        return NULL;
    }
    for (dim_t i = 0; i < n && M->given.matrix; i++)
        diagonal[i] = sparse_at(M->given.matrix, i, i).real;
    return diagonal;
}
