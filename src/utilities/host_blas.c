#include "utilities/host_blas.h"

#include "backends/cpu/cpu.h"
#include "backends/cpu/fortran.h"
#include "backends/cpu/openblas.h"
#include "base/elements.h"
#include "kernels/layout.h"

Status host_blas_load(void)
{
    const Status status = openblas_load();

    return is_ok(status) ? openblas_require(VECTOR_ROUTINES) : status;
}

/* For a call whose largest operand is A. */
static Packing enter(Tile A)
{
    static const KernelContext host = {.routines = &plain_routines};

    openblas_enter_for((double)A.m * (double)A.n);
    return packing_begin(&host);
}

static Status leave(Packing *packing)
{
    openblas_leave();
    return packing_end(packing);
}

static double piece_nrm2(Tile x)
{
    if (is_single(x.type))
        return ((SingleNrm2 *)openblas(x.type)->nrm2)((int)x.m, tile_address(x), blas_increment(x));
    return ((DoubleNrm2 *)openblas(x.type)->nrm2)((int)x.m, tile_address(x), blas_increment(x));
}

double host_nrm2(double norm, Tile x)
{
    const dim_t piece = max_dim(INT_MAX / x.rs, 1);

    openblas_enter();
    for (dim_t i = 0; i < x.m; i += piece) {
        const double more = piece_nrm2(tile_part(x, i, 0, min_dim(piece, x.m - i), 1));

        /* hypot lets an infinity hide a NaN. */
        norm = isnan(norm) || isnan(more) ? NAN : hypot(norm, more);
    }
    openblas_leave();
    return norm;
}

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

Status host_dot(Tile x, Tile y, Scalar *rho)
{
    Packing packing = enter(x);
    void *routine = x.conj ? openblas(x.type)->dotc : openblas(x.type)->dotu;

    x.conj = false;
    x = vector_input(&packing, x);
    y = vector_input(&packing, y);
    if (is_ok(packing.status))
        *rho = dot_within_bounds(routine, x, y);
    return leave(&packing);
}

/* BLAS cannot conjugate such a matrix. Conjugating the whole equation copies only its vectors. */
static bool is_only_conjugated(Tile A)
{
    return A.conj && is_column_major(A);
}

Status host_gemv(Scalar alpha, Tile A, Tile x, Scalar beta, Tile y)
{
    if (is_only_conjugated(A))
        return host_gemv(conjugate_if(true, alpha), tile_conjugated(A), tile_conjugated(x),
                         conjugate_if(true, beta), tile_conjugated(y));

    Packing packing = enter(A);

    A = matrix_input(&packing, everything, A);
    x = vector_input(&packing, x);
    y = vector_output(&packing, y);
    if (is_ok(packing.status))
        packing.status = plain_routines.gemv(NULL, alpha, A, x, beta, y);
    return leave(&packing);
}

static bool is_only_row_major(Tile A)
{
    return !is_column_major(A) && is_column_major(tile_transposed(A));
}

/* The transpose of a symmetric matrix is itself, and that of a Hermitian one its conjugate. */
static Tile mirrored(Symmetry symmetry, Tile x)
{
    return symmetry == HERMITIAN ? tile_conjugated(x) : x;
}

static const char *letter(FLA_Uplo uplo)
{
    return uplo == FLA_LOWER_TRIANGULAR ? "L" : "U";
}

/* y += alpha A x, for the last row and column alone of a real symmetric A. */
static void add_border(FLA_Uplo uplo, Scalar alpha, Tile A, Tile x, Tile y)
{
    const dim_t last = A.m - 1;
    const Tile row =
        tile_part(uplo == FLA_LOWER_TRIANGULAR ? A : tile_transposed(A), last, 0, 1, A.n);

    plain_routines.gemv(NULL, alpha, row, x, one, tile_part(y, last, 0, 1, 1));
    if (last > 0)
        plain_routines.gemv(NULL, alpha, tile_transposed(tile_part(row, 0, 0, 1, last)),
                            tile_part(x, last, 0, 1, 1), one, tile_part(y, 0, 0, last, 1));
}

