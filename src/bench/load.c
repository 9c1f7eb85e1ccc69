#include "bench/load.h"

#include <math.h>
#include <time.h>

#include "FLAME.h"
#include "base/affinity.h"

/* Over a shorter time, an error of a few ticks would look like a load. */
static const double shortest_window = 0.25;

/* Even a quiet machine has some other work. The larger of these does not count. */
static const double tolerated_cores = 0.25, tolerated_share = 0.05;

double busy_seconds(FILE *stat, const cpu_set_t *cores)
{
    /* The fields are user, nice, system, idle, iowait, irq, softirq and steal. */
    static const bool is_work[] = {true, true, true, false, false, true, true, true};
    char line[256];
    double ticks = 0;

    while (fgets(line, sizeof line, stat) && strncmp(line, "cpu", 3) == 0) {
        char *next = line + 3;

        if (*next == ' ')
            continue; /* the total */

        const size_t core = strtoul(next, &next, 10);

        for (size_t k = 0; k < sizeof is_work / sizeof *is_work && CPU_ISSET(core, cores); k++)
            ticks += is_work[k] * strtod(next, &next);
    }
    return ticks > 0 ? ticks / (double)sysconf(_SC_CLK_TCK) : NAN;
}

LoadSample sample_load(const LoadMeter *meter)
{
    FILE *stat = fopen("/proc/stat", "r");
    const LoadSample sample = {FLA_Clock(), stat ? busy_seconds(stat, &meter->cores) : NAN,
                               (double)clock() / CLOCKS_PER_SEC};

    if (stat)
        fclose(stat);
    return sample;
}

LoadMeter start_load_meter(void)
{
    const cpu_set_t before = widen_affinity();
    LoadMeter meter = {.cores = current_affinity()};

    restore_affinity(&before);
    meter.older = meter.newer = sample_load(&meter);
    return meter;
}

Load load_until(LoadMeter *meter, LoadSample now, unsigned threads)
{
    if (now.time - meter->newer.time >= shortest_window) {
        meter->older = meter->newer;
        meter->newer = now;
    }

    const LoadSample then = meter->older;
    const double cores = CPU_COUNT(&meter->cores);
    const double work = (now.busy - then.busy) - (now.own - then.own);
    const double others = (work < 0 ? 0 : work) / fmax(now.time - then.time, shortest_window);
    const double spare = fmax(cores - threads, 0);

    return (Load){others,
                  others > spare + fmax(tolerated_cores, tolerated_share * (cores - spare))};
}
