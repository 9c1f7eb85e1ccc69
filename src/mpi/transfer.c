#include "mpi/transfer.h"

#include "mpi/packing.h"

/* One end of a transfer. */
typedef struct End {
    Layout layout;
    Buffer buffer; /* this rank's part */
} End;

typedef struct Transfer {
    Pipeline *pipeline;
    End source, target;
    Cyclic along; /* a sender and its receiver have the same part of this */
    bool by_rows;
    bool adds;
    bool is_in_place; /* the two ends are the same memory on this rank */
} Transfer;

static bool takes_part(const Layout *layout, Place place)
{
    return count_at(layout->owners[ROWS], place) > 0 &&
           count_at(layout->owners[COLUMNS], place) > 0;
}

/* What one rank has for another. The short axis is tried first, since it is the cheaper to count.
 */
static Packing shared_by(const Transfer *transfer, Place sender, Place receiver)
{
    const Layout *source = &transfer->source.layout;
    const Layout *target = &transfer->target.layout;
    const Axis shorter = source->axes[ROWS].length < source->axes[COLUMNS].length ? ROWS : COLUMNS;
    Packing packing = {.by_rows = transfer->by_rows};
    dim_t *size = packing.size;

    if (part_at(transfer->along, sender) != part_at(transfer->along, receiver) ||
        !takes_part(source, sender) || !takes_part(target, receiver))
        return packing;
    for (Axis axis = ROWS; axis <= COLUMNS; axis++)
        packing.common[axis] = intersect(source->axes[axis], sender, target->axes[axis], receiver);
    size[shorter] = count_common(packing.common[shorter]);
    size[!shorter] = size[shorter] > 0 ? count_common(packing.common[!shorter]) : 0;
    return packing;
}

static bool is_nothing(const dim_t size[2])
{
    return size[ROWS] == 0 || size[COLUMNS] == 0;
}

static bool is_all_of(Tile tile, const dim_t size[2])
{
    return tile.m == size[ROWS] && tile.n == size[COLUMNS];
}

static void submit_packing(Pipeline *pipeline, Packing packing, Buffer from,
                           Numbering from_numbering, Buffer to, Numbering to_numbering)
{
    packing.from = from.tile;
    packing.to = to.tile;
    packing.from_numbering = from_numbering;
    packing.to_numbering = to_numbering;
    submit_job(pipeline, run_packing, &packing, sizeof packing, (Uses){2, {from, to}}, URGENT);
}

static Buffer new_message(const Transfer *transfer, const dim_t size[2])
{
    return new_buffer(transfer->pipeline, transfer->source.buffer.tile.type, size[ROWS],
                      size[COLUMNS], transfer->by_rows);
}

static bool have_same_elements(const Layout *layout, Place a, Place b)
{
    return part_at(layout->axes[ROWS], a) == part_at(layout->axes[ROWS], b) &&
           part_at(layout->axes[COLUMNS], a) == part_at(layout->axes[COLUMNS], b);
}

/*
 * Ranks that want the same elements are sent one message, so they are taken one after another.
 * Each sender starts with its neighbour, so that no receiver is the first of them all.
 */
static void send_all(const Transfer *transfer)
{
    const Grid *grid = transfer->pipeline->grid;
    const Layout *target = &transfer->target.layout;
    const bool rows_want_the_same = part_at(target->axes[ROWS], (Place){0, 1}) +
                                        part_at(target->axes[COLUMNS], (Place){0, 1}) ==
                                    0;
    Buffer message = {0};
    Place packed_for = {0};

    for (dim_t k = 1; k < (dim_t)grid->size; k++) {
        const Place step = rows_want_the_same ? (Place){k / grid->columns, k % grid->columns}
                                              : (Place){k % grid->rows, k / grid->rows};
        const Place receiver = {(grid->place.row + step.row) % grid->rows,
                                (grid->place.column + step.column) % grid->columns};
        const Packing packing = shared_by(transfer, grid->place, receiver);

        if (is_nothing(packing.size))
            continue;
        if (tile_is_empty(message.tile) || !have_same_elements(target, receiver, packed_for)) {
            message = new_message(transfer, packing.size);
            packed_for = receiver;
            submit_packing(transfer->pipeline, packing, transfer->source.buffer, IN_SOURCE, message,
                           IN_MESSAGE);
        }
        send_buffer(transfer->pipeline, message, rank_at(grid, receiver));
    }
}

