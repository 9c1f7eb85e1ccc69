#include "eigen/semidefinite.h"

#include "base/memory.h"
#include "base/rounding.h"
#include "eigen/multivector.h"

enum {
    HEADROOM = 8,      /* 1 / tau is so many times the likely size of the last wanted value */
    MOST_ATTEMPTS = 8, /* with which tau falls by a factor of 4, then 16, and so on */
    INFINITE_EPSILONS = 16
};

/* A value loses a digit or more if B has less than this share of its vector's mass in M. */
static const double least_mass_share = 1.0 / 16;

static void refuse_count(Check *check, dim_t finite, dim_t wanted, const char *qualifier)
{
    refuse(check, FLA_INVALID_VALUE,
           "B is singular, so %s %lu of the eigenvalues %s finite, but %lu %s wanted", qualifier,
           finite, finite == 1 ? "is" : "are", wanted, wanted == 1 ? "is" : "are");
}

/*
 * The size of eigenvalue k, from the quotients of the diagonals on the unknowns with mass. Refuses
 * what the diagonals rule out. `a` is overwritten.
 */
static double size_from_diagonals(const Basis *basis, double a[], const double b[], dim_t k)
{
    Check *check = basis->space.check;
    dim_t massive = 0;

    for (dim_t i = 0; i < basis->array.m; i++) {
        const Sparse *A = basis->A.given.matrix;

        if (b[i] != 0)
            a[massive++] = fabs(a[i] / b[i]);
        else if (A && A->starts[i] == A->starts[i + 1])
            refuse(check, FLA_NOT_POSITIVE_DEFINITE,
                   "A and B have a common null vector: counting from 1, row %lu is zero in both",
                   i + 1);
    }
    if (massive < k)
        refuse_count(check, massive, k, "at most");
    qsort(a, massive, sizeof *a, compare_doubles);
    for (dim_t j = k - 1; j < massive; j++) {
        if (a[j] > 0)
            return a[j];
    }
    return (basis->A.norm > 0 ? basis->A.norm / basis->A.scale : 1) * basis->B.scale;
}

static double first_tau(const Basis *basis, dim_t k)
{
    double *a = diagonal_of(&basis->A);
    double *b = diagonal_of(&basis->B);
    const double size = a && b ? HEADROOM * size_from_diagonals(basis, a, b, k) : 1;

    free(a);
    free(b);
    if (!isnormal(size))
        refuse(basis->space.check, FLA_NOT_FINITE,
               "the eigenvalues overflow: scale A down, or B up");
    return 1 / size;
}

static Sparse *sparse_sum(Check *check, const Sparse *B, double tau, const Sparse *A)
{
    RowEntry *row = allocate_zeros(check, 2 * (double)A->n, sizeof *row, "a row");
    Sparse *sum = sparse_create(check, A->datatype, A->m, A->n, A->starts[A->m] + B->starts[B->m]);

    for (dim_t i = 0; i < A->m && sum; i++) {
        dim_t count = 0;

        FOR_EACH_ENTRY (k, B, i)
            row[count++] = (RowEntry){sparse_columns(B)[k], sparse_value(B, k)};
        FOR_EACH_ENTRY (k, A, i)
            row[count++] = (RowEntry){sparse_columns(A)[k], scalar_times(tau, sparse_value(A, k))};
        sparse_set_row(sum, i, row, count);
    }
    free(row);
    return sum;
}

static Term term_for(MemorySpace space, const Operator *M)
{
    const Sparse *matrix = M->given.matrix;

    return (Term){M->given,
                  matrix ? space_mirror(space, sparse_as_tile(matrix), M->name) : (Tile){0}};
}

/* The sparse product takes row-major operands, and a single column is always one. */
static void apply_term(const char *name, const Term *term, Staging blocks)
{
    if (term->given.apply)
        call_back(name, term->given, blocks, blocks.in.n);
    for (dim_t j = 0; j < blocks.in.n && term->given.matrix; j++)
        sparse_product(blocks.space, 1, term->mirror, tile_columns(blocks.in, j, 1),
                       tile_columns(blocks.out, j, 1));
}

