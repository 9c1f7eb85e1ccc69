/* The start and the end of the library as a whole. */
#include "base/workspace.h"
#include "dispatch/performance_model.h"
#include "dispatch/variants.h"
#include "supermatrix/exec/runtime_info.h"

static atomic_bool is_initialized;

static void reset(void)
{
    reset_settings();
    forget_times();
    free_kept_workspace();
    for (FamilyNumber k = 0; k < FAMILIES; k++)
        chosen_variants[k] = NULL;
}

void FLA_Init(void)
{
    is_initialized = true;
}

void FLA_Finalize(void)
{
    stop_runtime(__func__, reset);
    is_initialized = false;
}

FLA_Bool FLA_Initialized(void)
{
    return is_initialized;
}
