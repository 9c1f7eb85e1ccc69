#include "batch/checks.h"

#include "base/leaves.h"
#include "base/memory.h"
#include "kernels/lu.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/exec/memory_space.h"

enum {
    PIVOTS_AT_ONCE = 1 << 20 /* that are fetched from a device */
};

static const char *const role_names[ROLES] = {"p", "A", "B"};

/* As for one matrix: far more than any memory, and far from overflow. */
static const double most_bytes = (double)(PTRDIFF_MAX / 4);

static bool has_elements(FLA_Batch A)
{
    return A.count > 0 && !is_empty(A.first);
}

static void check_size(Check *check, const char *name, FLA_Batch A)
{
    const double step = is_empty(A.first) ? 0 : (double)A.stride;

    if ((double)A.count * sizeof(FLA_Error) >= most_bytes ||
        ((double)A.count - 1) * step * (double)type_size(A.first.base->datatype) >= most_bytes)
        refuse(check, FLA_SIZE_TOO_LARGE,
               "%s has %lu members with a stride of %lu, which is more than memory can hold", name,
               A.count, A.stride);
}

static void refuse_overlap(Check *check, Overlap overlap, const char *first, const char *second)
{
    if (overlap == OVERLAPPING)
        refuse(check, FLA_OBJECTS_OVERLAP, "%s and %s share elements", first, second);
    else if (overlap == INTERLEAVED)
        refuse(check, FLA_INVALID_STRIDES,
               "%s and %s are interleaved too irregularly to tell whether they share elements",
               first, second);
}

static void check_output(Check *check, const char *name, FLA_Batch A)
{
    const Overlap overlap =
        !failed(check) && has_elements(A) ? members_overlap(tiles_in(A)) : DISJOINT;

    if (overlap == OVERLAPPING)
        refuse(check, FLA_OBJECTS_OVERLAP,
               "%s is an output, but with a stride of %lu its members share elements", name,
               A.stride);
    else
        refuse_overlap(check, overlap, name, "its own members");
}

/* Whether A's device can use the memory. A kernel that strays would cost the program its context.
 */
static bool is_beside(Tile memory, FLA_Obj A)
{
    const Location where = A.base->location;
    int device = where.device;

    return backends_are_abandoned() || /* which the executor reports */
           (is_ok(where.backend->interop->locate(memory, where.queue, &device)) &&
            device == where.device);
}

/* Attaching has checked the first member. */
static void check_last_member(Check *check, const char *name, FLA_Batch A)
{
    if (!failed(check) && is_on_device(A.first) && has_elements(A) && A.count > 1 && A.stride > 0 &&
        !is_beside(hull_of(tiles_in(A)), A.first))
        refuse(check, FLA_WRONG_MEMORY,
               "the last of the %lu members of %s lies beyond the memory that its device can use",
               A.count, name);
}

void check_input_batch(Check *check, const char *name, FLA_Batch A)
{
    if (!failed(check))
        check_size(check, name, A);
    check_last_member(check, name, A);
}

void check_output_batch(Check *check, const char *name, FLA_Batch A)
{
    if (!failed(check))
        check_size(check, name, A);
    check_output(check, name, A);
    check_last_member(check, name, A);
}

void check_memory_of_statuses(Check *check, FLA_Batch A, const FLA_Error *statuses)
{
    if (!failed(check) && statuses && A.count > 0 && has_batch_routines(A.first.base->location) &&
        !is_beside(tile_of_statuses(statuses, A.count), A.first))
        refuse(check, FLA_WRONG_MEMORY,
               "A is in device memory, so statuses must be an array of %lu entries on that device",
               A.count);
}

static void check_statuses(Check *check, const BatchProblem *problem)
{
    const FLA_Batch A = problem->A;
    const bool are_on_device = has_batch_routines(A.first.base->location);
    const Tiles statuses = {tile_of_statuses(problem->statuses, A.count), 1, 0};

    if (failed(check) || !problem->statuses || A.count == 0)
        return;
    check_memory_of_statuses(check, A, problem->statuses);
    FOR_EACH_ROLE (role, problem->operation) {
        if (!failed(check) && has_elements(A) && are_on_device == is_on_device(A.first))
            refuse_overlap(check,
                           tile_sets_overlap(tiles_in(batch_in_role(problem, role)), statuses),
                           role_names[role], "statuses");
    }
}

static void check_role(Check *check, const BatchProblem *problem, Role role)
{
    const FLA_Batch operand = batch_in_role(problem, role);

    if (is_output(problem->operation, role))
        check_output_batch(check, role_names[role], operand);
    else
        check_input_batch(check, role_names[role], operand);
}

static void check_apart_from_output(Check *check, const BatchProblem *problem, Role role)
{
    const Role last = last_role(problem->operation);
    const FLA_Batch other = batch_in_role(problem, role);
    const FLA_Batch output = batch_in_role(problem, last);

    if (!failed(check) && role != last && has_elements(output) &&
        !(has_handle(output.first) && other.first.base->buffer != output.first.base->buffer))
        refuse_overlap(check, tile_sets_overlap(tiles_in(other), tiles_in(output)),
                       role_names[role], role_names[last]);
}

/* The host tile has a column for each member from `first` on. */
static void check_pivot_columns(Check *check, Tile p, dim_t first)
{
    const int *pivots = tile_address(p);

    for (dim_t k = 0; k < p.n && !failed(check); k++) {
        for (dim_t i = 0; i < p.m; i++) {
            const int pivot = pivots[i * p.rs + k * p.cs];

            if (!is_valid_pivot(pivot, i, p.m))
                refuse(check, FLA_INVALID_VALUE,
                       "p[%lu] of member %lu is %d, but must be from 0 to %lu", i, first + k, pivot,
                       p.m - 1 - i);
        }
    }
}

static void check_pivots_in_chunks(MemorySpace space, Tile p)
{
    const dim_t width = min_dim(divide_up(PIVOTS_AT_ONCE, p.m), p.n);
    Tile copy = allocate_tile(space.check, FLA_INT, p.m, width, "a copy of the pivots");

    for (dim_t k = 0; k < p.n && !failed(space.check); k += width) {
        copy.n = min_dim(width, p.n - k);
        space_get(space, tile_part(p, 0, k, p.m, copy.n), object_over(copy, &(Base){0}));
        check_pivot_columns(space.check, copy, k);
    }
    free(copy.memory);
}

/* A device with batch routines does not wait for this, but marks the members with bad pivots. */
static void check_pivots(Check *check, FLA_Batch p)
{
    if (failed(check) || !has_elements(p) || has_batch_routines(p.first.base->location))
        return;

    const Tile columns = columns_in(p);

    if (is_on_device(p.first)) {
        check_pivots_in_chunks(space_of(check, p.first), columns);
    } else {
        await_tile(hull_of(tiles_in(p)), TO_READ);
        check_pivot_columns(check, columns, 0);
    }
}

void check_batch(Check *check, const BatchProblem *problem)
{
    if (failed(check))
        return;
    FOR_EACH_ROLE (role, problem->operation) {
        if (batch_in_role(problem, role).count != problem->A.count)
            refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "A has %lu members, but %s has %lu",
                   problem->A.count, role_names[role], batch_in_role(problem, role).count);
    }
    FOR_EACH_ROLE (role, problem->operation)
        check_role(check, problem, role);
    FOR_EACH_ROLE (role, problem->operation)
        check_apart_from_output(check, problem, role);
    if (writes_a(problem->operation))
        check_statuses(check, problem);
    if (problem->operation == BATCH_LU_SOLVE)
        check_pivots(check, problem->p);
}
