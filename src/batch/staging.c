/*
 * A batch that runs in another memory than its own. A chunk of members is packed into a slot, which
 * is an ordinary operand, so that the executor moves it to where the kernel runs. Only the elements
 * that the operation writes are unpacked again. The slots take turns. In a graph, dependencies on
 * them let some chunks be packed, copied or unpacked while others run.
 */
#include "base/elements.h"
#include "batch/call.h"
#include "supermatrix/exec/memory_space.h"

enum {
    SLOT_BYTES = 4 << 20, /* unless one member needs more */
    ALL_SLOTS_BYTES = 128 << 20,
    FEWEST_SLOTS = 6, /* one for each step on a chunk's way, and one to spare */
    MOST_SLOTS = 32,
    LARGE_TILE = 256 /* elements, beside which the start of a copy on the host costs little */
};

/* Columns that hold a kernel's operands: the statuses if they travel, and then each role. */
typedef struct Slot {
    const Kernel *kernel;
    bool has_statuses;
    Tile tiles[ROLES];
} Slot;

/* The arguments of packing and unpacking. */
typedef struct Chunk {
    Batch original, packed;
    dim_t first;
    FirstFailure *failure; /* NULL unless the slot has statuses */
} Chunk;

/* Takes a copy for each member, or else one for each column of all the members together. */
static Status copy_members(const KernelContext *context, Band band, Tiles from, Tiles to)
{
    const Tile shape = from.first;
    const bool by_members =
        from.count <= shape.n || (!context->stream && shape.m * shape.n >= LARGE_TILE);
    const size_t size = type_size(shape.type);
    Status status = status_ok;

    for (dim_t k = 0; by_members && k < from.count && is_ok(status); k++) {
        status = context->routines->copy(context->stream, band, from.first, to.first);
        from.first.offset += from.stride * size;
        to.first.offset += to.stride * size;
    }
    for (dim_t j = 0; !by_members && j < shape.n && is_ok(status); j++) {
        const RowRange rows = rows_in_band(band, j, 0, shape.m);
        Tile source = tile_part(from.first, rows.first, j, rows.end - rows.first, from.count);
        Tile target = tile_part(to.first, rows.first, j, source.m, source.n);

        source.cs = from.stride;
        target.cs = to.stride;
        if (rows.first < rows.end)
            status = context->routines->copy(context->stream, everything, source, target);
    }
    return status;
}

/* An operand that the members share is copied once. */
static Status copy_role(const KernelContext *context, Role role, const Batch *from, const Batch *to)
{
    Tiles source = tiles_in_role(from, role);

    source.count = source.stride == 0 ? 1 : source.count;
    return copy_members(context, band_in_role(from, role), source, tiles_in_role(to, role));
}

static Status pack(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const Chunk *chunk = arguments;
    const BatchOperation operation = chunk->packed.operation;
    Status status = status_ok;

    (void)tiles;
    for (dim_t k = 0; chunk->failure && k < chunk->packed.count; k++)
        chunk->packed.statuses[k] = FLA_SUCCESS;
    FOR_EACH_ROLE (role, operation) {
        if (is_ok(status) && !(role == ROLE_P && is_output(operation, role)))
            status = copy_role(context, role, &chunk->original, &chunk->packed);
    }
    return status;
}

static Status unpack(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const Chunk *chunk = arguments;
    const Batch *packed = &chunk->packed;
    Status status = status_ok;

    (void)tiles;
    if (chunk->failure)
        note_failures(chunk->failure, chunk->first, packed->statuses, packed->count);
    if (chunk->failure && chunk->original.statuses)
        memcpy(chunk->original.statuses, packed->statuses, packed->count * sizeof(FLA_Error));
    FOR_EACH_ROLE (role, packed->operation) {
        if (is_ok(status) && is_output(packed->operation, role))
            status = copy_role(context, role, packed, &chunk->original);
    }
    return status;
}

/* By the number of operands. */
static const Kernel pack_kernels[] = {{"pack", OPERANDS(WRITE), .run = pack},
                                      {"pack", OPERANDS(WRITE, WRITE), .run = pack},
                                      {"pack", OPERANDS(WRITE, WRITE, WRITE), .run = pack}};
static const Kernel unpack_kernels[] = {{"unpack", OPERANDS(READ), .run = unpack},
                                        {"unpack", OPERANDS(READ, READ), .run = unpack},
                                        {"unpack", OPERANDS(READ, READ, READ), .run = unpack}};

