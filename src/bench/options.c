#include "bench/options.h"

#include <ctype.h>

#include "bench/race.h"
#include "cli/cli.h"
#include "cli/plot.h"

const char bench_help[] =
    "Usage: triflame bench OP... [OPTION...]\n"
    "\n"
    "Times each OP beside cuBLAS/cuSOLVER and threaded OpenBLAS, on data in host\n"
    "or device memory, and checks the results. The exit status is 1 if one is wrong.\n"
    "\n"
    "OP is trinv (or trtri), trsm, trsv, trmm, trmv, gemm, gemv, tbsv, chol,\n"
    "chol_solve, ttmm, spdinv, herk, syrk, hemm or qr_panel_split.\n"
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

/* Each parser says whether it understood all of its text. */
static bool parse_letters(const char *list, const char *letters, dim_t first, Values *values)
{
    const bool is_all = strcmp(list, "all") == 0;

    values->count = 0;
    for (size_t k = 0; is_all && letters[k]; k++)
        add_value(values, first + k);
    for (Text item; !is_all && take_item(&list, ',', &item);) {
        const char *found = strchr(letters, tolower((unsigned char)item.letters[0]));

        if (strlen(item.letters) != 1 || !found ||
            !add_value(values, first + (dim_t)(found - letters)))
            return false;
    }
    return true;
}

static bool parse_sizes(const char *list, Values *sizes)
{
    sizes->count = 0;
    for (Text item; take_item(&list, ',', &item);) {
        if (!add_range(sizes, item.letters, INT_MAX, true))
            return false;
    }
    return true;
}

static bool parse_peers(const char *list, Options *into)
{
    into->wants_cuda = into->wants_openblas = false;
    if (strcmp(list, "none") == 0)
        return true;
    for (Text item; take_item(&list, ',', &item);) {
        if (strcmp(item.letters, "cuda") == 0)
            into->wants_cuda = true;
        else if (strcmp(item.letters, "openblas") == 0)
            into->wants_openblas = true;
        else
            return false;
    }
    return true;
}

static bool parse_memory(const char *text, Options *into)
{
    into->wants_pinned = strcmp(text, "pinned") == 0;
    into->wants_device = strcmp(text, "device") == 0;
    return into->wants_pinned || into->wants_device || strcmp(text, "pageable") == 0;
}

static int expect(bool understood, const char *option, const char *expected)
{
    if (understood)
        return EXIT_DONE;
    return usage_error("bench", "--%s takes %s, not \"%s\"", option, expected, optarg);
}

static int add_operation(const char *name, Options *into)
{
    const OperationIndex index = operation_named(name);

    if (index == OPERATIONS)
        return usage_error("bench", "unknown operation %s", name);
    for (unsigned k = 0; k < into->operation_count; k++) {
        if (into->operations[k] == index)
            return usage_error("bench", "%s is named twice", operations[index].name);
    }
    into->operations[into->operation_count++] = index;
    return EXIT_DONE;
}

static int choose_triangle(FLA_Uplo uplo, Options *into)
{
    if (has_value(&into->values[UPLOS], (dim_t)other_uplo(uplo)))
        return usage_error("bench", "--lower and --upper exclude each other");
    into->values[UPLOS] = (Values){1, {(dim_t)uplo}};
    return EXIT_DONE;
}

enum {
    SIZES = FIRST_LONG_OPTION,
    MATRIX,
    RHS,
    BANDWIDTH,
    TYPE,
    LOWER,
    UPPER,
    UNIT,
    RIGHT,
    TRANS,
    MEMORY,
    PEERS,
    REPEATS,
    CSV,
    PLOT,
    CASES,
    COUNTERS,
    FIRST_KNOB
};

static const struct option own_options[] = {
    {"sizes", required_argument, NULL, SIZES},
    {"matrix", required_argument, NULL, MATRIX},
    {"rhs", required_argument, NULL, RHS},
    {"bandwidth", required_argument, NULL, BANDWIDTH},
    {"type", required_argument, NULL, TYPE},
    {"lower", no_argument, NULL, LOWER},
    {"upper", no_argument, NULL, UPPER},
    {"unit", no_argument, NULL, UNIT},
    {"right", no_argument, NULL, RIGHT},
    {"trans", required_argument, NULL, TRANS},
    {"memory", required_argument, NULL, MEMORY},
    {"peers", required_argument, NULL, PEERS},
    {"repeats", required_argument, NULL, REPEATS},
    {"csv", required_argument, NULL, CSV},
    {"plot", required_argument, NULL, PLOT},
    {"cases", required_argument, NULL, CASES},
    {"counters", no_argument, NULL, COUNTERS},
    {"help", no_argument, NULL, 'h'},
};

