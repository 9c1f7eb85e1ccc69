/* What the files of the OpenCL module share. A tile's memory is a cl_mem. */
#ifndef TRIFLAME_BACKENDS_OPENCL_MODULE_H
#define TRIFLAME_BACKENDS_OPENCL_MODULE_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#include <clblast_c.h>

#include "backends/backend.h"

/* Takes a status of OpenCL or of CLBlast, whose numbers do not clash. */
Status from_opencl(cl_int code);

static const Status no_host_memory = {FLA_OUT_OF_MEMORY, "out of host memory"};

Status count_devices(int *count);

/* Of a device that has been counted. */
cl_device_id device_at(int index);
Status describe_device(int index, DeviceFacts *facts);

Status find_if_double(cl_device_id device, bool *has_double);

/* A work-group of our kernels. A device may have no more than 32 KiB of local memory. */
enum {
    GROUP_ROWS = 32,
    GROUP_COLUMNS = 8,
    ITEM_COLUMNS = 2 /* that an item solves for: more leave too few groups to fill a card */
};

/*
 * A DeviceContext is one device in one OpenCL context, with our kernels as built for it. It retains
 * that context until the process ends, as CLBlast's cache of programs does anyway.
 */
typedef struct DeviceContext {
    cl_context context;
    cl_device_id device;
    int number; /* unique in the process */
    bool is_ours;
    cl_program programs[FLOATING_TYPES];
    struct DeviceContext *next;
} DeviceContext;

/* A NULL context stands for the library's own. Any thread may call these. */
Status find_device_context(cl_context context, cl_device_id device, DeviceContext **device_context);

/* Builds it at the first call for that type. */
Status program_for(DeviceContext *device_context, FLA_Datatype type, cl_program *program);

/* Buffers kept for another use, since a driver is slow to make and free them. For one thread. */
typedef struct Pool {
    cl_context context;
    bool needs_exact_fit; /* or else any idle buffer that is large enough will do */
    struct Idle *idle;
} Pool;

/* *is_new tells a buffer that has had no use, and may have no memory behind it yet. */
Status pool_take(Pool *pool, size_t bytes, void **buffer, bool *is_new);
Status pool_give_back(Pool *pool, cl_mem buffer);
Status pool_empty(Pool *pool);

/* The kernels of kernels.cl. */
typedef enum OwnKernel {
    UPDATE_KERNEL,
    SOLVE_KERNEL,
    OWN_KERNELS
} OwnKernel;

struct Stream {
    cl_command_queue queue; /* in order */
    DeviceContext *device_context;
    Pool workspace;
    cl_kernel kernels[FLOATING_TYPES][OWN_KERNELS]; /* each holds arguments, so none is shared */
};

struct Event {
    cl_event marker; /* NULL until it is first recorded */
};

/* Gives up the stream's queue, kernels and workspace. OpenCL keeps each while work needs it. */
Status clear_stream(Stream *stream);

Status record_event(Stream *stream, Event *event);
Status await_event(Stream *stream, Event *event);
Status clear_event(Event *event);

extern const Interop opencl_interop;
extern const Routines opencl_routines;

/* These call CLBlast. Call start_clblast on the queue first. */
Status start_clblast(cl_command_queue queue);
GeneralUpdate opencl_gemm, opencl_gemv;
Status opencl_herk(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Scalar beta,
                   Triangle C);

/* These are recursions onto CLBlast's products. */
TriangularUpdate opencl_trsm, opencl_trmm;
TriangularVectorUpdate opencl_trsv, opencl_trmv;

/* One launch each, on tiles of any layout. */
Status opencl_copy(Stream *stream, Band band, Tile from, Tile to);
BandUpdate opencl_fill, opencl_scale;
Status opencl_axpy(Stream *stream, Scalar alpha, Tile A, Tile B);
TriangularUpdate opencl_substitute;

static inline size_t first_element(Tile A)
{
    return A.offset / type_size(A.type);
}

#endif
