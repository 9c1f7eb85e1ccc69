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
