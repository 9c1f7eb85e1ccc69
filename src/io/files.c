/* The public calls that read and write files, and the choice of a format. */

#include <fenv.h>
#include <locale.h>

#include "io/excerpt.h"
#include "io/formats.h"
#include "io/market_parser.h"
#include "io/members.h"

/* The settings of the calling thread that affect how numbers are read and written. */
typedef struct NumberSettings {
    locale_t locale;
    fenv_t arithmetic;
} NumberSettings;

static NumberSettings use_default_settings(Check *check)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    NumberSettings before = {.locale = plain ? uselocale(plain) : (locale_t)0};

    if (!plain)
        refuse(check, FLA_OUT_OF_MEMORY, "no memory for the C locale");
    fegetenv(&before.arithmetic);
    fesetenv(FE_DFL_ENV);
    return before;
}

static void restore_settings(const NumberSettings *before)
{
    fesetenv(&before->arithmetic);
    if (before->locale)
        freelocale(uselocale(before->locale));
}

/* A reader leaves its matrix in the form that suits it, which may not be the one that is wanted. */
typedef struct Found {
    FileMatrix dense;
    Sparse *sparse;
} Found;

static void read_text(Check *check, FILE *input, const Request *request, Found *found)
{
    Text text = {check, .input = input};

    found->dense.format = FLA_FILE_MARKET;
    if (!next_line(&text))
        refuse(check, FLA_MALFORMED_FILE, "the file is empty");
    else if (!is_market_banner(text.line))
        found->dense = (FileMatrix){read_table(&text, request->table), FLA_FILE_CSV};
    else if (request->wants_sparse)
        found->sparse = read_sparse_market(&text);
    else
        found->dense.matrix = read_market(&text);
    text_free(&text);
}

/* Messages name the member too, since its lines are the ones that they count. */
static void read_chosen_member(Archive *archive, const Request *request, Found *found)
{
    Check *check = archive->input.check;
    const char *path = check->function;
    char subject[PATH_MAX + sizeof(Excerpt)];
    FILE *input = open_member(archive);

    if (!input)
        return;
    if (archive->name) {
        snprintf(subject, sizeof subject, "%s:%s", request->file,
                 printable_name(archive->name).text);
        check->function = subject;
    }
    if (ungetc(getc(input), input) == (unsigned char)NPY_MAGIC[0])
        found->dense = read_npy(check, input);
    else
        read_text(check, input, request, found);
    fclose(input);
    check->function = path;
}

static void read_whole_archive(Archive *archive, const Request *request, Found *found)
{
    Check *check = archive->input.check;
    const Listing listing = read_sparse_npz(archive);

    if (request->wants_sparse)
        found->sparse = sparse_from_listing(check, &listing, false);
    else
        found->dense = (FileMatrix){dense_from_listing(check, &listing), FLA_FILE_NPY};
    free(listing.entries.items);
}

/* On success `found` has the form that is wanted, and no other. Messages start with the path. */
static FLA_Error read_file(const char *path, bool wants_sparse, Found *found)
{
    Check check = check_call(path);
    const NumberSettings before = use_default_settings(&check);
    Request request = {.wants_sparse = wants_sparse};
    Archive archive;

    parse_path(&check, path, &request);
    archive_open(&archive, &check, request.file);
    if (choose_member(&archive, request.member))
        read_whole_archive(&archive, &request, found);
    else
        read_chosen_member(&archive, &request, found);
    archive_close(&archive);
    if (wants_sparse && !found->sparse && !failed(&check))
        found->sparse = sparse_from_dense(&check, found->dense.matrix);
    if ((wants_sparse || failed(&check)) && is_object(found->dense.matrix))
        FLA_Obj_free(&found->dense.matrix);
    if (failed(&check))
        free(found->sparse);
    restore_settings(&before);
    return check.error;
}

FLA_Error FLA_Sparse_read_file(const char *path, FLA_Sparse *A)
{
    Check check = check_call(__func__);
    Found found = {0};

    check_pointer(&check, "path", path);
    check_pointer(&check, "A", A);
    if (!failed(&check))
        keep(&check, read_file(path, true, &found));
    if (!failed(&check))
        *A = found.sparse;
    return check.error;
}

static FLA_Error read_dense(const char *function, const char *path, FLA_Obj *A,
                            FLA_File_format *format)
{
    Check check = check_call(function);
    Found found = {0};

    check_pointer(&check, "path", path);
    check_pointer(&check, "A", A);
    check_pointer(&check, "format", format);
    if (!failed(&check))
        keep(&check, read_file(path, false, &found));
    if (!failed(&check)) {
        *A = found.dense.matrix;
        *format = found.dense.format;
    }
    return check.error;
}

FLA_Error FLA_Obj_read_file(const char *path, FLA_Obj *A)
{
    return read_dense(__func__, path, A, &(FLA_File_format){0});
}

FLA_Error FLA_Obj_read_file_and_format(const char *path, FLA_Obj *A, FLA_File_format *format)
{
    return read_dense(__func__, path, A, format);
}

/* The check's subject is the path. */
static FLA_Error write_array(Check *check, bool compress, FileMatrix array)
{
    Output output;

    output_open(&output, check, check->function, compress);
    if (!failed(check)) {
        /* The path may be /dev/stdout, where what the program has printed should come first. */
        if (!output.temporary[0])
            fflush(stdout);

        const NumberSettings before = use_default_settings(check);

        if (array.format == FLA_FILE_MARKET)
            write_market(&output, array);
        else if (array.format == FLA_FILE_CSV)
            write_csv(&output, array);
        else
            write_npy(&output, array);
        restore_settings(&before);
    }
    output_close(&output);
    return check->error;
}

FLA_Error FLA_Obj_write_file(const char *path, FLA_Obj A)
{
    Check check = check_call(__func__);

    check_pointer(&check, "path", path);
    check_stored(&check, "A", A);
    if (failed(&check))
        return check.error;
    check = check_call(path);
    return write_array(&check, names_gzip(path), (FileMatrix){A, format_for_name(&check, path)});
}

FLA_Error FLA_Obj_write_file_as(const char *path, FLA_File_format format, FLA_Bool compress,
                                FLA_Obj A)
{
    Check check = check_call(__func__);

    check_pointer(&check, "path", path);
    check_stored(&check, "A", A);
    if (format < FLA_FILE_MARKET || format > FLA_FILE_CSV)
        refuse(&check, FLA_INVALID_VALUE,
               "format is %d, not FLA_FILE_MARKET, FLA_FILE_NPY, FLA_FILE_NPY_1D or FLA_FILE_CSV",
               format);
    if (!failed(&check) && format == FLA_FILE_NPY_1D && scalar_columns(A) != 1)
        refuse(&check, FLA_OBJECT_NOT_VECTOR, "A has %lu columns, but FLA_FILE_NPY_1D holds one",
               scalar_columns(A));
    if (failed(&check))
        return check.error;
    check = check_call(path);
    return write_array(&check, compress, (FileMatrix){A, format});
}
