#include "eigen/basis.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "eigen/light_modes.h"
#include "eigen/multivector.h"
#include "supermatrix/exec/runtime_info.h"

enum {
    DENSE_RATIO = 5, /* a problem with fewer rows than this per vector is solved densely */

    /* A singular B scatters the six zero values of a free body, so the block must reach past them.
     */
    FREE_BODY_VECTORS = 8,
    MOST_ATTEMPTS = 4,
    LARGEST_SERIAL_ORDER = 256
};

/* If an element of G - I exceeds this, the run restarts without its search directions. */
static const double worst_orthogonality = 0.01;

/* A full solve for the light modes leaves this share of a typical element in its residual. */
static const double residual_share = 1e-3;

/* If B is well conditioned, only the first solve needs to be a full one. */
static const SolveGoal rough_goal = {0.1, 100};

/* A block of vectors with this many elements repays the time to open a GPU. */
static const double fewest_numbers_for_devices = 2e6;

/* Callbacks take their blocks in the caller's memory, so they keep the run there. */
static MemorySpace choose_space(MemorySpace home, FLA_Operator A, FLA_Operator B, bool calls_back,
                                bool is_singular, Tile shape, dim_t columns)
{
    if (is_device(home) || calls_back)
        return home;

    /* Equilibration takes two more blocks, and three diagonal matrices of up to 5 columns each. */
    if (B.matrix && (is_singular || has_uneven_diagonal(B.matrix)))
        columns += 2 * shape.n + 15;

    /* A tenth more covers the small operands and the workspace of the passes. */
    const double vectors = 1.1 * (double)shape.m * (double)(columns * type_size(shape.type));
    const size_t copies_of_a = is_singular ? 2 : 1; /* one is added to B */
    const size_t matrices = copies_of_a * A.matrix->bytes + (B.matrix ? B.matrix->bytes : 0);
    const size_t diagonal = shape.m * sizeof(double);

    return space_by_settings(home.check, shape.type, vectors + (double)(matrices + diagonal),
                             (double)shape.m * (double)shape.n >= fewest_numbers_for_devices);
}

Basis basis_create(MemorySpace home, FLA_Operator A, const FLA_Lobpcg_options *options, Tile shape,
                   bool is_singular)
{
    Check *check = home.check;
    const dim_t n = shape.m;
    const dim_t spare = min_dim(shape.n, max_dim(2, shape.n / 4));
    const dim_t least = max_dim(start_width(options->start), is_singular ? FREE_BODY_VECTORS : 0);
    const dim_t m = min_dim(n, max_dim(shape.n + spare, least));
    const bool is_dense = n < DENSE_RATIO * m;
    const bool calls_back = A.apply || options->B.apply || options->precondition;
    const dim_t widest = is_dense ? max_dim(n, 2 * m) : 2 * m;
    const dim_t width = (is_given(options->B) ? 3 : 2) * widest; /* the columns, and products */
    const dim_t staged = max_dim(max_dim(m, 2), start_width(options->start));
    const MemorySpace space = choose_space(home, A, options->B, calls_back, is_singular,
                                           tile_columns(shape, 0, m), width + staged);
    Basis basis = {space,
                   .m = m,
                   .is_dense = is_dense,
                   .staging.space = space,
                   .visibility = 1,
                   .conditioning = 1,
                   .least_residual = INFINITY,
                   .seed = options->seed};

    basis.array = tile_transposed(space_allocate(space, shape.type, width, n, "the basis"));
    basis.staging.in = space_allocate(space, shape.type, n, staged, "a block of vectors");
    if (calls_back)
        basis.staging.out = space_allocate(space, shape.type, n, staged, "a block of vectors");
    basis.ritz = rayleigh_ritz_create(check, shape.type, max_dim(widest, 3 * m));
    basis.weights = allocate_tile(check, FLA_DOUBLE, m, 4, "the Ritz values");
    basis.norms = allocate_zeros(check, 7 * (double)m, sizeof(double), "the residual norms");
    basis.given_norms = basis.norms ? basis.norms + 3 * m : NULL;
    basis.mass_norms = basis.norms ? basis.norms + 5 * m : NULL;
    basis.A = operator_for("A", A, basis.staging);
    basis.B = operator_for("B", options->B, basis.staging);
    basis.A.scale *= options->largest ? -1 : 1;
    return basis;
}

void basis_free(Basis *basis)
{
    space_free(basis->space, basis->array);
    space_free(basis->space, basis->staging.in);
    space_free(basis->space, basis->staging.out);
    space_free(basis->space, basis->given_products);
    operator_free(&basis->A);
    operator_free(&basis->B);
    equilibration_free(basis->space, &basis->equilibration);
    rayleigh_ritz_free(&basis->ritz);
    free(basis->weights.memory);
    free(basis->norms);
}

