#include "cli/outputs.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/services.h"
#include "cli/cli.h"
#include "io/replacement.h"

enum {
    MOST_OUTPUTS = 8
};

static Output *outputs[MOST_OUTPUTS];
static atomic_int output_count;

static void remove_and_end(int number)
{
    for (int k = 0; k < output_count; k++)
        unlink(outputs[k]->temporary);
    signal(number, SIG_DFL);
    raise(number);
}

void register_output(Output *output)
{
    static const int endings[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU};

    if (output_count < MOST_OUTPUTS) {
        *output = (Output){.descriptor = -1};
        outputs[output_count] = output;
        output_count++;
    }
    for (size_t k = 0; k < sizeof endings / sizeof endings[0]; k++) {
        if (signal(endings[k], remove_and_end) == SIG_IGN)
            signal(endings[k], SIG_IGN);
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file sizes is an error like any other */
}

int settle_outputs(int status)
{
    Output *finished[MOST_OUTPUTS];
    size_t count = 0;

    for (int k = 0; k < output_count; k++) {
        if (outputs[k]->is_finished && status != EXIT_REFUSED)
            finished[count++] = outputs[k];
        else
            output_discard(outputs[k]); /* it may wait for a pipe, so signals still count */
    }
    block_signals();
    if (!replace_together(finished, count))
        status = EXIT_REFUSED;
    for (size_t k = 0; k < count; k++)
        output_discard(finished[k]);
    return status;
}
