/*
 * Jacobi's eigenvalue method. LAPACK is many times faster, but its errors are proportional to the
 * largest element. The errors of a Jacobi rotation are proportional to the elements that it mixes,
 * so the small eigenpairs of a badly scaled matrix keep their digits.
 */
#include "eigen/rayleigh_ritz.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/rounding.h"

enum {
    MOST_SWEEPS = 100 /* about ten are usual */
};

void swap_columns(Tile A, dim_t i, dim_t j)
{
    for (dim_t row = 0; row < A.m; row++) {
        const Scalar x = tile_get(A, row, i);

        tile_put(A, row, i, tile_get(A, row, j));
        tile_put(A, row, j, x);
    }
}

/* The real numbers in an element. */
static dim_t parts_of(Tile A)
{
    return is_complex(A.type) ? 2 : 1;
}

static double *element(Tile A, dim_t i, dim_t j)
{
    return (double *)tile_address(A) + (i + j * A.cs) * parts_of(A);
}

/* Row j := the conjugate of column j, from element `first` on. */
static void mirror_column(Tile A, dim_t j, dim_t first)
{
    const double *column = element(A, 0, j);
    double *row = element(A, j, 0);

    if (!is_complex(A.type)) {
        for (dim_t i = first; i < A.m; i++)
            row[i * A.cs] = column[i];
        return;
    }
    for (dim_t i = first; i < A.m; i++) {
        row[2 * i * A.cs] = column[2 * i];
        row[2 * i * A.cs + 1] = -column[2 * i + 1];
    }
}

typedef struct Rotation {
    Scalar phase; /* of the first column, which makes the rest real */
    double cosine, sine;
} Rotation;

static void rotate_columns(Tile A, dim_t p, dim_t q, Rotation rotation)
{
    const dim_t count = A.m * parts_of(A);
    double *x = element(A, 0, p);
    double *y = element(A, 0, q);

    if (is_complex(A.type))
        tile_scale(everything, rotation.phase, tile_columns(A, p, 1));
    for (dim_t i = 0; i < count; i++) {
        const double old = x[i];

        x[i] = rotation.cosine * old - rotation.sine * y[i];
        y[i] = rotation.sine * old + rotation.cosine * y[i];
    }
}

/*
 * Makes element (q, p) zero, unless it is too small to show in the residual of either pair. Row p
 * is left out of date.
 */
static bool annihilate(Tile A, Tile V, dim_t p, dim_t q)
{
    const double app = *element(A, p, p);
    const double aqq = *element(A, q, q);
    const Scalar aqp = tile_get(A, q, p);
    const double size = modulus(aqp);

    if (size <= fmax(DBL_EPSILON * fmin(fabs(app), fabs(aqq)), DBL_MIN))
        return false;

    const double coupling = is_complex(A.type) ? size : aqp.real;
    const double cotangent = (aqq - app) / (2 * coupling); /* of twice the angle */
    const double tangent = copysign(1, cotangent) / (fabs(cotangent) + hypot(1, cotangent));
    const double cosine = 1 / sqrt(1 + tangent * tangent);
    const Rotation rotation = {{aqp.real / size, -aqp.imag / size}, cosine, cosine * tangent};

    rotate_columns(A, p, q, rotation);
    rotate_columns(V, p, q, rotation);
    tile_put(A, p, p, real_scalar(app - tangent * coupling));
    tile_put(A, q, q, real_scalar(aqq + tangent * coupling));
    tile_put(A, q, p, zero);
    tile_put(A, p, q, zero);
    mirror_column(A, q, 0);
    return true;
}

/* Returns whether it changed anything. */
static bool sweep(Tile A, Tile V)
{
    bool has_rotated = false;

    for (dim_t p = 0; p < A.n; p++) {
        for (dim_t q = p + 1; q < A.n; q++)
            has_rotated |= annihilate(A, V, p, q);
        mirror_column(A, p, 0);
    }
    return has_rotated;
}

static void sort_pairs(Tile V, double values[])
{
    for (dim_t j = 0; j < V.n; j++) {
        dim_t least = j;

        for (dim_t i = j + 1; i < V.n; i++)
            least = values[i] < values[least] ? i : least;

        const double value = values[least];

        values[least] = values[j];
        values[j] = value;
        swap_columns(V, j, least);
    }
}

void jacobi_eigenpairs(Check *check, Tile A, Tile V, double values[])
{
    int sweeps = 0;

    for (dim_t j = 0; j < A.n; j++)
        mirror_column(A, j, j);
    tile_fill(everything, zero, V);
    tile_fill(main_diagonal, one, V);
    while (!failed(check) && sweep(A, V)) {
        if (++sweeps == MOST_SWEEPS)
            refuse(check, FLA_FAILURE, "the dense eigensolver did not converge");
    }
    for (dim_t j = 0; j < A.n; j++)
        values[j] = *element(A, j, j);
    sort_pairs(V, values);
}
