#include "io/files.h"

#include <fenv.h>
#include <locale.h>
#include <strings.h>

#include "io/input.h"

/* What the calling thread had that would change how numbers are read and written. */
typedef struct Habits {
    locale_t locale;
    fenv_t arithmetic;
} Habits;

static Habits set_habits_aside(Check *check)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    Habits before = {.locale = plain ? uselocale(plain) : (locale_t)0};

    if (!plain)
        refuse(check, FLA_OUT_OF_MEMORY, "no memory for the C locale");
    fegetenv(&before.arithmetic);
    fesetenv(FE_DFL_ENV);
    return before;
}

static void resume_habits(const Habits *before)
{
    fesetenv(&before->arithmetic);
    if (before->locale)
        freelocale(uselocale(before->locale));
}

FLA_Error read_file(const char *path, Reader *reader, void *context)
{
    Check check = check_call(path);
    const Habits before = set_habits_aside(&check);
    FILE *input = input_open(&check, path);

    if (!failed(&check))
        reader(&check, input, context);
    input_close(input);
    resume_habits(&before);
    return check.error;
}

static void read_either_format(Check *check, FILE *input, void *array)
{
    *(Array *)array = starts_as_npy(input) ? read_npy(check, input) : read_market(check, input);
}

FLA_Error read_array(const char *path, Array *array)
{
    Array found = {0};
    const FLA_Error status = read_file(path, read_either_format, &found);

    if (status == FLA_SUCCESS)
        *array = found;
    else if (is_object(found.matrix))
        FLA_Obj_free(&found.matrix);
    return status;
}

/* Drops `suffix` from the first *length characters of a name, if they end in it. */
static bool strip(const char *name, size_t *length, const char *suffix)
{
    const size_t letters = strlen(suffix);
    const bool found =
        *length >= letters && strncasecmp(name + *length - letters, suffix, letters) == 0;

    *length -= found ? letters : 0;
    return found;
}

bool names_gzip(const char *path)
{
    return strip(path, &(size_t){strlen(path)}, ".gz");
}

FLA_Error destination_open(Destination *destination, const char *path)
{
    Check *check = &destination->check;
    const char *name = basename(path);
    size_t length = strlen(name);
    const bool compress = strip(name, &length, ".gz");

    *check = check_call(path);
    destination->write = write_market;
    if (strip(name, &length, ".npy"))
        destination->write = write_npy;
    else if (!strip(name, &length, ".mtx") && !strip(name, &length, ".mm") &&
             memchr(name, '.', length))
        refuse(check, FLA_INVALID_VALUE,
               "the extension names no format: use .mtx or .npy, and add .gz to compress");
    output_open(&destination->output, check, path, compress);
    return check->error;
}

FLA_Error destination_write(Destination *destination, Array array)
{
    const Habits before = set_habits_aside(&destination->check);

    destination->write(&destination->output, array);
    resume_habits(&before);
    output_finish(&destination->output);
    return destination->check.error;
}

FLA_Error FLA_Obj_read_file(const char *path, FLA_Obj *A)
{
    Check check = check_call(__func__);
    Array array = {0};

    check_pointer(&check, "path", path);
    check_pointer(&check, "A", A);
    if (failed(&check))
        return check.error;

    const FLA_Error status = read_array(path, &array);

    if (status == FLA_SUCCESS)
        *A = array.matrix;
    return status;
}

FLA_Error FLA_Obj_write_file(const char *path, FLA_Obj A)
{
    Check check = check_call(__func__);
    Destination destination;

    check_pointer(&check, "path", path);
    check_stored(&check, "A", A);
    if (failed(&check))
        return check.error;
    if (destination_open(&destination, path) == FLA_SUCCESS) {
        /* The path may be /dev/stdout, where what the program has printed should come first. */
        if (!destination.output.temporary[0])
            fflush(stdout);
        destination_write(&destination, (Array){A, false});
    }
    output_close(&destination.output);
    return destination.check.error;
}
