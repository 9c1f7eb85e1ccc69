#include "bench/report.h"

#include <ctype.h>

#include "base/settings.h"
#include "bench/counts.h"
#include "bench/labels.h"

enum {
    ORDER_WIDTH = 7,
    TIME_WIDTH = 10,
    NUMBER_WIDTH = 9,
    LAST_WIDTH = 12, /* of where Triflame ran, and of a peer's ratio */
    GROUP_WIDTH = TIME_WIDTH + 2 * NUMBER_WIDTH + LAST_WIDTH
};

/* Smaller differences of time are lost in any program that makes the call. */
static const double least_difference = 5e-6;

/* How many times as fast as a peer Triflame is. NaN unless both are right. */
static double speedup(const Outcome *outcome, unsigned peer)
{
    const Score *ours = &outcome->scores[0];
    const Score *theirs = &outcome->scores[peer];

    return ours->is_right && theirs->is_right ? theirs->seconds / ours->seconds : NAN;
}

/* As wide as its heading and its longest entry. 0 for a knob that has no column. */
static int knob_width(const Sweep *sweep, KnobIndex k, const Run *run)
{
    size_t width = strlen(knobs[k].noun);

    if (!sweep->options->knob_lists[k] || !field_applies(run, FIELD_KNOB + k))
        return 0;
    while (!run->starts_workload)
        run--;
    do {
        width = max_dim(width, strlen(knobs[k].name(run->operation, run->positions[k]).letters));
    } while (++run < sweep->runs + sweep->count && !run->starts_workload);
    return (int)width + 2;
}

/* A rule as wide as a contender's columns, with its title in it. */
static void print_group_title(const char *title)
{
    for (int width = printf("   -- %s ", title); width < GROUP_WIDTH; width++)
        putchar('-');
}

void print_heading(const Sweep *sweep, const Run *run)
{
    const Lineup *lineup = &sweep->lineup;
    Text headings = {""};

    append(&headings, "", "%*s", ORDER_WIDTH, "n");
    if (field_applies(run, FIELD_RHS))
        append(&headings, "", "%*s", ORDER_WIDTH, "rhs");
    for (KnobIndex k = 0; k < KNOBS; k++) {
        const int width = knob_width(sweep, k, run);

        append(&headings, "", "%*.*s", width, width, knobs[k].noun);
    }

    printf("\n%s: %s, %s memory\n%*s", operations[run->operation].name,
           describe_run(run, fields_from(FIELD_TYPE, FIELD_BANDWIDTH)).letters, sweep->memory->name,
           (int)strlen(headings.letters), "");
    for (unsigned c = 0; c < lineup->count; c++)
        print_group_title(lineup->contenders[c]->title);

    printf("\n%s", headings.letters);
    for (unsigned c = 0; c < lineup->count; c++)
        printf("%*s%*s%*s%*s", TIME_WIDTH, "ms", NUMBER_WIDTH, "GFLOP/s", NUMBER_WIDTH, "error",
               LAST_WIDTH, c == 0 ? "ran on" : "speed-up");
    putchar('\n');
    fflush(stdout);
}

/* At least three significant digits, with no exponent. */
static void print_number(int width, double value)
{
    const double decimals = fmin(fmax(2 - floor(log10(value)), 0), width - 3);

    printf(" %*.*f", width - 1, (int)decimals, value);
}

static void print_score(const Run *run, unsigned c)
{
    const Outcome *outcome = &run->outcome;
    const Score *score = &outcome->scores[c];

    if (!is_ok(score->status)) {
        printf("%*s", GROUP_WIDTH, "FAILED");
        return;
    }
    print_number(TIME_WIDTH, 1e3 * score->seconds);
    print_number(NUMBER_WIDTH, gigaflops(run, c));
    printf(" %*.1e", NUMBER_WIDTH - 1, score->error);
    if (!score->is_right)
        printf("%*s", LAST_WIDTH, "WRONG");
    else if (c == 0)
        printf(" %*s", LAST_WIDTH - 1, outcome->where);
    else if (isnan(speedup(outcome, c)))
        printf("%*s", LAST_WIDTH, "-");
    else
        printf(" %*.2fx", LAST_WIDTH - 2, speedup(outcome, c));
}

