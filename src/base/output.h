/* A file being written, which takes the place of an existing one only when it is complete. */
#ifndef TRIFLAME_BASE_OUTPUT_H
#define TRIFLAME_BASE_OUTPUT_H

#include <zlib.h>

#include "base/check.h"

typedef struct Output {
    Check *check;
    gzFile file;              /* which passes the bytes through unless they are to be compressed */
    int descriptor;           /* of the same file, and open for longer */
    char target[PATH_MAX];    /* with symbolic links followed */
    char temporary[PATH_MAX]; /* empty for a pipe or a device, which is written directly */
    bool is_finished;         /* all of it is on the disk */
} Output;

/* Whether a file of that name is written compressed. */
bool names_gzip(const char *path);

/* The format of a matrix file of that name. An unknown extension fails the check. */
FLA_File_format format_for_name(Check *check, const char *path);

/* These do nothing once the check has failed, and fail it on an error. */
void output_open(Output *output, Check *check, const char *path, bool compress);
void output_write(Output *output, const void *bytes, size_t count);
void output_printf(Output *output, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Fails the check, with errno as the cause. */
void output_fail(const Output *output);

/* Follows every open. Puts the file in place or, if the check has failed, discards it. */
void output_close(Output *output);

/*
 * The first and last steps of output_close, for outputs that replace_together puts in place. The
 * second follows every open, and removes whatever is left under the temporary name.
 */
void output_finish(Output *output);
void output_discard(Output *output);

/*
 * Puts finished outputs in place: all of them, or none. If one cannot take its place, this fails
 * that one's check, puts the old files back, and returns false. output_discard must follow in
 * either case.
 */
bool replace_together(Output *const outputs[], size_t count);

#endif
