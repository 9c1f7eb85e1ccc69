/* For tests that ask for a plan, and do not run it. */
#ifndef TRIFLAME_TEST_PLANS_H
#define TRIFLAME_TEST_PLANS_H

#include "dispatch/plan.h"

static inline bool is_on_cores(Plan plan)
{
    return plan.call.executor == &graph_executor && !plan.call.uses_devices;
}

#endif
