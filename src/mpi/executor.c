#include "mpi/executor.h"

#include "dispatch/entry.h"
#include "dispatch/variants.h"
#include "mpi/local_calls.h"
#include "mpi/matrix.h"

enum {
    NARROWEST_PANEL = 256,
    WIDEST_PANEL_PER_THREAD = 256, /* one thread gains nothing from more, but many cores do */
    WIDEST_PANEL = 2048,
    PANELS_A_SIDE = 16, /* of a rank's share, so that its copies are small beside that */
    SHORTEST_LIMIT = 4096,
    FIXED_RING_BYTES = 16 << 20
};

/* The side of a square that has the area of a rank's share of the largest operand. */
static dim_t local_order(const Grid *grid, const Problem *problem)
{
    double largest = 0;

    for (unsigned k = 0; k < problem->operation->operands; k++)
        largest = fmax(largest, product_of(scalar_rows(problem->operands[k]),
                                           scalar_columns(problem->operands[k]), 1));
    return (dim_t)sqrt(largest / grid->size);
}

/* A whole number of the layout's blocks, unless those are much larger. */
static dim_t panel_width(dim_t order, dim_t block, const Proposal *agreed)
{
    const dim_t widest = min_dim(agreed->threads * WIDEST_PANEL_PER_THREAD, WIDEST_PANEL);
    const dim_t best = max_dim(min_dim(order / PANELS_A_SIDE / 64 * 64, widest), NARROWEST_PANEL);

    if (agreed->block_size)
        return agreed->block_size;
    if (block > 2 * best)
        return divide_up(block, divide_up(block, best));
    return max_dim((best + block / 2) / block, 1) * block;
}

/* Operands that are one view must stay one, since an algorithm may skip a copy between them. */
static FLA_Obj blocks_over(Check *check, const Work *work, const Problem *problem, unsigned k)
{
    const FLA_Obj A = problem->operands[k];
    const Tile shape = tile_packed(A.base->datatype, scalar_rows(unflagged(A)),
                                   scalar_columns(unflagged(A)), NULL);

    for (unsigned earlier = 0; earlier < k; earlier++) {
        if (is_same_view(A, problem->operands[earlier]))
            return work->problem.operands[earlier];
    }

    FLA_Obj blocks =
        core()->create_over(check, shape, (Blocking){1, &work->limits.width, &work->limits.width});

    blocks.flags = A.flags;
    return blocks;
}

Work plan_work(Check *check, const Grid *grid, const Problem *problem, const Proposal *agreed)
{
    const dim_t order = local_order(grid, problem);
    const dim_t block = distributed_view_of(problem->operands[0]).axes[COLUMNS].block;
    Work work = {check->function, *problem,
                 .limits = {panel_width(order, block, agreed), max_dim(2 * order, SHORTEST_LIMIT)}};

    for (unsigned k = 0; k < problem->operation->operands; k++) {
        const FLA_Obj A = problem->operands[k];

        work.views[k] = distributed_view_of(unflagged(A));
        work.problem.operands[k] = blocks_over(check, &work, problem, k);
        work.share +=
            scalar_rows(A) * scalar_columns(A) / (dim_t)grid->size * type_size(A.base->datatype);
    }
    return work;
}

/* The first operand that has this root. */
static unsigned operand_with(const Work *work, const Base *root)
{
    unsigned k = 0;

    while (work->problem.operands[k].base != root)
        k++;
    return k;
}

void free_work(const Work *work)
{
    for (unsigned k = 0; k < work->problem.operation->operands; k++) {
        const FLA_Obj A = work->problem.operands[k];

        if (A.base && operand_with(work, A.base) == k)
            core()->destroy(A);
    }
}

typedef struct ClusterCall {
    Call call;
    Pipeline *pipeline;
    const Work *work;
    bool is_alone; /* in its graph */
} ClusterCall;

static Status begin(Call *call, Operands operands)
{
    const Work *work = ((ClusterCall *)call)->work;

    for (unsigned k = 0; k < operands.count; k++)
        core()->await_tile(work->views[k].local, operands.access[k] == READ ? TO_READ : TO_WRITE);
    return status_ok;
}

