#include "eigen/operator.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/leaves.h"
#include "base/memory.h"
#include "base/noise.h"
#include "base/rounding.h"
#include "eigen/multivector.h"

enum {
    POWER_STEPS = 6 /* from random vectors, these find a norm to within a small factor */
};

typedef struct NumberText {
    char text[64];
} NumberText;

static NumberText number_text(FLA_Datatype type, Scalar x)
{
    NumberText number;

    snprintf(number.text, sizeof number.text, is_complex(type) ? "%.15g%+.15gi" : "%.15g", x.real,
             x.imag);
    return number;
}

static void check_entry(Check *check, const char *name, const Sparse *M, dim_t i, dim_t k)
{
    const FLA_Datatype type = M->datatype;
    const dim_t j = sparse_columns(M)[k];
    const Scalar a = sparse_value(M, k);
    const Scalar b = sparse_at(M, j, i);

    if (!isfinite(a.real) || !isfinite(a.imag))
        refuse(check, FLA_NOT_FINITE, "entry (%lu, %lu) of %s, counting from 1, is %s", i + 1,
               j + 1, name, number_text(type, a).text);
    else if (are_conjugates(a, b) ||
             are_mirrored(type, a, b, sparse_at(M, i, i), sparse_at(M, j, j)))
        return;
    else if (i == j)
        refuse(check, FLA_NOT_HERMITIAN,
               "%s is not Hermitian: counting from 1, entry (%lu, %lu) is %s, which is not real",
               name, i + 1, i + 1, number_text(type, a).text);
    else
        refuse(check, FLA_NOT_HERMITIAN,
               "%s is not %s: counting from 1, entry (%lu, %lu) is %s, but (%lu, %lu) is %s", name,
               is_complex(type) ? "Hermitian" : "symmetric", i + 1, j + 1,
               number_text(type, a).text, j + 1, i + 1, number_text(type, b).text);
}

static double row_sum(const Sparse *M, dim_t i)
{
    double sum = 0;

    FOR_EACH_ENTRY (k, M, i)
        sum += modulus(sparse_value(M, k));
    return sum;
}

static double least_positive(double a, double b)
{
    return a > 0 && b > 0 ? fmin(a, b) : fmax(a, b);
}

static void examine_matrix(Operator *M)
{
    const Sparse *matrix = M->given.matrix;

    M->norm = M->smallest_row = 0;
    for (dim_t i = 0; i < matrix->m; i++) {
        const double sum = row_sum(matrix, i);

        M->norm = fmax(M->norm, sum);
        M->smallest_row = least_positive(M->smallest_row, sum);
    }
    if (M->norm > largest_number(matrix->datatype))
        refuse(M->staging.space.check, FLA_NOT_FINITE, "the norm of %s overflows", M->name);
    M->mirror = space_mirror(M->staging.space, sparse_as_tile(matrix), M->name);
}

/*
 * Estimates the smallest nonzero row sum from the products Y with two random unit vectors. Both are
 * seldom small by chance.
 */
static double smallest_row_sum(Tile Y)
{
    double smallest_row = 0;

    for (dim_t i = 0; i < Y.m; i++)
        smallest_row =
            least_positive(smallest_row, modulus(tile_get(Y, i, 0)) + modulus(tile_get(Y, i, 1)));
    return smallest_row * sqrt((double)Y.m);
}

void call_back(const char *name, FLA_Operator M, Staging staging, dim_t count)
{
    Check *check = staging.space.check;
    const Tile in = tile_columns(staging.in, 0, count);
    const Tile out = tile_columns(staging.out, 0, count);
    const FLA_Obj X = object_located(staging.space.where, in, &(Base){0});
    const FLA_Obj Y = object_located(staging.space.where, out, &(Base){0});

    if (failed(check))
        return;

    const FLA_Error status = M.apply(X, Y, M.context);

    /* In an open region, its tasks may still be pending. */
    await_object(X, TO_WRITE);
    await_object(Y, TO_WRITE);
    if (status != FLA_SUCCESS)
        refuse(check, FLA_CALLBACK_FAILED, "the callback for %s returned %d, not FLA_SUCCESS (-1)",
               name, status);
    else if (!is_finite_in(staging.space, out))
        refuse(check, FLA_NOT_FINITE, "the callback for %s gave a NaN or an infinity", name);
}

