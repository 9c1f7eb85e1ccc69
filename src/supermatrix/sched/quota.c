#include "supermatrix/sched/quota.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where one version of control groups keeps a quota and its period. */
typedef struct Scheme {
    const char *controller; /* as /proc/self/cgroup lists it, between commas */
    const char *root, *quota_file, *period_file;
    int period_position;
} Scheme;

static const Scheme version_1 = {",cpu,", "/sys/fs/cgroup/cpu", "cpu.cfs_quota_us",
                                 "cpu.cfs_period_us", 0};
static const Scheme version_2 = {",,", "/sys/fs/cgroup", "cpu.max", "cpu.max", 1};

/* The number that is word `position` of a small file. Negative if there is none. */
static double number_in(const char *folder, const char *name, int position)
{
    char text[PATH_MAX + 64];
    double number = -1;

    snprintf(text, sizeof text, "%s/%s", folder, name);

    FILE *file = fopen(text, "re");

    if (!file)
        return number;
    if (fgets(text, sizeof text, file)) {
        const char *word = position == 0 ? text : strchr(text, ' ');
        const long value = word ? strtol(word, NULL, 10) : 0;

        number = value > 0 ? (double)value : -1;
    }
    fclose(file);
    return number;
}

/* A line of the list is "number:controllers:path". With no such line, the group is the root. */
static void find_own_group(const Scheme *scheme, char folder[PATH_MAX])
{
    char line[PATH_MAX];
    FILE *groups = fopen("/proc/self/cgroup", "re");

    snprintf(folder, PATH_MAX, "%s", scheme->root);
    if (!groups)
        return;
    while (fgets(line, sizeof line, groups)) {
        char *controllers = strchr(line, ':');
        char *end = controllers ? strchr(controllers + 1, ':') : NULL;

        if (!end)
            continue;
        *controllers = *end = ',';
        if (memmem(controllers, (size_t)(end - controllers) + 1, scheme->controller,
                   strlen(scheme->controller)))
            snprintf(folder, PATH_MAX, "%s%.*s", scheme->root, (int)strcspn(end + 1, "\n"),
                     end + 1);
    }
    fclose(groups);
}

static unsigned within_quotas_of(const Scheme *scheme, unsigned cores)
{
    char folder[PATH_MAX];

    find_own_group(scheme, folder);
    for (; strlen(folder) >= strlen(scheme->root); *strrchr(folder, '/') = '\0') {
        const double quota = number_in(folder, scheme->quota_file, 0);
        const double period = number_in(folder, scheme->period_file, scheme->period_position);

        if (quota > 0 && period > 0 && quota / period < cores)
            cores = (unsigned)ceil(quota / period);
    }
    return cores;
}

unsigned within_cpu_quota(unsigned cores)
{
    return within_quotas_of(&version_1, within_quotas_of(&version_2, cores));
}
