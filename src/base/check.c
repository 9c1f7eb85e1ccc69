#include "base/check.h"

#include <stdint.h>

#include "base/distribution.h"
#include "base/error.h"
#include "base/leaves.h"
#include "base/task_guard.h"

static _Thread_local FLA_Error last_refusal = FLA_SUCCESS;

FLA_Error swap_last_refusal(FLA_Error code)
{
    const FLA_Error last = last_refusal;

    last_refusal = code;
    return last;
}

FLA_Error refuse(Check *check, FLA_Error code, const char *format, ...)
{
    va_list arguments;

    if (failed(check))
        return check->error;
    va_start(arguments, format);
    check->error = last_refusal = report_with(code, check->function, format, arguments);
    va_end(arguments);
    return code;
}

const char *datatype_name(FLA_Datatype datatype)
{
    static const char *const names[] = {"FLA_FLOAT",          "FLA_DOUBLE", "FLA_COMPLEX",
                                        "FLA_DOUBLE_COMPLEX", "FLA_INT",    "FLA_CONSTANT"};

    return names[type_index(datatype)];
}

void check_datatype(Check *check, FLA_Datatype type)
{
    if (!is_floating(type) && type != FLA_INT)
        refuse(check, FLA_INVALID_DATATYPE,
               "datatype is %d, not FLA_FLOAT, FLA_DOUBLE, FLA_COMPLEX, FLA_DOUBLE_COMPLEX or "
               "FLA_INT",
               type);
}

void check_pointer(Check *check, const char *name, const void *pointer)
{
    if (!pointer)
        refuse(check, FLA_NULL_POINTER, "%s is NULL", name);
}

/* Far more than any memory, and far enough from overflow that offsets need no more care. */
static bool is_addressable(Tile tile)
{
    const double largest = (double)(PTRDIFF_MAX / 4);
    const double last =
        ((double)tile.m - 1) * (double)tile.rs + ((double)tile.n - 1) * (double)tile.cs;

    return (double)max_dim(tile.m, tile.n) < largest &&
           (tile_is_empty(tile) || last * (double)type_size(tile.type) < largest);
}

static bool has_distinct_elements(Tile tile)
{
    if (tile.m <= 1 || tile.n <= 1)
        return (tile.m <= 1 || tile.rs > 0) && (tile.n <= 1 || tile.cs > 0);
    return tile.rs > 0 && tile.cs > 0 &&
           (tile.cs > (tile.m - 1) * tile.rs || tile.rs > (tile.n - 1) * tile.cs);
}

Tile check_layout(Check *check, FLA_Datatype type, dim_t m, dim_t n, dim_t rs, dim_t cs)
{
    Tile tile = tile_packed(type, m, n, NULL);

    if (rs != 0 || cs != 0) {
        tile.rs = rs;
        tile.cs = cs;
    }
    if (!is_addressable(tile))
        refuse(check, FLA_SIZE_TOO_LARGE,
               "m = %lu by n = %lu, with strides %lu and %lu, is more than memory can hold", m, n,
               tile.rs, tile.cs);
    else if (!tile_is_empty(tile) && !has_distinct_elements(tile))
        refuse(check, FLA_INVALID_STRIDES,
               "rs = %lu and cs = %lu make the rows or columns of a %lu by %lu matrix overlap", rs,
               cs, m, n);

    /* A stride that is never taken may be anything, but programs pass it on to BLAS. */
    tile.rs = max_dim(tile.rs, 1);
    tile.cs = max_dim(tile.cs, n <= 1 && tile.rs == 1 ? max_dim(m, 1) : 1);
    return tile;
}

Tile check_array(Check *check, FLA_Datatype type, dim_t m, dim_t n, void *buffer, dim_t rs,
                 dim_t cs)
{
    Tile tile = check_layout(check, type, m, n, rs, cs);

    if (!tile_is_empty(tile))
        check_pointer(check, "buffer", buffer);
    tile.memory = buffer;
    return tile;
}

void check_object(Check *check, const char *name, FLA_Obj A)
{
    if (!is_object(A))
        refuse(check, FLA_UNINITIALIZED_OBJECT, "%s is uninitialised, or has been freed", name);
}

