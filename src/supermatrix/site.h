/*
 * Where a long computation keeps its arrays: in host memory, or in one device's, behind one queue.
 * All but the freeing does nothing once the check has failed, and fails it on an error.
 */
#ifndef TRIFLAME_SUPERMATRIX_SITE_H
#define TRIFLAME_SUPERMATRIX_SITE_H

#include "base/check.h"
#include "kernels/visit.h"

typedef struct Site {
    Check *check;
    Residence where;
} Site;

static inline Site host_site(Check *check)
{
    return (Site){.check = check};
}

static inline Site site_of(Check *check, FLA_Obj A)
{
    return (Site){check, A.base->residence};
}

static inline bool is_device(Site site)
{
    return site.where.backend != NULL;
}

/*
 * For work on host data: the private queue of the fastest device with room for the bytes, if
 * the settings name the devices, or allow them and it pays and beats the cores in that type.
 * Otherwise the host.
 */
Site site_by_settings(Check *check, FLA_Datatype type, double bytes, bool pays);

bool site_has_room(Site site, double bytes);

/* "cpu", or such as "cuda:0". */
void name_site(Site site, char *name, size_t size);

/* A column-major matrix with nothing in it yet. `use` is for the message. */
Tile site_allocate(Site site, FLA_Datatype type, dim_t m, dim_t n, const char *use);
void site_free(Site site, Tile A);

/* A host tile for the site to read: itself, or a copy on the device that runs the same way. */
Tile site_mirror(Site site, Tile A, const char *use);
void site_drop(Site site, Tile mirror);

/*
 * Between a tile at the site and an object of its shape. That may be on the host, in any datatype,
 * and then these wait for the copy. Or it is on the same device, in any queue.
 */
void site_put(Site site, FLA_Obj from, Tile to);
void site_get(Site site, Tile from, FLA_Obj to);

/* A flat object over a tile at the site, for as long as the caller's base lives. */
FLA_Obj site_object(Site site, Tile A, Base *base);

/* A few calls of the site's routines. One that does not begin needs no end. */
typedef struct Errand {
    Site site;
    Executor executor;
    Visit visit;
} Errand;

bool errand_begin(Errand *errand, Site site);
void errand_end(Errand *errand, Status status);

/* One call, such as AT_SITE(site, fill, everything, zero, A). */
#define AT_SITE(site, routine, ...)                                                                \
    do {                                                                                           \
        Errand errand;                                                                             \
                                                                                                   \
        if (errand_begin(&errand, site))                                                           \
            errand_end(&errand,                                                                    \
                       errand.executor.routines->routine(errand.executor.stream, __VA_ARGS__));    \
    } while (0)

#endif
