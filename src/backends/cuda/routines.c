/* Tiles to the arguments of cuBLAS. */
#include "backends/cuda/handles.h"
#include "kernels/recursive.h"

static const Status no_math_mode = {FLA_DEVICE_FAILURE, "cuBLAS refused to use full precision"};

/*
 * Calls the s, d, c or z routine, in full precision. Pointers go as void *, so that one argument
 * list suits all.
 */
#define TYPED_AS(type, if_real, if_complex, blas, ...)                                             \
    (!is_ok(set_math_mode(blas, type))                                                             \
         ? no_math_mode                                                                            \
         : from_cublas((type) == FLA_FLOAT     ? cublasS##if_real(blas, __VA_ARGS__)               \
                       : (type) == FLA_DOUBLE  ? cublasD##if_real(blas, __VA_ARGS__)               \
                       : (type) == FLA_COMPLEX ? cublasC##if_complex(blas, __VA_ARGS__)            \
                                               : cublasZ##if_complex(blas, __VA_ARGS__)))
#define TYPED(type, routine, ...) TYPED_AS(type, routine, routine, __VA_ARGS__)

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
    if (blas_trans(A) == 'C')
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

Status cuda_plain_gemm(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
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

/* cuBLAS multiplies several times faster out of place, which pays for the copy. */
static Status plain_trmm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    const FLA_Side across = side == FLA_LEFT ? FLA_RIGHT : FLA_LEFT;
    const dim_t nrhs = side == FLA_LEFT ? B.n : B.m;
    const dim_t most = tile_bytes(B) <= CUDA_WORKSPACE_BYTES ? nrhs : divide_up(nrhs, 2);
    void *workspace = NULL;
    Status status = reserve(stream, tile_bytes(slice(across, B, 0, most)), &workspace);

    if (!is_ok(status))
        return status;
    for (dim_t first = 0; first < nrhs && is_ok(status); first += most) {
        const Tile X = slice(across, B, first, min_dim(most, nrhs - first));
        const Tile old = tile_packed(X.type, X.m, X.n, workspace);

        status = cuda_copy(stream, everything, X, old);
        if (is_ok(status))
            status = TYPED(X.type, trmm, stream->blas, side_of(side), SHAPE(A), (int)X.m, (int)X.n,
                           NUMBER(X, alpha), MATRIX(A.tile), MATRIX(old), MATRIX(X));
    }
    return first_error(status, release(stream, workspace));
}

/* Where products are split, recursion leaves most of the work to them. */
static Status trmm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    const TrmmLeaf leaf = {1024, plain_trmm};
    const SplitProduct whole = {alpha, A.tile, B, zero, B, everything, false};

    if (A.tile.m > leaf.order && cuda_gains_by_splitting(&whole))
        return trmm_recursive(cuda_gemm, leaf, stream, side, alpha, A, B);
    return plain_trmm(stream, side, alpha, A, B);
}

static Status axpy(Stream *stream, Scalar alpha, Tile A, Tile B)
{
    return TYPED(B.type, geam, stream->blas, operation_of(A), CUBLAS_OP_N, (int)B.m, (int)B.n,
                 NUMBER(B, alpha), MATRIX(A), NUMBER(B, one), MATRIX(B), MATRIX(B));
}

static Status herk(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Scalar beta, Triangle C)
{
    const bool conjugates = symmetry == HERMITIAN && is_complex(A.type);
    const SplitProduct product = {
        alpha,     A,      conjugates ? tile_adjoint(A) : tile_transposed(A),
        beta,      C.tile, triangle(C.uplo, FLA_NONUNIT_DIAG),
        conjugates};

    if (cuda_gains_by_splitting(&product))
        return cuda_split_product(stream, &product);
    if (symmetry == SYMMETRIC)
        return TYPED(A.type, syrk, stream->blas, fill_of(C), operation_of(A), (int)A.m, (int)A.n,
                     NUMBER(A, alpha), MATRIX(A), NUMBER(A, beta), MATRIX(C.tile));
    return TYPED_AS(A.type, syrk, herk, stream->blas, fill_of(C), operation_of(A), (int)A.m,
                    (int)A.n, NUMBER(A, alpha), MATRIX(A), NUMBER(A, beta), MATRIX(C.tile));
}

static Status her2k(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Tile B, Scalar beta,
                    Triangle C)
{
    if (symmetry == SYMMETRIC)
        return TYPED(A.type, syr2k, stream->blas, fill_of(C), operation_of(A), (int)A.m, (int)A.n,
                     NUMBER(A, alpha), MATRIX(A), MATRIX(B), NUMBER(A, beta), MATRIX(C.tile));
    return TYPED_AS(A.type, syr2k, her2k, stream->blas, fill_of(C), operation_of(A), (int)A.m,
                    (int)A.n, NUMBER(A, alpha), MATRIX(A), MATRIX(B), NUMBER(A, beta),
                    MATRIX(C.tile));
}

static Status hemm(Stream *stream, Symmetry symmetry, FLA_Side side, Scalar alpha, Triangle A,
                   Tile B, Scalar beta, Tile C)
{
    if (symmetry == SYMMETRIC)
        return TYPED(C.type, symm, stream->blas, side_of(side), fill_of(A), (int)C.m, (int)C.n,
                     NUMBER(C, alpha), MATRIX(A.tile), MATRIX(B), NUMBER(C, beta), MATRIX(C));
    return TYPED_AS(C.type, symm, hemm, stream->blas, side_of(side), fill_of(A), (int)C.m, (int)C.n,
                    NUMBER(C, alpha), MATRIX(A.tile), MATRIX(B), NUMBER(C, beta), MATRIX(C));
}

static const MultivectorRoutines multivector_routines = {
    .sparse_product = cuda_sparse_product,
    .inner_products = cuda_inner_products,
    .combine = cuda_combine,
    .residual_squares = cuda_residual_squares,
    .directions = cuda_directions,
    .largest_parts = cuda_largest_parts,
    .noise = cuda_noise,
    .scatter = cuda_scatter,
    .gather = cuda_gather,
};

const Routines cuda_routines = {
    .reserve = reserve,
    .release = release,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .scale = cuda_scale,
    .gemm = cuda_gemm,
    .gemv = gemv,
    .trsm = cuda_trsm,
    .trmm = trmm,
    .trsv = cuda_trsv,
    .trmv = cuda_trmv,
    .trinv = cuda_trinv,
    .chol = cuda_chol,
    .ttmm = cuda_ttmm,
    .axpy = axpy,
    .herk = herk,
    .her2k = her2k,
    .hemm = hemm,
    .tbsv = cuda_tbsv,
    .lu = cuda_lu,
    .swap_rows = cuda_swap_rows,
    .qr = cuda_qr,
    .shift_pivots = cuda_shift_pivots,
    .multivector = &multivector_routines,
    .batch = &cuda_batch_routines,
};
