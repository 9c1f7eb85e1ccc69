#include "bench/sweep.h"

#include "cli/cli.h"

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
static Values case_values(const Options *options, const Operation *operation, CaseAxis axis)
{
    static const struct {
        unsigned option;
        unsigned count;
        dim_t initial;
    } cases[CASE_AXES] = {
        [TYPES] = {0, 1, FLA_DOUBLE},
        [SIDES] = {TAKES_SIDE, 2, FLA_LEFT},
        [UPLOS] = {TAKES_UPLO, 2, FLA_LOWER_TRIANGULAR},
        [TRANSES] = {TAKES_TRANS, 3, FLA_NO_TRANSPOSE},
        [DIAGS] = {TAKES_DIAG, 2, FLA_NONUNIT_DIAG},
    };
    const bool is_taken = (operation->takes & cases[axis].option) == cases[axis].option;
    const unsigned count = is_taken && options->wants_all_cases ? cases[axis].count : 1;
    Values values = {0};

    if (is_taken && options->values[axis].count > 0)
        return options->values[axis];
    for (dim_t k = 0; k < count; k++)
        add_value(&values, axis == DIAGS ? cases[axis].initial - k : cases[axis].initial + k);
    return values;
}

enum {
    AXES = CASE_AXES + PARAMETERS
};

/* Steps to the next combination. Returns the slowest axis that changed, or -1 after the last. */
static int advance(const Values axes[AXES], unsigned at[AXES])
{
    int axis = AXES - 1;

    for (; axis >= 0 && ++at[axis] == axes[axis].count; axis--)
        at[axis] = 0;
    return axis;
}

static Run run_at(const Options *options, const Operation *operation, const dim_t values[AXES])
{
    const Case asked = {.type = (FLA_Datatype)values[TYPES],
                        .side = (FLA_Side)values[SIDES],
                        .uplo = (FLA_Uplo)values[UPLOS],
                        .trans = (FLA_Trans)values[TRANSES],
                        .diag = (FLA_Diag)values[DIAGS],
                        .n = values[ORDERS],
                        .bandwidth = options->bandwidth,
                        .rhs = options->rhs};
    Run run = {.operation = operation, .args = complete_case(operation, asked)};

    memcpy(run.values, values + CASE_AXES, sizeof run.values);
    return run;
}

/* On real numbers, and in a rank-k update, the two ways to transpose are one. */
static bool is_repeat(const Operation *operation, const Values *transes, const dim_t values[AXES])
{
    return values[TRANSES] == FLA_CONJ_TRANSPOSE && has_value(transes, FLA_TRANSPOSE) &&
           (!is_complex((FLA_Datatype)values[TYPES]) || operation->a == ABSENT);
}

static int add_run(Sweep *sweep, Run run)
{
    if (sweep->count == MAX_RUNS)
        return usage_error("bench", "the options make more than %d combinations", MAX_RUNS);

    /* The room doubles at each power of two. */
    if ((sweep->count & (sweep->count - 1)) == 0) {
        Run *runs = reallocarray(sweep->runs, 2 * sweep->count + 1, sizeof *runs);

        if (!runs)
            return command_error("no memory for the sweep");
        sweep->runs = runs;
    }
    sweep->runs[sweep->count++] = run;
    return EXIT_DONE;
}

static int add_runs(Sweep *sweep, const Operation *operation, const Values axes[AXES])
{
    unsigned at[AXES] = {0};
    int status = EXIT_DONE;

    for (int changed = 0; changed >= 0 && status == EXIT_DONE; changed = advance(axes, at)) {
        dim_t values[AXES];

        for (unsigned axis = 0; axis < AXES; axis++)
            values[axis] = axes[axis].at[at[axis]];

        Run run = run_at(sweep->options, operation, values);

        run.starts_table = changed < ORDERS;
        run.starts_workload = changed <= ORDERS;
        if (!is_repeat(operation, &axes[TRANSES], values))
            status = add_run(sweep, run);
    }
    return status;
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
    int status = EXIT_DONE;

    for (ParameterIndex parameter = 0; parameter < PARAMETERS && status == EXIT_DONE; parameter++)
        status = read_values(options, parameter, values[parameter]);
    for (unsigned k = 0; k < options->operation_count && status == EXIT_DONE; k++) {
        Values axes[AXES];

        for (CaseAxis axis = 0; axis < CASE_AXES; axis++)
            axes[axis] = case_values(options, options->operations[k], axis);
        for (ParameterIndex parameter = 0; parameter < PARAMETERS; parameter++)
            axes[CASE_AXES + parameter] = values[parameter][k];
        status = add_runs(sweep, options->operations[k], axes);
    }
    return status;
}
