/*
 * The devices start once the work that they could have taken, with the present call's, keeps the
 * cores busy for as long as a start takes. So a short program never pays for them, even at exit.
 */
#include "dispatch/device_demand.h"

#include "supermatrix/device/cuda_driver.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/exec/device_startup.h"
#include "supermatrix/sched/scheduler.h"

/*
 * A start takes about twice as long while all the cores are busy. So a call that would take the
 * cores longer than this leaves them idle, but only until the start has taken as long.
 */
static const double seconds_of_patience = 0.75;

/*
 * A call waits to the end if it would take so many starts on the cores. It then has blocks that
 * suit the devices. One that they cannot join waits sooner.
 */
static const double starts_to_wait = 10;
static const double starts_to_wait_if_unjoinable = 2;

static double seconds_without_devices; /* under the scheduler's lock */

static double time_without_devices(void)
{
    lock_scheduler();
    const double seconds = seconds_without_devices;
    unlock_scheduler();
    return seconds;
}

void add_time_without_devices(double seconds)
{
    lock_scheduler();
    seconds_without_devices += seconds;
    unlock_scheduler();
}

void forget_time_without_devices(void)
{
    lock_scheduler();
    seconds_without_devices = 0;
    unlock_scheduler();
}

static bool is_worth_waiting(Demand demand)
{
    const double starts = demand.can_join ? starts_to_wait : starts_to_wait_if_unjoinable;

    return demand.pays && demand.seconds >= starts * seconds_to_start;
}

Supply ask_for_devices(Demand demand)
{
    bool waits = is_worth_waiting(demand);

    if (!waits && start_state() == START_NOT_BEGUN) {
        const bool is_due =
            time_without_devices() + (demand.pays ? demand.seconds : 0) >= seconds_to_start;

        /* A context that is running has had most of its start. */
        waits = (demand.pays || is_due) && cuda_is_running();
        if (!waits && !is_due)
            return NO_DEVICES;
        if (!waits)
            start_devices_in_background();
    }
    if (!waits && demand.pays && demand.seconds >= seconds_of_patience)
        await_start(seconds_of_patience);
    if (waits || start_state() == START_OVER)
        return is_ok(start_devices()) ? DEVICES_STARTED : NO_DEVICES;
    return demand.pays && demand.can_join ? DEVICES_LATER : NO_DEVICES;
}
