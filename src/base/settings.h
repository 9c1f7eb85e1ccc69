/* The settings of the process: what FLASH_Queue_* calls have chosen, or else the environment. */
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

/* What the environment variables say. A number is 0 where its variable is not set. */
typedef struct Settings {
    unsigned threads;
    unsigned openmp_limit, openblas_limit; /* OMP_NUM_THREADS and OPENBLAS_NUM_THREADS */
    dim_t block_size;
    size_t device_memory;
    bool has_ieee_products; /* The CUDA module reads this variable for itself. */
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

void forget_environment(void); /* so that the next call reads it again */

unsigned preferred_threads(void);                /* 0 for all the usable cores */
unsigned within_thread_limits(unsigned threads); /* that the environment sets on that default */
DeviceChoice preferred_devices(void);
void set_queue_enabled(bool is_enabled);

/* Whether no block size is set and no devices are named, so that a small problem needs no tasks. */
bool small_problems_stay_whole(void);

/* What this process takes of its node by default, where the ranks of a job share that. */
typedef struct NodeShare {
    unsigned core_sharers; /* the ranks that may run on its cores, itself included */
    unsigned card_sharers; /* those that see the same cards */
    unsigned place;        /* its number among the latter */
    unsigned cores;        /* its part of the shared cores, or 0 if it has them to itself */
} NodeShare;

NodeShare node_share(void);
void set_node_share(NodeShare share); /* for the life of the process */

void reset_settings(void); /* to the defaults */

#endif
