#include "bench/options.h"

#include <dlfcn.h>

#include "bench/timing.h"
#include "cli/matrices.h"
#include "cli/options.h"
#include "cli/plot.h"

/* The operations are listed between these two. */
static const char help_start[] =
    "Usage: triflame bench OP... [OPTION...]\n"
    "\n"
    "Times each OP beside cuBLAS/cuSOLVER and OpenBLAS, on data in host or device\n"
    "memory, and checks the results. The exit status is 1 if one is wrong.\n"
    "It says so if other programs keep the machine too busy for a fair comparison.\n"
    "\n"
    "OP is one of these, or its name in LAPACK, such as trtri:";

static const char help_end[] =
    "It ignores the options that mean nothing to it.\n"
    "\n"
    "  --sizes N,...      orders of the matrix (256,1024,4096; in a batch, 4,16,64)\n"
    "  --matrix FILE      this matrix instead of random ones\n"
    "  --rows M           rows of the matrix, for lu and qr (as many as the order)\n"
    "  --rhs N            right-hand sides (as many as the order; 1 for tbsv)\n"
    "  --batch N,...      time batches of N matrices: trinv, chol, spdinv, lu, trsm,\n"
    "                     trmm or chol_solve. auto is 2^26 elements, or 2^18 matrices\n"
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
    "  --threads N,...    threads, for Triflame and for the BLAS peers\n"
    "  --devices D,...    auto, cpu, cuda or all; ends with the worst choice of auto\n"
    "  --load FILE.so     first load your own variants or policies; may be repeated\n"
    "\n"
    "  --memory KIND      where the data is: pageable, pinned or device (pageable)\n"
    "  --peers NAME,...   any of cuda, openblas and loop, or none (all that apply);\n"
    "                     loop runs a batch as Triflame's single calls. Another BLAS\n"
    "                     is named by its file: libmkl_rt.so.3, or BLAS.so:LAPACK.so\n"
    "  --methods M,...    how the peers invert: trtri, trsm or trsm-right; potri,\n"
    "                     potrs or trsm+lauum; getri or getrs (each row's fastest)\n"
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
    "  triflame bench qr --rows 1048576 --sizes 256 --memory device\n"
    "  triflame bench chol --variants all --block-sizes 64:512 --plot chol.svg\n"
    "  triflame bench trsm --type all --cases all --sizes 32:512\n"
    "  triflame bench chol trinv --batch auto --sizes 4:64 --type s,d\n";

enum {
    NAMES_PER_LINE = 8
};

static bool parse_keywords(const char *list, const Keyword *keywords, Values *values)
{
    const bool is_all = strcmp(list, "all") == 0;
    int value = 0;

    values->count = 0;
    for (; is_all && keywords->name; keywords++)
        add_value(values, (dim_t)keywords->value);
    for (Text item; !is_all && take_item(&list, ',', &item);) {
        if (!parse_keyword(item.chars, keywords, &value) || !add_value(values, (dim_t)value))
            return false;
    }
    return true;
}

static bool parse_types(const char *list, void *values)
{
    static const Keyword types[] = {
        {"s", FLA_FLOAT}, {"d", FLA_DOUBLE}, {"c", FLA_COMPLEX}, {"z", FLA_DOUBLE_COMPLEX}, {0}};

    return parse_keywords(list, types, values);
}