/*
 * A mode of mass m has a share sqrt(m) of a random vector, and its residual is smaller by sqrt(m)
 * again. Scaling the random vectors removes the first factor, and `visibility` holds the second.
 */
void basis_equilibrate(Basis *basis, dim_t pairs, double conditioning)
{
    const Equilibration *found = &basis->equilibration;
    const Tile array = basis->array;

    basis->equilibration = equilibrate_pencil(&basis->A, &basis->B, pairs, basis->m);
    basis->conditioning = fmin(conditioning, 1);
    if (found->random.matrix)
        basis->visibility = sqrt(fmin(EVEN_SPREAD * found->lightest / found->heaviest, 1));
    if (found->lightest > 0 && found->lightest < found->heaviest && isfinite(found->heaviest))
        basis->extra_passes =
            (unsigned)((log(found->lightest) - log(found->heaviest)) / log(epsilon(array.type)));
    if (found->inverse.matrix)
        basis->given_products = tile_transposed(
            space_allocate(basis->space, array.type, 2 * basis->m, array.m, "the products"));
}

void basis_deliver(Basis *basis, FLA_Obj X)
{
    const Tile vectors = tile_columns(basis->staging.in, 0, scalar_columns(X));

    copy_scaled(basis->space, basis->equilibration.forward,
                tile_columns(ritz_vectors(basis), 0, vectors.n), vectors);
    space_scale(basis->space, sqrt(basis->B.scale), vectors);
    for (dim_t j = 0; j < vectors.n && basis->tau > 0; j++)
        space_scale(basis->space, 1 / sqrt(mass_share(basis, basis_pair(basis, j).value)),
                    tile_columns(vectors, j, 1));
    space_get(basis->space, vectors, X);
}

/* The first column of the products [B Y, A Y], where Y is `count` columns from `first` on. */
static dim_t pair_of(const Basis *basis, dim_t first, dim_t count)
{
    return is_given(basis->B.given) ? first + count : first;
}

static Tile form_products(const Basis *basis, dim_t first, dim_t count)
{
    const Tile Y = tile_columns(basis->array, first, count);
    const Tile pair = tile_columns(basis->array, pair_of(basis, first, count), 2 * count);

    if (is_given(basis->B.given))
        apply_operator(&basis->B, Y, tile_columns(pair, 0, count));
    apply_operator(&basis->A, Y, tile_columns(pair, count, count));
    return pair;
}

/* Extends the Gram matrices of the `old` columns from `first` on by the next `count` columns. */
static void extend_gram(Basis *basis, dim_t first, dim_t old, dim_t count)
{
    inner_products(basis->space, tile_columns(basis->array, first, old + count),
                   form_products(basis, first + old, count),
                   rayleigh_ritz_new_columns(&basis->ritz, old, count));
    rayleigh_ritz_extend(basis->space.check, &basis->ritz, old, count);
}

/* OpenBLAS's threads gain nothing on a small problem, and would spin on our workers' cores. */
static bool hold_blas_threads(const Basis *basis)
{
    const bool holds = basis->ritz.size <= LARGEST_SERIAL_ORDER;

    if (holds)
        runtime_enter();
    return holds;
}

/*
 * Extends the Gram matrices like extend_gram, but first orthonormalizes the new columns if they are
 * nearly dependent. That is rare, so one pass usually suffices. Returns how many new columns
 * remain.
 */
static dim_t extend_basis(Basis *basis, dim_t first, dim_t old, dim_t count)
{
    for (unsigned pass = 0; pass < basis->extra_passes + MOST_ATTEMPTS && count > 0; pass++) {
        const unsigned attempt = pass > basis->extra_passes ? pass - basis->extra_passes : 0;
        Tile C;

        extend_gram(basis, first, old, count);

        const bool held = hold_blas_threads(basis);
        const bool is_needed = !failed(basis->space.check) &&
                               find_orthonormalizer(basis->space.check, &basis->ritz, old,
                                                    basis->least_residual, attempt, &C);

        if (held)
            runtime_leave();
        if (!is_needed)
            return count;
        count = C.n;
        if (count > 0)
            combine(basis->space, basis->array, first, C, first + old);
    }
    basis->ritz.size = old;
    return 0;
}

static Step step_from(const Basis *basis, dim_t first, dim_t first_active)
{
    return (Step){basis->m - first, basis->m, first_active,
                  .smallest_row = basis->A.smallest_row / basis->B.norm,
                  .residual = basis->least_residual};
}

