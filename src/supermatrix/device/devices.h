/* All the devices of the process: finding them, starting them and stopping them. */
#ifndef TRIFLAME_SUPERMATRIX_DEVICE_DEVICES_H
#define TRIFLAME_SUPERMATRIX_DEVICE_DEVICES_H

#include "supermatrix/graph/task.h"
#include "supermatrix/sched/cost_model.h"

enum {
    FAILURE_BYTES = 1024 /* the most that the cause of a failed start takes */
};

typedef struct Loaded {
    const Backend *backend; /* NULL if the status is an error */
    int cards;
    Status status;
} Loaded;

/*
 * Under the devices' lock, or on the thread that is starting them. A failure is not tried again
 * until the back ends are forgotten.
 */
Loaded load_backend(DeviceKind kind);
void forget_backends(void);
bool backend_lacks_driver(DeviceKind kind); /* as far as that shows without loading its module */

/* In the child of a fork, where a driver that the parent has started cannot be used. */
void abandon_backends(bool were_starting);
bool backends_are_abandoned(void); /* needs no lock */

/*
 * Takes devices from this back end instead of a module; NULL undoes it. For tests, while stopped.
 */
void substitute_backend(DeviceKind kind, const Backend *backend);

/* Says in `text` that what has that label is not available, and why. */
Status unavailable(const char *label, const char *cause, char text[FAILURE_BYTES]);

/* For exec/device_startup.c, without the scheduler's lock. The devices are all of one kind. */
Status open_devices(bool is_in_background);
void close_devices(void);
void abandon_devices(void); /* in the child of a fork */

void reorder_device_queues(void);

/* Lets caches that shrank for lack of memory try their full size again. */
void restore_device_capacities(void);

/* NULL beyond the last one. */
Device *started_device(unsigned number);
void describe_devices(RuntimeInfo *info);

/* The devices that get the tasks of a datatype, and the one at a place among them. */
const Selection *selection_for(FLA_Datatype type);
Device *selected_device(const Selection *selection, unsigned place);

/* These need the devices to be started, and take the lock themselves. */
Selection copy_selection(FLA_Datatype type);
bool devices_can_run(const Kernel *kernel, FLA_Datatype type);

#endif
