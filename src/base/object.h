/* What lies behind an FLA_Obj, and the views that algorithms take of it. */
#ifndef TRIFLAME_BASE_OBJECT_H
#define TRIFLAME_BASE_OBJECT_H

#include <stdatomic.h>

#include "base/device_kind.h"
#include "base/tile.h"

/* Pairs of sizes are indexed by axis, so that rows and columns share their code. */
typedef enum Axis {
    ROWS,
    COLUMNS
} Axis;

/* What all the blocks of one hierarchical matrix share. */
typedef struct Hierarchy {
    struct FLA_Obj_struct *root;
    Tile storage;            /* all the numbers: the array, or the blocks end to end as a column */
    bool over_array;         /* whether storage has the matrix's shape */
    dim_t (*block_sizes)[2]; /* in numbers, at depth 1, 2, ... */
    struct Distribution *distribution; /* NULL unless it lies on many ranks; see distribution.h */
} Hierarchy;

/* The device that holds a matrix, and the program's queue of work on it. All zero on the host. */
typedef struct Location {
    const struct Backend *backend;
    int device;
    DeviceKind kind;
    void *queue;
} Location;

/* A flat matrix, or one node of a hierarchy. */
typedef struct FLA_Obj_struct {
    FLA_Datatype datatype;
    atomic_uint acquisitions; /* by the program, not yet released; only at the root */
    dim_t depth; /* the levels below; with none, the buffer holds numbers instead of FLA_Obj */
    dim_t m, n, rs, cs;
    void *buffer;
    size_t offset; /* in bytes, and only on a device, whose buffer may be a handle */
    Location location;
    Hierarchy *hierarchy;            /* NULL for a flat matrix */
    struct ResidentCopies *resident; /* only at the root of a resident object */
    bool was_attached_in_task;       /* by a program's own kernel; only at the root */
    bool is_counted;                 /* by the leak counter; only at the root */
    bool cuts_blocks; /* a node of a scalar partition, whose outer blocks are parts of others */
    dim_t origin[2];  /* in numbers, within the root */
    dim_t extent[2];  /* in numbers */
} Base;

/* The buffer of a constant: its value in every datatype. */
typedef struct Constant {
    dcomplex wide;
    scomplex narrow;
    int whole;
} Constant;

#define OBJECT_SEAL 0x7f1a3e0bU

/* Flags fold the cases of an operation. Views that users hold have none. */
enum {
    VIEW_TRANSPOSED = 1,
    VIEW_CONJUGATED = 2,
    VIEW_REVERSED = 4
};

static inline FLA_Obj view_of(Base *base)
{
    return (FLA_Obj){.m = base->m, .n = base->n, .base = base, .seal = OBJECT_SEAL};
}

/* Of the whole object that A is a view or a block of. */
static inline Base *root_of(FLA_Obj A)
{
    return A.base->hierarchy ? A.base->hierarchy->root : A.base;
}

static inline bool is_object(FLA_Obj A)
{
    return A.seal == OBJECT_SEAL && A.base != NULL;
}

static inline bool is_leaf(FLA_Obj A)
{
    return A.base->depth == 0;
}

/* The buffer that holds the numbers of a leaf, or of a whole hierarchy. */
static inline void *memory_of(FLA_Obj A)
{
    return is_leaf(A) ? A.base->buffer : A.base->hierarchy->storage.memory;
}

static inline bool is_constant(FLA_Obj A)
{
    return A.base->datatype == FLA_CONSTANT;
}

static inline bool is_on_device(FLA_Obj A)
{
    return A.base->location.backend != NULL;
}

static inline bool is_distributed(FLA_Obj A)
{
    return A.base->hierarchy && A.base->hierarchy->distribution;
}

/* Whether its buffer only names memory, so that an address made from it means nothing. */
static inline bool has_handle(FLA_Obj A)
{
    return A.base->location.kind == KIND_OPENCL;
}

static inline bool is_empty(FLA_Obj A)
{
    return A.m == 0 || A.n == 0;
}

static inline bool is_transposed(FLA_Obj A)
{
    return (A.flags & VIEW_TRANSPOSED) != 0;
}

static inline FLA_Obj transposed(FLA_Obj A)
{
    A.flags ^= VIEW_TRANSPOSED;
    return A;
}

