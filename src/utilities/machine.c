/* The public description of the machine, copied from what the runtime knows. */
#include "backends/cpu/openblas.h"
#include "base/array.h"
#include "base/check.h"
#include "supermatrix/exec/runtime_info.h"
#include "supermatrix/sched/cost_model.h"

typedef struct Description {
    FLA_Machine machine; /* first, so that the two have one address */
    Array allocations;   /* of pointers */
    bool is_incomplete;  /* an allocation has failed */
} Description;

/* Zeros that are freed with the description, or NULL. */
static void *allocate(Description *owner, size_t bytes)
{
    void *memory = calloc(1, max_dim(bytes, 1));

    if (memory && ARRAY_APPEND(&owner->allocations, memory))
        return memory;
    free(memory);
    owner->is_incomplete = true;
    return NULL;
}

static const char *copy_text(Description *owner, const char *text)
{
    char *copy = text ? allocate(owner, strlen(text) + 1) : NULL;

    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static const char *copy_cause(Description *owner, Status status)
{
    return is_ok(status) ? NULL : copy_text(owner, status.cause);
}

/* Sets *list to a list of `count` empty devices. Returns them as an array, or NULL. */
static FLA_Device *create_list(Description *owner, size_t count, const FLA_Device *const **list)
{
    const FLA_Device **pointers = allocate(owner, (count + 1) * sizeof(FLA_Device *));
    FLA_Device *devices = pointers ? allocate(owner, count * sizeof *devices) : NULL;

    for (size_t k = 0; devices && k < count; k++) {
        devices[k] = (FLA_Device){.name = "", .libraries = ""};
        pointers[k] = &devices[k];
    }
    *list = pointers;
    return devices;
}

static void copy_facts(Description *owner, const DeviceFacts *facts, FLA_Device *device)
{
    device->name = copy_text(owner, facts->name);
    device->type = facts->type;
    device->memory = facts->memory;
    device->rates[FLA_IN_SINGLE] = facts->rates[SINGLE_PRECISION];
    device->rates[FLA_IN_DOUBLE] = facts->rates[DOUBLE_PRECISION];
}

static void list_started(Description *owner, const RuntimeInfo *runtime)
{
    FLA_Device *devices = create_list(owner, runtime->device_count, &owner->machine.devices);

    for (unsigned k = 0; devices && k < runtime->device_count; k++) {
        const DeviceInfo *info = &runtime->devices[k];
        FLA_Device_link *links = allocate(owner, k * sizeof *links);

        for (unsigned earlier = 0; links && earlier < k; earlier++)
            links[earlier] = info->links[earlier];
        copy_facts(owner, &info->facts, &devices[k]);
        devices[k].label = copy_text(owner, info->label);
        devices[k].libraries = copy_text(owner, info->facts.libraries);
        devices[k].shares[FLA_IN_SINGLE] = info->shares[SINGLE_PRECISION];
        devices[k].shares[FLA_IN_DOUBLE] = info->shares[DOUBLE_PRECISION];
        devices[k].tasks = info->tasks;
        devices[k].links = links;
    }
}

static void list_unusable(Description *owner, const PassedOver cards[], unsigned count)
{
    FLA_Device *devices = create_list(owner, count, &owner->machine.unusable);

    for (unsigned k = 0; devices && k < count; k++) {
        devices[k].label = copy_text(owner, cards[k].label);
        devices[k].error = copy_text(owner, cards[k].cause);
    }
}

static void list_opencl(Description *owner, bool is_wanted)
{
    const Backend *backend = NULL;
    int count = 0;
    Status status = is_wanted ? backend_alone(KIND_OPENCL, &backend) : status_ok;

    if (is_wanted && is_ok(status))
        status = backend->count(&count);
    owner->machine.opencl_error = copy_cause(owner, status);

    FLA_Device *devices = create_list(owner, (size_t)count, &owner->machine.opencl);

    for (int k = 0; devices && k < count; k++) {
        DeviceFacts facts = {.type = FLA_DEVICE_CARD};
        char label[32];

        snprintf(label, sizeof label, "%s:%d", kind_name(KIND_OPENCL), k);
        status = backend->describe ? backend->describe(k, &facts) : status_ok;
        devices[k].label = copy_text(owner, label);
        devices[k].error = copy_cause(owner, status);
        if (is_ok(status))
            copy_facts(owner, &facts, &devices[k]);
    }
}

static void describe(Description *owner, unsigned options)
{
    FLA_Machine *machine = &owner->machine;
    const Status blas = openblas_load();
    RuntimeInfo runtime;

    machine->blas = is_ok(blas) ? copy_text(owner, openblas_config()) : NULL;
    machine->blas_error = copy_cause(owner, blas);
    if (options & FLA_START_DEVICES)
        machine->devices_error = copy_cause(owner, start_devices());
    get_runtime_info(&runtime);
    machine->processor = copy_text(owner, runtime.processor);
    machine->threads = runtime.threads;
    machine->rates[FLA_IN_SINGLE] = rate_of_cores(runtime.threads, SINGLE_PRECISION);
    machine->rates[FLA_IN_DOUBLE] = rate_of_cores(runtime.threads, DOUBLE_PRECISION);
    machine->tasks = runtime.cpu_tasks;
    list_started(owner, &runtime);
    list_unusable(owner, runtime.passed_over, runtime.passed_over_count);
    list_opencl(owner, options & FLA_LIST_OPENCL);
}

FLA_Error FLA_Machine_describe(unsigned options, FLA_Machine **machine)
{
    Check check = check_call(__func__);

    check_pointer(&check, "machine", machine);
    if (options > (FLA_START_DEVICES | FLA_LIST_OPENCL))
        refuse(&check, FLA_INVALID_VALUE,
               "options is %u, not a union of FLA_START_DEVICES and FLA_LIST_OPENCL", options);
    if (failed(&check))
        return check.error;

    Description *description = calloc(1, sizeof *description);

    if (description)
        describe(description, options);
    if (description && !description->is_incomplete) {
        *machine = &description->machine;
    } else {
        FLA_Machine_free((FLA_Machine *)description);
        refuse(&check, FLA_OUT_OF_MEMORY, "no memory for the description");
    }
    return check.error;
}

void FLA_Machine_free(FLA_Machine *machine)
{
    const Array allocations = machine ? ((Description *)machine)->allocations : (Array){0};

    for (size_t k = 0; k < allocations.count; k++)
        free(((void **)allocations.items)[k]);
    free(allocations.items);
    free(machine);
}
