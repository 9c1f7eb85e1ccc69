#include "supermatrix/site.h"

#include "base/leaves.h"
#include "base/memory.h"
#include "kernels/cpu/cpu.h"
#include "kernels/ferry.h"
#include "supermatrix/backends.h"
#include "supermatrix/cost_model.h"
#include "supermatrix/preferences.h"
#include "supermatrix/scheduler.h"

enum {
    SMALL_BYTES = 64 << 10 /* an array of less is not worth aligning */
};

static const double more_than_any_device = 0x1p50; /* bytes */
static const double flops_per_byte = 4;            /* of a typical pass over tall matrices */

/* The work comes behind what is in the other queue, and what goes there next, behind the work. */
static Status begin_beside(Errand *errand, Site site, void *other_queue)
{
    const Residence where = site.where;

    errand->site = site;
    if (!is_device(site)) {
        errand->executor = (Executor){.routines = tuned_routines()};
        return all_well;
    }

    const Status status = visit_begin(&errand->visit, where.backend, where.device,
                                      (void *[]){other_queue, where.queue}, 2);

    if (is_ok(status))
        errand->executor = (Executor){where.backend->routines, errand->visit.proxy->stream, NULL};
    return status;
}

static Status end_with(Errand *errand, Status status)
{
    return is_device(errand->site) ? first_error(status, visit_end(&errand->visit)) : status;
}

bool errand_begin(Errand *errand, Site site)
{
    return !failed(site.check) &&
           check_status(site.check, begin_beside(errand, site, site.where.queue)) == FLA_SUCCESS;
}

void errand_end(Errand *errand, Status status)
{
    check_status(errand->site.check, end_with(errand, status));
}

static Status reserve(Site site, double bytes, void **memory)
{
    Errand errand;

    if (bytes > more_than_any_device)
        return (Status){FLA_OUT_OF_MEMORY, "out of memory"};

    Status status = begin_beside(&errand, site, site.where.queue);
    void *reserved = NULL;

    if (!is_ok(status))
        return status;
    status = errand.executor.routines->reserve(errand.executor.stream, max_dim((size_t)bytes, 1),
                                               &reserved);
    *memory = is_ok(status) ? reserved : NULL;
    return end_with(&errand, status);
}

static Status release(Site site, void *memory)
{
    Errand errand;

    if (!memory)
        return all_well;

    const Status status = begin_beside(&errand, site, site.where.queue);

    if (!is_ok(status))
        return status;
    return end_with(&errand, errand.executor.routines->release(errand.executor.stream, memory));
}

/* A device's pool keeps what this gives back, so the allocations that follow will find it. */
bool site_has_room(Site site, double bytes)
{
    void *memory = NULL;
    const Status status = reserve(site, bytes, &memory);

    return is_ok(first_error(status, release(site, memory)));
}

/* The first of equals, or NULL if none has room. */
static const DeviceCensus *fastest_with_room(const Census *census, Precision precision,
                                             double bytes)
{
    const DeviceCensus *best = NULL;
    double most = 0;

    for (unsigned k = 0; k < census->device_count; k++) {
        const DeviceCensus *device = &census->devices[k];
        const double rate = device->facts.rates[precision];

        if (rate > most && bytes <= (double)device->cache_bytes) {
            best = device;
            most = rate;
        }
    }
    return best;
}

static bool beats_cores(const DeviceCensus *device, unsigned threads, Precision precision)
{
    const Selection alone = {.count = 1, .total_rate = device->facts.rates[precision]};

    return devices_beat_cores(&alone, threads, precision, flops_per_byte, 1);
}

static Status find_private_queue(Residence *where)
{
    const Guest *guest = where->backend->guest;
    ThreadState saved;

    if (!guest->private_queue)
        return all_well;

    Status status = guest->enter_device(where->device, &saved);

    if (!is_ok(status))
        return status;
    status = guest->private_queue(where->device, &where->queue);
    return first_error(status, guest->leave_device(saved));
}

Site site_by_settings(Check *check, FLA_Datatype type, double bytes, bool pays)
{
    const DeviceChoice choice = backends_are_abandoned() ? DEVICES_NONE : preferred_devices();
    Site site = host_site(check);
    Census census;

    if (failed(check) || choice == DEVICES_NONE || (choice == DEVICES_AUTO && !pays) ||
        inside_task() || !FLASH_Queue_get_enabled())
        return site;

    const Status status = start_devices();

    if (!is_ok(status)) {
        check_status(check, choice == DEVICES_NAMED ? status : all_well);
        return host_site(check);
    }
    take_census(&census);

    const DeviceCensus *device = fastest_with_room(&census, precision_of(type), bytes);

    if (!device ||
        (choice == DEVICES_AUTO && !beats_cores(device, census.threads, precision_of(type))) ||
        !is_ok(backend_alone(device->kind, &site.where.backend)) || !site.where.backend->guest ||
        !site.where.backend->routines->tall)
        return host_site(check);
    site.where.device = device->index;
    site.where.kind = device->kind;
    return is_ok(find_private_queue(&site.where)) && site_has_room(site, bytes) ? site
                                                                                : host_site(check);
}

