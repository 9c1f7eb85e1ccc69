/* One operation of a Fortran routine, with checked arguments. It overwrites a tile, B. */
#ifndef TRIFLAME_NETLIB_STEP_H
#define TRIFLAME_NETLIB_STEP_H

#include "base/object.h"
#include "netlib/host.h"

/* Named after the library's operations. Those from TRINV on have no A. */
typedef enum StepKind {
    TRSM,
    TRMM,
    TRSV,
    TRMV,
    TBSV,
    CHOL_SOLVE,
    LU_SOLVE,
    EIG_GEST, /* A is the Cholesky factor */
    TRINV,
    CHOL,
    TTMM,
    LU,
    LU_INVERSE,
    QR,
    STEP_KINDS
} StepKind;

typedef struct Case {
    FLA_Uplo uplo;
    FLA_Trans trans;
    FLA_Diag diag;
} Case;

/* Pivots and reflectors are in LAPACK's formats. */
typedef struct Step {
    StepKind kind;
    Case is;
    const Tile *A;
    FLA_Side side;          /* for TRSM and TRMM, as is alpha */
    bool inverts_factor;    /* for EIG_GEST */
    bool transposes_output; /* only in potri, for an upper factor */
    bool is_ilp64;          /* the integers that ipiv and lwork point to */
    union {
        const void *alpha;
        void *ipiv; /* for the three steps of LU */
        void *tau;  /* for QR */
    };
    void *work; /* for LU_INVERSE and QR, with at least a number for each column */
    const void *lwork;
} Step;

/* The argument that a step overwrites. */
typedef struct Output {
    Tile tile;
    Band band;
    bool is_reversed; /* a vector with a negative increment */
} Output;

static inline Tile step_alpha(const Step *step, FLA_Datatype type)
{
    return tile_packed(type, 1, 1, (void *)step->alpha);
}

/* The row that is swapped with row i. Both count from 0. */
static inline dim_t pivot_row(const Step *step, dim_t i)
{
    return (dim_t)read_integer(step->is_ilp64, step->ipiv, i) - 1;
}

static inline void set_pivot_row(const Step *step, dim_t i, dim_t row)
{
    write_integer(step->is_ilp64, step->ipiv, i, (int64_t)row + 1);
}

/* The first or the second solve, for k = 0 or 1, of CHOL_SOLVE or LU_SOLVE. */
static inline Case case_of_factor(const Step *step, int k)
{
    const Case is = step->is;

    if (step->kind == CHOL_SOLVE)
        return (Case){
            is.uplo, k == (is.uplo == FLA_UPPER_TRIANGULAR) ? FLA_NO_TRANSPOSE : FLA_CONJ_TRANSPOSE,
            FLA_NONUNIT_DIAG};
    return k == transposes(is.trans) ? (Case){FLA_LOWER_TRIANGULAR, is.trans, FLA_UNIT_DIAG}
                                     : (Case){FLA_UPPER_TRIANGULAR, is.trans, FLA_NONUNIT_DIAG};
}

#endif
