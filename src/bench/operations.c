#include "bench/operations.h"

#include "base/object.h"

static FLA_Error trinv(const Case *args, const Operands *on)
{
    return FLA_Trinv(args->uplo, args->diag, on->X);
}

static FLA_Error trsm(const Case *args, const Operands *on)
{
    return FLA_Trsm(args->side, args->uplo, args->trans, args->diag, FLA_ONE, on->A, on->X);
}

static FLA_Error trsv(const Case *args, const Operands *on)
{
    return FLA_Trsv(args->uplo, args->trans, args->diag, on->A, on->X);
}

static FLA_Error trmm(const Case *args, const Operands *on)
{
    return FLA_Trmm(args->side, args->uplo, args->trans, args->diag, FLA_ONE, on->A, on->X);
}

static FLA_Error trmv(const Case *args, const Operands *on)
{
    return FLA_Trmv(args->uplo, args->trans, args->diag, on->A, on->X);
}

static FLA_Error gemm(const Case *args, const Operands *on)
{
    return FLA_Gemm(args->trans, FLA_NO_TRANSPOSE, FLA_ONE, on->A, on->B, FLA_ZERO, on->X);
}

static FLA_Error gemv(const Case *args, const Operands *on)
{
    return FLA_Gemv(args->trans, FLA_ONE, on->A, on->B, FLA_ZERO, on->X);
}

static FLA_Error tbsv(const Case *args, const Operands *on)
{
    return FLA_Tbsv(args->uplo, args->trans, args->diag, on->A, on->X);
}

static FLA_Error chol(const Case *args, const Operands *on)
{
    return FLA_Chol(args->uplo, on->X);
}

static FLA_Error chol_solve(const Case *args, const Operands *on)
{
    return FLA_Chol_solve(args->uplo, on->A, on->X, on->X);
}

static FLA_Error ttmm(const Case *args, const Operands *on)
{
    return FLA_Ttmm(args->uplo, on->X);
}

static FLA_Error spdinv(const Case *args, const Operands *on)
{
    return FLA_SPDinv(args->uplo, on->X);
}

static FLA_Error herk(const Case *args, const Operands *on)
{
    return FLA_Herk(args->uplo, args->trans, FLA_ONE, on->B, FLA_ZERO, on->X);
}

static FLA_Error syrk(const Case *args, const Operands *on)
{
    return FLA_Syrk(args->uplo, args->trans, FLA_ONE, on->B, FLA_ZERO, on->X);
}

static FLA_Error hemm(const Case *args, const Operands *on)
{
    return FLA_Hemm(args->side, args->uplo, FLA_ONE, on->A, on->B, FLA_ZERO, on->X);
}

static FLA_Error lu(const Case *args, const Operands *on)
{
    (void)args;
    return FLA_LU_piv(on->X, on->auxiliary);
}

static FLA_Error inv(const Case *args, const Operands *on)
{
    const FLA_Error status = lu(args, on);

    return status == FLA_SUCCESS ? FLA_LU_piv_inv(on->X, on->auxiliary) : status;
}

static FLA_Error qr(const Case *args, const Operands *on)
{
    (void)args;
    return FLA_QR_UT(on->X, on->auxiliary);
}

/* The call destroys its panel, so it gets a copy of X. A lower triangle is passed transposed. */
static FLA_Error qr_panel_split(const Case *args, const Operands *on)
{
    const Tile result =
        args->uplo == FLA_UPPER_TRIANGULAR ? tile_of(on->X) : tile_transposed(tile_of(on->X));
    Tile block = result;

    block.memory = on->scratch.base->buffer;

    const FLA_Error status = FLA_Copy(on->X, on->scratch);

    return status == FLA_SUCCESS
               ? FLA_QR_panel_split(object_over(block, &(Base){0}), object_over(result, &(Base){0}))
               : status;
}

static FLA_Error trinv_batch(const Case *args, const BatchOperands *on)
{
    return FLA_Trinv_batch(args->uplo, args->diag, on->X, on->statuses);
}

static FLA_Error trsm_batch(const Case *args, const BatchOperands *on)
{
    return FLA_Trsm_batch(args->side, args->uplo, args->trans, args->diag, FLA_ONE, on->A, on->X);
}

static FLA_Error trmm_batch(const Case *args, const BatchOperands *on)
{
    return FLA_Trmm_batch(args->side, args->uplo, args->trans, args->diag, FLA_ONE, on->A, on->X);
}

