#include "bench/labels.h"

unsigned fields_in_use(const Options *options)
{
    unsigned fields = fields_from(FIELD_OPERATION, FIELD_KNOB - 1);

    for (KnobIndex k = 0; k < KNOBS; k++)
        fields |= options->knob_lists[k] ? 1U << (FIELD_KNOB + k) : 0;
    return fields;
}

static Text name_position(const Run *run, Field field)
{
    return knobs[field - FIELD_KNOB].name(run->operation, run->positions[field - FIELD_KNOB]);
}

bool field_applies(const Run *run, Field field)
{
    static const unsigned options[FIELD_KNOB] = {
        [FIELD_SIDE] = TAKES_SIDE, [FIELD_UPLO] = TAKES_UPLO, [FIELD_TRANS] = TAKES_TRANS,
        [FIELD_DIAG] = TAKES_DIAG, [FIELD_RHS] = TAKES_RHS,   [FIELD_BANDWIDTH] = TAKES_BANDWIDTH,
    };

    if (field >= FIELD_KNOB)
        return name_position(run, field).letters[0] != '\0';
    return (operations[run->operation].takes & options[field]) == options[field];
}

static void append_field(Text *text, const Run *run, Field field)
{
    static const char *const types[] = {"float", "double", "complex", "double complex"};
    static const char *const transposes[] = {"no transpose", "transpose", "conjugate transpose"};
    const Case is = run->is;
    const char *const words[] = {
        [FIELD_OPERATION] = operations[run->operation].name,
        [FIELD_TYPE] = types[type_index(is.type)],
        [FIELD_SIDE] = is.side == FLA_LEFT ? "left" : "right",
        [FIELD_UPLO] = is.uplo == FLA_LOWER_TRIANGULAR ? "lower" : "upper",
        [FIELD_TRANS] = transposes[is.trans - FLA_NO_TRANSPOSE],
        [FIELD_DIAG] = is.diag == FLA_UNIT_DIAG ? "unit diagonal" : "",
    };

    if (field <= FIELD_DIAG)
        append(text, ", ", "%s", words[field]);
    else if (field == FIELD_BANDWIDTH)
        append(text, ", ", "bandwidth %lu", is.bandwidth);
    else if (field == FIELD_ORDER)
        append(text, ", ", "n = %lu", is.n);
    else if (field == FIELD_RHS)
        append(text, ", ", "rhs = %lu", is.rhs);
    else
        append(text, ", ", "%s %s", knobs[field - FIELD_KNOB].noun,
               name_position(run, field).letters);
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
