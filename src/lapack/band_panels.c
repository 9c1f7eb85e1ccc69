/*
 * A band's factor in a few large kernel calls. With a column stride of one less, band storage is
 * the dense matrix, of which only the band may be touched. Each step's update lies inside the band.
 * Its panel does not, so that is copied, with zeros in the corner.
 */
#include "dispatch/scratch.h"
#include "lapack/chol_band.h"
#include "lapack/lapack.h"

typedef struct Panels {
    FLA_Obj A; /* lower */
    FLA_Obj W; /* with a row for each diagonal beside the main one, and a panel's columns */
} Panels;

/* Copies the part of a panel that is inside the band: a rectangle, and a triangle below it. */
static void copy_panel(Call *call, const Panels *p, FLA_Obj from, FLA_Obj to)
{
    const dim_t whole = min_dim(rows(p->W) - columns(to), rows(to));
    const dim_t cut = rows(to) - whole;

    copy(call, part(from, 0, 0, whole, columns(to)), part(to, 0, 0, whole, columns(to)));
    if (cut > 0)
        submit(call, &copy_triangle_kernel, (Arguments){.uplo = upper, .diag = nonunit},
               (FLA_Obj[]){part(from, whole, 0, cut, columns(to)),
                           part(to, whole, 0, cut, columns(to))});
}

static void factor(Call *call, const void *context)
{
    const Panels *p = context;
    const dim_t n = rows(p->A);
    const dim_t width = columns(p->W);

    for (dim_t j = 0; j < n && is_ok(call->status); j += width) {
        const dim_t next = min_dim(j + width, n);
        const FLA_Obj A11 = part(p->A, j, j, next - j, next - j);

        submit(call, &chol_kernel, (Arguments){.uplo = lower, .diag = nonunit, .first_row = j},
               &A11);
        if (next == n)
            break;

        const dim_t m = min_dim(rows(p->W), n - next);
        const FLA_Obj A21 = part(p->A, next, j, m, width);
        const FLA_Obj W = part(p->W, 0, 0, m, width);

        scale(call, zero, part(p->W, rows(p->W) - width, 0, width, width));
        copy_panel(call, p, A21, W);
        trsm_right(call, upper, nonunit, one, adjoint(A11), W); /* W := W inv(A11') */
        herk(call, HERMITIAN, minus_one, W, one, part(p->A, next, next, m, m)); /* A22 -= W W' */
        copy_panel(call, p, W, A21);
    }
}

/* A wider panel has more zeros to multiply, but a device is bound by the number of steps. */
static dim_t panel_width(FLA_Obj AB)
{
    const dim_t chosen = FLASH_Queue_get_block_size();
    const dim_t usual = is_on_device(AB)          ? 512
                        : bandwidth_of(AB) < 256  ? 16
                        : bandwidth_of(AB) < 1024 ? 32
                                                  : 64;

    return min_dim(chosen ? chosen : usual, bandwidth_of(AB));
}

FLA_Error band_chol_in_place(Check *check, const Plan *plan, const Problem *problem)
{
    const FLA_Obj AB = problem->operands[0];
    const bool is_lower = problem->arguments.uplo == lower;
    const dim_t k = bandwidth_of(AB);
    const dim_t width = panel_width(AB);
    const Scratch W = create_scratch(space_of(check, AB), AB.base->datatype, is_lower ? k : width,
                                     is_lower ? width : k, no_blocks);
    Tile dense = tile_part(tile_of(AB), is_lower ? 0 : k, 0, columns(AB), columns(AB));

    dense.cs--;

    const FLA_Obj A = object_located(AB.base->location, dense, &(Base){0});
    const Panels panels = {is_lower ? A : transposed(A),
                           is_lower ? W.object : transposed(W.object)};
    const FLA_Error status = run_on_own_blocks(check, plan, problem, factor, &panels);

    free_scratch(W);
    return status;
}