void call_from_host(const Operator *M, Tile X, Tile Y)
{
    tile_copy(everything, X, Y);
    scale_rows(M->scaling, Y);
    space_put(M->staging.space, object_over(Y, &(Base){0}), tile_columns(M->staging.in, 0, X.n));
    call_back(M->name, M->given, M->staging, X.n);
    space_get(M->staging.space, tile_columns(M->staging.out, 0, Y.n), object_over(Y, &(Base){0}));
    scale_rows(M->scaling, Y);
}

/* Estimates a callback's sizes by power iteration on x. A random y tests x^H M y = (M x)^H y. */
static void examine_callback(Operator *M)
{
    Check *check = M->staging.space.check;
    const Tile vectors =
        allocate_tile(check, M->staging.in.type, M->staging.in.m, 4, "a few vectors");
    const Tile X = tile_columns(vectors, 0, 2);
    const Tile Y = tile_columns(vectors, 2, 2);
    const Tile x = tile_columns(X, 0, 1);
    const Tile y = tile_columns(X, 1, 1);
    double asymmetry = 0;

    if (failed(check))
        return;
    M->norm = 0;
    fill_with_noise(X, 0, 0);
    for (int step = 0; step < POWER_STEPS; step++) {
        normalize_columns(X);
        call_from_host(M, X, Y);
        if (failed(check))
            break;
        if (step == 0)
            M->smallest_row = smallest_row_sum(Y);

        const Scalar a = inner_product(x, tile_columns(Y, 1, 1));
        const Scalar b = inner_product(tile_columns(Y, 0, 1), y);

        asymmetry = fmax(asymmetry, modulus(scalar_sum(a, scalar_times(-1, b))));
        M->norm = fmax(M->norm, column_norm(tile_columns(Y, 0, 1)));
        tile_copy(everything, tile_columns(Y, 0, 1), x);
        fill_with_noise(y, 0, (dim_t)step + 2);
    }
    M->smallest_row = fmin(M->smallest_row, M->norm);
    if (!M->scaling.matrix && asymmetry > sqrt(epsilon(X.type)) * M->norm)
        refuse(check, FLA_NOT_HERMITIAN,
               "%s is not Hermitian: for unit vectors, x' (%s y) and (%s x)' y differ by %.3g",
               M->name, M->name, M->name, asymmetry);
    free(vectors.memory);
}

/* Sets the scale, the sizes and the mirror. */
static void prepare(Operator *M)
{
    if (M->given.matrix)
        examine_matrix(M);
    else if (M->given.apply)
        examine_callback(M);

    const double scale =
        failed(M->staging.space.check) ? 1 : unit_scale(M->staging.in.type, M->norm);

    M->scale = copysign(scale, M->scale);
    M->norm *= scale;
    M->smallest_row *= scale;
}

Operator operator_derived(const char *name, FLA_Operator given, Staging staging)
{
    Operator M = {name, given, staging, .scale = 1, .norm = 1, .smallest_row = 1};

    prepare(&M);
    return M;
}

Operator operator_for(const char *name, FLA_Operator given, Staging staging)
{
    for (dim_t i = 0; given.matrix && i < given.matrix->m && !failed(staging.space.check); i++) {
        FOR_EACH_ENTRY (k, given.matrix, i)
            check_entry(staging.space.check, name, given.matrix, i, k);
    }
    return operator_derived(name, given, staging);
}

void operator_free(const Operator *M)
{
    space_drop(M->staging.space, M->mirror);
    free(M->copy);
}

