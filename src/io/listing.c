#include "io/listing.h"

#include "base/elements.h"
#include "base/memory.h"
#include "io/formats.h"

/* The array doubles. Whatever it is turned into takes at least as much memory again. */
void append_checked(Check *check, Array *array, const void *item, size_t size)
{
    if (array->count == array->capacity)
        check_memory(check, (double)array->count * (double)size, "reading more than %lu entries",
                     array->count);
    if (!failed(check) && !array_append(array, item, 1, size))
        refuse(check, FLA_OUT_OF_MEMORY, "no memory for more than %lu entries", array->count);
}

/* The list grows as it is read, since a header may promise anything. */
void list_entry(Check *check, Listing *listing, Entry entry)
{
    if (listing->keeps_zeros || !is_zero(entry.value))
        append_checked(check, &listing->entries, &entry, sizeof entry);
}

Sparse *sparse_from_listing(Check *check, const Listing *listing, bool as_pattern)
{
    const dim_t count = listing->entries.count;

    /* Together, since memory that is not yet written does not count against the next allocation. */
    if (!failed(check))
        check_memory(check,
                     2.0 * sizeof(dim_t) * ((double)listing->m + 1) +
                         2.0 * sizeof(RowEntry) * (double)count,
                     "a sparse matrix of %lu rows", listing->m);

    Sparse *A = sparse_create(check, listing->datatype, listing->m, listing->n, count);
    dim_t *ends = allocate_zeros(check, (double)listing->m + 1, sizeof *ends, "sorting the rows");
    RowEntry *sorted = allocate_zeros(check, (double)count, sizeof *sorted, "the entries");
    const Entry *entries = listing->entries.items;

    if (sorted) {
        for (dim_t k = 0; k < count; k++)
            ends[entries[k].i + 1]++;
        for (dim_t i = 0; i < listing->m; i++)
            ends[i + 1] += ends[i];
        for (dim_t k = 0; k < count; k++)
            sorted[ends[entries[k].i]++] =
                (RowEntry){entries[k].j, as_pattern ? one : entries[k].value};
        for (dim_t i = 0, start = 0; i < listing->m; start = ends[i++])
            sparse_set_row(A, i, sorted + start, ends[i] - start);
    }
    free(sorted);
    free(ends);
    return A;
}

FLA_Obj dense_from_listing(Check *check, const Listing *listing)
{
    const FLA_Obj A = create_zeros(check, listing->datatype, listing->m, listing->n);
    const Entry *entries = listing->entries.items;

    for (dim_t k = 0; k < listing->entries.count && !failed(check); k++) {
        const Entry entry = entries[k];

        tile_put(tile_of(A), entry.i, entry.j,
                 scalar_sum(tile_get(tile_of(A), entry.i, entry.j), entry.value));
    }
    return A;
}

Sparse *sparse_from_dense(Check *check, FLA_Obj A)
{
    const Tile tile = tile_of(A);
    Listing listing = {tile.type, tile.m, tile.n, .keeps_zeros = false};

    check_sparse_shape(check, tile.m, tile.n);
    for (dim_t j = 0; tile.m > 0 && j < tile.n && !failed(check); j++) {
        for (dim_t i = 0; i < tile.m; i++)
            list_entry(check, &listing, (Entry){i, j, tile_get(tile, i, j)});
    }

    Sparse *S = sparse_from_listing(check, &listing, false);

    free(listing.entries.items);
    return S;
}
