/* What the subcommands of `triflame` share. */
#ifndef TRIFLAME_CLI_CLI_H
#define TRIFLAME_CLI_CLI_H

#include <stdbool.h>

#include "FLAME.h"

enum {
    HELP_SHOWN = -1, /* the subcommand has nothing more to do, and the process exits with 0 */
    EXIT_DONE = 0,
    EXIT_NUMERICAL = 1, /* singular, not positive definite, not converged */
    EXIT_REFUSED = 2    /* bad usage or input, or trouble with the machine */
};

/* A subcommand gets its own name as argv[0], and returns one of those statuses. */
int inv_command(int argc, char **argv);
int solve_command(int argc, char **argv);
int chol_command(int argc, char **argv);
int eigs_command(int argc, char **argv);
int bench_command(int argc, char **argv);
int info_command(int argc, char **argv);

/* Prints "triflame: " and the message as one line of stderr. Returns EXIT_REFUSED. */
int command_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same, with a pointer to the help of `command`. NULL stands for the main help. */
int usage_error(const char *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Erases the line of progress from the terminal. */
void clear_progress(void);

/* Prints the version, the processor, OpenBLAS, and each started device or why there is none. */
void print_machine(const FLA_Machine *machine);

typedef enum DeviceUse {
    USE_AUTO,
    USE_CPU,
    USE_NAMED /* TRIFLAME_DEVICES names CUDA or OpenCL */
} DeviceUse;

enum {
    DEVICE_LIST_BYTES = 512 /* holds any value of TRIFLAME_DEVICES */
};

/*
 * What TRIFLAME_DEVICES asks for. If it names devices, its value is copied to `named`, unless NULL.
 */
DeviceUse device_choice(char named[DEVICE_LIST_BYTES]);

/* The ending of a noun that follows this number. */
static inline const char *plural(unsigned long count)
{
    return count == 1 ? "" : "s";
}

/* Keeps the library's errors from being printed, so that the command can name a file in them. */
void hold_messages(bool holds);
const char *held_cause(void); /* the last of them, without the name of the function */

#endif
