/* The BLAS and LAPACK that the drop-in overrides, for a step that the library cannot run. */
#ifndef TRIFLAME_NETLIB_NEXT_H
#define TRIFLAME_NETLIB_NEXT_H

#include "netlib/step.h"

/*
 * Sets the status to FLA_SUCCESS or a failed pivot's row. Returns false, with nothing written, if
 * there is no routine for the step.
 */
bool run_in_next(Host host, const Step *step, const Output *output, FLA_Error *status);

#endif
