/*
 * A file as a sequence of members, which are unpacked as they are read, and never to the disk. A
 * file that is no archive has one member, with no name.
 */
#ifndef TRIFLAME_IO_ARCHIVE_H
#define TRIFLAME_IO_ARCHIVE_H

#include "io/input.h"
#include "io/libarchive.h"

typedef struct Archive {
    Input input;
    struct archive *handle; /* NULL if libarchive is not installed */
    char *buffer;
    dim_t members;    /* that have been reached, the current one included */
    const char *name; /* of the current one, until the next; NULL if the file is no archive */
} Archive;

/* The archive must not move while it is open. Closing follows every open. */
void archive_open(Archive *archive, Check *check, const char *path);
void archive_close(Archive *archive);

/* Moves to the next member that is a file. False after the last, or once the check has failed. */
bool next_member(Archive *archive);

/* Goes back to before the first member. It may be called once, and only on a true archive. */
void rewind_members(Archive *archive);

/* A stream of the current member, for fclose. NULL if, and only if, the check has failed. */
FILE *open_member(Archive *archive);

#endif
