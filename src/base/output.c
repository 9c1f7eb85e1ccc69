#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/services.h"

enum {
    MAX_LINKS = 40,
    MAX_ATTEMPTS = 1000,
    BUFFER_BYTES = 1 << 16
};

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

FLA_File_format format_for_name(Check *check, const char *path)
{
    const char *name = basename(path);
    size_t length = strlen(name);

    strip(name, &length, ".gz");
    if (strip(name, &length, ".npy"))
        return FLA_FILE_NPY;
    if (strip(name, &length, ".csv"))
        return FLA_FILE_CSV;
    if (!strip(name, &length, ".mtx") && !strip(name, &length, ".mm") && memchr(name, '.', length))
        refuse(check, FLA_INVALID_VALUE,
               "the extension names no format: use .mtx, .npy or .csv, and add .gz to compress");
    return FLA_FILE_MARKET;
}

void output_fail(const Output *output)
{
    refuse(output->check, errno == ENOMEM ? FLA_OUT_OF_MEMORY : FLA_FILE_ERROR, "cannot write: %m");
}

/* The open descriptor that a path stands for, or -1. /dev/stdout is a link to such a path. */
static int descriptor_named(const char *path)
{
    int number = -1;
    int length = 0;

    if (sscanf(path, "/dev/fd/%9d%n", &number, &length) != 1)
        sscanf(path, "/proc/self/fd/%9d%n", &number, &length);
    return path[length] == '\0' ? number : -1;
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Writes `name` over a path from `position` on. Like the next two, it sets errno if it fails. */
static bool put_name(char path[PATH_MAX], size_t position, const char *name)
{
    const size_t bytes = strlen(name) + 1;

    if (position + bytes > PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + position, name, bytes);
    return true;
}

/* Renaming onto a link would replace the link. Unlike realpath, this needs no file at the end. */
static bool follow_links(char path[PATH_MAX])
{
    for (int links = 0; links < MAX_LINKS; links++) {
        char next[PATH_MAX] = "";

        if (descriptor_named(path) >= 0 || readlink(path, next, sizeof next - 1) < 0)
            return true;
        if (!put_name(path, next[0] == '/' ? 0 : folder_length(path), next))
            return false;
    }
    errno = ELOOP;
    return false;
}

/* Beside the target, as a rename cannot cross file systems. mkstemp would ignore the umask. */
static int create_temporary(Output *output, mode_t mode)
{
    char path[PATH_MAX];

    memcpy(path, output->target, sizeof path);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        char name[64];

        snprintf(name, sizeof name, "triflame-%ld-%d.part", (long)getpid(), attempt);
        if (!put_name(path, folder_length(path), name))
            break;

        /* No signal comes between the two steps, so a handler knows of any file to remove. */
        const sigset_t before = block_signals();
        const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

        if (descriptor >= 0)
            memcpy(output->temporary, path, PATH_MAX);
        restore_signals(&before);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

static int open_target(Output *output)
{
    const int inherited = descriptor_named(output->target);
    struct stat old;

    /* Sharing the descriptor keeps its position, and so what a redirection has written already. */
    if (inherited >= 0)
        return fcntl(inherited, F_DUPFD_CLOEXEC, 0);
    if (stat(output->target, &old) != 0)
        return errno == ENOENT && output->target[0] ? create_temporary(output, DEFFILEMODE) : -1;
    if (!S_ISREG(old.st_mode))
        return open(output->target, O_WRONLY | O_CLOEXEC);
    if (faccessat(AT_FDCWD, output->target, W_OK, AT_EACCESS) != 0)
        return -1;

    const int descriptor = create_temporary(output, old.st_mode & ACCESSPERMS);

    /* Gives back what the umask took. A file system with no modes may refuse, and no harm done. */
    if (descriptor >= 0)
        (void)fchmod(descriptor, old.st_mode & ACCESSPERMS);
    return descriptor;
}

void output_open(Output *output, Check *check, const char *path, bool compress)
{
    *output = (Output){.check = check, .descriptor = -1};
    if (failed(check))
        return;
    if (put_name(output->target, 0, path) && follow_links(output->target))
        output->descriptor = open_target(output);

    /* zlib closes its descriptor along with the last write, and fsync must come after that. */
    const int copy = output->descriptor < 0 ? -1 : fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0);

    output->file = copy < 0 ? NULL : gzdopen(copy, compress ? "w" : "wT");
    if (output->file) {
        gzbuffer(output->file, BUFFER_BYTES);
        return;
    }
    output_fail(output);
    if (copy >= 0)
        close(copy);
}

void output_write(Output *output, const void *bytes, size_t count)
{
    if (!failed(output->check) && gzfwrite(bytes, 1, count, output->file) != count)
        output_fail(output);
}

void output_printf(Output *output, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;

    va_start(arguments, format);

    const int length = vasprintf(&text, format, arguments);

    va_end(arguments);
    if (length < 0) {
        output_fail(output);
        return;
    }
    output_write(output, text, (size_t)length);
    free(text);
}

void output_finish(Output *output)
{
    const bool replaces = output->temporary[0] != '\0';

    if (output->file && gzclose_w(output->file) != Z_OK)
        output_fail(output);
    if (output->file && replaces && !failed(output->check) && fsync(output->descriptor) != 0 &&
        errno != EINVAL)
        output_fail(output);
    if (output->descriptor >= 0 && close(output->descriptor) != 0)
        output_fail(output);
    output->file = NULL;
    output->descriptor = -1;
    output->is_finished = !failed(output->check);
}

void output_discard(Output *output)
{
    if (output->file)
        gzclose_w(output->file);
    if (output->descriptor >= 0)
        close(output->descriptor);
    if (output->temporary[0])
        unlink(output->temporary);
    *output = (Output){.check = output->check, .descriptor = -1};
}

void output_close(Output *output)
{
    output_finish(output);
    if (output->is_finished)
        replace_together(&output, 1);
    output_discard(output);
}
