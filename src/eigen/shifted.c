#include "eigen/shifted.h"

#include "base/rounding.h"

/* The entries of one row that are still to be read. */
typedef struct Cursor {
    const Operator *M;
    dim_t next, end;
} Cursor;

static Cursor cursor_at(const Operator *M, dim_t i)
{
    const Sparse *matrix = M->given.matrix;

    return matrix ? (Cursor){M, matrix->starts[i], matrix->starts[i + 1]} : (Cursor){M, 0, 0};
}

static dim_t next_column(const Cursor *cursor)
{
    return cursor->next < cursor->end ? sparse_columns(cursor->M->given.matrix)[cursor->next]
                                      : ULONG_MAX;
}

static Scalar take(Cursor *cursor, dim_t j)
{
    if (next_column(cursor) != j)
        return zero;
    return scalar_times(cursor->M->scale, sparse_value(cursor->M->given.matrix, cursor->next++));
}

dim_t shifted_row(Shifted M, dim_t i, RowEntry row[])
{
    Cursor a = cursor_at(M.A, i);
    Cursor b = cursor_at(M.B, i);
    dim_t count = 0;

    for (dim_t j = 0; (j = min_dim(next_column(&a), next_column(&b))) < i;)
        row[count++] = (RowEntry){j, scalar_sum(take(&a, j), scalar_times(-M.shift, take(&b, j)))};

    const double aii = take(&a, i).real;
    const double bii = M.B->given.matrix ? take(&b, i).real : 1;
    const double value = M.margin != 0 && aii == 0 ? 1 : aii - M.shift * bii - M.margin * aii;

    row[count++] = (RowEntry){i, real_scalar(value)};
    return count;
}