/* Replaces [P X] by a Rayleigh-Ritz step. Returns false if the basis has become dependent. */
static bool extract(Basis *basis, Step step)
{
    const dim_t first = basis->m - step.x_first;
    const bool held = hold_blas_threads(basis);
    Tile C;
    const bool succeeded = rayleigh_ritz(basis->space.check, &basis->ritz, step, &C);

    if (held)
        runtime_leave();
    if (succeeded) {
        basis->p = C.n - basis->m;
        memcpy(basis->weights.memory, basis->ritz.values, basis->m * sizeof(double));
        combine(basis->space, basis->array, first, C, basis->m - basis->p);
    }
    return succeeded;
}

static SolveGoal full_goal(const Basis *basis)
{
    return (SolveGoal){residual_share / sqrt((double)basis->array.m), basis->solve_limit};
}

/* Amplifies the light modes in X. The columns from `first_free` on are the workspace. */
static double amplify(const Basis *basis, Tile X, dim_t first_free, SolveGoal goal)
{
    const Tile work = tile_columns(basis->array, first_free, basis->array.n - first_free);

    return amplify_light_modes(&basis->A, &basis->B, X, work, goal);
}

/* Modes that are only moderately light gain too little from one solve, so they get a second. */
static void amplify_random(Basis *basis, Tile X)
{
    const double factor = amplify(basis, X, 2 * basis->m, full_goal(basis));

    basis->may_miss_modes = factor == 0;
    basis->amplification = fmax(basis->amplification, factor);
    if (basis->conditioning == 1 && !basis->may_miss_modes)
        amplify(basis, X, 2 * basis->m, rough_goal);
}

/*
 * Fills columns with random vectors. If `may_amplify`, their light modes are amplified as needed.
 */
static void randomize(Basis *basis, dim_t first, dim_t count, bool may_amplify)
{
    if (count == 0)
        return;

    const bool amplifies = may_amplify && basis->solve_limit > 0 && !basis->may_miss_modes;
    const RowScaling scaling = amplifies ? (RowScaling){0} : basis->equilibration.random;
    const Tile columns = tile_columns(basis->array, first, count);
    const Tile noise = scaling.matrix ? tile_columns(basis->staging.in, 0, count) : columns;

    space_run(basis->space, &noise_kernel, &(Noise){basis->seed, basis->random_columns}, &noise);
    if (scaling.matrix)
        copy_scaled(basis->space, scaling, noise, columns);
    if (amplifies)
        amplify_random(basis, columns);
    basis->random_columns += count;
}

/* The unit vectors are not made orthonormal, which would mix the large rows with the small. */
static bool solve_densely(Basis *basis)
{
    const Tile whole = tile_columns(basis->array, 0, basis->array.m);

    space_scale(basis->space, 0, whole);
    space_run(basis->space, &triangularize_kernel,
              &(Arguments){.uplo = FLA_LOWER_TRIANGULAR, .diag = FLA_UNIT_DIAG}, &whole);
    extend_gram(basis, 0, 0, whole.n);
    basis->origin = FROM_DENSE_SOLVE;
    return extract(basis, step_from(basis, 0, basis->m));
}

static bool solve_among_random(Basis *basis, dim_t kept)
{
    const dim_t m = basis->m;
    const dim_t extra = min_dim(m, basis->array.m - m);

    randomize(basis, m - extra, extra, kept < m);
    randomize(basis, m + kept, m - kept, true);
    if (basis->amplifier && kept < m)
        precondition(basis->amplifier, basis->staging,
                     tile_columns(basis->array, m + kept, m - kept));
    basis->origin = FROM_STEP;
    return extend_basis(basis, m - extra, 0, extra + m) >= m &&
           extract(basis, step_from(basis, m - extra, m));
}

static void refuse_mass(const Basis *basis)
{
    refuse(basis->space.check, FLA_NOT_POSITIVE_DEFINITE,
           "B is not positive definite to working precision");
}

void basis_start(Basis *basis, FLA_Obj start)
{
    const Tile guesses = tile_columns(basis->staging.in, 0, start_width(start));
    const dim_t kept = basis->is_dense ? 0 : guesses.n;
    const RowScaling inverse = basis->equilibration.inverse;

    space_put(basis->space, start, guesses);
    if (guesses.n > 0 && !equilibrate_columns(basis->space, guesses))
        refuse(basis->space.check, FLA_NOT_FINITE, "the start has a NaN or an infinity");
    if (kept > 0)
        copy_scaled(basis->space, inverse, guesses, tile_columns(ritz_vectors(basis), 0, kept));
    if (kept > 0 && inverse.matrix)
        equilibrate_columns(basis->space, tile_columns(ritz_vectors(basis), 0, kept));
    if (!basis->is_dense)
        basis_restart(basis, kept);
    else if (!failed(basis->space.check) && !solve_densely(basis))
        refuse_mass(basis);
}