static bool parse_transposes(const char *list, void *values)
{
    return parse_keywords(list, transpose_keywords, values);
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

static bool parse_batches(const char *list, void *counts)
{
    ((Values *)counts)->count = 0;
    for (Text item; take_item(&list, ',', &item);) {
        if (strcmp(item.chars, "auto") == 0 ? !add_value(counts, AUTO_BATCH)
                                            : !add_range(counts, item.chars, INT_MAX, false))
            return false;
    }
    return true;
}

static bool parse_peers(const char *list, void *options)
{
    Options *into = options;

    into->names_peers = true;
    into->wants_cuda = into->wants_openblas = into->wants_loop = false;
    into->library_count = 0;
    if (strcmp(list, "none") == 0)
        return true;
    for (Text item; take_item(&list, ',', &item);) {
        if (strcmp(item.chars, "cuda") == 0)
            into->wants_cuda = true;
        else if (strcmp(item.chars, "openblas") == 0)
            into->wants_openblas = true;
        else if (strcmp(item.chars, "loop") == 0)
            into->wants_loop = true;
        else if ((strchr(item.chars, '/') || strstr(item.chars, ".so")) &&
                 into->library_count < MAX_NAMED_LIBRARIES)
            into->libraries[into->library_count++] = item;
        else
            return false;
    }
    return true;
}

static bool parse_load(const char *path, void *options)
{
    Options *into = options;

    if (into->load_count == MAX_LOADS)
        return false;
    into->load_paths[into->load_count++] = path;
    return true;
}

static int parse_command_line(int argc, char **argv, Options *into)
{
    static const Keyword memories[] = {
        {"pageable", PAGEABLE}, {"pinned", PINNED}, {"device", ON_DEVICE}, {0}};
    FLA_Bool flags[FIELD_PARAMETER] = {FALSE}; /* --right, --upper and --unit */
    FLA_Bool is_lower = FALSE;
    Text names = {""};
    char help[sizeof help_start + sizeof names + sizeof help_end];
    Option options[32] = {
        {"sizes", &into->values[FIELD_ORDER], "up to 256 orders, such as 1024,4096 or 32:512",
         .parse = parse_sizes},
        {"matrix", &into->matrix_path, .parse = parse_text},
        {"rows", &into->rows, "a positive whole number", .least = 1, .largest = INT_MAX},
        {"rhs", &into->rhs, "a positive whole number", .least = 1, .largest = INT_MAX},
        {"batch", &into->values[FIELD_BATCH], "up to 256 counts, such as 1000,8000:64000 or auto",
         .parse = parse_batches},
        {"bandwidth", &into->bandwidth, "a whole number", .largest = INT_MAX - 1},
        {"type", &into->values[FIELD_TYPE], "a list of s, d, c and z, or all",
         .parse = parse_types},
        {"lower", .target = &is_lower},
        {"upper", .target = &flags[FIELD_UPLO]},
        {"unit", .target = &flags[FIELD_DIAG]},
        {"right", .target = &flags[FIELD_SIDE]},
        {"trans", &into->values[FIELD_TRANS], "a list of n, t and c, or all",
         .parse = parse_transposes},
        {"memory", &into->memory, "pageable, pinned or device", .keywords = memories},
        {"peers", into,
         "a list of cuda, openblas, loop and up to 3 files of BLAS libraries, or none",
         .parse = parse_peers},
        {"methods", &into->methods, .parse = parse_text},
        {"repeats", &into->repeats, "a number from 1 to 1000", .least = 1, .largest = MAX_REPEATS},
        {"csv", &into->csv_path, .parse = parse_text},
        {"plot", &into->plot_path, "a name that ends in .svg", .parse = parse_plot_path},
        {"cases", &into->wants_all_cases, "all", .keywords = (Keyword[]){{"all", TRUE}, {0}}},
        {"load", into, "at most 32 files", .parse = parse_load},
        {"counters", .target = &into->wants_counters},
    };
    Option *next = options;

    while (next->name)
        next++;
    for (ParameterIndex k = 0; k < PARAMETERS; k++)
        next[k] = (Option){parameters[k].option, &into->parameter_lists[k], .parse = parse_text};
    for (int k = 0; operations[k].name; k++)
        append(&names, "", "%s %s", k % NAMES_PER_LINE ? "" : "\n ", operations[k].name);
    snprintf(help, sizeof help, "%s%s\n%s", help_start, names.chars, help_end);

    const int status = parse_options((Syntax){help, options, .says_takes = true}, argc, argv);

    if (status == EXIT_DONE && is_lower && flags[FIELD_UPLO])
        return usage_error("bench", "--lower and --upper exclude each other");
    if (is_lower || flags[FIELD_UPLO])
        add_value(&into->values[FIELD_UPLO],
                  is_lower ? FLA_LOWER_TRIANGULAR : FLA_UPPER_TRIANGULAR);
    if (flags[FIELD_DIAG])
        add_value(&into->values[FIELD_DIAG], FLA_UNIT_DIAG);
    if (flags[FIELD_SIDE])
        add_value(&into->values[FIELD_SIDE], FLA_RIGHT);
    return status;
}

static int refuse_batch(const Operation *operation)
{
    Text names = {""};

    for (const Operation *other = operations; other->name; other++)
        append(&names, ", ", "%s", other->call_batch ? other->name : "");
    return usage_error("bench", "%s has no batch call; --batch goes with %s", operation->name,
                       names.chars);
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
    if (into->memory == ON_DEVICE && operation->needs_scratch)
        return usage_error("bench", "%s does not run on device memory", operation->name);
    if (times_batches(into) && !operation->call_batch)
        return refuse_batch(operation);
    into->operations[into->operation_count++] = operation;
    return EXIT_DONE;
}

/* Each item must be a method of one of the operations. */
static int check_methods(const Options *options)
{
    const char *list = options->methods;
    Text known = {""};

    for (unsigned k = 0; k < options->operation_count; k++) {
        for (unsigned m = 0; m < method_count(options->operations[k]); m++) {
            const char *name = method_of(options->operations[k], m).name;

            append(&known, ",", "%s", has_item(known.chars, name) ? "" : name);
        }
    }
    for (Text item; take_item(&list, ',', &item);) {
        if (!has_item(known.chars, item.chars))
            return usage_error("bench", "--methods takes any of %s, not \"%s\"", known.chars,
                               item.chars);
    }
    return EXIT_DONE;
}

/* The object's constructors register what it offers. It stays loaded. */
static int load_extension(const char *path)
{
    char file[PATH_MAX + 3];

    /* Without a slash, dlopen would search the library path instead of the current folder. */
    snprintf(file, sizeof file, "%s%s", strchr(path, '/') ? "" : "./", path);
    if (!dlopen(file, RTLD_NOW | RTLD_LOCAL))
        return command_error("cannot load %s", dlerror());
    if (FLA_Error_last_message()[0])
        return command_error("%s: a call that it made while loading has failed", path);
    if (ambiguous_policy())
        return command_error("%s: the name %s belongs to a built-in policy", path,
                             ambiguous_policy());
    return EXIT_DONE;
}

/* The file gives the order, and the type and the triangle if the options leave those open. */
static int read_matrix(Options *options)
{
    Values *types = &options->values[FIELD_TYPE];

    if (options->values[FIELD_ORDER].count > 0)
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
    if (options->values[FIELD_UPLO].count == 0 && !options->wants_all_cases &&
        !find_nonzero(A, FLA_LOWER_TRIANGULAR).found)
        add_value(&options->values[FIELD_UPLO], FLA_UPPER_TRIANGULAR);
    add_value(&options->values[FIELD_ORDER], A.n);
    return EXIT_DONE;
}

int read_options(int argc, char **argv, Options *options)
{
    *options = (Options){.bandwidth = 8, .repeats = 5, .wants_cuda = true, .wants_openblas = true};

    int status = parse_command_line(argc, argv, options);

    for (char **name = argv + 1; status == EXIT_DONE && *name; name++)
        status = add_operation(*name, options);
    for (unsigned k = 0; status == EXIT_DONE && k < options->load_count; k++)
        status = load_extension(options->load_paths[k]);
    if (status != EXIT_DONE)
        return status;
    if (options->operation_count == 0)
        return usage_error("bench", "name an operation, such as trinv");
    if (check_methods(options) != EXIT_DONE)
        return EXIT_REFUSED;
    if (options->memory == ON_DEVICE &&
        (options->wants_counters || options->parameter_lists[DEVICES]))
        return usage_error("bench", "--%s does not go with --memory device, which makes no tasks",
                           options->wants_counters ? "counters" : "devices");
    if (options->memory == ON_DEVICE && options->library_count > 0)
        return usage_error("bench", "%s cannot work on device memory", options->libraries[0].chars);
    if (options->rows && (options->matrix_path || times_batches(options)))
        return usage_error("bench", "--rows does not go with --%s, which takes square matrices",
                           options->matrix_path ? "matrix" : "batch");
    if (options->wants_loop && !times_batches(options))
        return usage_error("bench", "the peer loop needs --batch");
    options->wants_loop |= times_batches(options) && !options->names_peers;
    if (options->matrix_path)
        return read_matrix(options);
    if (options->values[FIELD_ORDER].count == 0)
        parse_sizes(times_batches(options) ? "4,16,64" : "256,1024,4096",
                    &options->values[FIELD_ORDER]);
    return EXIT_DONE;
}
