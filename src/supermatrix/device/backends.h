/* The back end of each kind of device, loaded at first use. All this is under the start-up lock. */
#ifndef TRIFLAME_SUPERMATRIX_DEVICE_BACKENDS_H
#define TRIFLAME_SUPERMATRIX_DEVICE_BACKENDS_H

#include "backends/backend.h"
#include "base/device_kind.h"

enum {
    FAILURE_BYTES = 1024 /* the most that the cause of a failed start takes */
};

typedef struct Loaded {
    const Backend *backend; /* NULL if the status is an error */
    int cards;
    Status status;
} Loaded;

/* A failure is not tried again until the back ends are forgotten. */
Loaded load_backend(DeviceKind kind);
void forget_backends(void);

/* In the child of a fork, where a driver that the parent has started cannot be used. */
void abandon_backends(void);
bool backends_are_abandoned(void); /* needs no lock */

/*
 * Takes devices from this back end instead of a module; NULL undoes it. For tests, while stopped.
 */
void substitute_backend(DeviceKind kind, const Backend *backend);

/* Says in `text` that what has that label is not available, and why. */
Status unavailable(const char *label, const char *cause, char text[FAILURE_BYTES]);

#endif
