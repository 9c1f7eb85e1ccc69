#include "io/libarchive.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/loaded.h"

/*
 * Only kinds with a firm signature at their start are listed. Some others, such as mtree and
 * uuencode, are guessed from text, and could claim a table.
 */
static const char *const kinds[] = {
    "archive_read_support_filter_bzip2", "archive_read_support_filter_xz",
    "archive_read_support_filter_zstd",  "archive_read_support_filter_lz4",
    "archive_read_support_format_tar",   "archive_read_support_format_zip_streamable",
    "archive_read_support_format_empty", "archive_read_support_format_raw"};

enum {
    KINDS = sizeof kinds / sizeof kinds[0]
};

static Libarchive calls;
static int (*support[KINDS])(struct archive *archive);
static bool is_loaded;

#define BIND(name) (calls.name = find_symbol(handle, "archive_" #name))

static void load(void)
{
    void *handle = dlopen("libarchive.so.13", RTLD_LAZY | RTLD_LOCAL);

    if (!handle)
        dlerror(); /* or the program would find it */
    is_loaded = BIND(read_new) && BIND(read_open) && BIND(read_next_header) && BIND(read_data) &&
                BIND(read_free) && BIND(format) && BIND(error_string) && BIND(entry_pathname) &&
                BIND(entry_filetype);
    for (size_t k = 0; k < KINDS; k++)
        support[k] = find_symbol(handle, kinds[k]);
}

const Libarchive *libarchive(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load);
    return is_loaded ? &calls : NULL;
}

struct archive *libarchive_new_reader(void)
{
    struct archive *archive = calls.read_new();

    for (size_t k = 0; archive && k < KINDS; k++) {
        /* An old release lacks zstd. */
        if (support[k] && support[k](archive) == ARCHIVE_FATAL) {
            calls.read_free(archive);
            archive = NULL;
        }
    }
    return archive;
}
