/* The command line of triflame eigs. */
#include <limits.h>
#include <sys/stat.h>

#include "cli/eigs/eigs.h"
#include "cli/options.h"
#include "cli/plot.h"

static const char help[] =
    "Usage: triflame eigs A [OPTION...]\n"
    "\n"
    "Finds the smallest or largest eigenpairs of the sparse symmetric or Hermitian\n"
    "matrix in the file A, by LOBPCG. Prints a line for each, the most extreme first:\n"
    "its index, its eigenvalue and its residual. Other lines start with #.\n"
    "\n"
    "  -k, --pairs K      how many (8)\n"
    "      --largest      rather than the smallest; -2 is smaller than 1\n"
    "      --mass B       solve A x = lambda B x, for a positive definite or\n"
    "                     semidefinite B, such as lumped masses\n"
    "      --precond P    auto, none, jacobi or cholesky (auto: whichever of the\n"
    "                     last two looks faster)\n"
    "      --tol T        the residual to reach, relative to each eigenvalue\n"
    "                     (1e-8, or 1e-4 in single precision)\n"
    "      --atol T       an absolute one instead, or with --tol the looser of the two\n"
    "      --maxiter N    give up after N iterations (10000)\n"
    "      --start X      a file of guesses for the vectors, as columns\n"
    "      --seed S       of the random start (0)\n"
    "  -o, --output FILE  write the vectors to a .mtx, .npy or .csv file\n"
    "      --history CSV  write the residuals of every iteration; .gz compresses them\n"
    "      --plot SVG     and draw them\n"
    "\n"
    "If it does not converge, or is stopped by Ctrl-C, it gives the best pairs it has\n"
    "and exits with 1. A second Ctrl-C ends it at once.\n"
    "\n"
    "Examples:\n"
    "  triflame eigs stiffness.mtx --mass mass.mtx -k 4 -o modes.npy\n"
    "  triflame eigs A.mtx --largest --precond none --plot residuals.svg\n";

static const Keyword preconditioners[] = {{"auto", FLA_PRECONDITIONER_AUTO},
                                          {"none", FLA_PRECONDITIONER_NONE},
                                          {"jacobi", FLA_PRECONDITIONER_JACOBI},
                                          {"cholesky", FLA_PRECONDITIONER_CHOLESKY},
                                          {NULL, 0}};

const char *preconditioner_name(FLA_Preconditioner preconditioner)
{
    size_t k = 0;

    while (preconditioners[k].name && preconditioners[k].value != preconditioner)
        k++;
    return preconditioners[k].name;
}

static bool parse_tolerance(const char *text, void *tolerance)
{
    char *end = NULL;
    const double value = strtod(text, &end);

    *(double *)tolerance = fmax(value, DBL_MIN); /* the library takes 0 for its default */
    return end != text && !*end && isfinite(value) && value >= 0;
}

static bool parse_plot(const char *text, void *path)
{
    return parse_plot_path(text, path) && parse_output_path(text, path);
}

static bool find_folder(const char *path, struct stat *folder)
{
    char name[PATH_MAX];

    snprintf(name, sizeof name, "%.*s.", (int)(basename(path) - path), path);
    return stat(name, folder) == 0;
}

/* Whether two paths name one file, which need not exist yet. */
static bool are_same(const char *a, const char *b)
{
    struct stat of_a;
    struct stat of_b;

    return a && b && strcmp(basename(a), basename(b)) == 0 && find_folder(a, &of_a) &&
           find_folder(b, &of_b) && of_a.st_dev == of_b.st_dev && of_a.st_ino == of_b.st_ino;
}

int parse_request(int argc, char **argv, Request *request)
{
    static const char count[] = "a whole number of 1 or more";
    static const char tolerance[] = "a number such as 1e-6";
    FLA_Lobpcg_options *solver = &request->options;
    const Option options[] = {
        {"pairs", &request->pairs, count, .least = 1, .largest = ULONG_MAX, .letter = 'k'},
        {"largest", .target = &solver->largest},
        {"mass", &request->mass, .parse = parse_input_path},
        {"precond", &solver->preconditioner, "auto, none, jacobi or cholesky",
         .keywords = preconditioners},
        {"tol", &solver->tolerance, tolerance, .parse = parse_tolerance},
        {"atol", &solver->absolute_tolerance, tolerance, .parse = parse_tolerance},
        {"maxiter", &solver->max_iterations, count, .least = 1, .largest = ULONG_MAX},
        {"start", &request->start, .parse = parse_input_path},
        {"seed", &solver->seed, "a whole number of 0 or more", .largest = ULONG_MAX},
        {"output", &request->vectors, .parse = parse_output_path, .letter = 'o'},
        {"history", &request->history, .parse = parse_output_path},
        {"plot", &request->plot, "a name that ends in .svg", .parse = parse_plot},
        {0},
    };
    solver->max_iterations = DEFAULT_ITERATIONS;

    const int status = parse_options((Syntax){help, options, false}, argc, argv);

    if (status != EXIT_DONE)
        return status;
    if (!argv[1])
        return usage_error("eigs", "the file for A is missing");
    if (argv[2])
        return usage_error("eigs", "unexpected argument %s; a second matrix needs --mass", argv[2]);
    if (are_same(request->vectors, request->history) || are_same(request->vectors, request->plot) ||
        are_same(request->history, request->plot))
        return usage_error("eigs", "-o, --history and --plot each need a file of their own");
    parse_input_path(argv[1], &request->matrix);
    return EXIT_DONE;
}
