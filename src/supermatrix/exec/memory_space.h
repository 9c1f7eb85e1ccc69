/*
 * Where a long computation keeps its arrays: in host memory, or in one device's, behind one queue.
 * All but the freeing does nothing once the check has failed, and fails it on an error.
 */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_MEMORY_SPACE_H
#define TRIFLAME_SUPERMATRIX_EXEC_MEMORY_SPACE_H

#include "base/check.h"
#include "supermatrix/exec/stream_call.h"

typedef struct MemorySpace {
    Check *check;
    Location where;
} MemorySpace;

static inline MemorySpace host_space(Check *check)
{
    return (MemorySpace){.check = check};
}

static inline MemorySpace space_of(Check *check, FLA_Obj A)
{
    return (MemorySpace){check, A.base->location};
}

static inline bool is_device(MemorySpace space)
{
    return space.where.backend != NULL;
}

/*
 * For work on host data: the private queue of the fastest device with room for the bytes, if
 * the settings name the devices, or allow them and it pays and beats the cores in that type.
 * Otherwise the host.
 */
MemorySpace space_by_settings(Check *check, FLA_Datatype type, double bytes, bool pays);

bool space_has_room(MemorySpace space, double bytes);

/* "cpu", or such as "cuda:0". */
void name_space(MemorySpace space, char *name, size_t size);

/* A column-major matrix with nothing in it yet. `use` is for the message. */
Tile space_allocate(MemorySpace space, FLA_Datatype type, dim_t m, dim_t n, const char *use);
void space_free(MemorySpace space, Tile A);

/*
 * A host tile for kernels in the space to read: itself, or a copy on the device that runs the same
 * way.
 */
Tile space_mirror(MemorySpace space, Tile A, const char *use);
void space_drop(MemorySpace space, Tile mirror);

/*
 * Between a tile in the space and an object of its shape. That may be on the host, in any datatype,
 * and then these wait for the copy. Or it is on the same device, in any queue.
 */
void space_put(MemorySpace space, FLA_Obj from, Tile to);
void space_get(MemorySpace space, Tile from, FLA_Obj to);

/*
 * Runs one kernel on tiles in the space: at once on the host, or in the queue on a device. Returns
 * the row of a failed pivot, and otherwise the check's status.
 */
FLA_Error space_run(MemorySpace space, const Kernel *kernel, const void *arguments,
                    const Tile tiles[]);

/* The same for a call that will not wait for the device, so that a CUDA graph can capture it. */
void space_queue(MemorySpace space, const Kernel *kernel, const void *arguments,
                 const Tile tiles[]);

/* Returns when a device has done all that is in the queue. */
void space_wait(MemorySpace space);

/* to := from, and A := alpha A. */
static inline void space_copy(MemorySpace space, Tile from, Tile to)
{
    space_run(space, &copy_kernel, NULL, (Tile[]){from, to});
}

static inline void space_scale(MemorySpace space, double alpha, Tile A)
{
    space_run(space, &scale_kernel, &(Arguments){.beta = {alpha, 0}}, &A);
}

#endif
