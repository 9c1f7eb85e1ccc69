/* Leaving no unfinished file behind when a signal ends the command. */
#ifndef TRIFLAME_CLI_INTERRUPTION_H
#define TRIFLAME_CLI_INTERRUPTION_H

#include "io/output.h"

/* Call it once for each output, before opening it. The output must be static, and one of eight. */
void remove_if_interrupted(const Output *output);

#endif
