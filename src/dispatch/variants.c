#include "dispatch/variants.h"

#include "dispatch/entry.h"
#include "supermatrix/graph/region.h"
#include "supermatrix/sched/scheduler.h"

const Variant *_Atomic chosen_variants[FAMILIES];

/* A program's variant makes public calls, which have no argument that could name the outer call. */
static _Thread_local const struct Running {
    Call *call;
    const Family *family;
    dim_t order;     /* of its triangle */
    bool is_in_task; /* or else any task that this thread runs meanwhile is no part of the call */
    const struct Running *outer;
} * running;

const Variant *default_variant(const Family *family, bool is_out_of_core)
{
    const Variant *variant = family->built_in;

    while (!(is_out_of_core ? variant->is_lazy : variant->is_default))
        variant++;
    return variant;
}

/* The case that a public call would name. The views have folded it into a lower or left one. */
static FLASH_Variant_arguments unfolded(Arguments given, FLA_Obj alpha, FLA_Obj A, FLA_Obj B)
{
    const FLA_Uplo uplo = tile_uplo(is_transposed(A) ? other_uplo(given.uplo) : given.uplo, A);
    const FLA_Trans trans = B.base ? trans_of(applied(trans_of(B), A)) : FLA_NO_TRANSPOSE;

    return (FLASH_Variant_arguments){is_transposed(B) ? FLA_RIGHT : FLA_LEFT,
                                     uplo,
                                     trans,
                                     given.diag,
                                     alpha,
                                     unflagged(A),
                                     unflagged(B)};
}

/* Its calls join this one. Others may end the graph meanwhile, so the call then begins again. */
static void run_registered(Call *call, FLASH_Variant_function function, Arguments arguments,
                           FLA_Obj A, FLA_Obj B)
{
    const FLA_Datatype type = A.base->datatype;
    Number alpha = number_as(type, arguments.alpha);
    Base base;
    const FLASH_Variant_arguments given =
        unfolded(arguments, object_over(tile_packed(type, 1, 1, &alpha), &base), A, B);
    const InnerRegion entered = enter_inner_region(!call->joins_region);
    const FLA_Error earlier_refusal = swap_last_refusal(FLA_SUCCESS);

    call->joins_region = true;

    const Status own = {function(&given), "the variant's function returned an error"};

    /* A step that was refused has been reported, and has left its part of the work undone. */
    const Status refusal = {swap_last_refusal(earlier_refusal), NULL};

    if (is_ok(call->status))
        call->status = call->executor->begin(call, call->operands);
    call->joins_region = !entered.is_separate;
    call->status = first_error(leave_inner_region(entered),
                               first_error(call->status, first_error(refusal, own)));
}

/* Whether a variant of the family is already at work on a triangle that is no larger. */
static bool is_running(const Family *family, FLA_Obj A)
{
    for (const struct Running *outer = running; outer; outer = outer->outer) {
        if (outer->family == family && outer->order <= scalar_rows(A))
            return true;
    }
    return false;
}

const Variant *variant_for(Call *call, const Family *family, Arguments arguments, FLA_Obj A,
                           FLA_Obj B)
{
    const Variant *chosen = call->variants->chosen[family->number];

    if (chosen && !chosen->registered)
        return chosen;

    /* A variant that hands back as large a triangle gets the default, and not itself for ever. */
    if (!chosen || call->executor == &dry_run_executor || is_running(family, A))
        return default_variant(family, call->variants->is_out_of_core);

    const struct Running this_one = {call, family, scalar_rows(A), inside_task(), running};

    running = &this_one;
    if (is_ok(call->status))
        run_registered(call, chosen->registered, arguments, A, B);
    running = this_one.outer;
    return NULL;
}

Call *call_of_running_variant(void)
{
    return running && running->is_in_task == inside_task() ? running->call : NULL;
}
