#include "cli/bench/options.h"

#include <ctype.h>

#include "cli/bench/race.h"
#include "cli/cli.h"

const char bench_help[] =
    "Usage: triflame bench OP... [OPTION...]\n"
    "\n"
    "Times each OP beside cuBLAS/cuSOLVER and threaded OpenBLAS, from host memory\n"
    "to host memory, and checks the results. The exit status is 1 if one is wrong.\n"
    "\n"
    "OP is trinv (or trtri), trsm, trsv, trmm, trmv, gemm, gemv, tbsv, chol,\n"
    "chol_solve, ttmm, spdinv, herk, syrk, hemm or qr_panel_split.\n"
    "It ignores the options that mean nothing to it.\n"
    "\n"
    "  --sizes N,...      orders of the matrix (256,1024,4096)\n"
    "  --matrix FILE      this matrix instead of random ones\n"
    "  --rhs N            right-hand sides (as many as the order; 1 for tbsv)\n"
    "  --bandwidth K      diagonals beside the main one, for tbsv (8)\n"
    "  --type s|d|c|z     datatype (d, or the file's)\n"
    "  --lower, --upper   which triangle (lower, unless the file is upper triangular)\n"
    "  --unit             take the diagonal to be ones\n"
    "  --right            put the matrix on the right\n"
    "  --trans n|t|c      no transpose, transpose or conjugate transpose (n)\n"
    "  --memory KIND      where the data starts: pageable or pinned (pageable)\n"
    "  --peers NAME,...   any of cuda and openblas, or none (cuda,openblas)\n"
    "  --repeats N        timed turns after the warm-up (5)\n"
    "  --csv FILE         also write the figures to this file\n"
    "\n"
    "Example:\n"
    "  triflame bench trinv trsm --sizes 4096,16384 --memory pinned --peers cuda\n";

/* Each parser says whether it understood all of its text. */
typedef bool Parser(const char *text, Options *into);

/* A whole number in this range that ends at a comma or with the text. */
static bool parse_number(const char *text, dim_t least, dim_t largest, dim_t *number)
{
    char *end = NULL;

    *number = strtoul(text, &end, 10);
    return isdigit((unsigned char)*text) && (*end == ',' || *end == '\0') && *number >= least &&
           *number <= largest;
}

static bool parse_single_number(const char *text, dim_t least, dim_t largest, dim_t *number)
{
    return !strchr(text, ',') && parse_number(text, least, largest, number);
}

static bool parse_list(Parser *parse_item, const char *text, Options *into)
{
    while (parse_item(text, into)) {
        text = strchr(text, ',');
        if (!text)
            return true;
        text++;
    }
    return false;
}

/* One of these letters, which stand for `first` and the values after it. */
static bool parse_letter(const char *text, const char *letters, int first, int *value)
{
    const char *found = strlen(text) == 1 ? strchr(letters, tolower((unsigned char)*text)) : NULL;

    if (found)
        *value = first + (int)(found - letters);
    return found != NULL;
}

static bool parse_size(const char *text, Options *into)
{
    return into->size_count < MAX_SIZES &&
           parse_number(text, 1, INT_MAX, &into->sizes[into->size_count++]);
}

static bool parse_sizes(const char *text, Options *into)
{
    into->size_count = 0;
    return parse_list(parse_size, text, into);
}

static bool is_item(const char *text, const char *word)
{
    return strcspn(text, ",") == strlen(word) && strncmp(text, word, strlen(word)) == 0;
}

static bool parse_peer(const char *text, Options *into)
{
    if (is_item(text, "cuda"))
        into->wants_cuda = true;
    else if (is_item(text, "openblas"))
        into->wants_openblas = true;
    else
        return false;
    return true;
}

static bool parse_peers(const char *text, Options *into)
{
    into->wants_cuda = into->wants_openblas = false;
    return strcmp(text, "none") == 0 || parse_list(parse_peer, text, into);
}

static bool parse_memory(const char *text, Options *into)
{
    into->wants_pinned = strcmp(text, "pinned") == 0;
    return into->wants_pinned || strcmp(text, "pageable") == 0;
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
    if (into->asked.uplo == other_uplo(uplo))
        return usage_error("bench", "--lower and --upper exclude each other");
    into->asked.uplo = uplo;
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
    CSV
};

static const struct option known_options[] = {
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
    {"help", no_argument, NULL, 'h'},
    {0},
};

static int take_argument(int which, Options *into)
{
    Case *asked = &into->asked;

    switch (which) {
    case OPERAND:
        return add_operation(optarg, into);
    case SIZES:
        return expect(parse_sizes(optarg, into), "sizes", "up to 64 orders, such as 1024,4096");
    case RHS:
        return expect(parse_single_number(optarg, 1, INT_MAX, &asked->rhs), "rhs",
                      "a positive whole number");
    case BANDWIDTH:
        return expect(parse_single_number(optarg, 0, INT_MAX - 1, &asked->bandwidth), "bandwidth",
                      "a whole number");
    case TYPE:
        return expect(parse_letter(optarg, "sdcz", FLA_FLOAT, &asked->type), "type",
                      "s, d, c or z");
    case TRANS:
        return expect(parse_letter(optarg, "ntc", FLA_NO_TRANSPOSE, &asked->trans), "trans",
                      "n, t or c");
    case MEMORY:
        return expect(parse_memory(optarg, into), "memory", "pageable or pinned");
    case PEERS:
        return expect(parse_peers(optarg, into), "peers", "a list of cuda and openblas, or none");
    case REPEATS:
        return expect(parse_single_number(optarg, 1, MAX_REPEATS, &into->repeats), "repeats",
                      "a number from 1 to 1000");
    case LOWER:
        return choose_triangle(FLA_LOWER_TRIANGULAR, into);
    case UPPER:
        return choose_triangle(FLA_UPPER_TRIANGULAR, into);
    case UNIT:
        asked->diag = FLA_UNIT_DIAG;
        return EXIT_DONE;
    case RIGHT:
        asked->side = FLA_RIGHT;
        return EXIT_DONE;
    case MATRIX:
        into->matrix_path = optarg;
        return EXIT_DONE;
    case CSV:
        into->csv_path = optarg;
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
    *options = (Options){
        .asked = {.side = FLA_LEFT,
                  .trans = FLA_NO_TRANSPOSE,
                  .diag = FLA_NONUNIT_DIAG,
                  .bandwidth = 8},
        .repeats = 5,
        .wants_cuda = true,
        .wants_openblas = true,
    };
    for (int which; (which = next_argument(argc, argv, known_options)) != NO_MORE_ARGUMENTS;) {
        const int status = take_argument(which, options);

        if (status != EXIT_DONE || options->wants_help)
            return status;
    }
    if (options->operation_count == 0)
        return usage_error("bench", "name an operation, such as trinv");
    if (options->matrix_path && options->size_count > 0)
        return usage_error("bench", "--matrix and --sizes exclude each other");
    if (options->size_count == 0)
        parse_sizes("256,1024,4096", options);
    return EXIT_DONE;
}
