/* What a job tells its user beside the result. */
#include "base/error.h"
#include "cli/job.h"
#include "cli/matrices.h"
#include "supermatrix/exec/runtime_info.h"

enum {
    WORST_RATIO = 30 /* of a residual to n epsilon, as in LAPACK's tests */
};

static void print_matrix(const Job *job)
{
    static const char *const structures[] = {
        [LOWER] = "lower triangular", [UPPER] = "upper triangular", [SPD] = "positive definite"};
    const FLA_Datatype type = job->A.base->datatype;

    fprintf(stderr, "matrix     %lu by %lu, %s%s, %s, %s precision\n", job->A.m, job->A.n,
            job->diag == FLA_UNIT_DIAG ? "unit " : "", structures[job->structure],
            is_complex(type) ? "complex" : "real", is_single(type) ? "single" : "double");
}

static void print_tasks(const char *place, const char *detail, unsigned long tasks)
{
    fprintf(stderr, "device     %s (%s), %lu task%s\n", place, detail, tasks,
            tasks == 1 ? "" : "s");
}

static void print_devices(void)
{
    RuntimeInfo info;
    char threads[32];
    unsigned long tasks = 0;

    get_runtime_info(&info);
    for (unsigned k = 0; k < info.device_count; k++) {
        const DeviceInfo *device = &info.devices[k];

        if (device->tasks > 0)
            print_tasks(device->label, device->facts.name, device->tasks);
        tasks += device->tasks;
    }
    snprintf(threads, sizeof threads, "%u thread%s", info.threads, info.threads == 1 ? "" : "s");
    if (info.cpu_tasks > 0)
        print_tasks("cpu", threads, info.cpu_tasks);
    else if (tasks == 0)
        fputs("device     cpu, without the queue\n", stderr);
}

void print_summary(const Job *job)
{
    const FLA_Datatype type = job->A.base->datatype;
    const double flops = job->flops * (is_complex(type) ? 4 : 1);

    print_matrix(job);
    fprintf(stderr, "time       %.3g s\n", job->seconds);
    fprintf(stderr, "rate       %.*f GFLOP/s\n", flops < 1e10 * job->seconds ? 3 : 1,
            job->seconds > 0 ? flops / job->seconds / 1e9 : 0);
    print_devices();
    fprintf(stderr, "residual   %.1e\n", job->residual);
    fprintf(stderr, "condition  %.1e\n", job->condition);
    if (job->condition * epsilon(type) >= 1)
        report(FLA_WARNING, job->paths[0],
               "the matrix is singular to working precision, so the result may be inaccurate");
    if (job->residual > WORST_RATIO * (double)job->A.m * epsilon(type))
        report(FLA_WARNING, job->paths[0], "the residual is larger than rounding explains");
}
