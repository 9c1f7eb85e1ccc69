/* The start and the end of the library as a whole. */
#include "base/check.h"
#include "base/leaks.h"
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
    end_leak_count(__func__);
    is_initialized = false;
}

void FLA_Init_safe(FLA_Error *result)
{
    Check check = check_call(__func__);

    check_pointer(&check, "result", result);
    if (result)
        *result = atomic_exchange(&is_initialized, true) ? FLA_FAILURE : FLA_SUCCESS;
}

void FLA_Finalize_safe(FLA_Error result)
{
    if (result == FLA_SUCCESS)
        FLA_Finalize();
}

FLA_Bool FLA_Initialized(void)
{
    return is_initialized;
}
