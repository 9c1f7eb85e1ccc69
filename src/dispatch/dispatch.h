/* What every operation does between checking its arguments and running its algorithm. */
#ifndef TRIFLAME_DISPATCH_DISPATCH_H
#define TRIFLAME_DISPATCH_DISPATCH_H

#include "base/check.h"
#include "base/choices.h"
#include "base/overlap.h"
#include "kernels/kernel.h"

/* The names of an operation. */
typedef enum Entry {
    FLAT,         /* FLA_Op */
    HIERARCHICAL, /* FLASH_Op */
    EXTERNAL,     /* FLA_Op_external */
    EXTERNAL_GPU  /* FLA_Op_external_gpu */
} Entry;

/* A checked call, with its case folded into the views. */
typedef struct Problem {
    void (*algorithm)(const struct Problem *problem);
    Arguments arguments;
    unsigned count;
    FLA_Obj operands[MAX_OPERANDS]; /* the output last */
    double multiplications;
    bool writes_all;   /* of its operands */
    bool is_one_chain; /* of tasks, which blocks would only slow down */
    bool takes_panels; /* of the columns of all but the first operand, which is square */
    Choices families;  /* whose variants it is made of */

    /* A square of blocks like the first operand's. It has no base unless the plan gives one. */
    bool takes_workspace;
    FLA_Obj workspace;
} Problem;

SELDOM void examine_operand(Check *check, Entry entry, const char *name, FLA_Obj A);
SELDOM void examine_input(Check *check, Entry entry, const char *name, FLA_Obj A,
                          const char *output_name, FLA_Obj output);

/* A floating-point matrix that this entry accepts: but for EXTERNAL, that may be on a device. */
static inline void check_operand(Check *check, Entry entry, const char *name, const FLA_Obj A)
{
    if (!is_ordinary(A))
        examine_operand(check, entry, name, A);
}

/* The same for an input, which must also go with the checked output. */
static inline void check_input(Check *check, Entry entry, const char *name, const FLA_Obj A,
                               const char *output_name, const FLA_Obj output)
{
    if (failed(check))
        return;
    if (!is_ordinary(A) || !is_ordinary(output) || A.base->datatype != output.base->datatype ||
        !spans_are_apart(stored_tile(A), stored_tile(output)))
        examine_input(check, entry, name, A, output_name, output);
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

/* A's shape over packed memory of a device. What is no flat matrix stays, for the checks to refuse.
 */
FLA_Obj on_gpu(FLA_Obj A, void *memory, Base *base);
#define ON_GPU(A, memory) on_gpu(A, memory, &(Base){0})

/* Panels of B each use the whole triangle A, so each would also copy the whole of it. */
static inline bool suits_panels(const FLA_Obj A, const FLA_Obj B)
{
    return is_leaf(A) && !update_packs_triangle(tile_of(A), tile_of(B));
}

/* Chooses where the problem runs, lays blocks over flat operands if that pays, and runs it. */
FLA_Error solve(Check *check, Entry entry, Problem problem);

/* Below this, waking the workers costs more than they save. */
static const double fewest_flops_for_tasks = 2e6;

/* Whether the settings leave small problems whole and on the host, with nothing to wait for. */
bool allows_short_route(Choices families);

/*
 * Whether solve would only call kernels on this thread, on the operands as they are, none of which
 * is empty. A caller that knows the kernels may then go straight to run_at_once.
 */
static inline bool is_short(Entry entry, const FLA_Obj output, double multiplications,
                            Choices families)
{
    return entry == FLAT && !is_on_device(output) && multiplications > 0 &&
           flops_of(output.base->datatype, multiplications) < fewest_flops_for_tasks &&
           allows_short_route(families);
}

/* Returns the status of the call: an error, which it reports, or a failed pivot's row. */
FLA_Error run_at_once(Check *check, const Kernel *kernel, const Arguments *arguments,
                      const Tile tiles[]);

static inline double product_of(dim_t a, dim_t b, dim_t c)
{
    return (double)(long)a * (double)(long)b * (double)(long)c; /* signed converts faster */
}

#endif
