/* A batch on the executors, and the two ways to run one on the host's own memory. */
#include "batch/call.h"

#include "backends/cpu/cpu.h"
#include "base/elements.h"
#include "dispatch/plan.h"

enum {
    WHOLE_VECTORS = 16 /* members, which fill the widest vector */
};

FLA_Obj object_beside(FLA_Obj beside, Tile tile, Base *base)
{
    const FLA_Obj object = object_located(beside.base->location, tile, base);

    return tile.conj ? conjugated(object) : object;
}

static void add_hull(BatchCall *self, FLA_Obj beside, Tile hull, FLASH_Access access)
{
    const unsigned k = self->hull_count++;

    self->hulls[k] = object_beside(beside, hull, &self->bases[k]);
    self->access[k] = access;
}

static void add_members(BatchCall *self, FLA_Batch A, FLASH_Access access)
{
    add_hull(self, A.first, is_empty(A.first) ? stored_tile(A.first) : hull_of(tiles_in(A)),
             access);
}

Call begin_batch(BatchCall *self, const Executor *executor)
{
    const BatchProblem *problem = self->problem;
    const Location where = output_of_batch(problem).base->location;
    const bool can_fail = writes_a(problem->operation) && problem->arguments.diag != FLA_UNIT_DIAG;
    Call call = {self->check->function, executor, status_ok,
                 .stream = {where.backend, .device = where.device},
                 .waiting = can_fail && !problem->statuses ? MUST_WAIT : NEED_NOT_WAIT};

    add_members(self, problem->A, writes_a(problem->operation) ? READ_WRITE : READ);
    if (!writes_a(problem->operation))
        add_members(self, problem->B, READ_WRITE);

    const Operands operands = {self->hull_count, self->hulls, self->access};

    await_operands(operands); /* a graph would outdate resident copies only under its blocks */
    begin_call(&call, operands);
    return call;
}

void end_batch(BatchCall *self, Call *call)
{
    keep(self->check, end_call(call));
}

void submit_in_place(BatchCall *self, Call *call, dim_t first, Batch part)
{
    const BatchProblem *problem = self->problem;
    const bool notes_failures = writes_a(part.operation) && !is_on_device(problem->A.first);
    const Members members = {part, first, self->batch.count,
                             .failure = notes_failures ? &self->failure : NULL};
    Base bases[2];
    FLA_Obj operands[2] = {object_beside(problem->A.first, part.A.tile, &bases[0])};

    if (!writes_a(part.operation))
        operands[1] = object_beside(problem->B.first, part.B, &bases[1]);
    submit_members(call, members_kernel(part.operation), &members, self->flops * (double)part.count,
                   operands);
}

static dim_t chunk_size(Batch batch, dim_t chunks)
{
    const dim_t unit =
        uses_batch_routines(tuned_routines(), batch, batch.count) ? WHOLE_VECTORS : 1;

    return max_dim(divide_up(batch.count, chunks) / unit, 1) * unit;
}

/* The checks have shown that the chunks are independent, so each names only its first member. */
void run_on_cores(BatchCall *self, dim_t chunks)
{
    const dim_t count = self->batch.count;
    const dim_t size = chunks > 1 ? chunk_size(self->batch, chunks) : count;
    Call call = begin_batch(self, size < count ? &graph_executor : &inline_executor);

    for (dim_t k = 0; k < count && is_ok(call.status); k += size)
        submit_in_place(self, &call, k, batch_part(self->batch, k, min_dim(size, count - k)));
    end_batch(self, &call);
}

static Problem problem_of_member(const BatchCall *self, Batch member, Base bases[2])
{
    const BatchProblem *whole = self->problem;
    Problem problem = {whole->single, whole->arguments,
                       .operands = {object_beside(whole->A.first, member.A.tile, &bases[0])}};

    for (unsigned k = 1; k < whole->single->operands; k++)
        problem.operands[k] = object_beside(whole->B.first, member.B, &bases[1]);
    problem.multiplications = whole->single->multiplications(problem.operands);
    return problem;
}

/* The kernel leaves a singular triangle whole, and takes care of subnormal pivots. Blocks do not.
 */
static bool must_stay_whole(const BatchCall *self, Batch member)
{
    if (member.operation != BATCH_TRINV || member.A.diag == FLA_UNIT_DIAG ||
        is_on_device(self->problem->A.first))
        return false;
    await_tile(member.A.tile, TO_READ);
    return tile_has_tiny_pivot(member.A.tile);
}

void run_singly(BatchCall *self)
{
    Base bases[2];
    const Problem first = problem_of_member(self, self->batch, bases);
    const Plan plan = plan_for(FLAT, &first);

    for (dim_t k = 0; k < self->batch.count && !failed(self->check); k++) {
        const Batch member = batch_part(self->batch, k, 1);
        const Problem problem = problem_of_member(self, member, bases);
        const FLA_Error status = run_plan(
            self->check, FLAT, must_stay_whole(self, member) ? inline_plan() : plan, &problem);

        if (status < FLA_SUCCESS)
            keep(self->check, status);
        else
            note_failures(&self->failure, k, &status, 1);
        if (member.statuses && status >= FLA_SUCCESS)
            *member.statuses = status;
    }
}
