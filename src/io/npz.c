/* A sparse matrix from scipy.sparse.save_npz, which is an archive of .npy files. */
#include "base/elements.h"
#include "io/excerpt.h"
#include "io/formats.h"

typedef enum PartName {
    SHAPE,
    DATA,
    INDICES,
    INDPTR,
    ROW,
    COL,
    COORDS,
    OFFSETS,
    PARTS
} PartName;

static const char *const part_names[PARTS] = {"shape.npy",  "data.npy",   "indices.npy",
                                              "indptr.npy", "row.npy",    "col.npy",
                                              "coords.npy", "offsets.npy"};

/* An array of up to three dimensions, as one column in the order of the file. */
typedef struct Part {
    NpyHeader header;
    FLA_Obj column;
} Part;

typedef struct Npz {
    Check *check;
    char format[4];
    Part parts[PARTS];
    Listing listing;
    bool is_vector; /* SciPy stores it as a row, and it is read as a column */
    dim_t m, n;     /* as stored */
} Npz;

static void read_format(Npz *npz, FILE *input)
{
    const NpyHeader header = read_npy_header(npz->check, input);
    size_t length = 0;

    if (!is_text(header) || header.size != 3 || header.rank != 0)
        refuse(npz->check, FLA_MALFORMED_FILE,
               "format.npy does not name a sparse format: to read one array, add its name to the "
               "path, as in :data");
    /* Each character takes one byte or four. Reading to the end verifies the checksum. */
    for (int c = 0; !failed(npz->check) && (c = getc(input)) != EOF;) {
        if (c != 0 && length < 3)
            npz->format[length++] = (char)c;
    }
}

static void read_part(Check *check, FILE *input, Part *part)
{
    NpyHeader flat = read_npy_header(check, input);

    if (is_object(part->column))
        FLA_Obj_free(&part->column);
    part->header = flat;
    if (flat.rank > 3 || __builtin_mul_overflow(flat.shape[0], flat.shape[1], &flat.shape[0]) ||
        __builtin_mul_overflow(flat.shape[0], flat.shape[2], &flat.shape[0]))
        refuse(check, FLA_MALFORMED_FILE, "one of its arrays has an impossible shape");
    flat.shape[1] = 1;
    flat.fortran_order = true;
    part->column = read_npy_numbers(check, input, flat);
}

static void read_parts(Npz *npz, Archive *archive)
{
    while (next_member(archive) && archive->name) {
        FILE *input = open_member(archive);

        if (!input)
            return;
        if (strcmp(basename(archive->name), "format.npy") == 0)
            read_format(npz, input);
        for (int k = 0; k < PARTS; k++) {
            if (strcmp(basename(archive->name), part_names[k]) == 0)
                read_part(npz->check, input, &npz->parts[k]);
        }
        fclose(input);
    }
}

/* The lengths of a part, which must be there with so many dimensions. */
static const dim_t *shape_of(Npz *npz, PartName name, int rank)
{
    const Part *part = &npz->parts[name];

    if (!is_object(part->column))
        refuse(npz->check, FLA_MALFORMED_FILE, "the sparse matrix lacks its %s", part_names[name]);
    else if (part->header.rank != rank)
        refuse(npz->check, FLA_MALFORMED_FILE, "%s has %d dimensions, not %d", part_names[name],
               part->header.rank, rank);
    return part->header.shape;
}

static void check_length(Npz *npz, PartName name, dim_t length)
{
    if (shape_of(npz, name, 1)[0] != length)
        refuse(npz->check, FLA_MALFORMED_FILE, "%s has %lu entries, not %lu", part_names[name],
               npz->parts[name].header.shape[0], length);
}

/* Element [i, j, k] of a part, whose shape has been checked. */
static Scalar element(const Npz *npz, PartName name, dim_t i, dim_t j, dim_t k)
{
    const Part *part = &npz->parts[name];
    const dim_t *shape = part->header.shape;

    if (failed(npz->check) || !part->column.base)
        return zero;
    return tile_get(tile_of(part->column),
                    part->header.fortran_order ? i + shape[0] * (j + shape[1] * k)
                                               : k + shape[2] * (j + shape[1] * i),
                    0);
}

/* Element [i, j] of a part, which must be a whole number from `least` to `most`. */
static long whole(Npz *npz, PartName name, dim_t i, dim_t j, long least, long most)
{
    const double x = element(npz, name, i, j, 0).real;

    if (x != floor(x) || x < (double)least || x > (double)most)
        refuse(npz->check, FLA_MALFORMED_FILE, "%s holds %.17g where %ld to %ld would fit",
               part_names[name], x, least, most);
    return failed(npz->check) ? 0 : (long)x;
}

static dim_t index_below(Npz *npz, PartName name, dim_t i, dim_t j, dim_t limit)
{
    return (dim_t)whole(npz, name, i, j, 0, (long)limit - 1);
}

static void add(Npz *npz, dim_t i, dim_t j, Scalar value)
{
    list_entry(npz->check, &npz->listing,
               npz->is_vector ? (Entry){j, i, value} : (Entry){i, j, value});
}

