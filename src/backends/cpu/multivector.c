/* The routines on multivectors in host memory. */
#include "backends/cpu/cpu.h"
#include "backends/cpu/vectorized.h"
#include "base/columns.h"
#include "base/elements.h"
#include "base/sparse.h"
#include "kernels/layout.h"

enum {
    LINE_BYTES = 64,
    STRIP_BYTES = 128, /* of a row, summed at once in a sparse product */
    CHUNK_ROWS = 128,  /* of a dense product, so that they are still in the cache when it starts */
    ROWS_AHEAD = 8
};

/* The hardware does not prefetch parts of rows, nor rows that a sparse matrix's indices select. */
static INLINED void prefetch(const void *start, size_t bytes)
{
    for (size_t k = 0; k < bytes; k += LINE_BYTES)
        __builtin_prefetch((const char *)start + k);
    __builtin_prefetch((const char *)start + bytes - 1);
}

/* Whether row i begins as the one before it does. The rows of one node of a mesh have one pattern.
 */
static INLINED bool repeats_pattern(const Sparse *A, dim_t i)
{
    const unsigned *columns = sparse_columns(A);

    return A->starts[i] < A->starts[i + 1] && columns[A->starts[i]] == columns[A->starts[i - 1]];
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

#define TYPED_LOOPS "backends/cpu/multivector_typed.h"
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

static Status sparse_product(Stream *stream, double alpha, Tile A, dim_t first_row, Tile X, Tile Y)
{
    (void)stream;
    loops[type_index(Y.type)].sparse_product(alpha, sparse_in(A), first_row, X, Y);
    return status_ok;
}

/* C := A B + beta C. */
static Status multiply(Tile A, Tile B, Scalar beta, Tile C)
{
    return gemm_kernel.run(&(KernelContext){.routines = tuned_routines()},
                           &(Arguments){.alpha = one, .beta = beta}, (Tile[]){A, B, C});
}

static Status inner_products(Stream *stream, Tile S, Tile Y, Tile G)
{
    Status status = status_ok;

    (void)stream;
    for (dim_t i = 0; i < S.m && is_ok(status); i += CHUNK_ROWS) {
        prefetch_rows(chunk_at(S, i));
        prefetch_rows(chunk_at(Y, i));
        status = multiply(tile_adjoint(chunk_at(S, i)), chunk_at(Y, i), i ? one : zero, G);
    }
    return status;
}

static Status combine(Stream *stream, Tile S, Tile C, Tile Y)
{
    const KernelContext context = {tuned_routines(), .stream = stream};
    Packing packing = packing_begin(&context);
    const Tile scratch = tile_transposed(scratch_tile(&packing, S.type, S.n, CHUNK_ROWS));
    const size_t size = type_size(S.type);

    for (dim_t i = 0; i < S.m && is_ok(packing.status); i += CHUNK_ROWS) {
        const Tile chunk = chunk_at(S, i);
        const char *row = tile_address(chunk);

        for (dim_t k = 0; k < chunk.m; k++, row += S.rs * size) {
            if (i + k + ROWS_AHEAD < S.m)
                prefetch(row + ROWS_AHEAD * S.rs * size, S.n * size);
            memcpy((char *)tile_address(scratch) + k * scratch.rs * size, row, S.n * size);
        }
        packing.status = multiply(tile_part(scratch, 0, 0, chunk.m, S.n), C, zero, chunk_at(Y, i));
    }
    return packing_end(&packing);
}

static Status residual_squares(Stream *stream, Tile S, Tile weights, Tile sums)
{
    (void)stream;
    tile_fill(everything, zero, sums);
    loops[type_index(S.type)].residual_squares(S, weights, tile_address(sums));
    return status_ok;
}

static Status directions(Stream *stream, Tile d, Tile weights, Tile pair, dim_t first)
{
    (void)stream;
    loops[type_index(pair.type)].directions(d.memory ? tile_address(d) : NULL, weights, pair,
                                            first);
    return status_ok;
}

static Status largest_parts(Stream *stream, Tile X, Tile sizes)
{
    (void)stream;
    for (dim_t j = 0; j < X.n; j++)
        tile_put(sizes, 0, j, (Scalar){largest_part(tile_columns(X, j, 1)), 0});
    return status_ok;
}

static Status noise(Stream *stream, unsigned long seed, dim_t first, Tile X)
{
    (void)stream;
    fill_with_noise(X, seed, first);
    return status_ok;
}

static Status scatter(Stream *stream, Tile places, Tile from, Tile to)
{
    const unsigned *place = tile_address(places);

    (void)stream;
    for (dim_t i = 0; i < from.m; i++)
        tile_copy(everything, tile_row(from, i), tile_row(to, place[i]));
    return status_ok;
}

static Status gather(Stream *stream, Tile places, Tile from, Tile to)
{
    const unsigned *place = tile_address(places);

    (void)stream;
    for (dim_t i = 0; i < to.m; i++)
        tile_copy(everything, tile_row(from, place[i]), tile_row(to, i));
    return status_ok;
}

const MultivectorRoutines cpu_multivector_routines = {
    .sparse_product = sparse_product,
    .inner_products = inner_products,
    .combine = combine,
    .residual_squares = residual_squares,
    .directions = directions,
    .largest_parts = largest_parts,
    .noise = noise,
    .scatter = scatter,
    .gather = gather,
};
