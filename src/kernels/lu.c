#include "kernels/lu.h"

#include "base/elements.h"
#include "kernels/layout.h"
#include "kernels/recursive_lu.h"

enum {
    /* A matrix that BLAS cannot take is packed in panels of this size, or in so many if more. */
    PANEL_BYTES = 64 << 20,
    MOST_PANELS = 8
};

static const Tile no_pivots = {.type = FLA_INT};
static const Arguments unit_lower = {{1, 0}, .uplo = FLA_LOWER_TRIANGULAR, .diag = FLA_UNIT_DIAG};

/* Somewhere for a routine to put the row of a zero pivot that nobody will read. */
static int *unread_pivot(Packing *packing, int *on_host)
{
    return packing->context->stream ? scratch_tile(packing, FLA_INT, 1, 1).memory : on_host;
}

/* With a NULL `pivot`, a zero pivot is not reported. */
static Status factor_packed(const KernelContext *context, Tile A, Tile p, int *pivot)
{
    Packing packing = packing_begin(context);
    int unread = FLA_SUCCESS;
    const bool packs_pivots = p.m > 1 && p.rs != 1;
    const Tile column = packs_pivots ? scratch_tile(&packing, FLA_INT, p.m, 1) : p;

    A = matrix_output(&packing, everything, A);
    pivot = pivot ? pivot : unread_pivot(&packing, &unread);
    if (is_ok(packing.status))
        packing.status = context->routines->lu(context->stream, A, column, pivot);
    if (packs_pivots)
        packing_copy(&packing, everything, column, p);
    return packing_end(&packing);
}

static Status swap_rows(const KernelContext *context, bool is_backward, Tile p, Tile A)
{
    Packing packing = packing_begin(context);

    if (tile_is_empty(p) || tile_is_empty(A))
        return status_ok;
    p = plain_input(&packing, everything, p);
    A.conj = false;
    if (is_ok(packing.status))
        packing.status = context->routines->swap_rows(context->stream, is_backward, p, A);
    return packing_end(&packing);
}

/* Takes a factored panel's steps in the columns B, which have the same rows. */
static Status update_columns(const KernelContext *context, Tile panel, Tile p, Tile B)
{
    const dim_t steps = min_dim(panel.m, panel.n);
    const Tile B1 = tile_part(B, 0, 0, steps, B.n);
    const Tile L21 = tile_part(panel, steps, 0, panel.m - steps, steps);
    Status status = swap_rows(context, false, p, B);

    if (is_ok(status))
        status = wide_trsm_kernel.run(context, NULL, (Tile[]){panel, B1});
    if (is_ok(status) && L21.m > 0)
        status = gemm_kernel.run(context, &(Arguments){minus_one, .beta = one},
                                 (Tile[]){L21, B1, tile_part(B, steps, 0, L21.m, B.n)});
    return status;
}

/* A column-major matrix is one panel. Any other is packed a few columns at a time. */
static Status factor_by_panels(const KernelContext *context, Tile A, Tile p)
{
    const dim_t fitting = PANEL_BYTES / (A.m * type_size(A.type));
    const dim_t width = is_column_major(A) ? A.n : max_dim(fitting, divide_up(A.n, MOST_PANELS));
    Status status = status_ok;

    for (dim_t k = 0; k < min_dim(A.m, A.n) && is_ok(status); k += width) {
        const Tile panel = tile_part(A, k, k, A.m - k, min_dim(width, A.n - k));
        const Tile p1 = pivots_of_steps(p, k, min_dim(panel.m, panel.n));

        status = factor_packed(context, panel, p1, NULL);
        if (is_ok(status))
            status = swap_rows(context, false, p1, tile_part(A, k, 0, panel.m, k));
        for (dim_t j = k + width; j < A.n && is_ok(status); j += width)
            status = update_columns(context, panel, p1,
                                    tile_part(A, k, j, panel.m, min_dim(width, A.n - j)));
    }
    return status;
}

