#include "bench/timing.h"

#include "bench/lists.h"

/* Shorter calls are repeated for this long. On a device, it hides the one wait for the stream. */
static const double host_turn_seconds = 0.005, device_turn_seconds = 0.001;

/* On a device, a call of so many flops takes seconds, and needs no warm-up. */
static const double long_call_flops = 1e14;

/* On the cores, a call of this length needs no warm-up either. */
static const double long_call_seconds = 0.25;

static const double training_seconds = 0.4;

/* One implementation's work on one workload. */
typedef struct Timer {
    const Implementation *implementation;
    Workload workload; /* which may be a part of the row's */
    double scale;      /* from the time of that part to the time of the whole */
    dim_t count;       /* the calls in a burst */
    bool is_warm;      /* a long call has just run, in the trial of its method */
    Timing timing;
    double seconds[1 + MAX_REPEATS]; /* of each turn; turn 0 is the warm-up */
} Timer;

static bool has_failed(const Timer *timer)
{
    return !is_ok(timer->timing.status);
}

/* Restores the inputs, and returns the mean time of the calls in a burst. */
static double time_burst(Timer *timer, bool waits_for_idle)
{
    const Workload *workload = &timer->workload;
    char *x = workload->X.memory;
    Status status = workload_reset(workload, timer->count);

    if (is_ok(status) && timer->implementation->start_burst)
        status = timer->implementation->start_burst(workload, timer->count);
    if (waits_for_idle)
        wait_for_idle_threads();

    const double start = FLA_Clock();

    for (dim_t k = 0; k < timer->count && is_ok(status); k++)
        status = timer->implementation->run(workload, x + k * workload->result_stride);
    if (workload->gpu)
        status = first_error(status, workload->gpu->wait());

    const double seconds = FLA_Clock() - start;

    timer->timing.status = status;
    return seconds / (double)timer->count;
}

/* Repeats the burst for so long, and returns the mean time of a call. */
static double repeat_burst(Timer *timer, double duration)
{
    const double deadline = FLA_Clock() + duration;
    double total = 0;
    unsigned bursts = 0;

    do {
        total += time_burst(timer, false);
        bursts++;
    } while (!has_failed(timer) && FLA_Clock() < deadline);
    return total / bursts;
}

/* Raises the timing's error to that of result k. A NaN stays. */
static void check_result(Timer *timer, dim_t k)
{
    Workload workload = timer->workload;
    const Gpu *gpu = workload.gpu;
    Status *status = &timer->timing.status;
    Tile X = workload_result(&workload, k);
    double error = 0;

    if (gpu && is_ok(*status)) {
        workload = workload_part(workload.on_host, workload.args.batch);
        workload.method = timer->workload.method;
        workload.has_native_forms = timer->workload.has_native_forms;
        *status = gpu->copy(workload.X.memory, tile_address(X), workload.result_stride);
        *status = first_error(*status, gpu->wait());
        X = workload.X;
    }
    if (is_ok(*status))
        *status = backward_error(&workload, X, &error);
    timer->timing.error = larger_or_nan(timer->timing.error, error);
}

static void check_burst(Timer *timer)
{
    for (dim_t k = 0; k < timer->count; k++)
        check_result(timer, k);
}

/* A short first burst mostly measures waking the threads, so it does not count. */
static double host_turn(Timer *timer)
{
    double seconds = time_burst(timer, true);

    if (!has_failed(timer) && seconds * (double)timer->count < host_turn_seconds)
        seconds = repeat_burst(timer, host_turn_seconds);
    check_burst(timer);
    return seconds;
}

/* A burst that is far too short does not count, and is timed again with more calls. */
static double device_turn(Timer *timer, bool is_warm_up, bool is_last)
{
    const dim_t room = timer->workload.result_count;

    if (is_warm_up)
        return workload_flops(&timer->workload) < long_call_flops ? time_burst(timer, false) : 0;

    double seconds = time_burst(timer, false);

    while (!has_failed(timer) && timer->count < room &&
           seconds * (double)timer->count < device_turn_seconds / 3) {
        timer->count = (dim_t)fmin(device_turn_seconds / seconds, (double)room);
        seconds = time_burst(timer, false);
    }
    if (is_last)
        check_result(timer, timer->count - 1);
    return seconds;
}

static void start_timer(Timer *timer, const Implementation *implementation,
                        const Workload *workload)
{
    const dim_t most = workload->gpu ? implementation->most_device_members : 0;
    const Workload part = most > 0 ? workload_part(workload, most) : *workload;

    *timer = (Timer){implementation, part,
                     .scale = (double)members_of(workload->args) / (double)members_of(part.args),
                     .count = workload->gpu ? 1 : workload->result_count};
    timer->workload.has_native_forms = implementation->has_native_forms;
    timer->timing.method = implementation->offers_method ? workload->method.name : NULL;
    timer->timing.status = implementation->prepare(&timer->workload);
}

