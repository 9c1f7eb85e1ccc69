/* The devices of all platforms, in one list: cards first, then integrated GPUs, then processors. */
#include <link.h>
#include <pthread.h>
#include <time.h>

#include "backends/opencl/module.h"
#include "base/services.h"
#include "base/settings.h"

enum {
    MOST_PLATFORMS = 16,
    WATCH_NANOSECONDS = 200000,
    VENDOR_INTEL = 0x8086,
    VENDOR_NVIDIA = 0x10de,
    STAGING_BYTES = 4 << 20 /* a copy costs more to issue than in CUDA */
};

static struct {
    struct Listed {
        cl_device_id id;
        FLA_Device_type type;
        unsigned platform;
    } devices[MAX_DEVICES];
    int count;
    Status status;
} found;

#define ASK(device, question, answer)                                                              \
    from_opencl(clGetDeviceInfo(device, question, sizeof(answer), &(answer), NULL))

static bool is_usable(cl_device_id id)
{
    cl_bool is_available = CL_FALSE;
    cl_bool has_compiler = CL_FALSE;
    char version[256] = "";

    return is_ok(ASK(id, CL_DEVICE_AVAILABLE, is_available)) && is_available &&
           is_ok(ASK(id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler)) && has_compiler &&
           is_ok(ASK(id, CL_DEVICE_VERSION, version)) && strcmp(version, "OpenCL 1.2") >= 0;
}

static Status list_device(cl_device_id id, unsigned platform)
{
    cl_device_type cl_type = 0;
    cl_bool shares_memory = CL_FALSE;
    const Status status = first_error(ASK(id, CL_DEVICE_TYPE, cl_type),
                                      ASK(id, CL_DEVICE_HOST_UNIFIED_MEMORY, shares_memory));
    const FLA_Device_type gpu = shares_memory ? FLA_DEVICE_INTEGRATED : FLA_DEVICE_CARD;
    const FLA_Device_type type = cl_type & CL_DEVICE_TYPE_GPU ? gpu : FLA_DEVICE_PROCESSOR;

    if (!is_ok(status) || found.count == MAX_DEVICES || !is_usable(id))
        return status;

    int place = found.count++;

    for (; place > 0 && found.devices[place - 1].type > type; place--)
        found.devices[place] = found.devices[place - 1];
    found.devices[place] = (struct Listed){id, type, platform};
    return status_ok;
}

static Status list_platform(cl_platform_id platform, unsigned number)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    const cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
    Status status = code == CL_DEVICE_NOT_FOUND ? status_ok : from_opencl(code);

    for (dim_t k = 0; code == CL_SUCCESS && k < min_dim(count, MAX_DEVICES); k++)
        status = first_error(status, list_device(ids[k], number));
    return status;
}

/* One broken platform does not hide the devices of the others. */
static void *list_platforms(void *unused)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    const cl_int code = clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    Status status = from_opencl(code);

    for (dim_t k = 0; code == CL_SUCCESS && k < min_dim(count, MOST_PLATFORMS); k++)
        status = first_error(status, list_platform(platforms[k], (unsigned)k));
    if (code == CL_PLATFORM_NOT_FOUND_KHR)
        status = (Status){FLA_DEVICE_UNAVAILABLE, "no OpenCL driver is installed"};
    found.status = found.count > 0 ? status_ok : status;
    return unused;
}

/* A search through the loaded objects, in the order in which they were loaded. */
typedef struct Search {
    uintptr_t address;
    size_t passed;
    bool is_llvm; /* which drivers use, and which the program may have loaded before them */
} Search;

static int holds_address(struct dl_phdr_info *object, size_t size, void *argument)
{
    Search *search = argument;

    (void)size;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD &&
            search->address - object->dlpi_addr - part->p_vaddr < part->p_memsz) {
            search->is_llvm = strstr(object->dlpi_name, "libLLVM") != NULL;
            return 1;
        }
    }
    search->passed++;
    return 0;
}

/* Removes the handlers that drivers have set, and notes those that the program has. */
static void keep_handlers(struct sigaction programs[NSIG], size_t objects_before)
{
    for (int signal = 1; signal < SIGRTMIN; signal++) {
        struct sigaction now;

        if (sigaction(signal, NULL, &now) != 0 || now.sa_handler == programs[signal].sa_handler)
            continue;

        Search search = {.address = (uintptr_t)now.sa_handler};

        if (dl_iterate_phdr(holds_address, &search) &&
            (search.passed >= objects_before || search.is_llvm))
            sigaction(signal, &programs[signal], NULL);
        else
            programs[signal] = now;
    }
}

