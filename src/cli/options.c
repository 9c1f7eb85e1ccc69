#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <strings.h>

enum {
    MAX_OPTIONS = 40,
    OPERAND = 1,            /* getopt's code for an argument that is not an option */
    FIRST_LONG_OPTION = 256 /* an option with no letter has this code plus its index */
};

bool parse_text(const char *text, void *target)
{
    *(const char **)target = text;
    return true;
}

bool parse_input_path(const char *text, void *target)
{
    return parse_text(strcmp(text, "-") == 0 ? "/dev/stdin" : text, target);
}

bool parse_output_path(const char *text, void *target)
{
    return parse_text(strcmp(text, "-") == 0 ? "/dev/fd/1" : text, target);
}

const Keyword transpose_keywords[] = {
    {"n", FLA_NO_TRANSPOSE}, {"t", FLA_TRANSPOSE}, {"c", FLA_CONJ_TRANSPOSE}, {0}};

bool parse_keyword(const char *text, const Keyword *keywords, int *value)
{
    while (keywords->name && strcasecmp(text, keywords->name) != 0)
        keywords++;
    *value = keywords->value;
    return keywords->name != NULL;
}

bool parse_number(const char *text, dim_t least, dim_t largest, dim_t *number)
{
    char *end = NULL;

    errno = 0;
    *number = strtoul(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && errno == 0 && *number >= least &&
           *number <= largest;
}

/* An edit adds, drops or changes a letter, or swaps two. */
static bool within_edits(const char *a, const char *b, int edits)
{
    for (; *a && tolower((unsigned char)*a) == *b; a++)
        b++;
    if (!*a && !*b)
        return true;
    if (edits == 0)
        return false;
    return (*a && within_edits(a + 1, b, edits - 1)) || (*b && within_edits(a, b + 1, edits - 1)) ||
           (*a && *b &&
            (within_edits(a + 1, b + 1, edits - 1) ||
             (a[0] == b[1] && a[1] == b[0] && within_edits(a + 2, b + 2, edits - 1))));
}

bool is_misspelling(const char *typed, const char *name)
{
    return within_edits(typed, name, strlen(name) > 5 ? 2 : 1);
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
    const struct option *other = meant ? completion(name.text, meant + 1) : NULL;

    for (const struct option *option = options; !meant && option->name; option++)
        meant = is_misspelling(name.text, option->name) ? option : NULL;
    if (other)
        return usage_error(command, "unknown option %s; did you mean --%s or --%s?", typed,
                           meant->name, other->name);
    if (meant && typed[1] == '-' && strcmp(name.text, meant->name) == 0)
        return usage_error(command, "--%s takes no value", meant->name);
    if (meant)
        return usage_error(command, "unknown option %s; did you mean --%s?", typed, meant->name);
    return usage_error(command, "unknown option %s", typed);
}

/* getopt takes -out=X.mtx for -o with the file ut=X.mtx, and -o=X.mtx for -o with =X.mtx. */
static bool lacks_a_dash(const char *typed, const struct option *options)
{
    return typed[1] != '-' && typed[2] != '\0' && completion(name_in(typed).text, options);
}

/* The options in the two forms that getopt_long takes. */
typedef struct GetoptTables {
    char letters[2 * MAX_OPTIONS];
    struct option names[MAX_OPTIONS];
} GetoptTables;

static int code_of(const Option *options, const Option *option)
{
    return option->letter ? option->letter : FIRST_LONG_OPTION + (int)(option - options);
}

static GetoptTables getopt_tables(const Option *options)
{
    /* With "-:", getopt returns the operands in their order, and prints nothing. */
    GetoptTables tables = {.letters = "-:h"};
    struct option *next = tables.names;

    for (const Option *option = options; option->name && option - options < MAX_OPTIONS - 2;
         option++) {
        const bool has_value = option->keywords || option->largest || option->parse;

        if (!option->is_omitted)
            *next++ = (struct option){option->name, has_value ? required_argument : no_argument,
                                      NULL, code_of(options, option)};
        if (!option->is_omitted && option->letter)
            snprintf(strchr(tables.letters, '\0'), 3, has_value ? "%c:" : "%c", option->letter);
    }
    *next = (struct option){"help", no_argument, NULL, 'h'};
    return tables;
}

static bool store_value(const Option *option, const char *text)
{
    if (option->keywords)
        return parse_keyword(text, option->keywords, option->target);
    if (option->largest)
        return parse_number(text, option->least, option->largest, option->target);
    if (option->parse)
        return option->parse(text, option->target);
    *(FLA_Bool *)option->target = TRUE;
    return true;
}

static int store_option(Syntax syntax, const char *command, int code)
{
    const Option *option = syntax.options;

    while (code_of(syntax.options, option) != code)
        option++;
    if (store_value(option, optarg))
        return EXIT_DONE;
    if (syntax.says_takes)
        return usage_error(command, "--%s takes %s, not \"%s\"", option->name, option->expected,
                           optarg);
    if (option->letter)
        return usage_error(command, "-%c is \"%s\", not %s", code, optarg, option->expected);
    return usage_error(command, "--%s is \"%s\", not %s", option->name, optarg, option->expected);
}

int parse_options(Syntax syntax, int argc, char **argv)
{
    const GetoptTables tables = getopt_tables(syntax.options);
    char **operand = argv + 1;

    for (;;) {
        const char *typed = argv[optind];
        const int code = getopt_long(argc, argv, tables.letters, tables.names, NULL);

        if (code == -1)
            break;
        if (code == OPERAND) {
            *operand++ = optarg;
            continue;
        }
        if (code == 'h') {
            fputs(syntax.help, stdout);
            return HELP_SHOWN;
        }
        if (code == '?' || lacks_a_dash(typed, tables.names))
            return refuse_option(argv[0], typed, tables.names);

        /* An option whose value is missing must not take the next option for it. */
        if (code == ':' || (optarg == argv[optind - 1] && strncmp(optarg, "--", 2) == 0))
            return usage_error(argv[0], "%s needs a value", typed);
        if (store_option(syntax, argv[0], code) != EXIT_DONE)
            return EXIT_REFUSED;
    }

    /* All that follows "--" is an operand. This also moves the final NULL. */
    memmove(operand, argv + optind, (size_t)(argc - optind + 1) * sizeof *argv);
    return EXIT_DONE;
}
