/* The hardware and libraries behind a result. */
#include "cli/cli.h"
#include "kernels/cpu/openblas.h"
#include "supermatrix/census.h"

void print_machine(FILE *out, const char *prefix)
{
    const Status blas = openblas_load();
    const Status devices = start_devices();
    Census census;

    take_census(&census);
    fprintf(out, "%sversion    Triflame %s\n", prefix, FLA_Version());
    fprintf(out, "%sprocessor  %s\n", prefix, census.processor);
    fprintf(out, "%sthreads    %u\n", prefix, census.threads);
    fprintf(out, "%sblas       %s\n", prefix, is_ok(blas) ? openblas_config() : blas.cause);
    for (unsigned k = 0; k < census.device_count; k++) {
        const DeviceCensus *device = &census.devices[k];

        fprintf(out, "%sdevice     %s, %s, %.1f GiB free, %s\n", prefix, device->label,
                device->facts.name, (double)device->facts.memory / 0x1p30, device->facts.libraries);
    }
    if (census.device_count == 0)
        fprintf(out, "%sdevice     none: %s\n", prefix,
                devices.cause ? devices.cause : "the settings allow none");
}
