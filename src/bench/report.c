#include "bench/report.h"

#include <ctype.h>

enum {
    ORDER_WIDTH = 7,
    ROWS_WIDTH = 9,
    BATCH_WIDTH = 10,
    TIME_WIDTH = 10,
    NUMBER_WIDTH = 9,
    METHOD_WIDTH = 12,
    LAST_WIDTH = 12, /* of where Triflame ran, and of a peer's ratio */
    GROUP_WIDTH = TIME_WIDTH + 2 * NUMBER_WIDTH + LAST_WIDTH
};

/* A smaller difference in time does not matter to any program. */
static const double least_difference = 5e-6;

/* How many times as fast as a peer Triflame is. NaN unless both are right. */
static double speedup(const Comparison *comparison, unsigned peer)
{
    const Timing *ours = &comparison->timings[0];
    const Timing *theirs = &comparison->timings[peer];

    return ours->is_right && theirs->is_right ? theirs->seconds / ours->seconds : NAN;
}

/* As wide as its heading and its longest entry. 0 for a parameter that has no column. */
static int parameter_width(const Sweep *sweep, ParameterIndex k, const Run *run)
{
    size_t width = strlen(parameters[k].noun);

    if (!sweep->options->parameter_lists[k] || !field_applies(run, FIELD_PARAMETER + k))
        return 0;
    for (const Run *row = first_of_workload(run), *end = end_of_workload(sweep, run); row < end;
         row++)
        width = max_dim(width, strlen(parameter_of(row, k).chars));
    return (int)width + 2;
}

/* 0 for an implementation that has no such column. */
static int method_width(const Sweep *sweep, const Run *run, unsigned c)
{
    return sweep->implementations.at[c]->offers_method && method_count(run->operation) > 1
               ? METHOD_WIDTH
               : 0;
}

/* A rule as wide as an implementation's columns, with its title in it. */
static void print_group_title(const char *title, int group_width)
{
    for (int width = printf("   -- %s ", title); width < group_width; width++)
        putchar('-');
}

void print_heading(const Sweep *sweep, const Run *run)
{
    const Implementations *implementations = &sweep->implementations;
    Text headings = {""};

    append(&headings, "", "%*s", ORDER_WIDTH, "n");
    if (field_applies(run, FIELD_ROWS))
        append(&headings, "", "%*s", ROWS_WIDTH, "rows");
    if (field_applies(run, FIELD_RHS))
        append(&headings, "", "%*s", ORDER_WIDTH, "rhs");
    if (field_applies(run, FIELD_BATCH))
        append(&headings, "", "%*s", BATCH_WIDTH, "batch");
    for (ParameterIndex k = 0; k < PARAMETERS; k++) {
        const int width = parameter_width(sweep, k, run);

        append(&headings, "", "%*.*s", width, width, parameters[k].noun);
    }

    printf("\n%s: %s, %s memory\n%*s", run->operation->name,
           describe_run(run, fields_from(FIELD_TYPE, FIELD_BANDWIDTH)).chars, sweep->memory->name,
           (int)strlen(headings.chars), "");
    for (unsigned c = 0; c < implementations->count; c++)
        print_group_title(implementations->at[c]->title, GROUP_WIDTH + method_width(sweep, run, c));

    printf("\n%s", headings.chars);
    for (unsigned c = 0; c < implementations->count; c++) {
        const int width = method_width(sweep, run, c);

        printf("%*.*s%*s%*s%*s%*s", width, width, "method", TIME_WIDTH, "ms", NUMBER_WIDTH,
               "GFLOP/s", NUMBER_WIDTH, "error", LAST_WIDTH, c == 0 ? "ran on" : "speed-up");
    }
    putchar('\n');
    fflush(stdout);
}

/* At least three significant digits, with no exponent. */
static void print_number(int width, double value)
{
    const double decimals = fmin(fmax(2 - floor(log10(value)), 0), width - 3);

    printf(" %*.*f", width - 1, (int)decimals, value);
}

static void print_timing(const Sweep *sweep, const Run *run, unsigned c)
{
    const Comparison *comparison = &run->comparison;
    const Timing *timing = &comparison->timings[c];

    if (method_width(sweep, run, c) > 0)
        printf("%*s", METHOD_WIDTH, timing->method);
    if (!is_ok(timing->status)) {
        printf("%*s", GROUP_WIDTH, "FAILED");
        return;
    }
    print_number(TIME_WIDTH, 1e3 * timing->seconds);
    print_number(NUMBER_WIDTH, gigaflops(run, c));
    printf(" %*.1e", NUMBER_WIDTH - 1, timing->error);
    if (!timing->is_right)
        printf("%*s", LAST_WIDTH, "WRONG");
    else if (c == 0)
        printf(" %*s", LAST_WIDTH - 1, comparison->where);
    else if (isnan(speedup(comparison, c)))
        printf("%*s", LAST_WIDTH, "-");
    else
        printf(" %*.2fx", LAST_WIDTH - 2, speedup(comparison, c));
}