/* A packed tile that runs the same way. */
static Tile packed_like(Tile tile, Tile slot)
{
    const bool by_rows = tile_runs_by_rows(tile);

    tile.memory = slot.memory;
    tile.offset = slot.offset;
    tile.rs = by_rows ? tile.n : 1;
    tile.cs = by_rows ? 1 : tile.m;
    return tile;
}

static Batch packed_into(Slot slot, Batch batch)
{
    const Tile *column = slot.tiles;

    if (slot.has_statuses)
        batch.statuses = tile_address(*column++);
    FOR_EACH_ROLE (role, batch.operation) {
        const Tiles given = tiles_in_role(&batch, role);

        set_role(&batch, role, packed_like(given.first, *column++),
                 given.stride == 0 ? 0 : given.first.m * given.first.n);
    }
    return batch;
}

static void submit_chunk(BatchCall *self, Call *call, Slot slot, dim_t first, dim_t size)
{
    const FLA_Obj beside = output_of_batch(self->problem);
    const Batch part = batch_part(self->batch, first, min_dim(size, self->batch.count - first));
    const unsigned last = slot.kernel->operands - 1;
    FirstFailure *failure = writes_a(part.operation) ? &self->failure : NULL;
    const Chunk chunk = {part, packed_into(slot, part), first, slot.has_statuses ? failure : NULL};
    const Members members = {chunk.packed, first, slot.has_statuses ? NULL : failure, size};
    Base bases[ROLES];
    FLA_Obj operands[ROLES];

    for (unsigned k = 0; k <= last; k++)
        operands[k] = object_beside(beside, slot.tiles[k], &bases[k]);
    submit_kernel(call, &(KernelCall){&pack_kernels[last], operands, &chunk, sizeof chunk,
                                      .written = everything});
    call->uses_devices = true;
    submit_members(call, slot.kernel, &members, self->flops * (double)part.count, operands);
    call->uses_devices = false;
    submit_kernel(call, &(KernelCall){&unpack_kernels[last], operands, &chunk, sizeof chunk,
                                      .written = everything});
}

size_t slot_bytes_for_one(const Batch *batch)
{
    return bytes_of_member(batch) + (writes_a(batch->operation) ? sizeof(FLA_Error) : 0);
}

static Tile allocate_column(MemorySpace space, Tile member, dim_t count)
{
    return space_allocate(space, member.type, count * member.m * member.n, 1,
                          "a chunk of the batch");
}

/* A kernel that runs on the host writes the program's statuses itself. */
static Slot allocate_slot(MemorySpace space, const Batch *batch, dim_t size)
{
    const BatchOperation operation = batch->operation;
    const bool has_statuses = writes_a(operation) && !is_device(space);
    Slot slot = {(has_statuses ? members_and_statuses_kernel : members_kernel)(operation),
                 .has_statuses = has_statuses};
    Tile *column = slot.tiles;

    if (has_statuses)
        *column++ = allocate_column(space, tile_of_statuses(NULL, 1), size);
    FOR_EACH_ROLE (role, operation) {
        const Tiles given = tiles_in_role(batch, role);

        *column++ = allocate_column(space, given.first, given.stride == 0 ? 1 : size);
    }
    return slot;
}

static dim_t slots_for_graph(size_t slot_bytes)
{
    const dim_t wanted = FEWEST_SLOTS + FLASH_Queue_get_num_threads(); /* each may be packing */

    return min_dim(min_dim(wanted, MOST_SLOTS), max_dim(ALL_SLOTS_BYTES / slot_bytes, 1));
}

void run_staged(BatchCall *self, size_t most_slot_bytes)
{
    const MemorySpace space = space_of(self->check, output_of_batch(self->problem));
    const size_t member_bytes = slot_bytes_for_one(&self->batch);
    const dim_t fitting = max_dim(min_dim(most_slot_bytes, SLOT_BYTES) / member_bytes, 1);
    const dim_t size = min_dim(fitting, self->batch.count);
    const dim_t chunks = divide_up(self->batch.count, size);
    const dim_t count =
        is_device(space) ? 1 : min_dim(slots_for_graph(size * member_bytes), chunks);
    Slot slots[MOST_SLOTS];

    for (dim_t k = 0; k < count; k++)
        slots[k] = allocate_slot(space, &self->batch, size);
    if (!failed(self->check)) {
        Call call = begin_batch(self, is_device(space) ? &stream_executor : &graph_executor);

        for (dim_t k = 0; k < chunks && is_ok(call.status); k++)
            submit_chunk(self, &call, slots[k % count], k * size, size);
        end_batch(self, &call);
    }
    for (dim_t k = 0; k < count; k++) {
        for (unsigned t = 0; t < ROLES; t++)
            space_free(space, slots[k].tiles[t]);
    }
}
