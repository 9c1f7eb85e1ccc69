/*
 * Row i of A - lambda B has about the size max(|a(i, i)|, |lambda| b(i, i)), and S is 1 over the
 * square root of that. So a light unknown on a soft spring is scaled up, and one on a stiff spring
 * is left alone. The quotients a(i, i) / b(i, i) give the size of the wanted lambda.
 *
 * Sizes are handled as logarithms to base 2, since their quotients can overflow.
 */
#include "eigen/equilibration.h"

#include "base/memory.h"
#include "base/rounding.h"

enum {
    KEY_OFFSET = 1 << 13 /* more than the logarithm of any quotient of two doubles */
};

typedef struct Diagonals {
    MemorySpace space;
    FLA_Datatype type;
    dim_t n;
    double *a, *b;
    double *sizes, *scratch; /* n of each */
} Diagonals;

bool has_uneven_diagonal(const Sparse *B)
{
    double extremes[2] = {INFINITY, 0};

    for (dim_t i = 0; i < B->m; i++) {
        extremes[0] = fmin(extremes[0], sparse_at(B, i, i).real);
        extremes[1] = fmax(extremes[1], sparse_at(B, i, i).real);
    }
    return spread_of(extremes, 2) > EVEN_SPREAD;
}

/* Reads B's diagonal, and allocates the work arrays if it is uneven. A zero row is not scaled. */
static Diagonals examine_mass(const Operator *B)
{
    Diagonals d = {B->staging.space, B->staging.in.type, B->staging.in.m, .b = diagonal_of(B)};

    if (d.b && spread_of(d.b, d.n) > EVEN_SPREAD)
        d.sizes = allocate_zeros(d.space.check, 2 * (double)d.n, sizeof(double), "the row sizes");
    if (!d.sizes)
        return d;
    d.scratch = d.sizes + d.n;
    for (dim_t i = 0; i < d.n; i++)
        d.b[i] = d.b[i] != 0 ? fabs(d.b[i]) : 1 / fabs(B->scale);
    return d;
}

static double log_quotient(const Diagonals *d, dim_t i)
{
    return log2(fabs(d->a[i])) - log2(d->b[i]);
}

/* scratch := sorted keys for the quotients times `sign`. A zero quotient has the key 0. */
static void sort_quotients(const Diagonals *d, double sign)
{
    for (dim_t i = 0; i < d->n; i++)
        d->scratch[i] =
            d->a[i] != 0 ? copysign(log_quotient(d, i) + KEY_OFFSET, d->a[i]) * sign : 0;
    qsort(d->scratch, d->n, sizeof *d->scratch, compare_doubles);
}

/*
 * The logarithm of the largest modulus among the `count` lowest quotients. If they are all zero, it
 * is that of the next nonzero quotient.
 */
static double log_of_lowest(const Diagonals *d, dim_t count)
{
    for (dim_t j = count - 1; j < d->n; j++) {
        const double key = fmax(fabs(d->scratch[0]), fabs(d->scratch[j]));

        if (key > 0)
            return key - KEY_OFFSET;
    }
    return 0;
}

static double half_range(const Diagonals *d)
{
    return log2(largest_number(d->type)) / 2;
}

/* The size of row i over |lambda|. It is capped, so that the scaled mass does not underflow. */
static double log_row_size(const Diagonals *d, dim_t i, double log_lambda)
{
    return log2(d->b[i]) + fmin(fmax(log_quotient(d, i) - log_lambda, 0), half_range(d));
}

static RowScaling scaling_from_scratch(const Diagonals *d)
{
    return row_scaling_create(d->space, d->type, d->n, d->scratch);
}

