/*
 * Files that grow by entries, from any thread, and are whole after each one: the next entry
 * overwrites the closing text. So nothing is left to do at exit. Call these with no lock held.
 */
#ifndef TRIFLAME_SUPERMATRIX_TRACE_TRACE_WRITER_H
#define TRIFLAME_SUPERMATRIX_TRACE_TRACE_WRITER_H

#include <stdio.h>

typedef enum TraceFile {
    DAG_FILE,
    TIMELINE_FILE,
    TRACE_FILES
} TraceFile;

typedef struct TraceEntry {
    const char *opening, *closing; /* of the file */
    void (*print)(FILE *file, const void *subject);
    const void *subject;
} TraceEntry;

/*
 * Returns 0, or an errno; after a failure of the file, entries for that path are dropped in
 * silence. A new path starts a new file. Where the file is another process's, this one writes to
 * PATH.PID. A pipe, or a file that the program prints to, gets each entry as a whole document.
 */
int trace_append(TraceFile which, const char *path, TraceEntry entry);

#endif
