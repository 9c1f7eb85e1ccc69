#include "bench/sweep.h"

#include "cli/cli.h"

enum {
    MAX_RUNS = 100000 /* each takes 10 ms or more */
};

static int refuse_item(const Options *options, const Knob *knob, const char *item)
{
    Text choices = {""};

    for (unsigned k = 0; k < options->operation_count; k++) {
        const Text more = knob->choices(options->operations[k]);

        if (!strstr(choices.letters, more.letters))
            append(&choices, "; ", "%s", more.letters);
    }
    return usage_error("bench", "--%s takes %s, not \"%s\"", knob->option,
                       choices.letters[0] ? choices.letters : "no name for these operations", item);
}

/* An item need not mean something to every operation, but must to one. */
static int read_positions(const Options *options, KnobIndex index, Values positions[])
{
    const Knob *knob = &knobs[index];
    const char *list = options->knob_lists[index];

    for (unsigned k = 0; k < options->operation_count; k++)
        positions[k].count = 0;
    for (Text item; take_item(&list, ',', &item);) {
        const bool is_usual = strcmp(item.letters, "default") == 0;
        bool is_understood = false;

        for (unsigned k = 0; k < options->operation_count; k++)
            is_understood |= is_usual
                                 ? add_value(&positions[k], knob->usual())
                                 : knob->add(item.letters, options->operations[k], &positions[k]);
        if (!is_understood)
            return refuse_item(options, knob, item.letters);
    }
    for (unsigned k = 0; k < options->operation_count; k++) {
        if (positions[k].count == 0)
            add_value(&positions[k], knob->usual());
    }
    return EXIT_DONE;
}

/* What the options leave open takes its usual value or, with --cases all, every one. */
static Values case_values(const Options *options, OperationIndex operation, CaseAxis axis)
{
    static const struct {
        unsigned option;
        unsigned count;
        dim_t usual;
    } cases[CASE_AXES] = {
        [TYPES] = {0, 1, FLA_DOUBLE},
        [SIDES] = {TAKES_SIDE, 2, FLA_LEFT},
        [UPLOS] = {TAKES_UPLO, 2, FLA_LOWER_TRIANGULAR},
        [TRANSES] = {TAKES_TRANS, 3, FLA_NO_TRANSPOSE},
        [DIAGS] = {TAKES_DIAG, 2, FLA_NONUNIT_DIAG},
    };
    const bool is_taken = (operations[operation].takes & cases[axis].option) == cases[axis].option;
    const unsigned count = is_taken && options->wants_all_cases ? cases[axis].count : 1;
    Values values = {0};

    if (is_taken && options->values[axis].count > 0)
        return options->values[axis];
    for (dim_t k = 0; k < count; k++)
        add_value(&values, axis == DIAGS ? cases[axis].usual - k : cases[axis].usual + k);
    return values;
}

enum {
    AXES = CASE_AXES + KNOBS
};

/* Moves on like an odometer. Returns the slowest axis that changed, or -1 after the last. */
static int advance(const Values axes[AXES], unsigned at[AXES])
{
    int axis = AXES - 1;

    for (; axis >= 0 && ++at[axis] == axes[axis].count; axis--)
        at[axis] = 0;
    return axis;
}

static Run run_at(const Options *options, OperationIndex operation, const dim_t values[AXES])
{
    const Case asked = {.type = (FLA_Datatype)values[TYPES],
                        .side = (FLA_Side)values[SIDES],
                        .uplo = (FLA_Uplo)values[UPLOS],
                        .trans = (FLA_Trans)values[TRANSES],
                        .diag = (FLA_Diag)values[DIAGS],
                        .n = values[ORDERS],
                        .bandwidth = options->bandwidth,
                        .rhs = options->rhs};
    Run run = {.operation = operation, .is = case_taken(&operations[operation], asked)};

    memcpy(run.positions, values + CASE_AXES, sizeof run.positions);
    return run;
}

/* On real numbers, and in a rank-k update, the two ways to transpose are one. */
static bool is_repeat(OperationIndex operation, const Values *transes, const dim_t values[AXES])
{
    return values[TRANSES] == FLA_CONJ_TRANSPOSE && has_value(transes, FLA_TRANSPOSE) &&
           (!is_complex((FLA_Datatype)values[TYPES]) || operations[operation].a == ABSENT);
}

static int add_run(Sweep *sweep, Run run)
{
    if (sweep->count == MAX_RUNS)
        return usage_error("bench", "the options make more than %d combinations", MAX_RUNS);

    /* The room doubles at each power of two. */
    if ((sweep->count & (sweep->count - 1)) == 0) {
        Run *runs = reallocarray(sweep->runs, 2 * sweep->count + 1, sizeof *runs);

        if (!runs) {
            fputs("triflame: no memory for the sweep\n", stderr);
            return EXIT_REFUSED;
        }
        sweep->runs = runs;
    }
    sweep->runs[sweep->count++] = run;
    return EXIT_DONE;
}

static int add_runs(Sweep *sweep, OperationIndex operation, const Values axes[AXES])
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

int plan_sweep(Sweep *sweep)
{
    static Values positions[KNOBS][OPERATIONS];
    const Options *options = sweep->options;
    int status = EXIT_DONE;

    for (KnobIndex knob = 0; knob < KNOBS && status == EXIT_DONE; knob++)
        status = read_positions(options, knob, positions[knob]);
    for (unsigned k = 0; k < options->operation_count && status == EXIT_DONE; k++) {
        Values axes[AXES];

        for (CaseAxis axis = 0; axis < CASE_AXES; axis++)
            axes[axis] = case_values(options, options->operations[k], axis);
        for (KnobIndex knob = 0; knob < KNOBS; knob++)
            axes[CASE_AXES + knob] = positions[knob][k];
        status = add_runs(sweep, options->operations[k], axes);
    }
    return status;
}
