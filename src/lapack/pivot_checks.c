/* The checks on a vector of pivots, which lu.h declares. */
#include "base/memory.h"
#include "lapack/lu.h"
#include "supermatrix/exec/memory_space.h"
#include "supermatrix/graph/aliasing.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/graph/region.h"

void check_vector_of_ints(Check *check, Entry entry, FLA_Obj p)
{
    check_object(check, "p", p);
    if (!failed(check) && !is_on_device(p))
        check_stored(check, "p", p);
    if (!failed(check) && p.base->datatype != FLA_INT)
        refuse(check, FLA_INVALID_DATATYPE, "p is %s, not FLA_INT",
               datatype_name(p.base->datatype));
    if (entry != HIERARCHICAL)
        check_flat(check, "p", p);
    if (!is_empty(p))
        check_vector(check, "p", p);
}

FLA_Obj check_pivot_vector(Check *check, Entry entry, FLA_Obj p, const char *output_name,
                           FLA_Obj output)
{
    if (failed(check))
        return p;
    if (!is_object(p) || !is_leaf(p) || p.base->datatype != FLA_INT || !p.base->buffer ||
        p.n != 1 || is_on_device(p) || !is_ordinary(output) ||
        !spans_are_apart(stored_tile(p), stored_tile(output))) {
        check_vector_of_ints(check, entry, p);
        check_same_memory(check, "p", p, output_name, output);
        check_apart(check, "p", p, output_name, output);
    }
    if (failed(check))
        return p;
    return is_empty(p) ? part(p, 0, 0, 0, p.n) : as_column(p);
}

/* As in libflame, a flat p may be longer than it needs to be. */
FLA_Obj check_pivot_count(Check *check, FLA_Obj p, FLA_Obj A)
{
    if (failed(check))
        return p;

    const Axis shorter = scalar_rows(A) <= scalar_columns(A) ? ROWS : COLUMNS;
    const dim_t steps = scalar_extent(A, shorter);

    if (is_leaf(p) && rows(p) > steps)
        p = part(p, 0, 0, steps, 1);
    check_conformal(check, "p", p, ROWS, "A", A, shorter);
    return p;
}

/* The first step that leaves so many rows, or p.m if none does. p starts at step `first`. */
static dim_t first_bad_pivot(Tile p, dim_t first, dim_t row_count)
{
    const int *pivots = tile_address(p);
    dim_t i = 0;

    while (i < p.m && is_valid_pivot(pivots[i * p.rs], first + i, row_count))
        i++;
    return i;
}

typedef struct PivotCheck {
    Check *check;
    dim_t row_count;
} PivotCheck;

static void check_leaf(Tile p, dim_t first, dim_t column, void *context)
{
    const PivotCheck *given = context;
    const dim_t i = first_bad_pivot(p, first, given->row_count);

    (void)column;
    if (i < p.m)
        refuse(given->check, FLA_INVALID_VALUE, "p[%lu] is %d, but must be from 0 to %lu",
               first + i, ((const int *)tile_address(p))[i * p.rs],
               given->row_count - 1 - first - i);
}

static void check_on_device(Check *check, FLA_Obj p, dim_t row_count)
{
    const Tile copy = allocate_tile(check, FLA_INT, scalar_rows(p), 1, "a copy of the pivots");

    space_get(space_of(check, p), tile_with_flags(footprint(p), p.flags),
              object_over(copy, &(Base){0}));
    if (!failed(check))
        check_leaf(copy, 0, 0, &(PivotCheck){check, row_count});
    free(copy.memory);
}

/* The bandwidth is the number of rows that the swaps may reach. */
static Status run_check(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;

    (void)context;
    if (first_bad_pivot(tiles[0], 0, arguments->bandwidth) < tiles[0].m)
        return (Status){FLA_INVALID_VALUE, "a pivot in p is negative, or points past the last row"};
    return status_ok;
}

/* It counts as a writer, so that its failure cancels the tasks that read the pivots. */
static const Kernel check_kernel = {"check pivots", OPERANDS(READ_WRITE), .needs_host = true,
                                    .run = run_check};

static void submit_check(Call *call, const Problem *problem)
{
    submit_on_views(call, &check_kernel, problem->arguments, problem->operands);
}

static const Operation check_operation = {OPERANDS(READ_WRITE), area_of_first,
                                          .algorithm = submit_check};

static bool is_still_to_be_written(FLA_Obj p)
{
    return inside_region() && region_graph() &&
           range_tree_conflicts(&region_graph()->used_memory, range_of(p, TO_READ), false);
}

void check_pivot_values(Check *check, Entry entry, FLA_Obj p, dim_t row_count)
{
    if (failed(check) || is_empty(p))
        return;
    if (is_on_device(p)) {
        check_on_device(check, p, row_count);
    } else if (entry == HIERARCHICAL && is_still_to_be_written(p)) {
        keep(check,
             dispatch(check, entry, &check_operation, &(Arguments){.bandwidth = row_count}, &p));
    } else {
        await_object(p, TO_READ);
        for_each_leaf(p, check_leaf, &(PivotCheck){check, row_count});
    }
}
