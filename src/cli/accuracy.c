#include "cli/accuracy.h"

#include "base/elements.h"
#include "cli/matrices.h"
#include "io/dense.h"

enum {
    SKETCH_ROWS = 8,
    ESTIMATE_ROUNDS = 2
};

/* Real numbers, uniform in an interval of this width around zero, and the same in every run. */
static FLA_Obj create_noise(Check *check, FLA_Datatype type, dim_t m, dim_t n, double width)
{
    const FLA_Obj W = create_zeros(check, type, m, n);
    unsigned short seed[3] = {0x5eed, 0x7f1a, 0x3e0b};

    for (dim_t k = 0; k < m * n && !failed(check); k++)
        tile_put(tile_of(W), k % m, k / m, (Scalar){width * (erand48(seed) - 0.5), 0});
    return W;
}

/* Elements of variance 1 / SKETCH_ROWS keep the square of a norm, on average. */
FLA_Obj sketch_of_identity(Check *check, FLA_Datatype type, dim_t n)
{
    return create_noise(check, type, SKETCH_ROWS, n, sqrt(12.0 / SKETCH_ROWS));
}

/* C := W A + beta C */
static void multiply(Check *check, FLA_Obj W, FLA_Obj A, FLA_Obj beta, FLA_Obj C)
{
    if (!failed(check))
        keep(check,
             FLA_Gemm_external(FLA_NO_TRANSPOSE, trans_of(A), FLA_ONE, W, unflagged(A), beta, C));
}

FLA_Obj sketch(Check *check, FLA_Obj A)
{
    FLA_Obj W = sketch_of_identity(check, A.base->datatype, rows(A));
    const FLA_Obj WA = create_zeros(check, A.base->datatype, SKETCH_ROWS, columns(A));

    multiply(check, W, A, FLA_ZERO, WA);
    discard(&W);
    return WA;
}

double residual(Check *check, FLA_Obj A_sketch, FLA_Obj X, FLA_Obj B_sketch)
{
    multiply(check, A_sketch, X, FLA_MINUS_ONE, B_sketch);

    const double gap = measure(check, FLA_Norm_frob, B_sketch);
    const double scale = measure(check, FLA_Norm_frob, A_sketch) * measure(check, FLA_Norm_frob, X);

    discard(&A_sketch);
    discard(&B_sketch);
    return gap == 0 ? 0 : gap / scale;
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
static double keep_directions(Tile x, double size)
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
static double keep_largest(Tile x, double size)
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
 * Hager's method, which climbs towards the column of the inverse with the largest sum. Its usual
 * start, all ones, is blind to two rows that are nearly equal, so this one starts from noise.
 */
double estimate_condition(Check *check, Structure structure, FLA_Obj A, double norm)
{
    const double size = fmin(norm, 1); /* the inverse of a tiny A must not overflow x */
    FLA_Obj x = create_noise(check, A.base->datatype, A.m, 1, 2 * size / (double)A.m);
    double growth = 0;

    for (int round = 0; round < ESTIMATE_ROUNDS && !failed(check) && !is_empty(A); round++) {
        apply_inverse(check, structure, FLA_NO_TRANSPOSE, A, x);
        growth = fmax(growth, keep_directions(tile_of(x), size));
        apply_inverse(check, structure, FLA_CONJ_TRANSPOSE, A, x);
        growth = fmax(growth, keep_largest(tile_of(x), size));
    }
    discard(&x);
    return growth * fmax(norm, 1);
}
