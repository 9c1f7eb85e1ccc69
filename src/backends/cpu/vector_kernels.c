/* Level-1 and level-2 kernels, and ways around the faults of their routines. */
#include "backends/cpu/cpu.h"
#include "backends/cpu/fortran.h"
#include "backends/cpu/openblas.h"
#include "base/elements.h"
#include "kernels/layout.h"

static double column_norm(Tile x)
{
    void *nrm2 = openblas(x.type)->nrm2;

    if (is_single(x.type))
        return ((SingleNrm2 *)nrm2)((int)x.m, tile_address(x), blas_increment(x));
    return ((DoubleNrm2 *)nrm2)((int)x.m, tile_address(x), blas_increment(x));
}

FLATTENED static Status run_nrm2(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    double *norm = tile_address(tiles[1]);

    (void)context;
    (void)given;
    for (dim_t j = 0; j < tiles[0].n; j++) {
        const double more = column_norm(tile_part(tiles[0], 0, j, tiles[0].m, 1));

        /* hypot lets an infinity hide a NaN. */
        *norm = isnan(*norm) || isnan(more) ? NAN : hypot(*norm, more);
    }
    return status_ok;
}

const Kernel nrm2_kernel = {"nrm2", OPERANDS(READ, READ_WRITE), .needs_host = true,
                            .run = run_nrm2};

static Scalar dot(void *routine, Tile x, Tile y)
{
    const int n = (int)x.m;
    const int incx = blas_increment(x);
    const int incy = blas_increment(y);
    Number rho;

    if (x.type == FLA_FLOAT)
        return (Scalar){((SingleDot *)routine)(n, tile_address(x), incx, tile_address(y), incy), 0};
    if (x.type == FLA_DOUBLE)
        return (Scalar){((DoubleDot *)routine)(n, tile_address(x), incx, tile_address(y), incy), 0};
    ((ComplexDot *)routine)(n, tile_address(x), incx, tile_address(y), incy, &rho);
    return tile_get(tile_packed(x.type, 1, 1, &rho), 0, 0);
}

/* The complex dot reads one stride past a strided vector, so the last term comes from copies. */
static Scalar dot_within_bounds(void *routine, Tile x, Tile y)
{
    if (!is_complex(x.type) || (x.rs == 1 && y.rs == 1))
        return dot(routine, x, y);

    const dim_t last = x.m - 1;
    Number ends[] = {number_as(x.type, tile_get(x, last, 0)),
                     number_as(y.type, tile_get(y, last, 0))};
    const Scalar term =
        dot(routine, tile_packed(x.type, 1, 1, &ends[0]), tile_packed(y.type, 1, 1, &ends[1]));

    return scalar_sum(dot(routine, tile_part(x, 0, 0, last, 1), tile_part(y, 0, 0, last, 1)), term);
}

/* alpha x, where neither a zero alpha nor a real one spreads a NaN or an infinity. */
static Scalar scaled(Scalar alpha, Scalar x)
{
    tile_scale(everything, alpha, tile_packed(FLA_DOUBLE_COMPLEX, 1, 1, &x));
    return x;
}

FLATTENED static Status run_dot(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    const TypedBlas *blas = openblas(tiles[0].type);
    Packing packing = packing_begin(context);
    Scalar product = zero;

    if (!tile_is_empty(tiles[0]) && !is_zero(arguments->alpha)) {
        const Tile x = vector_input(&packing, tiles[0].conj ? tile_conjugated(tiles[0]) : tiles[0]);
        const Tile y = vector_input(&packing, tiles[1]);

        if (!is_ok(packing.status))
            return packing_end(&packing);
        product = dot_within_bounds(tiles[0].conj ? blas->dotc : blas->dotu, x, y);
    }
    tile_put(tiles[2], 0, 0,
             scalar_sum(scaled(arguments->alpha, product),
                        scaled(arguments->beta, tile_get_exactly(tiles[2], 0, 0))));
    return packing_end(&packing);
}

const Kernel dot_kernel = {"dot", OPERANDS(READ, READ, READ_WRITE),
                           .multiplications = area_of_first, .needs_host = true, .run = run_dot};

/* Unlike gemm_kernel, this is one gemv at every size, so it always rounds as BLAS does. */
FLATTENED static Status run_gemv(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    const Arguments *arguments = given;
    Packing packing = packing_begin(context);
    const Tile A = matrix_input(&packing, everything, tiles[0]);
    const Tile x = vector_input(&packing, tiles[1]);
    const Tile y = vector_output(&packing, tiles[2]);

    if (is_ok(packing.status))
        packing.status = plain_routines.gemv(NULL, arguments->alpha, A, x, arguments->beta, y);
    return packing_end(&packing);
}

const Kernel gemv_kernel = {"gemv", OPERANDS(READ, READ, READ_WRITE),
                            .multiplications = area_of_first, .needs_host = true, .run = run_gemv};

static bool is_only_row_major(Tile A)
{
    return !is_column_major(A) && is_column_major(tile_transposed(A));
}

/* y += alpha A x, for the last row and column alone of a real symmetric A. */
static void add_border(Scalar alpha, Triangle A, Tile x, Tile y)
{
    const dim_t last = x.m - 1;
    const Tile lower = A.uplo == FLA_LOWER_TRIANGULAR ? A.tile : tile_transposed(A.tile);
    const Tile row = tile_part(lower, last, 0, 1, x.m);

    plain_routines.gemv(NULL, alpha, row, x, one, tile_part(y, last, 0, 1, 1));
    if (last > 0)
        plain_routines.gemv(NULL, alpha, tile_transposed(tile_part(row, 0, 0, 1, last)),
                            tile_part(x, last, 0, 1, 1), one, tile_part(y, 0, 0, last, 1));
}

