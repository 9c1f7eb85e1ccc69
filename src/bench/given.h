/* A user's matrix, in place of random ones. */
#ifndef TRIFLAME_BENCH_GIVEN_H
#define TRIFLAME_BENCH_GIVEN_H

#include "bench/options.h"

/*
 * Creates *file, and sets the size, type and triangle that the options leave open. Returns an exit
 * status, having said what is wrong.
 */
int read_given_matrix(Options *options, FLA_Obj *file);

/* workload_create, from that matrix in the case's type. */
Status workload_from_file(OperationIndex index, Case is, FLA_Obj file, const Memory *memory,
                          Workload *workload);

/* workload_make_a with the file's matrix, of any type. */
Status make_a_from_file(const Workload *workload, FLA_Obj file);

#endif
