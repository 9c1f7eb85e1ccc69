/*
 * libarchive, which is loaded when the first file is read. Its functions are declared here, so that
 * a build needs nothing of it, and uses it on any machine that has it.
 */
#ifndef TRIFLAME_IO_LIBARCHIVE_H
#define TRIFLAME_IO_LIBARCHIVE_H

#include <sys/types.h>

struct archive;
struct archive_entry;

enum {
    ARCHIVE_EOF = 1,
    ARCHIVE_OK = 0,
    ARCHIVE_WARN = -20,
    ARCHIVE_FATAL = -30,
    ARCHIVE_FORMAT_EMPTY = 0x60000,
    ARCHIVE_FORMAT_RAW = 0x90000 /* no archive, but one stream of bytes */
};

typedef ssize_t ArchiveSource(struct archive *archive, void *context, const void **bytes);

/* Each member is the function whose name is archive_ and the member's. */
typedef struct Libarchive {
    struct archive *(*read_new)(void);
    int (*read_open)(struct archive *archive, void *context, void *open, ArchiveSource *read,
                     void *close);
    int (*read_next_header)(struct archive *archive, struct archive_entry **entry);
    ssize_t (*read_data)(struct archive *archive, void *bytes, size_t count);
    int (*read_free)(struct archive *archive);
    int (*format)(struct archive *archive);
    const char *(*error_string)(struct archive *archive);
    const char *(*entry_pathname)(struct archive_entry *entry);
    mode_t (*entry_filetype)(struct archive_entry *entry);
} Libarchive;

/* NULL if it is not installed. */
const Libarchive *libarchive(void);

/* A handle that knows the kinds of compression and archive that matrices come in, or NULL. */
struct archive *libarchive_new_reader(void);

#endif
