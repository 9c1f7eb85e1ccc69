/* Contexts, and the kernels that are built for each. */
#include <pthread.h>

#include "backends/opencl/module.h"

/* The assembler looks for the file where the compiler looks for headers. */
__asm__(".pushsection .rodata\n"
        "kernels_source: .incbin \"backends/opencl/kernels.cl\"\n"
        ".byte 0\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) const char kernels_source[];

static DeviceContext *device_contexts;
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t building = PTHREAD_MUTEX_INITIALIZER;

static Status hold_context(DeviceContext *device_context)
{
    cl_platform_id platform = NULL;

    if (device_context->context)
        return from_opencl(clRetainContext(device_context->context));

    cl_int code = clGetDeviceInfo(device_context->device, CL_DEVICE_PLATFORM,
                                  sizeof(cl_platform_id), &platform, NULL);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};

    if (code == CL_SUCCESS)
        device_context->context =
            clCreateContext(properties, 1, &device_context->device, NULL, NULL, &code);
    return from_opencl(code);
}

static Status add_device_context(cl_context context, cl_device_id device, DeviceContext **added)
{
    DeviceContext *device_context = malloc(sizeof *device_context);

    if (!device_context)
        return no_host_memory;
    *device_context =
        (DeviceContext){context, device, device_contexts ? device_contexts->number + 1 : 0,
                        !context, .next = device_contexts};

    const Status status = hold_context(device_context);

    if (is_ok(status))
        *added = device_contexts = device_context;
    else
        free(device_context);
    return status;
}

static bool matches(const DeviceContext *device_context, cl_context context, cl_device_id device)
{
    return device_context->device == device &&
           (context ? device_context->context == context : device_context->is_ours);
}

Status find_device_context(cl_context context, cl_device_id device, DeviceContext **device_context)
{
    pthread_mutex_lock(&listing);
    *device_context = device_contexts;
    while (*device_context && !matches(*device_context, context, device))
        *device_context = (*device_context)->next;

    const Status status =
        *device_context ? status_ok : add_device_context(context, device, device_context);

    pthread_mutex_unlock(&listing);
    return status;
}

static Status build(const DeviceContext *device_context, FLA_Datatype type, cl_program *built)
{
    cl_device_fp_config abilities = 0;
    char options[256];
    cl_int code = clGetDeviceInfo(device_context->device, CL_DEVICE_SINGLE_FP_CONFIG,
                                  sizeof abilities, &abilities, NULL);

    if (code != CL_SUCCESS)
        return from_opencl(code);

    /* A compiler may print its warnings. Unasked, it may miss a quotient by 2.5 ulps. */
    snprintf(options, sizeof options,
             "-w %s -DIS_SINGLE=%d -DIS_COMPLEX=%d -DGROUP_ROWS=%d -DGROUP_COLUMNS=%d "
             "-DITEM_COLUMNS=%d",
             abilities & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                 ? "-cl-fp32-correctly-rounded-divide-sqrt"
                 : "",
             is_single(type), is_complex(type), GROUP_ROWS, GROUP_COLUMNS, ITEM_COLUMNS);

    cl_program program = clCreateProgramWithSource(device_context->context, 1,
                                                   (const char *[]){kernels_source}, NULL, &code);

    if (code != CL_SUCCESS)
        return from_opencl(code);

    const Status status =
        from_opencl(clBuildProgram(program, 1, &device_context->device, options, NULL, NULL));

    if (!is_ok(status))
        return first_error(status, from_opencl(clReleaseProgram(program)));
    *built = program;
    return status_ok;
}

Status program_for(DeviceContext *device_context, FLA_Datatype type, cl_program *program)
{
    cl_program *kept = &device_context->programs[type_index(type)];

    pthread_mutex_lock(&building);

    const Status status = *kept ? status_ok : build(device_context, type, kept);

    *program = *kept;
    pthread_mutex_unlock(&building);
    return status;
}