FLA_Obj check_owner(Check *check, const char *name, const FLA_Obj *A)
{
    check_pointer(check, name, A);
    if (!failed(check))
        check_object(check, name, *A);
    if (failed(check))
        return (FLA_Obj){0};

    const Hierarchy *hierarchy = A->base->hierarchy;

    if (is_constant(*A))
        refuse(check, FLA_OBJECT_IS_CONSTANT, "%s is a constant", name);
    else if (A->base->cuts_blocks)
        refuse(check, FLA_INVALID_ELEMTYPE,
               "%s is a part from FLASH_Part_create, not a whole matrix", name);
    else if (hierarchy && hierarchy->root != A->base)
        refuse(check, FLA_INVALID_ELEMTYPE, "%s is one block of a hierarchical matrix", name);
    check_not_in_use(check, name, view_of(A->base), false);
    explain_waits(check->function, "it frees or takes over an object that tasks use");
    if (!failed(check) && is_distributed(*A))
        cluster_of(*A)->await();
    if (!failed(check))
        await_object(view_of(A->base), TO_WRITE);
    return view_of(A->base);
}

void check_local(Check *check, const char *name, FLA_Obj A)
{
    check_object(check, name, A);
    if (!failed(check) && is_distributed(A))
        refuse(check, FLA_WRONG_MEMORY,
               "%s is distributed, and this call takes only local matrices", name);
}

static void check_has_buffer(Check *check, const char *name, FLA_Obj A)
{
    check_local(check, name, A);
    if (failed(check))
        return;
    if (is_constant(A))
        refuse(check, FLA_OBJECT_IS_CONSTANT, "%s is a constant, not a matrix", name);
    else if (!is_empty(A) && !memory_of(A))
        refuse(check, FLA_OBJECT_HAS_NO_BUFFER, "%s has no buffer attached", name);
}

void check_on_host(Check *check, const char *name, FLA_Obj A)
{
    if (!failed(check) && is_on_device(A))
        refuse(check, FLA_WRONG_MEMORY, "%s is in device memory, but must be on the host", name);
}

void check_stored(Check *check, const char *name, FLA_Obj A)
{
    check_has_buffer(check, name, A);
    check_on_host(check, name, A);
}

void check_matrix(Check *check, const char *name, FLA_Obj A)
{
    check_matrix_anywhere(check, name, A);
    check_on_host(check, name, A);
}

void check_matrix_anywhere(Check *check, const char *name, FLA_Obj A)
{
    check_has_buffer(check, name, A);
    if (!failed(check) && !is_floating(A.base->datatype))
        refuse(check, FLA_INVALID_DATATYPE, "%s is %s, not a floating-point datatype", name,
               datatype_name(A.base->datatype));
}

void examine_scalar(Check *check, const char *name, FLA_Obj alpha, FLA_Obj A)
{
    check_object(check, name, alpha);
    if (failed(check))
        return;
    if (!is_constant(alpha)) {
        check_stored(check, name, alpha);
        if (!can_scale(alpha, A))
            refuse(check, FLA_INCONSISTENT_DATATYPES, "%s is %s, but the matrices are %s", name,
                   datatype_name(alpha.base->datatype), datatype_name(A.base->datatype));
    }
    if (scalar_rows(alpha) != 1 || scalar_columns(alpha) != 1)
        refuse(check, FLA_OBJECT_NOT_SCALAR, "%s is %lu by %lu, not 1 by 1", name,
               scalar_rows(alpha), scalar_columns(alpha));
}

void check_flat(Check *check, const char *name, FLA_Obj A)
{
    if (!failed(check) && !is_leaf(A))
        refuse(check, FLA_INVALID_ELEMTYPE, "%s is hierarchical, of depth %lu, but must be flat",
               name, A.base->depth);
}

void check_same_datatype(Check *check, const char *a_name, FLA_Obj A, const char *b_name, FLA_Obj B)
{
    if (!failed(check) && A.base->datatype != B.base->datatype)
        refuse(check, FLA_INCONSISTENT_DATATYPES, "%s is %s, but %s is %s", a_name,
               datatype_name(A.base->datatype), b_name, datatype_name(B.base->datatype));
}

void check_same_memory(Check *check, const char *a_name, FLA_Obj A, const char *b_name, FLA_Obj B)
{
    if (failed(check))
        return;

    const Location *a = &A.base->location;
    const Location *b = &B.base->location;

    if (is_on_device(A) != is_on_device(B))
        refuse(check, FLA_WRONG_MEMORY, "%s is in device memory, but %s is on the host",
               is_on_device(A) ? a_name : b_name, is_on_device(A) ? b_name : a_name);
    else if (a->backend != b->backend)
        refuse(check, FLA_WRONG_MEMORY, "%s is in %s memory, but %s is in %s memory", a_name,
               kind_name(a->kind), b_name, kind_name(b->kind));
    else if (a->device != b->device && has_handle(A) && !is_empty(A) && !is_empty(B))
        refuse(check, FLA_WRONG_MEMORY, "the queues of %s and %s differ in device or context",
               a_name, b_name);
    else if (a->device != b->device && !is_empty(A) && !is_empty(B))
        refuse(check, FLA_WRONG_MEMORY, "%s is on device %d, but %s is on device %d", a_name,
               a->device, b_name, b->device);
}

