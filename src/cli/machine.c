/* The hardware and libraries behind a result. */
#include "cli/cli.h"
#include "kernels/cpu/openblas.h"
#include "supermatrix/census.h"

void print_machine(void)
{
    const Status blas = openblas_load();
    const Status devices = start_devices();
    Census census;

    take_census(&census);
    printf("version    Triflame %s\n", FLA_Version());
    printf("processor  %s\n", census.processor);
    printf("threads    %u\n", census.threads);
    printf("blas       %s\n", is_ok(blas) ? openblas_config() : blas.cause);
    for (unsigned k = 0; k < census.device_count; k++) {
        const DeviceCensus *device = &census.devices[k];

        printf("device     %s, %s, %.1f GiB free, %s\n", device->label, device->facts.name,
               (double)device->facts.memory / 0x1p30, device->facts.libraries);
    }
    if (census.device_count == 0)
        printf("device     none: %s\n", devices.cause ? devices.cause : "the settings allow none");
}
