#include "cli/accuracy.h"

#include "base/columns.h"
#include "base/elements.h"
#include "cli/matrices.h"

enum {
    SKETCH_ROWS = 8,
    ESTIMATE_ROUNDS = 2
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

double residual(Check *check, Sketch of_a, FLA_Obj X, Sketch of_b)
{
    const double log_a = log2(norm_of(check, FLA_Norm_frob, of_a.rows)) + of_a.exponent;
    const double norm_of_x = norm_of(check, FLA_Norm_frob, X);
    const double log_x =
        isfinite(norm_of_x) ? log2(norm_of_x) : log_of_sketch(check, sketch(check, X));
    const double log_gap = log_of_sketch(check, subtract(check, multiply(check, of_a, X), of_b));

    return log_gap == -INFINITY ? 0 : exp2(fmin(log_gap - log_a - log_x, 0));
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

/* x := inv(A) x, or the same with the adjoint of A. */
static void apply_inverse(Check *check, Structure structure, FLA_Trans trans, FLA_Obj A, FLA_Obj x)
{
    const FLA_Uplo uplo = uplo_of(structure);

    if (structure == SPD && !failed(check))
        keep(check, FLA_Trsv_external(uplo, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, A, x));
    if (!failed(check))
        keep(check, FLA_Trsv_external(uplo, structure == SPD ? FLA_CONJ_TRANSPOSE : trans,
                                      FLA_NONUNIT_DIAG, A, x));
}

/* Gives each element the modulus `size`, and returns the 1-norm that x had. */
static double replace_by_signs(Tile x, double size)
{
    double sum = 0;

    for (dim_t i = 0; i < x.m; i++) {
        const Scalar value = tile_get(x, i, 0);
        const double length = modulus(value);

        sum += length;
        tile_put(x, i, 0,
                 length > 0 ? (Scalar){value.real / length * size, value.imag / length * size}
                            : (Scalar){size, 0});
    }
    return isnan(sum) ? INFINITY : sum;
}

/* Makes the largest element `size` and the rest zero, and returns the modulus that it had. */
static double replace_by_unit_vector(Tile x, double size)
{
    dim_t place = 0;
    double largest = 0;

    for (dim_t i = 0; i < x.m; i++) {
        const double length = modulus(tile_get(x, i, 0));

        if (length > largest) {
            largest = length;
            place = i;
        }
    }
    tile_fill(everything, zero, x);
    tile_put(x, place, 0, (Scalar){size, 0});
    return largest;
}

/*
 * Hager's method, which searches for the column of the inverse with the largest sum. The usual
 * start of all ones misses two rows that are nearly equal, so this starts from a random vector.
 *
 * The norm of x is the square root of A's norm, which keeps both x and the solution far from
 * overflow and underflow. If a solve still overflows, that gives a lower bound on the condition.
 */
double estimate_condition(Check *check, Structure structure, FLA_Obj A, double log_norm)
{
    const FLA_Datatype type = A.base->datatype;

    if (failed(check) || is_empty(A))
        return 0;

    const double size = exp2(log_norm / 2);
    FLA_Obj x = create_random(check, type, A.m, 1, 2 * size / (double)A.m);
    double growth = 0;

    for (int round = 0; round < ESTIMATE_ROUNDS && !failed(check) && isfinite(growth); round++) {
        apply_inverse(check, structure, FLA_NO_TRANSPOSE, A, x);
        growth = fmax(growth, replace_by_signs(tile_of(x), size));
        apply_inverse(check, structure, FLA_CONJ_TRANSPOSE, A, x);
        growth = fmax(growth, replace_by_unit_vector(tile_of(x), size));
    }
    free_matrix(&x);
    if (!isfinite(growth))
        return condition_from_log(log2(largest_number(type)) - fabs(log_norm) / 2);
    return condition_from_log(log2(growth) + log_norm / 2);
}
