#include "cli/interruption.h"

#include <signal.h>
#include <stdatomic.h>

enum {
    MOST_OUTPUTS = 8
};

static const Output *outputs[MOST_OUTPUTS];
static atomic_int output_count;

static void remove_and_end(int number)
{
    for (int k = 0; k < output_count; k++)
        unlink(outputs[k]->temporary);
    signal(number, SIG_DFL);
    raise(number);
}

void remove_if_interrupted(const Output *output)
{
    static const int endings[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU};

    if (output_count < MOST_OUTPUTS) {
        outputs[output_count] = output;
        output_count++;
    }
    for (size_t k = 0; k < sizeof endings / sizeof endings[0]; k++) {
        if (signal(endings[k], remove_and_end) == SIG_IGN)
            signal(endings[k], SIG_IGN);
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file sizes is an error like any other */
}
