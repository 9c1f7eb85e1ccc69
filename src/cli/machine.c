/* The hardware and libraries behind a result. */
#include "backends/cpu/openblas.h"
#include "cli/cli.h"
#include "supermatrix/exec/runtime_info.h"

void print_machine(void)
{
    const Status blas = openblas_load();
    const Status devices = start_devices();
    RuntimeInfo info;

    get_runtime_info(&info);
    printf("version    Triflame %s\n", FLA_Version());
    printf("processor  %s\n", info.processor);
    printf("threads    %u\n", info.threads);
    printf("blas       %s\n", is_ok(blas) ? openblas_config() : blas.cause);
    for (unsigned k = 0; k < info.device_count; k++) {
        const DeviceInfo *device = &info.devices[k];

        printf("device     %s, %s, %.1f GiB free, %s\n", device->label, device->facts.name,
               (double)device->facts.memory / 0x1p30, device->facts.libraries);
    }
    if (info.device_count == 0)
        printf("device     none: %s\n", devices.cause ? devices.cause : "the settings allow none");
}
