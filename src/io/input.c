/* A file being read, inflated if it is gzipped. */
#include <errno.h>
#include <fcntl.h>
#include <zlib.h>

#include "io/files.h"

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

    gzerror(source->file, &trouble);
    if (trouble == Z_BUF_ERROR && gztell(source->file) == 0) /* the parser would call it empty */
        refuse(source->check, FLA_MALFORMED_FILE, "the gzip data is cut off");
    if (got >= 0)
        return got;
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

/* Standard input cannot be opened again by name if it is a socket, or another user's pipe. */
static gzFile open_source(const char *path)
{
    const int descriptor = strcmp(path, "/dev/stdin") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                           : open(path, O_RDONLY | O_CLOEXEC);
    gzFile file = descriptor < 0 ? NULL : gzdopen(descriptor, "r");

    if (descriptor >= 0 && !file)
        close(descriptor);
    return file;
}

FILE *input_open(Check *check, const char *path)
{
    const cookie_io_functions_t calls = {.read = read_source, .close = close_source};
    gzFile file = open_source(path);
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

Excerpt excerpt(const char *text)
{
    Excerpt shown = {""};
    size_t length = 0;

    for (; *text && length < EXCERPT_LENGTH; text++) {
        const unsigned char c = (unsigned char)*text;

        length += (size_t)snprintf(shown.text + length, sizeof shown.text - length,
                                   c >= ' ' && c <= '~' ? "%c" : "\\x%02X", c);
    }
    if (*text)
        memcpy(shown.text + length, "...", sizeof "...");
    return shown;
}
