/* What the files of the OpenCL module share. A tile's memory is a cl_mem. */
#ifndef TRIFLAME_BACKENDS_OPENCL_MODULE_H
#define TRIFLAME_BACKENDS_OPENCL_MODULE_H

#include "backends/backend.h"
#include "backends/opencl/context.h"
#include "backends/opencl/pool.h"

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
