#include "base/leaks.h"

#include "base/error.h"

static atomic_bool is_counting;
static atomic_ulong live_objects; /* of those that were counted */

FLA_Bool FLA_Memory_leak_counter_set(FLA_Bool is_on)
{
    return atomic_exchange(&is_counting, is_on != FALSE);
}

void count_creation(Base *root)
{
    root->is_counted = is_counting;
    if (root->is_counted)
        live_objects++;
}

void count_destruction(const Base *root)
{
    if (root->is_counted)
        live_objects--;
}

void end_leak_count(const char *function)
{
    const unsigned long left = live_objects;

    if (FLA_Memory_leak_counter_set(FALSE) && left > 0)
        report(FLA_WARNING, function, "%lu counted %s not been freed", left,
               left == 1 ? "object has" : "objects have");
}
