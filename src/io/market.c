/* Dense matrices from and to Matrix Market. */
#include "base/elements.h"
#include "base/leaves.h"
#include "io/formats.h"
#include "io/market_parser.h"

/* Repeated coordinates add up. An array's entries are assigned, which keeps the sign of a zero. */
static void store(const MarketParser *parser, Entry entry, Tile A)
{
    double *x = tile_address(tile_part(A, entry.i, entry.j, 1, 1));

    x[0] = parser->is_array ? entry.value.real : x[0] + entry.value.real;
    if (is_complex(A.type))
        x[1] = parser->is_array ? entry.value.imag : x[1] + entry.value.imag;
}

/* Moves an array's lower triangle from the start of A to its place. The last entry goes first. */
static void unpack(const MarketParser *parser, Tile A)
{
    dim_t k = parser->entries;

    for (dim_t j = A.n; j-- > 0;) {
        for (dim_t i = A.m; i-- > market_first_row(parser, j);) {
            k--;
            tile_put(A, i, j, tile_get(A, k % A.m, k / A.m));
        }
        if (parser->symmetry == SKEW_SYMMETRIC)
            tile_put(A, j, j, zero);
    }
}

static void complete_array(const MarketParser *parser, Tile A)
{
    const bool is_packed = market_is_packed(parser);

    if (is_packed)
        unpack(parser, A);
    for (dim_t j = 0; j < A.n && !failed(parser->check); j++) {
        for (dim_t i = j + 1; i < A.m; i++) {
            const Entry entry = {i, j, tile_get(A, i, j)};

            if (is_packed)
                store(parser, market_mirror(parser, entry), A);
            else
                market_check_mirror(parser, entry, tile_get(A, j, i));
        }
    }
}

static bool is_set(const unsigned char *bits, dim_t k)
{
    return bits[k / CHAR_BIT] >> (k % CHAR_BIT) & 1;
}

/* An entry may be given on either side of the diagonal, or on both. `given` has a bit for each. */
static void complete_coordinates(const MarketParser *parser, Tile A, const unsigned char *given)
{
    for (dim_t k = 0; k < A.m * A.n && !failed(parser->check); k++) {
        if (!given[k / CHAR_BIT])
            k |= CHAR_BIT - 1;
        if (!is_set(given, k) || k % A.m == k / A.m)
            continue;

        const Entry entry = {k % A.m, k / A.m, tile_get(A, k % A.m, k / A.m)};

        if (is_set(given, entry.j + entry.i * A.m))
            market_check_mirror(parser, entry, tile_get(A, entry.j, entry.i));
        else
            store(parser, market_mirror(parser, entry), A);
    }
}

static void read_entries(MarketParser *parser, Tile A)
{
    unsigned char *given = NULL;
    Entry entry;

    if (!parser->is_array && parser->symmetry != GENERAL) {
        given = calloc(A.m * A.n / CHAR_BIT + 1, 1);
        if (!given)
            refuse(parser->check, FLA_OUT_OF_MEMORY, "no memory to keep track of the entries");
    }
    while (market_next(parser, &entry)) {
        const dim_t k = entry.i + entry.j * A.m;

        if (given)
            given[k / CHAR_BIT] |= (unsigned char)(1U << (k % CHAR_BIT));
        store(parser, entry, A);
    }
    if (given)
        complete_coordinates(parser, A, given);
    else if (parser->symmetry != GENERAL && !failed(parser->check))
        complete_array(parser, A);
    free(given);
}

FLA_Obj read_market(Text *text)
{
    MarketParser parser = market_begin(text);
    const FLA_Obj A = create_zeros(text->check, market_datatype(&parser), parser.m, parser.n);

    if (!failed(text->check))
        read_entries(&parser, tile_of(A));
    return A;
}

static void write_number(Output *output, FLA_Datatype type, double x, char separator)
{
    char text[32] = "0";
    int length = 1;

    /* Half of a triangular matrix is zeros, and printf is slow. */
    if (x != 0 || signbit(x))
        length = snprintf(text, sizeof text, "%.*g",
                          is_single(type) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG, x);
    text[length] = separator;
    output_write(output, text, (size_t)length + 1);
}

static void write_entries(Output *output, Tile tile)
{
    for (dim_t j = 0; j < tile.n; j++) {
        for (dim_t i = 0; i < tile.m; i++) {
            const Scalar x = tile_get(tile, i, j);

            write_number(output, tile.type, x.real, is_complex(tile.type) ? ' ' : '\n');
            if (is_complex(tile.type))
                write_number(output, tile.type, x.imag, '\n');
        }
    }
}

void write_market(Output *output, FileMatrix array)
{
    const FLA_Obj A = array.matrix;
    const char *field = is_complex(A.base->datatype) ? "complex" : "real";

    output_printf(output, "%%%%MatrixMarket matrix array %s general\n%lu %lu\n",
                  A.base->datatype == FLA_INT ? "integer" : field, scalar_rows(A),
                  scalar_columns(A));
    for (Piece piece = {.whole = A}; next_piece(output->check, &piece);) {
        copy_object_to_tile(piece.i, piece.j, A, piece.tile);
        write_entries(output, piece.tile);
    }
}
