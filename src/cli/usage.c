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

/* An argument without its dashes and its value. */
typedef struct Name {
    char text[64];
} Name;

static Name name_in(const char *typed)
{
    const char *start = typed + strspn(typed, "-");
    Name name;

    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(start, "="), start);
    return name;
}

/* The next option whose name starts with `start`, or NULL. */
static const struct option *completion(const char *start, const struct option *options)
{
    while (options->name && strncmp(options->name, start, strlen(start)) != 0)
        options++;
    return options->name && *start ? options : NULL;
}

static int refuse_option(const char *command, const char *typed, const struct option *options)
{
    const Name name = name_in(typed);
    const struct option *meant = completion(name.text, options);
    const struct option *rival = meant ? completion(name.text, meant + 1) : NULL;

    for (const struct option *option = options; !meant && option->name; option++)
        meant = is_misspelling(name.text, option->name) ? option : NULL;
    if (rival)
        usage_error(command, "unknown option %s; did you mean --%s or --%s?", typed, meant->name,
                    rival->name);
    else if (meant && typed[1] == '-' && strcmp(name.text, meant->name) == 0)
        usage_error(command, "--%s takes no value", meant->name);
    else if (meant)
        usage_error(command, "unknown option %s; did you mean --%s?", typed, meant->name);
    else
        usage_error(command, "unknown option %s", typed);
    return BAD_OPTION;
}

/* getopt takes -out=X.mtx for -o with the file ut=X.mtx, and -o=X.mtx for -o with =X.mtx. */
static bool lacks_a_dash(const char *typed, const struct option *options)
{
    return typed[1] != '-' && typed[2] != '\0' && completion(name_in(typed).text, options);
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
    if (found == NO_MORE_ARGUMENTS || found == OPERAND || found == 'h')
        return found;
    if (found == BAD_OPTION || lacks_a_dash(typed, options))
        return refuse_option(argv[0], typed, options);

    /* With its value forgotten, an option would swallow the next one. */
    if (found == ':' || (optarg == argv[optind - 1] && strncmp(optarg, "--", 2) == 0)) {
        usage_error(argv[0], "%s needs a value", typed);
        return BAD_OPTION;
    }
    return found;
}
