/* Printing matrices, exactly as libflame does. */
#include <printf.h>

#include "base/check.h"
#include "base/elements.h"
#include "base/leaves.h"

/* How many numbers the format takes. A wrong one would have printf read what it was not given. */
static size_t check_format(Check *check, const char *format, FLA_Datatype type)
{
    const int expected = type == FLA_INT ? PA_INT : PA_DOUBLE;
    int kinds[2] = {expected, expected};

    check_pointer(check, "format", format);
    if (failed(check) || type == FLA_CONSTANT)
        return 0;

    const size_t count = parse_printf_format(format, 2, kinds);

    if (count > (is_complex(type) ? 2U : 1U) || kinds[0] != expected || kinds[1] != expected)
        refuse(check, FLA_INVALID_VALUE, "format is \"%s\", which does not print a %s", format,
               datatype_name(type));
    return count;
}

static void print_constant(FILE *file, const Constant *constant)
{
    const double x = constant->wide.real;

    fprintf(file, "int      = %d\nfloat    = %e\ndouble   = %e\n", constant->whole, x, x);
    fprintf(file, "scomplex = %e + %e\ndcomplex = %e + %e\n", x, 0.0, x, 0.0);
}

static Scalar element(FLA_Obj A, dim_t i, dim_t j)
{
    Number number;
    const Tile copy = tile_packed(A.base->datatype, 1, 1, &number);

    copy_object_to_tile(i, j, A, copy);
    return tile_get(copy, 0, 0);
}

static void print_rows(FILE *file, FLA_Obj A, const char *format, bool format_twice)
{
    for (dim_t i = 0; i < scalar_rows(A); i++) {
        for (dim_t j = 0; j < scalar_columns(A); j++) {
            const Scalar x = element(A, i, j);

            if (A.base->datatype == FLA_INT)
                fprintf(file, format, (int)x.real);
            else
                fprintf(file, format, x.real, x.imag);
            if (format_twice) {
                fputs(" + ", file);
                fprintf(file, format, x.imag);
                fputc(' ', file);
            }
            fputc(' ', file);
        }
        fputc('\n', file);
    }
}

/* Where the format takes one number, `shows_both` prints both parts of a complex one with it. */
static FLA_Error show(const char *function, bool shows_both, FILE *file, const char *header,
                      const char *name, FLA_Obj A, const char *format, const char *footer)
{
    Check check = check_call(function);

    check_pointer(&check, "file", file);
    check_pointer(&check, "header", header);
    check_pointer(&check, "footer", footer);
    if (!is_object(A) || !is_constant(A))
        check_stored(&check, name, A);
    if (failed(&check))
        return check.error;

    const FLA_Datatype type = A.base->datatype;
    const size_t numbers = check_format(&check, format, type);

    if (failed(&check))
        return check.error;
    await_object(A, TO_READ);
    fprintf(file, "%s\n", header);
    if (is_constant(A))
        print_constant(file, A.base->buffer);
    else
        print_rows(file, A, format, is_complex(type) && numbers < 2 && shows_both);
    if (fprintf(file, "%s\n", footer) < 0 || ferror(file))
        refuse(&check, FLA_FILE_ERROR, "cannot write to the file");
    return check.error;
}

FLA_Error FLA_Obj_show(const char *header, FLA_Obj A, const char *format, const char *footer)
{
    return show(__func__, true, stdout, header, "A", A, format, footer);
}

FLA_Error FLA_Obj_fshow(FILE *file, const char *header, FLA_Obj A, const char *format,
                        const char *footer)
{
    return show(__func__, true, file, header, "A", A, format, footer);
}

FLA_Error FLASH_Obj_show(const char *header, FLA_Obj H, const char *format, const char *footer)
{
    return show(__func__, is_object(H) && is_leaf(H), stdout, header, "H", H, format, footer);
}
