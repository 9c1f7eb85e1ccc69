#include "bench/race.h"

#include "bench/quiet.h"
#include "bench/residual.h"
#include "supermatrix/exec/runtime_info.h"

/* Shorter calls are repeated for this many seconds. */
static const double shortest_turn = 0.005;

static const double settling_seconds = 0.4;

static Status time_batch(const Contender *contender, const Workload *workload, double *seconds)
{
    char *x = workload->X.memory;
    Status status = status_ok;
    const double start = FLA_Clock();

    for (dim_t k = 0; k < workload->batch && is_ok(status); k++)
        status = contender->solve(workload, x + k * workload->result_stride);
    *seconds = (FLA_Clock() - start) / (double)workload->batch;
    return status;
}

/* The mean time of a call, in one turn. */
static Status time_turn(const Contender *contender, const Workload *workload, double *seconds)
{
    workload_reset(workload);
    wait_for_quiet();

    Status status = time_batch(contender, workload, seconds);

    if (*seconds * (double)workload->batch >= shortest_turn)
        return status;

    /* So short a batch has mostly measured waking up, and does not count. */
    const double deadline = FLA_Clock() + shortest_turn;
    double total = 0;

    for (unsigned batches = 1; is_ok(status); batches++) {
        workload_reset(workload);
        status = time_batch(contender, workload, seconds);
        total += *seconds;
        *seconds = total / batches;
        if (FLA_Clock() >= deadline)
            break;
    }
    return status;
}

/* Whatever fails here fails again in the race, which reports it. */
void let_library_settle(const Contender *triflame, const Workload *workload)
{
    if (!is_ok(start_devices()))
        return;

    const double deadline = FLA_Clock() + settling_seconds;
    Status status = triflame->prepare(workload);
    double seconds = 0;

    while (is_ok(status) && FLA_Clock() < deadline) {
        workload_reset(workload);
        status = time_batch(triflame, workload, &seconds);
    }
    (void)triflame->finish();
}

/* Raises *worst to the largest error in the batch. A NaN stays. */
static Status check_batch(const Workload *workload, double *worst)
{
    Status status = status_ok;

    for (dim_t k = 0; k < workload->batch && is_ok(status); k++) {
        double error = 0;

        status = backward_error(workload, workload_result(workload, k), &error);
        if (isnan(error) || error > *worst)
            *worst = error;
    }
    return status;
}

static void take_turn(const Contender *contender, const Workload *workload, Score *score,
                      double *seconds)
{
    if (is_ok(score->status))
        score->status = time_turn(contender, workload, seconds);
    if (is_ok(score->status))
        score->status = check_batch(workload, &score->error);
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;

    return (a > b) - (a < b);
}

static double median(double *values, unsigned count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Names what has run tasks since `before`. A call that made none ran on the CPU. */
static void name_places(const RuntimeInfo *before, char *where, size_t size)
{
    RuntimeInfo now;
    size_t used = 0;

    get_runtime_info(&now);
    for (unsigned k = 0; k < now.device_count && used < size; k++) {
        if (now.devices[k].tasks > (k < before->device_count ? before->devices[k].tasks : 0))
            used += (size_t)snprintf(where + used, size - used, "%s%s", used ? "+" : "",
                                     now.devices[k].label);
    }
    if (used == 0 || (used < size && now.cpu_tasks > before->cpu_tasks))
        snprintf(where + used, size - used, "%scpu", used ? "+" : "");
}

void close_score(const Contender *contender, const Workload *workload, double seconds[],
                 unsigned repeats, Score *score)
{
    if (contender->finish)
        score->status = first_error(score->status, contender->finish());
    score->seconds = median(seconds, repeats);
    score->is_right = is_ok(score->status) && score->error <= tolerated_error(workload);
}

Outcome race(const Lineup *lineup, const Workload *workload, unsigned repeats)
{
    double seconds[MAX_CONTENDERS][MAX_REPEATS] = {{0}};
    Outcome outcome = {.where = ""};
    RuntimeInfo after_warm_up;

    for (unsigned c = 0; c < lineup->count; c++) {
        double warm_up = 0;

        outcome.scores[c].status = lineup->contenders[c]->prepare(workload);
        take_turn(lineup->contenders[c], workload, &outcome.scores[c], &warm_up);
    }
    get_runtime_info(&after_warm_up);
    for (unsigned r = 0; r < repeats; r++) {
        for (unsigned c = 0; c < lineup->count; c++)
            take_turn(lineup->contenders[c], workload, &outcome.scores[c], &seconds[c][r]);
    }
    name_places(&after_warm_up, outcome.where, sizeof outcome.where);

    for (unsigned c = 0; c < lineup->count; c++)
        close_score(lineup->contenders[c], workload, seconds[c], repeats, &outcome.scores[c]);
    return outcome;
}
