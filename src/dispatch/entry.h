/* The forms of an operation's name, and the checks on operands that depend on the form. */
#ifndef TRIFLAME_DISPATCH_ENTRY_H
#define TRIFLAME_DISPATCH_ENTRY_H

#include "base/check.h"
#include "base/elements.h"
#include "base/leaves.h"
#include "base/overlap.h"

typedef enum Entry {
    FLAT,         /* FLA_Op */
    SPECULATIVE,  /* FLA_Op, for as long as it looks small and usual; see CALL_FLAT */
    HIERARCHICAL, /* FLASH_Op */
    DISTRIBUTED,  /* FLASH_Op, on distributed operands */
    EXTERNAL,     /* FLA_Op_external */
    EXTERNAL_GPU  /* FLA_Op_external_gpu */
} Entry;

static inline Check check_entry(const char *function, Entry entry)
{
    return entry == SPECULATIVE ? (Check){function, FLA_SUCCESS, .is_speculative = true}
                                : check_call(function);
}

SELDOM void examine_operand(Check *check, Entry entry, const char *name, FLA_Obj A);
SELDOM void examine_input(Check *check, Entry entry, const char *name, FLA_Obj A,
                          const char *output_name, FLA_Obj output);

/* A floating-point matrix that this entry accepts: but for EXTERNAL, that may be on a device. */
static inline void check_operand(Check *check, Entry entry, const char *name, const FLA_Obj A)
{
    if (!is_ordinary(A) || entry == DISTRIBUTED)
        EXAMINE(examine_operand, check, entry, name, A);
}

/* The same for an input, which must also go with the checked output. */
static inline void check_input(Check *check, Entry entry, const char *name, const FLA_Obj A,
                               const char *output_name, const FLA_Obj output)
{
    if (failed(check))
        return;
    if (is_ordinary(A) && is_ordinary(output) && A.base->datatype == output.base->datatype &&
        (USUALLY(spans_are_apart(stored_tile(A), stored_tile(output))) ||
         tiles_overlap(stored_tile(A), stored_tile(output)) == DISJOINT))
        return;
    EXAMINE(examine_input, check, entry, name, A, output_name, output);
}

/* The value of a checked scalar. A speculative call has no task to wait for. */
static inline Scalar scalar_argument(Entry entry, const FLA_Obj alpha)
{
    if (entry != SPECULATIVE || is_constant(alpha))
        return scalar_value(alpha);

    const Tile tile = tile_of(alpha);

    return conjugate_if(tile.conj, exact_value(tile.type, tile_address(tile)));
}

static inline bool is_same_view(FLA_Obj A, FLA_Obj B)
{
    return A.base == B.base && A.offm == B.offm && A.offn == B.offn && A.m == B.m && A.n == B.n &&
           A.flags == B.flags;
}

/* The same for an input that may also be the output itself. */
static inline void check_input_or_output(Check *check, Entry entry, const char *name,
                                         const FLA_Obj A, const char *output_name,
                                         const FLA_Obj output)
{
    if (!is_object(A) || !is_same_view(A, output))
        check_input(check, entry, name, A, output_name, output);
}

/*
 * A's shape over packed memory of a device. What is no flat matrix stays, for the checks to refuse.
 */
FLA_Obj on_gpu(FLA_Obj A, void *memory, Base *base);
#define ON_GPU(A, memory) on_gpu(A, memory, &(Base){0})

#endif
