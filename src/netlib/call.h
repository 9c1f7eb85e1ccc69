/* One Fortran call: its arguments as the library wants them, and its outcome as Fortran does. */
#ifndef TRIFLAME_NETLIB_CALL_H
#define TRIFLAME_NETLIB_CALL_H

#include "base/object.h"
#include "netlib/library.h"

typedef struct Call {
    FLA_Datatype type;
    const char *name; /* as xerbla_ wants it: six capitals or blanks */
    int illegal;      /* the position of the first bad argument, counted from 1, or 0 */
    FLA_Error status;
    const Library *library;

    /* The argument that the call overwrites. */
    int position;
    Band band;
    bool is_reversed; /* a vector with a negative increment */
    Tile given;
    void *copy; /* packed, if the library cannot work on the given one */
} Call;

/* Notes a bad argument. The checks of a call may come in any order. */
static inline void require(Call *call, int position, bool holds)
{
    if (!holds && (call->illegal == 0 || position < call->illegal))
        call->illegal = position;
}

static inline bool is_letter(char given, char capital)
{
    return given == capital || given == capital - 'A' + 'a';
}

static inline FLA_Side read_side(Call *call, int position, char side)
{
    require(call, position, is_letter(side, 'L') || is_letter(side, 'R'));
    return is_letter(side, 'L') ? FLA_LEFT : FLA_RIGHT;
}

static inline FLA_Uplo read_uplo(Call *call, int position, char uplo)
{
    require(call, position, is_letter(uplo, 'L') || is_letter(uplo, 'U'));
    return is_letter(uplo, 'L') ? FLA_LOWER_TRIANGULAR : FLA_UPPER_TRIANGULAR;
}

static inline FLA_Trans read_trans(Call *call, int position, char trans)
{
    if (is_letter(trans, 'N'))
        return FLA_NO_TRANSPOSE;
    require(call, position, is_letter(trans, 'T') || is_letter(trans, 'C'));
    return is_letter(trans, 'T') ? FLA_TRANSPOSE : FLA_CONJ_TRANSPOSE;
}

static inline FLA_Diag read_diag(Call *call, int position, char diag)
{
    require(call, position, is_letter(diag, 'N') || is_letter(diag, 'U'));
    return is_letter(diag, 'N') ? FLA_NONUNIT_DIAG : FLA_UNIT_DIAG;
}

typedef struct Case {
    FLA_Uplo uplo;
    FLA_Trans trans;
    FLA_Diag diag;
} Case;

/* The three letters start at this position. */
static inline Case read_case(Call *call, int position, char uplo, char trans, char diag)
{
    return (Case){read_uplo(call, position, uplo), read_trans(call, position + 1, trans),
                  read_diag(call, position + 2, diag)};
}

static inline dim_t read_size(Call *call, int position, int size)
{
    require(call, position, size >= 0);
    return size >= 0 ? (dim_t)size : 0;
}

/* The array is at this position, and its leading dimension at the next. */
static inline Tile read_matrix(Call *call, int position, dim_t m, dim_t n, const void *a, int lda)
{
    require(call, position + 1, lda > 0 && (dim_t)lda >= m);
    return (Tile){(void *)a, 0, m, n, 1, (dim_t)lda, call->type, false};
}

static inline void read_output(Call *call, int position, Band band, dim_t m, dim_t n, void *b,
                               int ldb)
{
    call->position = position;
    call->band = band;
    call->given = read_matrix(call, position, m, n, b, ldb);
}

static inline void read_output_vector(Call *call, int position, dim_t n, void *x, int incx)
{
    const dim_t step = (dim_t)labs(incx);

    require(call, position + 1, incx != 0);
    call->position = position;
    call->band = everything;
    call->is_reversed = incx < 0;
    call->given = (Tile){x, 0, n, 1, step, n * step, call->type, false};
}

/*
 * Whether the library is to be called. If so it is loaded, and the output is fit for it: in
 * ascending order, and apart from the input, if there is one.
 */
bool call_begin(Call *call, const Tile *input);

static inline Tile output_of(const Call *call)
{
    return call->copy ? tile_packed(call->type, call->given.m, call->given.n, call->copy)
                      : call->given;
}

/* An object that lasts until the end of the block, with no allocation. */
#define OBJECT(tile) object_over(tile, &(Base){0})

/*
 * Delivers the output, or tells xerbla_ of a bad argument, and returns LAPACK's info. Fortran has
 * no word for trouble with the machine, so then the output becomes NaN and counts as the bad one.
 */
int call_end(Call *call);

#endif
