/**
 * @file
 * Cutting a matrix into views, so that a loop can walk it with no indices.
 *
 * A view shares the elements of its matrix, and nothing here touches an element. The `FLA_` calls
 * allocate nothing. On a hierarchical object they count blocks. A count that is too large is
 * clamped.
 */
#ifndef TRIFLAME_FLAME_VIEWS_H
#define TRIFLAME_FLAME_VIEWS_H

#include "types.h"

/** Cuts A into four views, so that the named quadrant is mb by nb. */
FLA_Error FLA_Part_2x2(FLA_Obj A, FLA_Obj *ATL, FLA_Obj *ATR, FLA_Obj *ABL, FLA_Obj *ABR, dim_t mb,
                       dim_t nb, FLA_Quadrant quadrant);

/** Cuts A into a top and a bottom, so that the named side has mb rows. */
FLA_Error FLA_Part_2x1(FLA_Obj A, FLA_Obj *AT, FLA_Obj *AB, dim_t mb, FLA_Side side);

/** Cuts A into a left and a right, so that the named side has nb columns. */
FLA_Error FLA_Part_1x2(FLA_Obj A, FLA_Obj *AL, FLA_Obj *AR, dim_t nb, FLA_Side side);

/**
 * Exposes a middle part, which it takes from the named quadrant or side. The part has mb rows and
 * nb columns.
 */
FLA_Error FLA_Repart_2x2_to_3x3(FLA_Obj ATL, FLA_Obj ATR, FLA_Obj *A00, FLA_Obj *A01, FLA_Obj *A02,
                                FLA_Obj *A10, FLA_Obj *A11, FLA_Obj *A12, FLA_Obj ABL, FLA_Obj ABR,
                                FLA_Obj *A20, FLA_Obj *A21, FLA_Obj *A22, dim_t mb, dim_t nb,
                                FLA_Quadrant quadrant);
FLA_Error FLA_Repart_2x1_to_3x1(FLA_Obj AT, FLA_Obj *A0, FLA_Obj *A1, FLA_Obj AB, FLA_Obj *A2,
                                dim_t mb, FLA_Side side);
FLA_Error FLA_Repart_1x2_to_1x3(FLA_Obj AL, FLA_Obj AR, FLA_Obj *A0, FLA_Obj *A1, FLA_Obj *A2,
                                dim_t nb, FLA_Side side);

/** Gives the middle part to the named quadrant or side. */
FLA_Error FLA_Cont_with_3x3_to_2x2(FLA_Obj *ATL, FLA_Obj *ATR, FLA_Obj A00, FLA_Obj A01,
                                   FLA_Obj A02, FLA_Obj A10, FLA_Obj A11, FLA_Obj A12, FLA_Obj *ABL,
                                   FLA_Obj *ABR, FLA_Obj A20, FLA_Obj A21, FLA_Obj A22,
                                   FLA_Quadrant quadrant);
FLA_Error FLA_Cont_with_3x1_to_2x1(FLA_Obj *AT, FLA_Obj A0, FLA_Obj A1, FLA_Obj *AB, FLA_Obj A2,
                                   FLA_Side side);
FLA_Error FLA_Cont_with_1x3_to_1x2(FLA_Obj *AL, FLA_Obj *AR, FLA_Obj A0, FLA_Obj A1, FLA_Obj A2,
                                   FLA_Side side);

/** Joins adjacent views of one matrix into one view. */
FLA_Error FLA_Merge_2x2(FLA_Obj ATL, FLA_Obj ATR, FLA_Obj ABL, FLA_Obj ABR, FLA_Obj *A);
FLA_Error FLA_Merge_2x1(FLA_Obj AT, FLA_Obj AB, FLA_Obj *A);
FLA_Error FLA_Merge_1x2(FLA_Obj AL, FLA_Obj AR, FLA_Obj *A);

/**
 * Cuts a hierarchical matrix as FLA_Part_2x2() does, but counts mb and nb in numbers.
 *
 * The parts share A's elements and keep its blocks, so the first and the last block of a part may
 * be smaller. A part that ends with a block is an ordinary view.
 *
 * An operation on any other part copies it into whole blocks, and waits for the result even inside
 * a region. So the part's blocks need not line up with those of the other operands, though the
 * block sizes must be the same. A task of your own takes such a part only leaf by leaf.
 */
FLA_Error FLASH_Part_create_2x2(FLA_Obj A, FLA_Obj *ATL, FLA_Obj *ATR, FLA_Obj *ABL, FLA_Obj *ABR,
                                dim_t mb, dim_t nb, FLA_Quadrant quadrant);
FLA_Error FLASH_Part_create_2x1(FLA_Obj A, FLA_Obj *AT, FLA_Obj *AB, dim_t mb, FLA_Side side);
FLA_Error FLASH_Part_create_1x2(FLA_Obj A, FLA_Obj *AL, FLA_Obj *AR, dim_t nb, FLA_Side side);

/**
 * Frees the parts that FLASH_Part_create_2x2() and its kin made, but not their elements. Call it
 * before freeing the matrix.
 */
FLA_Error FLASH_Part_free_2x2(FLA_Obj *ATL, FLA_Obj *ATR, FLA_Obj *ABL, FLA_Obj *ABR);
FLA_Error FLASH_Part_free_2x1(FLA_Obj *AT, FLA_Obj *AB);
FLA_Error FLASH_Part_free_1x2(FLA_Obj *AL, FLA_Obj *AR);

#endif
