#include "supermatrix/cache/resident_copies.h"

#include "base/leaves.h"
#include "base/overlap.h"
#include "supermatrix/cache/cache.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/sched/scheduler.h"

static List residents;

static void drop_block(Block *block)
{
    cache_discard_copies(block, NULL);
    remove_block(&block->resident->blocks, block);
}

/* By address, since the same memory may be written through any other object. */
static void drop_copies_of(Tile memory)
{
    FOR_EACH_LINK (link, residents) {
        const ResidentCopies *resident = OWNER(link, ResidentCopies, link);

        if (resident->blocks.block_count == 0 ||
            tiles_overlap(resident->memory, memory) == DISJOINT)
            continue;
        FOR_EACH_BLOCK (block, &resident->blocks) {
            if (tiles_overlap(block->host, memory) != DISJOINT)
                drop_block(block);
        }
    }
}

static void outdate(Tile memory)
{
    lock_scheduler();
    drop_copies_of(memory);
    unlock_scheduler();
}

static void dismiss(ResidentCopies *resident)
{
    lock_scheduler();
    FOR_EACH_BLOCK (block, &resident->blocks)
        drop_block(block);
    list_remove(&residents, &resident->link);
    if (!residents.first)
        set_cache_hooks(NULL);
    unlock_scheduler();
    free_block_table(&resident->blocks);
    free(resident);
}

ResidentCopies *resident_copies_create(FLA_Obj whole)
{
    static const CacheHooks hooks = {outdate, dismiss};
    ResidentCopies *resident = calloc(1, sizeof *resident);

    if (!resident)
        return NULL;
    resident->memory = footprint(whole);
    resident->owner = whole.base;
    lock_scheduler();
    list_append(&residents, &resident->link);
    set_cache_hooks(&hooks);
    unlock_scheduler();
    return resident;
}

void take_resident_copies(ResidentCopies *resident, Block *block)
{
    if (block->resident)
        return;
    block->resident = resident;

    Block *kept = look_up_block(&resident->blocks, block->host);

    if (!kept)
        return;
    if (!block->is_written && !block->copies)
        cache_pass_copies(kept, block);
    drop_block(kept);
}

/* After a failure, a device may hold a result that was never written back. */
static void keep_or_drop(Block *block)
{
    const bool is_sound = !block->is_written || is_ok(block->graph->failure.status);
    Block *kept = block->resident && block->copies && is_sound
                      ? add_block(&block->resident->blocks, NULL, block->host)
                      : NULL;

    if (kept) {
        kept->resident = block->resident;
        cache_pass_copies(block, kept);
    } else {
        cache_discard_copies(block, NULL);
    }
}

/*
 * Stale copies need not be dropped before now. A thread that uses the written memory through other
 * blocks, or outside the graph, finishes the graph first.
 */
void keep_resident_copies(Graph *graph)
{
    if (residents.first) {
        FOR_EACH_BLOCK (block, &graph->blocks) {
            if (block->is_written)
                drop_copies_of(block->host);
        }
    }
    if (graph->used_devices) {
        FOR_EACH_BLOCK (block, &graph->blocks)
            keep_or_drop(block);
    }
}

void drop_resident_copies(void)
{
    FOR_EACH_LINK (link, residents) {
        FOR_EACH_BLOCK (block, &OWNER(link, ResidentCopies, link)->blocks)
            drop_block(block);
    }
}

void abandon_resident_copies(void)
{
    FOR_EACH_LINK (link, residents)
        free_block_table(&OWNER(link, ResidentCopies, link)->blocks);
}