void name_site(Site site, char *name, size_t size)
{
    if (is_device(site))
        snprintf(name, size, "%s:%d", kind_name(site.where.kind), site.where.device);
    else
        snprintf(name, size, "cpu");
}

Tile site_allocate(Site site, FLA_Datatype type, dim_t m, dim_t n, const char *use)
{
    const double bytes = (double)m * (double)n * (double)type_size(type);

    if (!is_device(site))
        return (bytes < SMALL_BYTES ? allocate_tile : allocate_streamed_tile)(site.check, type, m,
                                                                              n, use);

    Tile A = tile_packed(type, m, n, NULL);
    const Status status = failed(site.check) ? all_well : reserve(site, bytes, &A.memory);

    if (!is_ok(status))
        refuse(site.check, status.code, "cannot allocate %s on the device for %s: %s",
               amount(bytes).text, use, status.cause);
    return A;
}

void site_free(Site site, Tile A)
{
    if (is_device(site))
        check_status(site.check, release(site, A.memory));
    else
        free(A.memory);
}

Tile site_mirror(Site site, Tile A, const char *use)
{
    if (!is_device(site))
        return A;

    const Tile mirror = tile_runs_by_rows(A)
                            ? tile_transposed(site_allocate(site, A.type, A.n, A.m, use))
                            : site_allocate(site, A.type, A.m, A.n, use);

    site_put(site, object_over(A, &(Base){0}), mirror);
    return mirror;
}

void site_drop(Site site, Tile mirror)
{
    if (is_device(site))
        site_free(site, mirror);
}

static void carry(Site site, Intent on_host, Tile host, Tile device)
{
    Errand errand;

    if (errand_begin(&errand, site))
        errand_end(&errand, ferry(&errand.visit, on_host == TO_READ, host, device));
}

static bool travels_as_it_is(FLA_Obj A, FLA_Datatype type)
{
    return is_leaf(A) && A.base->datatype == type && !tile_of(A).conj &&
           tile_span(tile_of(A)) == tile_bytes(tile_of(A));
}

static void cross_link(Site site, Intent on_host, FLA_Obj A, Tile device)
{
    if (travels_as_it_is(A, device.type)) {
        await_object(A, on_host);
        carry(site, on_host, tile_of(A), device);
        return;
    }

    const bool by_rows = tile_runs_by_rows(device);
    const Tile shape = by_rows ? tile_transposed(device) : device;
    const Tile copy = allocate_tile(site.check, shape.type, shape.m, shape.n, "a copy in transit");
    const Tile host = by_rows ? tile_transposed(copy) : copy;

    if (!failed(site.check) && on_host == TO_READ)
        copy_object_to_tile(0, 0, A, host);
    carry(site, on_host, host, device);
    if (!failed(site.check) && on_host == TO_WRITE)
        copy_tile_to_object(host, 0, 0, A);
    free(copy.memory);
}

static void copy_on_device(Site site, void *other_queue, Tile from, Tile to)
{
    Errand errand;

    if (check_status(site.check, begin_beside(&errand, site, other_queue)) == FLA_SUCCESS)
        errand_end(&errand,
                   errand.executor.routines->copy(errand.executor.stream, everything, from, to));
}

void site_put(Site site, FLA_Obj from, Tile to)
{
    if (failed(site.check) || tile_is_empty(to))
        return;
    if (!is_device(site))
        copy_object_to_tile(0, 0, from, to);
    else if (is_on_device(from))
        copy_on_device(site, from.base->residence.queue, tile_of(from), to);
    else
        cross_link(site, TO_READ, from, to);
}

void site_get(Site site, Tile from, FLA_Obj to)
{
    if (failed(site.check) || tile_is_empty(from))
        return;
    if (!is_device(site))
        copy_tile_to_object(from, 0, 0, to);
    else if (is_on_device(to))
        copy_on_device(site, to.base->residence.queue, from, tile_of(to));
    else
        cross_link(site, TO_WRITE, to, from);
}

FLA_Obj site_object(Site site, Tile A, Base *base)
{
    const FLA_Obj object = object_over(A, base);

    if (is_device(site)) {
        base->buffer = A.memory;
        base->offset = A.offset;
        base->residence = site.where;
    }
    return object;
}