void print_row(const Sweep *sweep, const Run *run)
{
    printf("%*lu", ORDER_WIDTH, run->is.n);
    if (field_applies(run, FIELD_RHS))
        printf(" %*lu", ORDER_WIDTH - 1, run->is.rhs);
    for (KnobIndex k = 0; k < KNOBS; k++) {
        const int width = knob_width(sweep, k, run);

        printf("%*.*s", width, width, knobs[k].name(run->operation, run->positions[k]).letters);
    }
    for (unsigned c = 0; c < sweep->lineup.count; c++)
        print_score(run, c);
    putchar('\n');
    if (run->is_counted)
        print_counts(stdout);
    fflush(stdout);
}

typedef struct Worst {
    const Run *run; /* NULL if none counts */
    double ratio;
    size_t close, unusable;
} Worst;

/* Among the runs of one operation, or of all if that is OPERATIONS. */
static Worst find_worst(const Sweep *sweep, unsigned peer, OperationIndex operation)
{
    Worst worst = {0};

    for (const Run *run = sweep->runs; run < sweep->runs + sweep->count; run++) {
        const Score *scores = run->outcome.scores;
        const double ratio = speedup(&run->outcome, peer);

        if (operation != OPERATIONS && run->operation != operation)
            continue;
        if (isnan(ratio)) {
            worst.unusable++;
        } else if (fabs(scores[0].seconds - scores[peer].seconds) < least_difference) {
            worst.close++;
        } else if (!worst.run || ratio < worst.ratio) {
            worst.run = run;
            worst.ratio = ratio;
        }
    }
    return worst;
}

static void print_worst_run(FILE *out, const Sweep *sweep, Worst worst)
{
    if (worst.run)
        fprintf(out, "%.2fx, in %s\n", worst.ratio,
                describe_run(worst.run, fields_in_use(sweep->options)).letters);
    else
        fputs("no row counts\n", out);
}

static void print_left_out(FILE *out, Worst worst, size_t rows)
{
    fprintf(out, "  a difference under 5 microseconds does not count: %zu of %zu rows\n",
            worst.close, rows);
    if (worst.unusable > 0)
        fprintf(out, "  nor does a wrong or missing result: %zu of %zu rows\n", worst.unusable,
                rows);
}

static void print_worst_of_each(FILE *out, const Sweep *sweep, unsigned peer)
{
    const Options *options = sweep->options;

    fprintf(out, "\neach operation at its worst beside %s\n",
            sweep->lineup.contenders[peer]->title);
    for (unsigned k = 0; k < options->operation_count; k++) {
        fprintf(out, "  %s: ", operations[options->operations[k]].name);
        print_worst_run(out, sweep, find_worst(sweep, peer, options->operations[k]));
    }
}

static void print_worst_beside(FILE *out, const Sweep *sweep, unsigned peer)
{
    const Worst worst = find_worst(sweep, peer, OPERATIONS);

    if (sweep->options->operation_count > 1)
        print_worst_of_each(out, sweep, peer);
    fprintf(out, "\nworst speed-up over %s: ", sweep->lineup.contenders[peer]->title);
    print_worst_run(out, sweep, worst);
    print_left_out(out, worst, sweep->count);
}

/* The least time among the runs that differ from this only in forcing the devices. NaN if none. */
static double best_forced_time(const Sweep *sweep, const Run *run)
{
    const Run *other = run;
    double best = NAN;

    while (!other->starts_workload)
        other--;
    do {
        const Score *score = &other->outcome.scores[0];

        if (other->positions[DEVICES] == DEVICES_AUTO ||
            memcmp(other->positions, run->positions, DEVICES * sizeof run->positions[0]) != 0)
            continue;
        if (!score->is_right)
            return NAN;
        best = fmin(best, score->seconds);
    } while (++other < sweep->runs + sweep->count && !other->starts_workload);
    return best;
}

