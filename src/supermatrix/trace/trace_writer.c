#include "supermatrix/trace/trace_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/error.h"
#include "base/services.h"

typedef enum State {
    UNUSED,
    OPEN,
    FAILED,
    INHERITED /* the file is the parent's */
} State;

typedef struct File {
    State state;
    char path[PATH_MAX]; /* as it was asked for */
    int descriptor;
    bool is_own; /* a regular file that nothing else writes, so that it can be rewritten */
    off_t end;   /* of the last entry */
} File;

static File files[TRACE_FILES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void close_file(File *file, State state)
{
    const bool was_open = file->state == OPEN;

    file->state = state;
    if (was_open)
        close(file->descriptor);
}

static void leave_files_to_parent(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (File *file = files; file < files + TRACE_FILES; file++) {
        if (file->state == OPEN)
            close_file(file, file->is_own ? INHERITED : UNUSED);
    }
}

__attribute__((constructor)) static void prepare_files_for_fork(void)
{
    call_in_children(leave_files_to_parent);
}

static bool is_open_as(int descriptor, const struct stat *file)
{
    struct stat facts;

    return fstat(descriptor, &facts) == 0 && facts.st_dev == file->st_dev &&
           facts.st_ino == file->st_ino;
}

/* The program's descriptor for that file: the N of /dev/fd/N, stdout or stderr. Else -1. */
static int descriptor_of(const char *path, const struct stat *file)
{
    const char *slash = strrchr(path, '/');
    const long named = slash ? strtol(slash + 1, NULL, 10) : 0;

    if (named > 0 && named <= INT_MAX && is_open_as((int)named, file))
        return (int)named;
    if (is_open_as(STDOUT_FILENO, file))
        return STDOUT_FILENO;
    return is_open_as(STDERR_FILENO, file) ? STDERR_FILENO : -1;
}

/* Returns EWOULDBLOCK if another process, such as the parent, has locked the file. */
static int open_exclusively(File *file, const char *path)
{
    struct stat facts;
    const bool exists = stat(path, &facts) == 0;
    const int shared = exists && S_ISREG(facts.st_mode) ? descriptor_of(path, &facts) : -1;

    file->is_own = false;
    if (shared >= 0) {
        /* This shares the program's file offset, so that neither overwrites the other's text. */
        file->descriptor = fcntl(shared, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        return file->descriptor < 0 ? errno : 0;
    }

    /* Opening must not wait for a pipe to get a reader, but writing waits for a slow one. */
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file->descriptor < 0)
        return errno == ENXIO && exists && S_ISFIFO(facts.st_mode) ? EPIPE : errno;
    file->is_own = fstat(file->descriptor, &facts) == 0 && S_ISREG(facts.st_mode);
    if (fcntl(file->descriptor, F_SETFL, 0) != 0 ||
        (file->is_own &&
         ((flock(file->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
          ftruncate(file->descriptor, 0) != 0))) {
        const int error = errno;

        close(file->descriptor);
        return error;
    }
    return 0;
}

static int open_file(File *file)
{
    char own_path[PATH_MAX + 16];
    int error = file->state == INHERITED ? EWOULDBLOCK : open_exclusively(file, file->path);

    snprintf(own_path, sizeof own_path, "%s.%d", file->path, (int)getpid());
    if (error == EWOULDBLOCK)
        error = open_exclusively(file, own_path);
    file->end = 0;
    file->state = error == 0 ? OPEN : FAILED;
    return error;
}

/* Whether someone has removed the file, or emptied it. */
static bool was_discarded(const File *file)
{
    struct stat facts;

    return file->state == OPEN && file->is_own && fstat(file->descriptor, &facts) == 0 &&
           (facts.st_nlink == 0 || facts.st_size < file->end);
}

static int write_at(const File *file, off_t offset, const char *text, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t written = file->is_own ? pwrite(file->descriptor, text + done, length - done,
                                                      offset + (off_t)done)
                                             : write(file->descriptor, text + done, length - done);

        if (written < 0 && errno != EINTR)
            return errno;
        done += written < 0 ? 0 : (size_t)written;
    }
    return 0;
}

/* If the disk is full, what was written before is still worth having. */
static int write_entry(File *file, TraceEntry entry, const char *document, size_t length)
{
    const size_t skipped = file->end > 0 ? strlen(entry.opening) : 0;
    const size_t closing = strlen(entry.closing);
    const int error = write_at(file, file->end, document + skipped, length - skipped);

    if (error == 0 && file->is_own)
        file->end += (off_t)(length - skipped - closing);
    if (error != 0 && file->end > 0 && ftruncate(file->descriptor, file->end) == 0)
        (void)write_at(file, file->end, entry.closing, closing);
    return error;
}

static int append(File *file, const char *path, TraceEntry entry, const char *document,
                  size_t length)
{
    if (strcmp(file->path, path) != 0 || was_discarded(file)) {
        close_file(file, UNUSED);
        snprintf(file->path, sizeof file->path, "%s", path);
    }
    if (file->state == FAILED)
        return 0;

    int error = file->state == OPEN ? 0 : open_file(file);

    if (error == 0)
        error = write_entry(file, entry, document, length);
    if (error != 0)
        close_file(file, FAILED);
    return error;
}

static int append_safely(File *file, const char *path, TraceEntry entry, const Array *document)
{
    const PipeGuard guard = guard_writes();
    struct stat facts;

    /* Flushing keeps the entry after everything that the program has printed. */
    const bool is_flushed =
        stat(path, &facts) != 0 || !is_open_as(STDOUT_FILENO, &facts) || fflush(stdout) == 0;

    pthread_mutex_lock(&lock);
    const int error = append(file, path, entry, document->items, document->count);
    pthread_mutex_unlock(&lock);

    end_guard(&guard, error != 0 || !is_flushed);
    return error;
}

/* open_memstream would do, but it does not remember that memory ran out. */
static ssize_t extend_document(void *document, const char *text, size_t length)
{
    return array_append(document, text, length, 1) ? (ssize_t)length : 0;
}

/* No stream of stdio is ever on the file, for a forked child would flush it a second time. */
int trace_append(TraceFile which, const char *path, TraceEntry entry)
{
    Array document = {0};
    FILE *memory = fopencookie(&document, "w", (cookie_io_functions_t){.write = extend_document});

    if (!memory)
        return ENOMEM;
    fputs(entry.opening, memory);
    entry.print(memory, entry.subject);
    fputs(entry.closing, memory);

    const bool is_whole = !ferror(memory);
    int error = fclose(memory) == 0 && is_whole ? 0 : ENOMEM;

    if (error == 0)
        error = append_safely(&files[which], path, entry, &document);
    free(document.items);
    return error;
}