static inline FLA_Obj conjugated(FLA_Obj A)
{
    A.flags ^= VIEW_CONJUGATED;
    return A;
}

static inline FLA_Obj adjoint(FLA_Obj A)
{
    return conjugated(transposed(A));
}

static inline bool is_reversed(FLA_Obj A)
{
    return (A.flags & VIEW_REVERSED) != 0;
}

/*
 * A with its rows and its columns in the opposite order, so that an upper triangle is a lower one.
 * An algorithm gets only such views, or none. Its kernels can then take the leaves as they are
 * stored, since reversing every matrix of an equation leaves it true.
 */
static inline FLA_Obj reversed(FLA_Obj A)
{
    A.flags ^= VIEW_REVERSED;
    return A;
}

/* The triangle of tile_of(A) that the leaf A shows as `uplo`. */
static inline FLA_Uplo tile_uplo(FLA_Uplo uplo, FLA_Obj A)
{
    return is_reversed(A) ? other_uplo(uplo) : uplo;
}

static inline bool transposes(FLA_Trans trans)
{
    return trans == FLA_TRANSPOSE || trans == FLA_CONJ_TRANSPOSE;
}

static inline bool conjugates(FLA_Trans trans)
{
    return trans == FLA_CONJ_TRANSPOSE || trans == FLA_CONJ_NO_TRANSPOSE;
}

/* op(A). */
static inline FLA_Obj applied(FLA_Trans trans, FLA_Obj A)
{
    A.flags ^=
        (transposes(trans) ? VIEW_TRANSPOSED : 0) | (conjugates(trans) ? VIEW_CONJUGATED : 0);
    return A;
}

/* The view as it is stored, whatever its flags. */
static inline FLA_Obj unflagged(FLA_Obj A)
{
    A.flags = 0;
    return A;
}

/* A public call takes a transposed or conjugated view A as trans_of(A) and unflagged(A). */
static inline FLA_Trans trans_of(FLA_Obj A)
{
    if (A.flags & VIEW_CONJUGATED)
        return is_transposed(A) ? FLA_CONJ_TRANSPOSE : FLA_CONJ_NO_TRANSPOSE;
    return is_transposed(A) ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE;
}

/* Rows and columns of blocks, or of numbers on a leaf. */
static inline dim_t rows(FLA_Obj A)
{
    return is_transposed(A) ? A.n : A.m;
}

static inline dim_t columns(FLA_Obj A)
{
    return is_transposed(A) ? A.m : A.n;
}

/* The m by n part that starts at (i, j), in the same units. */
static inline FLA_Obj part(FLA_Obj A, dim_t i, dim_t j, dim_t m, dim_t n)
{
    const bool swap = is_transposed(A);

    if (is_reversed(A)) {
        i = rows(A) - i - m;
        j = columns(A) - j - n;
    }
    A.offm += swap ? j : i;
    A.offn += swap ? i : j;
    A.m = swap ? n : m;
    A.n = swap ? m : n;
    return A;
}

/* One block of a hierarchical view, a level down. */
static inline FLA_Obj block_at(FLA_Obj A, dim_t i, dim_t j)
{
    const FLA_Obj at = part(A, i, j, 1, 1);
    const FLA_Obj *blocks = A.base->buffer;
    FLA_Obj block = blocks[at.offm * A.base->rs + at.offn * A.base->cs];

    block.flags = A.flags;
    return block;
}

static inline Axis stored_axis(FLA_Obj A, Axis axis)
{
    return is_transposed(A) == (axis == ROWS) ? COLUMNS : ROWS;
}

/* The numbers along one axis of a whole block, at some depth of A's hierarchy. */
static inline dim_t block_size_at(FLA_Obj A, dim_t depth, Axis axis)
{
    return depth == 0 ? 1 : A.base->hierarchy->block_sizes[depth - 1][stored_axis(A, axis)];
}

/* The numbers that the first block of A's base lacks, because a scalar partition has cut it. */
static inline dim_t cut_from_base(FLA_Obj A, Axis axis)
{
    if (!A.base->cuts_blocks)
        return 0;
    return A.base->origin[stored_axis(A, axis)] % block_size_at(A, A.base->depth, axis);
}

/* Where block k of A's base starts, in numbers. After the last block, that is the extent. */
static inline dim_t start_of_block(FLA_Obj A, Axis axis, dim_t k)
{
    const dim_t start =
        k == 0 ? 0 : k * block_size_at(A, A.base->depth, axis) - cut_from_base(A, axis);

    return min_dim(start, A.base->extent[stored_axis(A, axis)]);
}