void operator_equilibrate(Operator *M, RowScaling S)
{
    if (S.matrix && M->given.matrix)
        M->copy = scaled_on_both_sides(M->staging.space.check, S, M->given.matrix);
    if (!S.matrix || failed(M->staging.space.check))
        return;
    space_drop(M->staging.space, M->mirror);
    M->given.matrix = M->copy;
    M->scaling = S;
    prepare(M);
}

void apply_operator(const Operator *M, Tile X, Tile Y)
{
    if (M->given.matrix) {
        sparse_product(M->staging.space, M->scale, M->mirror, X, Y);
        return;
    }
    for (dim_t j = 0; j < X.n; j += M->staging.in.n) {
        const dim_t count = min_dim(M->staging.in.n, X.n - j);
        const Tile out = tile_columns(M->staging.out, 0, count);

        copy_scaled(M->staging.space, M->scaling, tile_columns(X, j, count),
                    tile_columns(M->staging.in, 0, count));
        call_back(M->name, M->given, M->staging, count);
        space_scale(M->staging.space, M->scale, out);
        copy_scaled(M->staging.space, M->scaling, out, tile_columns(Y, j, count));
    }
}

double gershgorin_bound(const Operator *M)
{
    double bound = INFINITY;

    for (dim_t i = 0; i < M->given.matrix->m; i++) {
        const double centre = diagonal_at(M, i);

        bound = fmin(bound, centre + fabs(centre) - fabs(M->scale) * row_sum(M->given.matrix, i));
    }
    return bound;
}

double diagonal_dominance(const Sparse *M)
{
    double bound = INFINITY;

    for (dim_t i = 0; i < M->m; i++) {
        if (M->starts[i] < M->starts[i + 1])
            bound = fmin(bound, 2 - row_sum(M, i) / fabs(sparse_at(M, i, i).real));
    }
    return bound;
}

double scaled_norm(const Operator *M)
{
    const Sparse *matrix = M->given.matrix;
    double *roots = diagonal_of(M);
    double norm = 1;

    for (dim_t i = 0; i < matrix->m && roots; i++)
        roots[i] = sqrt(fabs(roots[i]));
    for (dim_t i = 0; i < matrix->m && roots; i++) {
        double sum = 0;

        FOR_EACH_ENTRY (k, matrix, i)
            sum += modulus(sparse_value(matrix, k)) / roots[i] / roots[sparse_columns(matrix)[k]];
        norm = fmax(norm, sum);
    }
    free(roots);
    return norm;
}

static double absolute_sparse_product(const Operator *M, Tile x)
{
    const Sparse *matrix = M->given.matrix;
    double squares = 0;

    for (dim_t i = 0; i < matrix->m; i++) {
        double sum = 0;

        FOR_EACH_ENTRY (k, matrix, i)
            sum += M->scale * modulus(sparse_value(matrix, k)) *
                   modulus(tile_get(x, sparse_columns(matrix)[k], 0));
        squares += sum * sum;
    }
    return sqrt(squares);
}

/* Random signs on the elements of x keep the terms of a row from cancelling. x is overwritten. */
static double random_sign_product(const Operator *M, Tile x, Tile y)
{
    for (dim_t i = 0; i < x.m; i++)
        tile_put(x, i, 0,
                 scalar_times(copysign(1, noise_at(0, x.m, i, 0).real), tile_get(x, i, 0)));
    call_from_host(M, x, y);
    return fabs(M->scale) * column_norm(y);
}

double absolute_product(const Operator *M, Tile x, double norm_of_x)
{
    Check *check = M->staging.space.check;
    const double least = M->smallest_row * norm_of_x;
    double size = 0;

    if (!is_given(M->given))
        return least;

    const Tile both = allocate_tile(check, x.type, x.m, 2, "two vectors");
    const Tile copy = tile_columns(both, 0, 1);

    space_get(M->staging.space, x, object_over(copy, &(Base){0}));
    if (!failed(check))
        size = M->given.matrix ? absolute_sparse_product(M, copy)
                               : random_sign_product(M, copy, tile_columns(both, 1, 1));
    free(both.memory);
    return fmax(least, size);
}
