/* A batch on the executors, and the two ways to run one on the host's own memory. */
#include "batch/call.h"

#include "backends/cpu/cpu.h"
#include "base/elements.h"
#include "batch/alignment.h"
#include "dispatch/plan.h"

enum {
    WHOLE_VECTORS = 16 /* members, which fill the widest vector */
};

FLA_Obj object_beside(FLA_Obj beside, Tile tile, Base *base)
{
    const FLA_Obj object = object_located(beside.base->location, tile, base);

    return tile.conj ? conjugated(object) : object;
}

static FLA_Obj hull_object(FLA_Batch A, Base *base)
{
    return object_beside(A.first, is_empty(A.first) ? stored_tile(A.first) : hull_of(tiles_in(A)),
                         base);
}

static Operands describe_memory(BatchCall *self)
{
    const BatchOperation operation = self->batch.operation;
    const Kernel *kernel = members_kernel(operation);

    FOR_EACH_ROLE (role, operation)
        self->hulls[role] = hull_object(batch_in_role(self->problem, role), &self->bases[role]);
    return (Operands){kernel->operands, &self->hulls[first_role(operation)], kernel->access};
}

/* An object over the first member of a part of the batch. */
static FLA_Obj object_in_role(const BatchCall *self, const Batch *part, Role role,
                              Base bases[ROLES])
{
    return object_beside(batch_in_role(self->problem, role).first, tiles_in_role(part, role).first,
                         &bases[role]);
}

Call begin_batch(BatchCall *self, const Executor *executor)
{
    const BatchProblem *problem = self->problem;
    const Location where = output_of_batch(problem).base->location;
    Call call = {self->check->function, executor, status_ok,
                 .stream = {where.backend, .device = where.device},
                 .waiting = problem->statuses ? NEED_NOT_WAIT
                                              : waiting_of(problem->single, &problem->arguments)};
    const Operands operands = describe_memory(self);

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
    const Members members = {part, first, notes_failures ? &self->failure : NULL,
                             self->deciding_count};
    Base bases[ROLES];
    FLA_Obj objects[ROLES];

    FOR_EACH_ROLE (role, part.operation)
        objects[role] = object_in_role(self, &part, role, bases);
    submit_members(call, members_kernel(part.operation), &members, self->flops * (double)part.count,
                   &objects[first_role(part.operation)]);
}

/* Whole vectors of members, unless that would leave a thread without any. */
static dim_t chunk_for_vectors(dim_t count, dim_t chunks, dim_t for_each_thread)
{
    const dim_t vectors = divide_up(count, chunks) / WHOLE_VECTORS;

    return vectors > 0 ? vectors * WHOLE_VECTORS : min_dim(for_each_thread, WHOLE_VECTORS);
}

/* The checks have shown that the chunks are independent, so each names only its first member. */
void run_on_cores(BatchCall *self, dim_t chunks)
{
    const dim_t count = self->batch.count;
    Call call = begin_batch(self, chunks > 1 && count > 1 ? &graph_executor : &inline_executor);
    const dim_t for_each_thread =
        chunks > 1 ? divide_up(count, min_dim(chunks, FLASH_Queue_get_num_threads())) : count;
    dim_t size = divide_up(count, chunks);

    if (for_each_thread < FEWEST_FOR_VECTORS)
        self->deciding_count = 0;
    if (chunks > 1 && uses_batch_routines(tuned_routines(), self->batch, self->deciding_count))
        size = chunk_for_vectors(count, chunks, for_each_thread);
    for (dim_t k = 0; k < count && is_ok(call.status); k += size)
        submit_in_place(self, &call, k, batch_part(self->batch, k, min_dim(size, count - k)));
    end_batch(self, &call);
}

/* A single solve takes B twice, as its input and as its output. */
static const Role *roles_in_single_call(BatchOperation operation)
{
    static const Role lu[MAX_OPERANDS] = {ROLE_P, ROLE_A};
    static const Role lu_solve[MAX_OPERANDS] = {ROLE_A, ROLE_P, ROLE_B, ROLE_B};
    static const Role others[MAX_OPERANDS] = {ROLE_A, ROLE_B, ROLE_B};

    return operation == BATCH_LU ? lu : operation == BATCH_LU_SOLVE ? lu_solve : others;
}

static Problem problem_of_member(const BatchCall *self, Batch member, Base bases[ROLES])
{
    const BatchProblem *whole = self->problem;
    const Role *roles = roles_in_single_call(whole->operation);
    Problem problem = {whole->single, .arguments = whole->arguments};

    problem.operands[0] = object_in_role(self, &member, roles[0], bases);
    for (unsigned k = 1; k < whole->single->operands; k++)
        problem.operands[k] = object_in_role(self, &member, roles[k], bases);
    problem.multiplications = multiplications_of(whole->single, problem.operands);
    return problem;
}

double flops_of_member(const BatchCall *self)
{
    Base bases[ROLES];

    return flops_of(self->batch.A.tile.type,
                    problem_of_member(self, self->batch, bases).multiplications);
}

/* The kernel leaves a singular triangle whole, and minds subnormal pivots. Blocks do neither. */
static bool must_stay_whole(const BatchCall *self, Batch member)
{
    return member.operation == BATCH_TRINV && member.A.diag != FLA_UNIT_DIAG &&
           !is_on_device(self->problem->A.first) && tile_has_tiny_pivot(member.A.tile);
}

/* With no plan, the member is small, and takes the single call's short way. */
static FLA_Error call_on_member(BatchCall *self, const Plan *plan, Batch member)
{
    Base bases[ROLES];
    const Problem problem = problem_of_member(self, member, bases);

    if (must_stay_whole(self, member))
        return run_plan(self->check, FLAT, inline_plan(), &problem);
    if (!plan)
        return dispatch(self->check, FLAT, problem.operation, &problem.arguments, problem.operands);
    return run_plan(self->check, FLAT, *plan, &problem);
}

static void run_single_calls(BatchCall *self, const Plan *plan)
{
    const KernelContext host = {.routines = &plain_routines};
    const bool needs_copies = self->batch.count > 1 && !is_on_device(self->problem->A.first) &&
                              needs_aligned_copies(&host, &self->batch);

    await_operands(describe_memory(self));
    for (dim_t k = 0; k < self->batch.count && !failed(self->check); k++) {
        Packing packing = packing_begin(&host);
        Batch member = batch_part(self->batch, k, 1);

        if (needs_copies)
            member = aligned_copy(&packing, member);

        const FLA_Error status =
            is_ok(packing.status) ? call_on_member(self, plan, member) : FLA_SUCCESS;

        keep(self->check, status < FLA_SUCCESS ? status : FLA_SUCCESS);
        if (check_status(self->check, packing_end(&packing)) != FLA_SUCCESS)
            return;
        note_failures(&self->failure, k, &status, 1);
        if (member.statuses)
            *member.statuses = status;
    }
}

void run_singly(BatchCall *self)
{
    if (has_large_members(self)) {
        Base bases[ROLES];
        Problem first = problem_of_member(self, self->batch, bases);

        first.repeats = self->batch.count - 1;

        const Plan plan = plan_for(FLAT, &first);

        run_single_calls(self, &plan);
    } else {
        run_single_calls(self, NULL);
    }
}
