/* Tiles to the arguments of OpenBLAS, and ways around its faults. */
#include <stdint.h>

#include "backends/cpu/cpu.h"
#include "backends/cpu/fortran.h"
#include "backends/cpu/householder.h"
#include "backends/cpu/lu.h"
#include "backends/cpu/openblas.h"
#include "backends/cpu/safe_diagonal.h"
#include "backends/cpu/substitution.h"
#include "base/elements.h"
#include "base/services.h"
#include "kernels/layout.h"
#include "kernels/recursive.h"

enum {
    /*
     * The complex gemv reads one element past the end of x, which may be unmapped. So the last few
     * elements go in a call of their own. A trsv or trmv of this order calls no gemv.
     */
    TAIL = 32,
    SMALLEST_PAGE = 4096,
    /* With AVX-512, a small sgemm reaches this many columns of C by 32-bit offsets. */
    GATHERED_COLUMNS = 16
};

static Status reserve(Stream *stream, size_t bytes, void **workspace)
{
    (void)stream;
    *workspace = allocate_aligned(bytes);
    return *workspace ? status_ok : (Status){FLA_OUT_OF_MEMORY, "no memory to pack a block"};
}

static Status release(Stream *stream, void *workspace)
{
    (void)stream;
    free(workspace);
    return status_ok;
}

static Status copy(Stream *stream, Band band, Tile from, Tile to)
{
    (void)stream;
    tile_copy(band, from, to);
    return status_ok;
}

static Status fill(Stream *stream, Band band, Scalar value, Tile A)
{
    (void)stream;
    tile_fill(band, value, A);
    return status_ok;
}

static Status scale(Stream *stream, Band band, Scalar alpha, Tile A)
{
    (void)stream;
    tile_scale(band, alpha, A);
    return status_ok;
}

static Status gemm(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    if (C.type == FLA_FLOAT && C.n > 1 && C.cs > INT_MAX / GATHERED_COLUMNS) {
        for (dim_t j = 0; j < C.n; j++)
            gemm(stream, alpha, A, tile_part(B, 0, j, B.m, 1), beta, tile_part(C, 0, j, C.m, 1));
        return status_ok;
    }
    openblas(C.type)->gemm(TRANS(A), TRANS(B), INT(C.m), INT(C.n), INT(A.n), NUMBER(C, alpha),
                           MATRIX(A), MATRIX(B), NUMBER(C, beta), MATRIX(C));
    return status_ok;
}

static void add_product(Scalar alpha, Tile A, Tile x, Tile y)
{
    for (dim_t i = 0; i < y.m; i += OPENBLAS_LONGEST_GATHER) {
        const dim_t count = min_dim(OPENBLAS_LONGEST_GATHER, y.m - i);
        const Tile rows = tile_part(A, i, 0, count, A.n);
        const Tile array = blas_array(rows);

        openblas(y.type)->gemv(TRANS(rows), INT(array.m), INT(array.n), NUMBER(y, alpha),
                               MATRIX(rows), VECTOR(x), NUMBER(y, one),
                               VECTOR(tile_part(y, i, 0, count, 1)));
    }
}

static dim_t before_tail(Tile x)
{
    return (x.m - 1) / TAIL * TAIL;
}

/* A long vector is split wherever it lies, so that its address cannot change the rounding. */
static bool needs_padding(Tile x)
{
    const uintptr_t last_byte = (uintptr_t)tile_address(x) + tile_bytes(x) - 1;

    return x.m > TAIL || x.rs != 1 || last_byte % SMALLEST_PAGE + sizeof(Number) >= SMALLEST_PAGE;
}

static Status gemv(Stream *stream, Scalar alpha, Tile A, Tile x, Scalar beta, Tile y)
{
    /* Some versions of OpenBLAS multiply a NaN in y by beta = 0. */
    scale(stream, everything, beta, y);
    if (!is_complex(y.type) || blas_trans(A) != 'N' || !needs_padding(x)) {
        add_product(alpha, A, x, y);
        return status_ok;
    }

    Number padded[TAIL + 1];
    const dim_t head = before_tail(x);
    const Tile tail = tile_packed(x.type, x.m - head, 1, padded);

    tile_copy(everything, tile_part(x, head, 0, tail.m, 1), tail);
    if (head > 0)
        add_product(alpha, tile_part(A, 0, 0, A.m, head), tile_part(x, 0, 0, head, 1), y);
    add_product(alpha, tile_part(A, 0, head, A.m, tail.m), tail, y);
    return status_ok;
}

