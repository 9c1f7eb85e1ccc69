/*
 * One Fortran call. The functions here read its arguments by their positions, counted from 1 as
 * xerbla_ counts them, and note the first that is not valid.
 */
#ifndef TRIFLAME_NETLIB_CALL_H
#define TRIFLAME_NETLIB_CALL_H

#include "base/hints.h"
#include "netlib/host.h"
#include "netlib/step.h"

typedef struct FortranCall {
    FLA_Datatype type;
    StepKind kind; /* It tells apart the routines that take the same arguments. */
    const char *symbol;
    Host host;
    const void *const *arguments;
    size_t argument_count;
    void *info;  /* LAPACK's last argument, or NULL in BLAS */
    int illegal; /* the position of the first bad argument, or 0 */
    FLA_Error status;
    const char *computed_by; /* NULL until a step has run */
    void *next;              /* the next BLAS's routine, if the call is left to that */
    bool is_complete;        /* No further step is needed. */

    /* These describe the argument that the call overwrites. */
    int position;
    Band band;
    bool is_reversed; /* a vector with a negative increment */
    Tile given;
} FortranCall;

/* Each of these reads the arguments of one or two routines, and runs their steps. */
typedef void FortranRoutine(FortranCall *call);
FortranRoutine netlib_trxm, netlib_trxv, netlib_tbsv;
FortranRoutine netlib_trtri, netlib_trtrs, netlib_potrf_or_lauum, netlib_potrs, netlib_potri;

/* Notes a bad argument. The checks of a call may come in any order. */
static inline void require(FortranCall *call, int position, bool holds)
{
    if (!holds && (call->illegal == 0 || position < call->illegal))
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

static inline dim_t read_size(FortranCall *call, int position)
{
    const int64_t size = read_integer(call->host, address_at(call, position));

    require(call, position, size >= 0);
    return size >= 0 ? (dim_t)size : 0;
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
    call->band = band;
    call->given = read_matrix(call, position, m, n);
}

static inline void read_output_vector(FortranCall *call, int position, dim_t n)
{
    const int64_t incx = read_integer(call->host, address_at(call, position + 1));
    const dim_t step = incx < 0 ? -(dim_t)incx : (dim_t)incx;

    require(call, position + 1, incx != 0);
    call->position = position;
    call->band = everything;
    call->is_reversed = incx < 0;
    call->given = (Tile){address_at(call, position), 0, n, 1, step, n * step, call->type, false};
}

/*
 * Does nothing after a bad argument or a failed pivot. Fortran cannot be told of a failure of the
 * machine, so a step that the library cannot run goes to the next BLAS, or else to plain loops.
 */
void call_run(FortranCall *call, const Step *step);

/* Runs the routine. It then reports a bad argument, sets `info`, or calls the next BLAS. */
void call_routine(FortranRoutine *routine, FortranCall *call);

#endif
