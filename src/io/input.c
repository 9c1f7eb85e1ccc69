#include "io/input.h"

#include <errno.h>
#include <zlib.h>

enum {
    BUFFER_BYTES = 1 << 16
};

typedef struct Source {
    Check *check;
    gzFile file;
} Source;

/* Compressed data that is cut off ends like a plain file, so that the parser says what it lacks. */
static ssize_t read_source(void *cookie, char *bytes, size_t count)
{
    const Source *source = cookie;
    const int got = gzread(source->file, bytes, (unsigned)min_dim(count, INT_MAX));
    int trouble = Z_OK;

    if (got >= 0)
        return got;
    gzerror(source->file, &trouble);
    if (trouble == Z_ERRNO)
        refuse(source->check, FLA_FILE_ERROR, "cannot read: %m");
    else if (trouble == Z_MEM_ERROR)
        refuse(source->check, FLA_OUT_OF_MEMORY, "no memory to read it");
    else
        refuse(source->check, FLA_MALFORMED_FILE, "the gzip data is corrupt");
    return -1;
}

static int close_source(void *cookie)
{
    Source *source = cookie;

    if (gzclose_r(source->file) == Z_BUF_ERROR)
        refuse(source->check, FLA_MALFORMED_FILE, "the gzip data is cut off");
    free(source);
    return 0;
}

FILE *input_open(Check *check, const char *path)
{
    const cookie_io_functions_t calls = {.read = read_source, .close = close_source};
    gzFile file = gzopen(path, "rbe");
    Source *source = file ? malloc(sizeof *source) : NULL;
    FILE *input = source ? fopencookie(source, "r", calls) : NULL;

    if (!input) {
        refuse(check, errno == ENOMEM ? FLA_OUT_OF_MEMORY : FLA_FILE_ERROR, "cannot open: %m");
        gzclose_r(file);
        free(source);
        return NULL;
    }
    *source = (Source){check, file};
    gzbuffer(file, BUFFER_BYTES);
    return input;
}

void input_close(FILE *input)
{
    if (input)
        fclose(input);
}

Excerpt excerpt(const char *text)
{
    Excerpt shown;

    snprintf(shown.text, sizeof shown.text, "%.40s%s", text, strnlen(text, 41) > 40 ? "..." : "");
    for (char *c = shown.text; *c; c++) {
        if (*c < ' ' || *c > '~')
            *c = '?';
    }
    return shown;
}
