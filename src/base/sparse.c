#include "base/sparse.h"

#include "base/elements.h"
#include "base/memory.h"

enum {
    ALIGNMENT = 64,
    PAGE = 4096 /* as an operand, the memory is a matrix of columns this long */
};

static double rounded_up(double bytes, double unit)
{
    return ceil(bytes / unit) * unit;
}

void check_sparse_shape(Check *check, dim_t m, dim_t n)
{
    if (max_dim(m, n) > INT_MAX)
        refuse(check, FLA_SIZE_TOO_LARGE,
               "the matrix is %lu by %lu, but a sparse one has at most %d rows and columns", m, n,
               INT_MAX);
}

Sparse *sparse_create(Check *check, FLA_Datatype datatype, dim_t m, dim_t n, dim_t entries)
{
    const double values = rounded_up(sizeof(Sparse) + ((double)m + 1) * sizeof(dim_t), ALIGNMENT);
    const double columns = values + (double)entries * (double)type_size(datatype);
    const double bytes = rounded_up(columns + (double)entries * sizeof(unsigned), PAGE);
    Sparse *A = allocate_zeros(check, bytes, 1, "the sparse matrix");

    if (A) {
        prefer_huge_pages(A, (size_t)bytes);
        *A = (Sparse){datatype, m, n, (size_t)values, (size_t)columns, (size_t)bytes};
    }
    return A;
}

static int by_column(const void *a, const void *b)
{
    const dim_t left = ((const RowEntry *)a)->j;
    const dim_t right = ((const RowEntry *)b)->j;

    return (left > right) - (left < right);
}

static bool is_sorted(const RowEntry entries[], dim_t count)
{
    for (dim_t k = 1; k < count; k++) {
        if (entries[k - 1].j > entries[k].j)
            return false;
    }
    return true;
}

void sparse_set_row(Sparse *A, dim_t i, RowEntry entries[], dim_t count)
{
    unsigned *columns = (unsigned *)sparse_columns(A);
    const Tile values = tile_packed(A->datatype, A->starts[i] + count, 1, (void *)sparse_values(A));
    dim_t end = A->starts[i];

    if (!is_sorted(entries, count))
        qsort(entries, count, sizeof *entries, by_column);
    for (dim_t k = 0; k < count; k++) {
        Scalar sum = entries[k].value;

        while (k + 1 < count && entries[k + 1].j == entries[k].j)
            sum = scalar_sum(sum, entries[++k].value);
        tile_put(values, end, 0, sum);
        columns[end] = (unsigned)entries[k].j;
        end += !is_zero(sparse_value(A, end));
    }
    A->starts[i + 1] = end;
}

Scalar sparse_at(const Sparse *A, dim_t i, dim_t j)
{
    const unsigned *columns = sparse_columns(A);
    dim_t low = A->starts[i];
    dim_t high = A->starts[i + 1];

    while (low < high) {
        const dim_t middle = low + (high - low) / 2;

        if (columns[middle] == j)
            return sparse_value(A, middle);
        if (columns[middle] < j)
            low = middle + 1;
        else
            high = middle;
    }
    return zero;
}

Tile sparse_as_tile(const Sparse *A)
{
    return tile_packed(FLA_INT, PAGE / sizeof(int), A->bytes / PAGE, (void *)A);
}
