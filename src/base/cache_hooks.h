/* What objects tell the runtime, a layer above, while it keeps copies of any between graphs. */
#ifndef TRIFLAME_BASE_CACHE_HOOKS_H
#define TRIFLAME_BASE_CACHE_HOOKS_H

#include "base/object.h"

typedef struct CacheHooks {
    void (*outdate)(Tile memory); /* it is about to be written on the host */
    void (*dismiss)(struct ResidentCopies *resident);
} CacheHooks;

/* For the whole process. NULL while no object is resident, so that nobody else pays for it. */
void set_cache_hooks(const CacheHooks *hooks);
const CacheHooks *current_cache_hooks(void);

/* Of the object that A is a view or a block of. NULL unless that is resident. */
static inline struct ResidentCopies *resident_copies_of(FLA_Obj A)
{
    return root_of(A)->resident;
}

/* For a whole object with no pending tasks, whether or not it is resident. */
void end_residency(FLA_Obj A);

#endif
