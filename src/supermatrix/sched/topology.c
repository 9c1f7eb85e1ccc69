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

/* The cores of each worker, and then those that are left for the calling thread. */
static hwloc_cpuset_t *shares;
static unsigned share_count;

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

static void forget_shares(void)
{
    while (share_count > 0)
        hwloc_bitmap_free(shares[--share_count]);
    free(shares);
    shares = NULL;
}

/*
 * The calling thread gets the share that it is running in. Returns who had that, which is `count`
 * if nothing has changed.
 */
static unsigned take_current_share(unsigned count)
{
    const unsigned here = (unsigned)sched_getcpu();
    hwloc_cpuset_t old = shares[count];

    for (unsigned k = 0; k < count && !hwloc_bitmap_isset(old, here); k++) {
        if (hwloc_bitmap_isset(shares[k], here)) {
            shares[count] = shares[k];
            shares[k] = old;
            return k;
        }
    }
    return count;
}

static bool divide_cores(unsigned count)
{
    hwloc_obj_t machine = hwloc_get_root_obj(topology);

    shares = calloc(count, sizeof(hwloc_cpuset_t));
    share_count = shares ? count : 0;

    bool is_divided =
        shares && hwloc_distrib(topology, &machine, 1, shares, count, INT_MAX, 0) == 0;

    for (unsigned k = 0; k < share_count; k++)
        is_divided = is_divided && shares[k];
    return is_divided;
}

/*
 * Each share is one core only when the threads fill the machine. Fewer threads get wider shares, so
 * that two such processes do not crowd onto the same cores. Placement is only an aid to speed, so a
 * failure here is not an error.
 */
void place_workers(const pthread_t workers[], unsigned count)
{
    look_at_machine();
    forget_shares();
    if (!topology || !divide_cores(count + 1)) {
        forget_shares();
        return;
    }
    take_current_share(count);
    for (unsigned k = 0; k < count; k++)
        hwloc_set_thread_cpubind(topology, workers[k], shares[k], 0);
}

/* It is false after `taskset` has taken those cores from the running process. */
static bool caller_may_use(hwloc_const_cpuset_t share)
{
    const cpu_set_t mask = current_affinity();

    return CPU_ISSET((size_t)hwloc_bitmap_first(share), &mask);
}

void make_way_for_caller(const pthread_t workers[], unsigned count)
{
    if (!shares || hwloc_bitmap_isset(shares[count], (unsigned)sched_getcpu()) ||
        !caller_may_use(shares[count]))
        return;

    const unsigned k = take_current_share(count);

    if (k < count)
        hwloc_set_thread_cpubind(topology, workers[k], shares[k], 0);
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
    forget_shares();
    if (topology)
        hwloc_topology_destroy(topology);
    topology = NULL;
    cores = 0;
}