static FLA_Error chol_batch(const Case *args, const BatchOperands *on)
{
    return FLA_Chol_batch(args->uplo, on->X, on->statuses);
}

static FLA_Error chol_solve_batch(const Case *args, const BatchOperands *on)
{
    return FLA_Chol_solve_batch(args->uplo, on->A, on->X);
}

static FLA_Error spdinv_batch(const Case *args, const BatchOperands *on)
{
    return FLA_SPDinv_batch(args->uplo, on->X, on->statuses);
}

static FLA_Error lu_batch(const Case *args, const BatchOperands *on)
{
    (void)args;
    return FLA_LU_piv_batch(on->X, on->auxiliary, on->statuses);
}

enum {
    SIDE = 1 << FIELD_SIDE,
    UPLO = 1 << FIELD_UPLO,
    TRANS = 1 << FIELD_TRANS,
    DIAG = 1 << FIELD_DIAG,
    BANDWIDTH = 1 << FIELD_BANDWIDTH,
    HEIGHT = 1 << FIELD_ROWS,
    RHS = 1 << FIELD_RHS,
    LIKE_TRSV = UPLO | TRANS | DIAG,
    LIKE_TRSM = LIKE_TRSV | SIDE | RHS,
    LIKE_HERK = UPLO | TRANS | RHS
};

/*
 * A solve with the identity takes more flops than an inversion, but a library may run it much
 * faster. Each column that it gives has an error of its own, so the symmetric inverse needs both
 * triangles to satisfy its equation.
 */
static const Method trinv_methods[] = {
    {"trsm", {"trsm"}, "A X = I", TRIANGULAR, .solves_identity = true},
    {"trsm-right", {"trsm"}, "X A = I", TRIANGULAR, true, .solves_on_right = true},
    {0},
};
static const Method spdinv_methods[] = {
    {"potrs", {"potrf", "potrs"}, "A X = I", GENERAL, .solves_identity = true},
    {"trsm+lauum", {"potrf", "trsm", "lauum"}, "A X = I", HERMITIAN_HALF, true, true},
    {0},
};
static const Method inv_methods[] = {
    {"getrs", {"getrf", "getrs"}, "A X = I", GENERAL, .solves_identity = true},
    {0},
};

const Operation operations[MAX_OPERATIONS + 1] = {
    {"trinv", trinv, "X A = I", TRIANGULAR, ABSENT, TRIANGULAR, X_STARTS_AS_A, 1.0 / 3, UPLO | DIAG,
     .routines = {"trtri"}, .steps = {"trinv"}, .returns_pivot = true, .call_batch = trinv_batch,
     .other_methods = trinv_methods},
    {"trsm", trsm, "A X = B", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSM,
     .routines = {"trsm"}, .steps = {"trsm"}, .call_batch = trsm_batch},
    {"trsv", trsv, "A X = B", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSV,
     .routines = {"trsv"}, .steps = {"trsv"}},
    {"trmm", trmm, "A B = X", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSM,
     .routines = {"trmm"}, .call_batch = trmm_batch, .batch_has_full_a = true},
    {"trmv", trmv, "A B = X", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSV,
     .routines = {"trmv"}},
    {"gemm", gemm, "A B = X", GENERAL, PANEL, PANEL, X_IS_OUTPUT, 2, TRANS | RHS,
     .routines = {"gemm"}},
    {"gemv", gemv, "A B = X", GENERAL, PANEL, PANEL, X_IS_OUTPUT, 2, TRANS, .routines = {"gemv"}},
    {"tbsv", tbsv, "A X = B", BANDED, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSV | RHS | BANDWIDTH,
     .routines = {"tbsv"}},
    {"chol", chol, "X X^H = A", HERMITIAN_HALF, ABSENT, CHOLESKY_FACTOR, X_STARTS_AS_A, 1.0 / 3,
     UPLO, .routines = {"potrf"}, .steps = {"chol"}, .returns_pivot = true,
     .call_batch = chol_batch},
    {"chol_solve", chol_solve, "A A^H X = B", CHOLESKY_FACTOR, PANEL, PANEL, X_STARTS_AS_B, 2,
     UPLO | RHS, .routines = {"potrs"}, .steps = {"trsm"}, .call_batch = chol_solve_batch},
    {"ttmm", ttmm, "A^H A = X", CHOLESKY_FACTOR, ABSENT, HERMITIAN_HALF, X_STARTS_AS_A, 1.0 / 3,
     UPLO, .routines = {"lauum"}, .steps = {"ttmm"}},
    {"spdinv", spdinv, "A X = I", HERMITIAN_HALF, ABSENT, HERMITIAN_HALF, X_STARTS_AS_A, 1, UPLO,
     .routines = {"potrf", "potri"}, .steps = {"chol", "trinv", "ttmm"}, .returns_pivot = true,
     .call_batch = spdinv_batch, .other_methods = spdinv_methods},
    {"herk", herk, "B B^H = X", ABSENT, PANEL, HERMITIAN_HALF, X_IS_OUTPUT, 1, LIKE_HERK,
     .routines = {"herk"}},
    {"syrk", syrk, "B B^T = X", ABSENT, PANEL, SYMMETRIC_HALF, X_IS_OUTPUT, 1, LIKE_HERK,
     .routines = {"syrk"}},
    {"hemm", hemm, "A B = X", HERMITIAN_HALF, PANEL, PANEL, X_IS_OUTPUT, 2, SIDE | UPLO | RHS,
     .routines = {"hemm"}},
    {"lu", lu, "L U = P A", SCRAMBLED, ABSENT, GENERAL, X_STARTS_AS_A, 2.0 / 3, HEIGHT,
     .routines = {"getrf"}, .returns_pivot = true, .auxiliary = PIVOTS, .call_batch = lu_batch},
    {"inv", inv, "X A = I", SCRAMBLED, ABSENT, GENERAL, X_STARTS_AS_A, 2,
     .routines = {"getrf", "getri"}, .returns_pivot = true, .auxiliary = PIVOTS,
     .other_methods = inv_methods},
    {"qr", qr, "Q U = A", SCRAMBLED, ABSENT, GENERAL, X_STARTS_AS_A, 4.0 / 3, HEIGHT,
     .routines = {"geqrf"}, .auxiliary = REFLECTORS},
    {"qr_panel_split", qr_panel_split, "X A = I", TRIANGULAR, ABSENT, TRIANGULAR, X_STARTS_AS_A,
     1.0 / 3, UPLO, .routines = {"trtri"}, .steps = {"trinv"}, .needs_scratch = true,
     .other_methods = trinv_methods},
};