/* A failure has been reported through the check. */
static FLA_Error apply_sum(FLA_Obj X, FLA_Obj Y, void *context)
{
    const Regularization *R = context;
    const Tile in = tile_of(X);
    const Tile product = tile_columns(R->scratch, 0, in.n);

    apply_term("B", &R->B, (Staging){R->space, in, tile_of(Y)});
    apply_term("A", &R->A, (Staging){R->space, in, product});
    space_run(R->space, &axpy_kernel, &(Arguments){.alpha = real_scalar(R->tau)},
              (Tile[]){product, tile_of(Y)});
    return FLA_SUCCESS;
}

static void install_sum(Regularization *R, Basis *basis)
{
    FLA_Operator M = {NULL, apply_sum, R};

    operator_free(&basis->B);
    if (!R->scratch.memory) {
        free(R->sum);
        R->sum = sparse_sum(R->space.check, R->B.given.matrix, R->tau, R->A.given.matrix);
        M = (FLA_Operator){.matrix = R->sum};
    }
    basis->B = operator_derived("B", M, basis->staging);
    basis->tau = R->tau;
}

static void refuse_pencil(Check *check, bool is_always_singular)
{
    if (is_always_singular)
        refuse(check, FLA_NOT_POSITIVE_DEFINITE,
               "A and B have a common null vector, to working precision: some motion has neither "
               "stiffness nor mass");
    else
        refuse(check, FLA_NOT_POSITIVE_DEFINITE,
               "B is singular, and A is not positive definite on its null space: they have a "
               "common null vector, or a motion without mass is unstable, as a Lagrange multiplier "
               "is");
}

Definiteness regularize(Regularization *R, Basis *basis, MemorySpace home, Tile shape,
                        const FLA_Lobpcg_options *options)
{
    Check *check = home.check;
    Definiteness found = {INDEFINITE, .smallest = 1};
    int singular = 0;

    if (options->largest)
        refuse(check, FLA_INVALID_VALUE, "B is singular, so the largest eigenvalues are infinite");

    const bool is_repeat = R->tau > 0;
    const double tau = is_repeat ? R->tau : first_tau(basis, shape.n);

    *R = (Regularization){tau, NULL, basis->space, .A.given = basis->A.given,
                          .B.given = basis->B.given};
    if (basis->A.given.apply || basis->B.given.apply) {
        R->A = term_for(R->space, &basis->A);
        R->B = term_for(R->space, &basis->B);
        R->scratch = space_allocate(R->space, shape.type, shape.m, basis->staging.in.n,
                                    "a block of vectors");
    }

    /* M is indefinite if there is an eigenvalue under -1 / tau, and singular if one is there. */
    for (int k = 1; !failed(check); k++) {
        install_sum(R, basis);
        found = test_definite(home, &basis->B, shape, options->max_iterations);
        if (found.inertia == POSITIVE_DEFINITE)
            break;
        if (is_repeat) /* the last value needs a tau that rounding hides */
            refuse_count(check, shape.n - 1, shape.n, "to working precision at most");
        singular += found.inertia == POSITIVE_SINGULAR;
        if (singular == 2 || k == MOST_ATTEMPTS)
            refuse_pencil(check, singular == k);
        R->tau = ldexp(R->tau, -2 * k);
    }
    return found;
}

/* Rounding alone gives a vector this share of mass. */
static bool is_infinite(const Basis *basis, dim_t j)
{
    const Pair pair = basis_pair(basis, j);
    const double rounding = epsilon(basis->array.type) * basis->B.norm * pow(pair.norm_of_x, 2);

    return mass_share(basis, pair.value) <= INFINITE_EPSILONS * rounding;
}

double review_regularization(const Basis *basis, const FLA_Lobpcg_result *result)
{
    const dim_t last = result->pairs - 1;

    /* The values of an unfinished run may still be far too high, unless it saw the whole space. */
    if (failed(basis->space.check) || basis->tau == 0 ||
        (result->converged < result->pairs && !basis->is_dense))
        return 0;

    const double share = mass_share(basis, basis_pair(basis, last).value);
    dim_t finite = result->pairs;

    if (share >= least_mass_share)
        return 0;
    while (finite > 0 && is_infinite(basis, finite - 1))
        finite--;
    if (finite < result->pairs)
        refuse_count(basis->space.check, finite, result->pairs, "to working precision only");
    return result->convergence[last] == FLA_PAIR_AT_FLOOR && !result->was_stopped
               ? share * basis->tau
               : 0;
}

void regularization_free(const Regularization *R)
{
    space_drop(R->space, R->A.mirror);
    space_drop(R->space, R->B.mirror);
    space_free(R->space, R->scratch);
    free(R->sum);
}
