#include "io/archive.h"

#include <locale.h>
#include <sys/stat.h>

#include "io/excerpt.h"

enum {
    BUFFER_BYTES = 1 << 16
};

static ssize_t feed(struct archive *handle, void *context, const void **bytes)
{
    Archive *archive = context;

    (void)handle;
    *bytes = archive->buffer;
    return input_read(&archive->input, archive->buffer, BUFFER_BYTES);
}

static void refuse_as_damaged(const Archive *archive)
{
    const char *cause = libarchive()->error_string(archive->handle);

    refuse(archive->input.check, FLA_MALFORMED_FILE, "cannot unpack it: %s",
           printable_name(cause && *cause ? cause : "the data is cut off or corrupt").text);
}

static void start(Archive *archive)
{
    archive->members = 0;
    archive->name = NULL;
    if (failed(archive->input.check) || !libarchive())
        return;
    archive->buffer = archive->buffer ? archive->buffer : malloc(BUFFER_BYTES);
    archive->handle = archive->buffer ? libarchive_new_reader() : NULL;
    if (!archive->handle)
        refuse(archive->input.check, FLA_OUT_OF_MEMORY, "no memory to read it");
    else if (libarchive()->read_open(archive->handle, archive, NULL, feed, NULL) != ARCHIVE_OK)
        refuse_as_damaged(archive);
}

static void stop(Archive *archive)
{
    if (archive->handle)
        libarchive()->read_free(archive->handle);
    archive->handle = NULL;
}

void archive_open(Archive *archive, Check *check, const char *path)
{
    *archive = (Archive){.input = input_open(check, path)};
    archive->input.may_rewind = true;
    start(archive);
}

void archive_close(Archive *archive)
{
    stop(archive);
    free(archive->buffer);
    input_close(&archive->input);
}

void rewind_members(Archive *archive)
{
    stop(archive);
    input_rewind(&archive->input);
    archive->input.may_rewind = false;
    start(archive);
}

/* Returns libarchive's status. It converts names to the thread's locale, which is C by now. */
static int read_header(Archive *archive, bool *is_file)
{
    const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t before = uselocale(unicode);
    struct archive_entry *entry = NULL;
    const int status = libarchive()->read_next_header(archive->handle, &entry);

    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
        const char *name = libarchive()->entry_pathname(entry);

        archive->name = name ? name : "?";
        *is_file = S_ISREG(libarchive()->entry_filetype(entry));
    }
    if (unicode)
        freelocale(uselocale(before));
    return status;
}

bool next_member(Archive *archive)
{
    Check *check = archive->input.check;
    bool is_file = !archive->handle;
    int format = ARCHIVE_FORMAT_RAW;

    while (!is_file && !failed(check)) {
        const int status = read_header(archive, &is_file);

        format = libarchive()->format(archive->handle);
        if (status == ARCHIVE_EOF && format == ARCHIVE_FORMAT_EMPTY)
            refuse(check, FLA_MALFORMED_FILE, "the file is empty");
        else if (status == ARCHIVE_EOF)
            return false;
        else if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            refuse_as_damaged(archive);
    }
    archive->members++;
    if (format != ARCHIVE_FORMAT_RAW)
        return !failed(check);
    archive->name = NULL;
    archive->input.may_rewind = false;
    return archive->members == 1 && !failed(check);
}

static ssize_t read_member(void *cookie, char *bytes, size_t count)
{
    Archive *archive = cookie;

    if (!archive->handle)
        return input_read(&archive->input, bytes, count);

    const ssize_t got = libarchive()->read_data(archive->handle, bytes, count);

    if (got < 0)
        refuse_as_damaged(archive);
    return failed(archive->input.check) ? -1 : got;
}

FILE *open_member(Archive *archive)
{
    Check *check = archive->input.check;
    FILE *stream = failed(check)
                       ? NULL
                       : fopencookie(archive, "r", (cookie_io_functions_t){.read = read_member});

    if (!stream)
        refuse(check, FLA_OUT_OF_MEMORY, "no memory to read it");
    return stream;
}
