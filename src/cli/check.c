/* The library's `refuse` calls its private handler, so the command defines one that prints. */
#include "base/check.h"

#include "cli/cli.h"

FLA_Error refuse(Check *check, FLA_Error code, const char *format, ...)
{
    char cause[1024];
    va_list arguments;

    if (failed(check))
        return check->error;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    command_error("%.900s: %s", check->function, cause);
    return check->error = code;
}
