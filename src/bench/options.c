#include "bench/options.h"

#include <ctype.h>

#include "bench/timing.h"
#include "cli/matrices.h"
#include "cli/options.h"
#include "cli/plot.h"

/* The operations are listed between these two. */
static const char help_start[] =
    "Usage: triflame bench OP... [OPTION...]\n"
    "\n"
    "Times each OP beside cuBLAS/cuSOLVER and threaded OpenBLAS, on data in host\n"
    "or device memory, and checks the results. The exit status is 1 if one is wrong.\n"
    "\n"
    "OP is one of these, or its name in LAPACK, such as trtri:";

static const char help_end[] =
    "It ignores the options that mean nothing to it.\n"
    "\n"
    "  --sizes N,...      orders of the matrix (256,1024,4096)\n"
    "  --matrix FILE      this matrix instead of random ones\n"
    "  --rhs N            right-hand sides (as many as the order; 1 for tbsv)\n"
    "  --bandwidth K      diagonals beside the main one, for tbsv (8)\n"
    "  --type T,...       datatypes: s, d, c, z or all (d, or the file's)\n"
    "  --lower, --upper   which triangle (lower, unless the file is upper triangular)\n"
    "  --unit             take the diagonal to be ones\n"
    "  --right            put the matrix on the right\n"
    "  --trans T,...      n, t or c: none, transpose or conjugate transpose (n)\n"
    "  --cases all        every side, triangle, transpose and diagonal left open\n"
    "\n"
    "  --variants V,...   algorithms, or all; for spdinv, CHOL+TRINV+TTMM\n"
    "  --block-sizes N,.. orders of the blocks\n"
    "  --policies P,...   critical-path, fifo, caching, work-stealing, affinity-2d,\n"
    "                     affinity-rows, affinity-columns, round-robin, or all;\n"
    "                     + mixes them, as in fifo+caching\n"
    "  --threads N,...    threads, for Triflame and for OpenBLAS\n"
    "  --devices D,...    auto, cpu, cuda or all; ends with the worst choice of auto\n"
    "\n"
    "  --memory KIND      where the data is: pageable, pinned or device (pageable)\n"
    "  --peers NAME,...   any of cuda and openblas, or none (cuda,openblas)\n"
    "  --repeats N        timed turns after the warm-up (5)\n"
    "  --counters         also count tasks, flops, idle time and traffic, untimed\n"
    "  --csv FILE         also write the figures to this file\n"
    "  --plot FILE.svg    also plot the rates\n"
    "\n"
    "Every combination is run. In a list of numbers, 32:512 doubles and 32:512:8\n"
    "goes in steps of 8. For --sizes, doubling puts an odd order in each gap.\n"
    "\n"
    "Examples:\n"
    "  triflame bench trinv trsm --sizes 4096,16384 --memory pinned --peers cuda\n"
    "  triflame bench trsm trsv --sizes 32:4096 --memory device\n"
    "  triflame bench chol --variants all --block-sizes 64:512 --plot chol.svg\n"
    "  triflame bench trsm --type all --cases all --sizes 32:512\n";

enum {
    HELP_BYTES = sizeof help_start + sizeof help_end + MAX_OPERATIONS * 32UL,
    NAMES_PER_LINE = 8
};

static void make_help(char help[HELP_BYTES])
{
    char *end = stpcpy(help, help_start);

    for (int k = 0; operations[k].name; k++)
        end += snprintf(end, 32, "%s %.28s", k % NAMES_PER_LINE ? "" : "\n ", operations[k].name);
    snprintf(end, sizeof help_end + 1, "\n%s", help_end);
}

/* The values are `first` plus the places of the list's items among the letters. */
static bool parse_letters(const char *list, const char *letters, dim_t first, Values *values)
{
    const bool is_all = strcmp(list, "all") == 0;

    values->count = 0;
    for (size_t k = 0; is_all && letters[k]; k++)
        add_value(values, first + k);
    for (Text item; !is_all && take_item(&list, ',', &item);) {
        const char *found = strchr(letters, tolower((unsigned char)item.chars[0]));

        if (strlen(item.chars) != 1 || !found ||
            !add_value(values, first + (dim_t)(found - letters)))
            return false;
    }
    return true;
}

static bool parse_types(const char *list, void *types)
{
    return parse_letters(list, "sdcz", FLA_FLOAT, types);
}

static bool parse_transposes(const char *list, void *transposes)
{
    return parse_letters(list, "ntc", FLA_NO_TRANSPOSE, transposes);
}

static bool parse_sizes(const char *list, void *sizes)
{
    ((Values *)sizes)->count = 0;
    for (Text item; take_item(&list, ',', &item);) {
        if (!add_range(sizes, item.chars, INT_MAX, true))
            return false;
    }
    return true;
}

static bool parse_rhs(const char *text, void *rhs)
{
    return parse_number(text, 1, INT_MAX, rhs);
}

static bool parse_bandwidth(const char *text, void *bandwidth)
{
    return parse_number(text, 0, INT_MAX - 1, bandwidth);
}

static bool parse_repeats(const char *text, void *repeats)
{
    return parse_number(text, 1, MAX_REPEATS, repeats);
}

static bool parse_cases(const char *text, void *wants_all)
{
    return *(bool *)wants_all = strcmp(text, "all") == 0;
}

static bool parse_peers(const char *list, void *options)
{
    Options *into = options;

    into->wants_cuda = into->wants_openblas = false;
    if (strcmp(list, "none") == 0)
        return true;
    for (Text item; take_item(&list, ',', &item);) {
        if (strcmp(item.chars, "cuda") == 0)
            into->wants_cuda = true;
        else if (strcmp(item.chars, "openblas") == 0)
            into->wants_openblas = true;
        else
            return false;
    }
    return true;
}