void basis_restart(Basis *basis, dim_t kept)
{
    if (failed(basis->space.check) || solve_among_random(basis, kept))
        return;
    if (!basis->is_dense || !solve_densely(basis))
        refuse_mass(basis);
}

/* For the scaled A and B. */
static double scaled_tau(const Basis *basis)
{
    return basis->tau * basis->B.scale / basis->A.scale;
}

double mass_share(const Basis *basis, double value)
{
    return basis->tau > 0 ? fmax(1 - scaled_tau(basis) * value, epsilon(basis->array.type)) : 1;
}

/* The caller's B X is a multiple of the residuals for the value 1 / tau. */
static void measure_masses(const Basis *basis, Tile products)
{
    const Tile weights = tile_columns(basis->weights, 2, 2);

    tile_fill(everything, real_scalar(1 / scaled_tau(basis)), weights);
    residual_norms(basis->space, products, weights, basis->mass_norms);
}

void basis_evaluate(Basis *basis)
{
    const dim_t m = basis->m;
    const dim_t width = pair_of(basis, m, m) + m;
    const Tile values = tile_columns(basis->weights, 0, 2);
    Tile products = form_products(basis, m, m);
    double *weights = (double *)basis->weights.memory + m;

    residual_norms(basis->space, tile_columns(basis->array, m, width), values, basis->norms);
    for (dim_t j = 0; j < m; j++) {
        const double norm = basis->norms[width - m + j];

        weights[j] = norm > 0 ? 1 / norm : 0;
    }
    if (basis->given_products.memory) {
        copy_scaled(basis->space, basis->equilibration.inverse, products, basis->given_products);
        products = basis->given_products;
        residual_norms(basis->space, products, values, basis->given_norms);
    }
    if (basis->tau > 0)
        measure_masses(basis, products);
}

Pair basis_pair(const Basis *basis, dim_t j)
{
    const dim_t m = basis->m;
    const double *of_bx = basis->norms + pair_of(basis, 0, m);
    const double *given = basis->given_products.memory ? basis->given_norms : of_bx;
    const double value = tile_get(basis->weights, j, 0).real;
    const double share = mass_share(basis, value);
    const double mass =
        basis->tau > 0 ? fmax(scaled_tau(basis) * basis->mass_norms[m + j], DBL_MIN) : given[j];

    return (Pair){value,           of_bx[m + j] / of_bx[j],
                  value / share,   given[m + j] / share / mass,
                  basis->norms[j], of_bx[j]};
}

/* x^H M x, for two columns of the array. */
static double quadratic_form(const Basis *basis, dim_t x, dim_t product)
{
    Scalar form = zero;
    const FLA_Datatype type = is_complex(basis->array.type) ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE;

    inner_products(basis->space, tile_columns(basis->array, x, 1),
                   tile_columns(basis->array, product, 1), tile_packed(type, 1, 1, &form));
    return form.real;
}

double basis_quotient(const Basis *basis, dim_t j)
{
    const dim_t x = basis->m + j;
    const dim_t bx = pair_of(basis, x, basis->m);

    return quadratic_form(basis, x, bx + basis->m) / quadratic_form(basis, x, bx);
}

double basis_term_size(const Basis *basis, dim_t j)
{
    const Pair pair = basis_pair(basis, j);
    const Tile x = tile_columns(ritz_vectors(basis), j, 1);
    const double ax = absolute_product(&basis->A, x, pair.norm_of_x);
    const double bx = absolute_product(&basis->B, x, pair.norm_of_x);

    return (ax + fabs(pair.value) * bx) / pair.norm_of_bx;
}

double basis_term_bound(const Basis *basis, Pair pair)
{
    return (basis->A.norm + fabs(pair.value) * basis->B.norm) * pair.norm_of_x / pair.norm_of_bx;
}

/* Recomputes the Gram matrices of [P X], and restarts without P if orthogonality is lost. */
static void refresh(Basis *basis)
{
    extend_gram(basis, basis->m - basis->p, 0, basis->p + basis->m);
    if (!failed(basis->space.check) &&
        rayleigh_ritz_orthogonality(&basis->ritz) > worst_orthogonality)
        basis_restart(basis, basis->m);
}