static double median(double *values, unsigned count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static Timing finish_timer(Timer *timer, unsigned repeats)
{
    Timing timing = timer->timing;

    if (timer->implementation->finish)
        timing.status = first_error(timing.status, timer->implementation->finish(&timer->workload));
    timing.seconds = timer->scale * median(timer->seconds + 1, repeats);
    timing.is_right = is_ok(timing.status) && timing.error <= tolerated_error(&timer->workload);
    return timing;
}

/* One checked turn, after a warm-up unless the call is long. */
static Timing try_method(const Implementation *implementation, const Workload *workload)
{
    Timer timer;
    double *seconds = &timer.seconds[1];

    start_timer(&timer, implementation, workload);
    if (!has_failed(&timer))
        *seconds = workload->gpu ? device_turn(&timer, true, false) : time_burst(&timer, false);
    if (!has_failed(&timer) && workload->gpu)
        *seconds = device_turn(&timer, false, true);
    else if (!has_failed(&timer) &&
             (*seconds < long_call_seconds || implementation->loads_code_lazily))
        *seconds = repeat_burst(&timer, host_turn_seconds);
    if (!workload->gpu)
        check_burst(&timer);
    return finish_timer(&timer, 1);
}

/* A bit for each method that the implementation offers and the list names, or else for each. */
static unsigned candidate_methods(const Implementation *implementation, Workload workload,
                                  const char *list)
{
    unsigned offered = 0;
    unsigned named = 0;

    for (unsigned k = 0; implementation->offers_method && k < method_count(workload.operation);
         k++) {
        workload.method = method_of(workload.operation, k);
        offered |= implementation->offers_method(&workload) ? 1U << k : 0;
        named |= has_item(list, workload.method.name) ? 1U << k : 0;
    }
    return offered & named ? offered & named : offered;
}

/* If no method is right, the timer gets the first, whose turns then show what is wrong. */
static void start_with_fastest_method(Timer *timer, const Implementation *implementation,
                                      Workload workload, const char *list)
{
    workload.library = implementation->library;

    const unsigned candidates = candidate_methods(implementation, workload, list);
    const bool has_choice = __builtin_popcount(candidates) > 1;
    unsigned chosen = candidates ? (unsigned)__builtin_ctz(candidates) : 0;
    double best = INFINITY;
    Timing rejected = {0};

    if (has_choice && !workload.gpu)
        wait_for_idle_threads();
    for (unsigned k = 0; has_choice && candidates >> k; k++) {
        if (!(candidates & 1U << k))
            continue;
        workload.method = method_of(workload.operation, k);

        const Timing trial = try_method(implementation, &workload);

        if (!trial.is_right) {
            rejected = trial;
        } else if (trial.seconds < best) {
            best = trial.seconds;
            chosen = k;
        } else if (trial.seconds > fmax(2 * best, long_call_seconds)) {
            break; /* the later methods solve with the identity too */
        }
    }
    workload.method = method_of(workload.operation, chosen);
    start_timer(timer, implementation, &workload);
    if (isfinite(best)) {
        timer->is_warm = best >= long_call_seconds;
        timer->timing.rejected_method = rejected.method;
        timer->timing.rejection = rejected.status;
    }
}

/* Names what has run tasks between the two descriptions. A call that made none ran on the CPU. */
static Text name_places(const FLA_Machine *before, const FLA_Machine *after)
{
    const FLA_Device *const *old = before->devices;
    Text places = {""};

    for (const FLA_Device *const *device = after->devices; *device; device++) {
        if ((*device)->tasks > (*old ? (*old++)->tasks : 0))
            append(&places, "+", "%s", (*device)->label);
    }
    if (!places.chars[0] || after->tasks > before->tasks)
        append(&places, "+", "cpu");
    return places;
}

Comparison time_implementations(const Implementations *implementations, const Workload *workload,
                                unsigned repeats)
{
    Timer timers[MAX_IMPLEMENTATIONS];
    Comparison comparison = {.where = ""};
    FLA_Machine *machines[2] = {NULL, NULL}; /* after the warm-up, and after the last turn */

    for (unsigned turn = 0; turn <= repeats; turn++) {
        for (unsigned k = 0; k < implementations->count; k++) {
            Timer *timer = &timers[k];

            if (turn == 0)
                start_with_fastest_method(timer, implementations->at[k], *workload,
                                          implementations->methods);
            if (!has_failed(timer) && (turn > 0 || !timer->is_warm))
                timer->seconds[turn] = workload->gpu
                                           ? device_turn(timer, turn == 0, turn == repeats)
                                           : host_turn(timer);
        }
        if (!workload->gpu && (turn == 0 || turn == repeats))
            FLA_Machine_describe(0,
                                 &machines[turn > 0]); /* a failure is printed, and leaves NULL */
    }
    for (unsigned k = 0; k < implementations->count; k++)
        comparison.timings[k] = finish_timer(&timers[k], repeats);
    snprintf(comparison.where, sizeof comparison.where, "%.63s",
             machines[0] && machines[1] ? name_places(machines[0], machines[1]).chars : "unknown");
    FLA_Machine_free(machines[0]);
    FLA_Machine_free(machines[1]);
    return comparison;
}

/* A call that fails here fails again when it is timed, and is reported then. */
void train_device_choice(const Workload *workload)
{
    FLA_Machine *machine = NULL;
    Timer timer;

    if (FLA_Machine_describe(FLA_START_DEVICES, &machine) == FLA_SUCCESS && machine->devices[0]) {
        start_timer(&timer, &triflame_implementation, workload);
        if (!has_failed(&timer))
            repeat_burst(&timer, training_seconds);
        (void)triflame_implementation.finish(workload);
    }
    FLA_Machine_free(machine);
}