static bool parse_memory(const char *text, void *options)
{
    Options *into = options;

    into->wants_pinned = strcmp(text, "pinned") == 0;
    into->wants_device = strcmp(text, "device") == 0;
    return into->wants_pinned || into->wants_device || strcmp(text, "pageable") == 0;
}

static int parse_command_line(int argc, char **argv, Options *into)
{
    FLA_Bool flags[CASE_AXES] = {FALSE}; /* --right, --upper and --unit */
    FLA_Bool is_lower = FALSE;
    char help[HELP_BYTES];
    Option options[32] = {
        {"sizes", &into->values[ORDERS], parse_sizes,
         .expected = "up to 256 orders, such as 1024,4096 or 32:512"},
        {"matrix", &into->matrix_path, .parse = parse_text},
        {"rhs", &into->rhs, parse_rhs, .expected = "a positive whole number"},
        {"bandwidth", &into->bandwidth, parse_bandwidth, .expected = "a whole number"},
        {"type", &into->values[TYPES], parse_types, .expected = "a list of s, d, c and z, or all"},
        {"lower", .target = &is_lower},
        {"upper", .target = &flags[UPLOS]},
        {"unit", .target = &flags[DIAGS]},
        {"right", .target = &flags[SIDES]},
        {"trans", &into->values[TRANSES], parse_transposes,
         .expected = "a list of n, t and c, or all"},
        {"memory", into, parse_memory, .expected = "pageable, pinned or device"},
        {"peers", into, parse_peers, .expected = "a list of cuda and openblas, or none"},
        {"repeats", &into->repeats, parse_repeats, .expected = "a number from 1 to 1000"},
        {"csv", &into->csv_path, .parse = parse_text},
        {"plot", &into->plot_path, parse_plot_path, .expected = "a name that ends in .svg"},
        {"cases", &into->wants_all_cases, parse_cases, .expected = "all"},
        {"counters", .target = &into->wants_counters},
    };
    Option *next = options;

    while (next->name)
        next++;
    for (ParameterIndex k = 0; k < PARAMETERS; k++)
        next[k] = (Option){parameters[k].option, &into->parameter_lists[k], .parse = parse_text};
    make_help(help);

    const int status = parse_options((Syntax){help, options, .says_takes = true}, argc, argv);

    if (status == EXIT_DONE && is_lower && flags[UPLOS])
        return usage_error("bench", "--lower and --upper exclude each other");
    if (is_lower || flags[UPLOS])
        add_value(&into->values[UPLOS], is_lower ? FLA_LOWER_TRIANGULAR : FLA_UPPER_TRIANGULAR);
    if (flags[DIAGS])
        add_value(&into->values[DIAGS], FLA_UNIT_DIAG);
    if (flags[SIDES])
        add_value(&into->values[SIDES], FLA_RIGHT);
    return status;
}

static int add_operation(const char *name, Options *into)
{
    const Operation *operation = operation_named(name);

    if (!operation)
        return usage_error("bench", "unknown operation %s", name);
    for (unsigned k = 0; k < into->operation_count; k++) {
        if (into->operations[k] == operation)
            return usage_error("bench", "%s is named twice", operation->name);
    }
    if (into->wants_device && operation->needs_scratch)
        return usage_error("bench", "%s does not run on device memory", operation->name);
    into->operations[into->operation_count++] = operation;
    return EXIT_DONE;
}

/* The file gives the order, and the type and the triangle if the options leave those open. */
static int read_matrix(Options *options)
{
    Values *types = &options->values[TYPES];

    if (options->values[ORDERS].count > 0)
        return usage_error("bench", "--matrix and --sizes exclude each other");
    if (FLA_Obj_read_file(options->matrix_path, &options->file) != FLA_SUCCESS)
        return EXIT_REFUSED;

    const Tile A = tile_of(options->file);

    if (types->count == 0)
        add_value(types, (dim_t)A.type);
    if (A.m != A.n || A.n == 0)
        return usage_error("bench", "%s is %lu by %lu; --matrix needs a square that is not empty",
                           options->matrix_path, A.m, A.n);
    if (is_complex(A.type) && (has_value(types, FLA_FLOAT) || has_value(types, FLA_DOUBLE)))
        return usage_error("bench", "%s is complex, and --type is real", options->matrix_path);
    if (options->values[UPLOS].count == 0 && !options->wants_all_cases &&
        !find_nonzero(A, FLA_LOWER_TRIANGULAR).found)
        add_value(&options->values[UPLOS], FLA_UPPER_TRIANGULAR);
    add_value(&options->values[ORDERS], A.n);
    return EXIT_DONE;
}

int read_options(int argc, char **argv, Options *options)
{
    *options = (Options){.bandwidth = 8, .repeats = 5, .wants_cuda = true, .wants_openblas = true};

    int status = parse_command_line(argc, argv, options);

    for (char **name = argv + 1; status == EXIT_DONE && *name; name++)
        status = add_operation(*name, options);
    if (status != EXIT_DONE)
        return status;
    if (options->operation_count == 0)
        return usage_error("bench", "name an operation, such as trinv");
    if (options->wants_device && (options->wants_counters || options->parameter_lists[DEVICES]))
        return usage_error("bench", "--%s does not go with --memory device, which makes no tasks",
                           options->wants_counters ? "counters" : "devices");
    if (options->matrix_path)
        return read_matrix(options);
    if (options->values[ORDERS].count == 0)
        parse_sizes("256,1024,4096", &options->values[ORDERS]);
    return EXIT_DONE;
}
