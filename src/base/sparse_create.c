/* The public calls on sparse matrices. */
#include "base/leaves.h"
#include "base/memory.h"
#include "base/sparse.h"

static long index_at(Indices indices, dim_t k)
{
    return indices.size == sizeof(int) ? ((const int *)indices.array)[k]
                                       : ((const long *)indices.array)[k];
}

static void check_floating(Check *check, FLA_Datatype datatype)
{
    if (!is_floating(datatype))
        refuse(check, FLA_INVALID_DATATYPE,
               "datatype is %d, not FLA_FLOAT, FLA_DOUBLE, FLA_COMPLEX or FLA_DOUBLE_COMPLEX",
               datatype);
}

void check_compressed(Check *check, const Compressed *given, const FLA_Sparse *A)
{
    check_floating(check, given->datatype);
    check_pointer(check, "A", A);
    check_sparse_shape(check, given->m, given->n);
    check_pointer(check, "row_starts", given->starts.array);
}

dim_t count_entries(Check *check, const Compressed *given)
{
    if (!failed(check) && index_at(given->starts, 0) != 0)
        refuse(check, FLA_INVALID_VALUE, "row_starts[0] is %ld, but indices count from 0",
               index_at(given->starts, 0));
    for (dim_t i = 0; i < given->m && !failed(check); i++) {
        const long start = index_at(given->starts, i);
        const long end = index_at(given->starts, i + 1);

        if (end < start)
            refuse(check, FLA_INVALID_VALUE,
                   "row_starts[%lu] is %ld, less than the %ld that comes before it", i + 1, end,
                   start);
    }

    const dim_t entries = failed(check) ? 0 : (dim_t)index_at(given->starts, given->m);

    if (entries > 0) {
        check_pointer(check, "columns", given->columns.array);
        check_pointer(check, "values", given->values);
    }
    return entries;
}

static dim_t longest_row(const Compressed *given)
{
    dim_t longest = 0;

    for (dim_t i = 0; i < given->m; i++)
        longest =
            max_dim(longest, (dim_t)(index_at(given->starts, i + 1) - index_at(given->starts, i)));
    return longest;
}

static void copy_rows(Check *check, const Compressed *given, Tile values, RowEntry row[], Sparse *A)
{
    await_tile(values, TO_READ);
    for (dim_t i = 0; i < given->m; i++) {
        const dim_t start = (dim_t)index_at(given->starts, i);
        const dim_t end = (dim_t)index_at(given->starts, i + 1);

        for (dim_t k = start; k < end; k++) {
            const long j = index_at(given->columns, k);

            if (j < 0 || (dim_t)j >= given->n) {
                refuse(check, FLA_INVALID_VALUE,
                       "columns[%lu] is %ld, in row %lu, but the %lu columns count from 0", k, j, i,
                       given->n);
                return;
            }
            row[k - start] = (RowEntry){(dim_t)j, value_in(given->datatype, given->values, k)};
        }
        sparse_set_row(A, i, row, end - start);
    }
}

FLA_Error sparse_from_compressed(Check *check, FLA_Datatype datatype, Compressed given,
                                 FLA_Sparse *A)
{
    check_floating(check, datatype);
    check_compressed(check, &given, A);

    const dim_t entries = count_entries(check, &given);
    const dim_t longest = failed(check) ? 0 : longest_row(&given);
    Sparse *created = sparse_create(check, datatype, given.m, given.n, entries);
    RowEntry *row = allocate_zeros(check, (double)longest, sizeof *row, "the longest row");

    if (row && entries > 0)
        copy_rows(check, &given, tile_packed(given.datatype, entries, 1, (void *)given.values), row,
                  created);
    free(row);
    if (failed(check))
        free(created);
    else
        *A = created;
    return check->error;
}

FLA_Error FLA_Sparse_create_from_csr(FLA_Datatype datatype, dim_t m, dim_t n, const int *row_starts,
                                     const int *columns, const void *values, FLA_Sparse *A)
{
    Check check = check_call(__func__);

    return sparse_from_compressed(
        &check, datatype,
        (Compressed){datatype, m, n, {row_starts, sizeof(int)}, {columns, sizeof(int)}, values}, A);
}

FLA_Error FLA_Sparse_create_from_csr64(FLA_Datatype datatype, dim_t m, dim_t n,
                                       const long *row_starts, const long *columns,
                                       const void *values, FLA_Sparse *A)
{
    Check check = check_call(__func__);

    return sparse_from_compressed(
        &check, datatype,
        (Compressed){datatype, m, n, {row_starts, sizeof(long)}, {columns, sizeof(long)}, values},
        A);
}

FLA_Error FLA_Sparse_create_copy_of(FLA_Datatype datatype, FLA_Sparse old, FLA_Sparse *A)
{
    Check check = check_call(__func__);

    check_pointer(&check, "old", old);
    if (failed(&check))
        return check.error;
    return sparse_from_compressed(&check, datatype,
                                  (Compressed){old->datatype,
                                               old->m,
                                               old->n,
                                               {old->starts, sizeof(long)},
                                               {sparse_columns(old), sizeof(int)},
                                               sparse_values(old)},
                                  A);
}

void FLA_Sparse_free(FLA_Sparse *A)
{
    Check check = check_call(__func__);

    check_pointer(&check, "A", A);
    if (!failed(&check)) {
        free(*A);
        *A = NULL;
    }
}

static bool exists(const char *function, FLA_Sparse A)
{
    Check check = check_call(function);

    check_pointer(&check, "A", A);
    return !failed(&check);
}

FLA_Datatype FLA_Sparse_datatype(FLA_Sparse A)
{
    return exists(__func__, A) ? A->datatype : 0;
}

dim_t FLA_Sparse_length(FLA_Sparse A)
{
    return exists(__func__, A) ? A->m : 0;
}

dim_t FLA_Sparse_width(FLA_Sparse A)
{
    return exists(__func__, A) ? A->n : 0;
}

dim_t FLA_Sparse_nonzeros(FLA_Sparse A)
{
    return exists(__func__, A) ? A->starts[A->m] : 0;
}
