#include "base/quota.h"

#include <limits.h>
#include <sys/sysinfo.h>

#include "base/scalar.h"

static const char own_groups[] = "/proc/self/cgroup";
static const char groups_root[] = "/sys/fs/cgroup";

/* The number after the first `label` in a file, or 0. A limit may be "max", or -1. */
static double number_after(const char *label, const char *folder, const char *name)
{
    char text[2 * PATH_MAX];
    const char *found = NULL;

    snprintf(text, sizeof text, "%s/%s", folder, name);

    FILE *file = fopen(text, "re");

    while (file && !found && fgets(text, sizeof text, file))
        found = strstr(text, label);
    if (file)
        fclose(file);
    return found ? (double)strtol(found + strlen(label), NULL, 10) : 0;
}

/* No limit is an infinity. A NaN would trap in a program that has asked for that. */
static double limit_from(double amount, double unit)
{
    return amount > 0 && unit > 0 ? amount / fmax(unit, 1) : INFINITY;
}

/* These two read one group's limit, as either version keeps it. */
static double bytes_of(const char *group)
{
    return fmin(limit_from(number_after("", group, "memory.max"), 1),
                limit_from(number_after("", group, "memory.limit_in_bytes"), 1));
}

static double cores_of(const char *group)
{
    return fmin(limit_from(number_after("", group, "cpu.max"), number_after(" ", group, "cpu.max")),
                limit_from(number_after("", group, "cpu.cfs_quota_us"),
                           number_after("", group, "cpu.cfs_period_us")));
}

static bool is_listed(const char *controller, char *controllers)
{
    while (controllers) {
        if (strcmp(strsep(&controllers, ","), controller) == 0)
            return true;
    }
    return false;
}

/* Version 2 has the line 0::GROUP, and version 1 has NUMBER:CONTROLLER,...:GROUP. */
static double tightest(double (*limit_of)(const char *group), const char *controller,
                       const char *list, const char *root)
{
    FILE *groups = fopen(list, "re");
    char line[PATH_MAX / 2];
    char folder[PATH_MAX];
    double limit = INFINITY;

    while (groups && fgets(line, sizeof line, groups)) {
        char *group = line;
        const bool is_version_2 = strcmp(strsep(&group, ":"), "0") == 0;

        if (!(is_listed(controller, strsep(&group, ":")) || is_version_2) || !group)
            continue;
        snprintf(folder, sizeof folder, "%s%s%s%.*s/", root, is_version_2 ? "" : "/",
                 is_version_2 ? "" : controller, (int)strcspn(group, "\n"), group);
        for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
            *slash = '\0';
            limit = fmin(limit, limit_of(folder));
        }
    }
    if (groups)
        fclose(groups);
    return limit;
}

double group_memory_limit(const char *list, const char *root)
{
    return tightest(bytes_of, "memory", list, root);
}

double memory_left(void)
{
    const double held = number_after("RssAnon:", "/proc/self", "status") * 1024;
    double limit = group_memory_limit(own_groups, groups_root);
    struct sysinfo machine;

    if (sysinfo(&machine) == 0)
        limit =
            fmin(limit, ((double)machine.totalram + (double)machine.totalswap) * machine.mem_unit);
    return fmax(limit - held, 0);
}

/* A process that is listed in no group is in the root. */
unsigned within_cpu_quota(unsigned cores)
{
    const double in_root = fmin(cores_of(groups_root), cores_of("/sys/fs/cgroup/cpu"));
    const double quota = fmin(in_root, tightest(cores_of, "cpu", own_groups, groups_root));

    return (unsigned)fmin(cores, ceil(quota));
}
