/**
 * @file
 * Hierarchical matrices, whose elements are blocks, to any depth.
 *
 * `b`, `b_m` and `b_n` hold one block size for each level, the outermost first. The last size
 * counts numbers, and each of the others counts blocks of the next level. Blocks on the last row
 * and column may be smaller. Depth 0 is a flat object.
 *
 * A name with `_ext` takes the blocks' rows and columns separately. Below, H may have any depth,
 * and F is flat. A copy between H and F converts between datatypes.
 */
#ifndef TRIFLAME_FLAME_HIERARCHY_H
#define TRIFLAME_FLAME_HIERARCHY_H

#include "objects.h"

/** The top-left block of a view. Index it with FLA_Obj_row_stride(H) and FLA_Obj_col_stride(H). */
#define FLASH_OBJ_PTR_AT(H) ((FLA_Obj *)FLA_Obj_buffer_at_view(H))

/**
 * Creates an m by n matrix with uninitialised elements. Each block is contiguous and column-major.
 */
FLA_Error FLASH_Obj_create(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth, const dim_t *b,
                           FLA_Obj *H);
FLA_Error FLASH_Obj_create_ext(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth,
                               const dim_t *b_m, const dim_t *b_n, FLA_Obj *H);

/** Creates an m by n matrix of blocks with no elements, for an array that you then attach. */
FLA_Error FLASH_Obj_create_without_buffer(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth,
                                          const dim_t *b, FLA_Obj *H);
FLA_Error FLASH_Obj_create_without_buffer_ext(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth,
                                              const dim_t *b_m, const dim_t *b_n, FLA_Obj *H);

/** Lays the blocks of H over your array, with no copy. */
FLA_Error FLASH_Obj_attach_buffer(void *buffer, dim_t rs, dim_t cs, FLA_Obj *H);

/** Creates an uninitialised matrix with the shape and blocks of op(old). */
FLA_Error FLASH_Obj_create_conf_to(FLA_Trans trans, FLA_Obj old, FLA_Obj *H);

/** Creates a copy of op(old), with the same blocks. */
FLA_Error FLASH_Obj_create_copy_of(FLA_Trans trans, FLA_Obj old, FLA_Obj *H);

/** Creates an uninitialised hierarchical matrix with the shape of op(F). */
FLA_Error FLASH_Obj_create_hier_conf_to_flat(FLA_Trans trans, FLA_Obj F, dim_t depth,
                                             const dim_t *b, FLA_Obj *H);
FLA_Error FLASH_Obj_create_hier_conf_to_flat_ext(FLA_Trans trans, FLA_Obj F, dim_t depth,
                                                 const dim_t *b_m, const dim_t *b_n, FLA_Obj *H);

/** Creates a hierarchical copy of F. */
FLA_Error FLASH_Obj_create_hier_copy_of_flat(FLA_Obj F, dim_t depth, const dim_t *b, FLA_Obj *H);
FLA_Error FLASH_Obj_create_hier_copy_of_flat_ext(FLA_Obj F, dim_t depth, const dim_t *b_m,
                                                 const dim_t *b_n, FLA_Obj *H);

/** Creates an uninitialised flat matrix with the shape of op(H). */
FLA_Error FLASH_Obj_create_flat_conf_to_hier(FLA_Trans trans, FLA_Obj H, FLA_Obj *F);

/** Creates a flat copy of H. */
FLA_Error FLASH_Obj_create_flat_copy_of_hier(FLA_Obj H, FLA_Obj *F);

/** Frees a matrix, and passes its buffer to `free`, **even a buffer that was attached**. */
void FLASH_Obj_free(FLA_Obj *H);

/** Frees a matrix, but leaves its buffer to you. */
void FLASH_Obj_free_without_buffer(FLA_Obj *H);

/** Copies F into H, or into its top left if H is larger. */
FLA_Error FLASH_Obj_hierarchify(FLA_Obj F, FLA_Obj H);

/** Copies H into F, or only its top left if H is larger. */
FLA_Error FLASH_Obj_flatten(FLA_Obj H, FLA_Obj F);

/** Copies all of F to or from the part of H that starts at element (i, j). */
FLA_Error FLASH_Copy_flat_to_hier(FLA_Obj F, dim_t i, dim_t j, FLA_Obj H);
FLA_Error FLASH_Copy_hier_to_flat(dim_t i, dim_t j, FLA_Obj H, FLA_Obj F);

/** Copies an m by n array to or from the part of H that starts at element (i, j). */
FLA_Error FLASH_Copy_buffer_to_hier(dim_t m, dim_t n, void *buffer, dim_t rs, dim_t cs, dim_t i,
                                    dim_t j, FLA_Obj H);
FLA_Error FLASH_Copy_hier_to_buffer(dim_t i, dim_t j, FLA_Obj H, dim_t m, dim_t n, void *buffer,
                                    dim_t rs, dim_t cs);

/** Returns the datatype of H's numbers. */
FLA_Datatype FLASH_Obj_datatype(FLA_Obj H);

/** Returns the number of levels of blocks. */
dim_t FLASH_Obj_depth(FLA_Obj H);

/** Returns a size or an offset in numbers, where FLA_Obj_length() and its kin count blocks. */
dim_t FLASH_Obj_scalar_length(FLA_Obj H);
dim_t FLASH_Obj_scalar_width(FLA_Obj H);
dim_t FLASH_Obj_scalar_min_dim(FLA_Obj H);
dim_t FLASH_Obj_scalar_max_dim(FLA_Obj H);
dim_t FLASH_Obj_scalar_row_offset(FLA_Obj H);
dim_t FLASH_Obj_scalar_col_offset(FLA_Obj H);
dim_t FLASH_Obj_base_scalar_length(FLA_Obj H);
dim_t FLASH_Obj_base_scalar_width(FLA_Obj H);

/**
 * Returns the array under the whole matrix that H is a view of, or the memory of its blocks. It
 * waits as FLA_Obj_base_buffer() does.
 */
void *FLASH_Obj_extract_buffer(FLA_Obj H);

/** Writes the block sizes of each level, as they were given at creation, and returns the depth. */
dim_t FLASH_Obj_blocksizes(FLA_Obj H, dim_t *b_m, dim_t *b_n);

#endif