static Status update_matrix(FortranTrxm *routine, FLA_Side side, Scalar alpha, const Triangle *A,
                            const Tile *B)
{
    routine(side == FLA_LEFT ? "L" : "R", UPLO(*A), TRANS(A->tile), DIAG(*A), INT(B->m), INT(B->n),
            NUMBER(*B, alpha), MATRIX(A->tile), MATRIX(*B));
    return status_ok;
}

static Status trsm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    (void)stream;
    if (has_extreme_diagonal(&A))
        return safe_trsm(side, alpha, A, B);
    return update_matrix(openblas(B.type)->trsm, side, alpha, &A, &B);
}

static Status trmm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    (void)stream;
    return update_matrix(openblas(B.type)->trmm, side, alpha, &A, &B);
}

static Status update_vector(FortranTrxv *routine, Triangle A, Tile x)
{
    routine(UPLO(A), TRANS(A.tile), DIAG(A), INT(x.m), MATRIX(A.tile), VECTOR(x));
    return status_ok;
}

/* trsv and trmv inherit gemv's fault, which shows when its kernel has two rows left over. */
static bool would_read_past(const Triangle *A, const Tile *x)
{
    return is_complex(x->type) && x->m > TAIL && x->m % 4 == 2 && x->rs == 1 &&
           A->uplo == FLA_UPPER_TRIANGULAR && blas_trans(A->tile) == 'N';
}

/* The real trsv and tbsv divide, and so need no look at the diagonal. */
static Status trsv(Stream *stream, Triangle A, Tile x)
{
    (void)stream;
    if (is_complex(x.type) && has_extreme_diagonal(&A))
        safe_trsv(A, x);
    else if (would_read_past(&A, &x))
        trsv_in_two(A, before_tail(x), x);
    else
        update_vector(openblas(x.type)->trsv, A, x);
    return status_ok;
}

static Status trmv(Stream *stream, Triangle A, Tile x)
{
    if (!would_read_past(&A, &x))
        return update_vector(openblas(x.type)->trmv, A, x);

    const Split a = split_in_half(A, before_tail(x));
    const Tile head = tile_part(x, 0, 0, a.first.tile.m, 1);
    const Tile tail = tile_part(x, head.m, 0, x.m - head.m, 1);

    trmv(stream, a.first, head);
    gemv(stream, one, a.between, tail, one, head);
    return trmv(stream, a.second, tail);
}

/* Of a row-major A, LAPACK's method would keep the other residual small. */
static Status trinv(Stream *stream, Triangle A, int *pivot)
{
    (void)stream;
    if (is_column_major(A.tile) && !has_extreme_diagonal(&A))
        openblas(A.tile.type)->trtri(UPLO(A), DIAG(A), INT(A.tile.m), MATRIX(A.tile), &(int){0});
    else
        trinv_recursive(trsm, A, pivot);
    return status_ok;
}

/* For a small matrix, tile_get would add a third to the time of the factorization. */
static bool has_nan_pivot(const Tile *A, dim_t row)
{
    const void *pivot = tile_address(tile_part(*A, row, row, 1, 1));

    return is_single(A->type) ? isnan(*(const float *)pivot) : isnan(*(const double *)pivot);
}

static Status chol(Stream *stream, Triangle A, int *pivot)
{
    int info = 0;

    (void)stream;

    /* Under an infinite pivot OpenBLAS scales by zero, which wipes out a NaN. */
    if (A.tile.m > 1 && has_extreme_diagonal(&A))
        return safe_chol(A, pivot);
    openblas(A.tile.type)->potrf(UPLO(A), INT(A.tile.m), MATRIX(A.tile), &info);

    /* OpenBLAS lets a NaN pivot pass. */
    const dim_t passed = info > 0 ? (dim_t)info - 1 : A.tile.m;
    dim_t row = 0;

    while (row < passed && !has_nan_pivot(&A.tile, row))
        row++;
    if (row < A.tile.m)
        *pivot = (int)row;
    return status_ok;
}

static Status axpy(Stream *stream, Scalar alpha, Tile A, Tile B)
{
    (void)stream;
    if (B.m == 1) {
        A = tile_transposed(A);
        B = tile_transposed(B);
    }
    for (dim_t j = 0; j < B.n; j++)
        openblas(B.type)->axpy(INT(B.m), NUMBER(B, alpha), VECTOR(tile_part(A, 0, j, A.m, 1)),
                               VECTOR(tile_part(B, 0, j, B.m, 1)));
    return status_ok;
}

static Status herk(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Scalar beta, Triangle C)
{
    const TypedBlas *blas = openblas(A.type);

    (void)stream;
    (symmetry == HERMITIAN ? blas->herk : blas->syrk)(UPLO(C), TRANS(A), INT(A.m), INT(A.n),
                                                      NUMBER(A, alpha), MATRIX(A), NUMBER(A, beta),
                                                      MATRIX(C.tile));
    return status_ok;
}