enum {
    OWN_OPTIONS = sizeof own_options / sizeof own_options[0]
};

static int take_argument(int which, Options *into)
{
    if (which >= FIRST_KNOB) {
        into->knob_lists[which - FIRST_KNOB] = optarg;
        return EXIT_DONE;
    }
    switch (which) {
    case OPERAND:
        return add_operation(optarg, into);
    case SIZES:
        return expect(parse_sizes(optarg, &into->values[ORDERS]), "sizes",
                      "up to 256 orders, such as 1024,4096 or 32:512");
    case RHS:
        return expect(parse_number(optarg, 1, INT_MAX, &into->rhs), "rhs",
                      "a positive whole number");
    case BANDWIDTH:
        return expect(parse_number(optarg, 0, INT_MAX - 1, &into->bandwidth), "bandwidth",
                      "a whole number");
    case TYPE:
        return expect(parse_letters(optarg, "sdcz", FLA_FLOAT, &into->values[TYPES]), "type",
                      "a list of s, d, c and z, or all");
    case TRANS:
        return expect(parse_letters(optarg, "ntc", FLA_NO_TRANSPOSE, &into->values[TRANSES]),
                      "trans", "a list of n, t and c, or all");
    case MEMORY:
        return expect(parse_memory(optarg, into), "memory", "pageable, pinned or device");
    case PEERS:
        return expect(parse_peers(optarg, into), "peers", "a list of cuda and openblas, or none");
    case REPEATS:
        return expect(parse_number(optarg, 1, MAX_REPEATS, &into->repeats), "repeats",
                      "a number from 1 to 1000");
    case LOWER:
        return choose_triangle(FLA_LOWER_TRIANGULAR, into);
    case UPPER:
        return choose_triangle(FLA_UPPER_TRIANGULAR, into);
    case UNIT:
        into->values[DIAGS] = (Values){1, {FLA_UNIT_DIAG}};
        return EXIT_DONE;
    case RIGHT:
        into->values[SIDES] = (Values){1, {FLA_RIGHT}};
        return EXIT_DONE;
    case MATRIX:
        into->matrix_path = optarg;
        return EXIT_DONE;
    case CSV:
        into->csv_path = optarg;
        return EXIT_DONE;
    case PLOT:
        into->plot_path = optarg;
        return expect(is_name_for_plot(optarg), "plot", "a name that ends in .svg");
    case CASES:
        into->wants_all_cases = true;
        return expect(strcmp(optarg, "all") == 0, "cases", "all");
    case COUNTERS:
        into->wants_counters = true;
        return EXIT_DONE;
    case 'h':
        into->wants_help = true;
        return EXIT_DONE;
    default:
        return EXIT_REFUSED;
    }
}

int read_options(int argc, char **argv, Options *options)
{
    struct option known_options[OWN_OPTIONS + KNOBS + 1] = {0};
    Values *sizes = &options->values[ORDERS];

    memcpy(known_options, own_options, sizeof own_options);
    for (int k = 0; k < KNOBS; k++)
        known_options[OWN_OPTIONS + k] =
            (struct option){knobs[k].option, required_argument, NULL, FIRST_KNOB + k};
    *options = (Options){.bandwidth = 8, .repeats = 5, .wants_cuda = true, .wants_openblas = true};
    for (int which; (which = next_argument(argc, argv, known_options)) != NO_MORE_ARGUMENTS;) {
        const int status = take_argument(which, options);

        if (status != EXIT_DONE || options->wants_help)
            return status;
    }
    if (options->operation_count == 0)
        return usage_error("bench", "name an operation, such as trinv");
    for (unsigned k = 0; k < options->operation_count && options->wants_device; k++) {
        if (options->operations[k] == QR_PANEL_SPLIT)
            return usage_error("bench", "qr_panel_split does not run on device memory");
    }
    if (options->wants_device && (options->wants_counters || options->knob_lists[DEVICES]))
        return usage_error("bench", "--%s does not go with --memory device, which makes no tasks",
                           options->wants_counters ? "counters" : "devices");
    if (options->matrix_path && sizes->count > 0)
        return usage_error("bench", "--matrix and --sizes exclude each other");
    if (sizes->count == 0)
        parse_sizes("256,1024,4096", sizes);
    return EXIT_DONE;
}