static Status submit_to_ranks(Call *call, const KernelCall *kernel_call)
{
    const ClusterCall *own = (ClusterCall *)call;
    const Kernel *kernel = kernel_call->kernel;
    DistributedView operands[MAX_OPERANDS] = {0};

    for (unsigned k = 0; k < kernel->operands; k++) {
        const FLA_Obj A = kernel_call->operands[k];

        operands[k] = view_under(A, own->work->views[operand_with(own->work, root_of(A))]);
    }
    if (!submit_steps(own->pipeline, own->work->limits, kernel,
                      *(const Arguments *)kernel_call->arguments, operands))
        return (Status){FLA_WRONG_MEMORY, "its algorithm has a step that cannot be distributed"};
    return status_ok;
}

/* Among other calls it would be a barrier. The graph still ends with the first failure. */
static Status sync_ranks(Call *call)
{
    const ClusterCall *own = (ClusterCall *)call;
    Pipeline *pipeline = own->pipeline;

    if (!pipeline->ring || !own->is_alone)
        return status_ok;
    drain_pipeline(pipeline);

    Outcome first = pipeline->outcome;

    share_outcome(pipeline->grid, &first);
    return (Status){first.status, NULL};
}

static const Executor cluster_executor = {begin, submit_to_ranks, sync_ranks, NULL};

/* The default variants run, since a choice might not be the same on all ranks. */
static Status submit_work(Pipeline *pipeline, const Work *work, bool is_alone)
{
    const Operation *operation = work->problem.operation;
    Variants defaults = {0};
    ClusterCall own = {
        {work->function, &cluster_executor, status_ok,
         .operands = {operation->operands, work->problem.operands, operation->access},
         .variants = &defaults, .takes_views = true},
        pipeline,
        work,
        is_alone};

    if (!pipeline->ring)
        own.call.status = begin(&own.call, own.call.operands);
    if (!is_empty(output_of_problem(&work->problem)))
        operation->algorithm(&own.call, &work->problem);
    return own.call.status;
}

/* Whatever can fail on one rank alone is tried now, while nothing has been written. */
static void prepare(Check *check, Pipeline *pipeline, const Work works[], size_t count)
{
    size_t share = 0;

    for (size_t k = 0; k < count && !failed(check); k++) {
        const Status status = submit_work(pipeline, &works[k], count == 1);

        if (!is_ok(status))
            core()->refuse(check, status.code, "%s", status.cause);
        share = max_dim(share, works[k].share);
    }
    if (!failed(check))
        keep(check, try_local_call());
    if (!failed(check))
        allocate_ring(check, pipeline, share / 4 + FIXED_RING_BYTES);
    share_failure(check, pipeline->grid);
}

static FLA_Error run_prepared(Pipeline *pipeline, const Work works[], size_t count)
{
    long first_steps[count];

    for (size_t k = 0; k < count; k++) {
        first_steps[k] = pipeline->begun + 1;
        submit_work(pipeline, &works[k], count == 1);
    }
    drain_pipeline(pipeline);

    const int rank = share_outcome(pipeline->grid, &pipeline->outcome);

    if (pipeline->outcome.status >= FLA_SUCCESS)
        return pipeline->outcome.status;
    while (count > 1 && first_steps[count - 1] > pipeline->outcome.step)
        count--;
    return core()->refuse(&(Check){works[count - 1].function, .error = FLA_SUCCESS}, FLA_FAILURE,
                          "the output is undefined, because a task failed on rank %d: %s", rank,
                          pipeline->outcome.message);
}

FLA_Error run_graph(Check *check, Grid *grid, const Work works[], size_t count)
{
    Pipeline pipeline;

    open_pipeline(&pipeline, grid);
    prepare(check, &pipeline, works, count);

    const FLA_Error status = failed(check) ? check->error : run_prepared(&pipeline, works, count);

    close_pipeline(&pipeline);
    core()->openblas_end_threads();
    return status;
}
