/* The rates of a sweep, as a plot. */
#include "bench/report.h"

#include "cli/plot.h"

typedef struct Sample {
    size_t line;
    double x, rate;
} Sample;

/* Texts with no repeats, in the order in which they came. */
typedef struct Names {
    size_t count;
    Text *texts;
    const char **at; /* points to each of them */
} Names;

/* Each array has room for every timing. */
typedef struct Chart {
    const Sweep *sweep;
    unsigned varying; /* the fields that tell runs apart */
    Field across;     /* the field along x */
    const char *label;
    Scale scale;
    Names lines, places;
    size_t count;
    Sample *samples;
    double *x, *y;
    Series *series;
} Chart;

static size_t index_of(Names *names, const char *name)
{
    for (size_t k = 0; k < names->count; k++) {
        if (strcmp(names->at[k], name) == 0)
            return k;
    }
    append(&names->texts[names->count], "", "%s", name);
    names->at[names->count] = names->texts[names->count].chars;
    return names->count++;
}

/* Finds the fields that vary. Returns the others as the title. */
static Text find_varying_fields(Chart *chart)
{
    const Sweep *sweep = chart->sweep;
    /* Unless it is given, rhs only follows the order and the operation. */
    const unsigned fields =
        fields_in_use(sweep->options) & ~(sweep->options->rhs ? 0 : 1U << FIELD_RHS);
    Text title = {""};

    for (Field field = 0; field < FIELDS; field++) {
        const unsigned only = fields & 1U << field;
        Text common = {""};
        bool is_first = true;

        for (const Run *run = sweep->runs; run < sweep->runs + sweep->count; run++) {
            if (!field_applies(run, field))
                continue;
            if (is_first)
                common = describe_run(run, only);
            else if (strcmp(common.chars, describe_run(run, only).chars) != 0)
                chart->varying |= only;
            is_first = false;
        }
        if (!(chart->varying & only))
            append(&title, ", ", "%s", common.chars);
    }
    return title;
}

static void choose_x(Chart *chart)
{
    static const Field preferred[] = {FIELD_ORDER, FIELD_BATCH, FIELD_PARAMETER + BLOCK_SIZE,
                                      FIELD_PARAMETER + THREADS};

    chart->across = FIELD_ORDER;
    for (Field field = FIELD_PARAMETER; field < FIELDS; field++)
        chart->across = chart->varying & 1U << field ? field : chart->across;
    for (size_t k = sizeof preferred / sizeof preferred[0]; k-- > 0;)
        chart->across = chart->varying & 1U << preferred[k] ? preferred[k] : chart->across;
    if (chart->across < FIELD_PARAMETER) {
        chart->label = chart->across == FIELD_ORDER ? "n" : "batch";
        chart->scale = chart->across == FIELD_ORDER ? SCALE_LOG2 : SCALE_LOG10;
        return;
    }

    const ParameterIndex parameter = chart->across - FIELD_PARAMETER;

    chart->label = parameters[parameter].noun;
    chart->scale = parameters[parameter].scale;

    /* The default block size has no number, so it needs an axis of names. */
    for (size_t k = 0; k < chart->sweep->count; k++) {
        if (chart->sweep->runs[k].values[parameter] == 0)
            chart->scale = SCALE_NAMED;
    }
}

static double x_of(Chart *chart, const Run *run)
{
    if (chart->across < FIELD_PARAMETER)
        return (double)(chart->across == FIELD_ORDER ? run->args.n : run->args.batch);

    const ParameterIndex parameter = chart->across - FIELD_PARAMETER;
    const Text name = parameter_of(run, parameter);

    if (chart->scale != SCALE_NAMED)
        return (double)run->values[parameter];
    return (double)index_of(&chart->places, name.chars[0] ? name.chars : "default");
}

static void add_sample(Chart *chart, const Run *run, unsigned c)
{
    /* Of the parameters, only the threads affect a peer. */
    const unsigned relevant =
        c == 0 ? ~0U : fields_from(FIELD_OPERATION, FIELD_PARAMETER + THREADS);
    const Text fields = describe_run(run, chart->varying & relevant & ~(1U << chart->across));
    Text name = {""};

    if (chart->sweep->implementations.count > 1 || !fields.chars[0])
        append(&name, "", "%s", chart->sweep->implementations.at[c]->title);
    append(&name, ": ", "%s", fields.chars);
    chart->samples[chart->count++] =
        (Sample){index_of(&chart->lines, name.chars), x_of(chart, run), gigaflops(run, c)};
}

static int compare_samples(const void *left, const void *right)
{
    const Sample *a = left;
    const Sample *b = right;

    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return compare_doubles(&a->x, &b->x);
}

/* A peer runs again beside each variant. Of samples with the same line and x, the best is drawn. */
static void join_samples(Chart *chart)
{
    size_t used = 0;

    qsort(chart->samples, chart->count, sizeof *chart->samples, compare_samples);
    for (const Sample *sample = chart->samples; sample < chart->samples + chart->count; sample++) {
        Series *series = &chart->series[sample->line];

        if (series->count == 0)
            *series = (Series){chart->lines.at[sample->line], 0, chart->x + used, chart->y + used};
        if (series->count == 0 || chart->x[used - 1] != sample->x) {
            chart->x[used++] = sample->x;
            series->count++;
        }
        chart->y[used - 1] = fmax(chart->y[used - 1], sample->rate);
    }
}

static void draw(Output *output, Chart *chart)
{
    const Sweep *sweep = chart->sweep;
    const Text title = find_varying_fields(chart);

    choose_x(chart);
    for (unsigned c = 0; c < sweep->implementations.count; c++) {
        for (size_t k = 0; k < sweep->count; k++) {
            if (sweep->runs[k].comparison.timings[c].is_right)
                add_sample(chart, &sweep->runs[k], c);
        }
    }
    if (chart->count == 0) {
        refuse(output->check, FLA_FAILURE, "not written, as no result is right");
        return;
    }
    join_samples(chart);
    plot_write(output, &(Plot){title.chars,
                               {chart->label, chart->scale, chart->places.at},
                               {"GFLOP/s", SCALE_FROM_ZERO, NULL},
                               chart->lines.count,
                               chart->series});
}

void write_chart(Output *output, const Sweep *sweep)
{
    const size_t room = sweep->count * sweep->implementations.count;
    Text *texts = calloc(2 * room, sizeof *texts);
    const char **names = calloc(2 * room, sizeof *names);
    Sample *samples = calloc(room, sizeof *samples);
    double *points = calloc(2 * room, sizeof *points);
    Series *series = calloc(room, sizeof *series);

    if (texts && names && samples && points && series)
        draw(output,
             &(Chart){sweep, .lines = {0, texts, names}, .places = {0, texts + room, names + room},
                      .samples = samples, .x = points, .y = points + room, .series = series});
    else
        refuse(output->check, FLA_OUT_OF_MEMORY, "no memory for the plot");
    free(texts);
    free(names);
    free(samples);
    free(points);
    free(series);
}