static Status her2k(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Tile B, Scalar beta,
                    Triangle C)
{
    const TypedBlas *blas = openblas(A.type);

    (void)stream;
    (symmetry == HERMITIAN ? blas->her2k : blas->syr2k)(UPLO(C), TRANS(A), INT(A.m), INT(A.n),
                                                        NUMBER(A, alpha), MATRIX(A), MATRIX(B),
                                                        NUMBER(A, beta), MATRIX(C.tile));
    return status_ok;
}

static void lauum(Triangle A)
{
    openblas(A.tile.type)->lauum(UPLO(A), INT(A.tile.m), MATRIX(A.tile), &(int){0});
}

static Status ttmm(Stream *stream, Triangle A,
                   int *pivot) // NOLINT(readability-non-const-parameter)
{
    const dim_t last = A.tile.m - 1;

    (void)pivot;
    if (A.uplo == FLA_LOWER_TRIANGULAR || !is_complex(A.tile.type) || last == 0) {
        lauum(A);
        return status_ok;
    }

    /* Here OpenBLAS reads one column too many, which may be unmapped. So it gets one too few. */
    const Triangle leading = {tile_part(A.tile, 0, 0, last, last), A.uplo, A.diag};
    const Scalar corner = {tile_get(A.tile, last, last).real, 0};

    lauum(leading);
    herk(stream, HERMITIAN, one, tile_part(A.tile, 0, last, last, 1), one, leading);
    return scale(stream, everything, corner, tile_part(A.tile, 0, last, A.tile.m, 1));
}

static Status hemm(Stream *stream, Symmetry symmetry, FLA_Side side, Scalar alpha, Triangle A,
                   Tile B, Scalar beta, Tile C)
{
    FortranHemm *routine = symmetry == HERMITIAN ? openblas(C.type)->hemm : openblas(C.type)->symm;

    (void)stream;
    routine(side == FLA_LEFT ? "L" : "R", UPLO(A), INT(C.m), INT(C.n), NUMBER(C, alpha),
            MATRIX(A.tile), MATRIX(B), NUMBER(C, beta), MATRIX(C));
    return status_ok;
}

static bool band_has_extreme_diagonal(Triangle AB)
{
    const dim_t row = AB.uplo == FLA_LOWER_TRIANGULAR ? 0 : AB.tile.m - 1;
    const Tile diagonal = tile_part(AB.tile, row, 0, 1, AB.tile.n);

    return is_complex(diagonal.type) && AB.diag == FLA_NONUNIT_DIAG &&
           has_extreme_entry(diagonal.type, tile_address(diagonal), diagonal.n, diagonal.cs);
}

static Status tbsv(Stream *stream, char trans, Triangle AB, Tile X)
{
    if (X.rs != 1 && X.m > OPENBLAS_LONGEST_GATHER) {
        Packing packing = packing_begin(&(KernelContext){.routines = &plain_routines});
        const Tile packed = matrix_output(&packing, everything, X);

        if (is_ok(packing.status))
            tbsv(stream, trans, AB, packed);
        return packing_end(&packing);
    }

    const bool is_extreme = band_has_extreme_diagonal(AB);

    for (dim_t j = 0; j < X.n; j++) {
        const Tile x = tile_part(X, 0, j, X.m, 1);

        if (is_extreme)
            safe_tbsv(trans, AB, x);
        else
            openblas(X.type)->tbsv(UPLO(AB), &trans, DIAG(AB), INT(X.m), INT(AB.tile.m - 1),
                                   MATRIX(AB.tile), VECTOR(x));
    }
    return status_ok;
}

const Routines plain_routines = {
    .reserve = reserve,
    .release = release,
    .copy = copy,
    .fill = fill,
    .scale = scale,
    .gemm = gemm,
    .gemv = gemv,
    .trsm = trsm,
    .trmm = trmm,
    .trsv = trsv,
    .trmv = trmv,
    .trinv = trinv,
    .chol = chol,
    .ttmm = ttmm,
    .axpy = axpy,
    .herk = herk,
    .her2k = her2k,
    .hemm = hemm,
    .tbsv = tbsv,
    .lu = cpu_lu,
    .swap_rows = cpu_swap_rows,
    .qr = cpu_qr,
    .multivector = &cpu_multivector_routines,
};

Status run_on_cpu(KernelContext context, const void *arguments, const Tile tiles[], dim_t first_row)
{
    int pivot = FLA_SUCCESS;

    context.pivot = &pivot;
    openblas_enter();
    const Status status = context.kernel->run(&context, arguments, tiles);
    openblas_leave();

    return with_pivot(status, pivot, first_row);
}
