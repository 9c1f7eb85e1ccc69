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

/*
 * A symmetric file may give an entry on either side of the diagonal. One that gives both may mean
 * their sum, or may have been written out in full, so it is refused. `given` has a bit per element.
 */
static void check_one_sided(MarketParser *parser, Entry entry, unsigned char *given)
{
    const dim_t here = entry.i + entry.j * parser->m;
    const dim_t across = entry.j + entry.i * parser->m;

    if (here != across && (given[across / CHAR_BIT] >> (across % CHAR_BIT) & 1))
        market_refuse(parser, BOTH_SIDES_GIVEN, entry.j + 1, entry.i + 1, entry.i + 1, entry.j + 1);
    given[here / CHAR_BIT] |= (unsigned char)(1U << (here % CHAR_BIT));
}

static void read_entries(MarketParser *parser, Tile A)
{
    unsigned char *given = NULL;
    Entry entry;
    Entry mirror;

    if (!parser->is_array && parser->symmetry != GENERAL) {
        given = calloc(A.m * A.n / CHAR_BIT + 1, 1);
        if (!given)
            refuse(parser->check, FLA_OUT_OF_MEMORY, "no memory to keep track of the entries");
    }
    while (market_next(parser, &entry)) {
        if (given)
            check_one_sided(parser, entry, given);
        store(parser, entry, A);
        if (market_mirror(parser, entry, &mirror))
            store(parser, mirror, A);
    }
    free(given);
}

FileMatrix read_market(Check *check, FILE *input)
{
    MarketParser parser = market_begin(check, input);
    const FLA_Datatype type = parser.field == FIELD_COMPLEX ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE;
    const FLA_Obj A = create_zeros(check, type, parser.m, parser.n);

    if (!failed(check))
        read_entries(&parser, tile_of(A));
    free(parser.line);
    return (FileMatrix){A, FLA_FILE_MARKET};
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
