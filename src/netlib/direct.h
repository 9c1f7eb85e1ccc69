/*
 * Steps that are too large for the loops, but would still notice the library's checks and plans.
 * They go straight to its routines, which know OpenBLAS's faults and look for extreme diagonals.
 */
#ifndef TRIFLAME_NETLIB_DIRECT_H
#define TRIFLAME_NETLIB_DIRECT_H

#include "netlib/step.h"

/*
 * Sets the status to FLA_SUCCESS or a failed pivot's row. Returns false, with nothing written, for
 * a step that must go another way. Its sizes and strides must fit an int.
 */
bool run_directly(const Step *step, const Output *output, FLA_Error *status);

#endif
