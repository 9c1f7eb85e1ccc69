/* How an operation is described, and how its algorithm submits kernels. */
#ifndef TRIFLAME_DISPATCH_OPERATION_H
#define TRIFLAME_DISPATCH_OPERATION_H

#include "base/leaves.h"
#include "supermatrix/exec/executor.h"

enum {
    MAX_STEPS = 3 /* of an operation, that have variants */
};

/* A checked call, with its case folded into the views. */
typedef struct Problem {
    const struct Operation *operation;
    Arguments arguments;
    FLA_Obj operands[MAX_OPERANDS];
    double multiplications;
    FLA_Obj workspace; /* in the main output's blocks; with no base if there is none */
    dim_t repeats;     /* the further problems of a batch that will have its plan */
} Problem;

/* Does a whole small problem on tiles, by calls of run_small. */
typedef Status SmallSteps(const Arguments *arguments, const Tile tiles[]);

/* All that dispatch needs to know of an operation. Its main output is its last operand. */
typedef struct Operation {
    unsigned operands;
    const FLASH_Access *access; /* to each operand */
    double (*multiplications)(const Tile shapes[]);
    void (*algorithm)(Call *call, const Problem *problem);

    /* The rest may be left out. */
    const Kernel *kernel;                  /* that does it all on leaves, unless alpha is 0 */
    const struct Family *steps[MAX_STEPS]; /* whose variants it runs, on its first operand */

    /* Whether it is enough to cut all operands but the first into panels of columns. */
    bool (*takes_panels)(const FLA_Obj operands[]);

    /* It is C := A B, so the sums need not be cut to give every thread a part of C. */
    bool is_product;

    /* Whether its tasks would be one chain, which blocks would only slow down. */
    bool (*is_one_chain)(const FLA_Obj operands[]);

    /* Its tasks take whole block columns, as a panel does. */
    bool takes_columns;

    /* No blocks are laid over flat operands. It cuts those, and bounds its kernels' workspace. */
    bool partitions_itself;

    /* It runs faster with a square workspace, which it gets if the plan finds that it pays. */
    bool may_use_workspace;

    /* It cannot run without a workspace of this width, and of the output's height. */
    dim_t (*workspace_width)(FLA_Obj output);

    SmallSteps *small_steps; /* in place of a kernel, where it takes several */
    bool has_pivots;         /* though it has no kernel to say so */
} Operation;

static inline FLA_Obj output_of_problem(const Problem *problem)
{
    return problem->operands[problem->operation->operands - 1];
}

static inline double multiplications_of(const Operation *operation, const FLA_Obj operands[])
{
    Tile shapes[MAX_OPERANDS];

#pragma GCC unroll 8
    for (unsigned k = 0; k < operation->operands; k++)
        shapes[k] = (Tile){.m = scalar_rows(operands[k]), .n = scalar_columns(operands[k])};
    return operation->multiplications(shapes);
}

/* On a device, a call must wait if a pivot can fail. */
static inline Waiting waiting_of(const Operation *operation, const Arguments *arguments)
{
    const bool has_pivots =
        operation->kernel ? operation->kernel->has_pivots : operation->has_pivots;

    return has_pivots && arguments->diag != FLA_UNIT_DIAG ? MUST_WAIT : NEED_NOT_WAIT;
}

enum {
    PANELS_IN_WIDE_TASK = 3 /* see Call */
};

/* Whether one kernel call can update all of C, so that the algorithm goes no further down. */
static inline bool is_one_kernel(const Call *call, FLA_Obj C)
{
    return is_leaf(C) || call->takes_views;
}

/* One call of a BLAS or LAPACK kernel, on such operands. */
static inline void submit(Call *call, const Kernel *kernel, Arguments arguments,
                          const FLA_Obj operands[])
{
    const bool is_whole = !kernel->writes_triangle;

    submit_kernel(call,
                  &(KernelCall){kernel, operands, &arguments, sizeof arguments,
                                is_whole ? everything : triangle(arguments.uplo, arguments.diag),
                                is_whole && kernel->scales_by_beta && is_zero(arguments.beta),
                                .first_row = arguments.first_row, .is_urgent = call->is_urgent});
}

/* A call of any kernel that may write all of its outputs. Operands may be views of many blocks. */
static inline KernelCall call_on_views(const Call *call, const Kernel *kernel,
                                       const void *arguments, size_t argument_bytes,
                                       const FLA_Obj operands[])
{
    KernelCall kernel_call = {kernel,         operands,   arguments,
                              argument_bytes, everything, .is_urgent = call->is_urgent};

    for (unsigned k = 0; k < kernel->operands; k++)
        kernel_call.has_views |= !is_leaf(operands[k]);
    return kernel_call;
}

/* Submits such a call, with arguments of the kernel's own type. */
static inline void submit_with(Call *call, const Kernel *kernel, const void *arguments,
                               size_t argument_bytes, const FLA_Obj operands[])
{
    const KernelCall kernel_call = call_on_views(call, kernel, arguments, argument_bytes, operands);

    submit_kernel(call, &kernel_call);
}

/* The same with the usual arguments. */
static inline void submit_on_views(Call *call, const Kernel *kernel, Arguments arguments,
                                   const FLA_Obj operands[])
{
    submit_with(call, kernel, &arguments, sizeof arguments, operands);
}

/*
 * Where a diagonal block starts in the call's main output, or else in the workspace that holds it.
 * A failed pivot's row is counted from there.
 */
static inline dim_t first_row_of(const Call *call, FLA_Obj A)
{
    const FLA_Obj whole = call->operands.objects[call->operands.count - 1];

    return root_offset(A, ROWS) - (root_of(A) == root_of(whole) ? root_offset(whole, ROWS) : 0);
}

#endif
