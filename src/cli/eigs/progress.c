/* Watching and stopping a run of triflame eigs. */
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "cli/eigs/eigs.h"

/* In seconds. A log gets its lines at least this far apart, and further as the run grows long. */
static const double terminal_interval = 0.1;
static const double log_interval = 5;
static const double log_interval_share = 0.1;

/* Some programs pass one Ctrl-C on twice, so a second one counts only after so many seconds. */
static const double shortest_repeat = 0.5;

static struct sigaction former_action;
static atomic_bool is_interrupted;

static double monotonic_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void note_interrupt(int number)
{
    static double first;

    if (!is_interrupted) {
        first = monotonic_seconds();
        is_interrupted = true;
    } else if (monotonic_seconds() - first >= shortest_repeat) {
        sigaction(number, &former_action, NULL);
        raise(number);
    }
}

void stop_at_interrupt(void)
{
    sigaction(SIGINT, NULL, &former_action);
    if (former_action.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART},
                  NULL);
}

static bool is_due(const Watch *watch, const FLA_Lobpcg_result *so_far)
{
    const double interval = watch->is_on_terminal
                                ? terminal_interval
                                : fmax(log_interval, log_interval_share * watch->seconds);

    return so_far->preconditioner != watch->preconditioner ||
           so_far->seconds >= watch->seconds + interval;
}

FLA_Bool watch_run(const FLA_Lobpcg_result *so_far, void *context)
{
    Watch *watch = context;
    double worst = 0;

    if (!is_due(watch, so_far))
        return !is_interrupted;
    watch->seconds = so_far->seconds;
    watch->preconditioner = so_far->preconditioner;
    for (dim_t j = 0; j < so_far->pairs; j++)
        worst = fmax(worst, so_far->residuals[j]);
    if (watch->is_on_terminal)
        clear_progress();
    fprintf(stderr,
            "%siteration %lu: %lu of %lu converged, residual %.1e, preconditioner %s, %.1f s%s",
            watch->is_on_terminal ? "" : "# ", so_far->iterations, so_far->converged, so_far->pairs,
            worst, preconditioner_name(so_far->preconditioner), so_far->seconds,
            watch->is_on_terminal ? "" : "\n");
    return !is_interrupted;
}
