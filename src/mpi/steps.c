#include "mpi/steps.h"

#include "mpi/local_calls.h"
#include "mpi/transfer.h"

enum {
    /* An update is cut into a few tasks, so that the next panel's tasks can run between them. */
    MOST_SLICES = 3,
    THINNEST_SLICE = 4 /* in panels */
};

static Cyclic whole_axis(DistributedView A, Axis axis)
{
    return replicated(length_of(A, axis));
}

static DistributedView rows_of(DistributedView A, dim_t first, dim_t most)
{
    return view_part(A, first, 0, min_dim(most, length_of(A, ROWS) - first), length_of(A, COLUMNS));
}

static DistributedView columns_of(DistributedView A, dim_t first, dim_t most)
{
    return view_transposed(rows_of(view_transposed(A), first, most));
}

static void submit_call(Pipeline *pipeline, JobFunction *function, LocalCall call,
                        Priority priority)
{
    if (!tile_is_empty(call.C.local))
        submit_job(pipeline, function, &call, sizeof call,
                   (Uses){3, {buffer_of(call.A), buffer_of(call.B), buffer_of(call.C)}}, priority);
}

/* C := beta C is a product of nothing. */
static void scale(Pipeline *pipeline, JobFunction *function, Arguments arguments, DistributedView C)
{
    arguments.alpha = zero;
    submit_call(pipeline, function,
                (LocalCall){arguments, columns_of(C, 0, 0), rows_of(C, 0, 0), C}, URGENT);
}

/* Of the rows or columns that are left. The first slice is what the next panel needs. */
static dim_t slice_size(const Pipeline *pipeline, Limits limits, dim_t done, dim_t length)
{
    const dim_t panels = divide_up(length, limits.width);
    const dim_t size = max_dim(divide_up(panels, MOST_SLICES), THINNEST_SLICE) * limits.width;

    if (pipeline->grid->size == 1)
        return length;
    return min_dim(done == 0 ? limits.width : size, length - done);
}

/* Where C's next slice starts. In a sweep upwards, B lies below C, whose last rows are first. */
static dim_t slice_start(DistributedView B, DistributedView C, dim_t done, dim_t size)
{
    return B.axes[ROWS].skipped > C.axes[ROWS].skipped ? length_of(C, ROWS) - done - size : done;
}

/* C stays in place. A goes along the rows of the grid and B along its columns, or the reverse. */
static void multiply_in_place(Pipeline *pipeline, Limits limits, Arguments arguments,
                              DistributedView A, DistributedView B, DistributedView C)
{
    const dim_t m = length_of(C, ROWS);
    const DistributedView left =
        fetch(pipeline, A, layout_on(C, C.axes[ROWS], whole_axis(A, COLUMNS)));
    const DistributedView right =
        fetch(pipeline, B, layout_on(C, whole_axis(B, ROWS), C.axes[COLUMNS]));

    for (dim_t done = 0, size; done < m; done += size) {
        size = slice_size(pipeline, limits, done, m);

        const dim_t i = slice_start(B, C, done, size);

        submit_call(pipeline, local_gemm,
                    (LocalCall){arguments, rows_of(left, i, size), right, rows_of(C, i, size)},
                    done == 0 ? URGENT : BULK);
    }
}

/*
 * A stays in place, and its owners send their terms of a narrow C. Those that the next panel needs
 * go ahead, so that its owners can start while these do the rest.
 */
static void multiply_and_sum(Pipeline *pipeline, Limits limits, Arguments arguments,
                             DistributedView A, DistributedView B, DistributedView C)
{
    const dim_t m = length_of(C, ROWS);
    const DistributedView right =
        fetch(pipeline, B, layout_on(A, A.axes[COLUMNS], whole_axis(B, COLUMNS)));

    if (!is_one(arguments.beta))
        scale(pipeline, local_gemm, arguments, C);
    for (dim_t done = 0, size; done < m; done += size) {
        size = done == 0 ? min_dim(limits.width, m) : m - done;

        const dim_t i = slice_start(B, C, done, size);
        const DistributedView left = rows_of(A, i, size);
        const Layout layout = layout_on(left, left.axes[ROWS], whole_axis(C, COLUMNS));
        const DistributedView term = new_copy(pipeline, C, layout);

        submit_call(pipeline, local_gemm,
                    (LocalCall){{arguments.alpha, .beta = zero}, left, right, term},
                    done == 0 ? URGENT : BULK);
        accumulate(pipeline, term, layout, rows_of(C, i, size));
    }
}

