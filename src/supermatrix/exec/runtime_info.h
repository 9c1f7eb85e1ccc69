/* Starting the runtime, and what it then has to work with. These take the locks that they need. */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_RUNTIME_INFO_H
#define TRIFLAME_SUPERMATRIX_EXEC_RUNTIME_INFO_H

#include "backends/backend.h"
#include "base/settings.h"

typedef struct DeviceInfo {
    char label[32]; /* such as "cuda:0" */
    DeviceKind kind;
    int index; /* in its back end */
    DeviceFacts facts;
    size_t cache_bytes;                 /* the cap */
    size_t block_bytes;                 /* of the largest blocks that it has room to work on */
    double shares[PRECISIONS];          /* of the work that the devices get; 0 if it is left out */
    FLA_Device_link links[MAX_DEVICES]; /* to the devices before it, by their numbers */
    unsigned long tasks, evictions;
    size_t bytes_uploaded, bytes_downloaded, bytes_from_peers;
} DeviceInfo;

/* A card that was tried at the last start, and could not be used. */
typedef struct PassedOver {
    char label[32];
    const char *cause;
} PassedOver;

/* Counts run from the last FLA_Finalize. A call too small for the queue is no task. */
typedef struct RuntimeInfo {
    char processor[128];
    unsigned threads;
    unsigned long cpu_tasks;
    unsigned device_count; /* of those that have been started */
    DeviceInfo devices[MAX_DEVICES];
    unsigned passed_over_count;
    PassedOver passed_over[MAX_DEVICES];
} RuntimeInfo;

void get_runtime_info(RuntimeInfo *info);

/* Starts the devices that the settings allow, and waits. If there are none, the status says why. */
Status start_devices(void);

/* Loads a back end without starting a device, whatever the settings say of devices. */
Status backend_alone(DeviceKind kind, const Backend **backend);

/* Around the life of each graph. In between, the pool runs and OpenBLAS is held at one thread. */
void runtime_enter(void);
void runtime_leave(void);

/* Ends this thread's region. If no other thread has a graph, stops all and calls `reset`. */
void stop_runtime(const char *function, void (*reset)(void));

#endif
