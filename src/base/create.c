/* The public calls that create, attach and free objects. A flat object is the case of depth 0. */
#include "base/distribution.h"
#include "base/leaves.h"
#include "base/storage.h"
#include "base/task_guard.h"

typedef FLA_Obj Creator(Check *check, Tile layout, Blocking blocking);

/* What a new object takes from its model, besides the shape and the datatype. */
enum {
    SHAPE_ONLY = 0,
    NUMBERS = 1,
    BLOCKS = 2,
    FLATNESS = 4 /* the model must be flat */
};

static FLA_Error deliver(const Check *check, FLA_Obj created, FLA_Obj *out)
{
    if (!failed(check))
        *out = created;
    return check->error;
}

static FLA_Error create_new(const char *function, Creator *create, FLA_Datatype datatype, dim_t m,
                            dim_t n, dim_t rs, dim_t cs, Blocking blocking, const char *name,
                            FLA_Obj *A)
{
    Check check = check_call(function);

    check_datatype(&check, datatype);
    check_pointer(&check, name, A);

    const Tile layout = check_layout(&check, datatype, m, n, rs, cs);

    return deliver(&check, create(&check, layout, blocking), A);
}

FLA_Error FLA_Obj_create(FLA_Datatype datatype, dim_t m, dim_t n, dim_t rs, dim_t cs, FLA_Obj *A)
{
    return create_new(__func__, create_with_memory, datatype, m, n, rs, cs, no_blocks, "A", A);
}

FLA_Error FLA_Obj_create_without_buffer(FLA_Datatype datatype, dim_t m, dim_t n, FLA_Obj *A)
{
    return create_new(__func__, create_over, datatype, m, n, 0, 0, no_blocks, "A", A);
}

FLA_Error FLASH_Obj_create(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth, const dim_t *b,
                           FLA_Obj *H)
{
    return create_new(__func__, create_with_memory, datatype, m, n, 0, 0, (Blocking){depth, b, b},
                      "H", H);
}

FLA_Error FLASH_Obj_create_ext(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth,
                               const dim_t *b_m, const dim_t *b_n, FLA_Obj *H)
{
    return create_new(__func__, create_with_memory, datatype, m, n, 0, 0,
                      (Blocking){depth, b_m, b_n}, "H", H);
}

FLA_Error FLASH_Obj_create_without_buffer(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth,
                                          const dim_t *b, FLA_Obj *H)
{
    return create_new(__func__, create_over, datatype, m, n, 0, 0, (Blocking){depth, b, b}, "H", H);
}

FLA_Error FLASH_Obj_create_without_buffer_ext(FLA_Datatype datatype, dim_t m, dim_t n, dim_t depth,
                                              const dim_t *b_m, const dim_t *b_n, FLA_Obj *H)
{
    return create_new(__func__, create_over, datatype, m, n, 0, 0, (Blocking){depth, b_m, b_n}, "H",
                      H);
}

/* A flat result keeps a flat model's order of storage. */
static FLA_Error create_like(const char *function, FLA_Trans trans, const char *name, FLA_Obj model,
                             unsigned taken, Blocking blocking, const char *out_name, FLA_Obj *out)
{
    Check check = check_call(function);
    dim_t b_m[MAX_DEPTH];
    dim_t b_n[MAX_DEPTH];

    check_trans(&check, "trans", trans);
    check_pointer(&check, out_name, out);
    check_local(&check, name, model);
    if (taken & NUMBERS || (!failed(&check) && is_constant(model)))
        check_stored(&check, name, model);
    if (taken & FLATNESS)
        check_flat(&check, name, model);
    if (failed(&check))
        return check.error;
    model = applied(trans, model);
    if (taken & BLOCKS)
        blocking = (Blocking){FLASH_Obj_blocksizes(model, b_m, b_n), b_m, b_n};

    const FLA_Datatype type = model.base->datatype;
    const dim_t m = scalar_rows(model);
    const dim_t n = scalar_columns(model);
    const bool by_rows = is_leaf(model) && model.base->cs < model.base->rs;
    const Tile layout =
        by_rows ? tile_transposed(tile_packed(type, n, m, NULL)) : tile_packed(type, m, n, NULL);
    const FLA_Obj created = create_with_memory(&check, layout, blocking);

    if (!failed(&check) && taken & NUMBERS)
        copy_object(model, created);
    return deliver(&check, created, out);
}

FLA_Error FLA_Obj_create_conf_to(FLA_Trans trans, FLA_Obj old, FLA_Obj *A)
{
    return create_like(__func__, trans, "old", old, FLATNESS, no_blocks, "A", A);
}

FLA_Error FLA_Obj_create_copy_of(FLA_Trans trans, FLA_Obj old, FLA_Obj *A)
{
    return create_like(__func__, trans, "old", old, FLATNESS | NUMBERS, no_blocks, "A", A);
}

FLA_Error FLASH_Obj_create_conf_to(FLA_Trans trans, FLA_Obj old, FLA_Obj *H)
{
    return create_like(__func__, trans, "old", old, BLOCKS, no_blocks, "H", H);
}

FLA_Error FLASH_Obj_create_copy_of(FLA_Trans trans, FLA_Obj old, FLA_Obj *H)
{
    return create_like(__func__, trans, "old", old, BLOCKS | NUMBERS, no_blocks, "H", H);
}