/* Whether the terms of C are less to send than A is. A may be where C needs it already. */
static bool is_narrow(DistributedView C, DistributedView A)
{
    const dim_t terms = A.axes[COLUMNS].parts;

    return (terms > 1 || !are_dealt_alike(A.axes[ROWS], C.axes[ROWS])) &&
           terms * length_of(C, COLUMNS) <= length_of(A, COLUMNS);
}

static void multiply_panels(Pipeline *pipeline, Limits limits, Arguments arguments,
                            DistributedView A, DistributedView B, DistributedView C)
{
    const dim_t m = length_of(C, ROWS);
    const dim_t n = length_of(C, COLUMNS);

    begin_step(pipeline);
    if (n <= m && is_narrow(C, A))
        multiply_and_sum(pipeline, limits, arguments, A, B, C);
    else if (m < n && is_narrow(view_transposed(C), view_transposed(B)))
        multiply_and_sum(pipeline, limits, arguments, view_transposed(B), view_transposed(A),
                         view_transposed(C));
    else
        multiply_in_place(pipeline, limits, arguments, A, B, C);
}

static void multiply(Pipeline *pipeline, Limits limits, Arguments arguments, DistributedView A,
                     DistributedView B, DistributedView C)
{
    const dim_t m = limits.length * C.axes[ROWS].parts;
    const dim_t n = limits.length * C.axes[COLUMNS].parts;

    for (dim_t k = 0; k < length_of(A, COLUMNS); k += limits.width, arguments.beta = one) {
        for (dim_t j = 0; j < length_of(C, COLUMNS); j += n) {
            for (dim_t i = 0; i < length_of(C, ROWS); i += m)
                multiply_panels(pipeline, limits, arguments,
                                columns_of(rows_of(A, i, m), k, limits.width),
                                columns_of(rows_of(B, k, limits.width), j, n),
                                columns_of(rows_of(C, i, m), j, n));
        }
    }
}

static DistributedView mirror_of(Symmetry symmetry, DistributedView A)
{
    if (symmetry == HERMITIAN)
        A.local = tile_conjugated(A.local);
    return view_transposed(A);
}

/* The panel goes along the rows of the grid, and from there along its columns. */
static void update_triangle(Pipeline *pipeline, Limits limits, Arguments arguments,
                            DistributedView A, DistributedView C)
{
    const dim_t n = length_of(C, ROWS);
    const Layout by_row = layout_on(C, C.axes[ROWS], whole_axis(A, COLUMNS));
    const Layout by_column = layout_on(C, C.axes[COLUMNS], whole_axis(A, COLUMNS));

    begin_step(pipeline);

    const DistributedView left = fetch(pipeline, A, by_row);
    const DistributedView right = mirror_of(
        arguments.symmetry, fetch_from_copy(pipeline, left, by_row, C.axes[COLUMNS], by_column));

    for (dim_t j = 0, size; j < n; j += size) {
        size = slice_size(pipeline, limits, j, n);
        submit_call(pipeline, local_herk,
                    (LocalCall){arguments, rows_of(left, j, n), columns_of(right, j, size),
                                columns_of(rows_of(C, j, n), j, size)},
                    j == 0 ? URGENT : BULK);
    }
}

/* On a flat grid, a rank would need all of a long panel. So the triangle is taken in strips. */
static void update_strips(Pipeline *pipeline, Limits limits, Arguments arguments, DistributedView A,
                          DistributedView C)
{
    const dim_t n = length_of(C, ROWS);
    const dim_t most = limits.length * min_dim(C.axes[ROWS].parts, C.axes[COLUMNS].parts);

    for (dim_t j = 0; j < n; j += most) {
        const DistributedView top = rows_of(A, j, most);
        const DistributedView strip = columns_of(C, j, most);
        const dim_t below = j + length_of(top, ROWS);

        update_triangle(pipeline, limits, arguments, top, rows_of(strip, j, most));
        multiply(pipeline, limits, arguments, rows_of(A, below, n),
                 mirror_of(arguments.symmetry, top), rows_of(strip, below, n));
    }
}