const Operation *operation_named(const char *name)
{
    const Operation *by_routine = NULL;

    for (const Operation *operation = operations; operation->name; operation++) {
        if (strcmp(name, operation->name) == 0)
            return operation;
        if (!by_routine && strcmp(name, operation->routines[0]) == 0)
            by_routine = operation;
    }
    return by_routine;
}

unsigned method_count(const Operation *operation)
{
    unsigned count = 1;

    while (operation->other_methods && operation->other_methods[count - 1].name)
        count++;
    return count;
}

Method method_of(const Operation *operation, unsigned k)
{
    if (k > 0)
        return operation->other_methods[k - 1];

    Method usual = {.equation = operation->equation, .x = operation->x};

    for (unsigned r = 0; operation->routines[r]; r++)
        usual.name = usual.routines[r] = operation->routines[r];
    return usual;
}

bool operation_takes(const Operation *operation, Field field)
{
    if (field == FIELD_BATCH)
        return operation->call_batch != NULL;
    return field <= FIELD_TYPE || field == FIELD_ORDER || (operation->takes & 1U << field);
}

/* Enough to fill a large GPU, and to overflow any cache. */
static dim_t auto_batch(Case args)
{
    const dim_t elements = 1 << 26;
    const dim_t most_members = 1 << 18;

    return min_dim(max_dim(elements / args.n / max_dim(args.m, args.rhs), 1), most_members);
}

Case complete_case(const Operation *operation, Case args)
{
    if (!operation_takes(operation, FIELD_ROWS) || args.m == 0)
        args.m = args.n;
    if (!operation_takes(operation, FIELD_BANDWIDTH))
        args.bandwidth = args.n - 1;
    if (!operation_takes(operation, FIELD_RHS))
        args.rhs = operation->b == ABSENT ? 0 : 1;
    else if (args.rhs == 0)
        args.rhs = operation->a == BANDED ? 1 : args.n;
    if (args.batch == AUTO_BATCH)
        args.batch = auto_batch(args);

    /* A rank-k update has only one way to transpose. */
    if (operation->a == ABSENT && args.trans != FLA_NO_TRANSPOSE)
        args.trans = operation->x == HERMITIAN_HALF && is_complex(args.type) ? FLA_CONJ_TRANSPOSE
                                                                             : FLA_TRANSPOSE;
    return args;
}
