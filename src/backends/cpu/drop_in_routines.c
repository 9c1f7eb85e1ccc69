/* The drop-in's short way to the routines of host memory, past all checks and plans. */
#include <stdatomic.h>

#include "backends/cpu/cpu.h"
#include "backends/cpu/openblas.h"
#include "base/drop_in.h"
#include "base/hints.h"

/* In a call of the drop-in, loading leaves room for the program's own OpenBLAS. */
SELDOM static bool load(void)
{
    const DropInCall *outer = triflame_swap_drop_in_call(&(DropInCall){0});
    const bool is_usable = is_ok(openblas_load());

    triflame_swap_drop_in_call(outer);
    return is_usable;
}

const Routines *triflame_enter_routines(bool tuned)
{
    static atomic_bool is_loaded;

    if (!is_loaded) {
        if (!load())
            return NULL;
        is_loaded = true;
    }
    openblas_enter();
    return tuned ? tuned_routines() : &plain_routines;
}

void triflame_leave_routines(void)
{
    openblas_leave();
}
