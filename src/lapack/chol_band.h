/* Two algorithms for the Cholesky factor of a wide band. The problem's one operand is AB. */
#ifndef TRIFLAME_LAPACK_CHOL_BAND_H
#define TRIFLAME_LAPACK_CHOL_BAND_H

#include "dispatch/own_blocks.h"

/* The diagonals beside the main one that are inside the matrix. */
static inline dim_t bandwidth_of(FLA_Obj AB)
{
    return min_dim(scalar_rows(AB), scalar_columns(AB)) - 1;
}

/* For a flat, column-major AB with no more rows than columns, and a plan that makes no tasks. */
FLA_Error band_chol_in_place(Check *check, const Plan *plan, const Problem *problem);

/* For any AB and any plan. */
FLA_Error band_chol_in_window(Check *check, const Plan *plan, const Problem *problem);

#endif
