/* The test device's passes over tall matrices: the CPU's, put off until the stream gets to them. */
#include "backends/cpu/cpu.h"
#include "support/device_streams.h"

#define ROUTINE(Signature, step)                                                                   \
    (*(Signature *const *)((const char *)&cpu_multivector_routines + (step)->routine))

static void perform_sparse_product(const Step *step)
{
    cpu_multivector_routines.sparse_product(NULL, step->arguments.alpha.real, step->tiles[0],
                                            step->arguments.first_row, step->tiles[1],
                                            step->tiles[2]);
}

static Status sparse_product(Stream *stream, double alpha, Tile A, dim_t first_row, Tile X, Tile Y)
{
    return queue_kernel(stream, (Step){perform_sparse_product,
                                       {A, X, Y},
                                       .arguments = {{alpha, 0}, .first_row = first_row}});
}

static void perform_on_three(const Step *step)
{
    require(is_ok(ROUTINE(MultivectorProduct, step)(NULL, step->tiles[0], step->tiles[1],
                                                    step->tiles[2])),
            "a pass has failed");
}

#define ON_THREE_TILES(name)                                                                       \
    static Status name(Stream *stream, Tile A, Tile B, Tile C)                                     \
    {                                                                                              \
        require(!tile_is_empty(A) && !tile_is_empty(B) && !tile_is_empty(C), "a tile is empty");   \
        return queue_kernel(                                                                       \
            stream,                                                                                \
            (Step){perform_on_three, {A, B, C}, .routine = offsetof(MultivectorRoutines, name)});  \
    }

ON_THREE_TILES(inner_products)
ON_THREE_TILES(combine)
ON_THREE_TILES(residual_squares)
ON_THREE_TILES(scatter)
ON_THREE_TILES(gather)

static void perform_directions(const Step *step)
{
    cpu_multivector_routines.directions(NULL, step->tiles[0], step->tiles[1], step->tiles[2],
                                        (dim_t)step->arguments.shift);
}

static Status directions(Stream *stream, Tile d, Tile weights, Tile pair, dim_t first)
{
    require(!tile_is_empty(weights), "there are no directions");
    return queue_kernel(
        stream, (Step){perform_directions, {d, weights, pair}, .arguments.shift = (long)first});
}

static void perform_largest_parts(const Step *step)
{
    cpu_multivector_routines.largest_parts(NULL, step->tiles[0], step->tiles[1]);
}

static Status largest_parts(Stream *stream, Tile X, Tile sizes)
{
    require(!tile_is_empty(X), "a tile is empty");
    return queue_kernel(stream, (Step){perform_largest_parts, .tiles = {X, sizes}});
}

static void perform_noise(const Step *step)
{
    cpu_multivector_routines.noise(NULL, step->seed, (dim_t)step->arguments.shift, step->tiles[0]);
}

static Status noise(Stream *stream, unsigned long seed, dim_t first, Tile X)
{
    return queue_kernel(stream,
                        (Step){perform_noise, {X}, .arguments.shift = (long)first, .seed = seed});
}

const MultivectorRoutines test_multivector_routines = {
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
