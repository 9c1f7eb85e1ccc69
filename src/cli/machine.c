/* The hardware and libraries behind a result. */
#include "cli/cli.h"

void print_machine(const FLA_Machine *machine)
{
    printf("version    Triflame %s\n", FLA_Version());
    printf("processor  %s\n", machine->processor);
    printf("threads    %u\n", machine->threads);
    printf("blas       %s\n", machine->blas ? machine->blas : machine->blas_error);
    for (const FLA_Device *const *device = machine->devices; *device; device++)
        printf("device     %s, %s, %.1f GiB free, %s\n", (*device)->label, (*device)->name,
               (double)(*device)->memory / 0x1p30, (*device)->libraries);
    if (!machine->devices[0])
        printf("device     none: %s\n",
               machine->devices_error ? machine->devices_error : "the settings allow none");
}

DeviceUse device_choice(char named[DEVICE_LIST_BYTES])
{
    char value[DEVICE_LIST_BYTES];

    if (FLA_Environment_value("TRIFLAME_DEVICES", value, sizeof value) != FLA_SUCCESS ||
        strcmp(value, "auto") == 0)
        return USE_AUTO;
    if (strcmp(value, "cpu") == 0)
        return USE_CPU;
    if (named)
        memcpy(named, value, sizeof value);
    return USE_NAMED;
}
