#include "base/cache_hooks.h"

#include <stdatomic.h>

static const CacheHooks *_Atomic cache_hooks;

void set_cache_hooks(const CacheHooks *hooks)
{
    cache_hooks = hooks;
}

const CacheHooks *current_cache_hooks(void)
{
    return cache_hooks;
}

void end_residency(FLA_Obj A)
{
    if (A.base->resident)
        current_cache_hooks()->dismiss(A.base->resident);
    A.base->resident = NULL;
}
