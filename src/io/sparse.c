/* Sparse matrices from files. */
#include "base/sparse.h"

#include "base/array.h"
#include "base/elements.h"
#include "base/memory.h"
#include "io/files.h"
#include "io/market_parser.h"

/* A matrix as a list of entries, in any order. */
typedef struct Listing {
    FLA_Datatype datatype;
    dim_t m, n;
    Array entries;
    bool keeps_zeros; /* for check_one_sided */
} Listing;

/* The list grows as it is read, since a size line may promise anything. */
static void append(Check *check, Listing *listing, Entry entry)
{
    if (!failed(check) && (listing->keeps_zeros || !is_zero(entry.value)) &&
        !ARRAY_APPEND(&listing->entries, entry))
        refuse(check, FLA_OUT_OF_MEMORY, "no memory for more than %lu entries",
               listing->entries.count);
}

/* A pattern counts the entries at each position, whatever their values. */
static Sparse *by_rows(Check *check, const Listing *listing, bool as_pattern)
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

/* As for a dense matrix, an entry and its mirror image may not both be given. */
static void check_one_sided(Check *check, const Listing *listing)
{
    Sparse *given = by_rows(check, listing, true);

    for (dim_t k = 0; k < listing->entries.count && !failed(check); k++) {
        const Entry entry = ((const Entry *)listing->entries.items)[k];

        if (entry.i != entry.j && !is_zero(sparse_at(given, entry.j, entry.i)))
            refuse(check, FLA_MALFORMED_FILE, BOTH_SIDES_GIVEN, entry.i + 1, entry.j + 1,
                   entry.j + 1, entry.i + 1);
    }
    free(given);
}

static void list_market(Check *check, FILE *input, Listing *listing)
{
    MarketParser parser = market_begin(check, input);
    bool has_lower = false;
    bool has_upper = false;
    Entry entry;

    *listing = (Listing){parser.field == FIELD_COMPLEX ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE, parser.m,
                         parser.n, .keeps_zeros = !parser.is_array && parser.symmetry != GENERAL};
    check_sparse_shape(check, parser.m, parser.n);
    while (market_next(&parser, &entry)) {
        has_lower |= entry.i > entry.j;
        has_upper |= entry.i < entry.j;
        append(check, listing, entry);
    }
    if (has_lower && has_upper && parser.symmetry != GENERAL)
        check_one_sided(check, listing);
    for (dim_t k = 0, given = listing->entries.count; k < given; k++) {
        if (market_mirror(&parser, ((const Entry *)listing->entries.items)[k], &entry))
            append(check, listing, entry);
    }
    free(parser.line);
}

static void list_npy(Check *check, FILE *input, Listing *listing)
{
    FLA_Obj dense = read_npy(check, input).matrix;

    if (!failed(check)) {
        const Tile A = tile_of(dense);

        *listing = (Listing){A.type, A.m, A.n, .keeps_zeros = false};
        check_sparse_shape(check, A.m, A.n);
        for (dim_t j = 0; j < A.n && !failed(check); j++) {
            for (dim_t i = 0; i < A.m; i++)
                append(check, listing, (Entry){i, j, tile_get(A, i, j)});
        }
    }
    if (is_object(dense))
        FLA_Obj_free(&dense);
}

static void read_sparse(Check *check, FILE *input, void *result)
{
    Listing listing = {0};

    (starts_as_npy(input) ? list_npy : list_market)(check, input, &listing);
    *(Sparse **)result = by_rows(check, &listing, false);
    free(listing.entries.items);
}

FLA_Error FLA_Sparse_read_file(const char *path, FLA_Sparse *A)
{
    Check check = check_call(__func__);
    Sparse *found = NULL;

    check_pointer(&check, "path", path);
    check_pointer(&check, "A", A);

    const FLA_Error status = failed(&check) ? check.error : read_file(path, read_sparse, &found);

    if (status == FLA_SUCCESS)
        *A = found;
    else
        free(found);
    return status;
}