static void print_rejection(const char *title, const Timing *timing)
{
    const Status status = timing->rejection;

    if (timing->rejected_method)
        printf("%*s%s: the method %s is left out: %s\n", ORDER_WIDTH, "", title,
               timing->rejected_method, is_ok(status) ? "its result is wrong" : status.cause);
}

void print_row(const Sweep *sweep, const Run *run)
{
    printf("%*lu", ORDER_WIDTH, run->args.n);
    if (field_applies(run, FIELD_ROWS))
        printf(" %*lu", ROWS_WIDTH - 1, run->args.m);
    if (field_applies(run, FIELD_RHS))
        printf(" %*lu", ORDER_WIDTH - 1, run->args.rhs);
    if (field_applies(run, FIELD_BATCH))
        printf(" %*lu", BATCH_WIDTH - 1, run->args.batch);
    for (ParameterIndex k = 0; k < PARAMETERS; k++) {
        const int width = parameter_width(sweep, k, run);

        printf("%*.*s", width, width, parameter_of(run, k).chars);
    }
    for (unsigned c = 0; c < sweep->implementations.count; c++)
        print_timing(sweep, run, c);
    putchar('\n');
    for (unsigned c = 0; c < sweep->implementations.count; c++)
        print_rejection(sweep->implementations.at[c]->title, &run->comparison.timings[c]);
    if (run->is_counted)
        print_counts(stdout);
    fflush(stdout);
}

void print_load(FILE *out, const Sweep *sweep)
{
    size_t rows = 0;
    double most = 0;

    for (const Run *run = sweep->runs; run < sweep->runs + sweep->count; run++) {
        rows += run->load.is_heavy;
        most = fmax(most, run->load.is_heavy ? run->load.cores : 0);
    }
    if (rows > 0)
        fprintf(out,
                "\nthe machine was too busy for these times and ratios to be trusted\n"
                "  other programs took up to %.1f cores, and disturbed %zu of %zu rows\n",
                most, rows, sweep->count);
}

/* The run in which Triflame's time is longest, relative to a reference time. */
typedef struct Worst {
    const Run *run; /* NULL if none counts */
    double ratio;   /* of the reference to Triflame's time */
    size_t rows, close, unusable;
} Worst;

/* The reference is NaN if it is missing or wrong. */
static void consider(Worst *worst, const Run *run, double reference)
{
    const Timing *ours = &run->comparison.timings[0];

    worst->rows++;
    if (!ours->is_right || isnan(reference)) {
        worst->unusable++;
    } else if (fabs(ours->seconds - reference) < least_difference) {
        worst->close++;
    } else if (!worst->run || reference / ours->seconds < worst->ratio) {
        worst->run = run;
        worst->ratio = reference / ours->seconds;
    }
}

/* Among the runs of one operation, or of all if that is NULL. */
static Worst find_worst(const Sweep *sweep, unsigned peer, const Operation *operation)
{
    Worst worst = {0};

    for (const Run *run = sweep->runs; run < sweep->runs + sweep->count; run++) {
        const Timing *theirs = &run->comparison.timings[peer];

        if (!operation || run->operation == operation)
            consider(&worst, run, theirs->is_right ? theirs->seconds : NAN);
    }
    return worst;
}

static void print_worst_run(FILE *out, const Sweep *sweep, Worst worst)
{
    if (worst.run)
        fprintf(out, "%.2fx, in %s\n", worst.ratio,
                describe_run(worst.run, fields_in_use(sweep->options)).chars);
    else
        fputs("no row counts\n", out);
}

static void print_worst_overall(FILE *out, const Sweep *sweep, Worst worst)
{
    print_worst_run(out, sweep, worst);
    fprintf(out, "  a difference under 5 microseconds does not count: %zu of %zu rows\n",
            worst.close, worst.rows);
    if (worst.unusable > 0)
        fprintf(out, "  nor does a wrong or missing result: %zu of %zu rows\n", worst.unusable,
                worst.rows);
}

static void print_worst_beside(FILE *out, const Sweep *sweep, unsigned peer)
{
    const Options *options = sweep->options;
    const char *title = sweep->implementations.at[peer]->title;

    if (options->operation_count > 1) {
        fprintf(out, "\neach operation at its worst beside %s\n", title);
        for (unsigned k = 0; k < options->operation_count; k++) {
            fprintf(out, "  %s: ", options->operations[k]->name);
            print_worst_run(out, sweep, find_worst(sweep, peer, options->operations[k]));
        }
    }
    fprintf(out, "\nworst speed-up over %s: ", title);
    print_worst_overall(out, sweep, find_worst(sweep, peer, NULL));
}

