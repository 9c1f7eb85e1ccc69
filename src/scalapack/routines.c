#include "scalapack/routines.h"

#include <ctype.h>

#include "base/elements.h"
#include "mpi/core.h"

typedef struct Case {
    FLA_Side side;
    FLA_Uplo uplo;
    FLA_Trans trans;
    FLA_Diag diag;
} Case;

/* The value at the letter's place in `letters`, the first if there is no letter, or else 0. */
static int option_for(char letter, bool is_given, const char *letters, const int values[])
{
    const char *found = letter ? strchr(letters, toupper((unsigned char)letter)) : NULL;

    if (!is_given)
        return values[0];
    return found ? values[found - letters] : 0;
}

static Case case_of(const Request *request)
{
    const bool is_trsm = request->routine == TRSM;

    return (Case){
        option_for(request->side, is_trsm, "LR", (int[]){FLA_LEFT, FLA_RIGHT}),
        option_for(request->uplo, true, "LU", (int[]){FLA_LOWER_TRIANGULAR, FLA_UPPER_TRIANGULAR}),
        option_for(request->trans, is_trsm, "NTC",
                   (int[]){FLA_NO_TRANSPOSE, FLA_TRANSPOSE, FLA_CONJ_TRANSPOSE}),
        option_for(request->diag, is_trsm || request->routine == TRTRI, "NU",
                   (int[]){FLA_NONUNIT_DIAG, FLA_UNIT_DIAG})};
}

static bool has_b(const Request *request)
{
    return request->B.descriptor != NULL;
}

/* Returns NULL, or else why this rank cannot take the call. */
static const char *read_operands(const Request *request, const Context *context, Operand *A,
                                 Operand *B)
{
    const Case is = case_of(request);

    if (!is.side || !is.uplo || !is.trans || !is.diag ||
        (has_b(request) && context_of(request->B) != context_of(request->A)))
        return "an argument is not valid";
    if (core()->inside_region())
        return "a region is open";

    const char *obstacle = read_operand(request->A, request->type, context, A);

    if (!obstacle && has_b(request))
        obstacle = read_operand(request->B, request->type, context, B);
    if (obstacle)
        return obstacle;
    if (A->layout.mb != A->layout.nb)
        return "the blocks of A are not square";
    if (has_b(request) && A->layout.mb != (is.side == FLA_LEFT ? B->layout.mb : B->layout.nb))
        return "the blocks of A and B differ";
    return NULL;
}

/* U' U = A needs U inv(U) - I to be small. That is the residual of the transpose's inverse. */
static FLA_Error invert_from_factor(FLA_Uplo uplo, FLA_Obj A)
{
    const FLA_Error status = FLASH_Trinv(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG,
                                         uplo == FLA_LOWER_TRIANGULAR ? A : transposed(A));

    if (status != FLA_SUCCESS)
        return status;
    return FLASH_Ttmm(uplo, A) == FLA_SUCCESS ? FLA_SUCCESS : FLA_FAILURE;
}

static FLA_Error compute(const Request *request, FLA_Obj A, FLA_Obj B)
{
    const Case is = case_of(request);

    switch (request->routine) {
    case POTRF:
        return FLASH_Chol(is.uplo, A);
    case POTRS:
        return FLASH_Chol_solve(is.uplo, A, B, B);
    case POTRI:
        return invert_from_factor(is.uplo, A);
    case TRTRI:
        return FLASH_Trinv(is.uplo, is.diag, A);
    default:
        return FLASH_Trsm(is.side, is.uplo, is.trans, is.diag,
                          object_over(tile_packed(request->type, 1, 1, request->alpha), &(Base){0}),
                          A, B);
    }
}

/* trsm has no way to tell of a failure, and many callers of the others do not look. */
static void fill_with_nan(const Request *request, FLA_Obj output)
{
    const FLASH_Local_array local = FLASH_Obj_local_array(output);
    const Tile array = {local.buffer, 0, local.m, local.n, 1, local.ld, request->type, false};
    const Case is = case_of(request);
    const Band band = has_b(request) ? everything : triangle(is.uplo, is.diag);

    for (dim_t j = 0; j < local.n; j++) {
        for (dim_t i = 0; i < local.m; i++)
            tile_fill(band_from(band, FLASH_Obj_global_row(output, i),
                                FLASH_Obj_global_column(output, j)),
                      (Scalar){NAN, 0}, tile_part(array, i, j, 1, 1));
    }
}

static FLA_Error lay_over(const Request *request, FLASH_Grid grid, Operand operand, FLA_Obj *H)
{
    return FLASH_Obj_create_distributed_over(request->type, grid, operand.layout, operand.buffer,
                                             operand.ld, H);
}

/* Returns false if it has written nothing. */
static bool run(const Request *request, FLASH_Grid grid, Operand a, Operand b)
{
    static const int place_of_output[] = {[POTRF] = 3, [POTRS] = 8, [POTRI] = 3, [TRTRI] = 4};
    FLA_Obj A = {0};
    FLA_Obj B = {0};
    const bool is_ready = lay_over(request, grid, a, &A) == FLA_SUCCESS &&
                          (!has_b(request) || lay_over(request, grid, b, &B) == FLA_SUCCESS);
    const FLA_Error status = is_ready ? compute(request, A, B) : FLA_INVALID_VALUE;

    if (status == FLA_FAILURE)
        fill_with_nan(request, B.base ? B : A);
    if (request->info && status >= FLA_FAILURE)
        *request->info = status == FLA_FAILURE ? -place_of_output[request->routine] : status + 1;
    if (A.base)
        FLASH_Obj_free_without_buffer(&A);
    if (B.base)
        FLASH_Obj_free_without_buffer(&B);
    return status >= FLA_FAILURE;
}

/* Returns NULL if the call is done, or else why it is not. All ranks decide alike. */
static const char *try_call(const Request *request, const Context *context)
{
    Operand A = {0};
    Operand B = {0};

    /* ScaLAPACK's own factorizations make many such calls, and overlap them with other work. */
    if (request->routine == TRSM && request->A.size[0] <= block_height(request->A))
        return "the triangle is one block";

    const char *obstacle = read_operands(request, context, &A, &B);

    if (!is_true_on_all(context, !obstacle))
        return obstacle ? obstacle : "another rank cannot take it";

    FLASH_Grid grid = grid_of(context);

    return grid && run(request, grid, A, B) ? NULL : "Triflame reported an error";
}

static void log_call(const Request *request, const Context *context, const char *obstacle)
{
    const char *setting = getenv("TRIFLAME_LOG_CALLS");
    const int *size = has_b(request) ? request->B.size : request->A.size;

    if (setting && setting[0] && strcmp(setting, "0") != 0 && context->place[0] == 0 &&
        context->place[1] == 0)
        fprintf(stderr, "triflame: %s, %d x %d, on %d x %d ranks: %s%s\n", request->symbol, size[0],
                size[1], context->sides[0], context->sides[1],
                obstacle ? "ScaLAPACK, because " : "Triflame", obstacle ? obstacle : "");
}

void *take_or_pass_on(const Request *request)
{
    Context context;

    if (find_context(context_of(request->A), &context)) {
        const char *obstacle = try_call(request, &context);

        log_call(request, &context, obstacle);
        if (!obstacle)
            return NULL;
    }

    void *next = required_symbol(request->symbol);

    if (!next && request->info)
        *request->info = -1;
    return next;
}
