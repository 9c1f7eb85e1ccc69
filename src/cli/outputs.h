/*
 * The files that a command writes. They replace existing files together, as the command's last
 * step. A failure or a signal before that step changes no file and leaves no partial file.
 */
#ifndef TRIFLAME_CLI_OUTPUTS_H
#define TRIFLAME_CLI_OUTPUTS_H

#include "base/output.h"

/*
 * Opens one of at most eight outputs. Its own check names the path in messages, and `check` gets
 * its status. Returns NULL if the path is NULL or `check` has failed, before or now.
 */
Output *open_output(Check *check, const char *path, bool compress);

/* The same for write_matrix. The path's extension must name a format. */
Output *open_matrix_output(Check *check, const char *path);

/* These two complete an output. They do nothing if it is NULL or `check` has failed. */
void finish_output(Check *check, Output *output);
void write_matrix(Check *check, Output *output, FLA_Obj A, bool is_1d);

/*
 * Puts the finished outputs in place, unless the exit status is EXIT_REFUSED, and discards the
 * rest. Returns the status to exit with. It blocks all signals for the rest of the process.
 */
int commit_outputs(int status);

#endif
