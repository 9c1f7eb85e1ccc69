/* When the devices are worth starting, and when they are worth waiting for. */
#ifndef TRIFLAME_DISPATCH_DEVICE_DEMAND_H
#define TRIFLAME_DISPATCH_DEVICE_DEMAND_H

#include <stdbool.h>

/* About how long a driver and a card take to start. */
static const double seconds_to_start = 0.5;

/* What a call would gain from the devices. */
typedef struct Demand {
    double seconds; /* that it should take on the cores */
    bool pays;      /* by its size, and not only as a trial */
    bool can_join;  /* devices that start while it runs could take its tasks */
} Demand;

typedef enum Supply {
    NO_DEVICES,     /* for this call */
    DEVICES_LATER,  /* they are starting, and may join it */
    DEVICES_STARTED /* at least one */
} Supply;

/* Starts the devices if that is due, and waits for them only where it costs the call little. */
Supply ask_for_devices(Demand demand);

/* Counts time on the cores that devices might have saved. */
void add_time_without_devices(double seconds);
void forget_time_without_devices(void);

#endif
