#include "kernels/opencl/workshop.h"

#include <pthread.h>

/* The assembler looks for the file where the compiler looks for headers. */
__asm__(".pushsection .rodata\n"
        "kernels_source: .incbin \"kernels/opencl/kernels.cl\"\n"
        ".byte 0\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) const char kernels_source[];

static Workshop *workshops;
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t building = PTHREAD_MUTEX_INITIALIZER;

static Status hold_context(Workshop *workshop)
{
    cl_platform_id platform = NULL;

    if (workshop->context)
        return from_opencl(clRetainContext(workshop->context));

    cl_int code = clGetDeviceInfo(workshop->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                                  &platform, NULL);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};

    if (code == CL_SUCCESS)
        workshop->context = clCreateContext(properties, 1, &workshop->device, NULL, NULL, &code);
    return from_opencl(code);
}

static Status add_workshop(cl_context context, cl_device_id device, Workshop **added)
{
    Workshop *workshop = malloc(sizeof *workshop);

    if (!workshop)
        return no_host_memory;
    *workshop = (Workshop){context, device, workshops ? workshops->number + 1 : 0, !context,
                           .next = workshops};

    const Status status = hold_context(workshop);

    if (is_ok(status))
        *added = workshops = workshop;
    else
        free(workshop);
    return status;
}

static bool matches(const Workshop *workshop, cl_context context, cl_device_id device)
{
    return workshop->device == device &&
           (context ? workshop->context == context : workshop->is_ours);
}

Status find_workshop(cl_context context, cl_device_id device, Workshop **workshop)
{
    pthread_mutex_lock(&listing);
    *workshop = workshops;
    while (*workshop && !matches(*workshop, context, device))
        *workshop = (*workshop)->next;

    const Status status = *workshop ? all_well : add_workshop(context, device, workshop);

    pthread_mutex_unlock(&listing);
    return status;
}

static Status build(const Workshop *workshop, FLA_Datatype type, cl_program *built)
{
    cl_device_fp_config abilities = 0;
    char options[256];
    cl_int code = clGetDeviceInfo(workshop->device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof abilities,
                                  &abilities, NULL);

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

    cl_program program = clCreateProgramWithSource(workshop->context, 1,
                                                   (const char *[]){kernels_source}, NULL, &code);

    if (code != CL_SUCCESS)
        return from_opencl(code);

    const Status status =
        from_opencl(clBuildProgram(program, 1, &workshop->device, options, NULL, NULL));

    if (!is_ok(status))
        return first_error(status, from_opencl(clReleaseProgram(program)));
    *built = program;
    return all_well;
}

Status workshop_program(Workshop *workshop, FLA_Datatype type, cl_program *program)
{
    cl_program *kept = &workshop->programs[type_index(type)];

    pthread_mutex_lock(&building);

    const Status status = *kept ? all_well : build(workshop, type, kept);

    *program = *kept;
    pthread_mutex_unlock(&building);
    return status;
}
