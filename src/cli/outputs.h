/*
 * The files that a command writes. They take the place of existing ones together, as its last step,
 * so a failure or a signal before then changes none and leaves no unfinished file behind.
 */
#ifndef TRIFLAME_CLI_OUTPUTS_H
#define TRIFLAME_CLI_OUTPUTS_H

#include "io/output.h"

/* Call it once for each of up to eight outputs, before opening it. It and its check are static. */
void register_output(Output *output);

/*
 * Puts the finished outputs in place, unless the exit status is EXIT_REFUSED, and discards the
 * rest. Returns the status to exit with. Signals stay blocked, as they would now come too late.
 */
int settle_outputs(int status);

#endif
