#include "supermatrix/sched/topology.h"

#include <hwloc.h>
#include <hwloc/linux.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/affinity.h"
#include "base/quota.h"

static hwloc_topology_t topology; /* cut down to the affinity mask; NULL if hwloc cannot tell */
static unsigned cores;            /* 0 until the machine has been looked at */

static bool load_within_mask(void)
{
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();

    /* This source of detail moves the calling thread from core to core to get it. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");

    /* HWLOC_XMLFILE and its kin may describe another machine, on which hwloc ignores the mask. */
    const bool loaded = mask && hwloc_topology_load(topology) == 0 &&
                        hwloc_topology_is_thissystem(topology) &&
                        hwloc_get_cpubind(topology, mask, HWLOC_CPUBIND_PROCESS) == 0 &&
                        hwloc_topology_restrict(topology, mask, 0) == 0;

    hwloc_bitmap_free(mask);
    return loaded;
}

static void look_at_machine(void)
{
    if (cores > 0)
        return;

    const cpu_set_t before = widen_affinity();
    const cpu_set_t mask = current_affinity();
    int found = 0;

    if (hwloc_topology_init(&topology) != 0)
        topology = NULL;
    else if (!load_within_mask())
        forget_topology();

    if (topology)
        found = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    if (found <= 0)
        found = CPU_COUNT(&mask);
    restore_affinity(&before);
    cores = within_cpu_quota(found > 0 ? (unsigned)found : 1);
}

unsigned usable_cores(void)
{
    look_at_machine();
    return cores;
}

/*
 * Each share is one core only when the threads fill the machine. Fewer threads get wider shares, so
 * that two such processes do not crowd onto the same cores. Placement is only an aid to speed, so a
 * failure here is not an error.
 */
void place_workers(const pthread_t workers[], unsigned count)
{
    look_at_machine();

    hwloc_cpuset_t *shares = topology ? calloc(count + 1, sizeof(hwloc_cpuset_t)) : NULL;
    hwloc_obj_t machine = topology ? hwloc_get_root_obj(topology) : NULL;
    unsigned callers = 0;

    if (!shares)
        return;
    if (hwloc_distrib(topology, &machine, 1, shares, count + 1, INT_MAX, 0) == 0) {
        const unsigned here = (unsigned)sched_getcpu();

        while (callers < count && !(shares[callers] && hwloc_bitmap_isset(shares[callers], here)))
            callers++;
        for (unsigned k = 0; k < count; k++) {
            hwloc_const_cpuset_t share = shares[k < callers ? k : k + 1];

            if (share)
                hwloc_set_thread_cpubind(topology, workers[k], share, 0);
        }
    }
    for (unsigned k = 0; k <= count; k++)
        hwloc_bitmap_free(shares[k]);
    free(shares);
}

void place_on_listed_cores(const char *path)
{
    look_at_machine();

    hwloc_bitmap_t listed = topology ? hwloc_bitmap_alloc() : NULL;

    if (listed && hwloc_linux_read_path_as_cpumask(path, listed) == 0 &&
        hwloc_bitmap_and(listed, listed, hwloc_topology_get_topology_cpuset(topology)) == 0 &&
        !hwloc_bitmap_iszero(listed))
        hwloc_set_cpubind(topology, listed, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(listed);
}

/* One file is far quicker than having hwloc discover every bus. */
void place_near_card(const char *bus_id)
{
    char path[PATH_MAX];

    if (bus_id[0] == '\0')
        return;
    snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/local_cpus", bus_id);
    place_on_listed_cores(path);
}

void describe_processor(char *text, size_t size)
{
    look_at_machine();

    hwloc_obj_t package = topology ? hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0) : NULL;
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;

    snprintf(text, size, "%s", model ? model : "unknown processor");
}

void forget_topology(void)
{
    if (topology)
        hwloc_topology_destroy(topology);
    topology = NULL;
    cores = 0;
}
