#include "mpi/view.h"

static dim_t local_start(DistributedView A, Axis axis, dim_t index)
{
    return count_before(A.axes[axis], part_at(A.axes[axis], A.place), index);
}

DistributedView view_part(DistributedView A, dim_t i, dim_t j, dim_t m, dim_t n)
{
    const dim_t top = local_start(A, ROWS, i);
    const dim_t left = local_start(A, COLUMNS, j);

    A.axes[ROWS] = slice_of(A.axes[ROWS], i, m);
    A.axes[COLUMNS] = slice_of(A.axes[COLUMNS], j, n);
    A.local = tile_part(A.local, top, left, count_at(A.axes[ROWS], A.place),
                        count_at(A.axes[COLUMNS], A.place));
    return A;
}

DistributedView view_under(FLA_Obj A, DistributedView whole)
{
    DistributedView shown = view_part(whole, root_offset(A, ROWS), root_offset(A, COLUMNS),
                                      scalar_rows(unflagged(A)), scalar_columns(unflagged(A)));

    if (A.flags & VIEW_CONJUGATED)
        shown.local = tile_conjugated(shown.local);
    return is_transposed(A) ? view_transposed(shown) : shown;
}
