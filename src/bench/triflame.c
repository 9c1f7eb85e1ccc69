/* Triflame as a contender: the flat calls, on the caller's arrays. */
#include "base/object.h"
#include "bench/contender.h"

static Base bases[3];
static FLA_Obj A, B, X, panel;

static FLA_Error trinv(const Case *is)
{
    return FLA_Trinv(is->uplo, is->diag, X);
}

static FLA_Error trsm(const Case *is)
{
    return FLA_Trsm(is->side, is->uplo, is->trans, is->diag, FLA_ONE, A, X);
}

static FLA_Error trsv(const Case *is)
{
    return FLA_Trsv(is->uplo, is->trans, is->diag, A, X);
}

static FLA_Error trmm(const Case *is)
{
    return FLA_Trmm(is->side, is->uplo, is->trans, is->diag, FLA_ONE, A, X);
}

static FLA_Error trmv(const Case *is)
{
    return FLA_Trmv(is->uplo, is->trans, is->diag, A, X);
}

static FLA_Error gemm(const Case *is)
{
    return FLA_Gemm(is->trans, FLA_NO_TRANSPOSE, FLA_ONE, A, B, FLA_ZERO, X);
}

static FLA_Error gemv(const Case *is)
{
    return FLA_Gemv(is->trans, FLA_ONE, A, B, FLA_ZERO, X);
}

static FLA_Error tbsv(const Case *is)
{
    return FLA_Tbsv(is->uplo, is->trans, is->diag, A, X);
}

static FLA_Error chol(const Case *is)
{
    return FLA_Chol(is->uplo, X);
}

static FLA_Error chol_solve(const Case *is)
{
    return FLA_Chol_solve(is->uplo, A, X, X);
}

static FLA_Error ttmm(const Case *is)
{
    return FLA_Ttmm(is->uplo, X);
}

static FLA_Error spdinv(const Case *is)
{
    return FLA_SPDinv(is->uplo, X);
}

static FLA_Error herk(const Case *is)
{
    return FLA_Herk(is->uplo, is->trans, FLA_ONE, B, FLA_ZERO, X);
}

static FLA_Error syrk(const Case *is)
{
    return FLA_Syrk(is->uplo, is->trans, FLA_ONE, B, FLA_ZERO, X);
}

static FLA_Error hemm(const Case *is)
{
    return FLA_Hemm(is->side, is->uplo, FLA_ONE, A, B, FLA_ZERO, X);
}

/* The call destroys its panel, so that is a copy of X. A lower triangle is an upper one by rows. */
static FLA_Error qr_panel_split(const Case *is)
{
    const Tile result = is->uplo == FLA_UPPER_TRIANGULAR ? tile_of(X) : tile_transposed(tile_of(X));
    Tile block = result;

    block.memory = panel.base->buffer;

    const FLA_Error status = FLA_Copy(X, panel);

    return status == FLA_SUCCESS
               ? FLA_QR_panel_split(object_over(block, &(Base){0}), object_over(result, &(Base){0}))
               : status;
}

static FLA_Error (*const calls[OPERATIONS])(const Case *is) = {
    [TRINV] = trinv, [TRSM] = trsm,
    [TRSV] = trsv,   [TRMM] = trmm,
    [TRMV] = trmv,   [GEMM] = gemm,
    [GEMV] = gemv,   [TBSV] = tbsv,
    [CHOL] = chol,   [CHOL_SOLVE] = chol_solve,
    [TTMM] = ttmm,   [SPDINV] = spdinv,
    [HERK] = herk,   [SYRK] = syrk,
    [HEMM] = hemm,   [QR_PANEL_SPLIT] = qr_panel_split,
};

static Status status_of(FLA_Error code)
{
    return code == FLA_SUCCESS ? status_ok : (Status){code, FLA_Error_string_for_code(code)};
}

static Status attach_to_device(const Workload *workload)
{
    FLA_Obj *const objects[] = {&A, &B, &X};
    FLA_Error code = FLA_SUCCESS;

    for (size_t k = 0; k < sizeof bases / sizeof bases[0] && code == FLA_SUCCESS; k++)
        code = FLA_Obj_attach_cuda_buffer(bases[k].buffer, 0, 0, workload->stream, objects[k]);
    return status_of(code);
}

static Status prepare(const Workload *workload)
{
    A = object_over(workload->A, &bases[0]);
    B = object_over(workload->B, &bases[1]);
    X = object_over(workload->X, &bases[2]);
    if (workload->is_on_device)
        return attach_to_device(workload);
    if (workload->index == QR_PANEL_SPLIT &&
        FLA_Obj_create_conf_to(FLA_NO_TRANSPOSE, X, &panel) != FLA_SUCCESS)
        return (Status){FLA_OUT_OF_MEMORY, "no memory for the panel"};
    return status_ok;
}

static Status finish(void)
{
    if (is_object(panel))
        FLA_Obj_free(&panel);
    return status_ok;
}

static Status solve(const Workload *workload, void *x)
{
    X.base->buffer = x;
    return status_of(calls[workload->index](&workload->is));
}

const Contender triflame_contender = {"triflame", "Triflame", prepare, solve, finish};
