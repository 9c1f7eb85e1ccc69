/* The drop-in's last resort: plain loops on the calling thread, which need no memory or library. */
#ifndef TRIFLAME_NETLIB_LOOPS_H
#define TRIFLAME_NETLIB_LOOPS_H

#include "netlib/step.h"

/* Returns FLA_SUCCESS or a failed pivot's row. A reversed B is a vector that starts at its end. */
FLA_Error run_by_loops(const Step *step, Tile B, bool is_reversed);

#endif
