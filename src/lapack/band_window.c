/*
 * A band's factor as tasks. A block of band storage is a slanted strip, which no dense kernel
 * takes. So a window of dense blocks slides down the diagonal. At each step a block row enters it,
 * its first block column is factored as in a dense matrix, and that column goes back to the band.
 */
#include "dispatch/scratch.h"
#include "kernels/banded.h"
#include "lapack/chol_band.h"
#include "lapack/lapack.h"

enum {
    LOOK_AHEAD = 2 /* block rows that tasks may bring in early */
};

typedef struct Window {
    FLA_Uplo uplo;
    FLA_Obj AB;
    dim_t n, bandwidth;
    dim_t order;    /* of a dense block, and the columns in a piece of AB */
    dim_t height;   /* the rows in a piece of AB */
    dim_t steps;    /* the blocks along the whole diagonal */
    dim_t reach;    /* the diagonals of blocks beside the main one */
    dim_t spare;    /* blocks on each of them, beyond those in use */
    FLA_Obj blocks; /* in one row: a ring for each diagonal of blocks, from the outermost */
} Window;

/* The blocks in so many rings. The outermost has one in use, and each of the others one more. */
static dim_t blocks_in_rings(const Window *w, dim_t rings)
{
    return rings * (rings + 1) / 2 + rings * w->spare;
}

/* Block (i, j) of the lower factor. It is stored the same way round as AB's triangle. */
static FLA_Obj dense_block(const Window *w, dim_t i, dim_t j)
{
    const dim_t ring = w->reach - (i - j);
    const FLA_Obj stored =
        block_at(w->blocks, 0, blocks_in_rings(w, ring) + j % (ring + 1 + w->spare));

    return w->uplo == lower ? stored : transposed(stored);
}

/* Copies that block from, or to, every piece of AB that holds some of it. */
static void copy_block(Call *call, const Window *w, const Kernel *kernel, dim_t i, dim_t j)
{
    const FLA_Obj D = unflagged(dense_block(w, i, j));
    const dim_t top = (w->uplo == lower ? i : j) * w->order;
    const dim_t left = (w->uplo == lower ? j : i) * w->order;
    const dim_t main = w->uplo == lower ? 0 : scalar_rows(w->AB) - 1;

    for (dim_t r = 0; r < scalar_rows(w->AB); r += w->height) {
        const FLA_Obj piece = piece_at(w->AB, r, left, w->height, w->order);
        const long first = (long)(top + main) - (long)(left + r);
        const StripRows shared = {first, first + (long)min_dim(w->order, w->n - top)};
        const bool enters = kernel == &band_to_dense_kernel;

        if (shared.end > 0 && first < (long)(rows(piece) + columns(piece) - 1))
            submit_with(call, kernel, &shared, sizeof shared,
                        (FLA_Obj[]){enters ? piece : D, enters ? D : piece});
    }
}

/* What lies outside the band is zero. Past the matrix's last row, the identity pads the blocks. */
static void bring_in_row(Call *call, const Window *w, dim_t i)
{
    for (dim_t j = i - min_dim(i, w->reach); j <= i; j++) {
        const FLA_Obj D = dense_block(w, i, j);
        const bool is_last = i + 1 == w->steps;

        if (is_last || i == j || (i - j + 1) * w->order > w->bandwidth + 1)
            scale(call, zero, D);
        if (is_last && i == j)
            submit(call, &triangularize_kernel, (Arguments){.uplo = lower, .diag = FLA_UNIT_DIAG},
                   &D);
        copy_block(call, w, &band_to_dense_kernel, i, j);
    }
}

/* One step of right-looking Cholesky, on the block rows from k to just before `end`. */
static void eliminate(Call *call, const Window *w, dim_t k, dim_t end)
{
    const FLA_Obj Akk = dense_block(w, k, k);

    submit(call, &chol_kernel,
           (Arguments){.uplo = lower, .diag = nonunit, .first_row = k * w->order}, &Akk);
    for (dim_t i = k + 1; i < end; i++) {
        const FLA_Obj Aik = dense_block(w, i, k);

        trsm_right(call, upper, nonunit, one, adjoint(Akk), Aik);
        herk(call, HERMITIAN, minus_one, Aik, one, dense_block(w, i, i));
        for (dim_t j = k + 1; j < i; j++)
            gemm(call, minus_one, Aik, adjoint(dense_block(w, j, k)), one, dense_block(w, i, j));
    }
}

static void slide(Call *call, const void *context)
{
    const Window *w = context;
    dim_t end = 0;

    for (dim_t k = 0; k < w->steps && is_ok(call->status); k++) {
        while (end < min_dim(k + w->reach + 1, w->steps))
            bring_in_row(call, w, end++);
        eliminate(call, w, k, end);
        for (dim_t i = k; i < end; i++)
            copy_block(call, w, &dense_to_band_kernel, i, k);
    }
}

/* The outermost blocks are half zeros, so several should span the band, and with none to spare. */
static dim_t order_for(const Plan *plan, FLA_Obj AB)
{
    const dim_t chosen = FLASH_Queue_get_block_size();
    const dim_t bandwidth = bandwidth_of(AB);

    if (!is_leaf(AB))
        return leaf_size(AB, COLUMNS);
    if (chosen && chosen <= bandwidth)
        return chosen;

    const dim_t smallest = reaches_devices(plan) ? 256 : 64;
    const dim_t wanted = min_dim(max_dim(bandwidth / 6, smallest),
                                 reaches_devices(plan) ? LARGEST_DEVICE_BLOCK : 512);
    const dim_t even = divide_up(bandwidth, divide_up(bandwidth, wanted));

    return divide_up(even, 8) * 8;
}

FLA_Error band_chol_in_window(Check *check, const Plan *plan, const Problem *problem)
{
    const FLA_Obj AB = problem->operands[0];
    Window w = {problem->arguments.uplo, .n = scalar_columns(AB), bandwidth_of(AB),
                order_for(plan, AB)};

    /* Devices fetch whole pieces, so for them those are no larger than the blocks. */
    w.AB = lay_own_blocks(check, plan, AB, plan->call.uses_devices ? w.order : rows(AB), w.order);
    w.height = leaf_size(w.AB, ROWS);
    w.steps = divide_up(w.n, w.order);
    w.reach = min_dim(divide_up(w.bandwidth, w.order), w.steps - 1);
    w.spare = makes_tasks(plan) ? min_dim(LOOK_AHEAD, w.steps - 1 - w.reach) : 0;

    const Scratch window = create_scratch(space_of(check, AB), AB.base->datatype, w.order,
                                          w.order * blocks_in_rings(&w, w.reach + 1),
                                          (Blocking){1, &w.order, &w.order});

    w.blocks = window.object;

    const FLA_Error status = run_on_own_blocks(check, plan, problem, slide, &w);

    free_scratch(window);
    drop_own_blocks(w.AB, AB);
    return status;
}
