#include "blas/tall.h"

#include "base/elements.h"
#include "base/memory.h"
#include "base/storage.h"
#include "kernels/cpu/tall.h"
#include "supermatrix/region.h"
#include "supermatrix/scheduler.h"

enum {
    FEWEST_ROWS = 1024,
    MOST_BLOCKS = 128,
    ROWS_PER_COLUMN = 16 /* so that the blocks' inner products are small beside the blocks */
};

static dim_t block_height(Tile A)
{
    return max_dim(max_dim(FEWEST_ROWS, divide_up(A.m, MOST_BLOCKS)), ROWS_PER_COLUMN * A.n);
}

/* An operand of a pass: each task gets so many of its rows or, with none, all of it. */
typedef struct Share {
    Tile tile;
    dim_t height;
} Share;

static void submit_blocks(Check *check, const Kernel *kernel, Arguments arguments,
                          const FLA_Obj operands[])
{
    const FLA_Obj output = operands[kernel->operands - 1];
    const bool is_shared = rows(output) > 1 && !inside_task() && FLASH_Queue_get_enabled();
    Operation operation = {check->function, is_shared ? ROUTE_CPU : ROUTE_INLINE,
                           .status = all_well};
    FLA_Obj leaves[MAX_OPERANDS];

    operation_begin(&operation, operands, kernel->operands);
    for (dim_t i = 0; i < rows(output); i++) {
        for (unsigned k = 0; k < kernel->operands; k++)
            leaves[k] = is_leaf(operands[k]) ? operands[k] : block_at(operands[k], i, 0);
        arguments.first_row = i * block_size_at(output, 1, ROWS);
        submit(kernel, arguments, leaves);
    }
    check->error = operation_end(&operation);
}

static void run_pass(Check *check, const Kernel *kernel, Arguments arguments, const Share shares[])
{
    FLA_Obj operands[MAX_OPERANDS] = {{0}};

    for (unsigned k = 0; k < kernel->operands; k++) {
        const Share *share = &shares[k];

        operands[k] = create_over(check, share->tile,
                                  (Blocking){share->height > 0, &share->height, &share->tile.n});
    }
    if (!failed(check))
        submit_blocks(check, kernel, arguments, operands);
    for (unsigned k = 0; k < kernel->operands && operands[k].base; k++)
        destroy(operands[k]);
}

void sparse_product(Check *check, double alpha, const Sparse *A, Tile X, Tile Y)
{
    run_pass(check, &sparse_product_kernel, (Arguments){.alpha = {alpha, 0}},
             (Share[]){{sparse_as_tile(A), 0}, {X, 0}, {Y, block_height(Y)}});
}

/* Runs a kernel whose output is one term of `sum` for each block of S, and adds those in order. */
static void run_reduction(Check *check, const Kernel *kernel, Share S, Share other,
                          FLA_Datatype type, Tile sum)
{
    const dim_t blocks = divide_up(S.tile.m, S.height);
    const dim_t size = sum.m * sum.n;
    void *memory = allocate_zeros(check, (double)(blocks * size), type_size(type), "partial sums");
    const Tile terms = tile_packed(type, size, blocks, memory);

    run_pass(check, kernel, (Arguments){0},
             (Share[]){S,
                       other,
                       {tile_transposed(tile_packed(type, sum.n, blocks * sum.m, memory)), sum.m}});
    for (dim_t first = 0; first < size && !failed(check); first += RUN_LENGTH) {
        Scalar totals[RUN_LENGTH] = {{0}};
        Scalar term[RUN_LENGTH];

        for (dim_t block = 0; block < blocks; block++) {
            tile_get_run(terms, first, block, term);
            for (dim_t k = 0; k < run_length(terms, first); k++)
                totals[k] = scalar_sum(totals[k], term[k]);
        }
        for (dim_t k = 0; k < run_length(terms, first); k++)
            tile_put(sum, (first + k) / sum.n, (first + k) % sum.n, totals[k]);
    }
    free(memory);
}

void inner_products(Check *check, Tile S, Tile Y, Tile G)
{
    const dim_t height = block_height(S);

    run_reduction(check, &inner_products_kernel, (Share){S, height}, (Share){Y, height}, S.type, G);
}

void combine(Check *check, Tile S, dim_t from, Tile C, dim_t to)
{
    const dim_t first = min_dim(from, to);
    const Tile used = tile_columns(S, first, max_dim(from + C.m, to + C.n) - first);

    run_pass(check, &combine_kernel, (Arguments){.shift = (long)to - (long)from},
             (Share[]){{C, 0}, {used, block_height(used)}});
}

void residual_norms(Check *check, Tile S, Tile weights, double norms[])
{
    run_reduction(check, &residual_squares_kernel, (Share){S, block_height(S)}, (Share){weights, 0},
                  FLA_DOUBLE, tile_packed(FLA_DOUBLE, 1, S.n, norms));
    for (dim_t j = 0; j < S.n; j++)
        norms[j] = sqrt(norms[j]);
}

void residual_directions(Check *check, const double *d, Tile weights, Tile pair, dim_t to)
{
    const dim_t height = block_height(pair);
    const Share scales = {tile_packed(FLA_DOUBLE, pair.m, 1, (void *)d), height};

    run_pass(check, &directions_kernel,
             (Arguments){.diag = d ? FLA_NONUNIT_DIAG : FLA_UNIT_DIAG, .shift = (long)to},
             (Share[]){d ? scales : (Share){weights, 0}, {weights, 0}, {pair, height}});
}
