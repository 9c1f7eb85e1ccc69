/* What the files of the CUDA module share. */
#ifndef TRIFLAME_BACKENDS_CUDA_MODULE_H
#define TRIFLAME_BACKENDS_CUDA_MODULE_H

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "kernels/multivector_routines.h"

#ifdef __cplusplus
extern "C" {
#endif

struct Stream {
    cudaStream_t queue;
    cublasHandle_t blas; /* NULL on a stream that only copies */
    cudaMemPool_t pool;  /* for workspace */
};

Status from_cuda(cudaError_t error);
Status from_cublas(cublasStatus_t error);

static const Status no_host_memory = {FLA_OUT_OF_MEMORY, "out of host memory"};

Status cuda_create_pool(int device, cudaMemPool_t *pool);

/* FLA_DEVICE_UNAVAILABLE if the current device cannot run the module's kernels. */
Status cuda_check_code(void);

/* Corrects the facts on an unregistered byte, if the capture in that queue has allocated it. */
Status cuda_describe_graph_memory(cudaStream_t queue, const void *byte,
                                  struct cudaPointerAttributes *facts);

/* 0 unless the current card is a Hopper, and the module has the code that needs one. */
dim_t cuda_hopper_multiprocessors(void);
extern const bool cuda_has_hopper_code;

extern const Routines cuda_routines;
extern const struct BatchRoutines cuda_batch_routines;
extern const struct Interop cuda_interop;

GeneralUpdate cuda_plain_gemm; /* one call of cuBLAS */

/* The band of C := alpha A B + beta C, where that is all of C or a triangle. */
typedef struct SplitProduct {
    Scalar alpha;
    Tile A, B;
    Scalar beta;
    Tile C;
    Band band;
    bool has_real_diagonal;
} SplitProduct;

enum {
    CUDA_SPLIT_BLOCK = 128 /* the real rows, and the columns, of one thread block */
};

static inline dim_t cuda_split_blocks(Tile C)
{
    return divide_up(C.m * (is_complex(C.type) ? 2 : 1), CUDA_SPLIT_BLOCK) *
           divide_up(C.n, CUDA_SPLIT_BLOCK);
}

/* In single precision, by the tensor cores, with no workspace. Call it only where it gains. */
bool cuda_gains_by_splitting(const SplitProduct *product);
Status cuda_split_product(Stream *stream, const SplitProduct *product);

/* The routines that cuBLAS lacks, or runs below the card's limits. */
GeneralUpdate cuda_gemm;
TriangularUpdate cuda_trsm;
TriangularVectorUpdate cuda_trsv, cuda_trmv;
Factorization cuda_trinv, cuda_chol, cuda_ttmm;
Status cuda_tbsv(Stream *stream, char trans, Triangle AB, Tile X);
Status cuda_lu(Stream *stream, Tile A, Tile p, int *pivot);
Status cuda_swap_rows(Stream *stream, bool is_backward, Tile p, Tile A);
Status cuda_shift_pivots(Stream *stream, int sign, Tile p);
Status cuda_qr(Stream *stream, Tile A, Tile T);

/* The eigensolver's. */
SparseProduct cuda_sparse_product;
MultivectorProduct cuda_inner_products, cuda_combine, cuda_residual_squares;
Directions cuda_directions;
RowMove cuda_scatter, cuda_gather;
Status cuda_largest_parts(Stream *stream, Tile X, Tile sizes);
Status cuda_noise(Stream *stream, unsigned long seed, dim_t first, Tile X);

/* On tiles of any layout. */
Status cuda_copy(Stream *stream, Band band, Tile from, Tile to);
Status cuda_scale(Stream *stream, Band band, Scalar alpha, Tile A);
Status cuda_fill(Stream *stream, Band band, Scalar value, Tile A);
Status cuda_copy_with_zeros(Stream *stream, Triangle from, Tile to); /* in the other triangle */

enum {
    CUDA_BLOCK_ROWS = 128, /* the rows that one thread block solves */

    /* A routine works in pieces rather than take more workspace than this or half its operands. */
    CUDA_WORKSPACE_BYTES = 128 << 20
};

/* The part of a triangle that a solve reads. */
typedef struct SolveExtent {
    dim_t bandwidth; /* the diagonals beside the main one that are read: 1 or more */

    /*
     * Each segment of this many rows is solved independently of the others. The length is the order
     * of the triangle, or a multiple of CUDA_BLOCK_ROWS.
     */
    dim_t segment;
    const bool *is_solved; /* NULL, or a flag on the device that cancels the solve */
} SolveExtent;

/* B := alpha inv(A) B in one launch, with workspace the size of B. */
Status cuda_trsm_in_one_launch(Stream *stream, Scalar alpha, Triangle A, SolveExtent extent,
                               Tile B);

/* A leaf of chol_recursive, in one launch, with workspace half the size of A. */
Status cuda_chol_in_one_launch(Stream *stream, Triangle A, dim_t first_row, int *pivot);

/* Kernels for large operands, in one launch and in place. They need cuda_has_tiled_kernels. */
Status cuda_tiled_chol(Stream *stream, Triangle A, dim_t first_row, int *pivot);
Status cuda_tiled_trsm(Stream *stream, Scalar alpha, Triangle A, Tile B);

/* B is a triangle like A, or its first columns. Of its zeros, only those in diagonal tiles are
 * read. */
Status cuda_tiled_trsm_on_triangle(Stream *stream, Triangle A, Tile B);

static inline bool cuda_has_tiled_kernels(FLA_Datatype type)
{
    return type == FLA_DOUBLE && cuda_hopper_multiprocessors() > 0;
}

/* A leaf order, up to `most`, for which the recursion gives leaves of about equal size. */
static inline dim_t cuda_even_leaf(Triangle A, dim_t most)
{
    dim_t block_rows = divide_up(A.tile.m, CUDA_BLOCK_ROWS);

    while (block_rows * CUDA_BLOCK_ROWS > most)
        block_rows = divide_up(block_rows, 2);
    return block_rows * CUDA_BLOCK_ROWS;
}

#ifdef __cplusplus
}
#endif

#endif
