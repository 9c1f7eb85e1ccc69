/* Kernels that make and apply reflectors in LAPACK's format, by its own routines. */
#include "backends/cpu/cpu.h"
#include "backends/cpu/fortran.h"
#include "backends/cpu/openblas.h"
#include "kernels/layout.h"

enum {
    PANEL = 64 /* LAPACK's largest block size */
};

/* Room for a panel of this length, and for its triangle. LAPACK can do with one column. */
static Tile workspace_for(Packing *packing, FLA_Datatype type, dim_t length)
{
    const dim_t elements = (length + PANEL + 1) * PANEL;

    return scratch_tile(packing, type, elements <= INT_MAX ? elements : length, 1);
}

static Status run_factor(const KernelContext *context, const void *given, const Tile tiles[])
{
    const bool by_rows = ((const Arguments *)given)->uplo == FLA_UPPER_TRIANGULAR;
    const TypedBlas *lapack = openblas(tiles[1].type);
    Packing packing = packing_begin(context);
    const Tile A = matrix_output(&packing, everything, tiles[1]);
    const Tile t = scratch_tile(&packing, A.type, tiles[0].m, 1);
    const Tile work = workspace_for(&packing, A.type, by_rows ? A.m : A.n);

    if (is_ok(packing.status))
        (by_rows ? lapack->gelqf : lapack->geqrf)(INT(A.m), INT(A.n), MATRIX(A), tile_address(t),
                                                  tile_address(work), INT(work.m), &(int){0});
    packing_copy(&packing, everything, t, tiles[0]);
    return packing_end(&packing);
}

static double factor_multiplications(const Tile tiles[])
{
    return product_of(tiles[0].m, tiles[1].m, tiles[1].n);
}

const Kernel geqrf_kernel = {"geqrf", OPERANDS(WRITE, READ_WRITE),
                             .multiplications = factor_multiplications, .needs_host = true,
                             .run = run_factor};

/* LAPACK writes to the vectors while it works, so it gets a copy of them. */
static Status apply(const KernelContext *context, FLA_Side side, const Arguments *arguments,
                    const Tile tiles[])
{
    const TypedBlas *lapack = openblas(tiles[2].type);
    FortranOrmqr *routine = arguments->uplo == FLA_UPPER_TRIANGULAR ? lapack->unmlq : lapack->unmqr;
    const char *adjoint = is_complex(tiles[2].type) ? "C" : "T";
    Packing packing = packing_begin(context);
    const Tile t = packed_input(&packing, everything, tiles[0]);
    const Tile A = packed_input(&packing, everything, tiles[1]);
    const Tile B = matrix_output(&packing, everything, tiles[2]);
    const Tile work = workspace_for(&packing, B.type, side == FLA_LEFT ? B.n : B.m);

    if (is_ok(packing.status))
        routine(side == FLA_LEFT ? "L" : "R", transposes(arguments->trans) ? adjoint : "N",
                INT(B.m), INT(B.n), INT(t.m), MATRIX(A), tile_address(t), MATRIX(B),
                tile_address(work), INT(work.m), &(int){0}, 1, 1);
    return packing_end(&packing);
}

static Status run_on_left(const KernelContext *context, const void *given, const Tile tiles[])
{
    return apply(context, FLA_LEFT, given, tiles);
}

static Status run_on_right(const KernelContext *context, const void *given, const Tile tiles[])
{
    return apply(context, FLA_RIGHT, given, tiles);
}

static double apply_multiplications(const Tile tiles[])
{
    return 2 * product_of(tiles[0].m, tiles[2].m, tiles[2].n);
}

const Kernel unmqr_left_kernel = {"unmqr", OPERANDS(READ, READ, READ_WRITE),
                                  .multiplications = apply_multiplications, .needs_host = true,
                                  .run = run_on_left};
const Kernel unmqr_right_kernel = {"unmqr", OPERANDS(READ, READ, READ_WRITE),
                                   .multiplications = apply_multiplications, .needs_host = true,
                                   .run = run_on_right};
