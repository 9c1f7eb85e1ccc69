/* What triflame eigs says of a run. */
#ifndef TRIFLAME_CLI_EIGS_REPORT_H
#define TRIFLAME_CLI_EIGS_REPORT_H

#include "cli/eigs/request.h"
#include "io/output.h"

/* A monitor that keeps one line of stderr up to date, and the call that wipes that line. */
FLA_Bool show_progress(const FLA_Lobpcg_result *so_far, void *last_shown);
void clear_progress(void);

/* The pairs to stdout, and to stderr what differs from run to run or went wrong. */
void print_pairs(const Request *request, FLA_Sparse A, const FLA_Lobpcg_result *result,
                 FLA_Error status);

void write_history(Output *output, const FLA_Lobpcg_result *result);
void plot_history(Output *output, const Request *request, const FLA_Lobpcg_result *result);

#endif