Status host_symv(Symmetry symmetry, FLA_Uplo uplo, Scalar alpha, Tile A, Tile x, Scalar beta,
                 Tile y)
{
    if (is_only_row_major(A))
        return host_symv(symmetry, other_uplo(uplo), conjugate_if(symmetry == HERMITIAN, alpha),
                         tile_transposed(A), mirrored(symmetry, x),
                         conjugate_if(symmetry == HERMITIAN, beta), mirrored(symmetry, y));

    FortranSymv *symv = symmetry == HERMITIAN ? openblas(A.type)->hemv : openblas(A.type)->symv;
    Packing packing = enter(A);

    /* hemv reads one element past each vector, so it gets copies with room to spare. */
    const Tile copies = scratch_tile(&packing, A.type, A.m + 1, 2);
    const Tile x_copy = tile_part(copies, 0, 0, A.m, 1);
    const Tile y_copy = tile_part(copies, 0, 1, A.m, 1);

    /* The real SSE kernels read one element past the matrix, so they get one column too few. */
    const dim_t order = is_complex(A.type) ? A.m : A.m - 1;

    A = matrix_input(&packing, triangle(uplo, FLA_NONUNIT_DIAG), A);
    if (is_ok(packing.status)) {
        tile_copy(everything, x, x_copy);
        tile_copy(everything, y, y_copy);
        tile_scale(everything, beta, y_copy);
        symv(letter(uplo), INT(order), NUMBER(A, alpha), MATRIX(A), VECTOR(x_copy), NUMBER(A, one),
             VECTOR(y_copy), 1);
        if (order < A.m)
            add_border(uplo, alpha, A, x_copy, y_copy);
        tile_copy(everything, y_copy, y);
    }
    return leave(&packing);
}

Status host_trmv(Scalar alpha, Triangle A, Tile x, Scalar beta, Tile y)
{
    if (is_only_conjugated(A.tile))
        return host_trmv(conjugate_if(true, alpha),
                         (Triangle){tile_conjugated(A.tile), A.uplo, A.diag}, tile_conjugated(x),
                         conjugate_if(true, beta), tile_conjugated(y));

    Packing packing = enter(A.tile);
    const Tile product = scratch_tile(&packing, x.type, x.m, 1);

    A = triangle_input(&packing, A);
    y = vector_output(&packing, y);
    if (is_ok(packing.status)) {
        tile_copy(everything, x, product);
        plain_routines.trmv(NULL, A, product);
        tile_scale(everything, beta, y);
        openblas(y.type)->axpy(INT(y.m), NUMBER(y, alpha), VECTOR(product), VECTOR(y));
    }
    return leave(&packing);
}

Status host_ger(Scalar alpha, Tile x, Tile y, Tile A)
{
    if (is_only_row_major(A))
        return host_ger(alpha, y, x, tile_transposed(A));

    FortranGer *ger = openblas(A.type)->geru;
    Packing packing = enter(A);

    x = vector_input(&packing, x);
    y = vector_input(&packing, y);
    A = matrix_output(&packing, everything, A);
    for (dim_t i = 0; i < A.m && is_ok(packing.status); i += OPENBLAS_LONGEST_GATHER) {
        const dim_t m = min_dim(OPENBLAS_LONGEST_GATHER, A.m - i);

        ger(INT(m), INT(A.n), NUMBER(A, alpha), VECTOR(tile_part(x, i, 0, m, 1)), VECTOR(y),
            MATRIX(tile_part(A, i, 0, m, A.n)));
    }
    return leave(&packing);
}

Status host_syr(Symmetry symmetry, FLA_Uplo uplo, Scalar alpha, Tile x, Tile A)
{
    if (is_only_row_major(A))
        return host_syr(symmetry, other_uplo(uplo), alpha, mirrored(symmetry, x),
                        tile_transposed(A));

    FortranSyr *syr = symmetry == HERMITIAN ? openblas(A.type)->her : openblas(A.type)->syr;
    const Band band = triangle(uplo, FLA_NONUNIT_DIAG);
    Packing packing = enter(A);

    x = vector_input(&packing, x);
    A = matrix_output(&packing, band, A);

    /* syr steps along the diagonal in an int, which counts real numbers. */
    const bool is_too_wide = blas_ld(A) >= INT_MAX / 2;
    const Tile C = is_too_wide ? scratch_tile(&packing, A.type, A.m, A.n) : A;

    if (is_ok(packing.status)) {
        if (is_too_wide)
            tile_copy(band, A, C);
        syr(letter(uplo), INT(C.m), NUMBER(C, alpha), VECTOR(x), MATRIX(C), 1);
        if (is_too_wide)
            tile_copy(band, C, A);
    }
    return leave(&packing);
}
