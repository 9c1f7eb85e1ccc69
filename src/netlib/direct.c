#include "netlib/direct.h"

#include "base/hints.h"
#include "kernels/routines.h"
#include "netlib/library.h"
#include "netlib/loops.h"

/* For real and for complex numbers. A step may have the work of a square one of this order. */
static const dim_t largest_order[STEP_KINDS][2] = {
    [TRSM] = {128, 64},     [TRMM] = {128, 64}, [CHOL_SOLVE] = {128, 64},
    [LU_SOLVE] = {128, 64}, [CHOL] = {128, 96}, [TTMM] = {128, 128},
};

static Scalar alpha_of(const Step *step, FLA_Datatype type)
{
    const float *narrow = step->alpha;
    const double *wide = step->alpha;

    if (is_single(type))
        return (Scalar){narrow[0], is_complex(type) ? narrow[1] : 0};
    return (Scalar){wide[0], is_complex(type) ? wide[1] : 0};
}

static Triangle triangle_for(const Tile *A, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag)
{
    const Triangle stored = {conjugates(trans) ? tile_conjugated(*A) : *A, uplo, diag};

    return transposes(trans) ? triangle_transposed(stored) : stored;
}

static void solve_with_factors(const Routines *routines, const Step *step, const Output *B)
{
    for (int k = 0; k < 2; k++) {
        const Case is = case_of_factor(step, k);

        routines->trsm(NULL, FLA_LEFT, one, triangle_for(step->A, is.uplo, is.trans, is.diag),
                       B->tile);
    }
}

static FLA_Error call_routine(const Routines *routines, const Step *step, const Output *B)
{
    const Case is = step->is;
    int pivot = FLA_SUCCESS;

    switch (step->kind) {
    case TRSM:
    case TRMM:
        (step->kind == TRSM ? routines->trsm : routines->trmm)(
            NULL, step->side, alpha_of(step, B->tile.type),
            triangle_for(step->A, is.uplo, is.trans, is.diag), B->tile);
        break;
    case CHOL_SOLVE:
        solve_with_factors(routines, step, B);
        break;
    case LU_SOLVE:
        if (!transposes(is.trans))
            permute_by_loops(step, B);
        solve_with_factors(routines, step, B);
        if (transposes(is.trans))
            permute_by_loops(step, B);
        break;
    default:
        (step->kind == CHOL ? routines->chol
                            : routines->ttmm)(NULL, (Triangle){B->tile, is.uplo, is.diag}, &pivot);
    }
    return pivot;
}

static bool suits_routines(const Step *step, const Output *B)
{
    const dim_t order = largest_order[step->kind][is_complex(B->tile.type)];
    const bool has_alpha = step->kind == TRSM || step->kind == TRMM;

    return work_of(step, &B->tile) <= order * order * order &&
           step->is.trans != FLA_CONJ_NO_TRANSPOSE &&
           !(has_alpha && is_zero(alpha_of(step, B->tile.type)));
}

/* At these sizes, some of the library's recursions are slower than OpenBLAS's own routines. */
static bool gains_from_tuning(const Step *step, const Tile *B)
{
    if (step->kind == TTMM)
        return B->m <= LONGEST_SMALL / 2;
    return step->kind != CHOL || (step->is.uplo == FLA_UPPER_TRIANGULAR && B->type != FLA_FLOAT);
}

FLATTENED bool run_directly(const Step *step, const Output *output, FLA_Error *status)
{
    if (!is_small(&output->tile) || !suits_routines(step, output) || !library_allows_loops())
        return false;

    const Routines *routines = library_enter_routines(gains_from_tuning(step, &output->tile));

    if (!routines)
        return false;
    *status = call_routine(routines, step, output);
    library_leave_routines();
    return true;
}
