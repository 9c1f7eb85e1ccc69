#include "eigen/multivector.h"

#include "base/elements.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "base/storage.h"
#include "dispatch/operation.h"
#include "supermatrix/sched/scheduler.h"

enum {
    FEWEST_ROWS = 1024,
    MOST_BLOCKS = 128,
    ROWS_PER_COLUMN = 16 /* so that the blocks' inner products are small beside the blocks */
};

dim_t block_height(Tile A)
{
    return max_dim(max_dim(FEWEST_ROWS, divide_up(A.m, MOST_BLOCKS)), ROWS_PER_COLUMN * A.n);
}

static void submit_blocks(Check *check, const Kernel *kernel, Arguments arguments,
                          const FLA_Obj operands[])
{
    const unsigned count = kernel->operands;
    const FLA_Obj output = operands[count - 1];
    const bool is_shared = rows(output) > 1 && !inside_task() && FLASH_Queue_get_enabled();
    Call call = {check->function, is_shared ? &graph_executor : &inline_executor,
                 .status = status_ok};
    FLA_Obj leaves[MAX_OPERANDS];

    begin_call(&call, (Operands){count, operands, kernel->access});
    for (dim_t i = 0; i < rows(output); i++) {
        for (unsigned k = 0; k < count; k++)
            leaves[k] = is_leaf(operands[k]) ? operands[k] : block_at(operands[k], i, 0);
        arguments.first_row = i * block_size_at(output, 1, ROWS);
        submit(&call, kernel, arguments, leaves);
    }
    check->error = end_call(&call);
}

void run_as_tasks(Check *check, const Kernel *kernel, Arguments arguments,
                  const Partitioned parts[])
{
    FLA_Obj operands[MAX_OPERANDS] = {{0}};

    for (unsigned k = 0; k < kernel->operands; k++) {
        const Partitioned *part = &parts[k];

        operands[k] = create_over(check, part->tile,
                                  (Blocking){part->height > 0, &part->height, &part->tile.n});
    }
    if (!failed(check))
        submit_blocks(check, kernel, arguments, operands);
    for (unsigned k = 0; k < kernel->operands && operands[k].base; k++)
        destroy(operands[k]);
}

static void run_pass(MemorySpace space, const Kernel *kernel, Arguments arguments,
                     const Partitioned parts[])
{
    Tile tiles[MAX_OPERANDS];

    if (!is_device(space)) {
        run_as_tasks(space.check, kernel, arguments, parts);
        return;
    }
    for (unsigned k = 0; k < kernel->operands; k++)
        tiles[k] = parts[k].tile;
    space_run(space, kernel, &arguments, tiles);
}

void sparse_product(MemorySpace space, double alpha, Tile A, Tile X, Tile Y)
{
    run_pass(space, &sparse_product_kernel, (Arguments){.alpha = {alpha, 0}},
             (Partitioned[]){{A, 0}, {X, 0}, {Y, block_height(Y)}});
}

/* Adds the columns of `terms` in order. Each column holds a matrix of sum's shape, by rows. */
static void add_up(Tile terms, Tile sum)
{
    for (dim_t first = 0; first < terms.m; first += RUN_LENGTH) {
        Scalar totals[RUN_LENGTH] = {{0}};
        Scalar term[RUN_LENGTH];

        for (dim_t j = 0; j < terms.n; j++) {
            tile_get_run(terms, first, j, term);
            for (dim_t k = 0; k < run_length(terms, first); k++)
                totals[k] = scalar_sum(totals[k], term[k]);
        }
        for (dim_t k = 0; k < run_length(terms, first); k++)
            tile_put(sum, (first + k) / sum.n, (first + k) % sum.n, totals[k]);
    }
}

/* Runs a kernel whose output is one term of `sum` for each block of S. */
static void run_reduction(MemorySpace space, const Kernel *kernel, Partitioned S, Partitioned other,
                          FLA_Datatype type, Tile sum)
{
    const dim_t blocks = is_device(space) ? 1 : divide_up(S.tile.m, S.height);
    const Tile terms =
        tile_transposed(space_allocate(space, type, sum.n, blocks * sum.m, "partial sums"));

    run_pass(space, kernel, (Arguments){0}, (Partitioned[]){S, other, {terms, sum.m}});
    if (is_device(space))
        space_get(space, terms, object_over(sum, &(Base){0}));
    else if (!failed(space.check))
        add_up(tile_packed(type, sum.m * sum.n, blocks, tile_address(terms)), sum);
    space_free(space, terms);
}

void inner_products(MemorySpace space, Tile S, Tile Y, Tile G)
{
    const dim_t height = block_height(S);

    run_reduction(space, &inner_products_kernel, (Partitioned){S, height}, (Partitioned){Y, height},
                  S.type, G);
}

void combine(MemorySpace space, Tile S, dim_t from, Tile C, dim_t to)
{
    const dim_t first = min_dim(from, to);
    const Tile used = tile_columns(S, first, max_dim(from + C.m, to + C.n) - first);

    C = space_mirror(space, C, "the coefficients");
    run_pass(space, &combine_kernel, (Arguments){.shift = (long)to - (long)from},
             (Partitioned[]){{C, 0}, {used, block_height(used)}});
    space_drop(space, C);
}

void residual_norms(MemorySpace space, Tile S, Tile weights, double norms[])
{
    weights = space_mirror(space, weights, "the Ritz values");
    run_reduction(space, &residual_squares_kernel, (Partitioned){S, block_height(S)},
                  (Partitioned){weights, 0}, FLA_DOUBLE, tile_packed(FLA_DOUBLE, 1, S.n, norms));
    space_drop(space, weights);
    for (dim_t j = 0; j < S.n; j++)
        norms[j] = sqrt(norms[j]);
}

void residual_directions(MemorySpace space, Tile d, Tile weights, Tile pair, dim_t to)
{
    const dim_t height = block_height(pair);

    weights = space_mirror(space, weights, "the Ritz values");
    run_pass(space, &directions_kernel,
             (Arguments){.diag = d.memory ? FLA_NONUNIT_DIAG : FLA_UNIT_DIAG, .shift = (long)to},
             (Partitioned[]){d.memory ? (Partitioned){d, height} : (Partitioned){weights, 0},
                             {weights, 0},
                             {pair, height}});
    space_drop(space, weights);
}

/* Returns whether X is finite. */
static bool measure_columns(MemorySpace space, Tile X, bool equilibrates)
{
    const Tile found = space_allocate(space, FLA_DOUBLE, 1, X.n, "the sizes of vectors");
    const Tile sizes = allocate_tile(space.check, FLA_DOUBLE, 1, X.n, "the sizes of vectors");

    space_run(space, &largest_parts_kernel, NULL, (Tile[]){X, found});
    space_get(space, found, object_over(sizes, &(Base){0}));

    const bool is_finite = !failed(space.check) && isfinite(largest_part(sizes));

    for (dim_t j = 0; j < X.n && is_finite && equilibrates; j++)
        space_scale(space, unit_scale(X.type, tile_get(sizes, 0, j).real), tile_columns(X, j, 1));
    space_free(space, found);
    free(sizes.memory);
    return is_finite;
}

bool is_finite_in(MemorySpace space, Tile X)
{
    return measure_columns(space, X, false);
}

bool equilibrate_columns(MemorySpace space, Tile X)
{
    return measure_columns(space, X, true);
}
