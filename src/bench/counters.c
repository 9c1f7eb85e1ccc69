/* The library's counters for one untimed call, as text and as CSV fields. */
#include "bench/report.h"

#include "base/memory.h"
#include "cli/cli.h"

typedef enum Breakdown {
    NO_PARTS,
    BY_DEVICE,
    BY_DEVICE_AND_KERNEL
} Breakdown;

static const struct {
    const char *name;
    Breakdown breakdown;
} count_columns[] = {
    [FLASH_COUNTER_TASKS] = {"tasks", BY_DEVICE_AND_KERNEL},
    [FLASH_COUNTER_FLOPS] = {"task_flops", BY_DEVICE_AND_KERNEL},
    [FLASH_COUNTER_CRITICAL_TASKS] = {"critical_tasks", NO_PARTS},
    [FLASH_COUNTER_CRITICAL_FLOPS] = {"critical_flops", NO_PARTS},
    [FLASH_COUNTER_IDLE_SECONDS] = {"idle_seconds", BY_DEVICE},
    [FLASH_COUNTER_CACHE_HITS] = {"cache_hits", BY_DEVICE},
    [FLASH_COUNTER_CACHE_MISSES] = {"cache_misses", BY_DEVICE},
    [FLASH_COUNTER_EVICTIONS] = {"evictions", BY_DEVICE},
    [FLASH_COUNTER_BYTES_UPLOADED] = {"bytes_uploaded", BY_DEVICE},
    [FLASH_COUNTER_BYTES_DOWNLOADED] = {"bytes_downloaded", BY_DEVICE},
    [FLASH_COUNTER_BYTES_FROM_PEERS] = {"bytes_from_peers", BY_DEVICE},
};

enum {
    COUNT_COLUMNS = sizeof count_columns / sizeof count_columns[0]
};

Status count_call(const Workload *workload)
{
    const Implementation *triflame = &triflame_implementation;
    Status status = triflame->prepare(workload);

    status = first_error(status, workload_reset(workload, 1));
    FLASH_Queue_set_counting(TRUE);
    if (is_ok(status))
        status = triflame->run(workload, workload->X.memory);
    FLASH_Queue_set_counting(FALSE);
    return first_error(status, triflame->finish(workload));
}

/* The CPU comes first, and then each device that has been started. */
static int next_place(int place)
{
    return place == FLASH_COUNT_CPU ? 0 : place + 1;
}

static bool is_place(int place)
{
    return place == FLASH_COUNT_CPU || FLASH_Queue_get_counted_device((unsigned)place);
}

static double count_at(FLASH_Counter counter, int place)
{
    return FLASH_Queue_get_counter(counter, NULL, place);
}

static void print_work(FILE *out, double tasks, double flops)
{
    fprintf(out, "%.0f task%s, %.3g GFLOP", tasks, plural((unsigned long)tasks), 1e-9 * flops);
}

static void print_place(FILE *out, int place)
{
    const char *kernel = NULL;

    if (place == FLASH_COUNT_CPU)
        fputs("         cpu", out);
    else
        fprintf(out, "         device %d (%s)", place,
                FLASH_Queue_get_counted_device((unsigned)place));
    fprintf(out, ": idle %.3g ms", 1e3 * count_at(FLASH_COUNTER_IDLE_SECONDS, place));
    if (place != FLASH_COUNT_CPU)
        fprintf(out, "; cache hits %.0f, misses %.0f, evictions %.0f; %s up, %s down",
                count_at(FLASH_COUNTER_CACHE_HITS, place),
                count_at(FLASH_COUNTER_CACHE_MISSES, place),
                count_at(FLASH_COUNTER_EVICTIONS, place),
                amount(count_at(FLASH_COUNTER_BYTES_UPLOADED, place)).text,
                amount(count_at(FLASH_COUNTER_BYTES_DOWNLOADED, place)).text);
    if (count_at(FLASH_COUNTER_BYTES_FROM_PEERS, place) > 0)
        fprintf(out, ", %s from peers",
                amount(count_at(FLASH_COUNTER_BYTES_FROM_PEERS, place)).text);
    fputc('\n', out);
    for (unsigned k = 0; (kernel = FLASH_Queue_get_counted_kernel(k)); k++) {
        const double tasks = FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, kernel, place);

        if (tasks > 0) {
            fprintf(out, "           %s: ", kernel);
            print_work(out, tasks, FLASH_Queue_get_counter(FLASH_COUNTER_FLOPS, kernel, place));
            fputc('\n', out);
        }
    }
}

void print_counts(FILE *out)
{
    if (count_at(FLASH_COUNTER_TASKS, FLASH_COUNT_ALL) == 0) {
        fputs("         no tasks: the call did not use the queue\n", out);
        return;
    }
    fputs("         ", out);
    print_work(out, count_at(FLASH_COUNTER_TASKS, FLASH_COUNT_ALL),
               count_at(FLASH_COUNTER_FLOPS, FLASH_COUNT_ALL));
    fputs("; critical path ", out);
    print_work(out, count_at(FLASH_COUNTER_CRITICAL_TASKS, FLASH_COUNT_ALL),
               count_at(FLASH_COUNTER_CRITICAL_FLOPS, FLASH_COUNT_ALL));
    fputc('\n', out);
    for (int place = FLASH_COUNT_CPU; is_place(place); place = next_place(place))
        print_place(out, place);
}

void write_count_headings(FILE *file)
{
    for (FLASH_Counter counter = 0; counter < COUNT_COLUMNS; counter++) {
        fprintf(file, ",%s", count_columns[counter].name);
        if (count_columns[counter].breakdown != NO_PARTS)
            fprintf(file, ",%s_parts", count_columns[counter].name);
    }
}

/* Such as "cpu=3" or "device0/gemm=20", unless it is zero. The kernel may be NULL. */
static void write_part(FILE *file, FLASH_Counter counter, const char *kernel, int place,
                       const char **separator)
{
    const double value = FLASH_Queue_get_counter(counter, kernel, place);

    if (value == 0)
        return;
    if (place == FLASH_COUNT_CPU)
        fprintf(file, "%scpu", *separator);
    else
        fprintf(file, "%sdevice%d", *separator, place);
    fprintf(file, "%s%s=%.12g", kernel ? "/" : "", kernel ? kernel : "", value);
    *separator = " ";
}

static void write_parts(FILE *file, FLASH_Counter counter)
{
    const char *separator = "";
    const char *kernel = NULL;

    for (int place = FLASH_COUNT_CPU; is_place(place); place = next_place(place)) {
        if (count_columns[counter].breakdown == BY_DEVICE) {
            write_part(file, counter, NULL, place, &separator);
            continue;
        }
        for (unsigned k = 0; (kernel = FLASH_Queue_get_counted_kernel(k)); k++)
            write_part(file, counter, kernel, place, &separator);
    }
}

void write_count_fields(FILE *file, bool are_known)
{
    for (FLASH_Counter counter = 0; counter < COUNT_COLUMNS; counter++) {
        fputc(',', file);
        if (are_known)
            fprintf(file, "%.12g", count_at(counter, FLASH_COUNT_ALL));
        if (count_columns[counter].breakdown == NO_PARTS)
            continue;
        fputc(',', file);
        if (are_known)
            write_parts(file, counter);
    }
}
