/* Sparse matrices from Matrix Market, which are never made dense. */
#include "io/formats.h"
#include "io/market_parser.h"

/* Moves a packed array's entries, which are in the file's order, to the lower triangle. */
static void unpack(const MarketParser *parser, Listing *listing)
{
    Entry *entries = listing->entries.items;
    dim_t j = 0;
    dim_t before = 0; /* how many entries the columns before j have */

    for (dim_t k = 0; k < listing->entries.count; k++) {
        const dim_t number = entries[k].i + entries[k].j * parser->m;

        for (; number - before >= parser->m - market_first_row(parser, j); j++)
            before += parser->m - market_first_row(parser, j);
        entries[k].i = market_first_row(parser, j) + number - before;
        entries[k].j = j;
    }
}

static bool has_both_triangles(const Listing *listing)
{
    const Entry *entries = listing->entries.items;
    bool has_lower = false;
    bool has_upper = false;

    for (dim_t k = 0; k < listing->entries.count; k++) {
        has_lower |= entries[k].i > entries[k].j;
        has_upper |= entries[k].i < entries[k].j;
    }
    return has_lower && has_upper;
}

/* Adds each entry's mirror image, unless the file gives that too. Then their sums must agree. */
static void complete(const MarketParser *parser, Listing *listing)
{
    Check *check = parser->check;
    const bool is_full_array = parser->is_array && !market_is_packed(parser);
    const bool may_clash = is_full_array || has_both_triangles(listing);
    Sparse *given = may_clash ? sparse_from_listing(check, listing, true) : NULL;
    Sparse *sums = may_clash ? sparse_from_listing(check, listing, false) : NULL;

    for (dim_t k = 0, count = listing->entries.count; k < count && !failed(check); k++) {
        const Entry entry = ((const Entry *)listing->entries.items)[k];
        const dim_t i = entry.i;
        const dim_t j = entry.j;

        if (i == j)
            continue;
        if (is_full_array || (may_clash && !is_zero(sparse_at(given, j, i))))
            market_check_mirror(parser, (Entry){i, j, sparse_at(sums, i, j)},
                                sparse_at(sums, j, i));
        else
            list_entry(check, listing, market_mirror(parser, entry));
    }
    free(sums);
    free(given);
}

Sparse *read_sparse_market(Text *text)
{
    Check *check = text->check;
    MarketParser parser = market_begin(text);
    Listing listing = {market_datatype(&parser), parser.m, parser.n,
                       .keeps_zeros = !parser.is_array && parser.symmetry != GENERAL};
    Entry entry;

    check_sparse_shape(check, parser.m, parser.n);
    while (market_next(&parser, &entry))
        list_entry(check, &listing, entry);
    if (!failed(check) && market_is_packed(&parser))
        unpack(&parser, &listing);
    if (!failed(check) && parser.symmetry != GENERAL)
        complete(&parser, &listing);

    Sparse *A = sparse_from_listing(check, &listing, false);

    free(listing.entries.items);
    return A;
}