/* W := T R. */
static Tile form_directions(const Basis *basis, Preconditioner *T, dim_t first_active)
{
    const dim_t m = basis->m;
    const dim_t count = m - first_active;
    const dim_t pair = pair_of(basis, m, m);
    const Tile W = tile_columns(basis->array, 2 * m, count);

    residual_directions(basis->space, T->row_scales,
                        tile_part(basis->weights, first_active, 0, count, 2),
                        tile_columns(basis->array, pair, 2 * m), 2 * m - pair);
    precondition(T, basis->staging, W);
    return W;
}

/* Returns how many columns of W add something to [P X]. */
static dim_t add_directions(Basis *basis, Tile W)
{
    return extend_basis(basis, basis->m - basis->p, basis->p + basis->m, W.n);
}

/* Replaces [P X] by the best vectors in [P X W]. */
static void finish_step(Basis *basis, dim_t first_active)
{
    basis->origin = FROM_STEP;
    if (!extract(basis, step_from(basis, basis->m - basis->p, first_active)))
        basis_restart(basis, basis->m);

    const double gram_error = rayleigh_ritz_gram_error(&basis->ritz, 0);

    if (gram_error > pow(epsilon(basis->array.type), 2.0 / 3) ||
        gram_error * basis->ritz.peak_norm > basis->least_residual / 10)
        refresh(basis);
}

void basis_advance(Basis *basis, Preconditioner *T, dim_t first_active)
{
    Preconditioner none = {.kind = FLA_PRECONDITIONER_NONE};

    /*
     * A singular preconditioner may give no new direction. The residuals themselves always give
     * one.
     */
    if (add_directions(basis, form_directions(basis, T, first_active)) == 0 &&
        T->kind != none.kind) {
        basis_evaluate(basis);
        add_directions(basis, form_directions(basis, &none, first_active));
    }
    finish_step(basis, first_active);
}

void basis_advance_light_modes(Basis *basis)
{
    const Tile W = form_directions(basis, &(Preconditioner){.kind = FLA_PRECONDITIONER_NONE}, 0);

    /* If a solve fails, its residual serves as the direction. */
    amplify(basis, W, 3 * basis->m, basis->conditioning < 1 ? full_goal(basis) : rough_goal);
    add_directions(basis, W);
    finish_step(basis, 0);
}

void basis_invert(Basis *basis, Preconditioner *T)
{
    const dim_t m = basis->m;

    space_copy(basis->space, tile_columns(basis->array, pair_of(basis, m, m), m),
               ritz_vectors(basis));
    precondition(T, basis->staging, ritz_vectors(basis));

    const dim_t kept = extend_basis(basis, m, 0, m);

    basis->origin = FROM_INVERSE_ITERATION;
    if (kept < m || !extract(basis, step_from(basis, m, m)))
        basis_restart(basis, kept);
}

/* W := T B W, with its products formed before and after. Returns W's average Rayleigh quotient. */
static double invert_directions(const Basis *basis, Preconditioner *T)
{
    const dim_t m = basis->m;
    const dim_t bw = pair_of(basis, 2 * m, m);
    const Tile W = tile_columns(basis->array, 2 * m, m);
    double sum = 0;

    if (is_given(basis->B.given))
        space_copy(basis->space, tile_columns(basis->array, bw, m), W);
    precondition(T, basis->staging, W);
    form_products(basis, 2 * m, m);
    for (dim_t j = 0; j < m; j++)
        sum +=
            quadratic_form(basis, 2 * m + j, bw + m + j) / quadratic_form(basis, 2 * m + j, bw + j);
    return sum / (double)m;
}

bool basis_sinks_below(Basis *basis, Preconditioner *T, double bound, unsigned steps)
{
    randomize(basis, 2 * basis->m, basis->m, false);
    form_products(basis, 2 * basis->m, basis->m);
    for (unsigned step = 0; step < steps; step++) {
        if (invert_directions(basis, T) < bound)
            return true;
    }
    return false;
}

bool basis_refine(Basis *basis, dim_t first_active)
{
    const RayleighRitz *ritz = &basis->ritz;
    const double error =
        rayleigh_ritz_gram_error(ritz, basis->p) + rayleigh_ritz_orthogonality(ritz);

    if (ritz->is_rough)
        basis->p = 0; /* the large Ritz values come from P */
    else if (error <= 16 * epsilon(basis->array.type))
        return false;
    refresh(basis);

    Step step = step_from(basis, basis->m - basis->p, first_active);

    step.is_last = true;
    if (!extract(basis, step))
        basis_restart(basis, basis->m);
    return true;
}
