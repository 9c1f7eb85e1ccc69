/* The `triflame` command: finds the subcommand, and runs it. */
#include <errno.h>
#include <fcntl.h>

#include "cli/options.h"
#include "cli/outputs.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"inv", inv_command, "invert a matrix"},
    {"solve", solve_command, "solve a linear system, or least squares"},
    {"chol", chol_command, "compute a Cholesky factor"},
    {"eigs", eigs_command, "find a few eigenpairs of a sparse symmetric matrix"},
    {"bench", bench_command, "time the operations beside cuBLAS, cuSOLVER and OpenBLAS"},
    {"info", info_command, "show the hardware, libraries and settings in use"},
    {0},
};

static void print_help(FILE *out)
{
    fputs("Usage: triflame COMMAND [ARGUMENT...]\n"
          "       triflame help [COMMAND]\n"
          "       triflame --version\n"
          "\n"
          "Triangular linear algebra on CPU threads and GPUs.\n"
          "\n"
          "Commands, each with its own --help:\n",
          out);
    for (size_t k = 0; commands[k].name; k++)
        fprintf(out, "  %-6s %s\n", commands[k].name, commands[k].summary);
    fputs("\n"
          "A matrix is a Matrix Market file, a text table such as a .csv, or NumPy's .npy\n"
          "or .npz. It may be compressed or in an archive: A.zip:K.mtx names a member.\n"
          "\n"
          "Examples:\n"
          "  triflame inv --lower A.mtx -o inverse.npy\n"
          "  triflame solve L.mtx b.mtx\n"
          "  triflame eigs A.mtx -k 4\n"
          "\n"
          "Exit status: 0 done, 1 a numerical failure, 2 bad usage or input.\n",
          out);
}

static int refuse_command(const char *typed)
{
    const char *kind = typed[0] == '-' ? "option" : "command";

    for (size_t k = 0; commands[k].name; k++) {
        if (is_misspelling(typed, commands[k].name))
            return usage_error(NULL, "unknown %s %s; did you mean %s?", kind, typed,
                               commands[k].name);
    }
    return usage_error(NULL, "unknown %s %s", kind, typed);
}

static int show_help(int argc, char **argv)
{
    if (argc > 2)
        return usage_error(NULL, "unexpected argument %s; help takes one command", argv[2]);
    if (argc < 2 || strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0) {
        print_help(stdout);
        return EXIT_DONE;
    }
    for (size_t k = 0; commands[k].name; k++) {
        if (strcmp(argv[1], commands[k].name) == 0)
            return commands[k].run(2, (char *[]){argv[1], (char[]){"--help"}, NULL});
    }
    return refuse_command(argv[1]);
}

static int run_command(int argc, char **argv)
{
    if (argc < 1) {
        print_help(stderr);
        return EXIT_REFUSED;
    }
    for (size_t k = 0; commands[k].name; k++) {
        if (strcmp(argv[0], commands[k].name) == 0)
            return commands[k].run(argc, argv);
    }
    if (strcmp(argv[0], "help") == 0)
        return show_help(argc, argv);
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
        print_help(stdout);
    else if (strcmp(argv[0], "--version") == 0)
        printf("triflame %s\n", FLA_Version());
    else
        return refuse_command(argv[0]);
    return EXIT_DONE;
}

/*
 * If a standard stream is closed, the next file to be opened would take its descriptor. This gives
 * the descriptor to /dev/null instead. It is opened in the wrong direction, so using it still
 * fails.
 */
static bool occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0 &&
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    if (!occupy_closed_streams())
        return command_error("a standard stream is closed, and /dev/null cannot be opened: %s",
                             strerror(errno));
    FLA_Init();

    int status = run_command(argc - 1, argv + 1);

    FLA_Finalize();
    if (fflush(stdout) != 0 || ferror(stdout))
        status = command_error("cannot write to standard output: %s", strerror(errno));
    return commit_outputs(status == HELP_SHOWN ? EXIT_DONE : status);
}
