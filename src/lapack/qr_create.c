/* Creating the T, the hierarchies and the workspace that go with a QR or an LQ. */
#include "base/storage.h"
#include "lapack/householder.h"

static FLA_Error create_triangles(const char *function, FLA_Store storev, FLA_Obj A, FLA_Obj *T)
{
    Check check = check_call(function);

    check_object(&check, "A", A);
    check_flat(&check, "A", A);
    check_pointer(&check, "T", T);
    if (failed(&check))
        return check.error;
    check_datatype(&check, A.base->datatype);

    const dim_t k = reflector_count(A);
    const dim_t best = is_on_device(A) ? WIDEST_BLOCK_COLUMN
                                       : panel_width_on_cores(k, FLASH_Queue_get_num_threads());
    const Tile shape =
        tile_packed(A.base->datatype, min_dim(best, k), columns(vectors_in(storev, A)), NULL);
    const FLA_Obj created =
        (is_on_device(A) ? create_over : create_with_memory)(&check, shape, no_blocks);

    if (failed(&check))
        return check.error;
    if (!is_on_device(A))
        fill_object(everything, zero, created);
    *T = created;
    return FLA_SUCCESS;
}

FLA_Error FLA_QR_UT_create_T(FLA_Obj A, FLA_Obj *T)
{
    return create_triangles(__func__, FLA_COLUMNWISE, A, T);
}

FLA_Error FLA_LQ_UT_create_T(FLA_Obj A, FLA_Obj *T)
{
    return create_triangles(__func__, FLA_ROWWISE, A, T);
}

static FLA_Error create_hierarchies(const char *function, FLA_Obj F, Blocking blocking, FLA_Obj *A,
                                    FLA_Obj *T)
{
    Check check = check_call(function);

    check_matrix(&check, "F", F);
    check_flat(&check, "F", F);
    check_pointer(&check, "A", A);
    check_pointer(&check, "T", T);
    if (failed(&check))
        return check.error;

    const FLA_Datatype type = F.base->datatype;
    const dim_t k = reflector_count(F);
    const FLA_Obj copy = create_with_memory(&check, tile_packed(type, F.m, F.n, NULL), blocking);
    const FLA_Obj triangles = create_with_memory(&check, tile_packed(type, k, k, NULL), blocking);

    if (failed(&check)) {
        if (copy.base)
            free(destroy(copy));
        return check.error;
    }
    copy_object(F, copy);
    *A = copy;
    *T = triangles;
    return FLA_SUCCESS;
}

FLA_Error FLASH_QR_UT_create_hier_matrices(FLA_Obj F, dim_t depth, const dim_t *b, FLA_Obj *A,
                                           FLA_Obj *T)
{
    return create_hierarchies(__func__, F, (Blocking){depth, b, b}, A, T);
}

FLA_Error FLASH_LQ_UT_create_hier_matrices(FLA_Obj F, dim_t depth, const dim_t *b, FLA_Obj *A,
                                           FLA_Obj *T)
{
    return create_hierarchies(__func__, F, (Blocking){depth, b, b}, A, T);
}

static FLA_Error create_workspace(const char *function, Entry entry, FLA_Obj T, FLA_Obj B,
                                  FLA_Obj *W)
{
    Check check = check_call(function);
    dim_t b_m[MAX_DEPTH];
    dim_t b_n[MAX_DEPTH];

    check_object(&check, "T", T);
    check_object(&check, "B", B);
    check_pointer(&check, "W", W);
    if (entry == FLAT)
        check_flat(&check, "T", T);
    if (failed(&check))
        return check.error;
    check_datatype(&check, T.base->datatype);

    const dim_t height = scalar_rows(is_leaf(T) ? T : part(T, 0, 0, min_dim(T.m, 1), T.n));
    const dim_t width = max_dim(scalar_rows(B), scalar_columns(B));
    const Blocking blocking = {FLASH_Obj_blocksizes(T, b_m, b_n), b_m, b_n};
    const Tile shape = check_layout(&check, T.base->datatype, height, width, 0, 0);
    const FLA_Obj created = create_with_memory(&check, shape, blocking);

    if (!failed(&check))
        *W = created;
    return check.error;
}

FLA_Error FLA_Apply_Q_UT_create_workspace(FLA_Obj T, FLA_Obj B, FLA_Obj *W)
{
    return create_workspace(__func__, FLAT, T, B, W);
}

FLA_Error FLASH_Apply_Q_UT_create_workspace(FLA_Obj T, FLA_Obj B, FLA_Obj *W)
{
    return create_workspace(__func__, HIERARCHICAL, T, B, W);
}