/* The terms of a sum are added in a fixed order, so that every run rounds alike. */
static void receive_all(const Transfer *transfer, bool target_is_new)
{
    Pipeline *pipeline = transfer->pipeline;
    const Grid *grid = pipeline->grid;
    const Buffer target = transfer->target.buffer;

    for (int k = 0; k < grid->size; k++) {
        const int sender = (grid->rank + k) % grid->size;
        Packing packing = shared_by(transfer, place_of_rank(grid, sender), grid->place);

        packing.adds = transfer->adds;
        if (is_nothing(packing.size) || transfer->is_in_place)
            continue;
        if (sender == grid->rank) {
            submit_packing(pipeline, packing, transfer->source.buffer, IN_SOURCE, target,
                           IN_TARGET);
        } else if (target_is_new && is_all_of(target.tile, packing.size)) {
            receive_buffer(pipeline, target, sender);
        } else {
            const Buffer message = new_message(transfer, packing.size);

            receive_buffer(pipeline, message, sender);
            submit_packing(pipeline, packing, message, IN_MESSAGE, target, IN_TARGET);
        }
    }
}

static void run_transfer(const Transfer *transfer, bool target_is_new)
{
    transfer->pipeline->transfers++;
    send_all(transfer);
    receive_all(transfer, target_is_new);
}

static DistributedView view_over(DistributedView like, Layout layout, Buffer buffer)
{
    buffer.tile.conj = like.local.conj;
    return (DistributedView){{layout.axes[ROWS], layout.axes[COLUMNS]},
                             like.place,
                             buffer.tile,
                             like.by_rows,
                             buffer.handle};
}

DistributedView new_copy(Pipeline *pipeline, DistributedView like, Layout layout)
{
    const dim_t m = takes_part(&layout, like.place) ? count_at(layout.axes[ROWS], like.place) : 0;
    const dim_t n = count_at(layout.axes[COLUMNS], like.place);

    return view_over(like, layout, new_buffer(pipeline, like.local.type, m, n, like.by_rows));
}

/* Whether this rank has the same elements in both layouts. */
static bool stays_in_place(const Transfer *transfer, Place place)
{
    const Layout *source = &transfer->source.layout;
    const Layout *target = &transfer->target.layout;
    const Packing own = shared_by(transfer, place, place);
    const dim_t *size = own.size;
    bool stays = true;

    for (Axis axis = ROWS; axis <= COLUMNS; axis++)
        stays = stays && size[axis] > 0 && size[axis] == count_at(source->axes[axis], place) &&
                size[axis] == count_at(target->axes[axis], place);
    return stays;
}

DistributedView fetch_from_copy(Pipeline *pipeline, DistributedView copy, Layout layout,
                                Cyclic along, Layout wanted)
{
    Transfer transfer = {
        pipeline, {layout, buffer_of(copy)}, {.layout = wanted}, along, .by_rows = copy.by_rows};

    transfer.is_in_place = stays_in_place(&transfer, copy.place);

    const DistributedView fetched = transfer.is_in_place ? view_over(copy, wanted, buffer_of(copy))
                                                         : new_copy(pipeline, copy, wanted);

    transfer.target.buffer = buffer_of(fetched);
    run_transfer(&transfer, true);
    return fetched;
}

DistributedView fetch(Pipeline *pipeline, DistributedView A, Layout wanted)
{
    return fetch_from_copy(pipeline, A, layout_of(A), replicated(0), wanted);
}

static void write_back(Pipeline *pipeline, DistributedView copy, Layout layout, DistributedView A,
                       bool adds)
{
    const bool is_in_place = copy.local.memory == A.local.memory && !tile_is_empty(A.local) &&
                             tiles_are_same(copy.local, A.local);

    run_transfer(&(Transfer){pipeline,
                             {layout, buffer_of(copy)},
                             {layout_of(A), buffer_of(A)},
                             replicated(0),
                             A.by_rows,
                             adds,
                             is_in_place},
                 false);
}

void store(Pipeline *pipeline, DistributedView copy, Layout layout, DistributedView A)
{
    write_back(pipeline, copy, layout, A, false);
}

void accumulate(Pipeline *pipeline, DistributedView copy, Layout layout, DistributedView A)
{
    write_back(pipeline, copy, layout, A, true);
}
