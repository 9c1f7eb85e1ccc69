/**
 * @file
 * Hierarchical objects: matrices whose elements are blocks, to any depth.
 *
 * b, b_m and b_n hold one size for each level, the outermost first. The last counts numbers, and
 * each of the others counts blocks of the next level. Blocks on the last row and column may be
 * smaller. Depth 0 is a flat object. Below, H may have any depth and F is flat.
 */
#ifndef TRIFLAME_FLAME_HIERARCHY_H
#define TRIFLAME_FLAME_HIERARCHY_H

#include "objects.h"

/** The top-left block of a view. Index it with FLA_Obj_row_stride(H) and FLA_Obj_col_stride(H). */
#define FLASH_OBJ_PTR_AT(H) ((FLA_Obj *)FLA_Obj_buffer_at_view(H))

/** An m by n matrix with uninitialised elements, each block contiguous and column-major. */
FLA_Error FLASH_Obj_create(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth, const dim_t *b,
                           FLA_Obj *H);
FLA_Error FLASH_Obj_create_ext(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth,
                               const dim_t *b_m, const dim_t *b_n, FLA_Obj *H);

/** Blocks with no elements, which FLASH_Obj_attach_buffer then lays over an array, with no copy. */
FLA_Error FLASH_Obj_create_without_buffer(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth,
                                          const dim_t *b, FLA_Obj *H);
FLA_Error FLASH_Obj_create_without_buffer_ext(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth,
                                              const dim_t *b_m, const dim_t *b_n, FLA_Obj *H);
FLA_Error FLASH_Obj_attach_buffer(void *buffer, dim_t rs, dim_t cs, FLA_Obj *H);

/** A new matrix with the shape and blocks of op(old): uninitialised, or with its elements. */
FLA_Error FLASH_Obj_create_conf_to(FLA_Trans trans, FLA_Obj old, FLA_Obj *H);
FLA_Error FLASH_Obj_create_copy_of(FLA_Trans trans, FLA_Obj old, FLA_Obj *H);

/** The same, from a flat matrix to a hierarchical one and back. */
FLA_Error FLASH_Obj_create_hier_conf_to_flat(FLA_Trans trans, FLA_Obj F, dim_t depth,
                                             const dim_t *b, FLA_Obj *H);
FLA_Error FLASH_Obj_create_hier_conf_to_flat_ext(FLA_Trans trans, FLA_Obj F, dim_t depth,
                                                 const dim_t *b_m, const dim_t *b_n, FLA_Obj *H);
FLA_Error FLASH_Obj_create_hier_copy_of_flat(FLA_Obj F, dim_t depth, const dim_t *b, FLA_Obj *H);
FLA_Error FLASH_Obj_create_hier_copy_of_flat_ext(FLA_Obj F, dim_t depth, const dim_t *b_m,
                                                 const dim_t *b_n, FLA_Obj *H);
FLA_Error FLASH_Obj_create_flat_conf_to_hier(FLA_Trans trans, FLA_Obj H, FLA_Obj *F);
FLA_Error FLASH_Obj_create_flat_copy_of_hier(FLA_Obj H, FLA_Obj *F);

/** Frees a matrix. The first also passes the buffer to free, even one that was attached. */
void FLASH_Obj_free(FLA_Obj *H);
void FLASH_Obj_free_without_buffer(FLA_Obj *H);

/**
 * H := F, and F := H, or its top left if H is larger. Copies with an F convert between datatypes.
 */
FLA_Error FLASH_Obj_hierarchify(FLA_Obj F, FLA_Obj H);
FLA_Error FLASH_Obj_flatten(FLA_Obj H, FLA_Obj F);

/** Copy all of F, or of an m by n array, to or from the part of H that starts at element (i, j). */
FLA_Error FLASH_Copy_flat_to_hier(FLA_Obj F, dim_t i, dim_t j, FLA_Obj H);
FLA_Error FLASH_Copy_hier_to_flat(dim_t i, dim_t j, FLA_Obj H, FLA_Obj F);
FLA_Error FLASH_Copy_buffer_to_hier(dim_t m, dim_t n, void *buffer, dim_t rs, dim_t cs, dim_t i,
                                    dim_t j, FLA_Obj H);
FLA_Error FLASH_Copy_hier_to_buffer(dim_t i, dim_t j, FLA_Obj H, dim_t m, dim_t n, void *buffer,
                                    dim_t rs, dim_t cs);

FLA_Datatype FLASH_Obj_datatype(FLA_Obj H);
dim_t FLASH_Obj_depth(FLA_Obj H);

/** Sizes and offsets in numbers, where FLA_Obj_length and its kin count blocks. */
dim_t FLASH_Obj_scalar_length(FLA_Obj H);
dim_t FLASH_Obj_scalar_width(FLA_Obj H);
dim_t FLASH_Obj_scalar_min_dim(FLA_Obj H);
dim_t FLASH_Obj_scalar_max_dim(FLA_Obj H);
dim_t FLASH_Obj_scalar_row_offset(FLA_Obj H);
dim_t FLASH_Obj_scalar_col_offset(FLA_Obj H);
dim_t FLASH_Obj_base_scalar_length(FLA_Obj H);
dim_t FLASH_Obj_base_scalar_width(FLA_Obj H);

/** The array under all of H's base, or the memory of its blocks. It waits as FLA_Obj_base_buffer
 * does. */
void *FLASH_Obj_extract_buffer(FLA_Obj H);

/** Writes the block sizes of each level, as they were given at creation, and returns the depth. */
dim_t FLASH_Obj_blocksizes(FLA_Obj H, dim_t *b_m, dim_t *b_n);

#endif
