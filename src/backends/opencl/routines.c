/* Tiles to the arguments of CLBlast. */
#include <pthread.h>

#include "backends/opencl/module.h"
#include "kernels/layout.h"
#include "kernels/recursive.h"

/* CALL takes the type's letter in CLBlast's names, and the function that makes its scalars. */
#define BY_TYPE(type, CALL)                                                                        \
    from_opencl((type) == FLA_FLOAT     ? CALL(S, as_float)                                        \
                : (type) == FLA_DOUBLE  ? CALL(D, as_double)                                       \
                : (type) == FLA_COMPLEX ? CALL(C, as_float2)                                       \
                                        : CALL(Z, as_double2))

#define PLACE(tile)  first_element(tile), (size_t)blas_ld(tile)
#define MATRIX(tile) (tile).memory, PLACE(tile)
#define VECTOR(tile) (tile).memory, first_element(tile), (size_t)blas_increment(tile)

enum {
    LARGEST_PRODUCT = 2048 /* a side. CLBlast copies all three matrices, so this bounds workspace */
};

static float as_float(Scalar x)
{
    return (float)x.real;
}

static double as_double(Scalar x)
{
    return x.real;
}

static cl_float2 as_float2(Scalar x)
{
    return (cl_float2){{(float)x.real, (float)x.imag}};
}

static cl_double2 as_double2(Scalar x)
{
    return (cl_double2){{x.real, x.imag}};
}

static CLBlastTranspose operation_of(Tile A)
{
    if (blas_trans(A) == 'C')
        return CLBlastTransposeConjugate;
    return blas_trans(A) == 'N' ? CLBlastTransposeNo : CLBlastTransposeYes;
}

static CLBlastTriangle triangle_for(Triangle A)
{
    return blas_uplo(A) == FLA_LOWER_TRIANGULAR ? CLBlastTriangleLower : CLBlastTriangleUpper;
}

/* Its first call fills a table of tuning parameters, with no lock. This call compiles nothing. */
Status start_clblast(cl_command_queue queue)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    size_t bytes = 0;

    pthread_mutex_lock(&lock);

    const Status status = from_opencl(
        CLBlastSGemmTempBufferSize(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, 1,
                                   1, 1, 0, 1, 0, 1, 0, 1, &queue, &bytes));

    pthread_mutex_unlock(&lock);
    return status;
}

/* The queue is in order, so what one routine gives back the next can use at once. */
static Status reserve(Stream *stream, size_t bytes, void **workspace)
{
    return pool_take(&stream->workspace, bytes, workspace, &(bool){false});
}

static Status release(Stream *stream, void *workspace)
{
    return pool_give_back(&stream->workspace, workspace);
}

#define GEMM_SHAPE CLBlastLayoutColMajor, operation_of(A), operation_of(B), C.m, C.n, A.n
#define GEMM_WORKSPACE(X, as_number)                                                               \
    CLBlast##X##GemmTempBufferSize(GEMM_SHAPE, PLACE(A), PLACE(B), PLACE(C), &stream->queue, &bytes)
#define GEMM(X, as_number)                                                                         \
    CLBlast##X##gemmWithTempBuffer(GEMM_SHAPE, as_number(alpha), MATRIX(A), MATRIX(B),             \
                                   as_number(beta), MATRIX(C), &stream->queue, NULL, workspace)

static Status multiply_at_once(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    size_t bytes = 0;
    void *workspace = NULL;
    Status status = BY_TYPE(C.type, GEMM_WORKSPACE);

    if (is_ok(status) && bytes > 0)
        status = reserve(stream, bytes, &workspace);
    if (!is_ok(status))
        return status;
    status = BY_TYPE(C.type, GEMM);
    return workspace ? first_error(status, release(stream, workspace)) : status;
}

static Tile piece_at(Tile A, dim_t i, dim_t j)
{
    return tile_part(A, i, j, min_dim(A.m - i, LARGEST_PRODUCT), min_dim(A.n - j, LARGEST_PRODUCT));
}

Status opencl_gemm(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    Status status = status_ok;

    for (dim_t j = 0; j < C.n; j += LARGEST_PRODUCT) {
        for (dim_t i = 0; i < C.m; i += LARGEST_PRODUCT) {
            for (dim_t k = 0; k < A.n && is_ok(status); k += LARGEST_PRODUCT)
                status = multiply_at_once(stream, alpha, piece_at(A, i, k), piece_at(B, k, j),
                                          k == 0 ? beta : one, piece_at(C, i, j));
        }
    }
    return status;
}

