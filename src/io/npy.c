/* Dense matrices from and to NumPy's .npy. */
#include <stdint.h>

#include "base/leaves.h"
#include "io/formats.h"

/* A real number, or one part of a complex one, in each way that a file may store it. */
typedef union Stored {
    unsigned char bytes[sizeof(long double)];
    int8_t i1;
    int16_t i2;
    int32_t i4;
    int64_t i8;
    uint8_t u1;
    uint16_t u2;
    uint32_t u4;
    uint64_t u8;
    long double extended;
} Stored;

static double from_half(unsigned bits)
{
    const int exponent = (int)(bits >> 10 & 0x1f);
    const unsigned fraction = bits & 0x3ff;
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(0x400 + fraction, exponent - 25);

    if (exponent == 0x1f)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static double to_double(char kind, size_t size, const unsigned char *bytes)
{
    const bool is_signed = kind == 'i';
    Stored x = {{0}};

    memcpy(x.bytes, bytes, size);
    if (kind == 'f' || kind == 'c')
        return size == 2 ? from_half(x.u2) : (double)x.extended;
    switch (size) {
    case 1:
        return is_signed ? (double)x.i1 : (double)x.u1;
    case 2:
        return is_signed ? (double)x.i2 : (double)x.u2;
    case 4:
        return is_signed ? (double)x.i4 : (double)x.u4;
    default:
        return is_signed ? (double)x.i8 : (double)x.u8;
    }
}

static void reverse(unsigned char *bytes, size_t count)
{
    for (size_t k = 0; k < count / 2; k++) {
        const unsigned char first = bytes[k];

        bytes[k] = bytes[count - 1 - k];
        bytes[count - 1 - k] = first;
    }
}

static FLA_Datatype type_for(NpyHeader header)
{
    if (header.kind == 'c')
        return header.size == sizeof(scomplex) ? FLA_COMPLEX : FLA_DOUBLE_COMPLEX;
    return header.kind == 'f' && header.size == sizeof(float) ? FLA_FLOAT : FLA_DOUBLE;
}

/* Fills a packed tile, and returns how many elements the file had for it. */
static dim_t read_elements(FILE *input, NpyHeader header, Tile tile)
{
    const bool is_float = header.kind == 'f' || header.kind == 'c';
    const bool converts = !is_float || header.size != type_size(tile.type);
    const size_t parts = is_complex(tile.type) ? 2 : 1;
    const size_t size = header.size / parts;
    const dim_t wanted = tile.m * tile.n;
    unsigned char raw[1 << 13];
    dim_t done = 0;

    for (size_t got = 1; got > 0 && done < wanted; done += got) {
        unsigned char *place = (unsigned char *)tile.memory + done * type_size(tile.type);
        unsigned char *bytes = converts ? raw : place;
        const size_t room = converts ? sizeof raw / header.size : wanted;

        got = fread(bytes, header.size, min_dim(room, wanted - done), input);
        for (size_t k = 0; header.swapped && k < got * parts; k++)
            reverse(bytes + k * size, size);
        for (size_t k = 0; converts && k < got * parts; k++)
            ((double *)tile.memory)[done * parts + k] =
                to_double(header.kind, size, raw + k * size);
    }
    return done;
}

FLA_Obj read_npy_numbers(Check *check, FILE *input, NpyHeader header)
{
    if (is_text(header))
        refuse(
            check, FLA_MALFORMED_FILE,
            "the array's type is \"%c%zu\", which is text, not Boolean, integer, real or complex",
            header.kind, header.size);

    const FLA_Obj A = create_zeros(check, type_for(header), header.shape[0], header.shape[1]);
    const FLA_Obj as_stored = header.fortran_order ? A : transposed(A);
    const dim_t promised = header.shape[0] * header.shape[1];
    dim_t found = 0;

    for (Piece piece = {.whole = as_stored}; next_piece(check, &piece);) {
        const dim_t got = read_elements(input, header, piece.tile);

        found += got;
        if (got == piece.tile.m * piece.tile.n)
            copy_tile_to_object(piece.tile, piece.i, piece.j, as_stored);
        else
            refuse(check, FLA_MALFORMED_FILE,
                   "the file ends after %lu of the %lu entries that its header promises", found,
                   promised);
    }
    if (!failed(check) && getc(input) != EOF)
        refuse(check, FLA_MALFORMED_FILE,
               "the file goes on after the %lu entries that its header promises", promised);
    return A;
}

FileMatrix read_npy(Check *check, FILE *input)
{
    const NpyHeader header = read_npy_header(check, input);

    if (header.rank > 2)
        refuse(check, FLA_MALFORMED_FILE, "the array has %d dimensions, but a matrix has 2",
               header.rank);
    return (FileMatrix){read_npy_numbers(check, input, header),
                        header.rank == 1 ? FLA_FILE_NPY_1D : FLA_FILE_NPY};
}

void write_npy(Output *output, FileMatrix array)
{
    const FLA_Obj A = array.matrix;
    const FLA_Datatype type = A.base->datatype;
    const bool is_1d = array.format == FLA_FILE_NPY_1D;

    write_npy_header(output, (NpyHeader){.kind = "ffcci"[type_index(type)],
                                         .size = type_size(type),
                                         .fortran_order = !is_1d,
                                         .rank = is_1d ? 1 : 2,
                                         .shape = {scalar_rows(A), scalar_columns(A)}});
    for (Piece piece = {.whole = A}; next_piece(output->check, &piece);) {
        copy_object_to_tile(piece.i, piece.j, A, piece.tile);
        output_write(output, piece.tile.memory, tile_bytes(piece.tile));
    }
}
