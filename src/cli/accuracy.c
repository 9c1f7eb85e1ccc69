#include "cli/accuracy.h"

#include "base/columns.h"
#include "base/elements.h"
#include "cli/matrices.h"

enum {
    SKETCH_ROWS = 8
};

/* The largest double would print as 1.8e+308, which reads back as infinity. */
static const double largest_condition = 1e308;

/* Real numbers, uniform in an interval of this width around zero, and the same in every run. */
static FLA_Obj create_random(Check *check, FLA_Datatype type, dim_t m, dim_t n, double width)
{
    const FLA_Obj W = create_matrix(check, type, m, n);
    unsigned short seed[3] = {0x5eed, 0x7f1a, 0x3e0b};

    for (dim_t k = 0; k < m * n && !failed(check); k++)
        tile_put(tile_of(W), k % m, k / m, (Scalar){width * (erand48(seed) - 0.5), 0});
    return W;
}

/* Half of the datatype's largest exponent. */
static int half_range(FLA_Datatype type)
{
    return (is_single(type) ? FLT_MAX_EXP : DBL_MAX_EXP) / 2;
}

/* A := 2^exponent A, in two steps, since that factor may be out of range. */
static void scale_by_power(FLA_Obj A, double exponent)
{
    tile_scale(everything, real_scalar(exp2(floor(exponent / 2))), tile_of(A));
    tile_scale(everything, real_scalar(exp2(ceil(exponent / 2))), tile_of(A));
}

static Sketch normalized(Check *check, FLA_Obj rows, double exponent)
{
    const double largest = failed(check) || is_empty(rows) ? 0 : largest_part(tile_of(rows));

    if (largest == 0)
        return (Sketch){rows, -INFINITY};
    scale_by_power(rows, -logb(largest));
    return (Sketch){rows, exponent + logb(largest)};
}

/* Elements of variance 1 / SKETCH_ROWS preserve the square of a norm, on average. */
Sketch sketch_of_identity(Check *check, FLA_Datatype type, dim_t n)
{
    return normalized(check, create_random(check, type, SKETCH_ROWS, n, sqrt(12.0 / SKETCH_ROWS)),
                      0);
}

/*
 * Frees the sketch, and returns its product with A. The sketch is first scaled up, so that a tiny A
 * loses no digits. If the product overflows, the sketch is scaled down and multiplied again.
 */
static Sketch multiply(Check *check, Sketch left, FLA_Obj A)
{
    const FLA_Datatype type = A.base->datatype;
    const FLA_Obj product = create_matrix(check, type, SKETCH_ROWS, columns(A));
    int exponent = 0;

    for (int attempt = 0; attempt < 3 && !failed(check) && !is_empty(A); attempt++) {
        const int step = attempt == 0 ? half_range(type) : -half_range(type);

        exponent += step;
        scale_by_power(left.rows, step);
        keep(check, FLA_Gemm_external(FLA_NO_TRANSPOSE, trans_of(A), FLA_ONE, left.rows,
                                      unflagged(A), FLA_ZERO, product));
        if (isfinite(largest_part(tile_of(product))))
            break;
    }
    free_matrix(&left.rows);
    return normalized(check, product, left.exponent - exponent);
}

Sketch sketch(Check *check, FLA_Obj A)
{
    return multiply(check, sketch_of_identity(check, A.base->datatype, rows(A)), A);
}

/* The logarithm of the Frobenius norm. This frees the sketch. */
static double log_of_sketch(Check *check, Sketch taken)
{
    const double norm = norm_of(check, FLA_Norm_frob, taken.rows);

    free_matrix(&taken.rows);
    return log2(norm) + taken.exponent;
}

/* Frees both, and gives their difference. */
static Sketch subtract(Check *check, Sketch left, Sketch right)
{
    const double exponent = fmax(left.exponent, right.exponent);

    if (!failed(check) && isfinite(exponent)) {
        scale_by_power(left.rows, left.exponent - exponent);
        scale_by_power(right.rows, right.exponent - exponent);
        keep(check, FLA_Axpy_external(FLA_MINUS_ONE, right.rows, left.rows));
    }
    free_matrix(&right.rows);
    return (Sketch){left.rows, exponent};
}

/* The logarithm of the Frobenius norm, even if that overflows. */
static double log_of_size(Check *check, FLA_Obj X)
{
    const double norm = norm_of(check, FLA_Norm_frob, X);

    return isfinite(norm) ? log2(norm) : log_of_sketch(check, sketch(check, X));
}

/* |A X - B| / (|A| |X| + 2^log_more). */
static double relative_gap(Check *check, Sketch of_a, FLA_Obj X, Sketch of_b, double log_more)
{
    const double log_product =
        log2(norm_of(check, FLA_Norm_frob, of_a.rows)) + of_a.exponent + log_of_size(check, X);
    const double log_gap = log_of_sketch(check, subtract(check, multiply(check, of_a, X), of_b));

    if (log_gap == -INFINITY)
        return 0;
    return fmin(1 / (exp2(log_product - log_gap) + exp2(log_more - log_gap)), 1);
}

double residual(Check *check, Sketch of_a, FLA_Obj X, Sketch of_b)
{
    return relative_gap(check, of_a, X, of_b, -INFINITY);
}

double residual_beside(Check *check, Sketch of_a, FLA_Obj X, FLA_Obj R, Sketch of_b)
{
    const Sketch of_rest = subtract(check, of_b, sketch(check, R));

    return relative_gap(check, of_a, X, of_rest, log_of_size(check, R));
}

/* The 1-norm of scale A. */
static double largest_column_sum(double scale, Tile A)
{
    double largest = 0;

    for (dim_t j = 0; j < A.n; j++) {
        double sum = 0;

        for (dim_t i = 0; i < A.m; i++)
            sum += modulus(scalar_times(scale, tile_get(A, i, j)));
        largest = fmax(largest, sum);
    }
    return largest;
}

double log_of_norm(Check *check, FLA_Obj A)
{
    const int exponent = half_range(FLA_FLOAT); /* more than that of any number of rows */

    if (failed(check))
        return 0;

    /* FLA_Norm1 is faster, but it counts a complex number as |re| + |im|. */
    const double norm =
        FLA_Obj_is_real(A) ? norm_of(check, FLA_Norm1, A) : largest_column_sum(1, tile_of(A));

    if (isfinite(norm))
        return log2(norm);
    return log2(largest_column_sum(ldexp(1, -exponent), tile_of(A))) + exponent;
}

double condition_from_log(double logarithm)
{
    return fmin(exp2(logarithm), largest_condition);
}

double estimate_condition(Check *check, Structure structure, FLA_Obj A, double log_norm)
{
    double numbers[] = {exp2(log_norm), 1};
    const FLA_Obj both = object_over(tile_packed(FLA_DOUBLE, 2, 1, numbers), &(Base){0});
    const FLA_Obj norm = part(both, 0, 0, 1, 1);
    const FLA_Obj rcond = part(both, 1, 0, 1, 1);
    const FLA_Uplo uplo = uplo_of(structure);

    if (failed(check))
        return 0;
    if (structure == GENERAL)
        keep(check, FLA_LU_rcond(FLA_NO_TRANSPOSE, A, norm, rcond));
    else if (structure == SPD)
        keep(check, FLA_Chol_rcond(uplo, A, norm, rcond));
    else
        keep(check, FLA_Triangular_rcond(uplo, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, A, rcond));
    return fmin(1 / numbers[1], largest_condition);
}
