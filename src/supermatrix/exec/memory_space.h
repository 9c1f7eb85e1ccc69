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

/* A host tile for the site to read: itself, or a copy on the device that runs the same way. */
Tile space_mirror(MemorySpace space, Tile A, const char *use);
void space_drop(MemorySpace space, Tile mirror);

/*
 * Between a tile at the site and an object of its shape. That may be on the host, in any datatype,
 * and then these wait for the copy. Or it is on the same device, in any queue.
 */
void space_put(MemorySpace space, FLA_Obj from, Tile to);
void space_get(MemorySpace space, Tile from, FLA_Obj to);

/* A flat object over a tile at the site, for as long as the caller's base lives. */
FLA_Obj space_object(MemorySpace space, Tile A, Base *base);

/* A few calls of the site's routines. One that does not begin needs no end. */
typedef struct Errand {
    MemorySpace space;
    KernelContext context;
    StreamCall stream_call;
} Errand;

bool errand_begin(Errand *errand, MemorySpace space);
void errand_end(Errand *errand, Status status);

/* One call, such as AT_SITE(site, fill, everything, zero, A). */
#define AT_SITE(space, routine, ...)                                                               \
    do {                                                                                           \
        Errand errand;                                                                             \
                                                                                                   \
        if (errand_begin(&errand, space))                                                          \
            errand_end(&errand,                                                                    \
                       errand.context.routines->routine(errand.context.stream, __VA_ARGS__));      \
    } while (0)

#endif