FLA_Error FLASH_Obj_create_hier_conf_to_flat(FLA_Trans trans, FLA_Obj F, dim_t depth,
                                             const dim_t *b, FLA_Obj *H)
{
    return create_like(__func__, trans, "F", F, SHAPE_ONLY, (Blocking){depth, b, b}, "H", H);
}

FLA_Error FLASH_Obj_create_hier_conf_to_flat_ext(FLA_Trans trans, FLA_Obj F, dim_t depth,
                                                 const dim_t *b_m, const dim_t *b_n, FLA_Obj *H)
{
    return create_like(__func__, trans, "F", F, SHAPE_ONLY, (Blocking){depth, b_m, b_n}, "H", H);
}

FLA_Error FLASH_Obj_create_hier_copy_of_flat(FLA_Obj F, dim_t depth, const dim_t *b, FLA_Obj *H)
{
    return create_like(__func__, FLA_NO_TRANSPOSE, "F", F, NUMBERS, (Blocking){depth, b, b}, "H",
                       H);
}

FLA_Error FLASH_Obj_create_hier_copy_of_flat_ext(FLA_Obj F, dim_t depth, const dim_t *b_m,
                                                 const dim_t *b_n, FLA_Obj *H)
{
    return create_like(__func__, FLA_NO_TRANSPOSE, "F", F, NUMBERS, (Blocking){depth, b_m, b_n},
                       "H", H);
}

FLA_Error FLASH_Obj_create_flat_conf_to_hier(FLA_Trans trans, FLA_Obj H, FLA_Obj *F)
{
    return create_like(__func__, trans, "H", H, SHAPE_ONLY, no_blocks, "F", F);
}

FLA_Error FLASH_Obj_create_flat_copy_of_hier(FLA_Obj H, FLA_Obj *F)
{
    return create_like(__func__, FLA_NO_TRANSPOSE, "H", H, NUMBERS, no_blocks, "F", F);
}

static FLA_Error attach(const char *function, void *buffer, dim_t rs, dim_t cs, const char *name,
                        const FLA_Obj *A)
{
    Check check = check_call(function);
    const FLA_Obj whole = check_owner(&check, name, A);

    check_local(&check, name, whole);
    if (failed(&check))
        return check.error;

    const Tile array = check_array(&check, whole.base->datatype, scalar_rows(whole),
                                   scalar_columns(whole), buffer, rs, cs);

    if (!failed(&check))
        attach_array(whole, array, (Location){0});
    return check.error;
}

FLA_Error FLA_Obj_attach_buffer(void *buffer, dim_t rs, dim_t cs, FLA_Obj *A)
{
    return attach(__func__, buffer, rs, cs, "A", A);
}

FLA_Error FLASH_Obj_attach_buffer(void *buffer, dim_t rs, dim_t cs, FLA_Obj *H)
{
    return attach(__func__, buffer, rs, cs, "H", H);
}

FLA_Error FLA_Obj_create_buffer(dim_t rs, dim_t cs, FLA_Obj *A)
{
    Check check = check_call(__func__);
    const FLA_Obj whole = check_owner(&check, "A", A);

    check_flat(&check, "A", whole);
    if (failed(&check))
        return check.error;

    const Tile layout = check_layout(&check, whole.base->datatype, whole.m, whole.n, rs, cs);
    const FLA_Obj donor = create_with_memory(&check, layout, no_blocks);

    if (!failed(&check)) {
        attach_array(whole, stored_tile(donor), (Location){0});
        destroy(donor);
    }
    return check.error;
}

static void check_can_free_buffer(Check *check, const char *name, FLA_Obj whole)
{
    check_not_in_use(check, name, whole, true);
    if (!failed(check) && is_on_device(whole))
        refuse(check, FLA_WRONG_MEMORY,
               "%s is in device memory, which is the program's to free: use "
               "FLA_Obj_free_without_buffer",
               name);
}

FLA_Error FLA_Obj_free_buffer(FLA_Obj *A)
{
    Check check = check_call(__func__);
    const FLA_Obj whole = check_owner(&check, "A", A);

    check_flat(&check, "A", whole);
    check_can_free_buffer(&check, "A", whole);
    if (failed(&check))
        return check.error;
    end_residency(whole);
    free(whole.base->buffer);
    whole.base->buffer = NULL;
    return FLA_SUCCESS;
}

static FLA_Error release(const char *function, const char *name, FLA_Obj *A, bool with_buffer)
{
    Check check = check_call(function);
    const FLA_Obj whole = check_owner(&check, name, A);

    if (with_buffer)
        check_can_free_buffer(&check, name, whole);
    if (failed(&check))
        return check.error;
    end_residency(whole);

    const FLA_Obj emptied =
        is_distributed(whole) ? tombstone_for(distribution_of(whole)) : (FLA_Obj){0};
    void *memory = destroy(whole);

    if (with_buffer)
        free(memory);
    *A = emptied;
    return FLA_SUCCESS;
}

FLA_Error FLA_Obj_free(FLA_Obj *A)
{
    return release(__func__, "A", A, true);
}

FLA_Error FLA_Obj_free_without_buffer(FLA_Obj *A)
{
    return release(__func__, "A", A, false);
}

void FLASH_Obj_free(FLA_Obj *H)
{
    release(__func__, "H", H, true);
}

void FLASH_Obj_free_without_buffer(FLA_Obj *H)
{
    release(__func__, "H", H, false);
}
