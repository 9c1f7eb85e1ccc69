/* A user's matrix, in place of random ones. */
#ifndef TRIFLAME_CLI_BENCH_GIVEN_H
#define TRIFLAME_CLI_BENCH_GIVEN_H

#include "cli/bench/options.h"

/*
 * Creates *A from the file, in the type asked for, and sets the size, type and triangle that the
 * options leave open. Returns an exit status, having said what is wrong.
 */
int read_given_matrix(Options *options, FLA_Obj *A);

#endif
