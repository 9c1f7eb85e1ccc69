#include "bench/sweep.h"

#include "base/array.h"

enum {
    MAX_RUNS = 100000 /* each takes 10 ms or more */
};

static int refuse_item(const Options *options, ParameterIndex index, const char *item)
{
    Text choices = {""};

    for (unsigned k = 0; k < options->operation_count; k++) {
        const Text more = parameter_choices(index, options->operations[k]);

        if (!strstr(choices.chars, more.chars))
            append(&choices, "; ", "%s", more.chars);
    }
    return usage_error("bench", "--%s takes %s, not \"%s\"", parameters[index].option,
                       choices.chars[0] ? choices.chars : "no name for these operations", item);
}

/* Each item must apply to at least one of the operations. */
static int read_values(const Options *options, ParameterIndex index, Values values[])
{
    const char *list = options->parameter_lists[index];

    for (unsigned k = 0; k < options->operation_count; k++)
        values[k].count = 0;
    for (Text item; take_item(&list, ',', &item);) {
        bool is_understood = false;

        for (unsigned k = 0; k < options->operation_count; k++)
            is_understood |= parameter_add(index, item.chars, options->operations[k], &values[k]);
        if (!is_understood)
            return refuse_item(options, index, item.chars);
    }
    for (unsigned k = 0; k < options->operation_count; k++) {
        if (values[k].count == 0)
            parameter_add(index, "default", options->operations[k], &values[k]);
    }
    return EXIT_DONE;
}

/* An axis that the options leave open takes its default or, with --cases all, every value. */
static Values case_values(const Options *options, const Operation *operation, Field axis)
{
    static const struct {
        unsigned count;
        dim_t initial;
    } cases[FIELD_PARAMETER] = {[FIELD_TYPE] = {1, FLA_DOUBLE},
                                [FIELD_SIDE] = {2, FLA_LEFT},
                                [FIELD_UPLO] = {2, FLA_LOWER_TRIANGULAR},
                                [FIELD_TRANS] = {3, FLA_NO_TRANSPOSE},
                                [FIELD_DIAG] = {2, FLA_NONUNIT_DIAG}};
    const bool is_taken = operation_takes(operation, axis);
    const unsigned count = is_taken && options->wants_all_cases ? max(cases[axis].count, 1) : 1;
    Values values = {0};

    if (is_taken && options->values[axis].count > 0)
        return options->values[axis];
    for (dim_t k = 0; k < count; k++)
        add_value(&values, axis == FIELD_DIAG ? cases[axis].initial - k : cases[axis].initial + k);
    return values;
}

/* Steps to the next combination. Returns the slowest axis that changed, or -1 after the last. */
static int advance(const Values axes[FIELDS], unsigned at[FIELDS])
{
    int axis = FIELDS - 1;

    for (; axis >= 0 && ++at[axis] == axes[axis].count; axis--)
        at[axis] = 0;
    return axis;
}

static Run run_at(const Options *options, const Operation *operation, const dim_t values[FIELDS])
{
    const Case asked = {.type = (FLA_Datatype)values[FIELD_TYPE],
                        .side = (FLA_Side)values[FIELD_SIDE],
                        .uplo = (FLA_Uplo)values[FIELD_UPLO],
                        .trans = (FLA_Trans)values[FIELD_TRANS],
                        .diag = (FLA_Diag)values[FIELD_DIAG],
                        .n = values[FIELD_ORDER],
                        .m = options->rows,
                        .bandwidth = options->bandwidth,
                        .rhs = options->rhs,
                        .batch = values[FIELD_BATCH]};
    Run run = {.operation = operation,
               .args = complete_case(operation, asked),
               .has_auto_batch = asked.batch == AUTO_BATCH,
               .has_given_rows = asked.m > 0 && operation_takes(operation, FIELD_ROWS)};

    memcpy(run.values, values + FIELD_PARAMETER, sizeof run.values);
    return run;
}

/* On real numbers, and in a rank-k update, the two ways to transpose are one. */
static bool is_repeat(const Operation *operation, const Values *transes, const dim_t values[FIELDS])
{
    return values[FIELD_TRANS] == FLA_CONJ_TRANSPOSE && has_value(transes, FLA_TRANSPOSE) &&
           (!is_complex((FLA_Datatype)values[FIELD_TYPE]) || operation->a == ABSENT);
}

static int add_runs(Array *runs, const Options *options, const Operation *operation,
                    const Values axes[FIELDS])
{
    unsigned at[FIELDS] = {0};

    for (int changed = 0; changed >= 0; changed = advance(axes, at)) {
        dim_t values[FIELDS];

        for (unsigned axis = 0; axis < FIELDS; axis++)
            values[axis] = axes[axis].at[at[axis]];
        if (is_repeat(operation, &axes[FIELD_TRANS], values))
            continue;
        if (runs->count == MAX_RUNS)
            return usage_error("bench", "the options make more than %d combinations", MAX_RUNS);

        Run *run = array_add(runs, sizeof *run);

        if (!run)
            return command_error("no memory for the sweep");
        *run = run_at(options, operation, values);
        run->starts_table = changed < FIELD_ORDER;
        run->starts_workload = changed < FIELD_PARAMETER;
    }
    return EXIT_DONE;
}

const Run *first_of_workload(const Run *run)
{
    while (!run->starts_workload)
        run--;
    return run;
}

const Run *end_of_workload(const Sweep *sweep, const Run *run)
{
    for (run++; run < sweep->runs + sweep->count && !run->starts_workload;)
        run++;
    return run;
}

int plan_sweep(Sweep *sweep)
{
    static Values values[PARAMETERS][MAX_OPERATIONS];
    const Options *options = sweep->options;
    Array runs = {0};
    int status = EXIT_DONE;

    for (ParameterIndex parameter = 0; parameter < PARAMETERS && status == EXIT_DONE; parameter++)
        status = read_values(options, parameter, values[parameter]);
    for (unsigned k = 0; k < options->operation_count && status == EXIT_DONE; k++) {
        Values axes[FIELDS];

        for (Field axis = 0; axis < FIELD_PARAMETER; axis++)
            axes[axis] = case_values(options, options->operations[k], axis);
        for (ParameterIndex parameter = 0; parameter < PARAMETERS; parameter++)
            axes[FIELD_PARAMETER + parameter] = values[parameter][k];
        status = add_runs(&runs, options, options->operations[k], axes);
    }
    sweep->runs = runs.items;
    sweep->count = runs.count;
    return status;
}
