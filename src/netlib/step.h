/* One operation of a Fortran routine, with checked arguments. It overwrites a tile, B. */
#ifndef TRIFLAME_NETLIB_STEP_H
#define TRIFLAME_NETLIB_STEP_H

#include "base/tile.h"

/* Named after the library's operations. The last three have no A. */
typedef enum StepKind {
    TRSM,
    TRMM,
    TRSV,
    TRMV,
    TBSV,
    CHOL_SOLVE,
    TRINV,
    CHOL,
    TTMM
} StepKind;

typedef struct Case {
    FLA_Uplo uplo;
    FLA_Trans trans;
    FLA_Diag diag;
} Case;

typedef struct Step {
    StepKind kind;
    Case is;
    const Tile *A;
    FLA_Side side;          /* for TRSM and TRMM, as is alpha */
    const void *alpha;      /* of B's datatype */
    bool transposes_output; /* only in potri, for an upper factor */
} Step;

static inline Tile step_alpha(const Step *step, FLA_Datatype type)
{
    return tile_packed(type, 1, 1, (void *)step->alpha);
}

/* Returns FLA_SUCCESS or a failed pivot's row. A reversed B is a vector that starts at its end. */
FLA_Error run_by_loops(const Step *step, Tile B, bool is_reversed);

#endif
