#include "io/files.h"

#include <fenv.h>
#include <locale.h>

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

FLA_Error read_file(const char *path, Reader *reader, void *context)
{
    Check check = check_call(path);
    const NumberSettings before = use_default_settings(&check);
    FILE *input = input_open(&check, path);

    if (!failed(&check))
        reader(&check, input, context);
    if (input)
        fclose(input);
    restore_settings(&before);
    return check.error;
}

static void read_either_format(Check *check, FILE *input, void *array)
{
    *(FileMatrix *)array =
        starts_as_npy(input) ? read_npy(check, input) : read_market(check, input);
}

static FLA_Error read_dense(const char *function, const char *path, FLA_Obj *A,
                            FLA_File_format *format)
{
    Check check = check_call(function);
    FileMatrix found = {0};

    check_pointer(&check, "path", path);
    check_pointer(&check, "A", A);
    check_pointer(&check, "format", format);
    if (!failed(&check))
        keep(&check, read_file(path, read_either_format, &found));
    if (!failed(&check)) {
        *A = found.matrix;
        *format = found.format;
    } else if (is_object(found.matrix)) {
        FLA_Obj_free(&found.matrix);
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

        (array.format == FLA_FILE_MARKET ? write_market : write_npy)(&output, array);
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
    if (format < FLA_FILE_MARKET || format > FLA_FILE_NPY_1D)
        refuse(&check, FLA_INVALID_VALUE,
               "format is %d, not FLA_FILE_MARKET, FLA_FILE_NPY or FLA_FILE_NPY_1D", format);
    if (!failed(&check) && format == FLA_FILE_NPY_1D && scalar_columns(A) != 1)
        refuse(&check, FLA_OBJECT_NOT_VECTOR, "A has %lu columns, but FLA_FILE_NPY_1D holds one",
               scalar_columns(A));
    if (failed(&check))
        return check.error;
    check = check_call(path);
    return write_array(&check, compress, (FileMatrix){A, format});
}
