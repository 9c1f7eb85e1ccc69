/* A run in words, for titles, messages and legends. */
#include "bench/sweep.h"

unsigned fields_in_use(const Options *options)
{
    unsigned fields = fields_from(FIELD_OPERATION, FIELD_PARAMETER - 1);

    for (ParameterIndex k = 0; k < PARAMETERS; k++)
        fields |= options->parameter_lists[k] ? 1U << (FIELD_PARAMETER + k) : 0;
    return fields;
}

bool field_applies(const Run *run, Field field)
{
    if (field >= FIELD_PARAMETER)
        return parameter_of(run, field - FIELD_PARAMETER).chars[0] != '\0';
    if (field == FIELD_ROWS)
        return run->has_given_rows;
    return field == FIELD_BATCH ? run->args.batch > 0 : operation_takes(run->operation, field);
}

static void append_field(Text *text, const Run *run, Field field)
{
    static const char *const types[] = {"float", "double", "complex", "double complex"};
    static const char *const transposes[] = {"no transpose", "transpose", "conjugate transpose"};
    const Case args = run->args;
    const char *const words[] = {
        [FIELD_OPERATION] = run->operation->name,
        [FIELD_TYPE] = types[type_index(args.type)],
        [FIELD_SIDE] = args.side == FLA_LEFT ? "left" : "right",
        [FIELD_UPLO] = args.uplo == FLA_LOWER_TRIANGULAR ? "lower" : "upper",
        [FIELD_TRANS] = transposes[args.trans - FLA_NO_TRANSPOSE],
        [FIELD_DIAG] = args.diag == FLA_UNIT_DIAG ? "unit diagonal" : "",
    };

    if (field <= FIELD_DIAG)
        append(text, ", ", "%s", words[field]);
    else if (field == FIELD_BANDWIDTH)
        append(text, ", ", "bandwidth %lu", args.bandwidth);
    else if (field == FIELD_ORDER)
        append(text, ", ", "n = %lu", args.n);
    else if (field == FIELD_ROWS)
        append(text, ", ", "%lu rows", args.m);
    else if (field == FIELD_RHS)
        append(text, ", ", "rhs = %lu", args.rhs);
    else if (field == FIELD_BATCH)
        append(text, ", ", run->has_auto_batch ? "batch auto" : "batch %lu", args.batch);
    else
        append(text, ", ", "%s %s", parameters[field - FIELD_PARAMETER].noun,
               parameter_of(run, field - FIELD_PARAMETER).chars);
}

Text describe_run(const Run *run, unsigned fields)
{
    Text text = {""};

    for (Field field = 0; field < FIELDS; field++) {
        if (fields & 1U << field && field_applies(run, field))
            append_field(&text, run, field);
    }
    return text;
}
