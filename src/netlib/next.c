#include "netlib/next.h"

#include "base/elements.h"
#include "base/object.h"

enum {
    MOST_ARGUMENTS = 11
};

/* Every argument fills one word, and a routine ignores those after its last. */
typedef uintptr_t Word;
typedef void Routine(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                     Word, Word);

/* The lengths of up to four letters follow the arguments. Each is 1. */
static void call_fortran(Routine *routine, const void *const arguments[], size_t count)
{
    Word w[MOST_ARGUMENTS + 4];

    for (size_t k = 0; k < sizeof w / sizeof *w; k++)
        w[k] = k < count ? (Word)arguments[k] : 1;
    routine(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13],
            w[14]);
}

#define CALL(...)                                                                                  \
    call_fortran(routine, (const void *[]){__VA_ARGS__},                                           \
                 sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *))
#define INT(value)   INTEGER(host, value)
#define MATRIX(tile) tile_address(tile), INT((tile).cs)

static FLA_Error call_step(Routine *routine, Host host, const Step *step, const Output *output)
{
    const Tile B = output->tile;
    const char *side = step->side == FLA_LEFT ? "L" : "R";
    const char *uplo = step->is.uplo == FLA_LOWER_TRIANGULAR ? "L" : "U";
    const char *transposed = conjugates(step->is.trans) ? "C" : "T";
    const char *trans = transposes(step->is.trans) ? transposed : "N";
    const char *diag = step->is.diag == FLA_UNIT_DIAG ? "U" : "N";
    const Integer *m = INT(B.m);
    const Integer *n = INT(B.n);
    const Integer *increment = INT(output->is_reversed ? -B.rs : B.rs);
    Integer *info = INT(0);

    switch (step->kind) {
    case TRSM:
    case TRMM:
        CALL(side, uplo, trans, diag, m, n, step->alpha, MATRIX(*step->A), MATRIX(B));
        break;
    case TRSV:
    case TRMV:
        CALL(uplo, trans, diag, m, MATRIX(*step->A), tile_address(B), increment);
        break;
    case TBSV:
        CALL(uplo, trans, diag, m, INT(step->A->m - 1), MATRIX(*step->A), tile_address(B),
             increment);
        break;
    case CHOL_SOLVE:
        CALL(uplo, m, n, MATRIX(*step->A), MATRIX(B), info);
        break;
    case LU_SOLVE:
        CALL(trans, m, n, MATRIX(*step->A), step->ipiv, MATRIX(B), info);
        break;
    case EIG_GEST:
        CALL(INT(step->inverts_factor ? 1 : 2), uplo, n, MATRIX(B), MATRIX(*step->A), info);
        break;
    case TRINV:
        CALL(uplo, diag, n, MATRIX(B), info);
        break;
    case LU:
        CALL(m, n, MATRIX(B), step->ipiv, info);
        break;
    case LU_INVERSE:
        CALL(n, MATRIX(B), step->ipiv, step->work, step->lwork, info);
        break;
    case QR:
        CALL(m, n, MATRIX(B), step->tau, step->work, step->lwork, info);
        break;
    default:
        CALL(uplo, n, MATRIX(B), info);
    }
    return (FLA_Error)read_integer(host.is_ilp64, info, 0) - 1;
}

static Routine *routine_for(Host host, StepKind kind, FLA_Datatype type)
{
    static const char *const names[STEP_KINDS] = {
        [TRSM] = "trsm",        [TRMM] = "trmm",        [TRSV] = "trsv",      [TRMV] = "trmv",
        [TBSV] = "tbsv",        [CHOL_SOLVE] = "potrs", [LU_SOLVE] = "getrs", [EIG_GEST] = "sygst",
        [TRINV] = "trtri",      [CHOL] = "potrf",       [TTMM] = "lauum",     [LU] = "getrf",
        [LU_INVERSE] = "getri", [QR] = "geqrf"};
    char symbol[sizeof "dgetrf_"];

    snprintf(symbol, sizeof symbol, "%c%s_", "sdcz"[type_index(type)],
             kind == EIG_GEST && is_complex(type) ? "hegst" : names[kind]);
    return (Routine *)next_routine(host, symbol);
}

/* Fortran takes no transposed view, so it gets a copy. False if there is no memory for that. */
static bool call_on_transpose(Routine *routine, Host host, const Step *step, const Output *output,
                              FLA_Error *status)
{
    const Tile B = tile_transposed(output->tile);
    const Output copy = {tile_packed(B.type, B.m, B.n, malloc(tile_bytes(B))),
                         band_transposed(output->band), false};

    if (!copy.tile.memory)
        return false;
    tile_copy(copy.band, B, copy.tile);
    *status = call_step(routine, host, step, &copy);
    tile_copy(copy.band, copy.tile, B);
    free(copy.tile.memory);
    return true;
}

bool run_in_next(Host host, const Step *step, const Output *output, FLA_Error *status)
{
    Routine *routine = routine_for(host, step->kind, output->tile.type);

    /* Fortran has no letter for conjugating alone. */
    if (!routine || (step->is.trans == FLA_CONJ_NO_TRANSPOSE && is_complex(output->tile.type)))
        return false;
    if (step->transposes_output)
        return call_on_transpose(routine, host, step, output, status);
    *status = call_step(routine, host, step, output);
    return true;
}
