#include "supermatrix/device/cuda_driver.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/fork.h"
#include "base/loaded.h"

static const char driver_name[] = "libcuda.so.1";

static atomic_bool is_said_to_run;

void substitute_running_cuda(bool is_running)
{
    is_said_to_run = is_running;
}

/* CUDA's own libraries may know a path to the driver that this one does not. */
bool cuda_may_be_installed(void)
{
    if (access("/dev/nvidiactl", F_OK) == 0 || dlopen(driver_name, RTLD_LAZY))
        return true;
    dlerror();
    return false;
}

/* Each of the driver's functions returns 0 on success, and fails until the driver has started. */
static bool has_context(void *driver)
{
    int (*count_cards)(int *count) = find_symbol(driver, "cuDeviceGetCount");
    int (*get_card)(int *card, int index) = find_symbol(driver, "cuDeviceGet");
    int (*get_state)(int card, unsigned *flags, int *is_active) =
        find_symbol(driver, "cuDevicePrimaryCtxGetState");
    int count = 0;

    if (!count_cards || !get_card || !get_state || count_cards(&count) != 0)
        return false;
    for (int k = 0; k < count; k++) {
        int card = 0;
        int is_active = 0;

        if (get_card(&card, k) == 0 && get_state(card, &(unsigned){0}, &is_active) == 0 &&
            is_active)
            return true;
    }
    return false;
}

bool cuda_is_running(void)
{
    hold_off_forks();

    void *driver = dlopen(driver_name, RTLD_LAZY | RTLD_NOLOAD);
    const bool is_running = is_said_to_run || (driver && has_context(driver));

    if (driver)
        dlclose(driver);
    else
        dlerror(); /* or the program would find it */
    allow_forks();
    return is_running;
}
