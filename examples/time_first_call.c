/*
 * Times a program's first Cholesky factorizations, each in a fresh process, and checks the results.
 *
 *     time_first_call ORDER...        the first call, under TRIFLAME_DEVICES=cpu, auto and cuda
 *     time_first_call running ORDER   the first calls on pinned memory where CUDA is running, in
 *                                     turns with copying to cuSOLVER and back
 *
 * CUDA's libraries are loaded by name, so that the first form does not have them beforehand.
 */
#include <FLAME.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CALLS = 6,
    TO_DEVICE = 1, /* as cudaMemcpy and cuSOLVER number them */
    TO_HOST = 2,
    LOWER = 0
};

static void require(int condition, const char *what)
{
    if (!condition) {
        printf("\n%s\n", what);
        exit(1);
    }
}

/* The lower triangle of a matrix whose factor is all ones. */
static void fill(double *a, dim_t n)
{
    for (dim_t j = 0; j < n; j++) {
        for (dim_t i = j; i < n; i++)
            a[i + j * n] = (double)(j + 1);
    }
}

static void check(const double *a, dim_t n)
{
    for (dim_t j = 0; j < n; j++) {
        for (dim_t i = j; i < n; i++)
            require(fabs(a[i + j * n] - 1) < 1e-9, "the factor is wrong");
    }
}

static double time_cholesky(double *a, dim_t n)
{
    FLA_Obj A;

    fill(a, n);
    require(FLA_Obj_create_without_buffer(FLA_DOUBLE, n, n, &A) == FLA_SUCCESS &&
                FLA_Obj_attach_buffer(a, 1, n, &A) == FLA_SUCCESS,
            "no object");

    const double start = FLA_Clock();

    require(FLA_Chol(FLA_LOWER_TRIANGULAR, A) == FLA_SUCCESS, "the call failed");

    const double seconds = FLA_Clock() - start;

    check(a, n);
    FLA_Obj_free_without_buffer(&A);
    return seconds;
}

static unsigned long tasks_on_devices(FLA_Bool *has_device)
{
    FLA_Machine *machine = NULL;
    unsigned long tasks = 0;

    require(FLA_Machine_describe(0, &machine) == FLA_SUCCESS, "no description");
    *has_device = machine->devices[0] != NULL;
    for (const FLA_Device *const *device = machine->devices; *device; device++)
        tasks += (*device)->tasks;
    FLA_Machine_free(machine);
    return tasks;
}

typedef struct FirstCall {
    double seconds, process_seconds;
    unsigned long device_tasks;
    FLA_Bool has_device;
} FirstCall;

static FirstCall time_first_call(dim_t n, const char *devices)
{
    const double start = FLA_Clock();
    FirstCall call = {0};
    int ends[2];
    int status = 0;

    fflush(stdout);
    require(pipe(ends) == 0, "no pipe");

    const pid_t child = fork();

    if (child == 0) {
        double *a = malloc(n * n * sizeof *a);

        require(a && setenv("TRIFLAME_DEVICES", devices, 1) == 0, "no memory");
        call.seconds = time_cholesky(a, n);
        call.device_tasks = tasks_on_devices(&call.has_device);
        exit(write(ends[1], &call, sizeof call) != sizeof call);
    }
    close(ends[1]);
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0 &&
                read(ends[0], &call, sizeof call) == sizeof call,
            "a child failed");
    close(ends[0]);
    call.process_seconds = FLA_Clock() - start;
    printf("%6lu %-5s %7.0f ms, process %5.0f ms, %5lu tasks on devices", (unsigned long)n, devices,
           1e3 * call.seconds, 1e3 * call.process_seconds, call.device_tasks);
    return call;
}

/* `cuda` shows what waiting for the card would cost. It is run only if `auto` has found one. */
static void compare_first_calls(dim_t n)
{
    const FirstCall on_cores = time_first_call(n, "cpu");

    printf("\n");

    const FirstCall by_default = time_first_call(n, "auto");

    printf(", %.2fx the cores' speed\n", on_cores.seconds / by_default.seconds);
    if (by_default.has_device)
        printf(", %.2fx\n", on_cores.seconds / time_first_call(n, "cuda").seconds);
}

static void *function_of(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_NOW);
    void *function = handle ? dlsym(handle, name) : NULL;

    require(function != NULL, function ? "" : dlerror());
    return function;
}

static void compare_in_running_cuda(int n)
{
    int (*allocate_pinned)(double **, size_t) = function_of("libcudart.so", "cudaMallocHost");
    int (*allocate)(void **, size_t) = function_of("libcudart.so", "cudaMalloc");
    int (*copy)(void *, const void *, size_t, int) = function_of("libcudart.so", "cudaMemcpy");
    int (*create)(void **) = function_of("libcusolver.so", "cusolverDnCreate");
    int (*measure)(void *, int, int, void *, int, int *) =
        function_of("libcusolver.so", "cusolverDnDpotrf_bufferSize");
    int (*potrf)(void *, int, int, void *, int, void *, int, void *) =
        function_of("libcusolver.so", "cusolverDnDpotrf");
    const size_t bytes = (size_t)n * (size_t)n * sizeof(double);
    double *a = NULL;
    void *on_device = NULL;
    void *work = NULL;
    void *info = NULL;
    void *solver = NULL;
    int length = 0;
    unsigned long tasks = 0;

    require(allocate_pinned(&a, bytes) == 0 && allocate(&on_device, bytes) == 0 &&
                create(&solver) == 0 && measure(solver, LOWER, n, on_device, n, &length) == 0 &&
                allocate(&work, (size_t)length * sizeof(double)) == 0 &&
                allocate(&info, sizeof(int)) == 0,
            "CUDA does not start");
    for (int call = 1; call <= CALLS; call++) {
        const double ours = time_cholesky(a, (dim_t)n);
        const unsigned long tasks_before = tasks;

        tasks = tasks_on_devices(&(FLA_Bool){0});
        fill(a, (dim_t)n);

        const double start = FLA_Clock();

        require(copy(on_device, a, bytes, TO_DEVICE) == 0 &&
                    potrf(solver, LOWER, n, on_device, n, work, length, info) == 0 &&
                    copy(a, on_device, bytes, TO_HOST) == 0,
                "cuSOLVER failed");

        const double theirs = FLA_Clock() - start;

        check(a, (dim_t)n);
        printf("call %d: %6.1f ms, %4lu tasks on devices; cuSOLVER %6.1f ms; %.2fx\n", call,
               1e3 * ours, tasks - tasks_before, 1e3 * theirs, theirs / ours);
    }
}

static int order_from(const char *text)
{
    const long order = strtol(text, NULL, 10);

    require(order > 0 && order <= 100000, "an order must be from 1 to 100000");
    return (int)order;
}

int main(int argc, char **argv)
{
    require(argc > 1, "usage: time_first_call ORDER... | running ORDER");
    if (argc == 3 && strcmp(argv[1], "running") == 0) {
        compare_in_running_cuda(order_from(argv[2]));
        return 0;
    }
    for (int k = 1; k < argc; k++)
        compare_first_calls((dim_t)order_from(argv[k]));
    return 0;
}
