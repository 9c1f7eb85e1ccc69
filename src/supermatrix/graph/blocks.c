#include "supermatrix/graph/blocks.h"

enum {
    FIRST_BUCKET_COUNT = 64
};

static void insert(Block *block, void *context)
{
    BlockTable *table = context;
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
    for_each_block(table, insert, &larger);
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
    insert(block, table);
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

void for_each_block(const BlockTable *table, void (*visit)(Block *block, void *context),
                    void *context)
{
    for (size_t k = 0; k < table->bucket_count; k++) {
        for (Block *block = table->buckets[k], *next = NULL; block; block = next) {
            next = block->next_in_bucket;
            visit(block, context);
        }
    }
}

static void free_block(Block *block, void *unused)
{
    (void)unused;
    free(block);
}

void free_block_table(BlockTable *table)
{
    for_each_block(table, free_block, NULL);
    free(table->buckets);
    *table = (BlockTable){0};
}
