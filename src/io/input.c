#include "io/input.h"

#include <errno.h>
#include <fcntl.h>

#include "base/memory.h"

enum {
    BUFFER_BYTES = 1 << 16
};

Input input_open(Check *check, const char *path)
{
    Input input = {.check = check};

    if (failed(check))
        return input;

    /* Standard input cannot be opened again by name if it is a socket, or another user's pipe. */
    const int descriptor = strcmp(path, "/dev/stdin") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                           : open(path, O_RDONLY | O_CLOEXEC);

    input.file = descriptor < 0 ? NULL : gzdopen(descriptor, "r");
    if (input.file) {
        input.is_pipe = lseek(descriptor, 0, SEEK_CUR) < 0;
        gzbuffer(input.file, BUFFER_BYTES);
        return input;
    }
    refuse(check, errno == ENOMEM ? FLA_OUT_OF_MEMORY : FLA_FILE_ERROR, "cannot open: %m");
    if (descriptor >= 0)
        close(descriptor);
    return input;
}

void input_close(Input *input)
{
    gzclose_r(input->file);
    free(input->kept.items);
}

static size_t inflate_next(const Input *input, char *bytes, size_t count)
{
    const int got = gzread(input->file, bytes, (unsigned)min_dim(count, INT_MAX));
    int trouble = Z_OK;

    gzerror(input->file, &trouble);
    if (trouble == Z_BUF_ERROR)
        refuse(input->check, FLA_MALFORMED_FILE, "the gzip data is cut off");
    else if (trouble == Z_ERRNO)
        refuse(input->check, FLA_FILE_ERROR, "cannot read: %m");
    else if (trouble == Z_MEM_ERROR)
        refuse(input->check, FLA_OUT_OF_MEMORY, "no memory to read it");
    else if (got < 0)
        refuse(input->check, FLA_MALFORMED_FILE, "the gzip data is corrupt");
    return got < 0 ? 0 : (size_t)got;
}

static void keep_bytes(Input *input, const char *bytes, size_t count)
{
    Array *kept = &input->kept;

    if (kept->count + count > kept->capacity)
        check_memory(input->check, (double)kept->count, "an archive that comes through a pipe");
    if (!failed(input->check) && !array_append(kept, bytes, count, 1))
        refuse(input->check, FLA_OUT_OF_MEMORY, "no memory for what comes through the pipe");
    input->position = kept->count;
}

ssize_t input_read(Input *input, char *bytes, size_t count)
{
    size_t got = min_dim(count, input->kept.count - input->position);

    if (got > 0) {
        memcpy(bytes, (char *)input->kept.items + input->position, got);
        input->position += got;
    } else if (!failed(input->check)) {
        got = inflate_next(input, bytes, count);
        if (got > 0 && input->is_pipe && input->may_rewind)
            keep_bytes(input, bytes, got);
    }
    return failed(input->check) ? -1 : (ssize_t)got;
}

void input_rewind(Input *input)
{
    char rest[1 << 12];

    while (!failed(input->check) && !gzdirect(input->file) &&
           input_read(input, rest, sizeof rest) > 0)
        continue;
    input->position = 0;
    if (!failed(input->check) && !input->is_pipe && gzrewind(input->file) != 0)
        refuse(input->check, FLA_FILE_ERROR, "cannot read it again: %m");
}
