/* Writing a table with commas. */
#include "base/elements.h"
#include "base/leaves.h"
#include "io/formats.h"

enum {
    NUMBER_BYTES = 32
};

/*
 * Returns the length. Even single precision gets a double's digits, since a table is read as
 * doubles. A whole number gets ".0", so that no row or column looks like a numbering.
 */
static size_t format_number(char *text, double x, bool is_imaginary)
{
    /* Half of a triangular matrix is zeros, and printf is slow. */
    size_t length = x == 0 && !signbit(x) && !is_imaginary
                        ? (size_t)(stpcpy(text, "0") - text)
                        : (size_t)snprintf(text, NUMBER_BYTES, is_imaginary ? "%+.*g" : "%.*g",
                                           DBL_DECIMAL_DIG, x);

    if (strspn(text, "+-0123456789") == length)
        length = (size_t)(stpcpy(text + length, ".0") - text);
    if (is_imaginary)
        text[length++] = 'j';
    return length;
}

void write_csv(Output *output, FileMatrix array)
{
    const FLA_Obj by_rows = transposed(array.matrix);
    const dim_t width = scalar_columns(array.matrix);
    size_t line_length = 0;

    if (width == 0 || scalar_rows(array.matrix) == 0)
        refuse(output->check, FLA_INVALID_VALUE,
               "a table cannot hold a matrix with no entries: use .mtx or .npy");
    for (Piece piece = {.whole = by_rows}; next_piece(output->check, &piece);) {
        const Tile tile = piece.tile;

        copy_object_to_tile(piece.i, piece.j, by_rows, tile);
        for (dim_t k = 0; k < tile.m * tile.n; k++) {
            const Scalar x = tile_get(tile, k % tile.m, k / tile.m);
            char text[2 * NUMBER_BYTES];
            size_t length = format_number(text, x.real, false);

            if (is_complex(tile.type))
                length += format_number(text + length, x.imag, true);
            text[length++] = piece.i + k % tile.m + 1 == width ? '\n' : ',';
            output_write(output, text, length);
            line_length = text[length - 1] == '\n' ? 0 : line_length + length;
            if (line_length > LONGEST_LINE - sizeof text)
                refuse(output->check, FLA_INVALID_VALUE,
                       "a row would be too long to read back as a table: use .mtx or .npy");
        }
    }
}
