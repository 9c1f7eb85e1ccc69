/* The output of triflame eigs. */
#ifndef TRIFLAME_CLI_EIGS_REPORT_H
#define TRIFLAME_CLI_EIGS_REPORT_H

#include "base/output.h"
#include "cli/eigs/request.h"

/* The eigensolver's monitor. It keeps one line of stderr up to date. */
FLA_Bool show_progress(const FLA_Lobpcg_result *so_far, void *last_shown);

/* Prints the pairs to stdout. The time and any failure go to stderr. */
void print_pairs(const Request *request, FLA_Sparse A, const FLA_Lobpcg_result *result,
                 FLA_Error status);

void write_history(Output *output, const FLA_Lobpcg_result *result);
void plot_history(Output *output, const Request *request, const FLA_Lobpcg_result *result);

#endif
