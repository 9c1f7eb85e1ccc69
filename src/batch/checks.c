#include "batch/checks.h"

#include "supermatrix/device/devices.h"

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

static void check_statuses(Check *check, FLA_Batch A, FLA_Error *statuses)
{
    const bool are_on_device = has_batch_routines(A.first.base->location);
    const Tile tile = tile_of_statuses(statuses, A.count);

    if (failed(check) || !statuses || A.count == 0)
        return;
    if (are_on_device && !is_beside(tile, A.first))
        refuse(check, FLA_WRONG_MEMORY,
               "A is in device memory, so statuses must be an array of %lu entries on that device",
               A.count);
    else if (has_elements(A) && are_on_device == is_on_device(A.first))
        refuse_overlap(check, tile_sets_overlap(tiles_in(A), (Tiles){tile, 1, 0}), "A", "statuses");
}

static void check_pair(Check *check, FLA_Batch A, FLA_Batch B)
{
    if (A.count != B.count)
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "A has %lu members, but B has %lu", A.count,
               B.count);
    check_size(check, "B", B);
    check_output(check, "B", B);
    check_last_member(check, "B", B);
    if (!failed(check) && has_elements(B) &&
        !(has_handle(B.first) && A.first.base->buffer != B.first.base->buffer))
        refuse_overlap(check, tile_sets_overlap(tiles_in(A), tiles_in(B)), "A", "B");
}

void check_batch(Check *check, const BatchProblem *problem)
{
    if (failed(check))
        return;
    check_size(check, "A", problem->A);
    check_last_member(check, "A", problem->A);
    if (writes_a(problem->operation)) {
        check_output(check, "A", problem->A);
        check_statuses(check, problem->A, problem->statuses);
    } else {
        check_pair(check, problem->A, problem->B);
    }
}
