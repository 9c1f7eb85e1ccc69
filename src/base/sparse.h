/* What lies behind an FLA_Sparse: compressed rows, sorted, with no repeats and no zeros. */
#ifndef TRIFLAME_BASE_SPARSE_H
#define TRIFLAME_BASE_SPARSE_H

#include "base/check.h"
#include "base/sparse_layout.h"

#define FOR_EACH_ENTRY(k, A, i) for (dim_t k = (A)->starts[i]; k < (A)->starts[(i) + 1]; k++)

static inline Scalar value_in(FLA_Datatype type, const void *values, dim_t k)
{
    const float *narrow = values;
    const double *wide = values;

    if (!is_complex(type))
        return (Scalar){is_single(type) ? narrow[k] : wide[k], 0};
    return is_single(type) ? (Scalar){narrow[2 * k], narrow[2 * k + 1]}
                           : (Scalar){wide[2 * k], wide[2 * k + 1]};
}

/* The k-th stored value. */
static inline Scalar sparse_value(const Sparse *A, dim_t k)
{
    return value_in(A->datatype, sparse_values(A), k);
}

/* Element (i, j), stored or not. */
Scalar sparse_at(const Sparse *A, dim_t i, dim_t j);

/* The matrix as an operand, and back. */
Tile sparse_as_tile(const Sparse *A);

static inline const Sparse *sparse_in(Tile tile)
{
    return tile_address(tile);
}

void check_sparse_shape(Check *check, dim_t m, dim_t n);

/* Room for so many entries, with no rows yet. NULL if, and only if, the check has failed. */
Sparse *sparse_create(Check *check, FLA_Datatype datatype, dim_t m, dim_t n, dim_t entries);

typedef struct RowEntry {
    dim_t j;
    Scalar value;
} RowEntry;

/* Every row is set, in order. Its entries may repeat and have any order, which this changes. */
void sparse_set_row(Sparse *A, dim_t i, RowEntry entries[], dim_t count);

/* For making one from the program's own arrays. */
typedef struct Indices {
    const void *array;
    size_t size; /* of each: that of an int or a long */
} Indices;

/* Compressed rows as a user has them. */
typedef struct Compressed {
    FLA_Datatype datatype;
    dim_t m, n;
    Indices starts, columns;
    const void *values;
} Compressed;

/* All that can be checked without reading the arrays. */
void check_compressed(Check *check, const Compressed *given, const FLA_Sparse *A);

/* Checks the row starts, and the pointers to the entries. Returns how many of those there are. */
dim_t count_entries(Check *check, const Compressed *given);

/* *A := a copy in `datatype` of arrays on the host, after all those checks. */
FLA_Error sparse_from_compressed(Check *check, FLA_Datatype datatype, Compressed given,
                                 FLA_Sparse *A);

#endif
