/* A tile is a strided rectangle of numbers in one memory: what a kernel sees of an object. */
#ifndef TRIFLAME_BASE_TILE_H
#define TRIFLAME_BASE_TILE_H

#include <limits.h>

#include "base/scalar.h"

typedef struct Tile {
    void *memory;  /* a pointer on the host; on a device, whatever its back end allocated */
    size_t offset; /* in bytes */
    dim_t m, n, rs, cs;
    FLA_Datatype type;
    bool conj; /* the tile stands for the conjugate of what is stored; never set on a real one */
} Tile;

/* The elements (i, j) with lowest <= i - j <= highest: a triangle, the diagonal, or everything. */
typedef struct Band {
    long lowest, highest;
} Band;

#define BAND_EDGE (LONG_MAX / 2)

static const Band everything = {-BAND_EDGE, BAND_EDGE};
static const Band main_diagonal = {0, 0};

static inline FLA_Uplo other_uplo(FLA_Uplo uplo)
{
    return uplo == FLA_LOWER_TRIANGULAR ? FLA_UPPER_TRIANGULAR : FLA_LOWER_TRIANGULAR;
}

/* The stored elements of a triangular matrix. */
static inline Band triangle(FLA_Uplo uplo, FLA_Diag diag)
{
    const long first = diag == FLA_NONUNIT_DIAG ? 0 : 1;
    const Band lower = {first, BAND_EDGE};
    const Band upper = {-BAND_EDGE, -first};

    return uplo == FLA_LOWER_TRIANGULAR ? lower : upper;
}

static inline Band band_transposed(Band band)
{
    const Band transposed = {-band.highest, -band.lowest};

    return transposed;
}

/* The same elements, as seen by a tile that starts at (i, j). */
static inline Band band_from(Band band, dim_t i, dim_t j)
{
    band.lowest -= (long)i - (long)j;
    band.highest -= (long)i - (long)j;
    return band;
}

/* A column-major tile with no gaps. */
static inline Tile tile_packed(FLA_Datatype type, dim_t m, dim_t n, void *memory)
{
    const Tile tile = {memory, 0, m, n, 1, max_dim(m, 1), type, false};

    return tile;
}

static inline Tile tile_transposed(Tile tile)
{
    Tile transposed = tile;

    transposed.m = tile.n;
    transposed.n = tile.m;
    transposed.rs = tile.cs;
    transposed.cs = tile.rs;
    return transposed;
}

static inline Tile tile_conjugated(Tile tile)
{
    tile.conj = is_complex(tile.type) && !tile.conj;
    return tile;
}

/* For a copy that has no code for integers: a float is as wide, and moving it keeps its bits. */
static inline Tile tile_without_integers(Tile tile)
{
    tile.type = tile.type == FLA_INT ? FLA_FLOAT : tile.type;
    return tile;
}

/* The m by n part that starts at (i, j). */
static inline Tile tile_part(Tile tile, dim_t i, dim_t j, dim_t m, dim_t n)
{
    tile.offset += (i * tile.rs + j * tile.cs) * type_size(tile.type);
    tile.m = m;
    tile.n = n;
    return tile;
}

/* One part of each number of a complex tile, as a real tile. The first takes a real one too. */
static inline Tile real_parts(Tile A)
{
    const dim_t parts = is_complex(A.type) ? 2 : 1;
    const Tile real = {A.memory,     A.offset,          A.m,  A.n, parts * A.rs,
                       parts * A.cs, real_type(A.type), false};

    return real;
}

static inline Tile imaginary_parts(Tile A)
{
    Tile imaginary = real_parts(A);

    imaginary.offset += type_size(imaginary.type);
    return imaginary;
}

/* For memories that are addressed by pointers. */
static inline void *tile_address(Tile tile)
{
    return (char *)tile.memory + tile.offset;
}

static inline bool tile_is_empty(Tile tile)
{
    return tile.m == 0 || tile.n == 0;
}

/* The size of the elements, without the gaps. */
static inline size_t tile_bytes(Tile tile)
{
    return tile.m * tile.n * type_size(tile.type);
}

/* From the first byte of a tile that is not empty to its last. */
static inline size_t tile_span(Tile tile)
{
    return ((tile.m - 1) * tile.rs + (tile.n - 1) * tile.cs + 1) * type_size(tile.type);
}

/* Whether a walk down the columns jumps further than one along the rows. */
static inline bool tile_runs_by_rows(Tile tile)
{
    return tile.n > 1 && (tile.m == 1 || tile.cs < tile.rs);
}

/* A tile with no gaps that has the same shape, and runs the same way, so that copies are quick. */
static inline Tile tile_packed_like(Tile tile, void *memory)
{
    const bool by_rows = tile_runs_by_rows(tile) && tile.m > 1;

    return by_rows ? tile_transposed(tile_packed(tile.type, tile.n, tile.m, memory))
                   : tile_packed(tile.type, tile.m, tile.n, memory);
}

static inline bool tiles_are_same(Tile a, Tile b)
{
    return tile_address(a) == tile_address(b) && a.m == b.m && a.n == b.n && a.rs == b.rs &&
           a.cs == b.cs && a.type == b.type;
}

#endif
