#include "lapack/lobpcg/operator.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/leaves.h"
#include "base/rounding.h"
#include "blas/tall.h"

enum {
    POWER_STEPS = 6 /* from random vectors, these find a norm to within a small factor */
};

typedef struct Sizes {
    double norm, finest;
} Sizes;

typedef struct Shown {
    char text[64];
} Shown;

static Shown shown(FLA_Datatype type, Scalar x)
{
    Shown number;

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
               j + 1, name, shown(type, a).text);
    else if (are_conjugates(a, b) ||
             are_mirrored(type, a, b, sparse_at(M, i, i), sparse_at(M, j, j)))
        return;
    else if (i == j)
        refuse(check, FLA_NOT_HERMITIAN,
               "%s is not Hermitian: counting from 1, entry (%lu, %lu) is %s, which is not real",
               name, i + 1, i + 1, shown(type, a).text);
    else
        refuse(check, FLA_NOT_HERMITIAN,
               "%s is not %s: counting from 1, entry (%lu, %lu) is %s, but (%lu, %lu) is %s", name,
               is_complex(type) ? "Hermitian" : "symmetric", i + 1, j + 1, shown(type, a).text,
               j + 1, i + 1, shown(type, b).text);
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

static Sizes examine_matrix(Check *check, const char *name, const Sparse *M)
{
    Sizes sizes = {0};

    for (dim_t i = 0; i < M->m && !failed(check); i++) {
        FOR_EACH_ENTRY (k, M, i)
            check_entry(check, name, M, i, k);

        const double sum = row_sum(M, i);

        sizes = (Sizes){fmax(sizes.norm, sum), least_positive(sizes.finest, sum)};
    }
    if (sizes.norm > largest_number(M->datatype))
        refuse(check, FLA_NOT_FINITE, "the norm of %s overflows", name);
    return sizes;
}

/* From a matrix's products with two random unit vectors, which are seldom both small by chance. */
static double finest_row(Tile Y)
{
    double finest = 0;

    for (dim_t i = 0; i < Y.m; i++)
        finest = least_positive(finest, modulus(tile_get(Y, i, 0)) + modulus(tile_get(Y, i, 1)));
    return finest * sqrt((double)Y.m);
}

/* The same by power iteration on two vectors x and y, with which x^H M y must be (M x)^H y. */
static Sizes examine_callback(Check *check, const char *name, FLA_Operator M, Staging staging)
{
    const Tile X = tile_columns(staging.in, 0, 2);
    const Tile Y = tile_columns(staging.out, 0, 2);
    const Tile x = tile_columns(X, 0, 1);
    const Tile y = tile_columns(X, 1, 1);
    double norm = 0;
    double finest = 0;
    double asymmetry = 0;

    fill_with_noise(X, 0, 0);
    for (int step = 0; step < POWER_STEPS && !failed(check); step++) {
        normalize_columns(X);
        call_back(check, name, M, X, Y);
        if (failed(check))
            break;
        if (step == 0)
            finest = finest_row(Y);

        const Scalar a = inner_product(x, tile_columns(Y, 1, 1));
        const Scalar b = inner_product(tile_columns(Y, 0, 1), y);

        asymmetry = fmax(asymmetry, modulus(scalar_sum(a, scalar_times(-1, b))));
        norm = fmax(norm, column_norm(tile_columns(Y, 0, 1)));
        tile_copy(everything, tile_columns(Y, 0, 1), x);
        fill_with_noise(y, 0, (dim_t)step + 2);
    }
    if (asymmetry > 0 && asymmetry > sqrt(epsilon(X.type)) * norm)
        refuse(check, FLA_NOT_HERMITIAN,
               "%s is not Hermitian: for unit vectors, x' (%s y) and (%s x)' y differ by %.3g",
               name, name, name, asymmetry);
    return (Sizes){norm, fmin(finest, norm)};
}

Operator operator_for(Check *check, const char *name, FLA_Operator given, Staging staging)
{
    if (failed(check) || !is_given(given))
        return (Operator){name, given, 1, 1, 1};

    const Sizes sizes = given.matrix ? examine_matrix(check, name, given.matrix)
                                     : examine_callback(check, name, given, staging);
    const double scale = unit_scale(staging.in.type, sizes.norm);

    return (Operator){name, given, scale, scale * sizes.norm, scale * sizes.finest};
}

void call_back(Check *check, const char *name, FLA_Operator M, Tile X, Tile Y)
{
    Base bases[2];

    if (failed(check))
        return;

    const FLA_Error status =
        M.apply(object_over(X, &bases[0]), object_over(Y, &bases[1]), M.context);

    /* In an open region, its tasks may still be pending. */
    await_tile(X, TO_WRITE);
    await_tile(Y, TO_WRITE);
    if (status != FLA_SUCCESS)
        refuse(check, FLA_CALLBACK_FAILED, "the callback for %s returned %d, not FLA_SUCCESS (-1)",
               name, status);
    else if (!isfinite(largest_part(Y)))
        refuse(check, FLA_NOT_FINITE, "the callback for %s gave a NaN or an infinity", name);
}

void apply_operator(Check *check, const Operator *M, Staging staging, Tile X, Tile Y)
{
    if (M->given.matrix) {
        sparse_product(check, M->scale, M->given.matrix, X, Y);
        return;
    }
    for (dim_t j = 0; j < X.n && !failed(check); j += staging.in.n) {
        const dim_t count = min_dim(staging.in.n, X.n - j);
        const Tile in = tile_columns(staging.in, 0, count);
        const Tile out = tile_columns(staging.out, 0, count);

        tile_copy(everything, tile_columns(X, j, count), in);
        call_back(check, M->name, M->given, in, out);
        tile_scale(everything, real_scalar(M->scale), out);
        tile_copy(everything, out, tile_columns(Y, j, count));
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

/* With random signs on the elements of x, the terms of a row no longer cancel. */
static double scrambled_product(Check *check, const Operator *M, Staging staging, Tile x)
{
    const Tile in = tile_columns(staging.in, 0, 1);
    const Tile out = tile_columns(staging.out, 0, 1);

    fill_with_noise(in, 0, 0);
    for (dim_t i = 0; i < x.m; i++)
        tile_put(in, i, 0, scalar_times(copysign(1, tile_get(in, i, 0).real), tile_get(x, i, 0)));
    call_back(check, M->name, M->given, in, out);
    return failed(check) ? 0 : fabs(M->scale) * column_norm(out);
}

double absolute_product(Check *check, const Operator *M, Staging staging, Tile x, double norm_of_x)
{
    const double least = M->finest * norm_of_x;

    if (!is_given(M->given))
        return least;
    return fmax(least, M->given.matrix ? absolute_sparse_product(M, x)
                                       : scrambled_product(check, M, staging, x));
}