static inline dim_t block_offset(FLA_Obj A, Axis axis)
{
    return stored_axis(A, axis) == ROWS ? A.offm : A.offn;
}

/* Where the view starts within its base, and how far it reaches, in numbers. */
static inline dim_t scalar_offset(FLA_Obj A, Axis axis)
{
    return start_of_block(A, axis, block_offset(A, axis));
}

/* Where the view starts in the root of its hierarchy, in numbers, along an axis of the storage. */
static inline dim_t root_offset(FLA_Obj A, Axis axis)
{
    A.flags = 0;
    return A.base->origin[axis] + scalar_offset(A, axis);
}

static inline dim_t scalar_extent(FLA_Obj A, Axis axis)
{
    const dim_t count = axis == ROWS ? rows(A) : columns(A);

    if (is_leaf(A))
        return count;
    return start_of_block(A, axis, block_offset(A, axis) + count) - scalar_offset(A, axis);
}

static inline dim_t scalar_rows(FLA_Obj A)
{
    return scalar_extent(A, ROWS);
}

static inline dim_t scalar_columns(FLA_Obj A)
{
    return scalar_extent(A, COLUMNS);
}

/* The numbers along one axis of a whole leaf. */
static inline dim_t leaf_size(FLA_Obj A, Axis axis)
{
    return is_leaf(A) ? scalar_extent(A, axis) : block_size_at(A, 1, axis);
}

/* The leaf that holds element (i, j). */
static inline FLA_Obj leaf_at(FLA_Obj A, dim_t i, dim_t j)
{
    if (is_leaf(A))
        return A;

    const dim_t height = block_size_at(A, A.base->depth, ROWS);
    const dim_t width = block_size_at(A, A.base->depth, COLUMNS);

    return leaf_at(block_at(A, i / height, j / width), i % height, j % width);
}

/* A vector of either orientation as a column. */
static inline FLA_Obj as_column(FLA_Obj x)
{
    return applied(scalar_columns(x) == 1 ? FLA_NO_TRANSPOSE : FLA_TRANSPOSE, x);
}

/* A, turned to lie as B does if both are vectors. */
static inline FLA_Obj aligned_with(FLA_Obj A, FLA_Obj B)
{
    const bool is_turned = scalar_rows(A) != scalar_rows(B) &&
                           scalar_rows(A) == scalar_columns(B) &&
                           scalar_columns(A) == scalar_rows(B);

    return is_turned && (scalar_rows(A) == 1 || scalar_columns(A) == 1) ? transposed(A) : A;
}

/* The numbers of a leaf as they are stored, whatever the view's flags. */
static inline Tile stored_tile(FLA_Obj A)
{
    const Base *base = A.base;
    const Tile whole = {base->buffer, base->offset, base->m,        base->n,
                        base->rs,     base->cs,     base->datatype, false};

    return tile_part(whole, A.offm, A.offn, A.m, A.n);
}

static inline Tile tile_with_flags(Tile tile, unsigned flags)
{
    tile = flags & VIEW_TRANSPOSED ? tile_transposed(tile) : tile;
    return flags & VIEW_CONJUGATED ? tile_conjugated(tile) : tile;
}

/* The numbers of a leaf as the view shows them, except that a tile is never reversed. */
static inline Tile tile_of(FLA_Obj A)
{
    return tile_with_flags(stored_tile(A), A.flags);
}

/* A flat object over a tile, for as long as the caller's base lives. */
static inline FLA_Obj object_over(Tile tile, Base *base)
{
    *base = (Base){.datatype = tile.type,
                   .m = tile.m,
                   .n = tile.n,
                   .rs = tile.rs,
                   .cs = tile.cs,
                   .buffer = tile.memory ? tile_address(tile) : NULL,
                   .extent = {tile.m, tile.n}};
    return view_of(base);
}

/* The same in any memory. A device's buffer may be a handle, so the offset stays apart. */
static inline FLA_Obj object_located(Location where, Tile tile, Base *base)
{
    const FLA_Obj A = object_over(tile, base);

    if (where.backend) {
        base->buffer = tile.memory;
        base->offset = tile.offset;
        base->location = where;
    }
    return A;
}

#endif
