/* triflame info */
#include <limits.h>

#include "cli/options.h"

static const char help[] =
    "Usage: triflame info\n"
    "\n"
    "Prints the version, the processor, the BLAS, each GPU or why there is none,\n"
    "how the GPUs share the work and their links, why any was passed over, the\n"
    "OpenCL devices with their numbers, and the settings in force.\n"
    "\n"
    "Example:\n"
    "  TRIFLAME_DEVICES=cuda:1 triflame info\n";

static void print_variable(const char *variable, const char *if_unset)
{
    char value[PATH_MAX];

    if (FLA_Environment_value(variable, value, sizeof value) == FLA_SUCCESS)
        printf("%-23s %s%s\n", variable, value[0] ? "" : "unset: ", value[0] ? value : if_unset);
}

static void print_rates(const FLA_Machine *machine, const char *name, int precision)
{
    printf("%-10s TFLOP/s at peak: cores %.2f", name, 1e-12 * machine->rates[precision]);
    for (const FLA_Device *const *device = machine->devices; *device; device++) {
        const double share = (*device)->shares[precision];

        printf(", %s %.2f", (*device)->label, 1e-12 * (*device)->rates[precision]);
        if (share == 0)
            printf(" (left out)");
        else if (share < 1)
            printf(" (%.0f%% of the GPUs' work)", 100 * share);
    }
    putchar('\n');
}

static void print_links(const FLA_Device *const *devices)
{
    static const char *const states[] = {
        [FLA_LINK_MISSING] = "through the host, since they have no direct link",
        [FLA_LINK_IN_USE] = "direct",
        [FLA_LINK_CORRUPT] = "through the host, since their direct link corrupts data",
        [FLA_LINK_SLOW] = "through the host, since their direct link is slower",
        [FLA_LINK_UNTESTED] = "through the host, since their direct link could not be tested"};

    for (unsigned k = 0; devices[k]; k++) {
        for (unsigned earlier = 0; earlier < k; earlier++)
            printf("link       %s and %s: %s\n", devices[earlier]->label, devices[k]->label,
                   states[devices[k]->links[earlier]]);
    }
}

/* Lists all that TRIFLAME_DEVICES could name, whether they are in use or not. */
static void print_opencl_devices(const FLA_Machine *machine)
{
    static const char *const types[] = {[FLA_DEVICE_CARD] = "a card",
                                        [FLA_DEVICE_INTEGRATED] = "an integrated GPU",
                                        [FLA_DEVICE_PROCESSOR] = "a processor"};

    for (unsigned k = 0; machine->opencl[k]; k++) {
        const FLA_Device *device = machine->opencl[k];

        if (device->error)
            printf("%-10s cannot be described: %s\n", device->label, device->error);
        else
            printf("%-10s %s, %s with %.1f GiB%s\n", device->label, device->name,
                   types[device->type], (double)device->memory / 0x1p30,
                   device->rates[FLA_IN_DOUBLE] > 0 ? "" : ", single precision only");
    }
    if (!machine->opencl[0])
        printf("opencl     none: %s\n",
               machine->opencl_error ? machine->opencl_error : "no driver has a device");
}

int info_command(int argc, char **argv)
{
    const int status = parse_options((Syntax){help, &(Option){0}, false}, argc, argv);
    FLA_Machine *machine = NULL;

    if (status != EXIT_DONE)
        return status;
    if (argv[1])
        return usage_error("info", "unexpected argument %s", argv[1]);

    const unsigned opencl = device_choice(NULL) == USE_CPU ? 0 : FLA_LIST_OPENCL;

    if (FLA_Machine_describe(FLA_START_DEVICES | opencl, &machine) != FLA_SUCCESS)
        return EXIT_REFUSED;
    print_machine(machine);
    for (const FLA_Device *const *device = machine->unusable; *device; device++)
        printf("unusable   %s: %s\n", (*device)->label, (*device)->error);
    if (machine->devices[0]) {
        print_rates(machine, "single", FLA_IN_SINGLE);
        print_rates(machine, "double", FLA_IN_DOUBLE);
    }
    print_links(machine->devices);
    if (opencl)
        print_opencl_devices(machine);
    FLA_Machine_free(machine);

    putchar('\n');
    print_variable("TRIFLAME_NUM_THREADS",
                   "every core that the process may use, up to OMP_NUM_THREADS");
    print_variable("TRIFLAME_BLOCK_SIZE", "chosen for each operation");
    print_variable("TRIFLAME_DEVICES", "auto");
    print_variable("TRIFLAME_DEVICE_MEMORY", "follows the free memory");
    print_variable("TRIFLAME_IEEE_PRODUCTS", "large products in single precision may be split");
    print_variable("TRIFLAME_TRACE", "no timeline is written");
    print_variable("TRIFLAME_DAG", "no graph is written");
    return EXIT_DONE;
}
