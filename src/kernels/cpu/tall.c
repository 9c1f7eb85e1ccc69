#include "kernels/cpu/tall.h"

#include "base/columns.h"
#include "base/sparse.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/vectorized.h"
#include "kernels/layout.h"

enum {
    LINE_BYTES = 64,
    STRIP_BYTES = 128, /* of a row, summed at once in a sparse product */
    CHUNK_ROWS = 128,  /* of a dense product, so that they are still in the cache when it starts */
    ROWS_AHEAD = 8
};

/* A processor does not foresee a walk over part of each row, let alone one that a matrix steers. */
static INLINED void prefetch(const void *start, size_t bytes)
{
    for (size_t k = 0; k < bytes; k += LINE_BYTES)
        __builtin_prefetch((const char *)start + k);
    __builtin_prefetch((const char *)start + bytes - 1);
}

static void prefetch_rows(Tile A)
{
    const size_t size = type_size(A.type);

    for (dim_t i = 0; i < A.m; i++)
        prefetch((const char *)tile_address(A) + i * A.rs * size, A.n * size);
}

static Tile chunk_at(Tile A, dim_t i)
{
    return tile_part(A, i, 0, min_dim(CHUNK_ROWS, A.m - i), A.n);
}

#define TYPED_LOOPS "kernels/cpu/tall_typed.h"
#include "base/each_type.h"

static const struct {
    void (*sparse_product)(double alpha, const Sparse *A, dim_t first_row, Tile X, Tile Y);
    void (*residual_squares)(Tile S, Tile weights, double *sums);
    void (*directions)(const double *d, Tile weights, Tile pair, dim_t first);
} loops[] = {
    {sparse_product_s, residual_squares_s, directions_s},
    {sparse_product_d, residual_squares_d, directions_d},
    {sparse_product_c, residual_squares_c, directions_c},
    {sparse_product_z, residual_squares_z, directions_z},
};

static bool is_host(const Routines *routines)
{
    return routines == tuned_routines() || routines == &plain_routines;
}

static double area(Tile A)
{
    return (double)A.m * (double)A.n;
}

static double sparse_multiplications(const Tile tiles[])
{
    const Sparse *A = sparse_in(tiles[0]);

    return (double)A->starts[A->m] / (double)A->m * area(tiles[2]);
}

static Status run_sparse_product(const Executor *executor, const Arguments *arguments,
                                 const Tile tiles[])
{
    (void)executor;
    loops[type_index(tiles[2].type)].sparse_product(arguments->alpha.real, sparse_in(tiles[0]),
                                                    arguments->first_row, tiles[1], tiles[2]);
    return all_well;
}

const Kernel sparse_product_kernel = {
    .name = "sparse product",
    .operands = 3,
    .scales_by_beta = true,
    .multiplications = sparse_multiplications,
    .runs_on = is_host,
    .run = run_sparse_product,
};

static double first_times_second(const Tile tiles[])
{
    return area(tiles[0]) * (double)tiles[1].n;
}

static Status run_inner_products(const Executor *executor, const Arguments *arguments,
                                 const Tile tiles[])
{
    Status status = all_well;

    (void)arguments;
    for (dim_t i = 0; i < tiles[0].m && is_ok(status); i += CHUNK_ROWS) {
        const Tile S = chunk_at(tiles[0], i);
        const Tile Y = chunk_at(tiles[1], i);

        prefetch_rows(S);
        prefetch_rows(Y);
        status = gemm_kernel.run(executor, &(Arguments){.alpha = one, .beta = i ? one : zero},
                                 (Tile[]){tile_adjoint(S), Y, tiles[2]});
    }
    return status;
}

const Kernel inner_products_kernel = {
    .name = "inner products",
    .operands = 3,
    .scales_by_beta = true,
    .multiplications = first_times_second,
    .runs_on = is_host,
    .run = run_inner_products,
};

static double combine_multiplications(const Tile tiles[])
{
    return area(tiles[0]) * (double)tiles[1].m;
}

static Status run_combine(const Executor *executor, const Arguments *arguments, const Tile tiles[])
{
    const Tile C = tiles[0];
    const Tile S = tiles[1];
    const dim_t from = arguments->shift < 0 ? (dim_t)-arguments->shift : 0;
    const dim_t to = arguments->shift > 0 ? (dim_t)arguments->shift : 0;
    Packing packing = packing_begin(executor);
    const Tile scratch = tile_transposed(scratch_tile(&packing, S.type, C.m, CHUNK_ROWS));
    const size_t size = type_size(S.type);

    for (dim_t i = 0; i < S.m && is_ok(packing.status); i += CHUNK_ROWS) {
        const Tile chunk = chunk_at(S, i);
        const char *row = tile_address(tile_columns(chunk, from, C.m));

        for (dim_t k = 0; k < chunk.m; k++, row += S.rs * size) {
            if (i + k + ROWS_AHEAD < S.m)
                prefetch(row + ROWS_AHEAD * S.rs * size, C.m * size);
            memcpy((char *)tile_address(scratch) + k * scratch.rs * size, row, C.m * size);
        }
        packing.status = gemm_kernel.run(
            executor, &(Arguments){.alpha = one},
            (Tile[]){tile_part(scratch, 0, 0, chunk.m, C.m), C, tile_columns(chunk, to, C.n)});
    }
    return packing_end(&packing);
}

const Kernel combine_kernel = {
    .name = "combine",
    .operands = 2,
    .multiplications = combine_multiplications,
    .runs_on = is_host,
    .run = run_combine,
};

static double area_of_first(const Tile tiles[])
{
    return area(tiles[0]);
}

static Status run_residual_squares(const Executor *executor, const Arguments *arguments,
                                   const Tile tiles[])
{
    const Status status = executor->routines->fill(executor->stream, everything, zero, tiles[2]);

    (void)arguments;
    loops[type_index(tiles[0].type)].residual_squares(tiles[0], tiles[1], tile_address(tiles[2]));
    return status;
}

const Kernel residual_squares_kernel = {
    .name = "residual squares",
    .operands = 3,
    .scales_by_beta = true,
    .multiplications = area_of_first,
    .runs_on = is_host,
    .run = run_residual_squares,
};

static double area_of_last(const Tile tiles[])
{
    return area(tiles[2]);
}

static Status run_directions(const Executor *executor, const Arguments *arguments,
                             const Tile tiles[])
{
    const double *d = arguments->diag == FLA_NONUNIT_DIAG ? tile_address(tiles[0]) : NULL;

    (void)executor;
    loops[type_index(tiles[2].type)].directions(d, tiles[1], tiles[2], (dim_t)arguments->shift);
    return all_well;
}

const Kernel directions_kernel = {
    .name = "directions",
    .operands = 3,
    .multiplications = area_of_last,
    .runs_on = is_host,
    .run = run_directions,
};