static const char *axis_name(FLA_Obj A, Axis axis)
{
    return stored_axis(A, axis) == ROWS ? "rows" : "columns";
}

/* A message has the shapes that the user gave, whatever flags the views have gained since. */
static void check_extents(Check *check, const char *a_name, FLA_Obj A, Axis a_axis,
                          const char *b_name, FLA_Obj B, Axis b_axis)
{
    if (!failed(check) && scalar_extent(A, a_axis) != scalar_extent(B, b_axis))
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS,
               "%s is %lu by %lu and %s is %lu by %lu, but the %s of %s must match the %s of %s",
               a_name, scalar_rows(unflagged(A)), scalar_columns(unflagged(A)), b_name,
               scalar_rows(unflagged(B)), scalar_columns(unflagged(B)), axis_name(A, a_axis),
               a_name, axis_name(B, b_axis), b_name);
}

void check_same_shape(Check *check, const char *a_name, FLA_Obj A, const char *b_name, FLA_Obj B)
{
    check_extents(check, a_name, A, ROWS, b_name, B, ROWS);
    check_extents(check, a_name, A, COLUMNS, b_name, B, COLUMNS);
}

void check_fits(Check *check, Tile tile, dim_t i, dim_t j, const char *name, FLA_Obj A)
{
    const dim_t m = scalar_rows(A);
    const dim_t n = scalar_columns(A);

    if (i > m || tile.m > m - i || j > n || tile.n > n - j)
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS,
               "%lu by %lu elements from i = %lu, j = %lu do not fit in %s, which is %lu by %lu",
               tile.m, tile.n, i, j, name, m, n);
}

void check_square_blocks(Check *check, const char *name, FLA_Obj A)
{
    if (failed(check))
        return;

    dim_t extent = min_dim(scalar_rows(A), scalar_columns(A));

    for (dim_t depth = A.base->depth; depth > 0; depth--) {
        const dim_t height = block_size_at(A, depth, ROWS);
        const dim_t width = block_size_at(A, depth, COLUMNS);

        if (min_dim(height, extent) != min_dim(width, extent))
            refuse(check, FLA_NONCONFORMAL_BLOCKS, "blocks of %s are %lu by %lu, not square", name,
                   height, width);
        extent = min_dim(height, extent);
    }
}

void check_apart(Check *check, const char *a_name, FLA_Obj A, const char *b_name, FLA_Obj B)
{
    if (!failed(check) && objects_overlap(A, B))
        refuse(check, FLA_OBJECTS_OVERLAP, "%s and %s share elements", a_name, b_name);
}

void examine_square(Check *check, const char *name, FLA_Obj A)
{
    if (!failed(check) && scalar_rows(A) != scalar_columns(A))
        refuse(check, FLA_OBJECT_NOT_SQUARE, "%s is %lu by %lu, not square", name,
               scalar_rows(unflagged(A)), scalar_columns(unflagged(A)));
    if (!failed(check) && !is_leaf(A))
        examine_conformal(check, name, A, ROWS, name, A, COLUMNS);
}

void examine_conformal(Check *check, const char *a_name, FLA_Obj A, Axis a_axis, const char *b_name,
                       FLA_Obj B, Axis b_axis)
{
    check_extents(check, a_name, A, a_axis, b_name, B, b_axis);
    if (failed(check))
        return;
    if (A.base->depth != B.base->depth) {
        refuse(check, FLA_NONCONFORMAL_BLOCKS, "%s has depth %lu, but %s has depth %lu", a_name,
               A.base->depth, b_name, B.base->depth);
        return;
    }

    /* Sizes that both exceed what they divide make the same single block. */
    dim_t extent = scalar_extent(A, a_axis);

    for (dim_t depth = A.base->depth; depth > 0; depth--) {
        const dim_t a_size = min_dim(block_size_at(A, depth, a_axis), extent);
        const dim_t b_size = min_dim(block_size_at(B, depth, b_axis), extent);

        if (a_size != b_size)
            refuse(check, FLA_NONCONFORMAL_BLOCKS,
                   "blocks of %s have %lu %s, but blocks of %s have %lu %s", a_name, a_size,
                   axis_name(A, a_axis), b_name, b_size, axis_name(B, b_axis));
        extent = a_size;
    }
}
