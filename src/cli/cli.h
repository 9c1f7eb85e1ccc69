/* What the subcommands of `triflame` share. */
#ifndef TRIFLAME_CLI_CLI_H
#define TRIFLAME_CLI_CLI_H

#include <getopt.h>
#include <stdbool.h>

#include "FLAME.h"

enum {
    EXIT_DONE = 0,
    EXIT_NUMERICAL = 1, /* singular, not positive definite, not converged */
    EXIT_REFUSED = 2    /* bad usage or input, or trouble with the machine */
};

/* Subcommands get their own name as argv[0], and return an exit status. */
int inv_command(int argc, char **argv);
int solve_command(int argc, char **argv);
int chol_command(int argc, char **argv);
int eigs_command(int argc, char **argv);
int info_command(int argc, char **argv);

/* Prints one line that points to the help of `command`, which may be NULL. Gives EXIT_REFUSED. */
int usage_error(const char *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

enum {
    NO_MORE_ARGUMENTS = -1,
    OPERAND = 1,     /* not an option; its text is in optarg */
    BAD_OPTION = '?' /* and the usage error has been printed */
};

/*
 * getopt_long, with options and operands in any order, and our own messages. An option whose `val`
 * is a letter has that short form too; number the others from FIRST_LONG_OPTION.
 */
int next_argument(int argc, char **argv, const struct option *options);

enum {
    FIRST_LONG_OPTION = 256
};

/* Whether `typed` is within a slip or two of `name`. */
bool is_misspelling(const char *typed, const char *name);

/*
 * Prints the version, the processor, OpenBLAS, and each device or why there is none. It starts the
 * devices that the settings allow.
 */
void print_machine(void);

#endif