FLATTENED static Status run_symv(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    const Arguments *arguments = given;
    const bool is_hermitian = arguments->symmetry == HERMITIAN;
    const bool flip = is_only_row_major(tiles[0]);

    /* The transpose of a Hermitian matrix is its conjugate, so the equation is conjugated too. */
    const bool conj = flip && is_hermitian;
    const Scalar alpha = conjugate_if(conj, arguments->alpha);
    const Tile y = conj ? tile_conjugated(tiles[2]) : tiles[2];
    FortranSymv *symv = is_hermitian ? openblas(y.type)->hemv : openblas(y.type)->symv;
    Triangle A = {tiles[0], arguments->uplo, FLA_NONUNIT_DIAG};
    Packing packing = packing_begin(context);

    /* hemv reads one element past each vector, so it gets copies with room to spare. */
    const Tile copies = scratch_tile(&packing, y.type, y.m + 1, 2);
    const Tile x_copy = tile_part(copies, 0, 0, y.m, 1);
    const Tile y_copy = tile_part(copies, 0, 1, y.m, 1);

    /* The real SSE kernels read one element past the matrix, so they get one column too few. */
    const dim_t order = is_complex(y.type) ? y.m : y.m - 1;

    A = triangle_input(&packing, flip ? triangle_transposed(A) : A);
    if (is_ok(packing.status)) {
        tile_copy(everything, conj ? tile_conjugated(tiles[1]) : tiles[1], x_copy);
        tile_copy(everything, y, y_copy);
        tile_scale(everything, conjugate_if(conj, arguments->beta), y_copy);
        symv(UPLO(A), INT(order), NUMBER(y, alpha), MATRIX(A.tile), VECTOR(x_copy), NUMBER(y, one),
             VECTOR(y_copy), 1);
        if (order < y.m)
            add_border(alpha, A, x_copy, y_copy);
        tile_copy(everything, y_copy, y);
    }
    return packing_end(&packing);
}

const Kernel symv_kernel = {"symv", OPERANDS(READ, READ, READ_WRITE),
                            .multiplications = area_of_first, .needs_host = true, .run = run_symv};

FLATTENED static Status run_trmv(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    const Arguments *arguments = given;
    Packing packing = packing_begin(context);
    const Tile product = scratch_tile(&packing, tiles[1].type, tiles[1].m, 1);
    const Triangle A = triangle_input(&packing, triangle_of(arguments, tiles[0]));
    const Tile y = vector_output(&packing, tiles[2]);

    if (is_ok(packing.status)) {
        tile_copy(everything, tiles[1], product);
        plain_routines.trmv(NULL, A, product);
        tile_scale(everything, arguments->beta, y);
        plain_routines.axpy(NULL, arguments->alpha, product, y);
    }
    return packing_end(&packing);
}

const Kernel trmv_kernel = {"trmv", OPERANDS(READ, READ, READ_WRITE),
                            .multiplications = area_of_first, .needs_host = true, .run = run_trmv};

static double outer_multiplications(const Tile tiles[])
{
    return (double)tiles[0].m * (double)tiles[1].m;
}

FLATTENED static Status run_ger(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    const bool flip = is_only_row_major(tiles[2]); /* A' += alpha y x' */
    Packing packing = packing_begin(context);
    const Tile x = vector_input(&packing, tiles[flip ? 1 : 0]);
    const Tile y = vector_input(&packing, tiles[flip ? 0 : 1]);
    const Tile A = matrix_output(&packing, everything, flip ? tile_transposed(tiles[2]) : tiles[2]);

    for (dim_t i = 0; i < A.m && is_ok(packing.status); i += OPENBLAS_LONGEST_GATHER) {
        const dim_t m = min_dim(OPENBLAS_LONGEST_GATHER, A.m - i);

        openblas(A.type)->geru(INT(m), INT(A.n), NUMBER(A, arguments->alpha),
                               VECTOR(tile_part(x, i, 0, m, 1)), VECTOR(y),
                               MATRIX(tile_part(A, i, 0, m, A.n)));
    }
    return packing_end(&packing);
}

const Kernel ger_kernel = {"ger", OPERANDS(READ, READ, READ_WRITE),
                           .multiplications = outer_multiplications, .needs_host = true,
                           .run = run_ger};

FLATTENED static Status run_syr(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    const bool is_hermitian = arguments->symmetry == HERMITIAN;
    const bool flip = is_only_row_major(tiles[1]);
    const FLA_Uplo uplo = flip ? other_uplo(arguments->uplo) : arguments->uplo;
    const Band band = triangle(uplo, FLA_NONUNIT_DIAG);
    Packing packing = packing_begin(context);
    const Tile x =
        vector_input(&packing, flip && is_hermitian ? tile_conjugated(tiles[0]) : tiles[0]);
    FortranSyr *syr = is_hermitian ? openblas(x.type)->her : openblas(x.type)->syr;
    Tile A = flip ? tile_transposed(tiles[1]) : tiles[1];

    /* syr steps along the diagonal in an int, which counts real numbers. */
    A = (A.n > 1 && A.cs >= INT_MAX / 2 ? packed_output : matrix_output)(&packing, band, A);
    if (is_ok(packing.status))
        syr(uplo == FLA_LOWER_TRIANGULAR ? "L" : "U", INT(A.m), NUMBER(A, arguments->alpha),
            VECTOR(x), MATRIX(A), 1);
    return packing_end(&packing);
}

const Kernel syr_kernel = {"syr",
                           OPERANDS(READ, READ_WRITE),
                           .writes_triangle = true,
                           .multiplications = outer_multiplications,
                           .needs_host = true,
                           .run = run_syr};