/*
 * Drivers start threads, and PoCL also sets a signal stack and handlers. So they are loaded on a
 * temporary thread with signals blocked. The handlers are watched meanwhile, since the program may
 * be running, and setting its own.
 */
static void discover(void)
{
    static struct sigaction handlers[NSIG];
    const sigset_t mask = block_signals();
    Search all = {0};
    pthread_t thread;

    dl_iterate_phdr(holds_address, &all);
    for (int signal = 1; signal < SIGRTMIN; signal++)
        sigaction(signal, NULL, &handlers[signal]);
    if (pthread_create(&thread, NULL, list_platforms, NULL) == 0) {
        while (pthread_tryjoin_np(thread, NULL) != 0) {
            keep_handlers(handlers, all.passed);
            nanosleep(&(struct timespec){.tv_nsec = WATCH_NANOSECONDS}, NULL);
        }
    } else {
        list_platforms(NULL);
    }
    keep_handlers(handlers, all.passed);
    restore_signals(&mask);
}

Status count_devices(int *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, discover);
    *count = found.count;
    return found.status;
}

cl_device_id device_at(int index)
{
    return found.devices[index].id;
}

Status find_if_double(cl_device_id device, bool *has_double)
{
    cl_device_fp_config abilities = 0;
    const Status status = ASK(device, CL_DEVICE_DOUBLE_FP_CONFIG, abilities);

    *has_double = abilities != 0;
    return status;
}

/* The multiply-adds of a compute unit in a clock, which OpenCL does not tell for a GPU. */
static double lanes_of(FLA_Device_type type, cl_uint vendor, cl_uint vector_width)
{
    if (type == FLA_DEVICE_PROCESSOR)
        return fmax(vector_width, 1);
    if (vendor == VENDOR_INTEL)
        return 8;
    return vendor == VENDOR_NVIDIA ? 128 : 64;
}

/* Nor does it tell the rate in double. The GPUs that are fast in it have error correction. */
static Status estimate_rates(cl_device_id id, FLA_Device_type type, double rates[PRECISIONS])
{
    cl_uint units = 0;
    cl_uint megahertz = 0;
    cl_uint vendor = 0;
    cl_uint width = 0;
    cl_bool corrects_errors = CL_FALSE;
    bool has_double = false;
    Status status = first_error(ASK(id, CL_DEVICE_MAX_COMPUTE_UNITS, units),
                                ASK(id, CL_DEVICE_MAX_CLOCK_FREQUENCY, megahertz));

    status = first_error(status, ASK(id, CL_DEVICE_VENDOR_ID, vendor));
    status = first_error(status, ASK(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, width));
    status = first_error(status, ASK(id, CL_DEVICE_ERROR_CORRECTION_SUPPORT, corrects_errors));
    status = first_error(status, find_if_double(id, &has_double));

    const double hertz = megahertz > 0 ? 1e6 * megahertz : 1e9;
    const double ratio = corrects_errors || type == FLA_DEVICE_PROCESSOR ? 2 : 16;

    rates[SINGLE_PRECISION] = 2 * hertz * units * lanes_of(type, vendor, width);
    rates[DOUBLE_PRECISION] = has_double ? rates[SINGLE_PRECISION] / ratio : 0;
    return status;
}

Status describe_device(int index, DeviceFacts *facts)
{
    cl_device_id id = device_at(index);
    char version[256] = "";
    cl_ulong memory = 0;

    *facts = (DeviceFacts){.staging_bytes = STAGING_BYTES,
                           .type = found.devices[index].type,
                           .driver = found.devices[index].platform,
                           .waits_are_slow = true};

    Status status = first_error(ASK(id, CL_DEVICE_NAME, facts->name),
                                ASK(id, CL_DEVICE_GLOBAL_MEM_SIZE, memory));

    status = first_error(status, ASK(id, CL_DEVICE_VERSION, version));
    status = first_error(status, estimate_rates(id, facts->type, facts->rates));

    /* The version is "OpenCL", a number, and then whatever the vendor likes. */
    const char *number = version + strcspn(version, "0123456789");

    snprintf(facts->libraries, sizeof facts->libraries, "OpenCL %.*s, CLBlast",
             (int)min_dim(strcspn(number, " "), 16), number);
    facts->memory = memory;
    return status;
}
