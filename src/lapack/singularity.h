/* Zeros and subnormal numbers on the diagonal of a triangle. */
#ifndef TRIFLAME_LAPACK_SINGULARITY_H
#define TRIFLAME_LAPACK_SINGULARITY_H

#include "dispatch/dispatch.h"
#include "supermatrix/graph/region.h"

/* A call cannot read another memory, nor a matrix that its region may not have computed yet. */
static inline bool can_look_at(Entry entry, FLA_Obj A)
{
    return entry != EXTERNAL_GPU && entry != DISTRIBUTED && !is_on_device(A) &&
           !(entry == HIERARCHICAL && inside_region());
}

/*
 * The row of the first zero on the diagonal, or FLA_SUCCESS. Looking first leaves a singular A
 * whole. Where the call cannot look, this succeeds, and the kernels find the zero.
 */
FLA_Error find_singularity(Entry entry, FLA_Obj A);

/*
 * The same as the first step of an algorithm that could not look. It is needed only where kernels
 * run in order and stop at a failure, since a sweep may meet the last zero first.
 */
void submit_search_for_zero(Call *call, FLA_Uplo uplo, FLA_Obj A);

/* The same search, but it always looks: it waits for A, and fetches a device's diagonal. */
FLA_Error find_zero_pivot(Check *check, FLA_Obj A);

/* The same as an algorithm's last step. It writes nothing, so its failure cancels no task. */
void report_zero_pivot(Call *call, FLA_Obj A);

/* Whether a pivot is zero or subnormal. The caller has waited for A. */
bool has_tiny_pivot(FLA_Obj A);

/* The same for each row, in an array for the caller to free. NULL if there is no memory. */
bool *mark_tiny_pivots(FLA_Obj A);

/* Multiplies the marked columns of a triangle by a power of two that makes any subnormal normal. */
void scale_up_columns(const bool is_marked[], FLA_Uplo uplo, FLA_Obj A);

#endif