static Status run_lu_piv(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    (void)arguments;
    return factor_packed(context, tiles[1], tiles[0], context->pivot);
}

const Kernel lu_piv_kernel = {
    .name = "lu",
    OPERANDS(WRITE, READ_WRITE),
    .has_pivots = true,
    .multiplications = lu_piv_multiplications,
    .needs = {NEEDED(lu)},
    .run = run_lu_piv,
    .tiny = TINY_LU_PIV,
};

static Status run_lu_nopiv(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    (void)arguments;
    return factor_packed(context, tiles[0], no_pivots, context->pivot);
}

const Kernel lu_nopiv_kernel = {
    .name = "lu",
    OPERANDS(READ_WRITE),
    .has_pivots = true,
    .multiplications = lu_nopiv_multiplications,
    .needs = {NEEDED(lu)},
    .run = run_lu_nopiv,
    .tiny = TINY_LU_NOPIV,
};

static Status run_piv_panel(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    (void)arguments;
    return factor_by_panels(context, tiles[1], tiles[0]);
}

const Kernel lu_piv_panel_kernel = {
    .name = "lu",
    OPERANDS(WRITE, READ_WRITE),
    .multiplications = lu_piv_multiplications,
    .needs = {NEEDED(lu), NEEDED(swap_rows)},
    .run = run_piv_panel,
};

static Status run_nopiv_panel(const KernelContext *context, const void *arguments,
                              const Tile tiles[])
{
    (void)arguments;
    return factor_by_panels(context, tiles[0], no_pivots);
}

const Kernel lu_nopiv_panel_kernel = {
    .name = "lu",
    OPERANDS(READ_WRITE),
    .multiplications = lu_nopiv_multiplications,
    .needs = {NEEDED(lu)},
    .run = run_nopiv_panel,
};

static Status run_swap_rows(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;

    return swap_rows(context, arguments->trans == FLA_TRANSPOSE, tiles[0], tiles[1]);
}

const Kernel swap_rows_kernel = {
    .name = "swap",
    OPERANDS(READ, READ_WRITE),
    .multiplications = swap_multiplications,
    .needs = {NEEDED(swap_rows)},
    .run = run_swap_rows,
    .tiny = TINY_SWAP_ROWS,
};

static Status run_wide_trsm(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const Tile B = tiles[1];

    (void)arguments;
    return trsm_kernel.run(context, &unit_lower, (Tile[]){tile_part(tiles[0], 0, 0, B.m, B.m), B});
}

static double wide_trsm_multiplications(const Tile tiles[])
{
    return herk_multiplications(&tiles[1]);
}

const Kernel wide_trsm_kernel = {
    .name = "trsm",
    OPERANDS(READ, READ_WRITE),
    .multiplications = wide_trsm_multiplications,
    .needs = {NEEDED(trsm), NEEDED(trsv)},
    .run = run_wide_trsm,
};

static Status run_zero_on_diagonal(const KernelContext *context, const void *arguments,
                                   const Tile tiles[])
{
    const dim_t order = min_dim(tiles[0].m, tiles[0].n);

    (void)arguments;
    *context->pivot = tile_first_zero_pivot(tile_part(tiles[0], 0, 0, order, order));
    return status_ok;
}

const Kernel zero_on_diagonal_kernel = {
    .name = "singularity",
    OPERANDS(READ),
    .needs_host = true,
    .run = run_zero_on_diagonal,
};

/* A column is the diagonal of a square that repeats it. */
static Status run_zero_in_column(const KernelContext *context, const void *arguments,
                                 const Tile tiles[])
{
    Tile square = tiles[0];

    square.n = square.m;
    square.cs = 0;
    return run_zero_on_diagonal(context, arguments, &square);
}

const Kernel zero_in_column_kernel = {
    .name = "singularity",
    OPERANDS(READ),
    .needs_host = true,
    .run = run_zero_in_column,
};
