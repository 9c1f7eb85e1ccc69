#include "support/machines.h"

#include "supermatrix/device/devices.h"
#include "supermatrix/graph/graph.h"
#include "support/device.h"

Machine the_cpu = {"cpu", NULL, true, KIND_CUDA};
Machine the_cpu_without_blocks = {"cpu", NULL, true, KIND_CUDA};
Machine one_test_device = {"cuda:0", NULL, true, KIND_CUDA};
Machine three_cramped_test_devices = {"cuda:0,1,2", "4K", true, KIND_CUDA};
Machine one_gpu = {"cuda", NULL, false, KIND_CUDA};
Machine a_cramped_gpu_twice = {"cuda:0,0", "4K", false, KIND_CUDA};
Machine one_opencl_device = {"opencl:0", NULL, false, KIND_OPENCL};
Machine two_cramped_opencl_devices = {"opencl:0,1", "4K", false, KIND_OPENCL};

double default_flops_to_defer;

/* Tests use tiny blocks, whose tasks would otherwise never run beside each other. */
__attribute__((constructor)) static void defer_every_task(void)
{
    default_flops_to_defer = fewest_flops_to_defer;
    fewest_flops_to_defer = 0;
}

/* A card comes first in the list, and stands for both devices. */
static const char *opencl_devices_for(const Machine *machine)
{
    const Backend *backend = NULL;
    DeviceFacts facts;
    int count = 0;

    assert_int_equal(setenv("POCL_DEVICES", "pthread pthread", 0), 0);
    if (!is_ok(backend_alone(KIND_OPENCL, &backend)) || !is_ok(backend->count(&count)) ||
        count == 0) {
        skip_because("there is no OpenCL module or device");
        return NULL;
    }
    assert_success(backend->describe(0, &facts).code);
    return machine->memory && (count == 1 || facts.type != FLA_DEVICE_PROCESSOR) ? "opencl:0,0"
                                                                                 : machine->devices;
}

/* A GPU that is there but will not start is a failure, not a skip. */
static void start(const Machine *machine, const char *threads, const char *block,
                  const char *memory)
{
    const bool is_opencl = machine->kind == KIND_OPENCL;
    const char *types = getenv("TRIFLAME_TEST_OPENCL_TYPES");

    restart_with(threads, block, is_opencl ? opencl_devices_for(machine) : machine->devices,
                 memory);
    if (is_opencl)
        types_under_test = types ? types : "dc";
    substitute_backend(KIND_CUDA, machine->is_simulated ? &test_backend : NULL);
    test_device_reset();
    if (machine->is_simulated)
        return;

    const Status status = start_devices();

    if (!is_ok(status) && !is_opencl &&
        (access("/dev/nvidiactl", F_OK) != 0 || strstr(status.cause, "not built")))
        skip_because("there is no GPU");
    if (!is_ok(status))
        fail_msg("%s", status.cause);
}

void use_machine(void **state)
{
    const Machine *machine = *state;

    start(machine, "3", machine == &the_cpu_without_blocks ? NULL : "8", machine->memory);
}

void use_machine_at_scale(void **state)
{
    const Machine *machine = *state;

    start(machine, NULL, NULL, machine->memory ? "16M" : NULL);
}

void use_test_devices(unsigned count, const char *threads, const char *memory)
{
    char devices[] = "cuda:0,1,2,3,4,5,6,7";

    devices[strlen("cuda") + 2 * (size_t)count] = '\0';
    start(&(Machine){count ? devices : "cpu", memory, true, KIND_CUDA}, threads, "8", memory);
}

DeviceInfo device_totals(void)
{
    DeviceInfo total = {0};
    RuntimeInfo info;

    get_runtime_info(&info);
    for (unsigned k = 0; k < info.device_count; k++) {
        total.tasks += info.devices[k].tasks;
        total.evictions += info.devices[k].evictions;
        total.bytes_uploaded += info.devices[k].bytes_uploaded;
        total.bytes_from_peers += info.devices[k].bytes_from_peers;
        total.bytes_downloaded += info.devices[k].bytes_downloaded;
    }
    return total;
}

void assert_machine_was_used(void **state)
{
    RuntimeInfo info;

    get_runtime_info(&info);
    if (((const Machine *)*state)->kind != KIND_OPENCL) /* which leaves some kernels to the cores */
        assert_int_equal(info.cpu_tasks > 0, *state == &the_cpu);
    assert_int_equal(device_totals().tasks > 0,
                     *state != &the_cpu && *state != &the_cpu_without_blocks);
}
