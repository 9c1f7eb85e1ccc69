/* The way from a checked call to an executor. */
#ifndef TRIFLAME_DISPATCH_DISPATCH_H
#define TRIFLAME_DISPATCH_DISPATCH_H

#include "base/drop_in.h"
#include "dispatch/entry.h"
#include "dispatch/operation.h"
#include "dispatch/variants.h"

/* Below this, waking the workers costs more than they save. */
static const double fewest_flops_for_tasks = 2e6;

/* Chooses where the problem runs, lays blocks over flat operands if that pays, and runs it. */
FLA_Error plan_and_run(Check *check, Entry entry, const Problem *problem);

/* Whether a small problem needs no plan: it stays whole and on the host, and waits for nothing. */
bool can_skip_plan(void);

/* Set by can_skip_plan, once it has found OpenBLAS loaded. */
extern atomic_bool has_skipped_plan __attribute__((visibility("hidden")));

/* If this is true, so is can_skip_plan. It calls nothing. */
static inline bool can_speculate(void)
{
    return loop_obstacles == 0 && has_skipped_plan;
}

/*
 * Makes the flat call body(function, entry, ...), in a FLATTENED function. The first try is inline
 * and speculative: it gives up wherever a check or dispatch would take its slow way. So the
 * compiler keeps all that each check has found, and drops the tests that repeat it. The second try
 * goes through a pointer that the compiler cannot follow, and so stays out of line.
 */
#define CALL_FLAT(body, ...)                                                                       \
    __extension__({                                                                                \
        static __typeof__(body) *const volatile out_of_line = body;                                \
        const FLA_Error first_try =                                                                \
            USUALLY(can_speculate()) ? body(__func__, SPECULATIVE, __VA_ARGS__) : GAVE_UP;         \
                                                                                                   \
        USUALLY(first_try != GAVE_UP) ? first_try : out_of_line(__func__, FLAT, __VA_ARGS__);      \
    })

static inline bool has_chosen_variant(const Operation *operation)
{
    for (unsigned k = 0; k < MAX_STEPS && operation->steps[k]; k++) {
        if (chosen_variants[operation->steps[k]->number])
            return true;
    }
    return false;
}

/*
 * Runs an operation unless its check has failed, and returns the status of the public call. This is
 * inline so that the compiler reads the description, and a small problem pays nothing for it. The
 * loops are unrolled so that its operands can stay in registers. The arguments come by address,
 * since copying them just after they were written stalls the processor.
 */
static inline __attribute__((always_inline)) FLA_Error dispatch(Check *check, Entry entry,
                                                                const Operation *operation,
                                                                const Arguments *arguments,
                                                                const FLA_Obj operands[])
{
    if (failed(check))
        return check->error;

    const unsigned count = operation->operands;
    const FLA_Obj output = operands[count - 1];
    const double multiplications = multiplications_of(operation, operands);

    if ((operation->small_steps || (operation->kernel && !is_zero(arguments->alpha))) &&
        (entry == FLAT || entry == SPECULATIVE) && !is_on_device(output) && multiplications > 0 &&
        flops_of(output.base->datatype, multiplications) < fewest_flops_for_tasks &&
        !has_chosen_variant(operation) && (entry == SPECULATIVE || can_skip_plan())) {
        Tile tiles[MAX_OPERANDS];

#pragma GCC unroll 8
        for (unsigned k = 0; k < count; k++)
            tiles[k] = tile_of(operands[k]);

        const Status status = operation->small_steps
                                  ? operation->small_steps(arguments, tiles)
                                  : run_small(operation->kernel, arguments, tiles);
        Check copy = *check; /* as in EXAMINE */

        return status.code < FLA_SUCCESS ? check_status(&copy, status) : status.code;
    }
    if (entry == SPECULATIVE)
        return GAVE_UP;

    Problem problem = {operation, *arguments, .multiplications = multiplications};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds" /* where gcc cannot see the count */
#pragma GCC unroll 8
    for (unsigned k = 0; k < count; k++)
        problem.operands[k] = operands[k];
#pragma GCC diagnostic pop
    return plan_and_run(check, entry, &problem);
}

#endif
