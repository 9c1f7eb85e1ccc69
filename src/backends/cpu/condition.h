/* A cheap upper bound on the condition number of a small triangle. */
#ifndef TRIFLAME_BACKENDS_CPU_CONDITION_H
#define TRIFLAME_BACKENDS_CPU_CONDITION_H

#include "kernels/routines.h"

enum {
    LARGEST_BOUNDED_ORDER = 2048 /* any larger triangle counts as ill-conditioned */
};

/* False only if Skeel's condition number, which ignores the scale of rows, is surely small. */
bool may_be_ill_conditioned(const Triangle *A); /* of any layout */

#endif