static void print_worst_choice(FILE *out, const Sweep *sweep)
{
    Worst worst = {0};
    size_t count = 0;

    for (const Run *run = sweep->runs; run < sweep->runs + sweep->count; run++) {
        const Score *score = &run->outcome.scores[0];

        if (run->positions[DEVICES] != DEVICES_AUTO)
            continue;

        const double best = best_forced_time(sweep, run);

        count++;
        if (!score->is_right || isnan(best)) {
            worst.unusable++;
        } else if (fabs(score->seconds - best) < least_difference) {
            worst.close++;
        } else if (score->seconds / best > worst.ratio) {
            worst.run = run;
            worst.ratio = score->seconds / best;
        }
    }
    if (count == 0 || count == sweep->count)
        return;
    fputs("\nworst time of auto over the best of the other devices: ", out);
    print_worst_run(out, sweep, worst);
    print_left_out(out, worst, count);
}

void print_worst(FILE *out, const Sweep *sweep)
{
    for (unsigned peer = 1; peer < sweep->lineup.count; peer++)
        print_worst_beside(out, sweep, peer);
    if (sweep->options->knob_lists[DEVICES])
        print_worst_choice(out, sweep);
}

void write_csv_heading(FILE *file, const Sweep *sweep)
{
    fputs("operation,type,side,uplo,trans,diag,n,rhs,bandwidth,memory,"
          "contender,ran_on,seconds,gflops,error,verdict,speedup",
          file);
    for (KnobIndex k = 0; k < KNOBS; k++)
        fprintf(file, ",%s", knobs[k].column);
    if (sweep->options->wants_counters)
        write_count_headings(file);
    fputc('\n', file);
}

/* The field is empty if the operation does not take the option. */
static void write_letter(FILE *file, const Run *run, Field field, char letter)
{
    fputc(',', file);
    if (field_applies(run, field))
        fputc(tolower(letter), file);
}

static void write_case(FILE *file, const Sweep *sweep, const Run *run)
{
    const Letters letters = letters_of(run->is);

    fprintf(file, "%s,%c", operations[run->operation].name, letters.type);
    write_letter(file, run, FIELD_SIDE, letters.side);
    write_letter(file, run, FIELD_UPLO, letters.uplo);
    write_letter(file, run, FIELD_TRANS, letters.trans);
    write_letter(file, run, FIELD_DIAG, letters.diag);
    fprintf(file, ",%lu,%lu,", run->is.n, run->is.rhs);
    if (field_applies(run, FIELD_BANDWIDTH))
        fprintf(file, "%lu", run->is.bandwidth);
    fprintf(file, ",%s", sweep->memory->name);
}

void write_csv_rows(FILE *file, const Sweep *sweep, const Run *run)
{
    const Lineup *lineup = &sweep->lineup;
    const Outcome *outcome = &run->outcome;

    for (unsigned c = 0; c < lineup->count; c++) {
        const Score *score = &outcome->scores[c];

        write_case(file, sweep, run);
        fprintf(file, ",%s,%s,", lineup->contenders[c]->name, c == 0 ? outcome->where : "");
        if (is_ok(score->status))
            fprintf(file, "%.6g,%.6g,%.3g,%s,", score->seconds, gigaflops(run, c), score->error,
                    score->is_right ? "ok" : "wrong");
        else
            fputs(",,,failed,", file);
        if (c > 0 && !isnan(speedup(outcome, c)))
            fprintf(file, "%.4g", speedup(outcome, c));
        for (KnobIndex k = 0; k < KNOBS; k++)
            fprintf(file, ",%s", knobs[k].name(run->operation, run->positions[k]).letters);
        if (sweep->options->wants_counters)
            write_count_fields(file, c == 0 && run->is_counted);
        fputc('\n', file);
    }
    fflush(file);
}
