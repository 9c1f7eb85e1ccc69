/* Trmmsx, Trsmsx and Trsvsx: a product or a solve with a triangle that is added to a third matrix.
 */
#include "blas/triangular.h"
#include "supermatrix/exec/memory_space.h"

/* C := alpha f(A) B + beta C. The operands are A, B, a workspace W like C, and C. */
static void add_update(Call *call, Sweep *update, const Problem *problem)
{
    const Arguments *given = &problem->arguments;
    const FLA_Obj W = problem->operands[2];
    const FLA_Obj C = problem->operands[3];

    if (is_zero(given->alpha)) {
        scale(call, given->beta, C);
        return;
    }
    copy(call, problem->operands[1], W);
    update(call, given->uplo, given->diag, one, problem->operands[0], W);
    scale(call, given->beta, C);
    axpy(call, given->alpha, W, C);
}

static void add_product(Call *call, const Problem *problem)
{
    add_update(call, trmm, problem);
}

static void add_solution(Call *call, const Problem *problem)
{
    add_update(call, trsm, problem);
}

static bool workspace_suits_panels(const FLA_Obj operands[])
{
    return suits_panels((FLA_Obj[]){operands[0], operands[2]});
}

static const Operation product = {OPERANDS(READ, READ, READ_WRITE, READ_WRITE),
                                  update_multiplications, add_product,
                                  .takes_panels = workspace_suits_panels};
static const Operation solution = {OPERANDS(READ, READ, READ_WRITE, READ_WRITE),
                                   update_multiplications, add_solution, .steps = {&trsm_family},
                                   .takes_panels = workspace_suits_panels};

/* The rest of the checks, on views that have been folded to the left side. */
static FLA_Error dispatch_with_workspace(Check *check, Entry entry, const Operation *operation,
                                         FLA_Uplo uplo, FLA_Diag diag, FLA_Obj alpha, FLA_Obj A,
                                         const char *b_name, FLA_Obj B, FLA_Obj beta,
                                         const char *c_name, FLA_Obj C)
{
    check_scalar(check, "alpha", alpha, C);
    check_scalar(check, "beta", beta, C);
    check_conformal(check, "A", A, COLUMNS, b_name, B, ROWS);
    check_same_shape(check, b_name, B, c_name, C);
    if (failed(check) || is_empty(C))
        return check->error;

    const MemorySpace space = space_of(check, C);
    const Tile memory = space_allocate(space, C.base->datatype, C.m, C.n, "workspace");
    Arguments arguments = update_arguments(uplo, diag, scalar_value(alpha), A);
    Base base;
    FLA_Obj W = object_located(space.where, memory, &base);

    W.flags = C.flags;
    arguments.beta = scalar_value(beta);
    keep(check, dispatch(check, entry, operation, &arguments, (FLA_Obj[]){A, B, W, C}));
    space_free(space, memory);
    return check->error;
}

static FLA_Error call_on_matrix(const char *function, Entry entry, const Operation *operation,
                                FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                                FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C)
{
    Check check = check_triangle(function, entry, uplo, trans, diag, A, "C", C);

    check_side(&check, side);
    check_input_or_output(&check, entry, "B", B, "C", C);
    return dispatch_with_workspace(&check, entry, operation, uplo, diag, alpha,
                                   as_on_left(side, applied(trans, A)), "B", as_on_left(side, B),
                                   beta, "C", as_on_left(side, C));
}

static FLA_Error call_on_vector(const char *function, Entry entry, FLA_Uplo uplo, FLA_Trans trans,
                                FLA_Diag diag, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                                FLA_Obj y)
{
    Check check = check_triangle(function, entry, uplo, trans, diag, A, "y", y);

    check_input_or_output(&check, entry, "x", x, "y", y);
    check_vector(&check, "x", x);
    check_vector(&check, "y", y);
    if (failed(&check))
        return check.error;
    return dispatch_with_workspace(&check, entry, &solution, uplo, diag, alpha, applied(trans, A),
                                   "x", as_column(x), beta, "y", as_column(y));
}

FLA_Error FLA_Trmmsx(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C)
{
    return call_on_matrix(__func__, FLAT, &product, side, uplo, trans, diag, alpha, A, B, beta, C);
}

FLA_Error FLA_Trmmsx_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                              FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C)
{
    return call_on_matrix(__func__, EXTERNAL, &product, side, uplo, trans, diag, alpha, A, B, beta,
                          C);
}

FLA_Error FLA_Trsmsx(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C)
{
    return call_on_matrix(__func__, FLAT, &solution, side, uplo, trans, diag, alpha, A, B, beta, C);
}

FLA_Error FLA_Trsmsx_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                              FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C)
{
    return call_on_matrix(__func__, EXTERNAL, &solution, side, uplo, trans, diag, alpha, A, B, beta,
                          C);
}

FLA_Error FLA_Trsvsx(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha, FLA_Obj A,
                     FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    return call_on_vector(__func__, FLAT, uplo, trans, diag, alpha, A, x, beta, y);
}

FLA_Error FLA_Trsvsx_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                              FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y)
{
    return call_on_vector(__func__, EXTERNAL, uplo, trans, diag, alpha, A, x, beta, y);
}
