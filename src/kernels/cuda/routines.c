/* Tiles to the arguments of cuBLAS. */
#include "kernels/cuda/module.h"

/* Calls the s, d, c or z routine. Pointers go as void *, so that one argument list suits all. */
#define TYPED(type, routine, ...)                                                                  \
    from_cublas((type) == FLA_FLOAT     ? cublasS##routine(__VA_ARGS__)                            \
                : (type) == FLA_DOUBLE  ? cublasD##routine(__VA_ARGS__)                            \
                : (type) == FLA_COMPLEX ? cublasC##routine(__VA_ARGS__)                            \
                                        : cublasZ##routine(__VA_ARGS__))

/* cuBLAS's complex types are aligned to their whole size. */
typedef struct AlignedNumber {
    _Alignas(16) Number number;
} AlignedNumber;

#define NUMBER(tile, value) ((const void *)&(const AlignedNumber){number_as((tile).type, value)})
#define MATRIX(tile)        tile_address(tile), blas_ld(tile)
#define VECTOR(tile)        tile_address(tile), blas_increment(tile)
#define SHAPE(triangle)     fill_of(triangle), operation_of((triangle).tile), diag_of(triangle)

static cublasOperation_t operation_of(Tile A)
{
    if (A.conj)
        return CUBLAS_OP_C;
    return blas_trans(A) == 'N' ? CUBLAS_OP_N : CUBLAS_OP_T;
}

static cublasFillMode_t fill_of(Triangle A)
{
    return blas_uplo(A) == FLA_LOWER_TRIANGULAR ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

static cublasDiagType_t diag_of(Triangle A)
{
    return A.diag == FLA_UNIT_DIAG ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

static cublasSideMode_t side_of(FLA_Side side)
{
    return side == FLA_LEFT ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}

static Status reserve(Stream *stream, size_t bytes, void **workspace)
{
    return from_cuda(cudaMallocFromPoolAsync(workspace, bytes, stream->pool, stream->queue));
}

static Status release(Stream *stream, void *workspace)
{
    return from_cuda(cudaFreeAsync(workspace, stream->queue));
}

static Status gemm(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    return TYPED(C.type, gemm, stream->blas, operation_of(A), operation_of(B), (int)C.m, (int)C.n,
                 (int)A.n, NUMBER(C, alpha), MATRIX(A), MATRIX(B), NUMBER(C, beta), MATRIX(C));
}

static Status gemv(Stream *stream, Scalar alpha, Tile A, Tile x, Scalar beta, Tile y)
{
    const Tile array = blas_array(A);

    return TYPED(y.type, gemv, stream->blas, operation_of(A), (int)array.m, (int)array.n,
                 NUMBER(y, alpha), MATRIX(A), VECTOR(x), NUMBER(y, beta), VECTOR(y));
}

static Status trsm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return TYPED(B.type, trsm, stream->blas, side_of(side), SHAPE(A), (int)B.m, (int)B.n,
                 NUMBER(B, alpha), MATRIX(A.tile), MATRIX(B));
}

/* cuBLAS multiplies several times faster out of place, which pays for the copy. */
static Status trmm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    Tile old = tile_packed(B.type, B.m, B.n, NULL);
    Status status = reserve(stream, tile_bytes(B), &old.memory);

    if (!is_ok(status))
        return status;
    status = cuda_copy(stream, everything, B, old);
    if (is_ok(status))
        status = TYPED(B.type, trmm, stream->blas, side_of(side), SHAPE(A), (int)B.m, (int)B.n,
                       NUMBER(B, alpha), MATRIX(A.tile), MATRIX(old), MATRIX(B));
    return first_error(status, release(stream, old.memory));
}

static Status trsv(Stream *stream, Triangle A, Tile x)
{
    return TYPED(x.type, trsv, stream->blas, SHAPE(A), (int)x.m, MATRIX(A.tile), VECTOR(x));
}

static Status trmv(Stream *stream, Triangle A, Tile x)
{
    return TYPED(x.type, trmv, stream->blas, SHAPE(A), (int)x.m, MATRIX(A.tile), VECTOR(x));
}

/* cuBLAS has no inverse, so this solves A X = I. */
static Status trinv(Stream *stream, Triangle A, int *pivot)
{
    Tile X = tile_packed(A.tile.type, A.tile.m, A.tile.n, NULL);
    Status status = reserve(stream, tile_bytes(X), &X.memory);

    if (!is_ok(status))
        return status;
    if (A.diag == FLA_NONUNIT_DIAG)
        status = cuda_find_zero_pivot(stream, A.tile, pivot);
    if (is_ok(status))
        status = cuda_fill(stream, everything, zero, X);
    if (is_ok(status))
        status = cuda_fill(stream, main_diagonal, one, X);
    if (is_ok(status))
        status = trsm(stream, FLA_LEFT, one, A, X);
    if (is_ok(status))
        status = cuda_copy(stream, triangle(A.uplo, A.diag), X, A.tile);
    return first_error(status, release(stream, X.memory));
}

const Routines cuda_routines = {
    .reserve = reserve,
    .release = release,
    .copy = cuda_copy,
    .scale = cuda_scale,
    .gemm = gemm,
    .gemv = gemv,
    .trsm = trsm,
    .trmm = trmm,
    .trsv = trsv,
    .trmv = trmv,
    .trinv = trinv,
};
