/* What the environment variables say. */
#ifndef TRIFLAME_BASE_SETTINGS_H
#define TRIFLAME_BASE_SETTINGS_H

#include <limits.h>

#include "base/device_kind.h"
#include "base/scalar.h"

enum {
    MAX_DEVICES = 32,
    MAX_THREADS = 1024
};

typedef enum DeviceChoice {
    DEVICES_AUTO, /* where they pay */
    DEVICES_NONE,
    DEVICES_NAMED /* for every task that they can run */
} DeviceChoice;

/* A number is 0 where its variable is not set. */
typedef struct Settings {
    unsigned threads;
    unsigned openmp_limit, openblas_limit; /* OMP_NUM_THREADS and OPENBLAS_NUM_THREADS */
    dim_t block_size;
    size_t device_memory;
    DeviceChoice devices;
    DeviceKind kind;       /* of those that are named */
    unsigned device_count; /* 0 for all that the back end has */
    int device_indices[MAX_DEVICES];
    char trace_file[PATH_MAX], dag_file[PATH_MAX]; /* or empty */
} Settings;

static inline unsigned within_limit(unsigned limit, unsigned threads)
{
    return limit && limit < threads ? limit : threads;
}

/* Reads the environment at the first call, with a warning for each value it cannot use. */
const Settings *settings(void);

/* Makes the next call read it again, and forgets the choices that were laid over it. */
void settings_forget(void);

#endif
