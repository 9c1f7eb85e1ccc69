#include "supermatrix/sched/registered_policies.h"

#include "base/registry.h"
#include "base/settings.h"

static Registry policies;
static const FLASH_Policy *_Atomic chosen;

FLASH_Policy chosen_policy(void)
{
    const FLASH_Policy *policy = chosen;

    return policy ? *policy : (FLASH_Policy){0};
}

FLA_Error FLASH_Queue_register_policy(const char *name, FLASH_Policy policy)
{
    Check check = check_call(__func__);

    if (!policy.urgency && !policy.place)
        refuse(&check, FLA_NULL_POINTER, "both of the policy's functions are NULL");
    registry_add(&check, &policies, name, &policy, sizeof policy);
    return check.error;
}

FLA_Error FLASH_Queue_set_policy(const char *name)
{
    Check check = check_call(__func__);
    const FLASH_Policy *policy = NULL;
    const char *known = NULL;

    for (unsigned k = 0;
         name && (policy = registry_at(&policies, k, &known)) && strcmp(name, known) != 0;)
        k++;
    if (name && !policy)
        refuse(&check, FLA_INVALID_VALUE, "no policy is registered as \"%.40s\"", name);
    else
        chosen = policy;
    return check.error;
}

const char *FLASH_Queue_get_policy_name(unsigned index)
{
    const char *name = NULL;

    registry_at(&policies, index, &name);
    return name;
}

static void forget_choice(void)
{
    chosen = NULL;
}

__attribute__((constructor)) static void prepare_for_reset(void)
{
    static ResetHook hook = {forget_choice, NULL};

    add_reset_hook(&hook);
}
