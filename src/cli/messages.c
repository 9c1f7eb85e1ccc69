/* The command's own messages. Those of the library go to stderr through its default handler. */
#include "cli/cli.h"

int command_error(const char *format, ...)
{
    char message[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "triflame: %s\n", message);
    return EXIT_REFUSED;
}

int usage_error(const char *command, const char *format, ...)
{
    va_list arguments;

    fputs("triflame: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, " (see triflame %s%s--help)\n", command ? command : "", command ? " " : "");
    return EXIT_REFUSED;
}

static void ignore_message(FLA_Error code, const char *message, void *context)
{
    (void)code, (void)message, (void)context;
}

void hold_messages(bool holds)
{
    FLA_Error_handler_set(holds ? ignore_message : NULL, NULL);
}

const char *held_cause(void)
{
    return strchr(FLA_Error_last_message(), ' ') + 1;
}

void clear_progress(void)
{
    fputs("\r\033[K", stderr);
}
