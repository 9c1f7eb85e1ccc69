/* One Fortran call: its arguments as the library wants them, and its outcome as Fortran does. */
#ifndef TRIFLAME_NETLIB_CALL_H
#define TRIFLAME_NETLIB_CALL_H

#include "base/hints.h"
#include "netlib/host.h"
#include "netlib/step.h"

typedef struct FortranCall {
    FLA_Datatype type;
    const char *name; /* as xerbla_ wants it: six capitals or blanks */
    int illegal;      /* the position of the first bad argument, counted from 1, or 0 */
    FLA_Error status;
    const char *symbol;
    Host host;
    const char *computed_by; /* NULL until a step has run */
    bool is_complete;        /* no further step is needed */
    void *next;              /* the next BLAS's routine, if the call is left to that */

    /* The argument that the call overwrites. */
    int position;
    Band band;
    bool is_reversed; /* a vector with a negative increment */
    Tile given;
} FortranCall;

/* Notes a bad argument. The checks of a call may come in any order. */
static inline void require(FortranCall *call, int position, bool holds)
{
    if (!holds && (call->illegal == 0 || position < call->illegal))
        call->illegal = position;
}

static inline bool is_letter(char given, char capital)
{
    return given == capital || given == capital - 'A' + 'a';
}

static inline FLA_Side read_side(FortranCall *call, int position, char side)
{
    require(call, position, is_letter(side, 'L') || is_letter(side, 'R'));
    return is_letter(side, 'L') ? FLA_LEFT : FLA_RIGHT;
}

static inline FLA_Uplo read_uplo(FortranCall *call, int position, char uplo)
{
    require(call, position, is_letter(uplo, 'L') || is_letter(uplo, 'U'));
    return is_letter(uplo, 'L') ? FLA_LOWER_TRIANGULAR : FLA_UPPER_TRIANGULAR;
}

static inline FLA_Trans read_trans(FortranCall *call, int position, char trans)
{
    if (is_letter(trans, 'N'))
        return FLA_NO_TRANSPOSE;
    require(call, position, is_letter(trans, 'T') || is_letter(trans, 'C'));
    return is_letter(trans, 'T') ? FLA_TRANSPOSE : FLA_CONJ_TRANSPOSE;
}

static inline FLA_Diag read_diag(FortranCall *call, int position, char diag)
{
    require(call, position, is_letter(diag, 'N') || is_letter(diag, 'U'));
    return is_letter(diag, 'N') ? FLA_NONUNIT_DIAG : FLA_UNIT_DIAG;
}

/* The three letters start at this position. */
static inline Case read_case(FortranCall *call, int position, char uplo, char trans, char diag)
{
    return (Case){read_uplo(call, position, uplo), read_trans(call, position + 1, trans),
                  read_diag(call, position + 2, diag)};
}

static inline dim_t read_size(FortranCall *call, int position, int64_t size)
{
    require(call, position, size >= 0);
    return size >= 0 ? (dim_t)size : 0;
}

/* The array is at this position, and its leading dimension at the next. */
static inline Tile read_matrix(FortranCall *call, int position, dim_t m, dim_t n, const void *a,
                               int64_t lda)
{
    require(call, position + 1, lda > 0 && (dim_t)lda >= m);
    return (Tile){(void *)a, 0, m, n, 1, (dim_t)lda, call->type, false};
}

static inline void read_output(FortranCall *call, int position, Band band, dim_t m, dim_t n,
                               void *b, int64_t ldb)
{
    call->position = position;
    call->band = band;
    call->given = read_matrix(call, position, m, n, b, ldb);
}

static inline void read_output_vector(FortranCall *call, int position, dim_t n, void *x,
                                      int64_t incx)
{
    const dim_t step = incx < 0 ? -(dim_t)incx : (dim_t)incx;

    require(call, position + 1, incx != 0);
    call->position = position;
    call->band = everything;
    call->is_reversed = incx < 0;
    call->given = (Tile){x, 0, n, 1, step, n * step, call->type, false};
}

/*
 * Does nothing after a bad argument or a failed pivot. Fortran has no word for trouble with the
 * machine, so a step that the library cannot run goes to the next BLAS, or else to plain loops.
 */
void call_run(FortranCall *call, const Step *step);

/* Tells xerbla_ of a bad argument, and sets LAPACK's info unless that is NULL. */
void call_end(const FortranCall *call, void *info);

#endif
