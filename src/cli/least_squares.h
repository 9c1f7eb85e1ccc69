/* The solve with a matrix that is not square. */
#ifndef TRIFLAME_CLI_LEAST_SQUARES_H
#define TRIFLAME_CLI_LEAST_SQUARES_H

#include "cli/dense.h"

/*
 * Solves M X = B by least squares if M is tall, and for the X of least norm if it is wide. M and B
 * are views of the problem's operands. X takes the place of its B, and lies the same way.
 */
void solve_oblong(Problem *problem, FLA_Obj M, FLA_Obj B);

#endif