/* The least time among the runs that differ from this only in forcing the devices. NaN if none. */
static double best_forced_time(const Sweep *sweep, const Run *run)
{
    const Run *end = end_of_workload(sweep, run);
    double best = NAN;

    for (const Run *other = first_of_workload(run); other < end; other++) {
        const Timing *timing = &other->comparison.timings[0];

        if (other->values[DEVICES] == USE_AUTO ||
            memcmp(other->values, run->values, DEVICES * sizeof run->values[0]) != 0)
            continue;
        if (!timing->is_right)
            return NAN;
        best = fmin(best, timing->seconds);
    }
    return best;
}

static void print_worst_choice(FILE *out, const Sweep *sweep)
{
    Worst worst = {0};

    for (const Run *run = sweep->runs; run < sweep->runs + sweep->count; run++) {
        if (run->values[DEVICES] == USE_AUTO)
            consider(&worst, run, best_forced_time(sweep, run));
    }
    if (worst.rows == 0 || worst.rows == sweep->count)
        return;
    worst.ratio = 1 / worst.ratio;
    fputs("\nworst time of auto over the best of the other devices: ", out);
    print_worst_overall(out, sweep, worst);
}

void print_worst(FILE *out, const Sweep *sweep)
{
    for (unsigned peer = 1; peer < sweep->implementations.count; peer++)
        print_worst_beside(out, sweep, peer);
    if (sweep->options->parameter_lists[DEVICES])
        print_worst_choice(out, sweep);
}

void write_csv_heading(FILE *file, const Sweep *sweep)
{
    fputs("operation,type,side,uplo,trans,diag,n,rhs,bandwidth,memory,"
          "contender,ran_on,seconds,gflops,error,verdict,speedup",
          file);
    for (ParameterIndex k = 0; k < PARAMETERS; k++)
        fprintf(file, ",%s", parameters[k].column);
    if (times_batches(sweep->options))
        fputs(",batch", file);
    if (sweep->options->rows)
        fputs(",rows", file);
    if (sweep->options->wants_counters)
        write_count_headings(file);
    fputs(",method,other_load,busy\n", file);
}

/* A field is empty if the operation does not take the option. */
static void write_case(FILE *file, const Sweep *sweep, const Run *run)
{
    const Letters letters = letters_of(run->args);
    const char cases[] = {letters.side, letters.uplo, letters.trans, letters.diag};

    fprintf(file, "%s,%c", run->operation->name, letters.type);
    for (Field field = FIELD_SIDE; field <= FIELD_DIAG; field++)
        fprintf(file, field_applies(run, field) ? ",%c" : ",", tolower(cases[field - FIELD_SIDE]));
    fprintf(file, ",%lu,%lu,", run->args.n, run->args.rhs);
    if (field_applies(run, FIELD_BANDWIDTH))
        fprintf(file, "%lu", run->args.bandwidth);
    fprintf(file, ",%s", sweep->memory->name);
}

void write_csv_rows(FILE *file, const Sweep *sweep, const Run *run)
{
    const Implementations *implementations = &sweep->implementations;
    const Comparison *comparison = &run->comparison;

    for (unsigned c = 0; c < implementations->count; c++) {
        const Timing *timing = &comparison->timings[c];

        write_case(file, sweep, run);
        fprintf(file, ",%s,%s,", implementations->at[c]->name, c == 0 ? comparison->where : "");
        if (is_ok(timing->status))
            fprintf(file, "%.6g,%.6g,%.3g,%s,", timing->seconds, gigaflops(run, c), timing->error,
                    timing->is_right ? "ok" : "wrong");
        else
            fputs(",,,failed,", file);
        if (c > 0 && !isnan(speedup(comparison, c)))
            fprintf(file, "%.4g", speedup(comparison, c));
        for (ParameterIndex k = 0; k < PARAMETERS; k++)
            fprintf(file, ",%s", parameter_of(run, k).chars);
        if (times_batches(sweep->options))
            fprintf(file, ",%lu", run->args.batch);
        if (sweep->options->rows)
            fprintf(file, ",%lu", run->args.m);
        if (sweep->options->wants_counters)
            write_count_fields(file, c == 0 && run->is_counted);
        fprintf(file, ",%s", timing->method ? timing->method : "");
        if (isnan(run->load.cores))
            fputs(",,\n", file);
        else
            fprintf(file, ",%.2f,%s\n", run->load.cores, run->load.is_heavy ? "yes" : "no");
    }
    fflush(file);
}
