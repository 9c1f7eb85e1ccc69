#include "supermatrix/sched/cost_model.h"

/* A typical clock while all the cores run vector code, and what they then read from memory. */
static const double core_hertz = 2.5e9;
static const double host_bytes_per_second = 5e10;

static const double share_of_peak = 0.5; /* that the cores reach */

double flop_weight = 1;

/* About so much of a call is a chain of updates to one block, which the slowest device may hold. */
static const double serial_share = 1.0 / 32;

static double vector_bytes(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f"))
        return 64;
    if (__builtin_cpu_supports("fma"))
        return 32;
#endif
    return 16;
}

static double real_bytes(Precision precision)
{
    return precision == SINGLE_PRECISION ? sizeof(float) : sizeof(double);
}

/* A core starts two fused multiply-adds in each clock. */
double rate_of_cores(unsigned threads, Precision precision)
{
    return threads * core_hertz * 4 * vector_bytes() / real_bytes(precision);
}

double seconds_on_cores(unsigned threads, Precision precision, double flops)
{
    return flops / (share_of_peak * rate_of_cores(threads, precision));
}

bool devices_beat_cores(const Selection *devices, unsigned threads, Precision precision,
                        double flops, double bytes)
{
    const double on_cores =
        fmax(flops / rate_of_cores(threads, precision), bytes / host_bytes_per_second);

    return flops < devices->total_rate * on_cores;
}

/* Seconds for each flop. A device that forces smaller blocks on the others slows them all. */
static double pace_of(const Selection *devices, Precision precision)
{
    const double elements = (double)devices->block_bytes / real_bytes(precision);
    const double block = fmin(sqrt(1 + elements), LARGEST_DEVICE_BLOCK);

    if (devices->count == 0)
        return INFINITY;
    return (1 / devices->total_rate + serial_share / devices->lowest_rate) * LARGEST_DEVICE_BLOCK /
           block;
}

static Selection all_with_at_least(const DeviceInfo *const devices[], unsigned count,
                                   Precision precision, double least_rate, size_t least_block)
{
    Selection selection = {
        .lowest_rate = INFINITY, .smallest_cache = SIZE_MAX, .block_bytes = SIZE_MAX};

    for (unsigned k = 0; k < count; k++) {
        const double rate = devices[k]->facts.rates[precision];
        const size_t cache = devices[k]->cache_bytes;

        if (rate == 0 || rate < least_rate || devices[k]->block_bytes < least_block)
            continue;
        selection.numbers[selection.count++] = k;
        selection.total_rate += rate;
        selection.highest_rate = fmax(selection.highest_rate, rate);
        selection.lowest_rate = fmin(selection.lowest_rate, rate);
        selection.total_cache += cache;
        selection.smallest_cache = min_dim(selection.smallest_cache, cache);
        selection.block_bytes = min_dim(selection.block_bytes, devices[k]->block_bytes);
    }
    return selection;
}

/* The best set has a slowest device and one with least room, and every device that is no worse. */
Selection select_devices(const DeviceInfo *const devices[], unsigned count, Precision precision,
                         bool takes_all)
{
    Selection all = all_with_at_least(devices, count, precision, 0, 0);
    Selection best = all;

    for (unsigned slowest = 0; slowest < count; slowest++) {
        for (unsigned smallest = 0; smallest < count; smallest++) {
            const Selection other = all_with_at_least(devices, count, precision,
                                                      devices[slowest]->facts.rates[precision],
                                                      devices[smallest]->block_bytes);

            if (pace_of(&other, precision) < pace_of(&best, precision))
                best = other;
        }
    }
    all.smallest_cache = best.smallest_cache;
    all.block_bytes = best.block_bytes;
    return takes_all ? all : best;
}
