/* What a path asks for: a file, a member of it, and how to take a table. */
#ifndef TRIFLAME_IO_REQUEST_H
#define TRIFLAME_IO_REQUEST_H

#include <limits.h>

#include "base/check.h"

typedef enum Answer {
    UNSTATED,
    YES,
    NO
} Answer;

typedef struct TableOptions {
    Answer header, labels, totals, decimal_comma;
} TableOptions;

typedef struct Request {
    char file[PATH_MAX];
    const char *member; /* of an archive, or NULL; it points into `file` */
    TableOptions table;
    bool wants_sparse;
} Request;

/*
 * Takes FILE[:MEMBER][:KEY=VALUE]... apart, and leaves wants_sparse alone. A file that exists keeps
 * the colons in its name.
 */
void parse_path(Check *check, const char *path, Request *request);

#endif
