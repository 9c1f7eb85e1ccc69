#include "supermatrix/cache/block_stack.h"

#include "supermatrix/device/device.h"

BlockStack stack_around(const Device *device, Block *block, size_t most,
                        bool (*may_join)(const Block *neighbour, const void *context),
                        const void *context)
{
    const dim_t wanted_rows = device->info.facts.contiguous_bytes / type_size(block->host.type);
    BlockStack stack = stack_of(block);
    const Block *bottom = block;
    dim_t rows = block->host.m;

    if (max_dim(rows, block->host.n) * MOST_COALESCED < wanted_rows)
        return stack;
    for (; stack.count < most && rows < wanted_rows; stack.count++) {
        if (stack.top->above && may_join(stack.top->above, context)) {
            stack.top = stack.top->above;
            rows += stack.top->host.m;
        } else if (bottom->below && may_join(bottom->below, context)) {
            bottom = bottom->below;
            rows += bottom->host.m;
        } else {
            break;
        }
    }
    stack.host = stack.top->host;
    stack.host.m = rows;
    return stack;
}
