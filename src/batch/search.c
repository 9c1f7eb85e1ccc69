/* Searches for the first member of a batch that has failed, or that has a zero on its diagonal. */
#include "base/columns.h"
#include "base/elements.h"
#include "base/memory.h"
#include "batch/call.h"
#include "dispatch/parallel.h"
#include "supermatrix/exec/memory_space.h"
#include "supermatrix/graph/region.h"

enum {
    FEWEST_PIVOTS_FOR_THREAD = 1 << 13, /* most are in cache lines of their own */
    PIVOTS_AT_ONCE = 1 << 20            /* that are fetched from a device with no batch routines */
};

typedef struct Search {
    Check *check;
    FLA_Batch A;
    const FLA_Error *statuses; /* or NULL for the diagonals */
    FirstFailure *failure;
} Search;

/* They are the columns, for so many members from `first` on. */
static Tile diagonals_of(FLA_Batch A, dim_t first, dim_t count)
{
    Tile diagonals = tile_diagonal(stored_tile(A.first));

    diagonals.n = A.count;
    diagonals.cs = A.count > 1 ? A.stride : diagonals.m * diagonals.rs;
    return tile_part(diagonals, 0, first, diagonals.m, count);
}

static bool has_found(const Search *self)
{
    return self->failure->row != FLA_SUCCESS;
}

/* A quick look, which takes a zero in the real part for a zero. */
static inline bool may_have_zero(bool single, const char *pivot, dim_t count, size_t step)
{
    bool may = false;

    for (dim_t i = 0; i < count; i++, pivot += step)
        may |= single ? *(const float *)pivot == 0 : *(const double *)pivot == 0;
    return may;
}

static void search_columns(FirstFailure *failure, dim_t first, Tile diagonals)
{
    const size_t size = type_size(diagonals.type);
    const bool single = is_single(diagonals.type);
    const char *column = tile_address(diagonals);
    FLA_Error row = FLA_SUCCESS;

    for (dim_t k = 0; k < diagonals.n && row == FLA_SUCCESS; k++, column += diagonals.cs * size) {
        if (!may_have_zero(single, column, diagonals.m, diagonals.rs * size))
            continue;

        Tile square = tile_part(diagonals, 0, k, diagonals.m, diagonals.m);

        square.cs = 0; /* The column is the diagonal of a square that repeats it. */
        row = tile_first_zero_pivot(square);
        note_failures(failure, first + k, &row, 1);
    }
}

static void search_share(const void *context, unsigned index, unsigned count)
{
    const Search *self = context;
    const dim_t share = divide_up(self->A.count, count);
    const dim_t first = index * share;

    if (first < self->A.count)
        search_columns(self->failure, first,
                       diagonals_of(self->A, first, min_dim(share, self->A.count - first)));
}

static void search_on_cores(const Search *self)
{
    const dim_t shares = self->A.count * self->A.first.m / FEWEST_PIVOTS_FOR_THREAD;
    const dim_t threads = shares > 1 && can_use_workers() ? FLASH_Queue_get_num_threads() : 1;

    await_tile(hull_of(tiles_in(self->A)), TO_READ);
    parallel_for(search_share, self,
                 (unsigned)min_dim(min_dim(threads, MAX_ITERATIONS), max_dim(shares, 1)));
}

static void search_copies(const Search *self)
{
    const FLA_Batch A = self->A;
    const dim_t width = min_dim(divide_up(PIVOTS_AT_ONCE, A.first.m), A.count);
    Tile copy = allocate_tile(self->check, A.first.base->datatype, A.first.m, width,
                              "a copy of the diagonals");

    for (dim_t k = 0; k < A.count && !failed(self->check) && !has_found(self); k += width) {
        copy.n = min_dim(width, A.count - k);
        space_get(space_of(self->check, A.first), diagonals_of(A, k, copy.n),
                  object_over(copy, &(Base){0}));
        if (!failed(self->check))
            search_columns(self->failure, k, copy);
    }
    free(copy.memory);
}

static Status search_chunk(const Search *self, const StreamCall *call, dim_t first, dim_t count)
{
    const BatchRoutines *routines = call->backend->routines->batch;
    Stream *stream = call->handle->stream;
    int *found = call->handle->pivots;

    found[0] = found[1] = FLA_SUCCESS;

    Status status = self->statuses
                        ? routines->find_failure(stream, self->statuses + first, count, found)
                        : routines->find_zero(stream, diagonals_of(self->A, first, count), found);

    status = first_error(status, call->backend->finish(stream));
    if (is_ok(status))
        note_failures(self->failure, first + (dim_t)found[0], &found[1], 1);
    return status;
}

static void search_in_stream(const Search *self)
{
    const FLA_Batch A = self->A;
    const Location where = A.first.base->location;
    const dim_t chunk = self->statuses ? INT_MAX : INT_MAX / A.first.m;
    Call call = {self->check->function, &stream_executor, status_ok,
                 .stream = {where.backend, .device = where.device}, .waiting = MUST_WAIT};

    begin_call(&call, (Operands){1, &A.first, (FLASH_Access[]){READ}});
    for (dim_t k = 0; k < A.count && is_ok(call.status) && !has_found(self); k += chunk)
        call.status = search_chunk(self, &call.stream, k, min_dim(chunk, A.count - k));
    keep(self->check, end_call(&call));
}

static FLA_Error search(Check *check, FLA_Batch A, const FLA_Error *statuses, dim_t *member)
{
    FirstFailure failure = {PTHREAD_MUTEX_INITIALIZER, .row = FLA_SUCCESS};
    const Search self = {check, A, statuses, &failure};

    if (failed(check) || A.count == 0 || (!statuses && is_empty(A.first)))
        return check->error;
    if (has_batch_routines(A.first.base->location))
        search_in_stream(&self);
    else if (statuses)
        note_failures(&failure, 0, statuses, A.count);
    else if (is_on_device(A.first))
        search_copies(&self);
    else
        search_on_cores(&self);
    if (failed(check))
        return check->error;
    if (has_found(&self) && member)
        *member = failure.member;
    return failure.row;
}

FLA_Error FLA_Batch_find_failure(FLA_Batch A, const FLA_Error *statuses, dim_t *member)
{
    Check check = check_call(__func__);

    A = emptied_if(A.count == 0, A, &(Base){0});
    check_operand(&check, FLAT, "A", A.first);
    if (A.count > 0)
        check_pointer(&check, "statuses", statuses);
    check_input_batch(&check, "A", A);
    check_memory_of_statuses(&check, A, statuses);
    return search(&check, A, statuses, member);
}

FLA_Error FLA_Batch_find_zero_pivot(FLA_Batch A, dim_t *member)
{
    Check check = check_call(__func__);

    A = emptied_if(A.count == 0, A, &(Base){0});
    check_operand(&check, FLAT, "A", A.first);
    check_square(&check, "A", A.first);
    check_input_batch(&check, "A", A);
    if (A.stride == 0)
        A.count = min_dim(A.count, 1);
    return search(&check, A, NULL, member);
}
