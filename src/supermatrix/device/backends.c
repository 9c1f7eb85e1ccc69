/* The back end of each kind of device, loaded at first use. */
#include "base/module.h"
#include "supermatrix/device/cuda_driver.h"
#include "supermatrix/device/devices.h"

static struct {
    const Backend *substitute;
    bool was_tried;
    Loaded loaded;
    char failure[FAILURE_BYTES];
} kinds[DEVICE_KINDS];

static bool driver_is_loaded, is_abandoned;

void substitute_backend(DeviceKind kind, const Backend *backend)
{
    kinds[kind].substitute = backend;
}

Status unavailable(const char *label, const char *cause, char text[FAILURE_BYTES])
{
    snprintf(text, FAILURE_BYTES, "%s is not available: %.900s", label, cause);
    return (Status){FLA_DEVICE_UNAVAILABLE, text};
}

static Loaded failure_of(DeviceKind kind, const char *cause)
{
    return (Loaded){.status = unavailable(kind_name(kind), cause, kinds[kind].failure)};
}

static Loaded load(DeviceKind kind)
{
    Loaded loaded = {.backend = kinds[kind].substitute};
    char why[900];

    if (is_abandoned)
        return failure_of(kind, "this is the child of a process that had started a driver");
    if (!loaded.backend)
        loaded.backend = module_symbol(kind_name(kind), BACKEND_SYMBOL_NAME, why, sizeof why);
    if (!loaded.backend)
        return failure_of(kind, why);
    loaded.status = loaded.backend->count(&loaded.cards);
    if (!is_ok(loaded.status))
        return failure_of(kind, loaded.status.cause);
    driver_is_loaded = true;
    return loaded;
}

Loaded load_backend(DeviceKind kind)
{
    if (!kinds[kind].was_tried)
        kinds[kind].loaded = load(kind);
    kinds[kind].was_tried = true;
    return kinds[kind].loaded;
}

bool backend_lacks_driver(DeviceKind kind)
{
    return kind == KIND_CUDA && !kinds[kind].substitute && !cuda_may_be_installed();
}

void forget_backends(void)
{
    for (DeviceKind kind = 0; kind < DEVICE_KINDS; kind++)
        kinds[kind].was_tried = false;
}

void abandon_backends(bool were_starting)
{
    is_abandoned = is_abandoned || driver_is_loaded || were_starting;
    forget_backends();
}

bool backends_are_abandoned(void)
{
    return is_abandoned;
}
