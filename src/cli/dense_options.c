/* The command line of inv, solve and chol. */
#include "cli/dense.h"
#include "cli/options.h"

static int take_operands(const DenseCommand *command, char **argv, Problem *problem)
{
    for (int k = 0; k < command->operands; k++) {
        if (!argv[1 + k])
            return usage_error(argv[0], "the file for %c is missing", "AB"[k]);
        parse_input_path(argv[1 + k], &problem->paths[k]);
    }
    if (argv[1 + command->operands])
        return usage_error(argv[0], "unexpected argument %s; a result's file needs -o",
                           argv[1 + command->operands]);
    return EXIT_DONE;
}

int parse_dense_options(const DenseCommand *command, int argc, char **argv, Problem *problem)
{
    const bool is_fixed = command->structure != UNDECIDED;
    const bool lacks_b = command->operands < 2;
    struct {
        FLA_Bool lower, upper, spd, general, unit, right;
    } flags = {0};
    const Option options[] = {
        {"lower", .target = &flags.lower},
        {"upper", .target = &flags.upper},
        {"spd", &flags.spd, .is_omitted = is_fixed},
        {"general", &flags.general, .is_omitted = is_fixed},
        {"unit", &flags.unit, .is_omitted = is_fixed},
        {"right", &flags.right, .is_omitted = lacks_b},
        {"trans", &problem->trans, "n, t or c", transpose_keywords, .is_omitted = lacks_b},
        {"output", &problem->output, .parse = parse_text, .letter = 'o'},
        {0},
    };

    *problem = (Problem){
        .output = "-", .structure = command->structure, .trans = FLA_NO_TRANSPOSE, .misfit = -1};

    const int status = parse_options((Syntax){command->help, options, false}, argc, argv);

    if (status != EXIT_DONE)
        return status;
    if (flags.lower + flags.upper + flags.spd + flags.general > 1)
        return usage_error(argv[0], "give only one of %s",
                           is_fixed ? "--lower and --upper"
                                    : "--lower, --upper, --spd and --general");
    if ((flags.spd || flags.general) && flags.unit)
        return usage_error(argv[0], "--unit is for a triangle, so it cannot go with --%s",
                           flags.spd ? "spd" : "general");
    if (flags.lower || flags.upper)
        *(is_fixed ? &problem->half : &problem->structure) = flags.lower ? LOWER : UPPER;
    if (flags.spd || flags.general)
        problem->structure = flags.spd ? SPD : GENERAL;
    problem->diag = flags.unit ? FLA_UNIT_DIAG : FLA_NONUNIT_DIAG;
    problem->side = flags.right ? FLA_RIGHT : FLA_LEFT;
    return take_operands(command, argv, problem);
}
