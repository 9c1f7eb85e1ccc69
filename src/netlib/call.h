/*
 * One Fortran call. The functions here read its arguments by their positions, counted from 1 as
 * xerbla_ counts them, and note the first that is not valid.
 *
 * Each routine of blas.h, lapack.h and general.h reads its arguments, runs its steps, and ends the
 * call. All that is inlined into each symbol, and other functions get only copies of the call. So
 * it stays in registers, which the smallest calls need.
 */
#ifndef TRIFLAME_NETLIB_CALL_H
#define TRIFLAME_NETLIB_CALL_H

#include "base/hints.h"
#include "netlib/library.h"
#include "netlib/loops.h"

/* A call of CBLAS is read as one of these too, once its layout has been folded into its case. */
typedef enum Interface {
    FORTRAN,
    CBLAS,
    CBLAS_SWAPPED /* with the two sizes of a row-major matrix exchanged */
} Interface;

enum {
    BAD_LAYOUT = -1 /* as a position, since Fortran has no such argument */
};

typedef struct FortranCall {
    FLA_Datatype type;
    StepKind kind; /* It tells apart the routines that take the same arguments. */
    const char *symbol;
    Host host;
    const void *const *arguments;
    void *info; /* LAPACK's last argument, or NULL in BLAS */
    Interface interface;
    int illegal; /* the position of the first bad argument, or 0 */
    FLA_Error status;
    int position;            /* of the output */
    const char *computed_by; /* NULL until a step has run */
    Output output;
} FortranCall;

/* The output is left for the routine to set, since clearing it would slow the smallest calls. */
static inline FortranCall *call_begin(FortranCall *call, FLA_Datatype type, StepKind kind,
                                      const char *symbol, Host host, const void *const arguments[],
                                      void *info)
{
    call->type = type;
    call->kind = kind;
    call->symbol = symbol;
    call->host = host;
    call->arguments = arguments;
    call->info = info;
    call->interface = FORTRAN;
    call->illegal = 0;
    call->status = FLA_SUCCESS;
    call->computed_by = NULL;
    return call;
}

/* Notes a bad argument. The checks of a call may come in any order. */
static inline void require(FortranCall *call, int position, bool holds)
{
    if (!USUALLY(holds) && (call->illegal == 0 || position < call->illegal))
        call->illegal = position;
}

static inline void *address_at(const FortranCall *call, int position)
{
    return (void *)call->arguments[position - 1];
}

static inline bool is_letter(const FortranCall *call, int position, char capital)
{
    const char given = *(const char *)address_at(call, position);

    return given == capital || given == capital - 'A' + 'a';
}

/* The argument must be one of two letters. Returns whether it is the first. */
static inline bool read_choice(FortranCall *call, int position, char first, char second)
{
    require(call, position, is_letter(call, position, first) || is_letter(call, position, second));
    return is_letter(call, position, first);
}

static inline FLA_Uplo read_uplo(FortranCall *call, int position)
{
    return read_choice(call, position, 'L', 'U') ? FLA_LOWER_TRIANGULAR : FLA_UPPER_TRIANGULAR;
}

static inline FLA_Trans read_trans(FortranCall *call, int position)
{
    if (is_letter(call, position, 'N'))
        return FLA_NO_TRANSPOSE;
    if (call->interface != FORTRAN && is_letter(call, position, 'R'))
        return FLA_CONJ_NO_TRANSPOSE;
    return read_choice(call, position, 'T', 'C') ? FLA_TRANSPOSE : FLA_CONJ_TRANSPOSE;
}

static inline FLA_Diag read_diag(FortranCall *call, int position)
{
    return read_choice(call, position, 'N', 'U') ? FLA_NONUNIT_DIAG : FLA_UNIT_DIAG;
}

/* The three letters start at this position. */
static inline Case read_case(FortranCall *call, int position)
{
    return (Case){read_uplo(call, position), read_trans(call, position + 1),
                  read_diag(call, position + 2)};
}

static inline int64_t integer_at(const FortranCall *call, int position)
{
    return read_integer(call->host.is_ilp64, address_at(call, position), 0);
}

static inline dim_t read_size(FortranCall *call, int position)
{
    const int64_t size = integer_at(call, position);

    require(call, position, size >= 0);
    return USUALLY(size >= 0) ? (dim_t)size : 0;
}

/* The array is at this position, and its leading dimension at the next. */
static inline Tile read_matrix(FortranCall *call, int position, dim_t m, dim_t n)
{
    const dim_t lda = read_size(call, position + 1);

    require(call, position + 1, lda > 0 && lda >= m);
    return (Tile){address_at(call, position), 0, m, n, 1, lda, call->type, false};
}

static inline void read_output(FortranCall *call, int position, Band band, dim_t m, dim_t n)
{
    call->position = position;
    call->output = (Output){read_matrix(call, position, m, n), band, false};
}

static inline void read_output_vector(FortranCall *call, int position, dim_t n)
{
    const int64_t incx = integer_at(call, position + 1);
    const dim_t step = incx < 0 ? -(dim_t)incx : (dim_t)incx;

    require(call, position + 1, incx != 0);
    call->position = position;
    call->output =
        (Output){{address_at(call, position), 0, n, 1, step, n * step, call->type, false},
                 everything,
                 incx < 0};
}

/*
 * Fortran cannot be told of a failure of the machine. So a step that the library cannot run goes to
 * the next BLAS, or else to plain loops.
 */
FLA_Error run_large_step(Host host, const Step *step, const Output *output,
                         const char **computed_by);

/* Does nothing after a bad argument or a failed pivot. */
static inline void call_run(FortranCall *call, const Step *step)
{
    const Tile *B = &call->output.tile;

    if (call->illegal || call->status != FLA_SUCCESS || tile_is_empty(*B))
        return;
    require(call, call->position, B->memory && (!step->A || step->A->memory));
    if (call->illegal)
        return;

    const Output output = call->output;
    Loops *const loops = loops_for(step, call->type);

    if (suits_loops(step, B) && library_allows_loops()) {
        call->status = loops(step, &output);
        call->computed_by = "Triflame";
    } else {
        const char *computed_by = NULL;

        call->status = run_large_step(call->host, step, &output, &computed_by);
        call->computed_by = computed_by;
    }
}

/* Logs the call if that is asked for, and reports a bad argument. */
SELDOM void report_call(const FortranCall *call);

/* Whether it is known that calls are not logged. */
extern __attribute__((visibility("hidden"))) atomic_bool is_log_off;

static inline void call_end(const FortranCall *call)
{
    if (call->illegal || !is_log_off)
        report_call(
            &(FortranCall){.symbol = call->symbol,
                           .host = call->host,
                           .interface = call->interface,
                           .illegal = call->illegal,
                           .computed_by = call->computed_by,
                           .output.tile = {.m = call->output.tile.m, .n = call->output.tile.n}});
    if (call->info)
        write_integer(call->host.is_ilp64, call->info, 0,
                      call->illegal ? -call->illegal : call->status + 1);
}

#endif
