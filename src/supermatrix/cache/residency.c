/* The public calls that keep an object on the devices, and that give the program access to it. */
#include "base/check.h"
#include "base/distribution.h"
#include "base/leaves.h"
#include "supermatrix/cache/resident_copies.h"
#include "supermatrix/exec/memory_space.h"
#include "supermatrix/graph/region.h"
#include "supermatrix/sched/scheduler.h"

static Check check_on_host_with_numbers(const char *function, FLA_Obj A)
{
    Check check = check_call(function);

    check_stored(&check, "A", A);
    return check;
}

FLA_Error FLA_Obj_set_resident(FLA_Bool on, FLA_Obj A)
{
    Check check = check_on_host_with_numbers(__func__, A);

    if (inside_task())
        refuse(&check, FLA_INVALID_VALUE, "residency cannot change inside a task");
    if (failed(&check) || (on && A.base->resident))
        return check.error;

    const FLA_Obj whole = check_owner(&check, "A", &A);

    if (failed(&check))
        return check.error;
    if (!on) {
        end_residency(whole);
        return FLA_SUCCESS;
    }
    whole.base->resident = resident_copies_create(whole);
    if (!whole.base->resident)
        refuse(&check, FLA_OUT_OF_MEMORY, "no memory to keep track of A's copies");
    return check.error;
}

FLA_Bool FLA_Obj_is_resident(FLA_Obj A)
{
    Check check = check_call(__func__);

    check_object(&check, "A", A);
    return !failed(&check) && root_of(A)->resident != NULL;
}

static FLA_Error wait_on_device(const char *function, FLA_Obj A)
{
    Check check = check_call(function);

    space_wait(space_of(&check, A));
    return failed(&check) ? check.error : region_failure();
}

FLA_Error FLA_Obj_wait(FLA_Obj A)
{
    if (is_object(A) && is_on_device(A))
        return wait_on_device(__func__, A);
    if (is_object(A) && is_distributed(A)) {
        cluster_of(A)->await();
        return region_failure();
    }

    const Check check = check_on_host_with_numbers(__func__, A);

    if (failed(&check))
        return check.error;
    explain_waits(__func__, "the program will read memory that tasks write");
    await_object(A, TO_READ);
    return region_failure();
}

FLA_Error FLA_Obj_acquire(FLA_Obj A)
{
    const Check check = check_on_host_with_numbers(__func__, A);

    if (failed(&check))
        return check.error;
    explain_waits(__func__, "the program will write memory that tasks use");
    await_object(A, TO_WRITE);
    root_of(A)->acquisitions++;
    return region_failure();
}

FLA_Error FLA_Obj_release(FLA_Obj A)
{
    Check check = check_on_host_with_numbers(__func__, A);

    if (failed(&check))
        return check.error;
    if (root_of(A)->acquisitions == 0)
        refuse(&check, FLA_INVALID_VALUE, "A has no FLA_Obj_acquire to match");
    else
        root_of(A)->acquisitions--;
    return check.error;
}
