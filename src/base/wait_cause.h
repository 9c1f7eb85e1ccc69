/* Why this thread may be about to wait for its tasks. Graphs and timelines show it at a barrier. */
#ifndef TRIFLAME_BASE_WAIT_CAUSE_H
#define TRIFLAME_BASE_WAIT_CAUSE_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct WaitCause {
    const char *function; /* the public call */
    const char *reason;   /* a clause about that call, or NULL if it gives none */
} WaitCause;

/* Set once any graph is described. Until then a public call does not pay to record its name. */
extern atomic_bool records_wait_causes __attribute__((visibility("hidden")));

WaitCause wait_cause(void);
void set_wait_cause(WaitCause cause);

static inline void explain_waits(const char *function, const char *reason)
{
    if (atomic_load_explicit(&records_wait_causes, memory_order_relaxed))
        set_wait_cause((WaitCause){function, reason});
}

#endif
