/* Data affinity: each block has an owner, which runs every task that writes it. */
#include "supermatrix/sched/policy.h"

/* The rows of the squarest grid of so many owners. */
static unsigned grid_rows(unsigned count)
{
    unsigned rows = (unsigned)sqrt(count);

    while (count % rows != 0)
        rows--;
    return rows;
}

static unsigned owner(Task *task, FLASH_Data_aff map, unsigned count)
{
    const Block *block = output_of(task)->block;

    switch (map) {
    case FLASH_QUEUE_AFFINITY_2D_BLOCK_CYCLIC: {
        const unsigned rows = grid_rows(count);

        return block->name.row % rows + block->name.column % (count / rows) * rows;
    }
    case FLASH_QUEUE_AFFINITY_1D_ROW_BLOCK_CYCLIC:
        return block->name.row % count;
    case FLASH_QUEUE_AFFINITY_1D_COLUMN_BLOCK_CYCLIC:
        return block->name.column % count;
    default:
        return (block->turn - 1) % count;
    }
}

const Policy affinity_policy = {FLASH_Queue_get_data_affinity, owner, .binds = true};
