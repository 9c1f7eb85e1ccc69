/* Reading the command line, and saying what is wrong with it. */
#include <ctype.h>

#include "cli/cli.h"

int usage_error(const char *command, const char *format, ...)
{
    va_list arguments;

    fputs("triflame: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, " (see triflame %s%s--help)\n", command ? command : "", command ? " " : "");
    return EXIT_REFUSED;
}

/* A slip adds, drops or changes a letter, or swaps two. */
static bool within_slips(const char *a, const char *b, int slips)
{
    for (; *a && tolower((unsigned char)*a) == *b; a++)
        b++;
    if (!*a && !*b)
        return true;
    if (slips == 0)
        return false;
    return (*a && within_slips(a + 1, b, slips - 1)) || (*b && within_slips(a, b + 1, slips - 1)) ||
           (*a && *b &&
            (within_slips(a + 1, b + 1, slips - 1) ||
             (a[0] == b[1] && a[1] == b[0] && within_slips(a + 2, b + 2, slips - 1))));
}

bool is_misspelling(const char *typed, const char *name)
{
    return within_slips(typed, name, strlen(name) > 5 ? 2 : 1);
}

static void refuse_option(const char *command, const char *typed, const struct option *options)
{
    const char *name = typed + strspn(typed, "-");
    char bare[64];

    snprintf(bare, sizeof bare, "%.*s", (int)strcspn(name, "="), name);
    for (const struct option *option = options; option->name; option++) {
        if (is_misspelling(bare, option->name)) {
            usage_error(command, "unknown option %s; did you mean --%s?", typed, option->name);
            return;
        }
    }
    usage_error(command, "unknown option %s", typed);
}

int next_argument(int argc, char **argv, const struct option *options)
{
    static bool options_ended;
    char letters[128] = "-:"; /* operands come in their turn, and getopt prints nothing */
    size_t length = strlen(letters);

    for (const struct option *option = options; option->name; option++) {
        if (option->val < FIRST_LONG_OPTION && length + 2 < sizeof letters) {
            letters[length++] = (char)option->val;
            if (option->has_arg == required_argument)
                letters[length++] = ':';
        }
    }

    const char *typed = argv[optind];
    const int found =
        options_ended ? NO_MORE_ARGUMENTS : getopt_long(argc, argv, letters, options, NULL);

    if (found == NO_MORE_ARGUMENTS && optind < argc) { /* after "--" */
        options_ended = true;
        optarg = argv[optind++];
        return OPERAND;
    }
    if (found == ':')
        usage_error(argv[0], "%s needs a value", typed);
    else if (found == BAD_OPTION)
        refuse_option(argv[0], typed, options);
    return found == ':' ? BAD_OPTION : found;
}