/* These multiply what is there by beta = 0, even if it is a NaN. */
static Status clear_if_unused(Stream *stream, Band band, Scalar beta, Tile C)
{
    return is_zero(beta) ? opencl_fill(stream, band, zero, C) : status_ok;
}

#define GEMV(X, as_number)                                                                         \
    CLBlast##X##gemv(CLBlastLayoutColMajor, operation_of(A), array.m, array.n, as_number(alpha),   \
                     MATRIX(A), VECTOR(x), as_number(beta), VECTOR(y), &stream->queue, NULL)

Status opencl_gemv(Stream *stream, Scalar alpha, Tile A, Tile x, Scalar beta, Tile y)
{
    const Tile array = blas_array(A);
    const Status status = clear_if_unused(stream, everything, beta, y);

    return is_ok(status) ? BY_TYPE(y.type, GEMV) : status;
}

#define RANK_UPDATE(routine, as_number)                                                            \
    routine(CLBlastLayoutColMajor, triangle_for(C), operation_of(A), A.m, A.n, as_number(alpha),   \
            MATRIX(A), as_number(beta), MATRIX(C.tile), &stream->queue, NULL)
#define SYRK(X, as_number) RANK_UPDATE(CLBlast##X##syrk, as_number)

static Status update_triangle(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Scalar beta,
                              Triangle C)
{
    const Status status = clear_if_unused(stream, triangle(C.uplo, FLA_NONUNIT_DIAG), beta, C.tile);

    if (!is_ok(status))
        return status;
    if (symmetry == SYMMETRIC)
        return BY_TYPE(A.type, SYRK);
    return from_opencl(is_single(A.type) ? RANK_UPDATE(CLBlastCherk, as_float)
                                         : RANK_UPDATE(CLBlastZherk, as_double));
}

/*
 * CLBlast multiplies a Hermitian diagonal by complex numbers, which makes a NaN of an infinite
 * pivot. So the old diagonal is set aside, and added afterwards.
 */
static Status update_at_once(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Scalar beta,
                             Triangle C)
{
    if (symmetry == SYMMETRIC || is_zero(beta))
        return update_triangle(stream, symmetry, alpha, A, beta, C);

    const KernelContext context = {&opencl_routines, .stream = stream};
    const Tile diagonal = {
        C.tile.memory,     C.tile.offset, C.tile.m, 1, 2 * (C.tile.rs + C.tile.cs), 1,
        real_type(A.type), false};
    Packing packing = packing_begin(&context);
    const Tile old = packed_input(&packing, everything, diagonal);

    if (is_ok(packing.status))
        packing.status = opencl_fill(stream, main_diagonal, zero, C.tile);
    if (is_ok(packing.status))
        packing.status = update_triangle(stream, symmetry, alpha, A, beta, C);
    if (is_ok(packing.status))
        packing.status = opencl_axpy(stream, beta, old, diagonal);
    return packing_end(&packing);
}

Status opencl_herk(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Scalar beta, Triangle C)
{
    Status status = status_ok;

    if (A.m <= LARGEST_PRODUCT) {
        for (dim_t k = 0; k < A.n && is_ok(status); k += LARGEST_PRODUCT)
            status =
                update_at_once(stream, symmetry, alpha, piece_at(A, 0, k), k == 0 ? beta : one, C);
        return status;
    }

    const Split c = split_in_half(C, LARGEST_PRODUCT);
    const Tile top = tile_part(A, 0, 0, c.first.tile.m, A.n);
    const Tile bottom = tile_part(A, top.m, 0, A.m - top.m, A.n);
    const bool lower = C.uplo == FLA_LOWER_TRIANGULAR;
    const Tile right = tile_transposed(lower ? top : bottom);

    status = opencl_herk(stream, symmetry, alpha, top, beta, c.first);
    if (is_ok(status))
        status =
            opencl_gemm(stream, alpha, lower ? bottom : top,
                        symmetry == HERMITIAN ? tile_conjugated(right) : right, beta, c.between);
    return is_ok(status) ? opencl_herk(stream, symmetry, alpha, bottom, beta, c.second) : status;
}

const Routines opencl_routines = {
    .reserve = reserve,
    .release = release,
    .copy = opencl_copy,
    .fill = opencl_fill,
    .scale = opencl_scale,
    .gemm = opencl_gemm,
    .gemv = opencl_gemv,
    .trsm = opencl_trsm,
    .trmm = opencl_trmm,
    .trsv = opencl_trsv,
    .trmv = opencl_trmv,
    .axpy = opencl_axpy,
    .herk = opencl_herk,
};