/* Rows within a factor of four of the median size keep its scale, so noise in sizes is ignored. */
static Equilibration equilibrate_sizes(const Diagonals *d)
{
    Equilibration equilibration = {0};

    memcpy(d->scratch, d->sizes, d->n * sizeof *d->scratch);
    qsort(d->scratch, d->n, sizeof *d->scratch, compare_doubles);

    const double median = d->scratch[d->n / 2];
    bool is_needed = fabs(median) > half_range(d); /* or scaled random vectors could overflow */

    for (dim_t i = 0; i < d->n; i++) {
        d->scratch[i] = trunc((d->sizes[i] - median) / 2);
        is_needed |= d->scratch[i] != 0;
    }
    if (!is_needed)
        return equilibration;
    equilibration.inverse = scaling_from_scratch(d);
    for (dim_t i = 0; i < d->n; i++)
        d->scratch[i] = -d->scratch[i] - round(median / 2);
    equilibration.forward = scaling_from_scratch(d);
    return equilibration;
}

/*
 * Light unknowns on stiff springs can still move together, as a body on a soft spring. So random
 * vectors are scaled by the masses alone, but only as far as rounding lets A hold such a mode.
 */
static RowScaling scaling_for_random(const Diagonals *d, RowScaling S, double scale_of_b,
                                     double log_lambda)
{
    for (dim_t i = 0; i < d->n; i++) {
        const double mass = log_row_size(d, i, log_lambda - log2(epsilon(d->type)));

        d->scratch[i] = -(mass + log2(scale_of_b)) / 2 - log2(row_factor(S, i));
    }
    return scaling_from_scratch(d);
}

/* Adds the extreme masses to the equilibration, and frees the diagonals. */
static Equilibration finish(const Diagonals *d, const Operator *B, Equilibration equilibration)
{
    equilibration.lightest = INFINITY;
    for (dim_t i = 0; i < d->n && !failed(d->space.check); i++) {
        const double factor = row_factor(equilibration.forward, i);
        const double mass = fabs(d->b[i] * factor * factor * B->scale);

        equilibration.lightest = fmin(equilibration.lightest, mass);
        equilibration.heaviest = fmax(equilibration.heaviest, mass);
    }
    free(d->a);
    free(d->b);
    free(d->sizes);
    return equilibration;
}

Equilibration equilibrate_pencil(Operator *A, Operator *B, dim_t pairs, dim_t vectors)
{
    Equilibration equilibration = {0};

    if (!is_given(B->given))
        return equilibration;

    Diagonals d = examine_mass(B);

    d.a = d.sizes ? diagonal_of(A) : NULL;
    if (d.a) {
        sort_quotients(&d, copysign(1, A->scale));

        const double wanted = log_of_lowest(&d, pairs);
        const double spare = log_of_lowest(&d, min_dim(2 * vectors, d.n));

        /* The factor of sqrt(lambda) puts S A S and S B S equally far from overflow. */
        for (dim_t i = 0; i < d.n; i++)
            d.sizes[i] = log_row_size(&d, i, wanted) + wanted / 2;
        equilibration = equilibrate_sizes(&d);
        for (dim_t i = 0; i < d.n; i++)
            equilibration.is_partial |=
                log_quotient(&d, i) - wanted > half_range(&d) - log2(epsilon(d.type));
        operator_equilibrate(A, equilibration.forward);
        operator_equilibrate(B, equilibration.forward);
        if (!failed(d.space.check))
            equilibration.random = scaling_for_random(&d, equilibration.forward, B->scale, spare);
    }
    return finish(&d, B, equilibration);
}

Equilibration equilibrate_operator(Operator *M)
{
    const Diagonals d = examine_mass(M);
    Equilibration equilibration = {0};

    if (d.sizes) {
        for (dim_t i = 0; i < d.n; i++)
            d.sizes[i] = log2(d.b[i]);
        equilibration = equilibrate_sizes(&d);
        operator_equilibrate(M, equilibration.forward);
    }
    return finish(&d, M, equilibration);
}

void equilibration_free(MemorySpace space, const Equilibration *equilibration)
{
    row_scaling_free(space, equilibration->forward);
    row_scaling_free(space, equilibration->inverse);
    row_scaling_free(space, equilibration->random);
}
