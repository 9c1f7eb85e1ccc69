#include "base/affinity.h"

#include <stdlib.h>

#include "base/loaded.h"

cpu_set_t current_affinity(void)
{
    cpu_set_t mask;

    if (sched_getaffinity(0, sizeof mask, &mask) != 0)
        CPU_ZERO(&mask);
    return mask;
}

static bool asks_for_binding(void)
{
    return getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") ||
           getenv("KMP_AFFINITY");
}

/*
 * Whether the mask is a place of the OpenMP runtime that this library uses. If so, `all` becomes
 * the union of its places, which the runtime has cut down to the mask that the job started with.
 */
static bool is_a_place(void *library, const cpu_set_t *mask, cpu_set_t *all)
{
    int (*count_places)(void) = find_symbol(library, "omp_get_num_places");
    int (*count_processors)(int place) = find_symbol(library, "omp_get_place_num_procs");
    void (*list_processors)(int place, int ids[]) = find_symbol(library, "omp_get_place_proc_ids");
    const int places = count_places && count_processors && list_processors ? count_places() : 0;
    bool is_found = false;

    CPU_ZERO(all);
    for (int place = 0; place < places; place++) {
        const int count = count_processors(place);
        int ids[CPU_SETSIZE];
        cpu_set_t processors;

        if (count > CPU_SETSIZE)
            return false;
        list_processors(place, ids);
        CPU_ZERO(&processors);
        for (int k = 0; k < count; k++)
            CPU_SET((size_t)ids[k], &processors);
        CPU_OR(all, all, &processors);
        is_found = is_found || CPU_EQUAL(&processors, mask);
    }
    return is_found;
}

cpu_set_t widen_affinity(void)
{
    const cpu_set_t before = current_affinity();
    cpu_set_t wide = before;
    LoadedObject object;

    if (!asks_for_binding())
        return before;
    for (unsigned k = 0; open_loaded_object(k, &object); k++) {
        cpu_set_t places;

        if (is_a_place(object.handle, &before, &places))
            CPU_OR(&wide, &wide, &places);
        close_loaded_object(object);
    }

    /* LLVM's runtime starts at the first question, and binds the thread that asks. */
    restore_affinity(&wide);
    return before;
}

/* Placement is only an aid to speed, so a failure here is not an error. */
void restore_affinity(const cpu_set_t *before)
{
    const cpu_set_t now = current_affinity();

    if (CPU_COUNT(before) > 0 && !CPU_EQUAL(&now, before))
        sched_setaffinity(0, sizeof *before, before);
}
