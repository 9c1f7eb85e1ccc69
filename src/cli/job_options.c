/* The command line of a job. */
#include <strings.h>

#include "cli/job.h"

static int take_structure(const char *command, Structure structure, Job *job)
{
    if (job->structure != UNDECIDED && job->structure != structure)
        return usage_error(command, "give only one of --lower, --upper and --spd");
    job->structure = structure;
    return EXIT_DONE;
}

static int take_trans(const char *command, const char *letter, Job *job)
{
    if (strcasecmp(letter, "n") == 0)
        job->trans = FLA_NO_TRANSPOSE;
    else if (strcasecmp(letter, "t") == 0)
        job->trans = FLA_TRANSPOSE;
    else if (strcasecmp(letter, "c") == 0)
        job->trans = FLA_CONJ_TRANSPOSE;
    else
        return usage_error(command, "--trans is \"%s\", not n, t or c", letter);
    return EXIT_DONE;
}

static int take_argument(const Recipe *recipe, const char *command, int argument, Job *job)
{
    switch (argument) {
    case OPERAND:
        if (job->operands == recipe->operands)
            return usage_error(command, "unexpected argument %s; a result's file needs -o", optarg);
        job->paths[job->operands++] = strcmp(optarg, "-") == 0 ? "/dev/stdin" : optarg;
        return EXIT_DONE;
    case 'o':
        job->output = strcmp(optarg, "-") == 0 ? NULL : optarg;
        return EXIT_DONE;
    case OPTION_LOWER:
        return take_structure(command, LOWER, job);
    case OPTION_UPPER:
        return take_structure(command, UPPER, job);
    case OPTION_SPD:
        return take_structure(command, SPD, job);
    case OPTION_UNIT:
        job->diag = FLA_UNIT_DIAG;
        return EXIT_DONE;
    case OPTION_RIGHT:
        job->side = FLA_RIGHT;
        return EXIT_DONE;
    case OPTION_TRANS:
        return take_trans(command, optarg, job);
    default:
        return EXIT_REFUSED;
    }
}

bool parse_job(const Recipe *recipe, int argc, char **argv, Job *job, int *status)
{
    const char *command = argv[0];

    *job = (Job){.structure = recipe->structure,
                 .diag = FLA_NONUNIT_DIAG,
                 .side = FLA_LEFT,
                 .trans = FLA_NO_TRANSPOSE};
    *status = EXIT_DONE;
    for (int next; (next = next_argument(argc, argv, recipe->options)) != NO_MORE_ARGUMENTS;) {
        if (next == 'h') {
            fputs(recipe->help, stdout);
            return false;
        }
        *status = take_argument(recipe, command, next, job);
        if (*status != EXIT_DONE)
            return false;
    }
    if (job->operands < recipe->operands)
        *status = usage_error(command, "the file for %c is missing", "AB"[job->operands]);
    else if (job->structure == SPD && job->diag == FLA_UNIT_DIAG)
        *status = usage_error(command, "--unit is for a triangle, so it cannot go with --spd");
    return *status == EXIT_DONE;
}
