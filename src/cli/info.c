/* triflame info */
#include "base/settings.h"
#include "cli/cli.h"
#include "supermatrix/sched/cost_model.h"

static const char help[] =
    "Usage: triflame info\n"
    "\n"
    "Prints the version, the processor, the BLAS, each GPU or why there is none,\n"
    "how the GPUs share the work and their links, why any was passed over, the\n"
    "OpenCL devices with their numbers, and the settings in force.\n"
    "\n"
    "Example:\n"
    "  TRIFLAME_DEVICES=cuda:1 triflame info\n";

static void print_number(const char *variable, size_t value, const char *unset)
{
    if (value > 0)
        printf("%-23s %zu\n", variable, value);
    else
        printf("%-23s unset: %s\n", variable, unset);
}

static void print_path(const char *variable, const char *path, const char *unset)
{
    printf("%-23s %s%s\n", variable, path[0] ? "" : "unset: ", path[0] ? path : unset);
}

static void print_device_choice(const Settings *chosen)
{
    const char *unnamed = chosen->devices == DEVICES_AUTO ? "auto" : "cpu";

    printf("%-23s %s", "TRIFLAME_DEVICES",
           chosen->devices == DEVICES_NAMED ? kind_name(chosen->kind) : unnamed);
    for (unsigned k = 0; k < chosen->device_count; k++)
        printf("%c%d", k == 0 ? ':' : ',', chosen->device_indices[k]);
    putchar('\n');
}

static void print_rates(const RuntimeInfo *info, Precision precision)
{
    printf("%-10s TFLOP/s at peak: cores %.2f", precision == SINGLE_PRECISION ? "single" : "double",
           1e-12 * rate_of_cores(info->threads, precision));
    for (unsigned k = 0; k < info->device_count; k++) {
        const DeviceInfo *device = &info->devices[k];

        printf(", %s %.2f", device->label, 1e-12 * device->facts.rates[precision]);
        if (device->shares[precision] == 0)
            printf(" (left out)");
        else if (device->shares[precision] < 1)
            printf(" (%.0f%% of the GPUs' work)", 100 * device->shares[precision]);
    }
    putchar('\n');
}

static void print_links(const RuntimeInfo *info)
{
    static const char *const states[] = {
        [LINK_MISSING] = "through the host, since they have no direct link",
        [LINK_IN_USE] = "direct",
        [LINK_CORRUPT] = "through the host, since their direct link corrupts data",
        [LINK_SLOW] = "through the host, since their direct link is slower",
        [LINK_FAILED] = "through the host, since their direct link could not be tested"};

    for (unsigned k = 0; k < info->device_count; k++) {
        for (unsigned earlier = 0; earlier < k; earlier++)
            printf("link       %s and %s: %s\n", info->devices[earlier].label,
                   info->devices[k].label, states[info->devices[k].links[earlier]]);
    }
}

/* After the devices have been started. */
static void print_device_use(void)
{
    PassedOver cards[MAX_DEVICES];
    const unsigned count = list_passed_over(cards);
    RuntimeInfo info;

    get_runtime_info(&info);
    for (unsigned k = 0; k < count; k++)
        printf("unusable   %s: %s\n", cards[k].label, cards[k].cause);
    for (Precision precision = 0; precision < PRECISIONS && info.device_count > 0; precision++)
        print_rates(&info, precision);
    print_links(&info);
}

static void print_opencl_device(const Backend *backend, int index)
{
    static const char *const builds[] = {[BUILD_CARD] = "a card",
                                         [BUILD_INTEGRATED] = "an integrated GPU",
                                         [BUILD_PROCESSOR] = "a processor"};
    DeviceFacts facts;
    const Status status = backend->describe(index, &facts);

    printf("opencl:%-3d ", index);
    if (is_ok(status))
        printf("%s, %s with %.1f GiB%s\n", facts.name, builds[facts.build],
               (double)facts.memory / 0x1p30,
               facts.rates[DOUBLE_PRECISION] > 0 ? "" : ", single precision only");
    else
        printf("cannot be described: %s\n", status.cause);
}

/* All that could be named, whether they are in use or not. */
static void print_opencl_devices(void)
{
    const Backend *backend = NULL;
    int count = 0;
    Status status = backend_alone(KIND_OPENCL, &backend);

    if (is_ok(status))
        status = backend->count(&count);
    for (int index = 0; index < count; index++)
        print_opencl_device(backend, index);
    if (count == 0)
        printf("opencl     none: %s\n", is_ok(status) ? "no driver has a device" : status.cause);
}

int info_command(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};

    switch (next_argument(argc, argv, options)) {
    case NO_MORE_ARGUMENTS:
        break;
    case 'h':
        fputs(help, stdout);
        return EXIT_DONE;
    case OPERAND:
        return usage_error("info", "unexpected argument %s", optarg);
    default:
        return EXIT_REFUSED;
    }

    const Settings *chosen = settings();

    print_machine();
    print_device_use();
    if (chosen->devices != DEVICES_NONE)
        print_opencl_devices();
    putchar('\n');
    print_number("TRIFLAME_NUM_THREADS", chosen->threads, "every core that the process may use");
    print_number("TRIFLAME_BLOCK_SIZE", chosen->block_size, "chosen for each operation");
    print_device_choice(chosen);
    print_number("TRIFLAME_DEVICE_MEMORY", chosen->device_memory, "follows the free memory");
    print_path("TRIFLAME_TRACE", chosen->trace_file, "no timeline is written");
    print_path("TRIFLAME_DAG", chosen->dag_file, "no graph is written");
    return EXIT_DONE;
}