/* Whole columns of B. If its rows have several owners, each of those takes some of their columns.
 */
static Layout by_whole_columns(DistributedView B)
{
    const Cyclic down = B.axes[ROWS];
    Cyclic across = B.axes[COLUMNS];

    if (end_of_run(down, 0) == down.length)
        return layout_on(B, whole_axis(B, ROWS), across);
    across.weights.row += across.parts * down.weights.row;
    across.weights.column += across.parts * down.weights.column;
    across.parts *= down.parts;
    return (Layout){{whole_axis(B, ROWS), across}, {whole_axis(B, ROWS), across}};
}

static void update_by_triangle(Pipeline *pipeline, JobFunction *function, Arguments arguments,
                               DistributedView A, DistributedView B)
{
    const Layout layout = by_whole_columns(B);
    Layout everywhere = layout;

    everywhere.axes[COLUMNS] = whole_axis(A, COLUMNS);
    begin_step(pipeline);

    const DistributedView triangle = fetch(pipeline, A, everywhere);
    const DistributedView columns = fetch(pipeline, B, layout);

    submit_call(pipeline, function, (LocalCall){arguments, triangle, .C = columns}, URGENT);
    store(pipeline, columns, layout, B);
}

/* The owner of the block's first element does the work. */
static void factor(Pipeline *pipeline, JobFunction *function, Arguments arguments,
                   DistributedView A)
{
    const Layout layout =
        layout_on(view_part(A, 0, 0, 1, 1), whole_axis(A, ROWS), whole_axis(A, COLUMNS));

    begin_step(pipeline);

    const DistributedView block = fetch(pipeline, A, layout);

    submit_call(pipeline, function, (LocalCall){arguments, .C = block}, URGENT);
    store(pipeline, block, layout, A);
}

static void copy(Pipeline *pipeline, Limits limits, DistributedView A, DistributedView B)
{
    const dim_t m = limits.length * B.axes[ROWS].parts;

    for (dim_t j = 0; j < length_of(B, COLUMNS); j += limits.width) {
        for (dim_t i = 0; i < length_of(B, ROWS); i += m) {
            const DistributedView from = columns_of(rows_of(A, i, m), j, limits.width);

            begin_step(pipeline);
            store(pipeline, from, layout_of(from), columns_of(rows_of(B, i, m), j, limits.width));
        }
    }
}

bool submit_steps(Pipeline *pipeline, Limits limits, const Kernel *kernel, Arguments arguments,
                  const DistributedView operands[])
{
    const CoreServices *known = core();
    const DistributedView A = operands[0];
    const DistributedView C = operands[kernel->operands - 1];

    if (kernel == known->gemm) {
        multiply(pipeline, limits, arguments, A, operands[1], C);
    } else if (kernel == known->herk) {
        for (dim_t k = 0; k < length_of(A, COLUMNS); k += limits.width, arguments.beta = one)
            update_strips(pipeline, limits, arguments, columns_of(A, k, limits.width), C);
    } else if (kernel == known->trsm || kernel == known->trmm) {
        const dim_t n = limits.length * C.axes[COLUMNS].parts;

        for (dim_t j = 0; j < length_of(C, COLUMNS); j += n)
            update_by_triangle(pipeline, kernel == known->trsm ? local_trsm : local_trmm, arguments,
                               A, columns_of(C, j, n));
    } else if (kernel == known->chol) {
        factor(pipeline, local_chol, arguments, C);
    } else if (kernel == known->trinv) {
        factor(pipeline, local_trinv, arguments, C);
    } else if (kernel == known->ttmm) {
        factor(pipeline, local_ttmm, arguments, C);
    } else if (kernel == known->copy) {
        copy(pipeline, limits, A, C);
    } else if (kernel == known->scale || kernel == known->scale_triangle) {
        begin_step(pipeline);
        scale(pipeline, kernel == known->scale ? local_gemm : local_herk, arguments, C);
    } else if (kernel == known->singularity) {
        begin_step(pipeline);
        submit_call(pipeline, local_search, (LocalCall){arguments, .C = C}, URGENT);
    } else {
        return false;
    }
    return true;
}
