#include "supermatrix/graph/blocks.h"

enum {
    FIRST_BUCKET_COUNT = 64
};

static void insert(BlockTable *table, Block *block)
{
    Block **bucket = bucket_for(table, block->host);

    block->next_in_bucket = *bucket;
    *bucket = block;
    table->block_count++;
}

static bool grow(BlockTable *table)
{
    BlockTable larger = {.bucket_count = max_dim(2 * table->bucket_count, FIRST_BUCKET_COUNT)};

    larger.buckets = calloc(larger.bucket_count, sizeof(Block *));
    if (!larger.buckets)
        return false;
    FOR_EACH_BLOCK (block, table)
        insert(&larger, block);
    free(table->buckets);
    *table = larger;
    return true;
}

Block *add_block(BlockTable *table, Graph *graph, Tile host)
{
    if (table->block_count == table->bucket_count && !grow(table))
        return NULL;

    Block *block = malloc(sizeof *block);

    if (!block)
        return NULL;
    *block = (Block){.host = host, .graph = graph};
    insert(table, block);
    return block;
}

void remove_block(BlockTable *table, Block *block)
{
    Block **place = bucket_for(table, block->host);

    while (*place != block)
        place = &(*place)->next_in_bucket;
    *place = block->next_in_bucket;
    table->block_count--;
    free(block);
}

static bool is_just_above(Tile upper, Tile lower)
{
    const Tile next = tile_part(upper, upper.m, 0, lower.m, upper.n);

    return upper.rs == 1 && upper.m + lower.m <= upper.cs &&
           tile_address(next) == tile_address(lower) && lower.type == upper.type &&
           lower.n == upper.n && lower.rs == 1 && lower.cs == upper.cs;
}

/* Links the block with one that starts so many rows lower, if they are neighbours. */
static void link_at(const BlockTable *table, Block *block, long rows)
{
    const uintptr_t address =
        (uintptr_t)tile_address(block->host) + (uintptr_t)rows * type_size(block->host.type);

    for (Block *other = *bucket_at(table, address); other; other = other->next_in_bucket) {
        Block *upper = rows < 0 ? other : block;
        Block *lower = rows < 0 ? block : other;

        if (other->is_for_devices && !upper->below && !lower->above &&
            is_just_above(upper->host, lower->host)) {
            upper->below = lower;
            lower->above = upper;
        }
    }
}

/* The block above is as tall as this one or, at the ragged edge of square blocks, as it is wide. */
void link_neighbours(const BlockTable *table, Block *block)
{
    link_at(table, block, (long)block->host.m);
    link_at(table, block, -(long)block->host.m);
    link_at(table, block, -(long)block->host.n);
}

Block *block_after(const BlockTable *table, const Block *block)
{
    Block *next = block ? block->next_in_bucket : NULL;
    size_t k = block ? (size_t)(bucket_for(table, block->host) - table->buckets) + 1 : 0;

    while (!next && k < table->bucket_count)
        next = table->buckets[k++];
    return next;
}

void free_block_table(BlockTable *table)
{
    FOR_EACH_BLOCK (block, table)
        free(block);
    free(table->buckets);
    *table = (BlockTable){0};
}