/* CSR and CSC are the case of blocks that are 1 by 1. */
static void list_compressed(Npz *npz, bool by_columns, bool has_blocks)
{
    const dim_t *data = shape_of(npz, DATA, has_blocks ? 3 : 1);
    const dim_t height = data[1];
    const dim_t width = data[2];

    if (height == 0 || width == 0 || npz->m % height != 0 || npz->n % width != 0) {
        refuse(npz->check, FLA_MALFORMED_FILE, "its blocks do not divide the matrix");
        return;
    }

    const dim_t outer = by_columns ? npz->n : npz->m / height;
    const dim_t inner = by_columns ? npz->m : npz->n / width;

    check_length(npz, INDICES, data[0]);
    check_length(npz, INDPTR, outer + 1);
    for (dim_t p = 0, k = index_below(npz, INDPTR, 0, 0, 1); p < outer && !failed(npz->check);
         p++) {
        for (const dim_t end = (dim_t)whole(npz, INDPTR, p + 1, 0, (long)k, (long)data[0]); k < end;
             k++) {
            const dim_t q = index_below(npz, INDICES, k, 0, inner);

            for (dim_t e = 0; e < height * width; e++)
                add(npz, (by_columns ? q : p) * height + e / width,
                    (by_columns ? p : q) * width + e % width,
                    element(npz, DATA, k, e / width, e % width));
        }
    }
}

/* The indices are in two arrays, or in the rows of one. */
static void list_coordinates(Npz *npz)
{
    const dim_t count = shape_of(npz, DATA, 1)[0];
    const bool is_joined = is_object(npz->parts[COORDS].column);
    const dim_t last = npz->is_vector ? 0 : 1;

    if (!is_joined) {
        check_length(npz, ROW, count);
        check_length(npz, COL, count);
    } else if (shape_of(npz, COORDS, 2)[0] != last + 1 || shape_of(npz, COORDS, 2)[1] != count) {
        refuse(npz->check, FLA_MALFORMED_FILE, "coords.npy does not match data.npy");
    }
    for (dim_t k = 0; k < count && !failed(npz->check); k++) {
        const Scalar value = element(npz, DATA, k, 0, 0);

        if (is_joined)
            add(npz, npz->is_vector ? 0 : index_below(npz, COORDS, 0, k, npz->m),
                index_below(npz, COORDS, last, k, npz->n), value);
        else
            add(npz, index_below(npz, ROW, k, 0, npz->m), index_below(npz, COL, k, 0, npz->n),
                value);
    }
}

/* data[k, j] is in column j, and is padding if that puts it outside the matrix. */
static void list_diagonals(Npz *npz)
{
    const dim_t *data = shape_of(npz, DATA, 2);

    check_length(npz, OFFSETS, data[0]);
    for (dim_t k = 0; k < data[0] && !failed(npz->check); k++) {
        const long offset = whole(npz, OFFSETS, k, 0, INT_MIN, INT_MAX);

        for (long j = 0; j < (long)min_dim(data[1], npz->n); j++) {
            if (j >= offset && j - offset < (long)npz->m)
                add(npz, (dim_t)(j - offset), (dim_t)j, element(npz, DATA, k, (dim_t)j, 0));
        }
    }
}

static void take_shape(Npz *npz)
{
    const dim_t rank = shape_of(npz, SHAPE, 1)[0];
    const long most = 1000000000000000; /* which a double holds exactly */

    if (rank != 1 && rank != 2)
        refuse(npz->check, FLA_MALFORMED_FILE, "the array has %lu dimensions, but a matrix has 2",
               rank);
    npz->is_vector = rank == 1;
    npz->m = npz->is_vector ? 1 : (dim_t)whole(npz, SHAPE, 0, 0, 0, most);
    npz->n = (dim_t)whole(npz, SHAPE, rank - 1, 0, 0, most);
    npz->listing.m = npz->is_vector ? npz->n : npz->m;
    npz->listing.n = npz->is_vector ? 1 : npz->n;
    check_sparse_shape(npz->check, npz->m, npz->n);
}

Listing read_sparse_npz(Archive *archive)
{
    Npz npz = {archive->input.check, .listing.datatype = FLA_DOUBLE};
    const char *format = npz.format;

    read_parts(&npz, archive);
    take_shape(&npz);
    if (is_object(npz.parts[DATA].column))
        npz.listing.datatype = npz.parts[DATA].column.base->datatype;
    if (strcmp(format, "csr") == 0 || strcmp(format, "csc") == 0 || strcmp(format, "bsr") == 0)
        list_compressed(&npz, format[2] == 'c', format[0] == 'b');
    else if (strcmp(format, "coo") == 0)
        list_coordinates(&npz);
    else if (strcmp(format, "dia") == 0)
        list_diagonals(&npz);
    else
        refuse(npz.check, FLA_MALFORMED_FILE,
               "the sparse format is \"%s\", not csr, csc, coo, bsr or dia", excerpt(format).text);
    for (int k = 0; k < PARTS; k++) {
        if (is_object(npz.parts[k].column))
            FLA_Obj_free(&npz.parts[k].column);
    }
    return npz.listing;
}
