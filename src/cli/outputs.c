#include "cli/outputs.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/output.h"
#include "base/services.h"
#include "cli/cli.h"

enum {
    MAX_OUTPUTS = 8
};

static Output outputs[MAX_OUTPUTS];
static Check checks[MAX_OUTPUTS];
static atomic_int output_count;

static void remove_files_and_exit(int number)
{
    for (int k = 0; k < output_count; k++)
        unlink(outputs[k].temporary);
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void)
{
    static const int fatal[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU};

    for (size_t k = 0; k < sizeof fatal / sizeof fatal[0]; k++) {
        if (signal(fatal[k], remove_files_and_exit) == SIG_IGN)
            signal(fatal[k], SIG_IGN);
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file sizes is an error like any other */
}

Output *open_output(Check *check, const char *path, bool compress)
{
    const int k = output_count;

    if (path && k == MAX_OUTPUTS)
        refuse(check, FLA_INVALID_VALUE, "there are too many files to write");
    if (!path || failed(check))
        return NULL;
    checks[k] = check_call(path);
    output_count++;
    catch_signals();
    output_open(&outputs[k], &checks[k], path, compress);
    keep(check, checks[k].error);
    return failed(check) ? NULL : &outputs[k];
}

Output *open_matrix_output(Check *check, const char *path)
{
    Check of_name = {path, .error = check->error};

    if (path)
        format_for_name(&of_name, path);
    keep(check, of_name.error);
    return open_output(check, path, false);
}

void finish_output(Check *check, Output *output)
{
    if (!output || failed(check))
        return;
    output_finish(output);
    keep(check, output->check->error);
}

/* The library writes to the output's descriptor. Its message is printed under the file's name. */
void write_matrix(Check *check, Output *output, FLA_Obj A, bool is_1d)
{
    if (!output || failed(check))
        return;

    const char *name = output->check->function;
    FLA_File_format format = format_for_name(output->check, name);
    char path[32];

    if (format == FLA_FILE_NPY && is_1d)
        format = FLA_FILE_NPY_1D;
    snprintf(path, sizeof path, "/dev/fd/%d", output->descriptor);
    hold_messages(true);

    const FLA_Error status = FLA_Obj_write_file_as(path, format, names_gzip(name), A);

    hold_messages(false);
    if (status != FLA_SUCCESS)
        refuse(output->check, status, "%s", held_cause());
    finish_output(check, output);
}

int commit_outputs(int status)
{
    Output *finished[MAX_OUTPUTS];
    size_t count = 0;

    for (int k = 0; k < output_count; k++) {
        if (outputs[k].is_finished && status != EXIT_REFUSED)
            finished[count++] = &outputs[k];
        else
            output_discard(
                &outputs[k]); /* this may wait for a pipe, so signals are not blocked yet */
    }
    block_signals();
    if (!replace_together(finished, count))
        status = EXIT_REFUSED;
    for (size_t k = 0; k < count; k++)
        output_discard(finished[k]);
    return status;
}
